package emit_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
}

// A callFormat writes the payloads of calls in one format. The number n is the provider's index.
type callFormat struct {
	name   string
	start  func(n int, id, name string) string
	piece  func(n int, text string) string
	whole  func(n int, id, name, arguments string) string // in place of start and piece
	finish string
}

func chatEntry(n int, id, name, arguments string) string {
	return fmt.Sprintf(`"tool_calls":[{"index":%d,"id":%q,"function":{"name":%q,"arguments":%q}}]`, n, id, name, arguments)
}

var callFormats = []callFormat{
	{
		name:   "openai-chat",
		start:  func(n int, id, name string) string { return wiretest.ChatDelta(chatEntry(n, id, name, "")) },
		piece:  func(n int, text string) string { return wiretest.ChatDelta(chatEntry(n, "", "", text)) },
		finish: wiretest.ChatFinish("tool_calls"),
	},
	{
		name: "openai-responses",
		start: func(n int, id, name string) string {
			return wiretest.ItemEvent("output_item.added", n, fmt.Sprintf(`"item":{"type":"function_call","call_id":%q,"name":%q}`, id, name))
		},
		piece: func(n int, text string) string {
			return wiretest.ItemEvent("function_call_arguments.delta", n, fmt.Sprintf(`"delta":%q`, text))
		},
		finish: `{"type":"response.completed","response":{}}`,
	},
	{
		name: "anthropic",
		start: func(n int, id, name string) string {
			return wiretest.BlockStart(n, fmt.Sprintf(`"type":"tool_use","id":%q,"name":%q,"input":{}`, id, name))
		},
		piece: func(n int, text string) string {
			return wiretest.BlockDelta(n, fmt.Sprintf(`"type":"input_json_delta","partial_json":%q`, text))
		},
		finish: `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`,
	},
	{
		name: "bedrock",
		start: func(n int, id, name string) string {
			return wiretest.ConverseCall(n, fmt.Sprintf(`"toolUseId":%q,"name":%q`, id, name))
		},
		piece: func(n int, text string) string {
			return wiretest.ConverseDelta(n, fmt.Sprintf(`"toolUse":{"input":%q}`, text))
		},
		finish: wiretest.ConverseStop("tool_use"),
	},
	{
		name: "gemini-interactions",
		start: func(n int, id, name string) string {
			return wiretest.StepStart(n, fmt.Sprintf(`"type":"function_call","id":%q,"name":%q`, id, name))
		},
		piece: func(n int, text string) string {
			return wiretest.StepDelta(n, fmt.Sprintf(`"type":"arguments_delta","arguments":%q`, text))
		},
		finish: wiretest.InteractionEnded("requires_action", ""),
	},
	{
		name:   "dashscope",
		start:  func(n int, id, name string) string { return wiretest.QwenMessage("null", chatEntry(n, id, name, "")) },
		piece:  func(n int, text string) string { return wiretest.QwenMessage("null", chatEntry(n, "", "", text)) },
		finish: wiretest.QwenMessage("tool_calls", `"content":""`),
	},
	{
		name: "gemini",
		whole: func(_ int, id, name, arguments string) string {
			return wiretest.GeminiCandidate(fmt.Sprintf(`{"functionCall":{"id":%q,"name":%q,"args":%s}}`, id, name, arguments), "")
		},
		finish: wiretest.GeminiStop,
	},
	{
		name: "ollama",
		whole: func(_ int, id, name, arguments string) string {
			return fmt.Sprintf(`{"done":false,"message":{"tool_calls":[{"id":%q,"function":{"name":%q,"arguments":%s}}]}}`, id, name, arguments)
		},
		finish: `{"done":true,"done_reason":"stop","message":{}}`,
	},
}

// call returns the payloads of one call.
func (f callFormat) call(n int, id, name, arguments string) []string {
	if f.whole != nil {
		return []string{f.whole(n, id, name, arguments)}
	}
	return []string{f.start(n, id, name), f.piece(n, arguments[:1]), f.piece(n, arguments[1:])}
}

