package stream_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

// A diary notes what each handler gets, and how many deltas had been read by then.
type diary struct {
	source *script
	lines  []string
}

func (d *diary) note(format string, args ...any) error {
	d.lines = append(d.lines, fmt.Sprintf("%d:", d.source.reads)+fmt.Sprintf(format, args...))
	return nil
}

func (d *diary) calls(tool string) stream.Handler {
	return stream.OnCall(tool, func(call *stream.Part, v partial.Value) error { return d.note("%s%v", call.Name, v) })
}

func (d *diary) failures() stream.Handler {
	return stream.OnFailure(func(p *stream.Part, err error) error { return d.note("%s!%s", p.Name, show(0, err)) })
}

func (d *diary) handle(handlers ...stream.Handler) string {
	s := stream.New(d.source)
	defer s.Close()
	err := stream.Handle(s, handlers...)
	return strings.Join(append(d.lines, show("ok", err)), " ")
}

func flag(c stream.Call) stream.Delta { return stream.Delta{Call: &c} }

func TestHandlersRunInArrivalOrder(t *testing.T) {
	d := &diary{source: &script{deltas: deltas{
		{Kind: stream.ReasoningPart, Text: "Hm."}, text("Sure.\n"), text(`{"t":"plan","n":[1,2],"s":"x`), text(`y"}`),
		call(0, "write", `{"content":"a`), call(0, "", `b"}`), call(1, "run", ""), call(1, "", `{"content":"c"}`), stop,
	}}}
	got := d.handle(
		stream.OnReasoning(func(text string) error { return d.note("think=%s", text) }),
		stream.OnText("/s", func(_ *stream.Part, text string) error { return d.note("s=%s", text) }),
		stream.OnValue("/n/*", func(_ *stream.Part, n int) error { return d.note("n=%d", n) }),
		stream.Tagged("/t", stream.On("plan", func(struct{}) error { return d.note("plan") })),
		stream.InCall("write", stream.OnText("/content", func(call *stream.Part, text string) error { return d.note("%s=%s", call.Name, text) })),
		d.calls(""),
	)
	expect(t, got, `1:think=Hm. 3:n=1 3:n=2 3:s=x 4:s=y 4:plan 5:write=a 6:write=b 7:write{"content":"ab"} 9:run{"content":"c"} ok`)
}

