package fuzz_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

// FuzzContinuation has a model write a text over several responses that are cut
// anywhere. It goes on as asked or starts over, with or without talk. The stream
// must give the documents of the uncut text, or say that it could not join them,
// which it may not say of a plain text that went on from the anchor.
func FuzzContinuation(f *testing.F) {
	habits := recipes(40, 16)
	for i, input := range seedTexts(f) {
		f.Add(input, habits[i%len(habits)], i%2 == 0)
	}
	for _, habit := range habits {
		f.Add(`{"items": [{"id": 1, "name": "春天"}, {"id": 2, "name": "summer"}, {"id": 3, "name": "autumn"}]}`, habit, false)
	}
	f.Fuzz(func(t *testing.T, input, habits string, prefill bool) {
		m := model{text: textOf(input), dice: dice(habits)}
		uncut := stream.New(stream.FromSeq(slices.Values(split(m.text, ""))))
		want, err := closedDocuments(uncut)
		if err != nil {
			return
		}
		repaired := len(uncut.Wait().Repairs) > 0

		m.cuts, m.faithful = 1+m.roll(3), proseLooksLikeJSON(m.text)
		opts := []stream.Option{retry.Attempts(m.cuts + 1)}
		if prefill {
			opts = append(opts, retry.Prefill())
		}
		got, err := closedDocuments(retry.New(t.Context(), m.answer, opts...))
		mustJoin := m.cuts == 1 && m.anchored && !repaired && !m.faithful
		if !mustJoin && errors.Is(err, retry.ErrNoJoin) && errors.Is(err, partial.ErrTruncated) {
			return
		}
		// With a repair, ["a and then ["a"] may be one string. That reads as a repeat.
		if repaired && m.mimics {
			return
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("prefill=%t, the responses %q give %q and the error %v, want %q", prefill, m.responses, got, err, want)
		}
	})
}

// proseLooksLikeJSON reports whether a text has brackets, quotes or parts of
// characters outside its documents.
// To start such a text over may be the very bytes that go on with another:
// after {"a": 1, nothing tells a fresh }{"a": 1} from a continued one.
func proseLooksLikeJSON(text string) bool {
	docs, _ := partial.Documents(text) // The caller has checked the text.
	for _, doc := range slices.Backward(docs) {
		text = text[:doc.Start] + text[doc.End:]
	}
	return !utf8.ValidString(text) || strings.ContainsAny(text, `{}[]"'｛｝［］“”‘’`)
}

var tagLike = regexp.MustCompile(`[<◁]|\[/?[A-Z]`)

// A model means to write one text.
type model struct {
	text string
	dice
	cuts      int  // how many of its responses are cut
	faithful  bool // it neither talks nor starts over unasked
	anchored  bool // it went on from an anchor that lies inside a document
	mimics    bool // what it went on with begins as a repeat would
	responses []string
}

func (m *model) answer(_ context.Context, req retry.Request) (stream.Source, error) {
	response := m.text
	if req.Anchor != "" || req.Prefill != "" {
		if rest, ok := strings.CutPrefix(m.text, req.Messages[0].Content); ok && (m.faithful || m.roll(3) < 2) {
			response = req.Anchor + rest
			shown := req.Messages[0].Content
			body := shown[max(strings.IndexAny(shown, "{["), 0):]
			// What looks like a second repeat, the end of the prompt's fence or a tag is refused.
			twoReadings := slices.ContainsFunc([]string{req.Anchor, body, "```", "~~~"}, func(start string) bool {
				return strings.HasPrefix(strings.TrimSpace(rest), start)
			})
			twoReadings = twoReadings || tagLike.MatchString(rest)
			m.anchored = req.Anchor != "" && len(req.Anchor) < len(body) && !twoReadings
			m.mimics = m.mimics || strings.HasPrefix(strings.TrimSpace(response), body)
		}
		if !m.faithful {
			response = pick(&m.dice, "", "", "", "Here is the rest.\n", "好的，我继续：\n\n", "```json\n", "<think>Go on.</think>\n") + response
		}
	}
	finish := stream.Finish{Class: stream.FinishComplete}
	if req.Attempt <= m.cuts {
		response = response[:(m.roll(256)*(len(response)+1))/256]
		finish.Class = stream.FinishLength
	}
	m.responses = append(m.responses, response)

	var deltas []stream.Delta
	for _, piece := range split(response, fmt.Sprintf("%c", m.roll(128))) {
		deltas = append(deltas, stream.Delta{Text: piece})
	}
	return stream.FromDeltas(append(deltas, stream.Delta{Finish: &finish})...), nil
}

// closedDocuments returns what a consumer of the events is left with.
func closedDocuments(s *stream.Stream) ([]string, error) {
	var docs []*partial.Document
	for event, err := range s.Events() {
		switch {
		case err != nil:
			return nil, err
		case event.Kind == stream.Restarted:
			docs = nil
		case event.Kind == partial.Withdrawn:
			docs = slices.DeleteFunc(docs, func(doc *partial.Document) bool { return doc.Index >= event.Document.Index })
		case event.Kind == partial.DocumentClosed:
			docs = append(docs, event.Document)
		}
	}
	var texts []string
	for _, doc := range docs {
		texts = append(texts, doc.Value.String())
	}
	return texts, nil
}
