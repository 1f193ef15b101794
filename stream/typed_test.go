package stream_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

type pair struct{ A, B int }

func next(s *stream.Stream) string   { return show(stream.Next[pair](s)) }
func decode(s *stream.Stream) string { return show(stream.Decode[pair](s)) }
func end(s *stream.Stream) string    { return show("ok", stream.End(s)) }

func until(paths ...string) func(*stream.Stream) string {
	return func(s *stream.Stream) string { return show(stream.Until[pair](s, paths...)) }
}

func each(pattern string) func(*stream.Stream) string {
	return func(s *stream.Stream) string { return drain(stream.Each[pair](s, pattern)) }
}

func first(pattern string) func(*stream.Stream) string {
	return func(s *stream.Stream) string {
		for value, err := range stream.Each[pair](s, pattern) {
			return show(value, err)
		}
		return "none"
	}
}

// into gives the value that Into ends with, and its error if it has one.
func into(s *stream.Stream) string {
	var value pair
	for _, err := range stream.Into(s, &value) {
		if err != nil {
			return show(value, err)
		}
	}
	return fmt.Sprint(value)
}

func joined(path string) func(*stream.Stream) string {
	return func(s *stream.Stream) string { return strings.ReplaceAll(drain(stream.Text(s, path)), " ", "") }
}

type calls = []func(*stream.Stream) string

func run(s *stream.Stream, calls calls) string {
	defer s.Close()
	var results []string
	for _, call := range calls {
		results = append(results, call(s))
	}
	return strings.Join(results, " | ")
}