func TestReadyCalls(t *testing.T) {
	f, g := call(0, "f", `{"a":1}`), call(1, "g", `{"b":2}`)
	tests := []struct {
		name           string
		deltas         deltas
		stops, carries string // without and with a handler of failures
	}{
		{"before the next call's arguments", deltas{f, call(1, "g", ""), call(1, "", `{"b":2}`), stop}, `2:f{"a":1} 4:g{"b":2} ok`, ""},
		{"words alone", deltas{text("Sunny."), stop}, "ok", ""},
		{"broken JSON in words", deltas{text("Try:\n{\"a\": ...}"), stop}, "ok", ""},
		{"the last is cut", deltas{f, call(1, "g", `{"b"`), length}, `2:f{"a":1} truncated`, `2:f{"a":1} 4:g!truncated truncated`},
		{"closed, and then cut", deltas{f, length}, "truncated", "3:f!truncated truncated"},
		{"a filter comes later", deltas{f, g, finish(stream.FinishFiltered)}, `2:f{"a":1} filtered`, `2:f{"a":1} 4:g!filtered filtered`},
		{"a refusal came first", deltas{{Kind: stream.RefusalPart, Text: "No"}, f, g, stop}, "refused", "5:f!refused 5:g!refused refused"},
		{"malformed", deltas{call(0, "f", `{"a":?}`), g, stop}, "malformed", `1:f!malformed 3:g{"b":2} malformed`},
		{"misread", deltas{call(0, "f", `{"a":"x "y" z"}`), g, stop}, "invalid", `2:f!invalid 3:g{"b":2} invalid`},
		{"an unknown tool", deltas{call(0, "h", `{"a":1}`), g, stop}, "invalid", `2:h!invalid 3:g{"b":2} invalid`},
		{"interleaved", deltas{call(0, "f", `{"a"`), g, call(0, "", `:1}`), stop}, `3:f{"a":1} 4:g{"b":2} ok`, ""},
		{"all names first", deltas{call(0, "f", ""), call(1, "g", ""), f, g, stop}, `3:f{"a":1} 5:g{"b":2} ok`, ""},
		{"placeholders first", deltas{call(0, "f", "{}"), call(1, "g", "{}"), f, g, stop}, `3:f{"a":1} 5:g{"b":2} ok`, ""},
		{"the finish came too early", deltas{call(0, "f", ""), stop, f, stop}, `4:f{"a":1} ok`, ""},
		{"no arguments", deltas{call(0, "f", ""), g, stop}, `4:f{} 4:g{"b":2} ok`, ""},
		{"arguments come late", deltas{call(0, "f", ""), g, f, stop}, `3:f{"a":1} 4:g{"b":2} ok`, ""},
		{"a member comes too late", deltas{f, g, call(0, "", `,"dry":true}`), stop}, `2:f{"a":1} withdrawn`, `2:f{"a":1} 3:f!withdrawn 4:g{"b":2} malformed`},
		{"retracted in time", deltas{f, flag(stream.Call{Retracted: true}), g, stop}, `4:g{"b":2} ok`, ""},
		{"retracted late", deltas{f, g, flag(stream.Call{Retracted: true}), stop}, `2:f{"a":1} withdrawn`, `2:f{"a":1} 3:f!withdrawn 4:g{"b":2} ok`},
		{"ambiguous", deltas{f, flag(stream.Call{Ambiguous: true}), g, stop}, "invalid", `3:f!invalid 4:g{"b":2} invalid`},
		{"restarted", deltas{f, g, {Restart: true}, g, stop}, `2:f{"a":1} withdrawn`, `2:f{"a":1} 3:f!withdrawn 5:g{"b":2} ok`},
		{"not the caller's", deltas{flag(stream.Call{Name: "f", Server: true}), g, {Choice: 1, Call: f.Call, Text: f.Text}, {End: true}}, `5:g{"b":2} ok`, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			d := &diary{source: &script{deltas: test.deltas}}
			expect(t, d.handle(d.calls("f"), d.calls("g")), test.stops)
			if test.carries == "" {
				test.carries = test.stops
			}
			d = &diary{source: &script{deltas: test.deltas}}
			expect(t, d.handle(d.calls("f"), d.calls("g"), d.failures()), test.carries)
		})
	}
}

func TestCallsThatDoNotFitTheirHandlers(t *testing.T) {
	free := stream.Delta{Call: &stream.Call{Index: 2, Name: "sh", FreeText: true}, Text: "ls {"}
	d := &diary{source: &script{deltas: deltas{call(0, "f", `{"a":"x"}`), call(1, "g", `{"a":[]}`), free, stop}}}
	expect(t, d.handle(
		stream.OnCall("f", func(*stream.Part, pair) error { return d.note("f") }),
		stream.InCall("g", stream.OnValue("/a", func(*stream.Part, int) error { return d.note("preview") })),
		stream.OnCall("sh", func(_ *stream.Part, command string) error { return d.note("%s", command) }),
		d.calls("g"), d.failures(),
	), "2:f!invalid 2:g!invalid 4:ls { invalid")
}

func TestNoCallRunsAfterClose(t *testing.T) {
	s := open(deltas{call(0, "f", `{"a":1}`), call(1, "g", `{"a":2}`), stop})
	err := stream.Handle(s,
		stream.InCall("g", stream.OnValue("/a", func(*stream.Part, int) error { return s.Close() })),
		stream.OnCall("", func(*stream.Part, pair) error { return errors.New("it ran") }))
	if !errors.Is(err, stream.ErrClosed) {
		t.Errorf("got %v, want ErrClosed", err)
	}
}

func TestHandleGoesOnAfterAHandlersError(t *testing.T) {
	s := open(deltas{text(`{"n":[1,2,3]}`), call(0, "f", `{"a":1}`), call(1, "f", `{"a":2}`), stop})
	var got []string
	pause := func(v any) error { got = append(got, fmt.Sprint(v)); return errors.New("pause") }
	handlers := []stream.Handler{
		stream.OnValue("/n/*", func(_ *stream.Part, n int) error { return pause(n) }),
		stream.OnCall("f", func(_ *stream.Part, v pair) error { return pause(v) }),
	}
	for stream.Handle(s, handlers...) != nil && len(got) < 10 {
	}
	expect(t, strings.Join(got, " "), "1 2 3 {1 0} {2 0}")
}

