package main

import (
	"expvar"
	"fmt"
	"net/http"

	"github.com/jsondrip/jsondrip/stream"
)

// figures holds totals since the start. Divide by "streams" for rates and means.
var figures = expvar.NewMap("jsondrip")

func count(r *stream.Result) {
	figures.Add("streams", 1)
	figures.Add("outcome_"+r.Outcome.String(), 1)
	figures.Add("attempts", int64(r.Attempts))
	figures.Add("bytes", r.Bytes)
	figures.AddFloat("seconds_to_finish", r.Elapsed.Seconds())
	if r.FirstValue > 0 {
		figures.Add("streams_with_a_value", 1)
		figures.AddFloat("seconds_to_first_value", r.FirstValue.Seconds())
	}
	for kind, n := range r.Repairs {
		figures.Add("repair_"+kind.String(), int64(n))
	}
}

// serveFigures stands in for [expvar.Handler], which would also publish the
// command line, and with it any secret in the endpoint's URL.
func serveFigures(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, "{\"jsondrip\": %s}\n", figures)
}