// callsRun returns the calls of a body that a program runs, by each of the two ways to run them.
func callsRun(body string) map[string][]string {
	open := func() *stream.Stream { return stream.New(sse.FromReader(strings.NewReader(body))) }
	run := map[string][]string{"SafeCalls": nil, "OnCall": nil}
	safe, _ := open().SafeCalls() // The calls are what is tested, not the verdict.
	for _, call := range safe {
		run["SafeCalls"] = append(run["SafeCalls"], call.Name+call.Snapshot().String())
	}
	_ = stream.Handle(open(), stream.OnCall("", func(call *stream.Part, _ partial.Value) error {
		run["OnCall"] = append(run["OnCall"], call.Name+call.Snapshot().String())
		return nil
	}))
	return run
}

func TestOneIDIsOneCall(t *testing.T) {
	const first = `{"x":1,"y":2}`
	for _, f := range callFormats {
		for _, tt := range []struct {
			name, tool, arguments string // of the second call with the id
			runs                  bool
		}{
			{"the same arguments", "f", first, true},
			{"the same arguments, encoded anew", "f", `{"y": 2, "\u0078": 1}`, true},
			{"no arguments", "f", `{}`, true},
			{"other arguments", "f", `{"x":1,"y":3}`, false},
			{"another name", "g", first, false},
		} {
			t.Run(f.name+"/"+tt.name, func(t *testing.T) {
				body := wiretest.Events(slices.Concat(f.call(0, "the-id", "f", first), f.call(1, "the-id", tt.tool, tt.arguments), []string{f.finish})...)
				var want []string
				if tt.runs {
					want = []string{"f" + first}
				}
				if diff := cmp.Diff(map[string][]string{"SafeCalls": want, "OnCall": want}, callsRun(body)); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
				if message := wiretest.SentBack(t, body); tt.runs && strings.Count(message, "the-id") != 1 {
					t.Errorf("the message to send back should have the call once: %s", message)
				}
			})
		}
	}
}

// Calls are interleaved, or all of their names come first. Wherever the body is cut, a call
// runs only once all of its arguments have come. A call with none must wait for the finish.
func TestOnlyFinishedCallsRunAtEveryCut(t *testing.T) {
	for _, f := range callFormats {
		if f.whole != nil {
			continue // Its calls come one at a time, each with its name and its arguments.
		}
		t.Run(f.name, rapid.MakeCheck(func(t *rapid.T) {
			var calls []string
			var queues [][]string // the payloads that each call has yet to send
			for n := range rapid.IntRange(2, 3).Draw(t, "calls") {
				name := fmt.Sprint("tool", n)
				pieces := rapid.SampledFrom([][]string{
					nil, {`{}`}, {`{}`, `{"n":0}`}, {`{"n":1}`}, {`{`, `"n":2}`}, {`{"n":{"m":1}`, `,"o":"}`, `"}`},
				}).Draw(t, "pieces")
				queue := []string{f.start(n, fmt.Sprint("id", n), name)}
				for _, piece := range pieces {
					queue = append(queue, f.piece(n, piece))
				}
				arguments := strings.TrimPrefix(strings.Join(pieces, ""), "{}") // A first {} only holds their place.
				calls, queues = append(calls, name+arguments), append(queues, queue)
			}

			var payloads []string
			finishedAfter := map[string]int{} // how many payloads it takes to finish each call
			namesFirst := rapid.Bool().Draw(t, "names first")
			for begun := 0; slices.ContainsFunc(queues, func(q []string) bool { return len(q) > 0 }); {
				n := begun
				if !namesFirst || begun == len(queues) {
					n = rapid.IntRange(0, min(begun, len(queues)-1)).Draw(t, "next")
				}
				for len(queues[n]) == 0 {
					n = (n + 1) % len(queues)
				}
				payloads, queues[n], begun = append(payloads, queues[n][0]), queues[n][1:], max(begun, n+1)
				finishedAfter[calls[n]] = len(payloads)
			}
			payloads = append(payloads, f.finish)
			for n, call := range calls {
				if !strings.HasSuffix(call, "}") {
					calls[n] += "{}"
					finishedAfter[calls[n]] = len(payloads)
				}
			}

			for cut := 1; cut <= len(payloads); cut++ {
				body := wiretest.Events(payloads[:cut]...)
				if cut < len(payloads) { // The cut may also fall inside the next event, which is then lost.
					body += ("data: " + payloads[cut])[:rapid.IntRange(0, len(payloads[cut])).Draw(t, "bytes")]
				}
				for way, run := range callsRun(body) {
					for _, call := range run {
						if needed, meant := finishedAfter[call]; !meant || needed > cut {
							t.Fatalf("%s runs %s of %q, from:\n%s", way, call, calls, body)
						}
					}
					if cut == len(payloads) && !slices.Equal(run, calls) {
						t.Fatalf("%s runs %q, want %q, from:\n%s", way, run, calls, body)
					}
				}
			}
		}))
	}
}

