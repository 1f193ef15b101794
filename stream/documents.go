package stream

import (
	"cmp"
	"fmt"

	"github.com/jsondrip/jsondrip/partial"
)

// Next returns the next document as soon as it closes, without waiting for the
// verdict. A bad one gives its error and is passed, so later documents keep their
// positions. If the stream ends well without another, the error is a
// [partial.ErrMissing].
func Next[T any](r Reader) (T, error) {
	var zero T
	p := r.part()
	p.admit(partial.RootsOf[T]())
	for {
		event, err := p.expectDocument()
		switch {
		case err != nil:
		case event.Kind == partial.DocumentFailed:
			err = p.giveUp(event.Document.Err)
		case event.Kind == partial.DocumentClosed:
			p.last = nil
			value, fault := partial.Decode[T](event.Value)
			if fault == nil {
				p.hand(event.Document)
				return value, nil
			}
			err = p.refuse(event.Document, fault)
		}
		if err != nil {
			return zero, err
		}
	}
}

// expectDocument leaps to the next event, for a call that must have a document.
func (p *Part) expectDocument() (*partial.Event, error) {
	s := p.stream
	s.settle = p.rejectMissing
	event, err := p.advance(true)
	if s.settle = nil; err != nil {
		if err = p.ending(err); err == nil {
			err = p.missing()
		}
	}
	return event, err
}

func (p *Part) rejectMissing() {
	if p.closed > 0 {
		p.reject(nil, p.missing())
	}
}

func (p *Part) missing() error {
	return partial.Blame(partial.Value{}, fmt.Sprintf("expected another document after %d", p.closed), partial.ErrMissing)
}

// End reads to the end, where no more documents are expected, and returns the
// verdict. Another document makes that a [partial.ErrExtraDocument].
func End(r Reader) error {
	p := r.part()
	return p.eachDocument(func(doc *partial.Document) bool {
		p.reject(doc, partial.Blame(doc.Value, fmt.Sprintf("expected no more documents, found one at byte %d", doc.Start), partial.ErrExtraDocument))
		return true
	}, nil)
}

// Decode waits for the verdict and returns the one document that [Next] and
// [Route] have not taken. Several that differ are an error, unless the stream has
// [partial.First] or [partial.Last].
//
// Given a tool call, it returns the arguments only if the call is safe to run.
func Decode[T any](r Reader) (T, error) {
	var zero T
	p := r.part()
	p.admit(partial.RootsOf[T]())
	if p.Kind == ToolPart {
		if err := cmp.Or(p.CheckSafe(), p.Err()); err != nil {
			return zero, err
		}
		return partial.Decode[T](p.Documents()[0].Value)
	}

	d := decision[T]{part: p, restarts: p.stream.restarts}
	if p.closed == 1 {
		d.passed = p.last
	}
	p.stream.settle = d.settle
	defer func() { p.stream.settle = nil }()
	if err := p.eachDocument(d.consider, nil); err != nil {
		return zero, err
	}
	if d.settle(); d.err != nil {
		return zero, d.err
	}
	return d.value, nil
}

// A decision is Decode's choice of a document.
type decision[T any] struct {
	part     *Part
	restarts int
	passed   *partial.Document // the only one so far, which an iterator has been through
	chosen   *partial.Document
	settled  bool
	value    T
	err      error
}

// forgetReplaced drops what belongs to an earlier attempt, or was a draft.
func (d *decision[T]) forgetReplaced() {
	if restarts := d.part.stream.restarts; restarts != d.restarts {
		*d = decision[T]{part: d.part, restarts: restarts}
	}
	if d.chosen != nil && d.chosen.Withdrawn() {
		d.chosen = nil
	}
}

func (d *decision[T]) consider(doc *partial.Document) bool {
	d.forgetReplaced()
	var fault error
	if d.chosen, fault = d.part.parser.Choose(d.chosen, doc); fault != nil {
		d.part.reject(doc, fault)
	}
	return true
}

// settle decodes the chosen document. It runs before the verdict, so that one
// that does not fit T is invalid there too.
func (d *decision[T]) settle() {
	if d.forgetReplaced(); d.settled {
		return
	}
	d.settled = true
	doc := cmp.Or(d.chosen, d.passed)
	if doc == nil || doc.Withdrawn() {
		d.part.rejectMissing()
		d.err = d.part.missing()
		return
	}
	if d.value, d.err = partial.Decode[T](doc.Value); d.err != nil {
		d.part.reject(doc, d.err)
	}
}
