package stream

import (
	"errors"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// Until reads until the values at all of the paths have closed, and returns the
// document as it stood at that moment. It holds no half-written string or number.
// If the document closes first, the error names the paths and is a
// [partial.ErrMissing].
//
// Until only looks ahead: the next call still gets all of the document. The stream
// may yet be cut, so be ready to undo what was started.
func Until[T any](r Reader, paths ...string) (T, error) {
	var zero T
	fields, err := newWatchlist(paths)
	if err != nil {
		return zero, err
	}
	p := beginTyped(r, reflect.TypeFor[T](), true)
	defer p.endTyped()
	want := p.expectation()
	want.checker = anotherDocument{p}
	p.lookAgain()

	for met := false; err == nil; met = true {
		var event *partial.Event
		event, err = p.advance(&want)
		switch {
		case errors.Is(err, errEnd) && !met && !p.position.lastSeen && p.revisit():
			err = nil
		case err != nil:
			err = p.missingErr(err)
		case event.Kind == partial.DocumentFailed:
			err = p.failAt(event.Document.Err, &want)
		case event.Document.Err != nil: // Its failure is the next event.
		case event.Kind == partial.DocumentGrew || event.Kind == partial.DocumentClosed:
			doc := event.Document
			var fault error
			if moment, found := fields.look(doc, event.Value); found {
				var value T // The paths have shown that it is the right document.
				value, fault = engine.Decode[T](moment.Root(), engine.AnyKeys)
				if fault == nil {
					p.hand(doc)
					p.position.putBack(*event)
					return value, nil
				}
			} else if event.Kind == partial.DocumentClosed {
				fault = fields.missing(doc)
			}
			if fault != nil {
				err = p.rejectAndFail(doc, fault, &want)
			}
		}
	}
	return zero, err
}
