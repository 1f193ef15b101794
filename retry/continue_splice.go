package retry

import (
	"errors"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// A splice holds a reply back from the stream until it is known to continue the
// answer. The zero splice is that of a reply to any other request, and holds nothing.
type splice struct {
	*continuation
	held      []stream.Delta // the deltas that are not text, which wait too since the reply may not be used
	tried     int            // how long the reply was when the join was last tried
	rejection error          // why the reply is not used

	joined   string // the answer with the start of the reply added, once the stream has it
	joinedTo int    // how many bytes of the reply are in joined
}

// firstTry is how many bytes of a reply come before the join is tried. Each later
// try waits for twice as many, so that all of them take linear time.
const firstTry = 64

// holding reports whether the stream has yet to get any of the reply.
func (s *splice) holding() bool { return s.continuation != nil && s.joined == "" }

// hold keeps a delta that is not text until the reply is used.
func (s *splice) hold(d stream.Delta) {
	if d.Call != nil {
		d.Call = new(*d.Call) // The source may use it again.
	}
	s.held = append(s.held, d)
}

// advance takes the reply so far, and returns the deltas that the stream may now
// have. It is called while the reply is held, and once more at its end: the join
// judges all of a reply, so what was let through may be taken back.
func (s *splice) advance(reply string, end progress) []stream.Delta {
	if end == stillOpen && len(reply) < max(firstTry, 2*s.tried) {
		return nil
	}
	s.tried = len(reply)
	joined, err := s.join(reply, end)
	switch {
	case end == stillOpen && errors.Is(err, errTooShort):
		return nil
	case err != nil:
		s.rejection = err
		return s.undo()
	case !s.holding():
		return nil
	}
	added, extends := strings.CutPrefix(joined, s.answer)
	deltas := append([]stream.Delta{{Restart: !extends, Text: added}}, s.held...)
	s.joined, s.joinedTo, s.held = joined, len(reply), nil
	return deltas
}

// undo returns the deltas that leave the stream with the answer as it was cut.
func (s *splice) undo() []stream.Delta {
	if s.holding() {
		return nil
	}
	s.joined, s.joinedTo = "", 0
	return []stream.Delta{{Restart: true, Text: s.answer}}
}

// text returns the answer as the stream has it.
func (s *splice) text(reply string) string {
	if s.holding() {
		return s.answer
	}
	return s.joined + reply[s.joinedTo:]
}
