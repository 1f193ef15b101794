package stream

import (
	"iter"

	"github.com/jsondrip/jsondrip/partial"
)

// Each yields the values that match a pattern, such as /items/*, as each closes.
// A value that does not fit T, or a bad document, ends the loop with its error.
// If no document has the path before the first *, not even as an empty list or
// null, the loop ends with a [partial.ErrMissing].
//
// The empty pattern yields whole documents. One bad document does not end that
// loop: the others are yielded, and the verdict comes last.
func Each[T any](r Reader, pattern string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		p := r.part()
		if pattern == "" {
			p.admit(partial.RootsOf[T]())
			finishWith(yield, p.eachDocument(func(doc *partial.Document) bool {
				value, err := partial.Decode[T](doc.Value)
				if err != nil {
					p.reject(doc, err)
					return true
				}
				p.hand(doc)
				return yield(value, nil)
			}, nil))
			return
		}
		finishWith(yield, p.eachMatch(pattern, partial.ValueClosed, func(event *partial.Event) (bool, error) {
			value, err := partial.Decode[T](event.Value)
			if err != nil {
				return false, err
			}
			p.hand(event.Document)
			return yield(value, nil), nil
		}))
	}
}

// Text yields the pieces of the string at a path, as they arrive. If the path is
// a pattern, the pieces of one match follow those of another. A value there that
// is neither a string nor null ends the loop with an error, as a missing one does
// in [Each].
func Text(r Reader, path string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		p := r.part()
		finishWith(yield, p.eachMatch(path, "", func(event *partial.Event) (bool, error) {
			if event.Kind == partial.StringGrew {
				p.hand(event.Document)
				return yield(event.Text, nil), nil
			}
			if event.Kind == partial.ValueOpened || event.Kind == partial.ValueClosed && event.Value.Kind() < partial.String {
				_, err := partial.Decode[string](event.Value)
				return true, err
			}
			return true, nil
		}))
	}
}

// finishWith yields the error that ends a loop, if there is one.
func finishWith[T any](yield func(T, error) bool, err error) {
	if err != nil {
		var zero T
		yield(zero, err)
	}
}

// eachDocument visits the documents that close, and if grew is not nil, their
// snapshots before that. It returns nil if either function stops it.
func (p *Part) eachDocument(closed func(*partial.Document) bool, grew func(*partial.Event) bool) error {
	for {
		switch event, err := p.advance(true); {
		case err != nil:
			return p.ending(err)
		case event.Kind == partial.DocumentClosed && !closed(event.Document):
			return nil
		case event.Kind == partial.DocumentGrew && grew != nil && !grew(event):
			return nil
		}
	}
}
