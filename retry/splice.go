package retry

import (
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// A splice fits a response to the answer. It holds the response back until the
// join is found, and then skips what repeats the answer. From the first new byte
// on it has no seam, and the response's deltas pass as they are.
type splice struct {
	seam *seam
	held []stream.Delta // what is not text waits, since a restart would lose it

	tried   int // how long the response was when the join was last looked for
	joined  bool
	doubt   error  // why there is no join
	kept    string // the answer before the join
	from    int    // where in the response the join is
	matched int    // how many bytes since the join repeat the answer
}

// An ending says whether a response has ended, and how.
type ending uint8

const (
	stillOpen ending = iota
	cutShort
	finished
)

// firstTry is how much of a response comes before the join is looked for. Each
// later try waits for twice as much, so that there are few.
const firstTry = 64

// advance takes the response so far. It returns the deltas that this settles, and
// false if the response cannot be joined.
func (s *splice) advance(response string, end ending) ([]stream.Delta, bool) {
	if !s.joined {
		if end == stillOpen && len(response) < max(firstTry, 2*s.tried) || end == cutShort && response == "" {
			return nil, true
		}
		s.tried = len(response)
		j, err := s.seam.join(response, end)
		if err != nil {
			if err != errTooSoon { //nolint:errorlint // It is never wrapped.
				s.doubt = err
			}
			return nil, s.doubt == nil
		}
		s.joined, s.kept, s.from = true, s.seam.text[:j.at], len(response)-len(j.rest)
	}

	old, fresh := s.seam.text[len(s.kept)+s.matched:], response[s.from+s.matched:]
	var next stream.Delta
	switch {
	case strings.HasPrefix(fresh, old):
		next.Text = fresh[len(old):]
	case !strings.HasPrefix(old, fresh):
		next = stream.Delta{Restart: true, Text: s.kept + response[s.from:]}
	case end != finished:
		s.matched += len(fresh)
		return nil, true
	case len(s.kept)+s.matched+len(fresh) < len(trimSpace(s.seam.text[:s.seam.sure])):
		s.doubt = errStoppedShort
		return nil, false
	}
	deltas := append([]stream.Delta{next}, s.held...)
	s.seam, s.held = nil, nil
	return deltas, true
}

// answer returns the text that the stream has read.
func (s *splice) answer(response string) string {
	if s.seam != nil {
		return s.seam.text
	}
	return s.kept + response[s.from:]
}
