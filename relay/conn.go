package relay

import (
	"fmt"
	"net/http"
	"time"

	"github.com/tmaxmax/go-sse"
)

// A response is one that is written a piece at a time.
type response struct {
	control *http.ResponseController
	timeout time.Duration
	err     error // of the first write that failed
}

func newResponse(w http.ResponseWriter, heartbeat time.Duration) response {
	header := w.Header()
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no")
	header.Set("X-Content-Type-Options", "nosniff")
	return response{control: http.NewResponseController(w), timeout: writeBeats * heartbeat}
}

// write runs a function that writes and flushes, under a deadline.
func (r *response) write(f func() error) error {
	if r.err != nil {
		return r.err
	}
	// A writer that has no deadlines is still worth writing to.
	_ = r.control.SetWriteDeadline(time.Now().Add(r.timeout))
	if err := f(); err != nil {
		r.err = fmt.Errorf("writing to the client: %w", err)
		return r.err
	}
	// HTTP/2 resets a stream at its deadline, even between writes.
	_ = r.control.SetWriteDeadline(time.Time{})
	return nil
}

// A conn is a response of server-sent events.
type conn struct {
	response
	session *sse.Session
}

// endID is the id of a verdict, so a client that comes back with it has seen all.
const endID = "end"

// upgrade answers the request itself if it fails.
func upgrade(w http.ResponseWriter, r *http.Request, heartbeat time.Duration) (*conn, error) {
	session, err := sse.Upgrade(w, r)
	if err != nil {
		http.Error(w, "this server cannot stream", http.StatusInternalServerError)
		return nil, fmt.Errorf("the ResponseWriter must have a Flush or Unwrap method: %w", err)
	}
	return &conn{newResponse(w, heartbeat), session}, nil
}

func (c *conn) send(messages ...*sse.Message) error {
	return c.write(func() error {
		for _, m := range messages {
			if err := c.session.Send(m); err != nil {
				return err
			}
		}
		return c.session.Flush()
	})
}

// sendEvents sends JSON texts, which have no line breaks, with no ids.
func (c *conn) sendEvents(events ...string) (sent bool, err error) {
	if len(events) == 0 {
		return false, nil
	}
	messages := make([]*sse.Message, len(events))
	for i, event := range events {
		messages[i] = message("", event)
	}
	return true, c.send(messages...)
}

func (c *conn) beat() error {
	var m sse.Message
	m.AppendComment("beat")
	return c.send(&m)
}

func message(id, event string) *sse.Message {
	var m sse.Message
	if m.AppendData(event); id != "" {
		m.ID = sse.ID(id)
	}
	return &m
}
