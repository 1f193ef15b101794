package output

import (
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A view shows documents while they grow, one after another.
type view interface {
	// grow shows a newer snapshot. The earlier one is absent for a new document.
	grow(p *stream.Part, earlier, snapshot partial.Value)

	// end follows the last snapshot of a document, whether or not it closed.
	end()

	// withdraw says that documents which were shown have been taken back.
	withdraw()

	finish(*stream.Result)
}

// A follower is a printer that feeds a view. The deltas of parallel tool calls
// interleave, so a document waits until those that began before it have ended.
type follower struct {
	*reporter
	view  view
	queue []*followed
	open  map[*stream.Part]*followed
}

type followed struct {
	part          *stream.Part
	doc           *partial.Document
	shown, latest partial.Value
	changed, done bool
}

func newFollower(r *reporter, v view) printer {
	return &follower{reporter: r, view: v, open: map[*stream.Part]*followed{}}
}

func (f *follower) event(e *stream.Event) {
	switch e.Kind {
	case partial.DocumentOpened:
		next := &followed{part: e.Part, doc: e.Document}
		f.open[e.Part] = next
		f.queue = append(f.queue, next)
	case partial.DocumentGrew, partial.DocumentClosed, partial.DocumentFailed:
		d := f.open[e.Part]
		d.latest, d.changed, d.done = e.Value, true, e.Kind != partial.DocumentGrew
		f.advance()
	case partial.Withdrawn:
		// A document that is withdrawn while it is open may never report its end.
		if d := f.open[e.Part]; d != nil && d.doc.Index >= e.Document.Index {
			d.done = true
			f.advance()
		}
		if f.hasPrinted(e.Part, e.Document.Index) && len(f.queue) == 0 {
			f.view.withdraw()
		}
	}
}

func (f *follower) advance() {
	for len(f.queue) > 0 {
		d := f.queue[0]
		if d.changed && d.latest.Kind() != 0 && !d.doc.Withdrawn() {
			f.printed(d.part, d.doc.Index)
			f.view.grow(d.part, d.shown, d.latest)
			d.shown, d.changed = d.latest, false
		}
		if !d.done {
			return
		}
		if d.shown.Kind() != 0 {
			f.view.end()
		}
		f.queue[0] = nil
		f.queue = f.queue[1:]
	}
}

func (f *follower) finish(result *stream.Result) {
	// A call that turned out to be the provider's never reports its end.
	for _, d := range f.queue {
		d.done = true
	}
	f.advance()
	f.view.finish(result)
}
