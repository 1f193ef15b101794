package sse

// This file takes one event from the feed to its deltas. Nothing here knows a provider: what
// differs between them is in each format's own package.

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/stream"
)

const doneMarker = "[DONE]"

// advance turns one event into deltas.
func (s *Source) advance() error {
	if s.out.ended && s.timer == nil {
		s.timer = time.AfterFunc(linger, s.Interrupt)
	}
	e, err := s.feed.next()
	if err != nil {
		return err
	}
	if err := s.limit.check(len(e.Data)); err != nil {
		return err
	}
	switch {
	case e.arrayEnd:
		return s.endArray()
	case s.custom != nil:
		return s.decodeCustom(e)
	case e.bare:
		return s.decode(e)
	case strings.TrimSpace(e.Data) == doneMarker:
		s.done()
		return nil
	}

	if err := s.payload.parse(e.Data); err != nil || !s.payload.root().isObject() {
		return s.handleNonObject(e, err)
	}
	return s.decode(e)
}

// handleNonObject handles an event whose data is not a JSON object.
func (s *Source) handleNonObject(e event, cause error) error {
	data := strings.TrimSpace(e.Data)
	cut := e.Cut && (errors.Is(cause, errUnfinished) || strings.HasPrefix(doneMarker, data))
	switch {
	case e.Type == "error" && (!cut || s.out.finish.Class != 0):
		return errorIn(s.payload.root(), data)
	case cut:
		return s.cutShort()
	case data == "" || data[0] == ':' || isKeepAlive(e.Type): // Some gateways wrap a comment in a data field.
		return nil
	}
	return notObject(cause, data)
}

// cutShort returns why the body ended inside its last event.
func (s *Source) cutShort() error {
	if _, err := s.feed.next(); errors.Is(err, stream.ErrDropped) {
		return err
	}
	return errCutEvent
}

// done handles [DONE]. Gateways append it to other formats however those ended,
// so it counts only in a format whose own end marker it is.
func (s *Source) done() {
	if s.decoder == nil {
		s.use(OpenAIChat)
	}
	if s.format.builtin.endsWithDone {
		s.out.end()
	}
}

// endArray handles the ] that ends a body.
func (s *Source) endArray() error {
	switch {
	case s.custom != nil:
	case !s.recognized:
		return s.unrecognized()
	case s.format.builtin.endsWithArray:
		s.out.end()
	}
	return nil
}

// decode gives a payload that has been indexed to the format's reader, and finds any error in it.
func (s *Source) decode(e event) error {
	root := s.payload.root()
	if !s.recognized {
		if err := s.recognize(e, root); err != nil || s.decoder == nil {
			return cmp.Or(err, s.out.err)
		}
		if r, ok := s.decoder.(requestReader); ok && s.recognized {
			r.readRequest(s.request)
		}
	}
	s.decoder.decode(root, e, &s.out)
	switch {
	case s.out.err != nil:
		return s.out.err
	case e.Type == "error", isFault(root.get("error")), len(s.out.deltas) == 0 && isError(root):
		return errorIn(root, e.Data).withStatus(e.status)
	}
	s.oddPayload = ""
	if len(s.out.deltas) == 0 && e.Type == "" && !s.format.builtin.matches(root) && !isKeepAlive(root.get("type").text()) {
		s.oddPayload = e.Data
	}
	s.recognized = s.recognized || len(s.out.deltas) > 0
	return nil
}

// use sets the format, and starts its reader.
func (s *Source) use(f Format) {
	s.format, s.decoder, s.custom = f, nil, nil
	if f.custom != nil {
		s.custom = f.custom()
	} else if f.builtin != nil {
		s.decoder = f.builtin.newReader()
	}
}

// decodeCustom gives an event to a format of the caller's own.
func (s *Source) decodeCustom(e event) error {
	deltas, err := s.custom(Event{Type: e.Type, Data: e.Data, Cut: e.Cut})
	for _, d := range deltas {
		s.out.deltas = append(s.out.deltas, d)
		s.out.ended = s.out.ended || d.End
	}
	if _, reported := errors.AsType[*Error](err); err != nil && e.Cut && !reported {
		return s.cutShort()
	}
	return err
}