func TestWordsAreExactlyAsWritten(t *testing.T) {
	tests := []struct {
		answer, reasoning string // « and » stand around what is not words
		opts              []stream.Option
	}{
		{answer: "Run `go {x}`:\n```json\n{a: [1, '二'],}\n```\nor {\"b\": ...} if a < b [1] <"},
		{answer: "«<think>想 {\"a\":1}</think>»好的。", reasoning: `想 {"a":1}`},
		{answer: "A«<think></think>»B«[THINK]x[/THINK]»C <b>D</b>", reasoning: "x"},
		{answer: "{\"tag\": \"<think>\"} and `<think>`"},
		{answer: "Hi\n«<think>never closed <»", reasoning: "never closed <"},
		{answer: "The prompt has a <reasoning> section. " + strings.Repeat("I removed it. ", 20)},
		{answer: "«so</think>»Yes.", reasoning: "so", opts: []stream.Option{partial.InReasoning()}},
		{answer: "«so</think>»Yes.", reasoning: "so", opts: []stream.Option{partial.Prefix("<think>")}},
		{answer: `<think>"} is it.`, opts: []stream.Option{partial.Prefix(`{"tag": "`)}},
	}
	for _, test := range tests {
		var want string
		for i, piece := range strings.Split(strings.ReplaceAll(test.answer, "»", "«"), "«") {
			want += []string{piece, ""}[i%2]
		}
		answer := strings.NewReplacer("«", "", "»", "").Replace(test.answer)
		for _, list := range []deltas{byteByByte(answer), {text(answer), stop}} {
			var words, reasoning string
			into := func(all *string) func(string) error {
				return func(text string) error {
					if !utf8.ValidString(text) {
						t.Errorf("%q is not whole characters", text)
					}
					*all += text
					return nil
				}
			}
			err := stream.Handle(open(list, test.opts...), stream.OnWords(into(&words)), stream.OnReasoning(into(&reasoning)))
			expect(t, fmt.Sprintf("%q %q %v", words, reasoning, err), fmt.Sprintf("%q %q <nil>", want, test.reasoning))
		}
	}
}

func TestWordsAreNotHeldAndCanBeWithdrawn(t *testing.T) {
	d := &diary{source: &script{deltas: deltas{text(`Use {"a":`), text(`1} now`), text("</think>"), text("No."), {Text: "Note.", Prose: true}, stop}}}
	words := stream.OnWords(func(text string) error { return d.note("%s", text) })
	expect(t, d.handle(words, d.failures()), `1:Use {"a": 2:1} now 3:!withdrawn 4:No. 5:Note. ok`)
}

func TestWordsSurviveAHandlerThatReadsOn(t *testing.T) {
	rest := append(deltas{{Kind: stream.ReasoningPart, Text: "Hm"}}, byteByByte("A <b> <think>, so</think>B")...)
	var words, reasoning string
	err := stream.Handle(open(append(deltas{call(0, "f", `{"a":1}`), call(1, "f", `{"a":2}`)}, rest...)),
		stream.OnCall("f", func(call *stream.Part, _ pair) error { return call.CheckSafe() }),
		stream.OnWords(func(text string) error { words += text; return nil }),
		stream.OnReasoning(func(text string) error { reasoning += text; return nil }),
	)
	expect(t, fmt.Sprintf("%q %q %v", words, reasoning, err), `"A <b> B" "Hm, so" <nil>`)
}

func TestRouteStopsAtADocumentWithBareWords(t *testing.T) {
	d := &diary{source: &script{deltas: byteByByte("{\"t\":\"a\"}\n{t: a}\n{\"t\":\"a\"}")}}
	expect(t, d.handle(stream.Tagged("/t", stream.On("a", func(struct{}) error { return d.note("a") }))), "9:a malformed")
}

func TestOnValueFindsTheDocumentsThatEachDoes(t *testing.T) {
	for answer, want := range map[string]string{"It is [1, 2] ok": "[1 2]", "With: {\"n\": 2}\n[1, 2]": "[1 2]"} {
		var got string
		err := stream.Handle(open(byteByByte(answer)), stream.OnValue("", func(_ *stream.Part, v []int) error { got += fmt.Sprint(v); return nil }))
		expect(t, show(got, err), want)
		expect(t, drain(stream.Each[[]int](open(byteByByte(answer)), "")), want)
	}
}

