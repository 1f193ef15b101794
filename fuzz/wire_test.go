package fuzz_test

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

var formats = sse.Formats()

// FuzzWire gives a body to the reader of every format. What each reads must not
// depend on the sizes of the reads.
//
// An input that is a recipe makes a response in each format instead. However it is
// framed, it must read back as it was written; cut at any byte before its finish
// reason, it must be truncated.
func FuzzWire(f *testing.F) {
	for _, body := range otherBodies {
		f.Add(body, seedSizes)
	}
	for i, recipe := range recipes(30, 96) {
		d := dice(recipe)
		f.Add(fromGrammar+recipe, seedSizes)
		r := d.response(formats[i%len(formats)])
		r.Sizes, r.Ending = []int{40}, pick(&d, streamtest.Stop(), streamtest.Length(), streamtest.Error("overloaded"))
		f.Add(r.Body(), seedSizes)
	}
	f.Fuzz(func(t *testing.T, input, sizes string) {
		recipe, isRecipe := strings.CutPrefix(input, fromGrammar)
		for _, format := range append([]sse.Format{{}}, formats...) {
			if d := dice(recipe); isRecipe {
				checkResponse(t, &d, format, sizes)
			} else {
				body := input[:min(len(input), 4*longestText)]
				mustMatch(t, "as "+format.String(), body, readBody(t, []string{body}, format).lines(), readBody(t, split(body, sizes), format).lines())
			}
		}
	})
}

// otherBodies have the shapes that the fake provider does not send.
var otherBodies = []string{
	`{"object":"chat.completion","choices":[{"index":0,"message":{"content":"[\"a\"]","tool_calls":[{"id":"c","function":{"name":"f","arguments":"{}"}}]},"finish_reason":"stop"}]}`,
	`data: {"object":"text_completion","choices":[{"index":1,"text":"\ud83c"}]}` + "\n\n" + `data:{"choices":[{"index":1,"text":"\udf38","finish_reason":"length"}]}`,
	`data: {"choices":[{"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"a"}]}],"function_call":{"name":"f","arguments":"{"}}}]}` + "\r\n\r\nerror: {\"message\":\"no\"}\n\n",
	`{"object":"response","status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"{}"}]},{"type":"mcp_call","name":"f","arguments":"{}"}]}`,
	`{"type":"message","content":[{"type":"text","text":"{}"},{"type":"server_tool_use","id":"s","name":"f","input":{"a":1}}],"stop_reason":"pause_turn"}`,
	`[{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f","willContinue":true}}]}}]},` + "\n" +
		`{"candidates":[{"content":{"parts":[{"functionCall":{"partialArgs":[{"jsonPath":"$.a[0].b","stringValue":"x","willContinue":true},` +
		`{"jsonPath":"$.a[0].b","stringValue":""},{"jsonPath":"$['c']","numberValue":1}]}}]},"finishReason":1}]}]`,
	`{"promptFeedback":{"blockReason":"SAFETY"}}`,
	"\ufeff" + `{"model":"m","response":"{","thinking":"t","done":false}` + "\n" + `{"model":"m","response":"}","done":true,"done_reason":"stop"}`,
	`{"output":{"message":{"content":[{"reasoningContent":{"reasoningText":{"text":"t","signature":"s"}}},{"toolUse":{"toolUseId":"c","name":"f","input":{"a":1}}}]}},"stopReason":"tool_use"}`,
	`{"messageStart":{}}{"contentBlockStart":{"start":{"toolResult":{}}}}{"contentBlockDelta":{"delta":{"toolResult":[{"text":"a"}]}}}{"throttlingException":{"message":"no"}}`,
	`{"chunk":{"bytes":"eyJ0eXBlIjoibWVzc2FnZV9zdG9wIn0="}}`,
	`{"output":{"text":"[1","finish_reason":"null"}}{"output":{"text":"[1, 2"}}{"output":{"text":"[1, 2]","finish_reason":"stop"},"usage":{"output_tokens":3}}`,
	`{"output":{"choices":[{"message":{"content":[{"text":"ab"}]}}]}}{"output":{"choices":[{"message":{"content":[{"text":"abc"}],"tool_calls":[{"function":{"name":"f"}}]}}]}}`,
	`{"object":"interaction","status":"completed","steps":[{"type":"thought","summary":[{"text":"t"}]},{"type":"model_output","content":[{"text":"{}","annotations":[{}]}]},{"type":"mcp_server_tool_call","name":"f"}]}`,
	": ping\n\n<html><body>Bad gateway</body></html>",
}

