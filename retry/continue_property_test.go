package retry_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

// A manner is how a model that means to write text answers a request for the rest:
//
//	rest       goes straight on from the cut
//	anchored   copies the anchor, and goes on
//	echoed     writes all of the text again
//	undressed  writes the JSON again, without the prose around it
//
// In the templates of this file, @ is the place that a generator fills.
type manner func(text string, req retry.Request) string

func rest(text string, req retry.Request) string { return text[len(req.Messages[0].Content):] }

func anchored(text string, req retry.Request) string { return req.Anchor + rest(text, req) }

func echoed(text string, _ retry.Request) string { return text }

func undressed(text string, _ retry.Request) string {
	return text[strings.IndexAny(text, "[{") : strings.LastIndexAny(text, "]}")+1]
}

func wrapped(before string, m manner, after string) manner {
	return func(text string, req retry.Request) string { return before + m(text, req) + after }
}

// ways lists the honest ways to go on, each with how often it must be joined.
var ways = []struct {
	name    string
	prefill bool
	reply   manner

	// The least share of cuts that one continuation must mend. The rest must be an ErrNoJoin.
	mends float64
}{
	{"prefill", true, rest, 0.85},
	{"prefill, echoed", true, echoed, 0.99},
	{"prefill, started over after chat", true, wrapped("Sure, here it is:\n\n", undressed, ""), 0.9},
	{"follow-up", false, anchored, 1},
	{"follow-up, fence reopened", false, wrapped("```json\n", anchored, "\n```"), 1},
	{"follow-up, chat first", false, wrapped("好的，我继续：\n\n", anchored, ""), 1},
	{"follow-up, reasoning, chat and fence", false, wrapped("<think>From {\"a\": 1}.</think>\nSure thing\n```\n", anchored, "\n```\nDone!"), 1},
	{"follow-up, started over", false, echoed, 0.99},
	{"follow-up, started over in a fence", false, wrapped("```json\n", undressed, "\n```"), 0.9},
}

// answers generates a document, alone or as models dress it.
func answers() *rapid.Generator[string] {
	long := rapid.Map(rapid.SliceOfN(proptest.Document(), 8, 16), func(docs []string) string {
		return `{"all": [` + strings.Join(docs, ",\n") + "]}"
	})
	return rapid.Custom(func(t *rapid.T) string {
		doc := rapid.OneOf(proptest.Document(), long, repetitive()).Draw(t, "document")
		return strings.Replace(rapid.SampledFrom([]string{"@", "```json\n@\n```", "Here you are:\n@\n", `It is {"it":@} as asked.`}).Draw(t, "dress"), "@", doc, 1)
	})
}

// repetitive generates documents in which the parts look like each other, and like the whole.
func repetitive() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		doc := rapid.SampledFrom([]string{`0`, `"ha ha ha"`, `[]`, `{"a":1}`, `"{\"a\":"`, `"["`}).Draw(t, "leaf")
		for range rapid.IntRange(1, 3).Draw(t, "depth") {
			list := doc + strings.Repeat(","+doc, rapid.IntRange(0, 2).Draw(t, "copies"))
			doc = strings.Replace(rapid.SampledFrom([]string{`[@]`, `{"a":[@]}`, `{"a":{"a":[@]}}`}).Draw(t, "wrapper"), "@", list, 1)
		}
		return doc
	})
}

// cutsOf returns every offset in a short text, and evenly spaced ones in a long one.
func cutsOf(t *rapid.T, text string) (cuts []int) {
	step := 1 + len(text)/12
	for at := rapid.IntRange(0, step-1).Draw(t, "first cut"); at <= len(text); at += step {
		cuts = append(cuts, at)
	}
	return cuts
}

func options(attempts int, prefill bool) []stream.Option {
	if prefill {
		return []stream.Option{retry.Attempts(attempts), retry.Prefill()}
	}
	return []stream.Option{retry.Attempts(attempts)}
}

// continueOnce cuts text at a byte and has the model go on. A model that is asked
// again, because there was nothing to keep, writes the text.
func continueOnce(text string, at int, prefill bool, reply manner) (got seen, continued bool, err error) {
	got, err = watch(retry.New(context.Background(), func(_ context.Context, req retry.Request) (stream.Source, error) {
		switch {
		case req.Attempt == 1 && at%2 == 0:
			return cut(text[:at]), nil
		case req.Attempt == 1 && at > 0:
			return fails(text[:at], stream.ErrDropped), nil
		case len(req.Messages) == 0:
			return whole(text), nil
		}
		continued = true
		return whole(reply(text, req)), nil
	}, options(2, prefill)...))
	return got, continued, err
}

