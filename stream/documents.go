package stream

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// Next returns the next document as soon as it closes, without waiting for the
// verdict. A bad one gives its error and is passed, so later documents keep their
// positions. If the stream ends well without another, the error is a
// [partial.ErrMissing].
func Next[T any](r Reader) (T, error) {
	p := beginTyped(r, reflect.TypeFor[T](), false)
	defer p.endTyped()
	want := p.expectation()
	want.checker = anotherDocument{p}
	for {
		event, err := p.advance(&want)
		switch {
		case err != nil:
			err = p.missingErr(err)
		case event.Kind == partial.DocumentFailed:
			p.position.take()
			err = p.failAt(event.Document.Err, &want)
		case event.Kind == partial.DocumentClosed:
			p.position.take()
			value, fault := partial.Decode[T](event.Value)
			if fault == nil {
				p.hand(event.Document)
				return value, nil
			}
			err = p.rejectAndFail(event.Document, fault, &want)
		}
		if err != nil {
			var zero T
			return zero, err
		}
	}
}

// anotherDocument is the checker of a call that is waiting for a document.
type anotherDocument struct{ part *Part }

func (c anotherDocument) checkAtEnd() {
	if p := c.part; p.position.closed > 0 {
		p.reject(nil, p.missingDocument())
	}
}

func (p *Part) missingDocument() error {
	return engine.Invalid(partial.Value{}, fmt.Sprintf("expected another document after %d", p.position.closed), partial.ErrMissing)
}

// missingErr is finalErr for a call that must have a document.
func (p *Part) missingErr(err error) error { return cmp.Or(p.finalErr(err), p.missingDocument()) }

// End reads to the end, where no more documents are expected, and returns the
// verdict. Another document makes that a [partial.ErrExtraDocument].
func End(r Reader) error {
	p := beginTyped(r, r.part().root, r.part().onlyRoot)
	defer p.endTyped()
	want := p.expectation()
	for {
		event, err := p.advance(&want)
		if err != nil {
			return p.finalErr(err)
		}
		if doc := event.Document; event.Kind == partial.DocumentClosed {
			message := fmt.Sprintf("expected no more documents, found one at byte %d", doc.Start)
			p.reject(doc, engine.Invalid(doc.Value, message, partial.ErrExtraDocument))
		}
	}
}

// Decode waits for the verdict and returns the one document that [Next] and
// [Route] have not taken. Several that differ are an error, unless the stream has
// [partial.First] or [partial.Last].
//
// Given a tool call, it returns the arguments only if the call is safe to run.
func Decode[T any](r Reader) (T, error) {
	var zero T
	p := beginTyped(r, reflect.TypeFor[T](), true)
	defer p.endTyped()
	if p.Kind == ToolPart {
		if err := cmp.Or(p.CheckSafe(), p.fault()); err != nil {
			return zero, err
		}
		return engine.Decode[T](p.snapshot(), engine.NoMistakenKey)
	}

	d := &decision[T]{part: p, attempt: p.attempt}
	if at := &p.position; at.closed == 1 && at.last != nil && at.last.Err == nil {
		d.passed = at.last
	}
	want := expectation{checker: d}
	for {
		event, err := p.advance(&want)
		if errors.Is(err, errEnd) {
			break
		}
		if err != nil {
			return zero, err
		}
		if event.Kind == partial.DocumentClosed {
			d.consider(event.Document)
		}
	}
	if err := p.finalErr(errEnd); err != nil {
		return zero, err
	}
	d.checkAtEnd()
	return d.value, d.err
}

// A decision is Decode's choice of a document.
type decision[T any] struct {
	part    *Part
	attempt *attempt
	passed  *partial.Document // the only one so far, which an iterator has been through
	chosen  *partial.Document
	made    bool
	value   T
	err     error
}

// forgetWithdrawn drops what belongs to an earlier attempt, or has been withdrawn.
func (d *decision[T]) forgetWithdrawn() {
	if d.attempt != d.part.attempt {
		*d = decision[T]{part: d.part, attempt: d.part.attempt}
	}
	if d.chosen != nil && d.chosen.Withdrawn() {
		d.chosen = nil
	}
}

func (d *decision[T]) consider(doc *partial.Document) {
	d.forgetWithdrawn()
	chosen, fault := d.part.parser.Choose(d.chosen, doc)
	d.chosen = chosen
	if fault != nil {
		d.part.reject(doc, fault)
	}
}

// checkAtEnd decodes the chosen document. It runs before the verdict, so that one
// that does not fit T is invalid there too.
func (d *decision[T]) checkAtEnd() {
	d.forgetWithdrawn()
	if d.made {
		return
	}
	d.made = true
	doc := cmp.Or(d.chosen, d.passed)
	if doc == nil || doc.Withdrawn() {
		anotherDocument{d.part}.checkAtEnd()
		d.err = d.part.missingDocument()
		return
	}
	d.value, d.err = partial.Decode[T](doc.Value)
	if d.err != nil {
		d.part.reject(doc, d.err)
	}
}
