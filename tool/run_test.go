package tool_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
	"github.com/jsondrip/jsondrip/tool"
)

type amount struct {
	N   int    `json:"n" jsonschema:"minimum=1"`
	Why string `json:"why,omitempty"`
}

// A bank has tools that take an amount, and a record of the calls that they got.
type bank struct {
	*tool.Set
	ran []string
}

func newBank(t *testing.T) *bank {
	b := &bank{}
	returning := func(name string, err error) tool.Tool {
		return tool.New(name, "", func(_ context.Context, a amount) (amount, error) {
			b.ran = append(b.ran, fmt.Sprint(name, a.N))
			return a, err
		})
	}
	b.Set = newSet(t,
		returning("look", nil), returning("pay", nil).AfterVerdict(),
		returning("fail", errors.New("no funds")), returning("stop", fmt.Errorf("denied: %w", partial.ErrStopped)),
	)
	return b
}

// calls reads each text as a name and, after a space, its arguments.
func calls(texts ...string) (all []streamtest.Call) {
	for _, text := range texts {
		name, arguments, _ := strings.Cut(text, " ")
		all = append(all, streamtest.Call{Name: name, Arguments: arguments})
	}
	return all
}

// An ending is what a turn leaves behind. Results has the outcome of each result's error.
type ending struct {
	Ran, Results string
	Messages     int
	Outcome      partial.Outcome
}

func (b *bank) ending(turn tool.Turn, err error) ending {
	var results []string
	for _, r := range turn.Results {
		results = append(results, partial.OutcomeOf(r.Err).String())
	}
	return ending{strings.Join(b.ran, " "), strings.Join(results, " "), len(turn.Messages), partial.OutcomeOf(err)}
}

// retrying returns a stream that gets these responses in turn.
func retrying(t *testing.T, responses []streamtest.Response, opts ...stream.Option) *stream.Stream {
	return retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
		return responses[req.Attempt-1].Source(), nil
	}, append(opts, retry.Attempts(len(responses)))...)
}

const look, pay = `look {"n":1}`, `pay {"n":2}`

func TestACallWithNoNameIsAnError(t *testing.T) {
	const named, nameless = `<tool_call>{"name":"look","arguments":{"n":1}}</tool_call>`, `<tool_call>{"arguments":{"n":2,"name":"look"}</tool_call>`
	b := newBank(t)
	got := b.ending(b.Run(t.Context(), stream.New(streamtest.Response{Text: named + nameless}.Source(), stream.TextCalls())))
	if diff := cmp.Diff(ending{"look1", "complete", 2, partial.Invalid}, got); diff != "" {
		t.Errorf("beside a good call (-want +got):\n%s", diff)
	}

	b = newBank(t)
	got = b.ending(b.Run(t.Context(), retrying(t, []streamtest.Response{{Text: nameless}, {Text: named}}, stream.TextCalls())))
	if diff := cmp.Diff(ending{"look1", "complete", 2, partial.Complete}, got); diff != "" {
		t.Errorf("under retry (-want +got):\n%s", diff)
	}
}

// A closeRecorder is a source that notes when it is closed.
type closeRecorder struct {
	stream.Source
	closed bool
}

func (c *closeRecorder) Unwrap() stream.Source { return c.Source }

func (c *closeRecorder) Close() error {
	c.closed = true
	return c.Source.Close()
}

func TestAPanicClosesTheStream(t *testing.T) {
	set := newSet(t, tool.New("look", "", func(context.Context, amount) (string, error) { panic("broken") }))
	source := &closeRecorder{Source: streamtest.Response{Calls: calls(look, look)}.Source()}
	defer func() {
		if cause := recover(); cause != "broken" || !source.closed {
			t.Errorf("the panic is %v, and the source is closed: %t", cause, source.closed)
		}
	}()
	_, _ = set.Run(t.Context(), stream.New(source))
}

