package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// gatewayLoad holds many streams at once through jsondrip serve, which is a process of its own
// and so is watched through its metrics. It fails unless every client gets the right text and
// verdict, the gateway counts the same verdicts, and it is left with nothing running.
func gatewayLoad(out io.Writer, actors []actor) (err error) {
	midway := newGate(len(actors))
	asked := make([]atomic.Bool, len(actors))
	provider := serveByQuery(func(w http.ResponseWriter, r *http.Request, i int) {
		response := actors[i].response
		if asked[i].Swap(true) && actors[i].featured {
			response.Text, response.Ending = actors[i].text.Raw, streamtest.Stop()
		}
		response.Format = sse.OpenAIChat
		response.ServeHTTP(&pausingWriter{ResponseWriter: w, until: midway.opened}, r)
	})
	defer provider.Close()
	gateway, err := startGateway(provider.URL, "--attempts", "2", "--extra-rate", strconv.Itoa(len(actors)))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, gateway.stop()) }()

	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	stalls, cancelStalls := context.WithCancel(ctx)
	start, before := time.Now(), gateway.metrics()
	var during metrics
	perform(actors, cancelStalls, func(i int) error {
		arrive := sync.OnceFunc(midway.pass)
		defer arrive() // A stream that fails early must not hold up the rest.
		if actors[i].stalls {
			return actors[i].askGateway(stalls, gateway, i, arrive)
		}
		return actors[i].askGateway(ctx, gateway, i, arrive)
	}, func() {
		midway.arrivals.Wait()
		during = gateway.metrics()
		close(midway.opened)
	})
	elapsed := time.Since(start)

	// The gateway keeps connections for later requests, and each has goroutines until it is closed.
	provider.Close()
	gateway.client.CloseIdleConnections()
	after := gateway.metrics()
	for patience := time.Now().Add(5 * time.Second); after[goroutines] > before[goroutines] && time.Now().Before(patience); after = gateway.metrics() {
		time.Sleep(20 * time.Millisecond)
	}
	return reportGatewayLoad(out, actors, before, during, after, elapsed)
}

// These are some of the gateway's metrics.
const (
	goroutines      = "go_goroutines"
	runningRequests = "jsondrip_running_requests"
	residentMemory  = "process_resident_memory_bytes"
)

func reportGatewayLoad(out io.Writer, actors []actor, before, during, after metrics, elapsed time.Duration) error {
	var failures []error
	outcomes := map[partial.Outcome]int{}
	for i, a := range actors {
		outcomes[a.wantFromGateway()]++
		if a.err != nil {
			failures = append(failures, fmt.Errorf("through the gateway: stream %d (%s): %w", i, a.name, a.err))
		}
	}
	right := len(actors) - len(failures)
	failures = failures[:min(len(failures), 10)]
	expect := func(what string, got, want int) {
		if got != want {
			failures = append(failures, fmt.Errorf("through the gateway: %s is %d, not %d", what, got, want))
		}
	}
	left := max(after[goroutines]-before[goroutines], 0)
	expect("the number of streams held at once", during[runningRequests], len(actors))
	expect("the number of goroutines left", left, 0)
	for outcome, count := range outcomes {
		name := fmt.Sprintf(`jsondrip_requests_total{model="fake",outcome="%s",schema="answer"}`, outcome)
		expect(name, after[name], count)
	}

	fmt.Fprintln(out)
	newTable(out, column{"Streams", -24}, column{"Right verdicts", 16}, column{"Goroutines left", 15}, column{"Process's memory a stream", 25}, column{"Time", 7}).
		print(fmt.Sprintf("%d through the gateway", during[runningRequests]), fmt.Sprintf("%d of %d", right, len(actors)), strconv.Itoa(left),
			kilobytes((during[residentMemory]-before[residentMemory])/len(actors)), figure(elapsed.Seconds())+" s")
	return errors.Join(failures...)
}

// wantFromGateway returns the outcome after two attempts. The second response of a featured actor
// is whole, which helps if the first is continued. One that claims to be whole is not.
func (a *actor) wantFromGateway() partial.Outcome {
	if a.featured && !a.stalls && !a.leaves && a.ending != streamtest.Stop() {
		return partial.Complete
	}
	return a.want
}

// askGateway is the client. It calls arrive once it has some of the answer.
func (a *actor) askGateway(ctx context.Context, gateway *server, i int, arrive func()) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	response, err := gateway.complete(ctx, i, workload.RecordsSchema)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	got, err := readChunks(response.Body, func() {
		arrive()
		if a.leaves {
			leave()
		}
	})
	want := a.wantFromGateway()
	if ctx.Err() != nil && want == partial.Stopped {
		got.outcome, err = cmp.Or(got.outcome, want.String()), nil // The gateway's own count is checked later.
	}
	switch {
	case err != nil:
		return err
	case got.outcome != want.String():
		return fmt.Errorf("the outcome is %q, not %q", got.outcome, want)
	case !strings.HasPrefix(a.text.Raw, got.content) || (got.content == a.text.Raw) != (want == partial.Complete):
		return fmt.Errorf("the content is not the text that arrived: %s", got.content)
	}
	return nil
}

// A pausingWriter waits after its first few events, so that every stream is open at once.
type pausingWriter struct {
	http.ResponseWriter
	until  <-chan struct{}
	writes int
}

func (w *pausingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *pausingWriter) Write(event []byte) (int, error) {
	w.writes++
	if w.writes == 10 {
		<-w.until
	}
	return w.ResponseWriter.Write(event)
}

// metrics are the values of a gateway's series, by their names and labels.
type metrics map[string]int

// metrics returns none if the gateway does not answer, and so fails each check of them.
func (s *server) metrics() metrics {
	values := metrics{}
	response, err := s.client.Get(s.url + "/metrics")
	if err != nil {
		return values
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // What is missing fails its check.
	for line := range strings.Lines(string(text)) {
		name, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		if value, err := strconv.ParseFloat(number, 64); err == nil {
			values[name] = int(value)
		}
	}
	return values
}
