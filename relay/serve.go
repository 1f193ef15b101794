package relay

import (
	"context"
	"net/http"

	"github.com/jsondrip/jsondrip/stream"
)

// A Model makes the request to a model, with this context, and returns the stream
// of its response, as from [stream.New] or retry.New. It is called once, and the
// stream is closed in the end.
//
// The client's response has begun by then, so read the body of the client's
// request beforehand.
type Model func(ctx context.Context) (*stream.Stream, error)

const errReconnected plainError = "the connection was lost"

// Serve calls the model and forwards its response as server-sent events: a
// snapshot, patches and the verdict. If the client leaves, or stops reading, the
// model's request is cancelled.
//
// It returns the verdict, or else the error that kept it from the client. Either
// way the request has been answered. To have the whole result too, give the stream
// [stream.Observe].
//
// An EventSource that reconnects does not call the model again: it is told that
// the answer failed, or gets status 204 if it has seen the verdict. To let it
// resume, use a [Hub].
func Serve(w http.ResponseWriter, r *http.Request, model Model, opts ...Option) error {
	config := newConfig(opts)
	c, err := upgrade(w, r, config.heartbeat)
	if err != nil {
		return err
	}
	to := &direct{c, writer{config: config}}
	switch c.session.LastEventID.String() {
	case "":
	case endID:
		w.WriteHeader(http.StatusNoContent)
		return nil
	default:
		_ = to.end(errReconnected) // The client has lost the answer either way.
		return errReconnected
	}
	if err := c.send(message("start", to.snapshot(&view{}))); err != nil {
		return err
	}
	return forward(r.Context(), model, config, to)
}

// direct sends events straight to one client.
type direct struct {
	*conn
	writer
}

func (d *direct) update(c *changes) (bool, error) { return d.sendEvents(d.events(c)...) }

func (d *direct) end(verdict error) error { return d.send(message(endID, d.verdict(verdict))) }