func documents(t *rapid.T, text string) []string {
	values, err := partial.ParseAll[partial.Value](text)
	if err != nil {
		t.Fatal(err)
	}
	var docs []string
	for _, v := range values {
		docs = append(docs, v.String())
	}
	return docs
}

func TestEveryCutGivesTheUncutDocumentOrAClearError(t *testing.T) {
	for _, w := range ways {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			var tried, mended int
			rapid.Check(t, func(t *rapid.T) {
				text := answers().Draw(t, "text")
				want := documents(t, text)
				for _, at := range cutsOf(t, text) {
					got, continued, err := continueOnce(text, at, w.prefill, w.reply)
					// A closer of reasoning in the data makes a reply ambiguous, so it need not be joined.
					counts := continued && !strings.Contains(text[max(at-len("</think>"), 0):], "</think>")
					if counts {
						tried++
					}
					if errors.Is(err, retry.ErrNoJoin) && errors.Is(err, partial.ErrTruncated) {
						continue
					}
					// Only a difference in the prose after the document may make it come twice.
					inside := continued && at <= strings.LastIndexAny(text, "]}")
					if err != nil || !cmp.Equal(want, got.Docs) || inside && got.Restarts > 0 {
						t.Fatalf("cut after %q: got %+v, %v; want %q", text[:at], got, err, want)
					}
					if counts {
						mended++
					}
				}
			})
			t.Logf("%d of %d continuations joined", mended, tried)
			if tried < 500 || float64(mended) < w.mends*float64(tried) {
				t.Errorf("want a share of at least %v", w.mends)
			}
		})
	}
}

// An order is an answer whose items all differ, so that one which is lost or comes
// twice always shows.
type order struct {
	text  string
	items []int // where each starts in the text
}

func orders() *rapid.Generator[order] {
	return rapid.Custom(func(t *rapid.T) order {
		frame := rapid.SampledFrom([]string{`{"items":[@]}`, "{\n  \"items\": [\n@]}", `[@]`, `It is {"items":[@]}`}).Draw(t, "frame")
		opening, closing, _ := strings.Cut(frame, "@")
		o := order{text: opening}
		shape := rapid.SampledFrom([]string{`%d`, `"第%d项"`, `{"id":%d,"name":"item of note"}`, `[%d,true]`}).Draw(t, "item")
		for i := range rapid.IntRange(2, 5).Draw(t, "items") {
			o.items = append(o.items, len(o.text))
			o.text += fmt.Sprintf(shape, 2+i) + ","
		}
		o.text = strings.TrimSuffix(o.text, ",") + closing
		return o
	})
}

// falseReplies returns what models write in place of the rest of an order that was cut.
func falseReplies(o order, req retry.Request) []string {
	root := strings.IndexAny(o.text, "{[")
	shown, opening := len(req.Messages[0].Content), o.text[root:o.items[0]]
	replies := []string{"", "That is all.", `{"error":"I lost my place"}`, "Here is the rest:\n" + o.text[shown:], "Sure! " + o.text[shown:], "```json\n" + o.text[shown:]}
	if req.Anchor != "" {
		replies = append(replies, o.text[shown:]) // It leaves out the anchor.
	}
	for i, start := range o.items {
		if shorter := opening + o.text[start:]; i > 0 {
			replies = append(replies, shorter, "Here is the rest:\n```json\n"+shorter+"\n```")
		}
		if start+2 <= shown {
			replies = append(replies, o.text[start:]) // It goes back to the start of an item.
		}
	}
	// Until the first item shows, another answer may repeat all that there is so far.
	return slices.DeleteFunc(replies, func(reply string) bool { return strings.Contains(reply, o.text[root:shown]) })
}