// The rows hold what the stream itself never sees, so only the source can count it.
func TestTheSourceAndTheStreamShareMaxMemory(t *testing.T) {
	// The stream keeps the reasoning, and only the source keeps the arguments of a repeated call.
	reasoning := slices.Repeat([]string{wiretest.ChatDelta(`"reasoning_content":"` + strings.Repeat("x", 10_000) + `"`)}, 70)
	var repeats []string
	for n := range 70 {
		repeats = append(repeats, wiretest.ChatDelta(chatEntry(n, "a", "f", `{"a":"`+strings.Repeat("x", 10_000)+`"}`)))
	}
	for _, test := range []struct {
		name     string
		payloads []string
		passes   bool
	}{
		{"the stream's share alone", reasoning, false},
		{"the source's share alone", repeats, false},
		{"the stream's share first", slices.Concat(reasoning, repeats), true},
		{"the source's share first", slices.Concat(repeats, reasoning), true},
	} {
		source := sse.FromReader(strings.NewReader(wiretest.Events(test.payloads...)))
		err := stream.New(source, stream.Keep(), stream.MaxMemory(1<<20)).Wait().Err
		if limit, _ := errors.AsType[*partial.LimitError](err); (limit != nil && limit.Limit == stream.LimitMemory) != test.passes {
			t.Errorf("%s: got %.200v", test.name, err)
		}
	}
}

func TestTablesCountTowardsMaxMemory(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	for name, payload := range map[string]func(n int) string{
		"the ids of items": func(n int) string {
			return wiretest.ItemEvent("output_item.added", n, fmt.Sprintf(`"item":{"type":"message","id":"%s%d"}`, long, n))
		},
		"the ids of repeats":       func(n int) string { return callFormats[2].start(n, long, "f") },
		"the arguments of repeats": func(n int) string { return wiretest.ChatDelta(chatEntry(n, "a", "f", `{"a":"`+long+`"}`)) },
		"the names of filters": func(n int) string {
			return wiretest.ChatChunk(fmt.Sprintf(`"index":%d,"delta":{},"content_filter_results":{%q:{"filtered":true}}`, n, long))
		},
		"the paths of arguments": func(n int) string {
			const part = `{"candidates":[{"index":%d,"content":{"parts":[{"functionCall":{"name":"f","willContinue":true,"partialArgs":[{"jsonPath":"$.a[%s0]","numberValue":1}]}}]}}]}`
			return fmt.Sprintf(part, n, strings.Repeat("0", len(long)))
		},
	} {
		var payloads []string
		for n := range 300 {
			payloads = append(payloads, payload(n))
		}
		err := stream.New(sse.FromReader(strings.NewReader(wiretest.Events(payloads...))), stream.MaxMemory(2<<20)).Wait().Err
		if limit, _ := errors.AsType[*partial.LimitError](err); limit == nil || limit.Limit != stream.LimitMemory || limit.Max != 2<<20 {
			t.Errorf("%s: got %.200v, want the limit on memory", name, err)
		}
	}
}
