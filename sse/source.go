package sse

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jsondrip/jsondrip/internal/hidden"
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/sse/internal/frame"
	"github.com/jsondrip/jsondrip/stream"
)

const (
	// linger is how long a response may stay open after its end marker. Reading to
	// its end lets the connection be reused, and shows an error that comes late.
	linger = 250 * time.Millisecond

	doneMarker = "[DONE]"
)

// A Source gives the deltas of one response. It is a [stream.Source] and a
// [stream.Interrupter]: hand it to [stream.New], which closes it.
type Source struct {
	abilities // see [stream.Stream.Messages] and [stream.MaxMemory]

	feed    feed
	hangUp  func() error // closes what the feed reads, once, from any goroutine
	hungUp  atomic.Bool  // Interrupt was called
	request *http.Request
	limit   sizeLimit

	openFrame frame.Opener // nil without the option bedrock.Frames

	format     Format
	decoder    decoder
	custom     Decoder
	recognized bool    // a payload had the format's shape
	unknown    []event // those before it, of no known shape
	oddPayload string  // the latest payload, if it was of no known shape

	payload payload
	out     output
	taken   int   // deltas of out that Next has returned
	err     error // what Next returns after them
	timer   *time.Timer
}

type abilities = hidden.Field[sources.Abilities]

// LimitMemory sets how much the source's tables may hold.
func (m messenger) LimitMemory(bytes int) { m.source.out.maxHeld = bytes }

// A feed gives the events of a response, and then io.EOF or another error.
type feed interface {
	next() (event, error)
}

type event struct {
	Event
	bare     bool // JSON outside any SSE field, which the feed has put in Source.payload
	arrayEnd bool // the ] that ends a body
	status   int  // the HTTP status that DashScope gives in a comment, or 0
}

func newSource(hangUp func() error, opts []Option) *Source {
	s := &Source{hangUp: sync.OnceValue(hangUp), limit: DefaultMaxEventSize}
	s.out.maxHeld = stream.DefaultMaxMemory
	s.abilities = hidden.New[sources.Abilities](messenger{s})
	for _, opt := range opts {
		opt(s)
	}
	return s
}

// Format returns the name of the wire format, or "" until it is known.
func (s *Source) Format() string { return s.format.name }

// Next waits for the next delta. A provider's error is an [*Error].
func (s *Source) Next() (stream.Delta, error) {
	for s.taken == len(s.out.deltas) {
		if s.err != nil {
			return stream.Delta{}, s.err
		}
		s.out.deltas, s.taken = s.out.deltas[:0], 0
		if err := s.advance(); err != nil {
			s.end(err)
		}
	}
	s.taken++
	return s.out.deltas[s.taken-1], nil
}

// Interrupt closes the response, so that a call of Next that is waiting for it
// returns. It may be called from any goroutine.
func (s *Source) Interrupt() {
	s.hungUp.Store(true)
	_ = s.hangUp() // Close reports the error.
}

// Close releases the response.
func (s *Source) Close() error {
	if s.err == nil {
		s.out.deltas, s.taken = nil, 0
		s.end(stream.ErrClosed)
	}
	return s.hangUp()
}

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
		return s.decodeCustom(e.Event)
	case e.bare:
		return s.decode(e)
	case strings.TrimSpace(e.Data) == doneMarker:
		s.done()
		return nil
	}

	if err := s.payload.parse(e.Data); err != nil || !s.payload.root().isObject() {
		return s.notObject(e.Event, err)
	}
	return s.decode(e)
}

// notObject handles an event whose data is not a JSON object.
func (s *Source) notObject(e Event, cause error) error {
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
	return unreadable(cmp.Or(cause, errNotObject), data)
}

// cutShort returns why the body ended inside its last event.
func (s *Source) cutShort() error {
	if _, err := s.feed.next(); errors.Is(err, stream.ErrDropped) {
		return err
	}
	return errCutEvent
}

// done handles [DONE]. Gateways append it to other formats however those ended,
// so it counts only in Chat.
func (s *Source) done() {
	if s.decoder == nil {
		s.use(OpenAIChat)
	}
	if s.format.name == OpenAIChat.name {
		s.out.end()
	}
}

func (s *Source) endArray() error {
	switch {
	case s.custom != nil:
	case !s.recognized:
		return s.unrecognized()
	case s.format.name == Gemini.name:
		s.out.end()
	}
	return nil
}

func (s *Source) decode(e event) error {
	root := s.payload.root()
	if !s.recognized {
		if err := s.recognize(e, root); err != nil || s.decoder == nil {
			return cmp.Or(err, s.out.err)
		}
		if decoder, ok := s.decoder.(interface{ readRequest(*http.Request) }); ok && s.recognized {
			decoder.readRequest(s.request)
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
	if len(s.out.deltas) == 0 && e.Type == "" && !s.format.matches(root) && !isKeepAlive(root.get("type").text()) {
		s.oddPayload = e.Data
	}
	s.recognized = s.recognized || len(s.out.deltas) > 0
	return nil
}

func (s *Source) use(format Format) {
	s.format, s.decoder, s.custom = format, nil, nil
	if format.custom != nil {
		s.custom = format.custom()
	} else if format.builtin != nil {
		s.decoder = format.builtin()
	}
}

func (s *Source) decodeCustom(e Event) error {
	deltas, err := s.custom(e)
	for _, d := range deltas {
		s.out.deltas = append(s.out.deltas, d)
		s.out.ended = s.out.ended || d.End
	}
	if _, reported := errors.AsType[*Error](err); err != nil && e.Cut && !reported {
		return s.cutShort()
	}
	return err
}

// end settles what Next returns once the deltas run out.
func (s *Source) end(err error) {
	if s.timer != nil {
		s.timer.Stop()
	}
	if feed, ok := s.feed.(interface{ release() }); ok {
		feed.release()
	}
	if decoder, ok := s.decoder.(interface{ flush(*output) }); ok && !errors.Is(err, stream.ErrClosed) {
		decoder.flush(&s.out)
	}
	if !errors.Is(err, stream.ErrClosed) {
		s.out.settleDoubts()
	}
	eof := err == io.EOF //nolint:errorlint // Feeds return it bare, and a wrapped one is not a normal end.
	switch {
	case eof && !s.recognized && s.unknown != nil:
		err = s.unrecognized()
	case eof, s.out.ended && errors.Is(err, stream.ErrDropped):
		s.out.flushSurrogates()
		err = io.EOF
		if s.oddPayload != "" && !s.out.ended && s.out.finish.Class == 0 { // It may be an error under a key of its own.
			err = &textError{errOddEnding, s.oddPayload}
		}
	}
	s.err = presentable(err, s.request)
	if finish, ok := filterIn(s.err); ok {
		s.out.stop(0, finish)
		s.err = io.EOF
	}
	s.feed, s.payload, s.unknown = nil, payload{}, nil
}