func TestRun(t *testing.T) {
	filtered := streamtest.Finish("content_filter")
	for name, c := range map[string]struct {
		response streamtest.Response
		want     ending
		told     string // in the last message
	}{
		"words":           {streamtest.Response{Text: "Hi {there."}, ending{Messages: 1}, "Hi {there."},
		"calls":           {streamtest.Response{Calls: calls(look, pay)}, ending{"look1 pay2", "complete complete", 3, 0}, `{\"n\":2}`},
		"a bad one first": {streamtest.Response{Calls: calls(`look {"n":0}`, look)}, ending{"look1", "invalid complete", 3, 0}, ""},
		"the schema":      {streamtest.Response{Calls: calls(`look {"n":0}`)}, ending{"", "invalid", 2, 0}, "/n: must be at least 1"},
		"no arguments":    {streamtest.Response{Calls: calls(`look`)}, ending{"", "invalid", 2, 0}, "/n: is required"},
		"malformed":       {streamtest.Response{Calls: calls(`look {"n":<|end|>}`)}, ending{"", "malformed", 2, 0}, `\\u003c|end|>`},
		"a risky repair":  {streamtest.Response{Calls: calls(`look {"n":1 /* or 2 */}`)}, ending{"", "invalid", 2, 0}, "a comment"},
		"an unknown tool": {streamtest.Response{Calls: calls(`buy {}`)}, ending{"", "invalid", 2, 0}, "the tools are fail, look, pay, stop"},
		"a tool's error":  {streamtest.Response{Calls: calls(`fail {"n":1}`)}, ending{"fail1", "failed", 2, 0}, "The tool failed: no funds"},
		"a cut call": {
			streamtest.Response{Calls: calls(pay, `look {"n":1`), Ending: streamtest.Length()},
			ending{"pay2", "complete truncated", 3, 0}, "several shorter calls",
		},
		"cut words": {streamtest.Response{Text: "Hi", Ending: streamtest.Length()}, ending{Outcome: partial.Truncated}, ""},
		"a call left in the text": {
			streamtest.Response{Text: `<tool_call>{"name":"look","arguments":{"n":1}}</tool_call>`}, ending{Outcome: partial.Malformed}, "",
		},
		"one left beside a real call": {
			streamtest.Response{Text: `<tool_call>{"name":"pay","arguments":{"n":1}}</tool_call>`, Calls: calls(look)},
			ending{"look1", "complete", 2, partial.Malformed}, "",
		},
		"a tool stops the turn": {
			streamtest.Response{Calls: calls(`stop {"n":1}`, look)}, ending{"stop1", "stopped stopped", 3, partial.Stopped}, "was interrupted",
		},
		"a filter after a call ran": {
			streamtest.Response{Calls: calls(look, look), Ending: filtered}, ending{"look1", "complete filtered", 3, partial.Filtered}, "was interrupted",
		},
		"a filter while calls wait": {streamtest.Response{Calls: calls(pay, look, look), Ending: filtered}, ending{Outcome: partial.Filtered}, ""},
		"the order of calls that wait": {
			streamtest.Response{Calls: calls(pay, look, pay)}, ending{"pay2 look1 pay2", "complete complete complete", 4, 0}, "",
		},
	} {
		for kind, s := range map[string]*stream.Stream{"plain": stream.New(c.response.Source()), "retrying": retrying(t, []streamtest.Response{c.response})} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				b := newBank(t)
				turn, err := b.Run(t.Context(), s)
				if diff := cmp.Diff(c.want, b.ending(turn, err)); diff != "" {
					t.Fatalf("%v (-want +got):\n%s", err, diff)
				}
				if n := len(turn.Messages); n > 0 && !strings.Contains(string(turn.Messages[n-1]), c.told) {
					t.Errorf("the model is told %s", turn.Messages[n-1])
				}
			})
		}
	}
}

func TestCallsInTheTextNeedOnlyTheOption(t *testing.T) {
	for _, syntax := range streamtest.Syntaxes() {
		response := streamtest.Response{Syntax: syntax, Calls: calls(look, `look {"n":0}`, pay)}
		for _, s := range []*stream.Stream{stream.New(response.Source(), stream.TextCalls()), retrying(t, []streamtest.Response{response}, stream.TextCalls())} {
			b := newBank(t)
			turn, err := b.Run(t.Context(), s)
			if diff := cmp.Diff(ending{"look1 pay2", "complete invalid complete", 4, 0}, b.ending(turn, err)); diff != "" {
				t.Errorf("%v: %v (-want +got):\n%s", syntax, err, diff)
			}
		}
	}
}

