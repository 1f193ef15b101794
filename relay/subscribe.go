package relay

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tmaxmax/go-sse"
)

const (
	errSilent plainError = "the server that was producing it has stopped"

	// silentBeats is how many heartbeats a generation may miss.
	silentBeats = 3

	// reconnectAfter replaces the browser's own delay, which is some seconds.
	reconnectAfter = 500 * time.Millisecond
)

// Subscribe answers a request with the events of a generation, as [Serve] would,
// and returns when the verdict is sent or the client leaves. It never calls the
// model, and a slow client delays nobody else.
//
// A client resumes after its Last-Event-ID. Without one that the log knows, it
// starts from a snapshot. The status is 204 if it has seen the verdict, 403 if it
// is not authorized, 404 if the generation is unknown or has expired, and 503 if
// the log cannot be read.
func (h *Hub) Subscribe(w http.ResponseWriter, r *http.Request, id string) {
	if h.Authorize != nil && !h.Authorize(r, id) {
		http.Error(w, "not allowed", http.StatusForbidden)
		return
	}
	c, err := upgrade(w, r, h.heartbeat())
	if err != nil {
		slog.ErrorContext(r.Context(), "relay: cannot subscribe", "err", err)
		return
	}
	lastID := c.session.LastEventID.String()
	if lastID == endID {
		w.WriteHeader(http.StatusNoContent)
		return
	}

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	s := &subscriber{conn: c, log: h.log(), id: id}
	entries, err := s.log.Read(ctx, id, 0)
	if err == nil && len(entries) > 0 {
		s.appended, err = s.log.Watch(ctx, id)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		slog.ErrorContext(ctx, "relay: cannot read the log", "err", err)
		http.Error(w, "the log cannot be read", http.StatusServiceUnavailable)
	case len(entries) == 0:
		http.Error(w, "no such generation", http.StatusNotFound)
	case c.send(&sse.Message{Retry: reconnectAfter}) == nil && s.forward(s.resume(lastID, entries)):
		s.follow(ctx, h.heartbeat())
	}
}

// A subscriber reads the log at its own pace, so nothing is queued for it.
type subscriber struct {
	*conn
	log      Log
	id       string
	appended <-chan struct{}

	told int64 // the client knows the entries up to this one
	read int64 // the newest that has been read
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
	if len(entries) == 0 {
		return true
	}
	if s.read = entries[len(entries)-1].Seq; s.told == 0 || s.read-s.told != int64(len(entries)) {
		entries = fromNewestSnapshot(entries)
	}
	var messages []*sse.Message
	for _, e := range entries {
		inStep := s.told > 0 && e.Seq == s.told+1
		if !inStep && e.Kind != SnapshotEntry {
			break // The log has lost some, and the next snapshot will stand for them.
		}
		switch s.told = e.Seq; {
		case e.Kind == VerdictEntry:
			_ = s.send(append(messages, message(endID, e.Event))...) // A client that missed it comes back.
			return false
		case e.Kind == UpdateEntry || !inStep:
			messages = append(messages, message(s.tag()+strconv.FormatInt(e.Seq, 10), e.Event))
		}
	}
	return len(messages) == 0 || s.send(messages...) == nil
}

func fromNewestSnapshot(entries []Entry) []Entry {
	for i, e := range slices.Backward(entries) {
		if e.Kind == SnapshotEntry {
			return entries[i:]
		}
	}
	return entries
}

func (s *subscriber) follow(ctx context.Context, heartbeat time.Duration) {
	beats := time.NewTicker(heartbeat)
	defer beats.Stop()
	for missed := 0; ; {
		// A log that fails counts as silent: it may be back by the next heartbeat.
		entries, err := s.log.Read(ctx, s.id, s.read)
		if len(entries) > 0 {
			missed = 0
		}
		if !s.forward(entries) {
			return
		}
		if missed > silentBeats {
			slog.ErrorContext(ctx, "relay: a generation has gone silent", "err", err)
			w := writer{config: &config{}}
			_ = s.send(message(endID, w.verdict(errSilent))) // A client that missed it comes back.
			return
		}
		select {
		case <-s.appended:
		case <-beats.C:
			if missed++; s.beat() != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}