func TestCallsInSequence(t *testing.T) {
	const list = `{"list":[{"a":1},{"a":2},{"a":3}],"a":4,"b":5}`
	const why = `{"list":[{"a":1},{"a":2}],"why":"so","a":4}`
	tests := []struct {
		answer string
		calls  calls
		want   string
	}{
		{list, calls{first("/list/*"), each("/list/*"), decode}, "{1 0} | {2 0} {3 0} | {4 5}"},
		{list, calls{until("/a"), each("/list/*")}, "{4 0} | {1 0} {2 0} {3 0}"},
		{list, calls{until("/b", "/a"), until("/list/*"), decode}, "{4 5} | {0 0} | {4 5}"},
		{list, calls{into, decode, decode}, "{4 5} | {4 5} | {4 5}"},
		{list, calls{next, decode}, "{4 5} | invalid"},
		{list, calls{each("list"), until(), until("a"), decode}, "failed | failed | failed | {4 5}"},
		{`{"list":[{"a":1},{"a":"x"},{"a":3}]}`, calls{each("/list/*"), each("/list/*")}, "{1 0} invalid | {3 0} invalid"},
		{`{"list":[{"a":1},?,{"a":3}]}`, calls{each("/list/*")}, "{1 0} malformed"},
		{`{"list":[{"a":1},{"a":2`, calls{each("/list/*")}, "{1 0} truncated"},
		{`{"List":[{"a":1}]}`, calls{each("/list/*"), end}, "invalid | invalid"},
		{`{"list":"none"}`, calls{each("/list/*")}, "invalid"},
		{`{"a":1} {"list":[]} {"list":null}`, calls{each("/list/*/x")}, ""},
		{`{"a":1}`, calls{joined("/t")}, "invalid"},
		{`{"a":25`, calls{until("/a")}, "truncated"},
		{`{"a":1} {"a":2,"b":3}`, calls{until("/b"), until("/b"), end}, "invalid | {2 3} | invalid"},
		{`{"a":"x"}`, calls{until("/a")}, "invalid"},
		{`{"a":"x"}`, calls{into}, "invalid"},
		{`{"a":?}`, calls{into}, "malformed"},
		{`{"a":1,"b":2} {"a":3}`, calls{into, decode}, "{3 0} | invalid"},
		{`{"a":1} {"a":1}`, calls{decode}, "{1 0}"},
		{`{"a":1} {"a":2}`, calls{decode}, "invalid"},
		{`{"a":1} {"a":2}`, calls{next, decode}, "{1 0} | {2 0}"},
		{`{"a":1} {"a":2}`, calls{next, end}, "{1 0} | invalid"},
		{`{"a":1}`, calls{next, next}, "{1 0} | invalid"},
		{`{"a":1} {"a":?} {"a":"x"} {"a":4}`, calls{next, next, next, next, end}, "{1 0} | malformed | invalid | {4 0} | malformed"},
		{`{"a":1} {"a":?} {"a":"x"} {"a":4}`, calls{each("")}, "{1 0} {4 0} malformed"},
		{`{"a":"x"} {"a":4}`, calls{each("")}, "{4 0} invalid"},
		{`No.`, calls{next, decode, each(""), until("/a")}, "no_json | no_json | no_json | no_json"},
		{`{"a":1}</think>{"a":2}`, calls{decode}, "{2 0}"},
		{`{"t":"你好","u":"x"} {"t":null}`, calls{joined("/t")}, "你好"},
		{`{"t":["a"]}`, calls{joined("/t")}, "invalid"},

		// A call reads the whole of the current document, whatever another has passed.
		{why, calls{joined("/why"), each("/list/*"), each("/list/*"), decode}, "so | {1 0} {2 0} |  | {4 0}"},
		{why, calls{first("/list/*"), joined("/why"), each("/list/*")}, "{1 0} | so | {2 0}"},
		{why, calls{joined("/why"), until("/a"), into}, "so | {4 0} | {4 0}"},
		{why, calls{joined("/why"), each(""), each("")}, "so | {4 0} | "},
		{why, calls{into, each("/list/*"), each("/none")}, "{4 0} | {1 0} {2 0} | invalid"},
		{why, calls{joined("/why"), func(s *stream.Stream) string { return drain(stream.Each[string](s, "/why")) }}, "so | so"},
		{why, calls{next, each("/list/*")}, "{4 0} | "},
		{why[:len(why)-2], calls{joined("/why"), each("/list/*")}, "sotruncated | {1 0} {2 0} truncated"},
		{why + `{"list":[{"a":3}]}`, calls{first(""), each("/list/*")}, "{4 0} | {1 0} {2 0} {3 0}"},
		{why, calls{until("/a"), func(s *stream.Stream) string { return show("ok", s.Wait().Err) }, each("")}, "{4 0} | ok | {4 0}"},
		{why + why, calls{joined("/why"), each("/list/*")}, "soso | failed"},

		// The type or the pattern tells a short list from prose.
		{`It is [1, 2] ok`, calls{func(s *stream.Stream) string { return show(stream.Until[[]int](s, "/1")) }}, "[1 2]"},
		{`It is [1, 2] ok`, calls{func(s *stream.Stream) string { return drain(stream.Each[int](s, "/*")) }}, "1 2"},

		// Every call reads the answer, and not what is mentioned.
		{`For example {"list":[{"a":9}]}. The answer: {"list":[{"a":1}]}`, calls{each("/list/*")}, "{1 0}"},
		{`{"a":1} In Go, use interface{} for it.`, calls{into}, "{1 0}"},
		{`[THINK]{"a":9}[/THINK]{"a":1}`, calls{each("")}, "{1 0}"},
		{`{"error":"I cannot"}`, calls{into}, "invalid"},
	}
	for _, test := range tests {
		t.Run(test.answer, func(t *testing.T) {
			expect(t, run(open(byteByByte(test.answer)), test.calls), test.want)
			expect(t, run(open(deltas{text(test.answer), stop}), test.calls), test.want)
		})
	}
}

func TestWithdrawal(t *testing.T) {
	const draft, early = `{"a":1}</think>{"a":2}`, `{"a":1}, "b":2} {"a":3}`
	tests := []struct {
		answer        string
		calls         calls
		live, oneShot string // what is known to be withdrawn is never handed out
	}{
		{draft, calls{each(""), each("")}, "{1 0} withdrawn | {2 0}", "{2 0} | "},
		{draft, calls{until("/a"), decode, decode}, "{1 0} | withdrawn | {2 0}", "{2 0} | {2 0} | {2 0}"},
		{draft + `{"a":3}</think>{"a":4}`, calls{into, into, into, decode}, "withdrawn | withdrawn | {4 0} | {4 0}", "{4 0} | {0 0} | {0 0} | {4 0}"},
		{early, calls{next, next}, "{1 0} | withdrawn", "malformed | {3 0}"},
	}
	for _, test := range tests {
		expect(t, run(open(byteByByte(test.answer)), test.calls), test.live)
		expect(t, run(open(deltas{text(test.answer), stop}), test.calls), test.oneShot)
	}
	expect(t, run(open(byteByByte(draft), partial.InReasoning()), calls{each("")}), "{2 0}")
}