func TestResultsInEachFormat(t *testing.T) {
	const good, bad = `"{\"n\":1}"`, `"The tool failed: no funds"`
	chat := []string{`{"role":"tool","tool_call_id":"call_1","content":` + good + `}`, `{"role":"tool","tool_call_id":"call_2","content":` + bad + `}`}
	for _, c := range []struct {
		format sse.Format
		want   []string
	}{
		{sse.OpenAIChat, chat},
		{sse.DashScope, chat},
		{sse.OpenAIResponses, []string{
			`{"type":"function_call_output","call_id":"call_1","output":` + good + `}`, `{"type":"function_call_output","call_id":"call_2","output":` + bad + `}`,
		}},
		{sse.Anthropic, []string{`{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":` + good + `},` +
			`{"type":"tool_result","tool_use_id":"call_2","content":` + bad + `,"is_error":true}]}`}},
		{sse.Gemini, []string{`{"role":"user","parts":[{"functionResponse":{"id":"call_1","name":"look","response":{"output":` + good + `}}},` +
			`{"functionResponse":{"id":"call_2","name":"fail","response":{"error":` + bad + `}}}]}`}},
		{sse.GeminiInteractions, []string{
			`{"type":"function_result","call_id":"call_1","name":"look","result":` + good + `}`,
			`{"type":"function_result","call_id":"call_2","name":"fail","result":` + bad + `,"is_error":true}`,
		}},
		{sse.Ollama, []string{
			`{"role":"tool","tool_call_id":"call_1","tool_name":"look","content":` + good + `}`,
			`{"role":"tool","tool_call_id":"call_2","tool_name":"fail","content":` + bad + `}`,
		}},
		{sse.Bedrock, []string{`{"role":"user","content":[{"toolResult":{"toolUseId":"call_1","content":[{"text":` + good + `}]}},` +
			`{"toolResult":{"toolUseId":"call_2","content":[{"text":` + bad + `}]}}]}`}},
	} {
		response := streamtest.Response{Format: c.format, Calls: calls(look, `fail {"n":1}`)}
		turn, err := newBank(t).Run(t.Context(), stream.New(response.Source()))
		if err != nil {
			t.Fatalf("%s: %v", c.format, err)
		}
		var got []string
		for _, message := range turn.Messages[len(turn.Messages)-len(c.want):] {
			got = append(got, string(message))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.format, diff)
		}
	}
}

