package feed

// The stream decides the verdict, and the feed has its say before that is final. So the
// page, OnEnd, the stream's Result and its log all report one outcome. The page gets it in
// fixed words, since the text of any error may quote what the page must not see.

import (
	"context"
	"errors"
	"fmt"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A PlainError is a failure of the relay's own. Its text holds nothing that a page may not see.
type PlainError string

func (e PlainError) Error() string { return string(e) }

// Is reports whether target is [partial.ErrFailed].
func (e PlainError) Is(target error) bool { return target == partial.ErrFailed }

// A Verdict is what a page is told of how the answer, or a document, ended.
type Verdict struct {
	Outcome partial.Outcome
	Message string // empty if the outcome is complete
	Path    string
	Located bool // there is a path, if only the root's

	err error // never sent
}

var messages = [...]string{
	partial.NoJSON:    "the answer holds no JSON",
	partial.Invalid:   "the answer is not what was asked for",
	partial.Malformed: "the answer is not well-formed JSON",
	partial.Truncated: "the answer was cut short",
	partial.Filtered:  "a content filter stopped the answer",
	partial.Refused:   "the model declined to answer",
	partial.Failed:    "the answer could not be completed",
	partial.Stopped:   "the answer was stopped",
}

// Describe returns the verdict of an error, in fixed words.
func Describe(err error) Verdict {
	outcome := partial.OutcomeOf(err)
	v := Verdict{err: err, Outcome: outcome, Message: messages[outcome]}
	switch outcome {
	case partial.Truncated:
		if cut, ok := errors.AsType[*partial.TruncatedError](err); ok {
			v.Message += " by " + cut.Reason
		}
	case partial.Failed:
		if limit, ok := errors.AsType[*partial.LimitError](err); ok {
			v.Message = fmt.Sprintf("%s: %v", v.Message, limit)
		} else if plain, ok := errors.AsType[PlainError](err); ok {
			v.Message = fmt.Sprintf("%s: %v", v.Message, plain)
		}
	}
	return v
}

// describe is like [Describe], and gives the error's own text if the page
// asked for it and it cannot quote anything that is concealed. Some providers put the
// model's output into their error, so even those texts are searched for JSON.
func (f *Feed) describe(err error) Verdict {
	v := Describe(err)
	if err == nil || !f.selection.ErrorText {
		return v
	}
	own := err.Error()
	mayQuote := f.jsonSeen || v.Outcome < partial.Filtered || quotesJSON(own)
	if !mayQuote || !f.conceals && !f.hidesCall {
		v.Message = own
	}
	return v
}

// CancelledBy returns the verdict of an answer that ends because ctx is done. It asks an
// empty stream, so that the outcome is the one that the model's stream reports.
func CancelledBy(ctx context.Context) error {
	return stream.New(stream.FromDeltas(), stream.Context(ctx)).Wait().Err
}

var errPiece = fmt.Errorf("%w: a document follows the start of an object that cannot be read, and may be a piece of it", partial.ErrMalformed)

var errExtraCloser = fmt.Errorf("%w: a closer too many leaves it unclear which object some members belong to", partial.ErrMalformed)

// Judge returns the fault that the feed finds in a response which the stream found complete.
func (f *Feed) Judge() error {
	f.words.release(&f.next.Prose) // After a cut, the colon of a key could have been next.
	f.thoughts.release(&f.next.Reasoning)
	for _, p := range f.numbered {
		f.settle(p)
		if p.rejected != nil {
			return p.rejected.Verdict.err
		}
	}
	if f.hasPiece {
		return errPiece
	}
	wordsAlone := f.selection.Prose && !f.hasJSON()
	if wordsAlone && (f.next.Prose.length() == 0 || f.words.strayJSON) {
		return &partial.NoJSONError{}
	}
	return f.checkOneAnswer()
}

// hasJSON reports whether the response has a call or a document that stands.
func (f *Feed) hasJSON() bool {
	has := func(p *part) bool { return p.newest != nil || p.source.Kind == stream.ToolPart && !p.dropped }
	for _, p := range f.parts {
		if has(p) {
			return true
		}
	}
	return f.recent != nil && has(f.recent)
}

// Finish ends any document that the stream left open, with the answer's error.
func (f *Feed) Finish(err error) {
	for _, p := range f.numbered {
		if p.newest != nil && !p.newest.Ended {
			f.end(p, err)
		}
	}
}

// VerdictOf describes the answer's error. It has a path only if the fault is in a
// document that the page has.
func (f *Feed) VerdictOf(err error) Verdict {
	v := f.describe(err)
	for _, p := range f.numbered {
		if d := p.worst; d != nil && !d.inReserve && v.Outcome == d.Verdict.Outcome && errors.Is(err, d.Verdict.err) {
			v.Path, v.Located = d.Verdict.Path, d.Verdict.Located
			break
		}
	}
	return v
}

// pathOf returns where in the model's document a fault is, if its error says so.
func pathOf(err error) (path string, ok bool) {
	if cut, ok := errors.AsType[*partial.TruncatedError](err); ok {
		return cut.Path, cut.Snapshot.Kind() != 0
	}
	if syntax, ok := errors.AsType[*partial.SyntaxError](err); ok {
		return syntax.Path, true
	}
	if invalid, ok := errors.AsType[*partial.InvalidError](err); ok && len(invalid.Problems) > 0 {
		return invalid.Problems[0].Path, true
	}
	return "", false
}