func TestAReplyThatIsNoContinuationNeverGivesAnotherAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o, prefill, choice := orders().Draw(t, "order"), rapid.Bool().Draw(t, "prefill"), rapid.IntRange(0, 99).Draw(t, "reply")
		want := documents(t, o.text)
		for at := range len(o.text) + 1 {
			var second string
			got, err := watch(retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
				switch {
				case req.Attempt == 1:
					return cut(o.text[:at]), nil
				case req.Anchor == "" && req.Prefill == "":
					return whole(o.text), nil
				case req.Attempt > 2:
					return whole(anchored(o.text, req)), nil
				}
				replies := falseReplies(o, req)
				second = replies[(choice+at)%len(replies)]
				return whole(second), nil
			}, options(2+2*(choice%2), prefill)...))
			// With attempts to spare, a model that then does as it is asked gives the answer.
			if mayFail := choice%2 == 0; err != nil && !mayFail || err == nil && !cmp.Equal(want, got.Docs) {
				t.Fatalf("%q and then %q: got %q, %v; want %q", o.text[:at], second, got.Docs, err, want)
			}
		}
	})
}

func TestManyCutsInManyDocumentsGiveEachDocumentOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.OneOf(proptest.Document(), repetitive()), 1, 4).Draw(t, "documents"), "\n")
		prefill, limit := rapid.Bool().Draw(t, "prefill"), rapid.IntRange(20, 80).Draw(t, "bytes a response")
		got, err := watch(retry.New(t.Context(), func(_ context.Context, req retry.Request) (stream.Source, error) {
			if len(req.Messages) == 0 && req.Attempt > 1 {
				return whole(text), nil
			}
			more := text
			if req.Attempt > 1 {
				more = rest(text, req)
			}
			if len(more) > limit {
				return cut(req.Anchor + more[:limit]), nil
			}
			return whole(req.Anchor + more), nil
		}, options(len(text)+1, prefill)...))
		if want := documents(t, text); err != nil || !cmp.Equal(want, got.Docs) {
			t.Fatalf("got %q, %v; want %q", got.Docs, err, want)
		}
	})
}

// periodicText draws an answer that repeats one unit, of any length, in a list, in a
// string or as a series of documents. It also gives the unit's length.
func periodicText(t *rapid.T) (text string, period int) {
	word := "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	word = word[:rapid.SampledFrom([]int{1, 2, 3, 4, 5, 7, 8, 13, 16, 23, 29, 32, 61, 64}).Draw(t, "length")]
	shape := rapid.SampledFrom([][3]string{
		{`{"labels":[3,1,`, `0,`, `2]}`},
		{`{"name":"a list of words","words":[`, `"@",`, `"end"]}`},
		{`[`, `{"a":"@"},`, `{}]`},
		{`{"name":"one long string","text":"`, `@`, `."}`},
		{``, "{\"a\":\"@\"}\n", `{"end":1}`},
	}).Draw(t, "shape")
	unit := strings.Replace(shape[1], "@", word, 1)
	return shape[0] + strings.Repeat(unit, 2+rapid.SampledFrom([]int{0, 40, 100, 600}).Draw(t, "bytes of copies")/len(unit)) + shape[2], len(unit)
}

// Whatever a model does about the anchor, it here writes the true text from some place on:
// from the cut, from the anchor, or from a few bytes or units before the cut.
func TestNoJoinLosesOrRepeatsDataInAPeriodicText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, period := periodicText(t)
		want, prefill := documents(t, text), rapid.Bool().Draw(t, "prefill")
		back := rapid.SampledFrom([]int{0, 0, 0, 2, 3, period, 2 * period}).Draw(t, "bytes back")
		if prefill && back == 1 {
			back = 2 // One byte again, as in 1 and then 1, is what going on looks like.
		}
		for at := 1; at < len(text); at++ {
			// A long text is cut only where its run has just grown as long as the longest anchor.
			if len(text) > 600 && (at < 250 || at > 320) {
				continue
			}
			reply := func(text string, req retry.Request) string { return text[max(len(req.Messages[0].Content)-back, 0):] }
			if got, _, err := continueOnce(text, at, prefill, reply); err == nil && !cmp.Equal(want, got.Docs) {
				t.Fatalf("cut after %q: got %q, want %q", text[:at], got.Docs, want)
			}
			if got, _, err := continueOnce(text, at, false, anchored); err == nil && !cmp.Equal(want, got.Docs) {
				t.Fatalf("cut after %q and the anchor copied: got %q, want %q", text[:at], got.Docs, want)
			}
		}
	})
}
