package sse

// This file takes one event from the feed to its deltas. What differs between providers
// is in each format's own package, below internal/format.

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

const doneMarker = "[DONE]"

// advance turns one event into deltas.
func (s *Source) advance() error {
	if s.out.Ended && s.timer == nil {
		s.timer = time.AfterFunc(linger, s.Interrupt)
	}
	if s.cache.replayBytes(&s.out) {
		return s.out.Err
	}
	e, err := s.feed.Next()
	if err != nil {
		return err
	}
	if err := s.limit.Check(len(e.Data)); err != nil {
		return err
	}
	if s.cache.replayEvent(&e, &s.out) {
		return s.out.Err
	}
	s.out.StartPayload()
	if err := s.interpret(&e); err != nil {
		return err
	}
	s.cache.learn(&e, &s.index, &s.out)
	return nil
}

// interpret takes an event the whole way.
func (s *Source) interpret(e *framing.Event) error {
	switch {
	case e.ArrayEnd:
		return s.endArray()
	case s.custom != nil:
		return s.decodeCustom(e)
	case e.Bare:
		return s.decode(e)
	case strings.TrimSpace(e.Data) == doneMarker:
		s.done()
		return nil
	}

	if err := s.index.Parse(e.Data); err != nil || !s.index.Root().IsObject() {
		return s.handleNonObject(e, err)
	}
	return s.decode(e)
}

// handleNonObject handles an event whose data is not a JSON object.
func (s *Source) handleNonObject(e *framing.Event, cause error) error {
	data := strings.TrimSpace(e.Data)
	cut := e.Cut && (errors.Is(cause, payload.ErrUnfinished) || strings.HasPrefix(doneMarker, data))
	switch {
	case e.Type == "error" && (!cut || s.out.LastFinish.Class != 0):
		return fault.In(s.index.Root(), data)
	case cut:
		return s.cutShort()
	case data == "" || data[0] == ':' || framing.IsKeepAlive(e.Type): // Some gateways wrap a comment in a data field.
		return nil
	}
	return fault.NotObject(cause, data)
}

// cutShort returns why the body ended inside its last event.
func (s *Source) cutShort() error {
	if _, err := s.feed.Next(); errors.Is(err, stream.ErrDropped) {
		return err
	}
	return fault.ErrCutEvent
}

// done handles [DONE]. Gateways append it to other formats however those ended,
// so it counts only in a format whose own end marker it is.
func (s *Source) done() {
	if s.reader == nil {
		s.use(OpenAIChat) // A body with nothing else is an empty Chat response.
	}
	if s.format.builtin.EndsWithDone {
		s.out.End()
	}
}

// endArray handles the ] that ends a body.
func (s *Source) endArray() error {
	switch {
	case s.custom != nil:
	case !s.recognized:
		return s.unrecognized()
	case s.format.builtin.EndsWithArray:
		s.out.End()
	}
	return nil
}

// decode gives a payload that has been indexed to the format's reader, and finds any error in it.
func (s *Source) decode(e *framing.Event) error {
	root := s.index.Root()
	if !s.recognized {
		if err := s.recognize(*e, root); err != nil || s.reader == nil {
			return cmp.Or(err, s.out.Err)
		}
		if r, ok := s.reader.(format.RequestReader); ok && s.recognized {
			r.ReadRequest(s.request)
		}
	}
	s.reader.Decode(root, *e, &s.out)
	switch {
	case s.out.Err != nil:
		return s.out.Err
	case e.Type == "error", fault.IsSet(root.Get("error")), len(s.out.Deltas) == 0 && fault.IsError(root):
		return fault.In(root, e.Data).WithStatus(e.Status)
	}
	s.oddPayload = ""
	if len(s.out.Deltas) == 0 && e.Type == "" && !s.format.builtin.Matches(root) && !framing.IsKeepAlive(root.Get("type").Text()) {
		s.oddPayload = e.Data
	}
	s.recognized = s.recognized || len(s.out.Deltas) > 0
	return nil
}

// use sets the format, and starts its reader.
func (s *Source) use(f Format) {
	s.format, s.reader, s.custom = f, nil, nil
	if f.custom != nil {
		s.custom = f.custom()
	} else if f.builtin != nil {
		s.reader = f.builtin.NewReader()
	}
}

// decodeCustom gives an event to a format of the caller's own.
func (s *Source) decodeCustom(e *framing.Event) error {
	deltas, err := s.custom(Event{Type: e.Type, Data: e.Data, Cut: e.Cut})
	for _, d := range deltas {
		s.out.Deltas = append(s.out.Deltas, d)
		s.out.Ended = s.out.Ended || d.End
	}
	if _, reported := errors.AsType[*Error](err); err != nil && e.Cut && !reported {
		return s.cutShort()
	}
	return err
}
