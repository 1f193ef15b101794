package stream_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

func TestSafeCalls(t *testing.T) {
	good := call(0, "f", `{"a":1}`)
	tests := []struct {
		name   string
		deltas deltas
		want   string
	}{
		{"interleaved", deltas{call(0, "f", `{"a"`), call(1, "g", `{b:`), call(0, "", `:1}`), call(1, "", `2}`), stop}, `f{"a":1} g{"b":2} complete`},
		{"no arguments", deltas{call(0, "f", ""), call(1, "g", " nu"), call(1, "", "ll"), stop}, `f{} g{} complete`},
		{"no arguments yet", deltas{good, call(1, "g", ""), length}, `f{"a":1} truncated`},
		{"null before a cut", deltas{call(0, "f", "null"), call(1, "g", "{"), length}, `truncated`},
		{"names first, and then a cut", deltas{call(0, "f", ""), call(1, "g", "")}, `truncated`},
		{"placeholders first, and then a cut", deltas{call(0, "f", "{}"), call(1, "g", "{}"), length}, `truncated`},
		{"a placeholder with a space in it", deltas{call(0, "f", "{ }"), call(1, "g", "")}, `truncated`},
		{"a placeholder in a string", deltas{call(0, "f", `"{}"`), call(1, "g", "")}, `truncated`},
		{"a placeholder that came twice", deltas{call(0, "f", "{}{}"), call(1, "g", `{"a`), stop}, `truncated`},
		{"an empty object in any spelling", deltas{call(0, "f", "{\n}"), call(1, "g", `"{}"`), stop}, `f{} g{} complete`},
		{"names first, and a cut that says stop", deltas{call(0, "f", ""), call(1, "g", ""), call(0, "", `{"a`), stop}, `truncated`},
		{"free text before a cut", deltas{{Call: &stream.Call{Name: "sh", FreeText: true}, Text: "rm -r /"}, call(1, "g", "{"), length}, `truncated`},
		{"markup in a name", deltas{call(0, "f<|channel|>x", `{"a":1}`), stop}, `invalid`},
		{"a space in a name", deltas{call(0, "f\n", `{"a":1}`), stop}, `invalid`},
		{"marks in a name", deltas{call(0, "mcp.files/读_1", `{"a":1}`), stop}, `mcp.files/读_1{"a":1} complete`},
		{"closed but last before a cut", deltas{good, length}, `truncated`},
		{"cut though it says stop", deltas{call(0, "f", `{"a":[1,2`), stop}, `truncated`},
		{"a filter", deltas{good, call(1, "g", "{}"), finish(stream.FinishFiltered)}, `filtered`},
		{"two documents", deltas{good, call(1, "g", `{"a":1}{"a":2}`), stop}, `f{"a":1} invalid`},
		{"an inner quote", deltas{call(0, "f", `{"a":"x "y" z"}`), stop}, `invalid`},
		{"an array", deltas{call(0, "f", `erase [] now`), stop}, `invalid`},
		{"a string", deltas{call(0, "f", `"{}`), stop}, `truncated`},
		{"no JSON", deltas{good, call(1, "g", `oops`), stop}, `f{"a":1} no_json`},
		{"words alone", deltas{text("It is sunny."), stop}, `complete`},
		{"words cut", deltas{text("Let me"), length}, `truncated`},
		{"only an end marker", deltas{call(0, "f", ""), {End: true}}, `truncated`},
		{"an end marker after a later call", deltas{call(0, "f", ""), call(1, "g", "{}"), {End: true}}, `g{} truncated`},
		{"the finish came before the call", deltas{stop, call(0, "f", ""), {End: true}}, `truncated`},
		{"the finish came before the arguments", deltas{call(0, "f", ""), stop, good}, `truncated`},
		{"a better finish comes later", deltas{good, length, stop}, `truncated`},
		{"the provider finds it invalid", deltas{good, finish(stream.FinishInvalid)}, `invalid`},
		{"ambiguous", deltas{good, flag(stream.Call{Ambiguous: true}), stop}, `invalid`},
		{"retracted", deltas{call(1, "g", `{"a":?`), flag(stream.Call{Index: 1, Retracted: true}), good, stop}, `f{"a":1} complete`},
		{"broken JSON in the talk", deltas{text("{\"a\":?}\n{"), good, stop}, `f{"a":1} complete`},
		{"no name", deltas{call(0, "", `{}`), stop}, `invalid`},
		{"not the caller's", deltas{good, {Call: &stream.Call{Index: 1, Name: "s", Server: true}}, {Choice: 1, Call: good.Call, Text: "{}"}, {End: true}}, `f{"a":1} complete`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			calls, err := open(test.deltas).SafeCalls()
			var got string
			for _, call := range calls {
				got += fmt.Sprint(call.Name, call.Snapshot(), " ")
			}
			expect(t, got+partial.OutcomeOf(err).String(), test.want)
		})
	}
}

