package relay

// All JSON that goes to a page, in any protocol, is written by an event or by a jsonText.
// So this file is the one place that keeps a browser from rounding a large integer.

import (
	"bytes"
	"strings"

	"github.com/jsondrip/jsondrip/internal/jsonwrite"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/feed"
)

// usualEvent is a size that few events pass. Buffers start at it, so that a short
// answer does not pay for their growth.
const usualEvent = 256

func emptied(buffer []byte) []byte {
	if buffer == nil {
		return make([]byte, 0, usualEvent)
	}
	return buffer[:0]
}

// An event builds one event at a time, in any of the protocols.
type event struct{ jsonwrite.Builder }

// begin starts a new event.
func (e *event) begin(kind string) {
	e.Buf = append(append(append(emptied(e.Buf), `{"type":"`...), kind...), '"')
}

// done returns the event, which is valid until the next begins.
func (e *event) done() []byte {
	e.Close('}')
	if mayHaveLargeInteger(e.Buf) {
		e.Buf = quoteLargeIntegers(e.Buf)
	}
	return e.Buf
}

// of returns a whole event whose other members are strings: keys and values in turn.
func (e *event) of(kind string, members ...string) []byte {
	e.begin(kind)
	for i := 0; i < len(members); i += 2 {
		e.String(members[i], members[i+1])
	}
	return e.done()
}

func (e *event) addVerdict(v feed.Verdict) {
	e.String("outcome", v.Outcome.String())
	if v.Outcome != partial.Complete {
		e.String("message", v.Message)
	}
	if v.Located {
		e.String("path", v.Path)
	}
}

// jsonText writes a growing document for a protocol that takes text, not patches.
type jsonText struct {
	seen   partial.Value
	writer jsonwrite.Incremental
	piece  jsonwrite.Compact
}

// extend returns the text that a snapshot adds. It is valid until the next call.
func (t *jsonText) extend(snapshot partial.Value) []byte {
	t.piece = t.piece[:0]
	for event := range snapshot.Since(t.seen) {
		if event.Kind == partial.ValueClosed && isLargeInteger(event.Value.Number()) {
			t.writer.Introduce(&t.piece, event.Value)
			t.piece = appendQuoted(t.piece, event.Value.Number())
		} else {
			t.writer.Write(&t.piece, event)
		}
	}
	t.seen = snapshot
	return t.piece
}

// largestExact is 2^53. A JavaScript number holds every integer up to it.
const largestExact = "9007199254740992"

// isLargeInteger reports whether a JSON number is an integer beyond ±2^53.
func isLargeInteger[T ~string | ~[]byte](number T) bool {
	if len(number) < len(largestExact) {
		return false
	}
	digits := strings.TrimPrefix(string(number), "-")
	isLarge := len(digits) > len(largestExact) || len(digits) == len(largestExact) && digits > largestExact
	return isLarge && !strings.ContainsAny(digits, ".eE")
}

func appendQuoted[T ~string | ~[]byte](dst []byte, number T) []byte {
	return append(append(append(dst, '"'), number...), '"')
}

// mayHaveLargeInteger reports whether text has a run of sixteen digits. Such a run must
// cover one of every sixteen bytes, so it starts to look only at those.
func mayHaveLargeInteger(text []byte) bool {
	const run = len(largestExact)
	for i := run - 1; i < len(text); i += run {
		if !isDigit(text[i]) {
			continue
		}
		start, end := i, i+1
		for start > 0 && isDigit(text[start-1]) {
			start--
		}
		for end < len(text) && isDigit(text[end]) {
			end++
		}
		if end-start >= run {
			return true
		}
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// quoteLargeIntegers returns a compact JSON object with each large integer as a string of
// its digits.
func quoteLargeIntegers(text []byte) []byte {
	quoted := make([]byte, 0, len(text)+usualEvent)
	for i := 0; i < len(text); {
		end := i + 1
		switch c := text[i]; {
		case c == '"':
			for ; text[end] != '"'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			end++
		case c == '-' || isDigit(c):
			end = i + bytes.IndexAny(text[i:], ",]}")
			if isLargeInteger(text[i:end]) {
				quoted, i = appendQuoted(quoted, text[i:end]), end
			}
		}
		quoted, i = append(quoted, text[i:end]...), end
	}
	return quoted
}
