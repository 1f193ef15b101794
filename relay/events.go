package relay

import (
	"strconv"

	"github.com/jsondrip/jsondrip/internal/display"
)

// eventsVersion is in each snapshot. It changes when a page that knows only the
// old events would be misled by the new.
const eventsVersion = 1

// A writer spells the events that docs/relay.md describes.
type writer struct {
	*config
	ops, event []byte
}

// events returns those that tell the changes. It is called once for them.
func (w *writer) events(c *changes) (events []string) {
	add := func(event []byte) { w.event, events = event, append(events, string(append(event, '}'))) }
	if c.restarted {
		add(appendInt(w.begin("restart"), "restarts", c.restarts))
	}
	for _, from := range c.withdrawals {
		add(appendInt(appendInt(w.begin("withdraw"), "part", from.part), "index", from.index))
	}
	if text := wholeCharacters(c.reasoning); len(text) > 0 {
		add(appendString(w.begin("reasoning"), "text", string(text)))
	}
	if text := wholeCharacters(c.text); len(text) > 0 {
		add(appendString(w.begin("text"), "text", string(text)))
	}
	for _, d := range c.documents {
		if event := w.patch(d); event != nil {
			add(event)
		}
	}
	return events
}

func (w *writer) begin(kind string) []byte {
	return append(append(append(w.event[:0], `{"type":"`...), kind...), '"')
}

// patch returns a document's event, unclosed, or nil if there is nothing to say.
func (w *writer) patch(d *document) []byte {
	was, _ := d.patches.Open()
	w.ops = d.nextPatch(w.ops)
	closed := d.patches.Closed()
	if len(w.ops) == 0 && len(closed) == 0 && !d.ended {
		return nil
	}
	event := appendInt(appendInt(w.begin("patch"), "part", d.part), "index", d.index)
	if !d.told || d.ended { // A call's name may come after its first arguments.
		event = appendOrigin(event, d)
	}
	if len(w.ops) > 0 {
		event = append(appendKey(event, "ops"), w.ops...)
	}
	if len(closed) > 0 {
		event = append(appendKey(event, "closed"), '[')
		for _, path := range closed {
			event = append(display.AppendJSON(event, path), ',')
		}
		event[len(event)-1] = ']'
	}
	if path, ok := d.patches.Open(); ok && (path != was || !d.told) {
		event = appendString(event, "open", path)
	}
	if d.told = true; d.ended {
		event = w.appendOutcome(event, d.err)
	}
	return event
}

// A view is all that a page has been told, as a snapshot tells it.
type view struct {
	documents       []*document
	text, reasoning []byte
	restarts        int
	listed          map[*document]bool // those in documents that may change again
}

// follow takes in changes that have just been told.
func (v *view) follow(c *changes) {
	if c.restarted || v.listed == nil {
		*v = view{restarts: c.restarts, listed: map[*document]bool{}}
	}
	for _, from := range c.withdrawals {
		v.documents = from.withdraw(v.documents)
	}
	for _, d := range c.documents {
		if d.told && !v.listed[d] {
			v.documents, v.listed[d] = append(v.documents, d), true
		}
		if d.ended {
			delete(v.listed, d)
		}
	}
	v.text, v.reasoning = append(v.text, wholeCharacters(c.text)...), append(v.reasoning, wholeCharacters(c.reasoning)...)
}

func (w *writer) snapshot(v *view) string {
	event := appendInt(appendInt(w.begin("snapshot"), "version", eventsVersion), "restarts", v.restarts)
	if len(v.reasoning) > 0 {
		event = appendString(event, "reasoning", string(v.reasoning))
	}
	if len(v.text) > 0 {
		event = appendString(event, "text", string(v.text))
	}
	event = append(appendKey(event, "documents"), '[')
	for i, d := range v.documents {
		if i > 0 {
			event = append(event, ',')
		}
		event = strconv.AppendInt(append(event, `{"part":`...), int64(d.part), 10)
		event = appendOrigin(appendInt(event, "index", d.index), d)
		if d.sent.Kind() != 0 {
			event = d.sent.AppendJSON(appendKey(event, "value"))
		}
		if path, ok := d.patches.Open(); ok {
			event = appendString(event, "open", path)
		}
		if d.ended {
			event = w.appendOutcome(event, d.err)
		}
		event = append(event, '}')
	}
	return string(append(event, "]}"...))
}

func (w *writer) verdict(err error) string {
	return string(append(w.appendOutcome(w.begin("verdict"), err), '}'))
}

func (w *writer) appendOutcome(event []byte, err error) []byte {
	told := w.describe(err)
	if event = appendString(event, "outcome", told.outcome.String()); err != nil {
		event = appendString(event, "message", told.message)
	}
	if told.located {
		event = appendString(event, "path", told.path)
	}
	return event
}

func appendOrigin(event []byte, d *document) []byte {
	if d.choice != 0 {
		event = appendInt(event, "choice", d.choice)
	}
	if d.call != nil {
		event = display.AppendJSON(append(appendKey(event, "tool"), `{"id":`...), d.call.ID)
		event = append(appendString(event, "name", d.call.Name), '}')
	}
	return event
}

// appendKey begins a member of an object that already has one.
func appendKey(object []byte, key string) []byte {
	return append(append(append(object, `,"`...), key...), `":`...)
}

func appendString(object []byte, key, value string) []byte {
	return display.AppendJSON(appendKey(object, key), value)
}

func appendInt(object []byte, key string, value int) []byte {
	return strconv.AppendInt(appendKey(object, key), int64(value), 10)
}
