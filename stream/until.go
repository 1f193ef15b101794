package stream

import "github.com/jsondrip/jsondrip/partial"

// Until reads until the values at all of the paths have closed, and returns the
// document as it stood at that moment. It holds no half-written string or number.
// If the document closes first, the error names the paths and is a
// [partial.ErrMissing].
//
// Until only looks ahead: the next call still gets all of the document. The stream
// may yet be cut, so be ready to undo what was started.
func Until[T any](r Reader, paths ...string) (T, error) {
	var zero T
	p := r.part()
	fields, err := newWatchlist(paths)
	if err != nil {
		return zero, err
	}
	for err == nil {
		var doc *partial.Document
		var snapshot partial.Value
		if p.cursor != nil && !p.lost && !p.orphan {
			doc, snapshot = p.cursor.Peek()
			p.caughtUp()
		}
		if doc == nil || doc.Err != nil || doc.Withdrawn() {
			err = p.passToDocument()
			continue
		}

		var fault error
		if moment, found := fields.look(doc, snapshot); found {
			var value T
			if value, fault = partial.Decode[T](moment.Root()); fault == nil {
				p.hand(doc)
				return value, nil
			}
		} else if doc.Open() {
			p.stream.read()
			continue
		} else {
			fault = fields.missing(doc)
			p.step(true)
		}
		err = p.refuse(doc, fault)
	}
	return zero, err
}

// passToDocument takes one event on the way to a good document.
func (p *Part) passToDocument() error {
	event, err := p.expectDocument()
	if err == nil && event.Kind == partial.DocumentFailed {
		return p.giveUp(event.Document.Err)
	}
	return err
}
