package relay

import (
	"github.com/jsondrip/jsondrip/relay/internal/feed"
)

// eventsVersion is in each snapshot. It changes when a page that knows only the
// old events would be misled by the new.
const eventsVersion = 1

// A writer writes this package's own events, which docs/relay-reference.md describes.
type writer struct {
	event
	ops []byte

	// Most patches are for the same document as the last, and so begin with the same bytes.
	patched   feed.Place
	patchHead []byte
}

// tell emits the events of an update. It is called once for each.
func (w *writer) tell(u *feed.Update, emit func(event []byte)) {
	if u.Restarted {
		w.begin("restart")
		w.Int("restarts", int64(u.View.Restarts))
		emit(w.done())
	}
	for _, from := range u.Withdrawals {
		w.begin("withdraw")
		w.addPlace(from)
		emit(w.done())
	}
	if u.ProseWithdrawn {
		emit(w.of("withdraw_prose"))
	}
	if u.HasText() {
		w.tellText("reasoning", &u.Reasoning, emit)
		w.tellText("text", &u.Raw, emit)
		w.tellText("prose", &u.Prose, emit)
	}
	for _, d := range u.Documents {
		w.tellPatch(d, emit)
	}
}

func (w *writer) tellText(kind string, t *feed.Text, emit func([]byte)) {
	if ready := t.Ready(); len(ready) > 0 {
		emit(w.of(kind, "text", string(ready)))
	}
}

func (w *writer) tellPatch(d *feed.Document, emit func([]byte)) {
	wasOpen, _ := d.Patches.Open()
	w.ops = d.NextPatch(emptied(w.ops))
	closed := d.Patches.Closed()
	if len(w.ops) == 0 && len(closed) == 0 && !d.Ended {
		return
	}
	w.beginPatch(d.Place)
	if !d.Told || d.Ended { // A call's id may come after its first arguments.
		w.addOrigin(d)
	}
	if len(w.ops) > 0 {
		w.Buf = append(append(w.Buf, `,"ops":`...), w.ops...)
	}
	if len(closed) > 0 {
		w.Open("closed", '[')
		for _, path := range closed {
			w.String("", path)
		}
		w.Close(']')
	}
	if path, ok := d.Patches.Open(); ok && (path != wasOpen || !d.Told) {
		w.String("open", path)
	}
	if d.Ended {
		w.addVerdict(d.Verdict)
	}
	d.Told = true
	emit(w.done())
}

func (w *writer) beginPatch(p feed.Place) {
	if p == w.patched && w.patchHead != nil {
		w.Buf = append(w.Buf[:0], w.patchHead...)
		return
	}
	w.begin("patch")
	w.addPlace(p)
	w.patched, w.patchHead = p, append(w.patchHead[:0], w.Buf...)
}

// snapshot returns the event that stands for all updates so far.
func (w *writer) snapshot(v *feed.View) []byte {
	w.begin("snapshot")
	w.Int("version", eventsVersion)
	w.Int("restarts", int64(v.Restarts))
	w.addText("reasoning", v.Reasoning)
	w.addText("text", v.Raw)
	w.addText("prose", v.Prose)
	w.Open("documents", '[')
	for _, d := range v.Documents {
		w.Open("", '{')
		w.addPlace(d.Place)
		w.addOrigin(d)
		if d.Sent.Kind() != 0 {
			w.Value("value", d.Sent)
		}
		if path, ok := d.Patches.Open(); ok {
			w.String("open", path)
		}
		if d.Ended {
			w.addVerdict(d.Verdict)
		}
		w.Close('}')
	}
	w.Close(']')
	return w.done()
}

func (w *writer) verdict(v feed.Verdict) []byte {
	w.begin("verdict")
	w.addVerdict(v)
	return w.done()
}

func (w *writer) addText(key string, text []byte) {
	if len(text) > 0 {
		w.String(key, string(text))
	}
}

func (w *writer) addPlace(p feed.Place) {
	w.Int("part", int64(p.Part))
	w.Int("index", int64(p.Index))
}

// addOrigin adds the choice and the call that a document belongs to.
func (w *writer) addOrigin(d *feed.Document) {
	if d.Choice != 0 {
		w.Int("choice", int64(d.Choice))
	}
	if d.Call != nil {
		w.Open("tool", '{')
		w.String("id", d.Call.ID)
		w.String("name", d.Call.Name)
		w.Close('}')
	}
}