func (d *dice) response(format sse.Format) streamtest.Response {
	r := streamtest.Response{Format: format, Sizes: []int{1 + d.roll(8), 10 + d.roll(80)}, Reasoning: d.content(), Signature: pick(d, "", "signed"), Text: d.container(1)}
	if format.String() == sse.DashScope.String() {
		r.Reasoning = "§" + r.Reasoning // If the second piece began with the first, the text could have two readings.
	}
	for i := range d.roll(3) {
		r.Calls = append(r.Calls, streamtest.Call{Name: fmt.Sprint("tool", i), Arguments: `{"a":` + quote(d.content()) + `}`})
	}
	return r
}

var (
	finishReason = regexp.MustCompile(`"(finish_reason|stop_reason|finishReason|done_reason|stopReason)":"[^n]|"type":"response.completed"|event: interaction.completed`)
	wideRune     = regexp.MustCompile(`[^\x00-\x7f]`)
)

// checkResponse makes a response from the dice, and reads it whole and then cut.
func checkResponse(t *testing.T, d *dice, format sse.Format, sizes string) {
	t.Helper()
	framing := pick(d, strings.NewReplacer(), strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n"), strings.NewReplacer("\ndata: ", "\n: ping\nid: 1\ndata:"))
	escapes, cutAt, named := d.roll(2) == 1, d.roll(256)<<8+d.roll(256), pick(d, sse.Format{}, format)
	r := d.response(format)
	body := r.Body()
	if isText := format.String() != sse.Bedrock.String(); isText {
		body = framing.Replace(body)
		if escapes {
			body = wideRune.ReplaceAllStringFunc(body, escaped)
		}
	}

	whole := readBody(t, split(body, sizes), named)
	want := []string{"text " + r.Text}
	if r.Reasoning != "" {
		want = []string{"reasoning " + r.Reasoning, want[0]}
	}
	for _, call := range r.Calls {
		want = append(want, "tool "+call.Name+fmt.Sprint(tokensOf(t, call.Arguments)))
	}
	var got []string
	for _, p := range whole.Parts {
		text := p.Raw()
		if p.Kind == stream.ToolPart {
			text = fmt.Sprint(tokensOf(t, text))
		}
		got = append(got, p.Kind.String()+" "+p.Name+text)
	}
	mustMatch(t, "parts", body, want, got)
	if whole.Err != nil {
		t.Fatalf("%q gives %v", body, whole.Err)
	}

	head := body[:cutAt%finishReason.FindStringIndex(body)[1]]
	cut := readBody(t, split(head, sizes), named)
	if cut.Outcome != partial.Truncated {
		t.Fatalf("the cut body %q is %s", head, details(cut.Err))
	}
	for i, p := range cut.Parts {
		if !strings.HasPrefix(whole.Parts[i].Raw(), p.Raw()) {
			t.Fatalf("the cut body %q has the text %q, and the whole one %q", head, p.Raw(), whole.Parts[i].Raw())
		}
	}
}

// escaped writes a text as \u escapes.
func escaped(text string) string {
	var escapes strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		fmt.Fprintf(&escapes, `\u%04x`, unit)
	}
	return escapes.String()
}

// readerOf gives at most one of the pieces at each read.
func readerOf(pieces []string) io.Reader {
	readers := make([]io.Reader, len(pieces))
	for i, piece := range pieces {
		readers[i] = strings.NewReader(piece)
	}
	return io.MultiReader(readers...)
}

// A reading is all that a caller can learn from a body.
type reading struct {
	*stream.Result
	format   string
	messages []json.RawMessage
}

func readBody(t *testing.T, pieces []string, format sse.Format) reading {
	t.Helper()
	source := sse.FromReader(readerOf(pieces), sse.As(format), bedrock.Frames())
	s := stream.New(source, stream.Keep(), stream.KeepMessages())
	messages, _ := s.Messages() // A built-in format always has them.
	for _, message := range messages {
		if !json.Valid(message) {
			t.Fatalf("%q gives the message %s, which is not JSON", strings.Join(pieces, ""), message)
		}
	}
	return reading{s.Wait(), source.Format(), messages}
}

func (r reading) lines() []string {
	lines := []string{details(r.Err), fmt.Sprint(r.format, r.Finish, r.Usage), fmt.Sprintf("%s", r.messages)}
	for _, p := range r.Parts {
		lines = append(lines, fmt.Sprint(p.Kind, p.Choice, p.Call, p.Raw()))
	}
	return lines
}
