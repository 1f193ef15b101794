package relay

import (
	_ "embed"
	"io"
	"net/http"
)

//go:embed jsondrip.js
var script string

// Script is a handler that serves the ES module which applies this package's
// events in a browser. The module has no dependencies; its type declarations are
// in jsondrip.d.ts, beside this file.
func Script(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache") // It must match the server that sends the events.
	_, _ = io.WriteString(w, script)            // The client has left.
}
