package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
	"github.com/jsondrip/jsondrip/tool"
)

// The token limit cuts the second call, so only the first one runs.
func Example() {
	erase := tool.New("erase", "Erase a folder.", func(_ context.Context, folder struct{ Path string }) (string, error) {
		fmt.Println("erasing", folder.Path)
		return "Erased.", nil
	})
	tools, err := tool.NewSet(erase)
	if err != nil {
		log.Fatal(err)
	}
	response := streamtest.Response{Ending: streamtest.Length(), Calls: []streamtest.Call{
		{Name: "erase", Arguments: `{"Path": "/tmp/cache"}`},
		{Name: "erase", Arguments: `{"Path": "/`},
	}}

	turn, err := tools.Run(context.Background(), stream.New(response.Source())) // in place of sse.Read(resp)
	fmt.Println(len(turn.Results), "results go back to the model;", err)
	// Output:
	// erasing /tmp/cache
	// 2 results go back to the model; <nil>
}

type Place struct {
	City string `json:"city"`
}

func weather(_ context.Context, at Place) (string, error) { return "Rain in " + at.City, nil }

func ExampleSet_Run() {
	tools, err := tool.NewSet(tool.New("weather", "Get the weather now.", weather))
	if err != nil {
		log.Fatal(err)
	}
	response := streamtest.Response{Format: sse.Anthropic, Calls: []streamtest.Call{{Name: "weather", Arguments: `{"city":"Oslo"}`}}}

	turn, err := tools.Run(context.Background(), stream.New(response.Source())) // in place of sse.Read(resp)
	if err != nil {
		log.Fatal(err)
	}
	for _, message := range turn.Messages {
		fmt.Printf("%s\n", message)
	}
	// Output:
	// {"role":"assistant","content":[{"type":"tool_use","id":"call_1","name":"weather","input":{"city":"Oslo"}}]}
	// {"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":"Rain in Oslo"}]}
}

func ExampleSet_Declare() {
	tools, err := tool.NewSet(tool.New("weather", "Get the weather now.", weather))
	if err != nil {
		log.Fatal(err)
	}
	declarations, err := tools.Declare(schema.Anthropic)
	fmt.Printf("%s %v\n", declarations, err)
	// Output:
	// [{"name":"weather","description":"Get the weather now.","input_schema":{"properties":{"city":{"type":"string"}},"additionalProperties":false,"type":"object","required":["city"]},"strict":true}] <nil>
}

func ExampleFromSchema() {
	listed := []byte(`{"type": "object", "properties": {"n": {"type": "integer"}}, "required": null}`)
	tools, err := tool.NewSet(tool.FromSchema("echo", "", listed, func(_ context.Context, arguments json.RawMessage) (json.RawMessage, error) {
		return arguments, nil
	}))
	if err != nil {
		log.Fatal(err)
	}
	response := streamtest.Response{Calls: []streamtest.Call{{Name: "echo", Arguments: `{n: 1,}`}, {Name: "echo", Arguments: `{"n": "one"}`}}}

	turn, err := tools.Run(context.Background(), stream.New(response.Source()))
	fmt.Println(turn.Results[0].Text, err)
	fmt.Println(turn.Results[1].Text)
	// Output:
	// {"n":1} <nil>
	// This call was not run. Here are its arguments, quoted as a JSON string:
	//
	// "{\"n\": \"one\"}"
	//
	// What is wrong with it:
	// - /n: must be an integer, not a string
	//
	// Make the call again, with the mistake corrected.
}
