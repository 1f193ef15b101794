package streamtest

import (
	"unicode/utf8"
)

// A script gives the events of a response one at a time, so that thousands can
// be under way in little memory.
type script struct {
	response Response
	wire     wire
	parts    []part

	started, ended bool
	at             int    // the part being sent
	opened         bool   // that part has begun
	rest           string // what is left of that part's text, or of the recording
	deltas         int    // how many of the sizes have been taken
	room           int    // characters left of the last size taken
}

func newScript(r Response) *script {
	s := &script{response: r, wire: wireOf(r.Format), parts: r.parts()}
	if r.recording != nil {
		s.rest = *r.recording
	}
	if len(s.parts) > 0 {
		s.parts[len(s.parts)-1].cut = r.Ending.kind != stops
	}
	return s
}

// next returns the next event, or several that belong together, or "" at the end.
func (s *script) next() string {
	for !s.ended {
		if events := s.step(); events != "" {
			return events
		}
	}
	return ""
}

// step takes the response one step on, and returns the events for that, which may be none.
func (s *script) step() string {
	ending := s.response.Ending
	switch {
	case s.response.recording != nil:
		return s.recordedLine()
	case ending.kind == rejects:
		s.ended = true
		return s.wire.errorBody(ending.status, ending.text)
	case !s.started:
		s.started = true
		return s.wire.start()
	case s.at == len(s.parts):
		s.ended = true
		return s.end(ending)
	}

	p := s.parts[s.at]
	switch {
	case !s.opened:
		s.opened, s.rest = true, p.text
		return s.wire.open(p)
	case s.rest != "":
		return s.wire.delta(p, s.piece())
	}
	s.at, s.opened = s.at+1, false
	if s.at == len(s.parts) && !ending.hasReason() { // A response that breaks off does not close its last part.
		return ""
	}
	return s.wire.close(p)
}

func (s *script) recordedLine() string {
	for line := range linesOf(s.rest) {
		s.rest = s.rest[len(line):]
		return line
	}
	s.ended = true
	return ""
}

// end returns the last events. A stall or a drop has none.
func (s *script) end(ending Ending) string {
	switch {
	case ending.hasReason():
		return s.wire.finish(ending, len(s.response.Calls) > 0 && s.response.Syntax == Syntax{}, s.deltas)
	case ending.kind == fails:
		return s.wire.errorEvent(ending.text)
	}
	return ""
}

// piece takes the next delta's text. A size that outlasts one part goes on into
// the next, so that sizes can name any place in the response.
func (s *script) piece() string {
	if s.room == 0 {
		s.room = 4
		if len(s.response.Sizes) > 0 {
			s.room = max(s.response.Sizes[s.deltas%len(s.response.Sizes)], 1)
		}
		s.deltas++
	}
	text := s.rest
	for ; s.room > 0 && s.rest != ""; s.room-- {
		_, size := utf8.DecodeRuneInString(s.rest)
		s.rest = s.rest[size:]
	}
	return text[:len(text)-len(s.rest)]
}
