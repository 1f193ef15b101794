package relay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tmaxmax/go-sse"

	"github.com/jsondrip/jsondrip/internal/page"
	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
}

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatal(...any)
}

func check[T any](t tester, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateErrors()); diff != "" {
		t.Fatal("(-want +got)\n" + diff)
	}
}

var (
	stop    = stream.Delta{Finish: &stream.Finish{Class: stream.FinishComplete, Reason: "stop"}, End: true}
	length  = stream.Delta{Finish: &stream.Finish{Class: stream.FinishLength, Reason: "length"}}
	restart = stream.Delta{Restart: true}
)

func text(s string) stream.Delta { return stream.Delta{Text: s} }

func call(index int, name, arguments string) stream.Delta {
	return stream.Delta{Call: &stream.Call{Index: index, ID: fmt.Sprint("call_", index), Name: name}, Text: arguments}
}

// reading is a model that takes no notice of its context.
func reading(source stream.Source, opts ...stream.Option) relay.Model {
	return func(context.Context) (*stream.Stream, error) { return stream.New(source, opts...), nil }
}

func saying(deltas ...stream.Delta) relay.Model { return reading(stream.FromDeltas(deltas...)) }

type handler func(http.ResponseWriter, *http.Request, relay.Model, ...relay.Option) error

// protocols are all the ways to send an answer.
var protocols = map[string]handler{
	"Serve": relay.Serve, "ServeChat": relay.ServeChat, "ServeObject": relay.ServeObject,
	"ServeAGUI": func(w http.ResponseWriter, r *http.Request, model relay.Model, opts ...relay.Option) error {
		return relay.ServeAGUI(w, r, relay.Run{ThreadID: "t", RunID: "r"}, model, opts...)
	},
	"Events": func(w http.ResponseWriter, r *http.Request, model relay.Model, opts ...relay.Option) error {
		for event, err := range relay.Events(r.Context(), model, opts...) {
			if err != nil {
				return err
			}
			if _, err := event.WriteTo(w); err != nil {
				return err
			}
		}
		return http.NewResponseController(w).Flush()
	},
}

// through runs one protocol to its end.
func through(protocol string, model relay.Model, opts ...relay.Option) *client {
	c := connect("", func(w http.ResponseWriter, r *http.Request) error {
		defer http.NewResponseController(w).Flush()
		return protocols[protocol](w, r, model, opts...)
	})
	return c.finished()
}

// inPieces returns the deltas of a text, with no end.
func inPieces(answer string, size int) (deltas []stream.Delta) {
	for piece := range slices.Chunk([]byte(answer), size) {
		deltas = append(deltas, text(string(piece)))
	}
	return deltas
}

// A client is a ResponseWriter that shows only what has been flushed.
type client struct {
	*httptest.ResponseRecorder
	leave context.CancelFunc
	done  chan error

	mu       sync.Mutex
	flushed  string
	stalled  bool // it reads nothing, so that a write lasts until its deadline
	deadline time.Time
}

// connect runs a handler in the background.
func connect(lastID string, handle func(http.ResponseWriter, *http.Request) error) *client {
	ctx, leave := context.WithCancel(context.Background())
	c := &client{ResponseRecorder: httptest.NewRecorder(), leave: leave, done: make(chan error, 1)}
	r := httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
	r.Header.Set("Last-Event-ID", lastID)
	go func() {
		defer leave()
		c.done <- handle(c, r)
	}()
	return c
}

func serve(model relay.Model, opts ...relay.Option) *client {
	return connect("", func(w http.ResponseWriter, r *http.Request) error { return relay.Serve(w, r, model, opts...) })
}

func subscribe(hub *relay.Hub, id, lastID string) *client {
	return connect(lastID, func(w http.ResponseWriter, r *http.Request) error {
		hub.Subscribe(w, r, id)
		return nil
	})
}

func (c *client) SetWriteDeadline(deadline time.Time) error {
	c.deadline = deadline
	return nil
}

func (c *client) FlushError() error {
	c.mu.Lock()
	stalled := c.stalled
	if !stalled {
		c.flushed = c.Body.String()
	}
	c.mu.Unlock()
	if stalled {
		time.Sleep(time.Until(c.deadline))
		return os.ErrDeadlineExceeded
	}
	return nil
}

func (c *client) stall() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stalled = true
}

func (c *client) body() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.flushed
}

// finished waits for the handler to return.
func (c *client) finished() *client {
	c.done <- <-c.done
	return c
}

func (c *client) events() (events []sse.Event) {
	for event, err := range sse.Read(strings.NewReader(c.body()), &sse.ReadConfig{MaxEventSize: 16 << 20}) {
		if err != nil {
			panic(err)
		}
		if event.Data != "" {
			events = append(events, event)
		}
	}
	return events
}

func (c *client) data() (data []string) {
	for _, event := range c.events() {
		data = append(data, event.Data)
	}
	return data
}

func (c *client) lastID() string {
	events := c.events()
	return events[len(events)-1].LastEventID
}

func viewOf(t tester, events ...string) *page.View {
	t.Helper()
	var view page.View
	for _, event := range events {
		if err := view.Apply(event); err != nil {
			t.Fatal(err)
		}
	}
	return &view
}

// summary applies events to a page, and returns a line for each document that it then has:
// the tool's name if it is a call, its JSON, and its outcome if it has ended. The last line
// is the answer's outcome, which is empty before the verdict.
func summary(t tester, events ...string) (lines []string) {
	t.Helper()
	view := viewOf(t, events...)
	for _, d := range view.Documents {
		value, _ := json.Marshal(d.Value)
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintf("%s %s %s", d.Tool.Name, value, d.Outcome)), " "))
	}
	return append(lines, view.Verdict.Outcome)
}
