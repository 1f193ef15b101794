package emit_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

// entry writes a fragment that is given as "index id name arguments", with - for
// what it lacks.
func entry(t rapid.TB, fragment string) string {
	t.Helper()
	fields := strings.SplitN(fragment, " ", 4)
	for i := range fields {
		fields[i] = strings.TrimPrefix(fields[i], "-")
	}
	call := map[string]any{"id": fields[1], "function": map[string]string{"name": fields[2], "arguments": fields[3]}}
	if index, err := strconv.Atoi(fields[0]); err == nil {
		call["index"] = index
	}
	text, err := json.Marshal(call)
	if err != nil {
		t.Fatal(err)
	}
	return wiretest.ChatCalls(string(text))
}

// Each row lists its fragments as [entry] takes them, parted by semicolons. What it wants is
// the parts, as [Summary] writes them.
func TestFragmentsJoinByEvidence(t *testing.T) {
	for _, tt := range []struct{ name, fragments, want string }{
		{"the index drifts", `0 a f -; 1 - - {"x":1}`, `tool(a f)={"x":1}`},
		{"the index rises", `0 a f -; 1 - - {"x"; 2 - - :1}`, `tool(a f)={"x":1}`},
		{"each call drifts", `0 a f -; 1 - - {"x":1}; 1 b g -; 2 - - {"y":2}`, `tool(a f)={"x":1} | tool(b g)={"y":2}`},
		{"a drift after a placeholder", `0 a f {}; 1 - - {"x":1}`, `tool(a f)={}{"x":1}`},
		{"a drift between two calls", `0 a f -; 1 b g -; 2 - - {"x":1}`, `ambiguous(a f)= | ambiguous(b g)={"x":1}`},
		{"a drift, and then a name", `0 a f -; 1 - - {"x":1}; 1 - g -`, `ambiguous(a f)={"x":1} | ambiguous( g)=`},
		{"a drift that comes back", `0 a f {"x":; 1 a f {"x":; 0 - - 1}; 1 - - }`, `ambiguous(a f)={"x":{"x":1}}`},
		{"index and id both change", `0 a f -; 1 b - {"x":1}`, `ambiguous(a f)= | ambiguous(b )={"x":1}`},
		{"the index sticks", `0 a f {"x":1}; 1 b g -; 0 - - {"y":2}`, `ambiguous(a f)={"x":1}{"y":2} | ambiguous(b g)=`},
		{"a call with no arguments gives up its index", `0 a f -; 0 b g -; 0 - - {"x":1}`, `tool(a f)= | tool(b g)={"x":1}`},
		{"or it waits for its turn", `0 a f -; 0 b g -; 0 - - {"x":1}; 0 - - {"y":2}`, `ambiguous(a f)= | ambiguous(b g)={"x":1}{"y":2}`},
		{"only ids tell two calls apart", `- a f {"x":; - b f {"x":; - a - 1}; - b - 2}`, `tool(a f)={"x":1} | tool(b f)={"x":2}`},
		{"arguments with no name", `0 a f -; 1 b g {}; 2 c - {"x":1}`, `ambiguous(a f)= | tool(b g)={} | tool(c )={"x":1}`},
		{"two open calls have none", `- a f {"x":1; - b g {"y":2; - - - }`, `ambiguous(a f)={"x":1 | ambiguous(b g)={"y":2}`},
		{"a call with no arguments comes first", `0 a f -; 1 b g -; 1 - - {"x":1}`, `tool(a f)= | tool(b g)={"x":1}`},
		{"a new id on each fragment", `0 a f -; 0 b - {"x"; 0 c - :1}`, `tool(a f)={"x":1}`},
		{"and the name too", `0 a f -; 0 b f {"x":1}`, `ambiguous(a f)= | ambiguous(b f)={"x":1}`},
		{"the name comes in pieces", `0 a cl -; 0 - ock -; 0 - - {"x":1}`, `retracted(a cl)= | tool(a clock)={"x":1}`},
		{"the name grows", `0 a get -; 0 - get_x -; 0 - - {"x":1}`, `retracted(a get)= | tool(a get_x)={"x":1}`},
		{"a piece of a name, or another call", `0 - f -; 0 - g {"x":1}`, `ambiguous( f)= | ambiguous( g)={"x":1}`},
		{"one id and two names", `0 a f -; 0 a g {"x":1}`, `ambiguous(a f)= | ambiguous(a g)={"x":1}`},
		{"a call is sent again", `0 a f {"x":1}; 1 a f {"x": 1}`, `tool(a f)={"x":1}`},
		{"and in pieces", `0 a f {"x":1}; 1 a f -; 1 - - {"x"; 1 - - :1}`, `tool(a f)={"x":1}`},
		{"and only its name", `0 a f {"x":1}; 1 a f -`, `tool(a f)={"x":1}`},
		{"all calls have one id", `0 a f {"x":1}; 1 a f -; 1 - - {"x":2}; 2 a g {}`, `ambiguous(a f)={"x":1} | ambiguous(a f)={"x":2} | ambiguous(a g)={}`},
		{"a repeat differs past 2^53", `0 a f {"x":9007199254740993}; 1 a f {"x":9007199254740992}`, `ambiguous(a f)={"x":9007199254740993} | ambiguous(a f)={"x":9007199254740992}`},
		{"a repeat differs by a space in a string", `0 a f {'q':'a b'}; 1 a f {'q':'ab'}`, `ambiguous(a f)={'q':'a b'} | ambiguous(a f)={'q':'ab'}`},
		{"a repeat goes on", `0 a f {"x":1}; 1 a f {"x":1}; 1 - - {"y":2}`, `ambiguous(a f)={"x":1} | ambiguous(a f)={"x":1}{"y":2}`},
		{"half a name follows the arguments", `0 a get_ {"x":1}; 0 - time -`, `ambiguous(a get_)={"x":1} | ambiguous( time)=`},
		{"and no call has an id", `0 - get_ {"x":1}; 0 - time -`, `ambiguous( get_)={"x":1} | ambiguous( time)=`},
		{"and another call comes next", `0 - get_ {"x":1}; 0 - time -; 1 - g {}`, `ambiguous( get_)={"x":1} | ambiguous( time)= | tool( g)={}`},
		{"a second name gets arguments of its own", `0 - f {"x":1}; 0 - g -; 0 - - {"y":2}`, `tool( f)={"x":1} | tool( g)={"y":2}`},
		{"a second call streams in the same slot", `0 - f {"x":1}; 0 - f -; 0 - - {"x":2}`, `tool( f)={"x":1} | tool( f)={"x":2}`},
		{"braces in a string", `0 - f {"x":"\"}; 0 - f {}"}`, `tool( f)={"x":"\"}{}"}`},
		{"a placeholder, or a whole call", `0 - f {}; 0 - f {"x"; 0 - f :1}`, `ambiguous( f)={} | ambiguous( f)={"x":1}`},
	} {
		var payloads []string
		for fragment := range strings.SplitSeq(tt.fragments, "; ") {
			payloads = append(payloads, entry(t, fragment))
		}
		_, got, _ := strings.Cut(wiretest.Summary(wiretest.Wait(sse.FromReader(strings.NewReader(wiretest.Events(append(payloads, wiretest.ChatStop)...))))), " | ")
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}

func TestArgumentsAreFoundWhereverTheyCome(t *testing.T) {
	const want = `complete/stop | tool(a f)={"x":1}`
	lastMessage := wiretest.ChatChunk(`"delta":{},"message":{"tool_calls":[{"id":"a","function":{"name":"f","arguments":{"x":1}}}]},"finish_reason":"stop"`)
	wiretest.CheckReadings(t, "openai-chat", []wiretest.Reading{
		{"with no function", wiretest.Events(wiretest.ChatCalls(`{"id":"a","name":"f","arguments":{"x":1}}`), wiretest.ChatStop), want, ""},
		{"beside the function", wiretest.Events(wiretest.ChatCalls(`{"id":"a","function":{"name":"f"},"arguments":{"x":1}}`), wiretest.ChatStop), want, ""},
		{"as parameters", wiretest.Events(wiretest.ChatCalls(`{"id":"a","function":{"name":"f","parameters":{"x":1}}}`), wiretest.ChatStop), want, ""},
		{"only in the last message", wiretest.Events(entry(t, `0 a f -`), lastMessage), want, ""},
		{"again in the last message", wiretest.Events(entry(t, `0 a f {"x":1}`), lastMessage), want, ""},
	})
	use := wiretest.BlockStart(0, `"type":"tool_use","id":"a","name":"f"`)
	wiretest.CheckReadings(t, "anthropic", []wiretest.Reading{
		{"in a delta with no type", wiretest.Events(use, wiretest.BlockDelta(0, `"partial_json":"{}"`)), "truncated | tool(a f)={}", ""},
		{"as text", wiretest.Events(use, wiretest.BlockDelta(0, `"type":"text_delta","text":"{}"`)), "truncated | ambiguous(a f)= | text={}", ""},
		{"after a new start", wiretest.Events(use, wiretest.BlockStart(0, `"type":"tool_use","id":"b","name":"f"`)), "truncated | ambiguous(a f)= | tool(b f)=", ""},
	})
}

// A dialect is one way for a server to label the fragments of its calls.
type dialect struct {
	Index, ID  string
	NameAlways bool
	Interleave bool
}

type sentCall struct {
	Name   string
	Pieces []string // of its arguments; the first comes with the name
}

func (d dialect) payloads(t *rapid.T, calls []sentCall) []string {
	var queues [][]string
	for i, call := range calls {
		var queue []string
		for j, piece := range call.Pieces {
			index := map[string]any{"own": i, "zero": 0, "none": "", "drifts": i + min(j, 1)}[d.Index]
			id := map[string]string{"always": fmt.Sprint("c", i), "new": fmt.Sprint("c", i, "_", j)}[d.ID]
			name := call.Name
			if j == 0 {
				id = map[string]string{"first": fmt.Sprint("c", i), "shared": "c"}[d.ID] + id
			} else if !d.NameAlways {
				name = ""
			}
			queue = append(queue, entry(t, fmt.Sprintf("-%v -%s -%s -%s", index, id, name, piece)))
		}
		queues = append(queues, queue)
	}
	var payloads []string
	for begun := 0; len(queues) > 0; {
		at := 0
		if d.Interleave {
			at = rapid.IntRange(0, min(begun, len(queues)-1)).Draw(t, "next")
		}
		payloads, queues[at], begun = append(payloads, queues[at][0]), queues[at][1:], max(begun, at+1)
		if len(queues[at]) == 0 {
			queues, begun = slices.Delete(queues, at, at+1), begun-1
		}
	}
	return payloads
}

// However a server labels its fragments, a call is safe only with the arguments that
// the model gave it, and the verdict is complete only if every call is there.
func TestNoDialectGivesAWrongCall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := dialect{
			Index:      rapid.SampledFrom([]string{"own", "zero", "none", "drifts"}).Draw(t, "index"),
			ID:         rapid.SampledFrom([]string{"first", "always", "new", "shared", "none"}).Draw(t, "id"),
			NameAlways: rapid.Bool().Draw(t, "name always"),
		}
		// With a new index and a name on each fragment, only a steady id shows one call.
		d.NameAlways = d.NameAlways && (d.Index != "drifts" || d.ID != "new" && d.ID != "none")
		// Calls that nothing tells apart can come only one after another.
		d.Interleave = (d.Index == "own" || d.ID == "always") && rapid.Bool().Draw(t, "interleave")
		var calls []sentCall
		var want []string
		for i := range rapid.IntRange(1, 3).Draw(t, "calls") {
			name := rapid.SampledFrom([]string{"f", "g"}).Draw(t, "name")
			pieces := rapid.SampledFrom([][]string{
				{fmt.Sprintf(`{"n":%d}`, i)}, {"", fmt.Sprintf(`{"n":%d}`, i)}, {"", `{"n":`, `{"m":1}`, fmt.Sprintf(`,"o":%d}`, i)}, {`{"n":`, fmt.Sprint(i), `}`, ``},
			}).Draw(t, "pieces")
			calls, want = append(calls, sentCall{name, pieces}), append(want, name+strings.Join(pieces, ""))
		}

		safe, err := stream.New(sse.FromReader(strings.NewReader(wiretest.Events(append(d.payloads(t, calls), wiretest.ChatStop)...)))).SafeCalls()
		for _, call := range safe {
			if got := call.Name + call.Snapshot().String(); !slices.Contains(want, got) {
				t.Fatalf("%+v: %s is safe, but the calls were %+v", d, got, calls)
			}
		}
		isPlain := d.Index == "own" && d.ID != "new" && d.ID != "shared" || d.ID == "always"
		if d.Interleave {
			isPlain = isPlain && d.Index == "own"
		}
		if err == nil && len(safe) != len(want) || isPlain && err != nil {
			t.Fatalf("%+v: %d safe calls of %+v, and the error %v", d, len(safe), calls, err)
		}
	})
}
