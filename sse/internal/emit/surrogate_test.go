package emit_test

import (
	"testing"

	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

func TestSplitSurrogates(t *testing.T) {
	say := func(text string) string { return wiretest.ChatDelta(`"content":"` + text + `"`) }
	argue := func(text string) string { return wiretest.ChatCalls(`{"function":{"arguments":"` + text + `"}}`) }
	wiretest.CheckReadings(t, "openai-chat", []wiretest.Reading{
		{"joined", wiretest.Events(say(`a\ud83d`), say(``), say(`\ude00\uD83D`), say(`\uDE01b`), wiretest.ChatStop), "no_json/stop | text=a😀😁b", ""},
		{
			"each part has its own",
			wiretest.Events(say(`\ud83d`), argue(`[\"\ud83c`), wiretest.ChatCalls(`{"function":{"name":"f"}}`), say(`\ude00`), argue(`\udf4e\"]`), wiretest.ChatStop),
			`invalid/stop | tool( f)=["🍎"] | text=😀`, "",
		},
		{"no second half", wiretest.Events(say(`\ud83d`), say(`b\ude00`), wiretest.ChatStop), "no_json/stop | text=\uFFFDb\uFFFD", ""},
		{"two first halves", wiretest.Events(say(`\ud83d`), say(`\ud83d`), say(`\ude00`), wiretest.ChatStop), "no_json/stop | text=\uFFFD😀", ""},
		{"an escaped backslash", wiretest.Events(say(`\\ud83d`), say(`\ufffd`), wiretest.ChatStop), "no_json/stop | text=\\ud83d\uFFFD", ""},
		{"held at the end", wiretest.Events(say(`a\ud83d`), wiretest.ChatStop), "no_json/stop | text=a\uFFFD", ""},
		{"held at a cut", wiretest.Events(say(`a\ud83d`), wiretest.ChatFinish("length")), "truncated/length | text=a", ""},
	})
}
