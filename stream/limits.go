package stream

import (
	"time"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
)

// All parts of an attempt share one budget of memory. Raw text is counted as it comes. A parser
// is weighed after every few thousand bytes, because weighing it for each delta would be slow.

// The limits that apply unless an option changes them.
const (
	DefaultMaxMemory   = 256 << 20
	DefaultMaxText     = 64 << 20
	DefaultMaxParts    = 10_000
	DefaultMaxSpace    = 64 << 10
	DefaultIdleTimeout = 15 * time.Minute
)

// The codes that a [partial.LimitError] has for this package's limits.
const (
	LimitMemory  partial.Limit = "memory held by the stream in bytes"
	LimitText    partial.Limit = "size of the kept text in bytes"
	LimitParts   partial.Limit = "number of parts"
	LimitChoices partial.Limit = "number of choices"
	LimitSpace   partial.Limit = "run of white space in bytes"
)

// MaxMemory limits the bytes that the stream holds, over all of its parts: text,
// values, documents, repairs, the ids and names of calls, and events that no call has
// taken. What a source of package sse keeps of the calls counts too. A document that the
// caller has read past no longer counts. Go values that are decoded from the stream are the
// caller's memory, and do not count. The default is 256 MiB.
func MaxMemory(n int) Option {
	return setting(func(c *config) { c.maxMemory = engine.Limit(n, DefaultMaxMemory) })
}

// MaxText limits how much of that memory is the model's raw text: what is kept, and
// the text of a part that waits while calls read another. The default is 64 MiB.
func MaxText(n int) Option {
	return setting(func(c *config) { c.maxText = engine.Limit(n, DefaultMaxText) })
}

// MaxParts limits the number of parts, and of choices. The default is 10,000.
func MaxParts(n int) Option {
	return setting(func(c *config) { c.maxParts = engine.Limit(n, DefaultMaxParts) })
}

// MaxSpace limits a run of spaces, tabs and line breaks in a part. It stops a model
// that is stuck writing them, as happens in JSON mode. The default is 64 KiB.
func MaxSpace(n int) Option {
	return setting(func(c *config) { c.maxSpace = engine.Limit(n, DefaultMaxSpace) })
}

// IdleTimeout limits the wait for each delta. Keep-alives do not count as deltas, and
// the caller's own time does not count as waiting. A response that passes the limit is
// cut, with [ErrIdle] as the cause. It takes a source that is an [Interrupter].
//
// The default is 15 minutes, since a model may reason in silence. 0 is no limit.
func IdleTimeout(d time.Duration) Option { return setting(func(c *config) { c.idleTimeout = d }) }

// weighEvery is how many bytes a parser may read before its memory is counted again.
const weighEvery = 2048

// A budget is what an attempt holds, in bytes.
type budget struct {
	text  int // raw text
	other int // what the parsers hold, the ids and names of calls, and the message to send back
}

// A weight is one part's share of the budget.
type weight struct {
	parsed    int // what the part's parser held when it was last weighed
	unweighed int // bytes parsed since then

	// Text that is not kept counts only while its events wait for a call.
	newest, unread int // bytes of the last delta, and of those before it

	space int // the length of the run of white space that ends the text
	room  int // how many more bytes it can take with no check of a limit
}

// keep counts the text that the part holds on to, and stores it if it is kept raw.
func (p *Part) keep(text string) error {
	c, b := &p.stream.config, &p.attempt.budget
	raw := c.keep || p.Kind >= RefusalPart
	switch {
	case raw:
		b.text += len(text)
	case p.Kind == TextPart:
		p.countUnread(len(text))
	}
	if c.keepMessages {
		b.other += len(text) // The source keeps a copy.
	}
	if b.text > c.maxText {
		return &partial.LimitError{Limit: LimitText, Max: c.maxText}
	}
	if err := p.attempt.hold(0); err != nil {
		return err
	}
	if raw {
		p.appendRaw(text)
	}
	return nil
}

// appendRaw adds to the raw text. Growing it by hand makes its room double, where append would
// start at 8 bytes, and add only a quarter to a long text.
func (c *content) appendRaw(text string) {
	const leastRoom = 256
	if c.raw.Len()+len(text) > c.raw.Cap() {
		c.raw.Grow(max(len(text), leastRoom))
	}
	c.raw.WriteString(text)
}

// countUnread counts the last delta as unread, now that one of this size follows it.
func (c *content) countUnread(size int) {
	w := &c.weight
	c.attempt.budget.text += w.newest
	w.unread += w.newest
	w.newest = size
}

// findRoom works out how much more the part's parser can take with no check of a limit. That is
// none while some of a call's text is held back from the parser.
func (p *Part) findRoom() {
	c, b, w := &p.stream.config, p.attempt.budget, &p.weight
	if args := p.arguments; args != nil && (args.fed == 0 || args.fed < p.raw.Len()) {
		w.room = 0
		return
	}
	text := b.text + w.newest
	memory := (c.maxMemory - text - b.other) / 2 // A byte counts twice if the source keeps a copy.
	w.room = min(weighEvery-w.unweighed, c.maxSpace-w.space, c.maxText-text, memory)
}

// caughtUp says that a call has seen all of the part's text so far.
func (c *content) caughtUp() {
	c.attempt.budget.text -= c.weight.unread
	c.weight.unread, c.weight.newest = 0, 0
}

// weigh brings the budget up to date with the part's parser.
func (c *content) weigh() {
	if c.parser != nil {
		held := c.parser.Held()
		c.attempt.budget.other += held - c.weight.parsed
		c.weight.parsed, c.weight.unweighed, c.weight.room = held, 0, 0
	}
}

func (p *Part) checkMemory() error {
	p.weigh()
	return p.attempt.hold(0)
}

// hold counts more bytes that the attempt holds, and checks the limit on memory.
func (a *attempt) hold(size int) error {
	a.budget.other += size
	if memory := &a.stream.memory; !memory.Fits(sources.ByStream, a.budget.text+a.budget.other) {
		return &partial.LimitError{Limit: LimitMemory, Max: memory.Limit}
	}
	return nil
}

// allowSpace returns how many bytes of text come before a run of white space passes
// its limit.
func (p *Part) allowSpace(text string) int {
	run, limit := p.weight.space, p.stream.config.maxSpace
	start := 0
	if run+len(text) <= limit {
		// No run can be too long yet, so only the one at the end matters.
		start = len(text)
		for start > 0 && isSpace(text[start-1]) {
			start--
		}
		if start > 0 {
			run = 0
		}
	}
	for i := start; i < len(text); i++ {
		switch {
		case !isSpace(text[i]):
			run = 0
		case run == limit:
			return i
		default:
			run++
		}
	}
	p.weight.space = run
	return len(text)
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }
