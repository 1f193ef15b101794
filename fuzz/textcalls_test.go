package fuzz_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

var textCallOptions = func() []stream.Option {
	parameters, err := schema.Compile([]byte(`{"properties": {
		"text": {"type": "string"}, "name": {"type": "string"}, "count": {"type": "number"},
		"flag": {"type": ["boolean", "null"]}, "data": {"type": ["array", "object"]}
	}}`))
	if err != nil {
		panic(err)
	}
	return []stream.Option{
		stream.TextCalls(), stream.Keep(), stream.OnlyTools(),
		stream.Tool("f", partial.Validate(parameters)), stream.Tool("files.read_all", partial.Validate(parameters)),
	}
}()

// FuzzTextCalls writes random calls in each syntax. They must read back as they were written,
// however the text is split. Cut anywhere, it must give only some of them as safe.
func FuzzTextCalls(f *testing.F) {
	for _, recipe := range recipes(40, 96) {
		f.Add(recipe, seedSizes, uint16(len(recipe)+int(recipe[0])))
	}
	f.Fuzz(func(t *testing.T, recipe, sizes string, cutAt uint16) {
		d := dice(recipe)
		calls := d.calls()
		var want []string
		for _, call := range calls {
			want = append(want, call.Name+mustParse(t, call.Arguments).String())
		}
		for _, syntax := range streamtest.Syntaxes() {
			text := syntax.Text(calls...)
			got, result := readTextCalls(split(text, sizes), stream.FinishComplete)
			if result.Err != nil || !slices.Equal(got, want) {
				t.Fatalf("%v: %q\n got %q (%v)\nwant %q", syntax, text, got, result.Err, want)
			}
			text = text[:int(cutAt)%len(text)]
			got, result = readTextCalls(split(text, sizes), stream.FinishLength)
			unwritten := slices.ContainsFunc(got, func(call string) bool { return !slices.Contains(want, call) })
			if result.Outcome != partial.Truncated || unwritten {
				t.Fatalf("%v, cut: %q\n got %q (%v)\nwant some of %q", syntax, text, got, result.Err, want)
			}
		}
	})
}

// FuzzTextCallSplits reads any mix of markers and words. What it gives must not depend on the
// split, and a text with no call must stay exactly as it was.
func FuzzTextCallSplits(f *testing.F) {
	for _, recipe := range recipes(200, 24) {
		f.Add(recipe, seedSizes, recipe[0] < 64)
	}
	f.Fuzz(func(t *testing.T, recipe, sizes string, cut bool) {
		var text string
		for d := dice(recipe); d != "" && len(text) < longestText; {
			text += pick(&d, pick(&d, callFragments, callFragments, callFragments, fragments)...)
		}
		finish := stream.FinishComplete
		if cut {
			finish = stream.FinishLength
		}
		describe := func(pieces []string) []string {
			safe, result := readTextCalls(pieces, finish)
			words, calls := "", 0
			for _, p := range result.Parts {
				if p.Kind == stream.TextPart {
					words = p.Raw()
				} else {
					calls++
				}
			}
			if calls == 0 && !cut && words != text {
				t.Fatalf("%q has no call, and became %q", text, words)
			}
			return append(safe, fmt.Sprintf("%d calls, %v, %q", calls, result.Outcome, strings.Join(strings.Fields(words), " ")))
		}
		if whole, pieces := describe([]string{text}), describe(split(text, sizes)); !slices.Equal(whole, pieces) {
			t.Fatalf("%q\n    whole: %q\nin pieces: %q", text, whole, pieces)
		}
	})
}