func TestOnlyTheCallersCallsGetResults(t *testing.T) {
	use := func(kind, id string) string {
		return `{"type":"` + kind + `","id":"` + id + `","name":"look","input":{"n":1}}`
	}
	claude := func(blocks ...string) string {
		return `{"type":"message","stop_reason":"tool_use","content":[` + strings.Join(blocks, ",") + `]}`
	}
	item := func(members string) string {
		return `{"object":"response","status":"completed","output":[{"call_id":"a",` + members + `}]}`
	}
	const entry = `{"id":"a","function":{"name":"look","arguments":"{\"n\":1}"}}`
	const answered = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"{\"n\":1}"}]}`
	for name, c := range map[string]struct{ body, want string }{
		"a call that the provider runs": {claude(use("server_tool_use", "s"), use("tool_use", "a")), answered},
		"a repeated call":               {`{"choices":[{"finish_reason":"stop","message":{"tool_calls":[` + entry + `,` + entry + `]}}]}`, `{"role":"tool","tool_call_id":"a","content":"{`},
		"a call before a fallback":      {claude(use("tool_use", "old"), `{"type":"fallback"}`, use("tool_use", "a")), answered},
		"the old form of a call": {
			`{"choices":[{"finish_reason":"function_call","message":{"function_call":{"name":"look","arguments":"{\"n\":1}"}}}]}`,
			`{"role":"function","name":"look","content":"{\"n\":1}"}`,
		},
		"free text":       {item(`"type":"custom_tool_call","name":"look","input":"1"`), `{"type":"custom_tool_call_output","call_id":"a","output":"This call was not run.`},
		"a built-in tool": {item(`"type":"shell_call","action":{}`), "the built-in tool shell needs a result of its own shape"},
	} {
		turn, err := newBank(t).Run(t.Context(), stream.New(sse.FromReader(strings.NewReader(c.body))))
		got := fmt.Sprint(err)
		if err == nil {
			got = string(turn.Messages[len(turn.Messages)-1])
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestRunWithRetry(t *testing.T) {
	good := streamtest.Response{Calls: calls(pay)}
	for name, c := range map[string]struct {
		first streamtest.Response
		want  ending
	}{
		"a drop before anything ran is asked again": {streamtest.Response{Calls: calls(pay, `look {`), Ending: streamtest.Drop()}, ending{"pay2", "complete", 2, 0}},
		"a drop after a call ran is not":            {streamtest.Response{Calls: calls(look, `look {`), Ending: streamtest.Drop()}, ending{"look1", "complete truncated", 3, 0}},
		"a bad call gets its result":                {streamtest.Response{Calls: calls(`look {}`)}, ending{"", "invalid", 2, 0}},
	} {
		b := newBank(t)
		if diff := cmp.Diff(c.want, b.ending(b.Run(t.Context(), retrying(t, []streamtest.Response{c.first, good})))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestWordsThatAreWithdrawnAreReported(t *testing.T) {
	responses := []streamtest.Response{{Text: "Looking.", Calls: calls(`look {`), Ending: streamtest.Drop()}, {Calls: calls(look)}}
	words := stream.OnWords(func(string) error { return nil })
	if _, err := newBank(t).Run(t.Context(), retrying(t, responses), words); !errors.Is(err, stream.ErrWithdrawn) {
		t.Errorf("with no handler of failures, got %v", err)
	}
	var heard error
	turn, err := newBank(t).Run(t.Context(), retrying(t, responses), words, stream.OnFailure(func(_ *stream.Part, err error) error {
		heard = err
		return nil
	}))
	if err != nil || len(turn.Results) != 1 || !errors.Is(heard, stream.ErrWithdrawn) {
		t.Errorf("got %v and %v, and the handler heard %v", turn.Results, err, heard)
	}
}

func TestHandlersAndToolsRunInTheOrderThatThingsArrive(t *testing.T) {
	b := newBank(t)
	note := func(text string) error {
		b.ran = append(b.ran, text)
		return t.Context().Err()
	}
	response := streamtest.Response{Text: "A", Calls: calls(look, `pay {"why":"P","n":2}`, look), TextAfter: "B"}
	_, err := b.Run(t.Context(), stream.New(response.Source()), stream.OnWords(note),
		stream.InCall("pay", stream.OnText("/why", func(_ *stream.Part, text string) error { return note(text) })))
	if diff := cmp.Diff([]string{"A", "look1", "P", "B", "pay2", "look1"}, b.ran); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestAStopLeavesNoCallWithoutAResult(t *testing.T) {
	// Ollama's calls come in one event, so the source has calls that the stream never reads.
	const call = `{"function":{"name":"stop","arguments":{"n":1}}}`
	body := `{"model":"m","done":false,"message":{"tool_calls":[` + strings.Join(slices.Repeat([]string{call}, 4), ",") + `]}}` + "\n"
	b := newBank(t)
	turn, err := b.Run(t.Context(), stream.New(sse.FromReader(strings.NewReader(body))))
	if got := b.ending(turn, err); got.Ran != "stop1" || got.Messages != 5 || got.Outcome != partial.Stopped {
		t.Errorf("got %+v", got)
	}
}

func TestNoToolRunsOnceTheContextIsDone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	set := newSet(t, tool.New("pay", "", func(context.Context, amount) (string, error) {
		cancel()
		return "", nil
	}).AfterVerdict())
	turn, err := set.Run(ctx, stream.New(streamtest.Response{Calls: calls(pay, pay)}.Source()))
	if !errors.Is(err, context.Canceled) || len(turn.Messages) != 3 || !turn.Results[0].Ran || turn.Results[1].Ran {
		t.Errorf("got %+v, %v", turn.Results, err)
	}
}

func TestNoStepCanBeSkipped(t *testing.T) {
	source := streamtest.Response{Calls: calls(`look {"n":0}`, `buy {}`)}.Source
	read := stream.New(source())
	read.Wait()
	steal := func(name string) stream.Handler {
		return stream.OnCall(name, func(*stream.Part, partial.Value) error { return errors.New("a call ran outside the set") })
	}
	for name, c := range map[string]struct {
		stream  *stream.Stream
		handler stream.Handler
		want    string
	}{
		"a stream that has been read": {read, stream.Handler{}, "has been read"},
		"a source with no messages":   {stream.New(stream.FromText(strings.NewReader("Hi"))), stream.Handler{}, "no message to send back"},
		"a second handler of a tool":  {stream.New(source()), steal("look"), "would run twice"},
		"a tool outside the set":      {stream.New(source(), stream.Tool("buy")), steal("buy"), "<nil>"},
		"another schema for a tool":   {stream.New(source(), stream.Tool("look", partial.Validate(nil))), stream.Handler{}, "<nil>"},
	} {
		b := newBank(t)
		if _, err := b.Run(t.Context(), c.stream, c.handler); !strings.Contains(fmt.Sprint(err), c.want) || b.ran != nil {
			t.Errorf("%s: ran %v, and got %v", name, b.ran, err)
		}
	}
}
