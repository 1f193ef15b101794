package relay

import (
	_ "embed"
	"io"
	"net/http"

	"github.com/jsondrip/jsondrip/relay/internal/feed"
)

const errReconnected feed.PlainError = "the connection was lost"

// Serve calls the model and forwards its response as server-sent events: a
// snapshot, patches and the verdict. If the client leaves, or stops reading, the
// model's request is cancelled.
//
// It returns the verdict, or else the error that kept it from the client. Either
// way the request has been answered. To have the value too, use [OnEnd].
//
// An EventSource that reconnects does not call the model again: it is told that
// the answer failed, or gets status 204 if it has seen the verdict. To let it
// resume, use a [Hub].
func Serve(w http.ResponseWriter, r *http.Request, model Model, opts ...Option) error {
	config := newConfig(opts)
	c, err := newEventStream(w, config.heartbeat)
	if err != nil {
		return err
	}
	keepBody(w, r)
	to := &direct{output: c}
	switch lastEventID(r) {
	case "":
	case endID:
		w.WriteHeader(http.StatusNoContent)
		return nil
	default:
		_ = to.end(feed.Describe(errReconnected)) // The client has lost the answer either way.
		return errReconnected
	}
	if err := to.start(); err != nil {
		return err
	}
	return newGeneration(r.Context(), config, to).run(model)
}

// A direct is the receiver that sends this package's events straight to one client.
type direct struct {
	output
	writer writer
}

func (d *direct) start() error { return sendNow(d, "start", d.writer.snapshot(&feed.View{})) }

func (d *direct) update(u *feed.Update) (bool, error) {
	d.writer.tell(u, func(event []byte) { d.add("", event) })
	return d.send()
}

func (d *direct) end(v feed.Verdict) error { return sendNow(d, endID, d.writer.verdict(v)) }

//go:embed jsondrip.js
var script string

// Script is a handler that serves the ES module which applies this package's
// events in a browser. The module has no dependencies; its type declarations are
// in jsondrip.d.ts, beside this file.
func Script(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache") // It must match the server that sends the events.
	_, _ = io.WriteString(w, script)            // An error means that the client has left.
}