func TestArgumentsAtEverySplit(t *testing.T) {
	const safe = `{"a":1} complete`
	for arguments, want := range map[string]string{
		` {} {"a":1}`:                      safe,
		`{"a":1}{ "\u0061": 1 }{"a":1}}] `: safe,
		`{"a":1}<｜tool▁call▁end｜></s>`:     safe,
		`null<|message|>{"a":1}{"a":1}`:    safe,
		`dry_run: true, options: {"a":1}`:  " invalid",
		`dry_run=true {"a":1}`:             " invalid",
		`{a: 1,}`:                          safe,
		`"{\"a\":1}"`:                      safe,
		`{"a":"\d"}`:                       `{"a":"\\d"} complete`,
		`{}`:                               `{} complete`,
		`{} "a":1}`:                        " malformed",
		`{"a":1}{}`:                        " invalid",
		`{"a":1}{"a":1`:                    " truncated",
		`{"a":1} but only on Sunday`:       " invalid",
		`{"a":1}<|cal`:                     " invalid",
		`{"a":1 /* or 2 */}`:               " invalid",
		`{"a":"O\'Brien"}`:                 " invalid",
		`{"a":"\x41"}`:                     " invalid",
		`nu`:                               " no_json",
	} {
		for at := range len(arguments) + 1 {
			s := open(deltas{call(0, "f", arguments[:at]), call(0, "", arguments[at:]), stop})
			var got string
			calls, _ := s.SafeCalls()
			for _, call := range calls {
				got += drain(stream.Each[partial.Value](call, ""))
			}
			got += " " + s.Wait().Outcome.String()
			if got != want {
				t.Errorf("%s split at %d: got %s, want %s", arguments, at, got, want)
			}
		}
	}
}

func TestTextThatIsAskedForCountsBesideCalls(t *testing.T) {
	s := open(deltas{text(`{"a":?}`), call(0, "f", `{"a":1}`), stop})
	expect(t, decode(s)+" "+s.Wait().Outcome.String(), "malformed malformed")
}

func TestEachCallKeepsItsOwnPlace(t *testing.T) {
	s := open(deltas{
		call(0, "", `{"a":`), call(0, "f", ""), call(1, "g", `{"a":2,"b":3}`), text(`{"a":9}`), call(0, "", `1,`), call(0, "", `"b":`), length,
	})
	var got []string
	for call, err := range s.Calls() {
		if err != nil {
			got = append(got, show(0, err))
			break
		}
		got = append(got, call.Name, show(stream.Until[pair](call, "/a")), show(stream.Decode[pair](call)))
	}
	expect(t, strings.Join(append(got, next(s)), " "), "f {1 0} truncated g {2 0} truncated truncated {9 0}")
}

func TestAskingTheTextForACallsArguments(t *testing.T) {
	_, err := stream.Decode[pair](open(deltas{call(0, "f", `{"a":1}`), stop}))
	expect(t, fmt.Sprint(err), "no JSON document: the text is empty; the response has tool calls, which SafeCalls returns")
}

