package retry_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

// A joining is a cut text, the reply to the request for the rest, and the result:
//
//	{"a":1} [2]      the documents that the stream gave
//	restart {"a":1}  the same, after the stream withdrew the cut text
//	no join          the reply was not used, and the verdict is an ErrNoJoin
type joining struct{ name, text, reply, want string }

func testJoins(t *testing.T, prefill bool, tests []joining) {
	t.Helper()
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			m := script(cut(test.text), whole(test.reply))
			seen, err := watch(retry.New(t.Context(), m.ask, options(2, prefill)...))
			got := strings.Repeat("restart ", seen.Restarts) + strings.Join(seen.Docs, " ")
			if errors.Is(err, retry.ErrNoJoin) && partial.OutcomeOf(err) == partial.Truncated {
				got = "no join"
			} else if err != nil {
				got = err.Error()
			}
			if got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestJoinsAfterAPrefill(t *testing.T) {
	prose := strings.Repeat("Let me see. ", 40) + "\n"
	testJoins(t, true, []joining{
		{"in a string", `{"a":"hel`, `lo"}`, `{"a":"hello"}`},
		{"in a number", `{"a":25`, `00}`, `{"a":2500}`},
		{"in an escape", `{"a":"\ud83c\ud`, `f38"}`, `{"a":"🌸"}`},
		{"in a character", "{\"a\":\"春\xe5", `天"}`, `{"a":"春天"}`},
		{"in a character that the server replaced", "{\"a\":\"春\ufffd", `天"}`, `restart {"a":"春天"}`},
		{"after a space in a string", `{"a":"to `, ` be"}`, `{"a":"to be"}`},
		{"without that space", `{"a":"to `, `be"}`, "no join"},
		{"with other indentation", "{\"a\":\"x\"\n\t", ` ,"b":2}`, `{"a":"x","b":2}`},
		{"a number that had ended", `[12 `, `3]`, "no join"},
		{"an echo of long prose", prose + `["a`, prose + `["ab"]`, `["ab"]`},
		{"chat, and then prose with a closer again", "x}\n{\"a\":1}", "Sure:\nx}\n{\"a\":1}", `{"a":1}`},
		{"a nested value like the root", `{"a":`, `{"a":1}}`, "no join"},
		{"a fresh start where a value is due", `{"a":`, `{"a":1}`, `{"a":1}`},
		{"the same with chat after it", `{"a":`, `{"a":1} Done`, `{"a":1}`},
		{"brackets in a string", `{"a":"use `, ` {} here"}`, `{"a":"use {} here"}`},
		{"a value without the closer after it", `{"a":`, `{"b":1}`, "no join"},
		{"a reply that is whole either way", `["a`, `["]"]`, "no join"},
		{"text that repeats itself", `["abababababab`, `abababababab"]`, "no join"},
		{"the last words again", `{"a":"the quick brown fo`, `quick brown fox"}`, "no join"},
		{"the open element again", `[{"id":1},{"id":2,"n`, `{"id":2,"n":3}]`, "no join"},
		{"a fence", `{"a":"hel`, "```json\np\"}\n```", "no join"},
		{"a fence and part of a word again", `{"a":"bro`, "```json\nbrown\"}\n```", "no join"},
		{"chat between values", `[1,`, "Here is the rest:\n2]", "no join"},
		{"chat, then a fence mark in a string", `{`, "Here is the rest:\n\"b\":\"x\n```\n\"}", "no join"},
		{"a quote that may end a bare string or start another", `"face`, `": "`, "no join"},
		{"chat in a string", `["a`, "Here is the rest:\nb\"]", "no join"},
		{"chat in a string, on the same line", `["a`, `Here is the rest: b"]`, "no join"},
		{"the same in Chinese", `["春`, `好的，我继续：天"]`, "no join"},
		{"an ellipsis in a string", `["a`, `...b"]`, "no join"},
		{"a note in a string", `["a`, `(continued) b"]`, "no join"},
		{"a Chinese sentence of chat in a string", `["春`, `好的，继续。天"]`, "no join"},
		{"only the later elements, in a new document", `{"items":[1,2,3,`, `{"items":[4,5]}`, "no join"},
		{"a bad value is not chat", `[1,`, "NaN,\n2]", "no join"},
		{"raw line breaks as before", "[\"a\nb", "c\nd\"]", "no join"},
		{"chat among raw line breaks", "[\"a\nb", "Here is the rest:\nc\"]", "no join"},
		{"reasoning in a string", `["a`, `<think>Go on.</think>b"]`, "no join"},
		{"Gemma's reasoning in a string", `["a`, `<|channel>thought Go on.<channel|>b"]`, "no join"},
		{"harmony's reasoning without its tokens", `["a`, `analysisGo on.assistantfinalb"]`, "no join"},
		{"harmony's reasoning in a string", `["a`, `<|channel|>analysis<|message|>Go on.<|end|><|start|>assistant<|channel|>final<|message|>b"]`, "no join"},
		{"harmony's header in a string", `["a`, `<|start|>assistant<|message|>b"]`, "no join"},
		{"reasoning with only a closer", `["a`, `it goes on.</think>b"]`, "no join"},
		{"long reasoning with only a closer", `["a`, strings.Repeat("so it goes on. ", 90) + `</think>b"]`, "no join"},
		{"a pair of tags that is data", `["a`, `b <think>c</think>"]`, `["ab <think>c</think>"]`},
		{"a different answer", `{"name":"Al`, `{"name":"Bob"}`, "no join"},
		{"an answer in another order", `{"a":1,"b":"x`, `{"b":"y","a":2}`, "no join"},
		{"between documents", "{\"a\":1}\n", "}\n{\"a\":1}", `{"a":1} {"a":1}`},
		{"between documents, started over", "{\"a\":1}\n", "{\"a\":1}\n{\"a\":2}", `{"a":1} {"a":2}`},
		{"between documents, either", "{\"a\":1}\n", `{"a":2}`, "no join"},
		{"between documents, nothing", "{\"a\":1}\n", ``, "no join"},
		{"a closed document that goes on", "{\"a\":1}\n", `,"b":2}`, "no join"},
		{"other prose after the document", "{\"a\":1}\nHope", "}\nBye", `restart {"a":1}`},
		{"less prose after the document", "{\"a\":1}\nHope", "}", `{"a":1}`},
		{"JSON in a sentence", `It is {"a":[1,2`, `3]} as asked.`, `{"a":[1,23]}`},
		{"a document that turns the answer into prose", `It is {"a":[1,`, "...\n```json\n{\"a\":[2]}\n```", "no join"},
		{"in reasoning", `<think>Perhaps {"a":0} `, "or not.</think>\n{\"a\":1}", `{"a":1}`},
	})
}

func TestJoinsAfterAFollowUp(t *testing.T) {
	const (
		anchor = `{"id":2,"name":"Bo"},{"id":3,"na`
		text   = `{"items":[{"id":1},` + anchor
		rest   = `me":"Cy"}]}`
	)
	testJoins(t, false, []joining{
		{"the anchor", text, anchor + rest, text + rest},
		{"chat and a fence", text, "Sure! Going on with \"items\":\n\n```json\n" + anchor + rest + "\n```", text + rest},
		{"long reasoning", text, "<think>" + strings.Repeat("Hm, [so]. ", 900) + "</think>" + anchor + rest, text + rest},
		{"Gemma's reasoning", text, "<|channel>thought\nHm.<channel|>" + anchor + rest, text + rest},
		{"harmony's reasoning", text, "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>" + anchor + rest, text + rest},
		{"reasoning that begins with the anchor and has only a closer", `["once upon`, `["once upon is the end.</think> a time"]`, "no join"},
		{"straight on after 16 zeros", `{"labels":[3,1,` + strings.Repeat("0,", 16), strings.Repeat("0,", 24) + "2]}", "no join"},
		{"straight on with a document like the first", "{\"ok\":true}\n", "{\"ok\":true}\n{\"ok\":false}", "no join"},
		{"a whole document again", `{"ok":true}`, `{"ok":true}`, `{"ok":true}`},
		{"no anchor", text, rest, "no join"},
		{"the anchor in a sentence", text, "From `" + anchor + "` on:\n" + rest, "no join"},
		{"the anchor on a line of its own", text, anchor + "\n" + rest, "no join"},
		{"the anchor in a fence of its own", text, "```\n" + anchor + "```\n" + rest, "no join"},
		{"a fence mark that is data", `["a`, "[\"a```b\"]", "[\"a```b\"]"},
		{"the anchor twice", `["once upon`, `["once upon["once upon a time"]`, "no join"},
		{"the anchor, and then all again", "{\"id\":1}\n", "{\"id\":1}\n{\"id\":1}\n{\"id\":2}", "no join"},
		{"an opener that becomes prose", `{`, "{{\"id\":1}\n{\"id\":2}", "no join"},
		{"a line break that splits a number", `[1,23`, "[1,23\n45]", "no join"},
		{"a line break between values", `[1,23,`, "[1,23,\n45]", `[1,23,45]`},
		{"data before the anchor", text, "me\":\"Cy\"},\n" + anchor + rest, "no join"},
		{"a nested array for an anchor", `[`, `["a"],["b"]]`, "no join"},
		{"the open element again", text, `{"id":3,"name":"Cy"}]}`, "no join"},
		{"the open element alone", text, `{"id":3,"name":"Cy"}`, "no join"},
		{"the last elements wrapped up", text, `{"items":[{"id":3,"name":"Cy"}]}`, "no join"},
		{"only the later elements, in a new document", `{"items":[1,2,3,`, `{"items":[4,5]}`, "no join"},
		{"the last members wrapped up", `{"a":1,"b":"x`, `{"b":"xy"}`, "no join"},
		{"started over", text, text + rest, text + rest},
		{"started over differently", text, `Here it is: {"items":[]}`, "no join"},
		{"started over with other keys", `{"a":"x`, `{"b":1}`, "no join"},
		{"JSON in a sentence", `It is {"a":[1,2`, `It is {"a":[1,23]} as asked.`, `{"a":[1,23]}`},
		{"the answer after an example", `Like {"a":0}, it is`, "Like {\"a\":0}, it is:\n{\"b\":1}", `{"b":1}`},
		{"the anchor, and then a document that turns the answer into prose", `It is {"a":[1,`, "It is {\"a\":[1,...\n```json\n{\"a\":[2]}\n```", "no join"},
		{"only talk", text, strings.Repeat("I have finished. ", 200), "no join"},
		{"in reasoning, which is asked for again", `<think>Perhaps`, `{"a":1}`, `restart {"a":1}`},
		{"in a long run, which is asked for again", "[" + strings.Repeat("0,", 600), `[0]`, `restart [0]`},
	})
}

func TestATagInTheAnswerDoesNotHideTheAnchor(t *testing.T) {
	const text = `{"title":"Prompts","doc":"Put it in <tool_call> tags","id":12345,"draft":false,"tags":[]}`
	for at := strings.Index(text, ">") + 1; at < len(text); at++ {
		ask := func(_ context.Context, req retry.Request) (stream.Source, error) {
			if req.Attempt == 1 {
				return cut(text[:at]), nil
			}
			rest := strings.TrimPrefix(text, req.Messages[0].Content)
			return whole("<think>Go on.</think>\n" + req.Anchor + rest), nil
		}
		seen, err := watch(retry.New(t.Context(), ask, retry.Attempts(2)))
		if got := strings.Join(seen.Docs, " "); got != text || err != nil {
			t.Errorf("cut after %s: got %s, %v", text[:at], got, err)
		}
	}
}

func TestAStringAtTheRootIsContinued(t *testing.T) {
	got, err := stream.Decode[string](retry.New(t.Context(), script(cut(`"once upon`), whole(`"once upon a time"`)).ask))
	if got != "once upon a time" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatAContinuationAsksFor(t *testing.T) {
	tests := []struct {
		name    string
		prefill bool
		replies []*reply
		want    [][2]string // the prefill and the anchor of each request after the first
	}{
		{"no space at the end", true, []*reply{cut("{\"a\": \n"), whole("1}")}, [][2]string{{`{"a":`, ""}}},
		{
			"whole characters", false, []*reply{cut(`["` + strings.Repeat("春", 5) + "眠不觉晓处处闻啼鸟\xe5"), whole(`["春春春春春眠不觉晓处处闻啼鸟啊"]`)},
			[][2]string{{"", `["春春春春春眠不觉晓处处闻啼鸟`}},
		},
		{
			"an anchor that could not come next in the string", false,
			[]*reply{cut(`{"id":1234567890,"notes":"none","text":"the quick brown fox jumps over a lazy dog`), whole(`0,"notes":"none","text":"the quick brown fox jumps over a lazy dog"}`)},
			[][2]string{{"", `0,"notes":"none","text":"the quick brown fox jumps over a lazy dog`}},
		},
		{
			"an anchor long enough to be the only one", false, []*reply{cut(`[7,` + strings.Repeat("0,", 20)), whole(`[7,` + strings.Repeat("0,", 20) + "0]")},
			[][2]string{{"", `[7,` + strings.Repeat("0,", 20)}},
		},
		{
			"a follow-up when a reply may have gone back", true,
			[]*reply{cut(`[0,0,`), whole(`0,0]`), whole(`[0,0,0,0]`)}, [][2]string{{`[0,0,`, ""}, {"", `[0,0,`}},
		},
		{
			"everything again when the model starts over in spite of a prefill", true,
			[]*reply{cut(`{"a":[1,`), whole(`{"a":[2]}`), whole(`{"a":[1,2]}`)}, [][2]string{{`{"a":[1,`, ""}, {}},
		},
		{
			"a follow-up for a model that has needed repairs", true,
			[]*reply{cut(`{'a':`), whole(`{'a':1}`)}, [][2]string{{"", `{'a':`}},
		},
		{
			"a follow-up when the prefill is ignored, and then everything again", true,
			[]*reply{cut(`["a`), whole("Sure:\nb\"]"), whole(`b"]`), whole(`["ab"]`)}, [][2]string{{`["a`, ""}, {"", `["a`}, {}},
		},
		{
			"the same again when a reply is dropped before it adds anything", true,
			[]*reply{cut(`{"a":"hello`), fails(`{"a":"he`, stream.ErrDropped), whole(`"}`)}, [][2]string{{`{"a":"hello`, ""}, {`{"a":"hello`, ""}},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			m := script(test.replies...)
			if err := retry.New(t.Context(), m.ask, options(4, test.prefill)...).Wait().Err; err != nil {
				t.Error(err)
			}
			var got [][2]string
			for _, req := range m.requests[1:] {
				got = append(got, [2]string{req.Prefill, req.Anchor})
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAContinuationIsPassedOnWhileItArrives(t *testing.T) {
	text := `{"items":[` + strings.Repeat(`{"name":"春天","tags":[1,2]},`, 9) + `{"name":"last but many"},` + strings.Repeat(`{"name":"x"},`, 500) + "{}]}"
	start, _, _ := strings.Cut(text, "but many")
	for name, test := range map[string]struct {
		prefill bool
		reply   manner
	}{
		"prefill":      {true, rest},
		"echo":         {true, echoed},
		"follow-up":    {false, anchored},
		"started over": {false, echoed},
	} {
		t.Run(name, func(t *testing.T) {
			latest := cut(start)
			s := retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
				if req.Attempt == 2 {
					latest = whole(test.reply(text, req))
				}
				return latest, nil
			}, options(2, test.prefill)...)
			defer s.Close()
			if _, err := stream.Until[struct{}](s, "/items/10"); err != nil || latest.read > 200 {
				t.Errorf("got %v after %d of %d deltas", err, latest.read, len(latest.deltas))
			}
		})
	}
}

func TestAReplyThatNeverLeavesItsReasoningIsNotJoined(t *testing.T) {
	m := script(cut(`Hm.</think>["once upon`), cut(`["once upon is where I was, so`))
	err := retry.New(t.Context(), m.ask, partial.InReasoning(), retry.Attempts(2)).Wait().Err
	if cut, ok := errors.AsType[*partial.TruncatedError](err); !ok || cut.Snapshot.String() != `["once upon"]` {
		t.Errorf("got %v", err)
	}
}
