package stream

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// These are the typed calls that count whole documents. Each begins with the first document
// that no call has got to the end of.

// Next returns the next document as soon as it closes, without waiting for the
// verdict. A bad one gives its error and is passed, so later documents keep their
// positions. If the stream ends well without another, the error is a
// [partial.ErrMissing].
func Next[T any](r Reader) (value T, err error) {
	sub := valuesAt("", func(_ *Part, next T) error {
		value = next
		return errStop
	})
	sub.accepts, sub.leaves, sub.onlyRoot = unfinished, taken, false
	d := drive(r, query{}, sub)
	d.atEnd = d.part.missingDocument
	err = d.run()
	return value, err
}

// missingDocument returns the fault of a text that ended while a call waited for a document.
func (p *Part) missingDocument() error {
	return engine.Invalid(partial.Value{}, fmt.Sprintf("expected another document after %d", p.cursor.closed), partial.ErrMissing)
}

// End reads to the end, where no more documents are expected, and returns the
// verdict. Another document makes that a [partial.ErrExtraDocument].
func End(r Reader) error {
	extra := func(_ *Part, event *partial.Event) (fault, err error) {
		message := fmt.Sprintf("expected no more documents, found one at byte %d", event.Document.Start)
		return engine.Invalid(event.Value, message, partial.ErrExtraDocument), nil
	}
	p := r.part()
	d := drive(p, query{}, subscription{unit: closedDocuments, root: p.root, onlyRoot: p.onlyRoot, receive: extra})
	d.skipsBad = true
	return d.run()
}

// Decode waits for the verdict and returns the one document that [Next] and
// [Route] have not taken. Several that differ are an error, unless the stream has
// [partial.First] or [partial.Last].
//
// Given a tool call, it returns the arguments only if the call is safe to run. They are also
// an error if they have a key that T does not know, while a field of T never came.
func Decode[T any](r Reader) (T, error) {
	var zero T
	p := r.part()
	if p.Kind == ToolPart {
		if err := cmp.Or(p.CheckSafe(), p.Err()); err != nil {
			return zero, err
		}
		return decodeArguments[T](p)
	}

	pick := &decision[T]{part: p}
	d := drive(p, query{}, subscription{unit: closedDocuments, root: reflect.TypeFor[T](), onlyRoot: true, receive: pick.consider})
	d.skipsBad, d.atEnd = true, pick.decode
	if err := d.run(); err != nil {
		return zero, err
	}
	return pick.value, nil
}

// decodeArguments decodes the arguments of a call that is about to run.
func decodeArguments[T any](call *Part) (T, error) {
	return engine.Decode[T](call.snapshot(), engine.NoMistakenKey)
}

// A decision is Decode's choice of a document.
type decision[T any] struct {
	part    *Part
	attempt *attempt // that the answer belongs to
	answer  engine.Answer
	value   T
}

func (d *decision[T]) consider(p *Part, event *partial.Event) (fault, err error) {
	if d.attempt != p.attempt {
		d.attempt, d.answer = p.attempt, engine.NewAnswer()
	}
	d.answer.Add(event.Document)
	_, fault = d.answer.Chosen()
	return fault, nil
}

// decode decodes the chosen document. If an earlier call has been through the only document
// and has not taken it, that is the one.
func (d *decision[T]) decode() (fault error) {
	var doc *partial.Document
	if d.attempt == d.part.attempt {
		doc, _ = d.answer.Chosen() // The method consider has reported any error.
	}
	if c := &d.part.cursor; doc == nil && c.closed == 1 {
		doc = c.last
	}
	if doc == nil || doc.Err != nil {
		return d.part.missingDocument()
	}
	d.value, fault = partial.Decode[T](doc.Value)
	return fault
}
