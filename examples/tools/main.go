// Tools is a multi-turn agent with three tools. It shows the assistant's words and the file that
// it is writing as they arrive, and recovers from a call that the token limit cuts. The loop is in
// agent.go, and serves any provider.
//
// The model is a script, so the example needs no key.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

var script = []streamtest.Response{
	{Text: "Let me look.", Calls: []streamtest.Call{{Name: "list", Arguments: `{}`}, {Name: "read", Arguments: `{"path": "notes.txt"}`}}},
	{Calls: []streamtest.Call{{Name: "write", Arguments: `{"path": "todo.md", "content": "- 买茶\n- Call Lin ab`}}, Ending: streamtest.Length()},
	{Calls: []streamtest.Call{{Name: "write", Arguments: `{"path": "todo.md", "content": "- 买茶\n- Call Lin"}`}}},
	{Text: "Your list is in `todo.md`."},
}

func main() {
	turns := 0
	a := &agent{
		api: schema.OpenAIChat,
		ask: func(json.RawMessage, []json.RawMessage) stream.Source {
			turns++
			return script[turns-1].Source()
		},
		history: []json.RawMessage{[]byte(`{"role": "user", "content": "Turn my notes into a list."}`)},
		folder:  folder{"notes.txt": "买茶, call Lin"},
		screen:  os.Stdout,
	}
	if err := a.run(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("\n\nThe conversation has %d messages. The cut call went back as\n%s\n%s\n", len(a.history), a.history[4], a.history[5])
}
