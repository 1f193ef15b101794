package sse

// Nearly every event of a stream is the one before it with another piece of text. This file
// is a cache of such events. It knows no format and no key, and to turn it off changes no result.
//
// An event that sent one piece of text and did nothing else leaves a pattern: its bytes, with
// holes for the text and for the values that the reader did not look at. Bytes that match the
// pattern would make the reader do the same again, so their text goes straight to the same
// target. Any other event takes the whole way, through go-sse, the index and the reader.
//
// A reader may act differently the first time that it meets a shape, so a pattern is trusted
// only once two of its events have taken the whole way. Any other event that takes that way may
// change what the reader does next, so it costs every pattern some of its trust.

import (
	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

const (
	maxRepeats      = 4 // how many calls or choices may take turns
	readingsToTrust = 2

	// Making patterns is a waste on events that never repeat. So once maxMisses events in a row
	// have brought no trusted pattern, the cache rests for the remainder of a cycle.
	maxMisses = 16
	missCycle = 96
)

// A repeatCache holds the latest shapes of event that only sent text.
type repeatCache struct {
	repeats []repeat
	next    int             // where the next new repeat goes
	misses  int             // events since a pattern last became trusted, in this cycle
	spare   payload.Pattern // the memory for the next event's pattern
	matcher payload.Matcher

	body *framing.Body // nil unless the feed is a body of text
	off  bool          // see [abilities.DisableCache]
}

// A repeat is one shape of event, and where its text goes.
type repeat struct {
	pattern   payload.Pattern
	eventType string
	bare      bool
	target    emit.Target

	readings int             // how many of its events have taken the whole way, less the trust that it has lost
	inBody   payload.Pattern // the pattern in its envelope, or zero if that is not known
}

func (r *repeat) isTrusted() bool { return r.readings >= readingsToTrust && r.target.IsSteady() }

// replayBytes takes the body's next event if it is a repeat that has all arrived.
func (c *repeatCache) replayBytes(out *emit.Output) bool {
	if c.body == nil || len(c.repeats) == 0 {
		return false
	}
	data := c.body.Peek()
	for i := range c.repeats {
		r := &c.repeats[i]
		if !r.isTrusted() {
			continue
		}
		if text, size := c.matcher.Match(&r.inBody, data); emit.IsWholeText(text) {
			c.body.Skip(size)
			out.Write(&r.target, text)
			return true
		}
	}
	return false
}

// replayEvent takes an event if it is a repeat. It serves the feeds that have no body of text,
// and the events that came in pieces or with other lines.
func (c *repeatCache) replayEvent(e *framing.Event, out *emit.Output) bool {
	for i := range c.repeats {
		r := &c.repeats[i]
		if !r.isTrusted() || r.eventType != e.Type || r.bare != e.Bare {
			continue
		}
		if text, size := c.matcher.Match(&r.pattern, []byte(e.Data)); emit.IsWholeText(text) && size == len(e.Data) {
			out.Write(&r.target, text)
			return true
		}
	}
	return false
}

// learn notes an event that has taken the whole way. The index and the output still hold
// what the reader made of it.
func (c *repeatCache) learn(e *framing.Event, index *payload.Index, out *emit.Output) {
	target, text, onlyText := out.OnlyText()
	c.misses = (c.misses + 1) % missCycle
	if c.off || c.misses > maxMisses || !onlyText || !index.MakePattern(&c.spare, text) {
		c.lowerTrust(0)
		return
	}
	r := c.place(e, target)
	if r.readings == 0 {
		c.lowerTrust(readingsToTrust - 1)
	}
	r.readings++
	if r.readings < readingsToTrust {
		return
	}
	c.misses = 0
	index.Release() // The stream may not need it again for a long time.
	if c.body != nil {
		if head, tail, ok := c.body.Envelope(e); ok {
			r.inBody = r.pattern.Wrap(head, tail)
		}
	}
}

// lowerTrust leaves every pattern with at most this many readings.
func (c *repeatCache) lowerTrust(readings int) {
	for i := range c.repeats {
		c.repeats[i].readings = min(c.repeats[i].readings, readings)
	}
}

// place returns the repeat that has the spare pattern's shape. If there is none, it adds one.
func (c *repeatCache) place(e *framing.Event, target emit.Target) *repeat {
	for i := range c.repeats {
		r := &c.repeats[i]
		if r.target == target && r.eventType == e.Type && r.bare == e.Bare && r.pattern.Join(&c.spare) {
			return r
		}
	}
	if len(c.repeats) < maxRepeats {
		c.repeats = append(c.repeats, repeat{})
	}
	r := &c.repeats[c.next]
	c.next = (c.next + 1) % maxRepeats
	*r, c.spare = repeat{pattern: c.spare, eventType: e.Type, bare: e.Bare, target: target}, r.pattern
	return r
}