var callFragments = []string{
	"<tool_call>", "</tool_call>", "\n</tool_call>", "<function=f>", "</function>", "<parameter=text>", "<parameter=data>", "</parameter>",
	"<arg_key>count</arg_key><arg_value>", "</arg_value>", "[TOOL_CALLS]", "f[ARGS]", "<|tool_call>", "call:f{", `<|"|>`, "<tool_call|>",
	"<tool_response>", "[TOOL_RESULTS]", "\n> ", " to=self<|message|>", "<|eom|>", ".g()",
	"<|channel|>analysis", "<|message|>", "<|end|>", "<|channel|>commentary", " to=functions.f", "<|channel|>final", "<think>", "</think>",
	`{"name": "f", "arguments": {"count": 1}}`, `{"name": "f", `, `"arguments": {`, `{"count": 1}`, "}", "f", "f(", "text=", "count:", "'x'", "1", ")",
	"[", "]", ", ", "\n", "```", "```json\n", "`", "Words. ", "<function_calls>",
}

// calls makes some calls whose arguments fit their tools.
func (d *dice) calls() (calls []streamtest.Call) {
	for range 1 + d.roll(3) {
		var members []string
		for _, key := range []string{"text", "count", "data", "flag", "name"} {
			if d.roll(2) == 1 {
				continue
			}
			value := quote(d.content())
			switch key {
			case "count":
				value = pick(d, numbers...)
			case "flag":
				value = pick(d, "true", "false", "null")
			case "data": // Gemma's keys have no quotes, so these are plain ones.
				value = pick(d, "[]", "{}", "["+value+", 1]", `{"k": `+value+`, "parameters": [{"a": null}]}`)
			}
			members = append(members, quote(key)+": "+value)
		}
		calls = append(calls, streamtest.Call{Name: pick(d, "f", "files.read_all"), Arguments: "{" + strings.Join(members, ", ") + "}"})
	}
	return calls
}

func mustParse(t *testing.T, text string) partial.Value {
	t.Helper()
	docs, err := partial.Documents(text, partial.Strict())
	if err != nil {
		t.Fatal(err)
	}
	return docs[0].Value
}

// readTextCalls returns the safe calls in a text, each as its name and its arguments.
func readTextCalls(pieces []string, finish stream.FinishClass) (safe []string, result *stream.Result) {
	var deltas []stream.Delta
	for _, piece := range pieces {
		deltas = append(deltas, stream.Delta{Text: piece})
	}
	s := stream.New(stream.FromDeltas(append(deltas, stream.Delta{Finish: &stream.Finish{Class: finish}})...), textCallOptions...)
	calls, _ := s.SafeCalls() // The result has the same error.
	for _, call := range calls {
		safe = append(safe, call.Name+call.Documents()[0].Value.String())
	}
	return safe, s.Wait()
}

// TestTextCallsAreLinear compares the memory that a byte costs at two sizes. Each text that the
// reader read again would be copied again.
func TestTextCallsAreLinear(t *testing.T) {
	tests := []struct{ name, head, unit, tail string }{
		{"a raw value", "<function=f><parameter=text>", "a <b> </parameter> c\n", "</parameter></function>"},
		{"a raw list", "<function=f><parameter=data>[", `"abc", `, "1]</parameter></function>"},
		{"an envelope", `<tool_call>{"arguments": {"text": "`, `abc\n`, `"}, "name": "f"}`},
		{"a bare call", "f(text='", `abc\n`, "')"},
		{"a bare call that proves to be words", "f(text='", `</think>f(text="`, "') No."},
		{"many calls among words", "", "So <function=f></function>", ""},
		{"markers with no call", "", "<tool_call>", ""},
		{"words", "", "to call functions. ", ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			perByte := func(size int) float64 {
				text := test.head + strings.Repeat(test.unit, size/len(test.unit)) + test.tail
				return allocatedBy(func() {
					readTextCalls(split(text, seedSizes), stream.FinishComplete)
					readTextCalls([]string{text}, stream.FinishComplete)
				}) / float64(len(text))
			}
			if small, large := perByte(4<<10), perByte(64<<10); large > 3*small {
				t.Errorf("a byte costs %.1f bytes in 4 KiB, and %.1f in 64 KiB", small, large)
			}
		})
	}
}
