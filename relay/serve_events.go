package relay

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
)

// An Event is one that [Serve] would send. Pass its Data to View.apply in the page.
type Event struct {
	ID   string // to resume after it with [Hub.Events]; may be empty
	Data []byte // one JSON object, on one line
}

// heartbeatEvent takes the place of a comment, which only server-sent events have.
const heartbeatEvent = `{"type":"heartbeat"}`

// WriteTo writes the event as a server-sent event.
func (e Event) WriteTo(w io.Writer) (int64, error) {
	n, err := w.Write(appendEvent(nil, e.ID, e.Data))
	return int64(n), err
}

// Events is [Serve] for a WebSocket, gRPC or any server that is not net/http. The
// loop calls the model, and leaving the loop cancels it. Each heartbeat is an event
// too, which pages ignore.
//
// The last event is the verdict. Unless that is complete, its error comes after it.
func Events(ctx context.Context, model Model, opts ...Option) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if (&direct{output: &loopOutput{take: yieldTo(yield)}}).start() != nil {
			return
		}
		// Timers send too, and a loop's body must run in the loop's own goroutine.
		events, left := make(chan Event), make(chan struct{})
		g := newGeneration(ctx, newConfig(opts), &direct{output: &loopOutput{take: func(e Event) bool {
			select {
			case events <- e:
				return true
			case <-left:
				return false
			}
		}}})
		var verdict error
		go func() {
			defer close(events)
			verdict = g.runDetached(model)
		}()
		defer func() {
			g.cancel(errLeft)
			close(left)
			for range events { // Wait until the stream is closed and OnEnd has returned.
			}
		}()

		for e := range events {
			if !yield(e, nil) {
				return
			}
		}
		if verdict != nil {
			yield(Event{}, verdict)
		}
	}
}

var errLeft = errors.New("the loop over the events has ended")

// A loopOutput is the output that hands each event to a function, until that returns false.
type loopOutput struct {
	take  func(Event) bool
	added bool // an event has come since the last send
	err   error
}

func yieldTo(yield func(Event, error) bool) func(Event) bool {
	return func(e Event) bool { return yield(e, nil) }
}

func (l *loopOutput) add(id string, event []byte) {
	l.added = true
	if l.err == nil && !l.take(Event{ID: id, Data: bytes.Clone(event)}) {
		l.err = errLeft
	}
}

func (l *loopOutput) send() (added bool, err error) {
	added, l.added = l.added, false
	return added, l.err
}

func (l *loopOutput) beat() error { return sendNow(l, "", []byte(heartbeatEvent)) }
