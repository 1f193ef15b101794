package relay

// A subscriber is sent an entry only if it has had the one before, or if the entry is a
// snapshot. So a page never applies a patch to the wrong state, whatever the log has lost.

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/relay/internal/feed"
)

const (
	errSilent feed.PlainError = "the server that was producing it has stopped"

	// silentBeats is how many heartbeats a generation may miss.
	silentBeats = 3

	// reconnectSoon replaces the browser's own delay, of some seconds, by 500 ms.
	reconnectSoon = "retry: 500\n\n"
)

// Subscribe answers a request with the events of a generation, as [Serve] would,
// and returns when the verdict is sent or the client leaves. It never calls the
// model, and a slow client delays nobody else.
//
// A client resumes after the id in its Last-Event-ID header, or else in the query
// parameter last-event-id. Without one that the log knows, it starts from a snapshot.
// The status is 204 if it has seen the verdict, 403 if it is not authorized, 404 if
// the generation is unknown or has expired, and 503 if the log cannot be read.
func (h *Hub) Subscribe(w http.ResponseWriter, r *http.Request, id string) {
	if h.Authorize != nil && !h.Authorize(r, id) {
		http.Error(w, "not allowed", http.StatusForbidden)
		return
	}
	c, err := newEventStream(w, h.heartbeat())
	if err != nil {
		slog.ErrorContext(r.Context(), "relay: cannot subscribe", "err", err)
		return
	}
	lastID := lastEventID(r)
	if lastID == endID {
		w.WriteHeader(http.StatusNoContent)
		return
	}

	c.queued = append(c.queued, reconnectSoon...)
	err = h.subscribe(r.Context(), c, id, lastID)
	switch {
	case err == nil || r.Context().Err() != nil:
	case errors.Is(err, ErrNotFound):
		http.Error(w, err.Error(), http.StatusNotFound)
	default:
		slog.ErrorContext(r.Context(), "relay: cannot read the log", "err", err)
		http.Error(w, "the log cannot be read", http.StatusServiceUnavailable)
	}
}

// lastEventID returns the id of the last event that a client has seen. A page on another
// origin puts it in the URL, because the header would need a CORS preflight.
func lastEventID(r *http.Request) string {
	if id := r.Header.Get("Last-Event-Id"); id != "" || r.URL.RawQuery == "" {
		return id
	}
	return r.URL.Query().Get("last-event-id")
}

// Events is [Hub.Subscribe] as an iterator, like the function [Events]. It resumes
// after the event whose [Event.ID] is lastID, which may be empty.
//
// The last event is the verdict. An error comes in its place if the generation is
// not found, the log cannot be read or ctx is done. [Hub.Authorize] is not asked, so
// check the caller first.
func (h *Hub) Events(ctx context.Context, id, lastID string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if lastID == endID {
			return
		}
		out := &loopOutput{take: yieldTo(yield)}
		if err := h.subscribe(ctx, out, id, lastID); err != nil && out.err == nil {
			yield(Event{}, err)
		}
	}
}

// subscribe sends a generation to an output. Its error is the context's, or says why
// nothing could be sent.
func (h *Hub) subscribe(ctx context.Context, out output, id, lastID string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	entries, err := h.entries(ctx, id)
	if err != nil {
		return err
	}
	s := &subscriber{out: out, log: h.log(), id: id}
	s.appended, err = s.log.Watch(ctx, id)
	if err != nil {
		return fmt.Errorf("watching the log: %w", err)
	}
	if !s.forward(s.resume(lastID, entries)) {
		return nil
	}
	return s.follow(ctx, h.heartbeat())
}

// A subscriber reads the log at its own pace, so nothing is queued for it.
type subscriber struct {
	out      output
	log      Log
	id       string
	appended <-chan struct{}

	told int64 // the client knows the entries up to this one; 0 if it needs a snapshot
	read int64 // the newest entry that has been read
}

// tag starts each event id, so that one from another generation is unknown.
func (s *subscriber) tag() string { return s.id[:min(len(s.id), 4)] + "-" }

// resume returns the entries that a client has yet to see.
func (s *subscriber) resume(lastID string, entries []Entry) []Entry {
	s.read = entries[len(entries)-1].Seq
	number, ours := strings.CutPrefix(lastID, s.tag())
	seq, err := strconv.ParseInt(number, 10, 64)
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.Seq == seq && e.Kind != VerdictEntry })
	if !ours || err != nil || i < 0 {
		return entries
	}
	s.told = seq
	return entries[i+1:]
}

// forward sends entries on, and reports whether more are to come.
func (s *subscriber) forward(entries []Entry) bool {
	if len(entries) > 0 {
		s.read = entries[len(entries)-1].Seq
	}
	if s.told == 0 || s.read-s.told != int64(len(entries)) {
		entries = fromNewestSnapshot(entries)
	}
	for _, e := range entries {
		inStep := s.told > 0 && e.Seq == s.told+1
		if !inStep && e.Kind != SnapshotEntry {
			break // The log has lost some entries, and the next snapshot will stand for them.
		}
		s.told = e.Seq
		switch {
		case e.Kind == VerdictEntry:
			_ = sendNow(s.out, endID, []byte(e.Event)) // A client that missed it comes back.
			return false
		case e.Kind == UpdateEntry || !inStep:
			s.out.add(s.tag()+strconv.FormatInt(e.Seq, 10), []byte(e.Event))
		}
	}
	_, err := s.out.send()
	return err == nil
}

func fromNewestSnapshot(entries []Entry) []Entry {
	for i, e := range slices.Backward(entries) {
		if e.Kind == SnapshotEntry {
			return entries[i:]
		}
	}
	return entries
}

// follow forwards new entries until the verdict, or until the client leaves.
func (s *subscriber) follow(ctx context.Context, heartbeat time.Duration) error {
	beats := time.NewTicker(heartbeat)
	defer beats.Stop()
	for missed := 0; ; {
		// A log that fails counts as silent: it may be back by the next heartbeat.
		entries, err := s.log.Read(ctx, s.id, s.read)
		if len(entries) > 0 {
			missed = 0
		}
		if !s.forward(entries) {
			return nil
		}
		if missed > silentBeats {
			slog.ErrorContext(ctx, "relay: a generation has gone silent", "err", err)
			_ = sendNow(s.out, endID, new(writer).verdict(feed.Describe(errSilent))) // A client that missed it comes back.
			return nil
		}
		select {
		case <-s.appended:
		case <-beats.C:
			missed++
			_ = s.out.beat() // If the write fails, the next forward reports that.
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
