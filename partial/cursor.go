package partial

// Only the events of whole documents, prose and repairs are queued. Those of values are read
// off the tape when they are asked for, so they cost nothing to a caller who leaps over them.
// Each queued event holds the snapshot of its moment, which puts the two kinds in order.

// A Cursor reads a parser's events in order. It holds on to the documents whose
// events it has not yet returned, and no others.
type Cursor struct {
	parser *parser
	queue  []Event
	head   int // the index in queue of the next event

	doc  *Document // the document that the cursor is in, or nil
	seen edge      // how much of it has been reported

	releasedBytes int // of the documents that it has left behind, for Held
}

func (p *parser) Listen() {
	if p.cursor == nil {
		p.cursor = &Cursor{parser: p}
		if p.kit != nil {
			p.cursor.queue = p.kit.queue[:0]
		}
		p.builder.reportRepairs = true
	}
}

// leaveKit moves the events that still wait out of the parser's kit, which another text will use.
func (c *Cursor) leaveKit() {
	room := c.parser.kit.queue[:]
	if cap(c.queue) <= len(room) {
		c.queue, c.head = append([]Event(nil), c.queue[c.head:]...), 0
	}
	clear(room)
}

// push queues an event. It reuses the room of the events already returned, if that is
// half of a full queue.
func (c *Cursor) push(event Event) {
	if c.head > 0 && c.head >= len(c.queue)/2 && len(c.queue) == cap(c.queue) {
		kept := copy(c.queue, c.queue[c.head:])
		clear(c.queue[kept:])
		c.queue, c.head = c.queue[:kept], 0
	}
	c.queue = append(c.queue, event)
}

// pop returns the next queued event, and follows it into or out of a document.
func (c *Cursor) pop(event *Event) bool {
	if c.head == len(c.queue) {
		return false
	}
	*event, c.queue[c.head] = c.queue[c.head], Event{}
	c.head++
	if c.head == len(c.queue) {
		c.queue, c.head = c.queue[:0], 0
	}
	switch event.Kind {
	case DocumentOpened:
		c.doc, c.seen, c.releasedBytes = event.Document, edge{open: none}, event.Document.heldBefore
	case DocumentClosed, DocumentFailed:
		c.doc = nil
	}
	return true
}

// Next returns the next event, or false if the text so far has no more.
func (c *Cursor) Next() (event Event, ok bool) {
	ok = c.next(&event)
	return event, ok
}

// Leap is like [Cursor.Next], but passes over an open document's repairs and events
// of values. In their place it returns one [DocumentGrew] with the newest snapshot,
// unless the document has closed since.
func (c *Cursor) Leap() (event Event, ok bool) {
	ok = c.leap(&event)
	return event, ok
}

// next returns an event from the tape, unless the tape has none before the next queued one.
func (c *Cursor) next(event *Event) bool {
	if c.doc != nil {
		ahead := c.latest(c.doc)
		if c.head < len(c.queue) && c.queue[c.head].Value.nodes <= ahead.nodes {
			ahead = c.queue[c.head].Value
		}
		if ahead.tape != nil && ahead.edge != c.seen {
			c.seen.step(ahead, c.doc, event)
			return true
		}
	}
	return c.pop(event)
}

func (c *Cursor) leap(event *Event) bool {
	for c.doc != nil && c.head < len(c.queue) && c.queue[c.head].Kind == Repaired {
		c.pop(new(Event))
	}
	if c.doc != nil && (c.head == len(c.queue) || c.doc.Err != nil) {
		if ahead := c.latest(c.doc); ahead.tape != nil && ahead.edge != c.seen {
			c.seen = ahead.edge
			event.set(DocumentGrew, c.doc, ahead, "")
			return true
		}
	}
	return c.pop(event)
}

func (p *parser) Step(leap bool, event *Event) bool {
	c, b := p.cursor, &p.builder
	switch queued := c.head < len(c.queue); {
	case !queued && (c.doc == nil || c.seen.nodes == b.nodes && c.seen.open == b.open && c.seen.text == b.text):
		return false
	case !leap:
		return c.next(event)
	case queued || c.doc != p.doc:
		return c.leap(event)
	}
	// Most deltas only extend the open document, so that case is written out.
	now := Value{tape: b.tape, edge: edge{b.nodes, b.open, b.text}}
	c.seen = now.edge
	event.set(DocumentGrew, c.doc, now, "")
	return true
}

func (p *parser) Growth() (snapshot Value, onlyNews bool) {
	c, b := p.cursor, &p.builder
	if c.head < len(c.queue) || c.doc != p.doc || c.doc == nil {
		return Value{}, false
	}
	if c.seen.nodes == b.nodes && c.seen.open == b.open && c.seen.text == b.text {
		return Value{}, true
	}
	c.seen = edge{b.nodes, b.open, b.text}
	return Value{tape: b.tape, edge: edge{b.nodes, b.open, b.text}}, true
}

func (p *parser) Peek() (*Document, Value) {
	c := p.cursor
	if c.doc == nil {
		return nil, Value{}
	}
	return c.doc, c.latest(c.doc)
}

// latest returns the newest snapshot of a document, which may have ended.
func (c *Cursor) latest(doc *Document) Value {
	if doc == c.parser.doc {
		return c.parser.builder.snapshot()
	}
	return doc.Value
}
