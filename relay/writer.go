package relay

// eventsVersion is in each snapshot. It changes when a page that knows only the
// old events would be misled by the new.
const eventsVersion = 1

// A writer writes this package's own events, which docs/relay.md describes.
type writer struct {
	event
	ops []byte
}

// tell emits the events of an update. It is called once for each.
func (w *writer) tell(c *update, emit func(event []byte)) {
	if c.restarted {
		w.begin("restart")
		w.Int("restarts", int64(c.view.restarts))
		emit(w.done())
	}
	for _, from := range c.withdrawals {
		w.begin("withdraw")
		w.addPlace(from)
		emit(w.done())
	}
	if c.proseWithdrawn {
		emit(w.of("withdraw_prose"))
	}
	if c.hasText() {
		w.tellText("reasoning", &c.reasoning, emit)
		w.tellText("text", &c.raw, emit)
		w.tellText("prose", &c.prose, emit)
	}
	for _, d := range c.documents {
		w.tellPatch(d, emit)
	}
}

func (w *writer) tellText(kind string, t *text, emit func([]byte)) {
	if ready := t.ready(); len(ready) > 0 {
		emit(w.of(kind, "text", string(ready)))
	}
}

func (w *writer) tellPatch(d *document, emit func([]byte)) {
	wasOpen, _ := d.patches.Open()
	w.ops = d.nextPatch(emptied(w.ops))
	closed := d.patches.Closed()
	if len(w.ops) == 0 && len(closed) == 0 && !d.ended {
		return
	}
	w.begin("patch")
	w.addPlace(d.place)
	if !d.told || d.ended { // A call's id may come after its first arguments.
		w.addOrigin(d)
	}
	if len(w.ops) > 0 {
		w.Raw("ops", w.ops)
	}
	if len(closed) > 0 {
		w.Open("closed", '[')
		for _, path := range closed {
			w.String("", path)
		}
		w.Close(']')
	}
	if path, ok := d.patches.Open(); ok && (path != wasOpen || !d.told) {
		w.String("open", path)
	}
	if d.ended {
		w.addVerdict(d.verdict)
	}
	d.told = true
	emit(w.done())
}

func (w *writer) snapshot(v *view) []byte {
	w.begin("snapshot")
	w.Int("version", eventsVersion)
	w.Int("restarts", int64(v.restarts))
	w.addText("reasoning", v.reasoning)
	w.addText("text", v.raw)
	w.addText("prose", v.prose)
	w.Open("documents", '[')
	for _, d := range v.documents {
		w.Open("", '{')
		w.addPlace(d.place)
		w.addOrigin(d)
		if d.sent.Kind() != 0 {
			w.Value("value", d.sent)
		}
		if path, ok := d.patches.Open(); ok {
			w.String("open", path)
		}
		if d.ended {
			w.addVerdict(d.verdict)
		}
		w.Close('}')
	}
	w.Close(']')
	return w.done()
}

func (w *writer) verdict(v verdict) []byte {
	w.begin("verdict")
	w.addVerdict(v)
	return w.done()
}

func (w *writer) addText(key string, text []byte) {
	if len(text) > 0 {
		w.String(key, string(text))
	}
}

func (w *writer) addPlace(p place) {
	w.Int("part", int64(p.part))
	w.Int("index", int64(p.index))
}

func (w *writer) addOrigin(d *document) {
	if d.choice != 0 {
		w.Int("choice", int64(d.choice))
	}
	if d.call != nil {
		w.Open("tool", '{')
		w.String("id", d.call.ID)
		w.String("name", d.call.Name)
		w.Close('}')
	}
}