func TestEveryCallHonoursAWithdrawal(t *testing.T) {
	const draft, answer = `{"t":"a.","a":1}`, `{"t":"b.","a":2}`
	route := func(s *stream.Stream) string {
		var got []string
		err := stream.Route(s, "/t", stream.Otherwise(func(v partial.Value) error { got = append(got, v.Get("/a").String()); return nil }))
		return strings.Join(append(got, show("ok", err)), " ")
	}
	tests := []struct {
		calls calls
		want  string
	}{
		{calls{into, into}, "withdrawn | {2 0}"},
		{calls{each(""), each("")}, "{1 0} {1 0} withdrawn | {2 0}"},
		{calls{joined("/t"), joined("/t")}, "a.a.withdrawn | b."},
		{calls{next, next, next, next}, "{1 0} | {1 0} | withdrawn | {2 0}"},
		{calls{until("/a"), decode, decode}, "{1 0} | withdrawn | {2 0}"},
		{calls{next, end, decode}, "{1 0} | withdrawn | {2 0}"},
		{calls{route, route}, "1 1 withdrawn | 2 ok"},
		{calls{decode}, "{2 0}"},
	}
	for _, test := range tests {
		for _, undo := range []stream.Delta{text("</think>"), {Restart: true}} {
			expect(t, run(open(deltas{text(draft), text(draft), undo, text(answer), stop}), test.calls), test.want)
		}
	}
}

type (
	shape  interface{ isShape() }
	circle struct{ R int }
	square struct{ Side int }
)

func (circle) isShape() {}
func (square) isShape() {}

func init() { partial.RegisterUnion("kind", map[string]shape{"circle": circle{}, "square": square{}}) }

func TestUnions(t *testing.T) {
	const answer = `{"shapes":[{"r":1,"kind":"circle"},{"kind":"square","side":2},{"kind":"star"}]}`
	expect(t, drain(stream.Each[shape](open(byteByByte(answer)), "/shapes/*")), "{1} {2} invalid")

	var root shape
	drain(stream.Into(open(byteByByte(`{"side":3,"kind":"square"}`)), &root))
	expect(t, fmt.Sprintf("%T%v", root, root), "stream_test.square{3}")
}

func TestNothingIsReadAhead(t *testing.T) {
	source := &script{deltas: deltas{text(`{"a":1,`), text(`"b":2}`), text(`{}`), stop}}
	s := stream.New(source)
	defer s.Close()
	reads := func(*stream.Stream) string { return fmt.Sprint(source.reads) }
	expect(t, run(s, calls{reads, until("/a"), reads, next, reads}), "0 | {1 0} | 1 | {1 2} | 2")
}

func TestUntilNamesWhatIsMissing(t *testing.T) {
	_, err := stream.Until[pair](open(byteByByte(`{"b":1}`)), "/a", "/b")
	expect(t, err.Error(), "invalid JSON in /a: the document closed without this value")
	if !errors.Is(err, partial.ErrMissing) {
		t.Error("the error is not ErrMissing")
	}
}

func TestChoicesAndRoots(t *testing.T) {
	s := open(deltas{{Choice: 1, Text: "So [1, 2]."}, text(`{"a":1}{"a":2}`), {End: true}}, partial.Last())
	expect(t, show(stream.Decode[[]int](s.Choice(1))), "[1 2]")
	expect(t, decode(s), "{2 0}")
}

