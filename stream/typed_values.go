package stream

import (
	"errors"
	"iter"
	"reflect"
	"strings"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// These are the typed calls that give something of a document while it is still open. Each of
// them makes a subscription and runs a driver.

// Each yields the values that match a pattern, such as /items/*, as each closes.
// A value that does not fit T, or a bad document, ends the loop with its error.
// If no document has the path before the first *, not even as an empty list or
// null, the loop ends with a [partial.ErrMissing].
//
// Each pattern has its own place in a document. So Each yields every match even after
// another call has read past some, and a second loop goes on where the first stopped.
//
// The empty pattern yields whole documents. One bad document does not end that
// loop: the others are yielded, and the verdict comes last.
func Each[T any](r Reader, pattern string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		d := search(r, byEach, valuesAt(pattern, yielding(yield)))
		d.skipsBad = pattern == ""
		yieldErr(yield, d.run())
	}
}

// Text yields the pieces of the string at a path, as they arrive. If the path is
// a pattern, the pieces of one match follow those of another. A value there that
// is neither a string nor null ends the loop with an error, as a missing one does
// in [Each].
func Text(r Reader, path string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		yieldErr(yield, search(r, byText, textAt(path, yielding(yield))).run())
	}
}

// search returns the driver of an iterator over a path. Unlike a handler's, that is required.
func search(r Reader, kind queryKind, sub subscription) *driver {
	sub.required = true
	d := drive(r, query{kind: kind}, sub)
	d.missesNothing = true
	return d
}

// valuesAt is the subscription of [Each] and [OnValue].
func valuesAt[T any](pattern string, give func(*Part, T) error) subscription {
	sub := subscription{unit: closedValues, path: pattern, accepts: shown, root: rootOf(pattern)}
	if pattern == "" {
		sub = subscription{unit: closedDocuments, accepts: searched, leaves: shown, root: reflect.TypeFor[T](), onlyRoot: true}
	}
	sub.receive = func(p *Part, event *partial.Event) (fault, err error) {
		value, fault := partial.Decode[T](event.Value)
		if fault != nil {
			return fault, nil
		}
		p.cursor.markDelivered(event.Document)
		return nil, give(p, value)
	}
	return sub
}

// textAt is the subscription of [Text] and [OnText].
func textAt(path string, give func(*Part, string) error) subscription {
	return stringsAt(path, func(p *Part, event *partial.Event) (fault, err error) {
		if event.Kind != partial.StringGrew {
			return checkText(event), nil
		}
		p.cursor.markDelivered(event.Document)
		return nil, give(p, event.Text)
	})
}

func stringsAt(path string, receive func(*Part, *partial.Event) (fault, err error)) subscription {
	return subscription{unit: growingValues, path: path, accepts: shown, root: rootOf(path), receive: receive}
}

// checkText returns a fault if the event begins a value that is neither a string nor null.
func checkText(event *partial.Event) error {
	kind := event.Value.Kind()
	begins := event.Kind == partial.ValueOpened || event.Kind == partial.ValueClosed && kind < partial.String
	if !begins || kind == partial.String {
		return nil
	}
	_, fault := partial.Decode[string](event.Value)
	return fault
}

// rootOf returns a type that stands for the kind of root which a pattern can match, if that is
// a kind that would otherwise be taken for prose: a string, or a short list.
func rootOf(pattern string) reflect.Type {
	switch {
	case pattern == "":
		return reflect.TypeFor[string]()
	case len(pattern) > 1 && strings.IndexByte("*0123456789", pattern[1]) >= 0:
		return reflect.TypeFor[[]any]()
	}
	return nil
}

// Snapshots yields the open document after each delta that changed it, and once
// more when it closes. A bad document ends the loop with its error.
func Snapshots(r Reader) iter.Seq2[partial.Value, error] {
	return func(yield func(partial.Value, error) bool) {
		yieldErr(yield, eachSnapshot(r, nil, func(p *Part, event *partial.Event) (fault, err error) {
			p.cursor.markDelivered(event.Document)
			return nil, stopUnless(yield(event.Value, nil))
		}))
	}
}

// Into is [Snapshots] that first brings *dst up to date, in place and at the cost
// of only what the delta added. The snapshot's State tells a field that is absent
// from one that is zero or still growing. If a second document begins, *dst is zeroed
// for it.
//
// The loop may read all of *dst, and change the values that have closed. What it
// changes in a value that is still open may be overwritten or lost. Hand other
// goroutines the snapshot, and not *dst.
func Into[T any](r Reader, dst *T) iter.Seq2[partial.Value, error] {
	return func(yield func(partial.Value, error) bool) {
		if dst == nil {
			yieldErr(yield, errors.New("stream.Into needs a pointer that is not nil"))
			return
		}
		var open struct {
			doc     *partial.Document
			decoder *partial.Decoder
		}
		err := eachSnapshot(r, reflect.TypeFor[T](), func(p *Part, event *partial.Event) (fault, err error) {
			if event.Document != open.doc {
				if open.doc != nil {
					var zero T
					*dst = zero
					engine.Recycle(open.decoder)
				}
				open.doc, open.decoder = event.Document, partial.NewDecoder(dst)
			}
			if fault := open.decoder.Update(event.Value); fault != nil {
				return fault, nil
			}
			p.cursor.markDelivered(event.Document)
			return nil, stopUnless(yield(event.Value, nil))
		})
		engine.Recycle(open.decoder)
		yieldErr(yield, err)
	}
}

func eachSnapshot(r Reader, root reflect.Type, receive func(*Part, *partial.Event) (fault, err error)) error {
	sub := subscription{unit: snapshots, accepts: searched, leaves: shown, root: root, onlyRoot: true, receive: receive}
	return drive(r, query{kind: bySnapshots}, sub).run()
}

// Until reads until the values at all of the paths have closed, and returns the
// document as it stood at that moment. It holds no half-written string or number.
// If the document closes first, the error names the paths and is a
// [partial.ErrMissing].
//
// Until only looks ahead: the next call still gets all of the document. The stream
// may yet be cut, so be ready to undo what was started.
func Until[T any](r Reader, paths ...string) (value T, err error) {
	if len(paths) == 0 {
		return value, errors.New("stream.Until needs a path to wait for; Next waits for a whole document")
	}
	var d *driver
	closedFirst := func(_ *Part, event *partial.Event) (fault, err error) {
		var missing []string
		for _, sub := range d.paths {
			if sub.found != event.Document {
				missing = append(missing, sub.path)
			}
		}
		return missingFrom(event.Document, missing...), nil
	}
	pathClosed := func(p *Part, event *partial.Event) (fault, err error) {
		doc := event.Document
		if d.waiting > 0 || doc.Err != nil { // The failure of a document comes after its values.
			return nil, nil
		}
		// The paths show that this is the right document, so it need not have a key of T.
		value, fault = engine.Decode[T](event.Value.Root(), engine.AnyKeys)
		if fault != nil {
			d.leave(doc)
			return fault, nil
		}
		p.cursor.markDelivered(doc)
		return nil, errStop
	}

	d = drive(r, query{}, subscription{
		unit: closedDocuments, accepts: searched, leaves: shown, root: reflect.TypeFor[T](), onlyRoot: true, receive: closedFirst,
	})
	for _, path := range paths {
		d.subscribe(subscription{unit: closedValues, path: path, once: true, accepts: searched, receive: pathClosed})
	}
	d.atEnd = d.part.missingDocument
	err = d.run()
	return value, err
}