func TestATypedCallGetsWhatTheModelMeant(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"a":1,"bb":2}`:      "invalid",
		`{"a":1}`:             "{1 0}",
		`{"a":1,"b":2,"c":3}`: "{1 2}",
	} {
		response := deltas{call(0, "f", arguments), stop}
		var got pair
		err := stream.Handle(open(response), stream.OnCall("f", func(_ *stream.Part, v pair) error { got = v; return nil }))
		expect(t, show(got, err), want)

		calls, _ := open(response).SafeCalls()
		expect(t, show(stream.Decode[pair](calls[0])), want)
	}
}

func TestToolOptions(t *testing.T) {
	s := open(deltas{call(0, "lax", `{a:1}`), call(1, "strict", `{a:1}`), stop}, stream.Tool("strict", partial.Strict()))
	calls, err := s.SafeCalls()
	expect(t, fmt.Sprint(len(calls), " ", show(0, err), " ", show(stream.Decode[pair](calls[0]))), "1 malformed {1 0}")
}

func TestToolOptionsWaitForALateName(t *testing.T) {
	s := open(deltas{call(0, "", `{a:`), call(0, "strict", `1}`), stop}, stream.Tool("strict", partial.Strict()))
	expect(t, show(s.SafeCalls()), "malformed")
}

func TestARestartReplacesCalls(t *testing.T) {
	s := open(deltas{call(0, "f", `{}`), {Restart: true}, call(0, "g", `{}`), stop})
	var seen []*stream.Part
	for range 2 {
		for call, err := range s.Calls() {
			if err == nil {
				seen = append(seen, call)
			}
		}
	}
	expect(t, fmt.Sprint(show(seen[0].Name, seen[0].CheckSafe()), " ", show(seen[1].Name, seen[1].CheckSafe())), "withdrawn g")
}

func TestUpdates(t *testing.T) {
	var got []string
	for event, err := range open(deltas{text(`{a: [1, "b`), text(`"]}`), stop}).Updates() {
		got = append(got, fmt.Sprintf("%s:%s", event.Kind, show(event.Value, err)))
	}
	expect(t, strings.ReplaceAll(strings.Join(got, " "), ":null", ""),
		`part_opened document_opened document_grew:{"a":[1,"b"]} received document_closed:{"a":[1,"b"]} received finished`)
}

func TestEventsOfSeveralParts(t *testing.T) {
	s := open(deltas{{Kind: stream.ReasoningPart, Text: "Hm"}, text("{}"), {Restart: true}, call(0, "f", ""), stop})
	var got []string
	for event, err := range s.Events() {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, string(event.Kind)+event.Text)
		if event.Kind == stream.PartOpened {
			got = append(got, event.Part.Kind.String())
		}
	}
	const document = "document_opened value_opened value_closed document_closed"
	expect(t, strings.Join(got, " "), "part_opened reasoning reasoningHm receivedHm part_opened text "+document+" received{} "+
		"restarted part_opened tool received "+document+" finished")
}

func TestACallLeftInTheTextIsReported(t *testing.T) {
	const envelope, header = `<tool_call>{"name":"f","arguments":{"a":1}}</tool_call>`, `[TOOL_CALLS]f[ARGS]{"a":1}`
	readers := map[string]func(*stream.Stream) error{
		"SafeCalls":            func(s *stream.Stream) error { _, err := s.SafeCalls(); return err },
		"SafeCalls after Wait": func(s *stream.Stream) error { s.Wait(); _, err := s.SafeCalls(); return err },
		"Calls":                func(s *stream.Stream) error { return lastError(s.Calls()) },
		"OnCall": func(s *stream.Stream) error {
			return stream.Handle(s, stream.OnCall("", func(*stream.Part, partial.Value) error { return nil }))
		},
	}
	for name, read := range readers {
		for _, answer := range []string{envelope, header} {
			for _, response := range []deltas{byteByByte(answer), {text(answer), call(0, "g", `{"b":2}`), stop}} {
				if err := read(open(response)); !errors.As(err, new(*partial.TextCallError)) {
					t.Errorf("%s gives %v for %s", name, err, answer)
				}
			}
		}
		if err := read(open(byteByByte("Models write `<tool_call>` first."))); err != nil {
			t.Errorf("%s gives %v for a marker in backticks", name, err)
		}
	}
	expect(t, show("ok", open(byteByByte(envelope)).Wait().Err), "ok")
	expect(t, show("ok", open(byteByByte(header), stream.AllowWords()).Wait().Err), "malformed")

	safe, _ := open(deltas{text(header), call(0, "f", "{}"), stop}).SafeCalls()
	expect(t, fmt.Sprint(len(safe), " safe calls"), "0 safe calls")
}
