package sse

import (
	"io"
	"iter"
	"math"

	gosse "github.com/tmaxmax/go-sse"
)

// An eventParser turns go-sse's reader inside out: it is given whole events, and
// parses them all before it returns. The parser runs as a coroutine that pauses
// when it wants more, so a batch costs one switch, and no read of the body ever
// happens on another goroutine.
type eventParser struct {
	resume func() (struct{}, bool)
	stop   func()
	pause  func(struct{}) bool

	input  []byte
	events []Event
	taken  int
}

func (p *eventParser) parse(events []byte) {
	if p.resume == nil {
		p.resume, p.stop = iter.Pull(p.run)
		p.events = make([]Event, 0, 20)
	}
	clear(p.events)
	p.input, p.events, p.taken = events, p.events[:0], 0
	p.resume()
	if p.input = nil; len(events) > keptSize {
		p.release() // go-sse never shrinks its buffer.
	}
}

func (p *eventParser) run(pause func(struct{}) bool) {
	p.pause = pause
	// It has no error to give: the body enforces the size, and Read only ends.
	for e := range gosse.Read(p, &gosse.ReadConfig{MaxEventSize: math.MaxInt32}) { //nolint:errcheck // See above.
		p.events = append(p.events, Event{Type: e.Type, Data: e.Data})
	}
}

// Read is go-sse's view of the input.
func (p *eventParser) Read(buf []byte) (int, error) {
	if len(p.input) == 0 && !p.pause(struct{}{}) {
		return 0, io.EOF
	}
	n := copy(buf, p.input)
	p.input = p.input[n:]
	return n, nil
}

func (p *eventParser) take() (e Event, ok bool) {
	if p.taken == len(p.events) {
		return e, false
	}
	p.taken++
	return p.events[p.taken-1], true
}

// markCut notes that the body ended inside the last event.
func (p *eventParser) markCut() { p.events[len(p.events)-1].Cut = true }

func (p *eventParser) release() {
	if p.stop != nil {
		p.stop()
		p.resume, p.stop, p.pause = nil, nil, nil
	}
}