func TestRoute(t *testing.T) {
	var log []string
	note := func(tag string, value any) { log = append(log, fmt.Sprintf("%s%v", tag, value)) }
	handlers := []stream.Handler{
		stream.On("a", func(v pair) error { note("a", v); return nil }),
		stream.Watch("b", func(v *pair, _ partial.Value) error { note("b", *v); return nil }),
		stream.On("stop", func(pair) error { return errors.New("stopped") }),
	}
	passOver := stream.OnFailure(func(*stream.Part, error) error { return nil })
	otherwise := stream.Otherwise(func(v partial.Value) error { note("other", v); return nil })
	tests := []struct {
		pieces []string
		extra  []stream.Handler
		want   string
	}{
		{[]string{`{"a":1,"t":"a"}{"a":2,`, `"t":"b",`, `"b":3}`}, nil, "[a{1 0} b{2 0} b{2 3}] <nil>"},
		{[]string{`{"t":"c"}{"t":"a"}`}, nil, `[] invalid JSON in /t: expected one of "a", "b", "stop", found "c"`},
		{[]string{`{"t":"c"}{"t":"a"}`}, []stream.Handler{passOver}, `[a{0 0}] invalid JSON in /t: expected one of "a", "b", "stop", found "c"`},
		{[]string{`{"t":"b","a":?}{"t":"a"}`}, nil, `[b{0 0}] malformed JSON at line 1, column 14, in /a: expected a value, found "?"`},
		{[]string{`{}`}, nil, `[] invalid JSON in /t: expected one of "a", "b", "stop", found nothing`},
		{[]string{`{"t":7}`}, []stream.Handler{otherwise}, `[other{"t":7}] <nil>`},
		{[]string{`{"t":"b","a":"x`, `y"}{"t":"a"}`}, []stream.Handler{passOver}, "[a{0 0}] invalid JSON in /a: expected an integer, found a string"},
		{[]string{`{"t":"stop"}{"t":"a"}`}, nil, "[] stopped"},
		{[]string{`{"t":"a"}{"t":"a"`}, nil, "[a{0 0}] output cut by the end of the text inside the document, after 17 bytes"},
	}
	for _, test := range tests {
		log = nil
		s := stream.New(tokens(test.pieces...))
		err := stream.Route(s, "/t", append(test.extra, handlers...)...)
		expect(t, fmt.Sprint(log, " ", err), test.want)
		s.Close()
	}
}

// again is a retrier with one answer for each attempt.
type again struct {
	script
	answers []string
	offered []string
}

func (a *again) Prepare(func(stream.Source) stream.Source) {}

func (a *again) Attempts() int { return len(a.offered) + 1 }

func (a *again) Retry(r *stream.Result) error {
	if len(a.answers) == 0 {
		return r.Err
	}
	a.offered = append(a.offered, r.Outcome.String())
	a.script, a.answers = script{deltas: byteByByte(a.answers[0])}, a.answers[1:]
	return nil
}

func TestRetriers(t *testing.T) {
	tests := []struct {
		answers []string
		calls   calls
		want    string
	}{
		{[]string{`No.`, `{"a":"x"}`, `{"a":1}{"a":2}`, `{"a":`, `{"a":3}`}, calls{decode}, "{3 0} [no_json invalid invalid truncated]"},
		{[]string{`{"a":?} {"a":1}`, `{"a":2}`}, calls{next}, "{2 0} [malformed]"},
		{[]string{`{"l":[]}{`, `{"a":1}`, `{"l":[{"b":2}]}`}, calls{each("/l/*")}, "{0 2} [truncated invalid]"},
		{[]string{`Sunny.`, `{}`}, calls{func(s *stream.Stream) string { return show(s.SafeCalls()) }}, "[] []"},
		{[]string{`{"a":1}`, `{"b":2}`}, calls{until("/b")}, "{0 2} [invalid]"},
		{[]string{`{"a":1}`, `{"a":2}{"a":3}`}, calls{next, next, next, next}, "{1 0} | withdrawn | {2 0} | {3 0} [invalid]"},
		{[]string{`{"a":1,?`, `{"b":2}`}, calls{into, into}, "withdrawn | {0 2} [malformed]"},
		{[]string{`{"a":"x"}`, `{"a":?}`}, calls{decode}, "malformed [invalid]"},
	}
	for _, test := range tests {
		source := &again{script: script{deltas: byteByByte(test.answers[0])}, answers: test.answers[1:]}
		got := run(stream.New(source), test.calls)
		expect(t, fmt.Sprintf("%s %v", got, source.offered), test.want)
	}
}