func TestInCallOfAllOtherTools(t *testing.T) {
	d := &diary{source: &script{deltas: deltas{call(0, "f", `{"a":1}`), call(1, "g", `{"a":2}`), stop}}}
	preview := func(label string) stream.Handler {
		return stream.OnValue("/a", func(_ *stream.Part, a int) error { return d.note("%s=%d", label, a) })
	}
	expect(t, d.handle(stream.InCall("f", preview("f")), stream.InCall("", preview("other"))), "1:f=1 2:other=2 ok")
}

func TestACallThatFailsAfterTheVerdict(t *testing.T) {
	d := &diary{source: &script{deltas: deltas{call(0, "unknown", `{}`), stop}}}
	s := stream.New(d.source)
	expect(t, show("ok", s.Wait().Err), "ok")
	expect(t, show("ok", stream.Handle(s, d.calls("f"), d.failures())), "invalid")
}

func TestMisplacedHandlers(t *testing.T) {
	on := stream.On("a", func(pair) error { return nil })
	onCall := stream.OnCall("f", func(*stream.Part, pair) error { return nil })
	onText := func(path string) stream.Handler {
		return stream.OnText(path, func(*stream.Part, string) error { return nil })
	}
	s := open(nil)
	for want, err := range map[string]error{
		"inside stream.Tagged":    stream.Handle(s, on),
		"given twice":             stream.Handle(s, onCall, onCall),
		"not one of its parts":    stream.Handle(s.Choice(1), onCall),
		"must start with a slash": stream.Handle(s, stream.InCall("f", onText("a"))),
		"beside stream.Tagged":    stream.Route(s, "/t", onText("/a")),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

// retrying returns a stream that gets these responses in turn, and then the last again.
func retrying(responses ...deltas) *stream.Stream {
	return retry.New(context.Background(), func(_ context.Context, req retry.Request) (stream.Source, error) {
		return stream.FromDeltas(responses[min(req.Attempt, len(responses))-1]...), nil
	})
}

func TestTalkBesideCallsCostsNoAttempt(t *testing.T) {
	for _, talk := range []string{"It holds `{\"name\": \"app\", ...}`, so:", "The bug:\n```json\n{\"port\": 80,, }\n```\n"} {
		said := byteByByte(talk)
		for want, response := range []deltas{said, slices.Insert(slices.Clone(said), len(talk), call(0, "f", `{"a":1}`))} {
			s := retrying(response)
			calls, err := s.SafeCalls()
			expect(t, fmt.Sprint(len(calls), err, s.Wait().Attempts), fmt.Sprint(want, nil, 1))
		}
	}
}

func TestHandlersUnderRetry(t *testing.T) {
	good, bad := call(0, "f", `{"a":1}`), call(1, "f", `{"a":"x"}`)
	tests := []struct {
		name           string
		responses      []deltas
		stops, carries string // what the handlers get, the verdict and the attempts, without and with OnFailure
	}{
		{"a bad call", []deltas{{bad, stop}, {good, stop}}, "{1 0} ok 2", "invalid invalid 1"},
		{"a call has run", []deltas{{good, bad, stop}}, "{1 0} invalid 1", "{1 0} invalid invalid 1"},
		{"the token limit", []deltas{{good, length}, {good, stop}}, "{1 0} ok 2", "truncated truncated 1"},
		{"the connection broke", []deltas{{good}, {good, stop}}, "{1 0} ok 2", "{1 0} ok 2"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			onCall := stream.OnCall("f", func(_ *stream.Part, v pair) error { got = append(got, fmt.Sprint(v)); return nil })
			onFailure := stream.OnFailure(func(_ *stream.Part, err error) error { got = append(got, show(0, err)); return nil })
			handle := func(handlers ...stream.Handler) string {
				got = nil
				s := retrying(test.responses...)
				err := stream.Handle(s, handlers...)
				return fmt.Sprintf("%s %s %d", strings.Join(got, " "), show("ok", err), s.Wait().Attempts)
			}
			expect(t, handle(onCall), test.stops)
			expect(t, handle(onCall, onFailure), test.carries)
		})
	}
}
