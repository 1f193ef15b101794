package framing

// This file handles the lines that go-sse would skip. Comments and unknown fields are skipped
// here too. An error is never skipped, and nor is text that shows the body to be no response.

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

const (
	maxPreface = 4 << 10 // bytes of unknown fields before the first known one
	pageSize   = 2 << 10 // how much of an error page is read

	statusComment = "HTTP_STATUS/" // begins the comment in which DashScope gives each event a status
)

// otherLine deals with a line that is neither data nor an event's type. It skips a
// comment or a field, as the standard says. It finds an event in the field error,
// which older llama.cpp sends, and an error in any other text.
func (b *Body) otherLine(line []byte) (e Event, found bool, err error) {
	name, rest, isField := cutField(line)
	isError := rest != nil && (name == "error" || b.begun && strings.EqualFold(name, "error"))
	switch {
	case (isError || !isField) && b.in.holdsLines(): // The open event comes first.
		return b.heldEvent(), true, nil
	case isError:
		e.Type, e.Data = "error", strings.TrimPrefix(string(rest), " ")
		e.Cut = len(line) == len(b.in.unread())
		b.begun, found = true, true
	case !isField:
		return e, false, b.stray(len(line))
	case name == "" && bytes.HasPrefix(rest, []byte(statusComment)):
		b.status, _ = strconv.Atoi(string(rest[len(statusComment):])) // What is not a number gives no status.
		b.begun = true
	case b.begun, name == "", name == "id", name == "retry":
		b.begun = true
	default:
		// "Note: ..." is a legal field, and also how a model's own text may begin.
		b.preface = append(append(b.preface, line...), '\n')
		if len(b.preface) > maxPreface {
			return e, false, fault.NotResponse(string(b.preface))
		}
	}
	b.in.skipLine(len(line))
	return e, found, nil
}

// cutField splits a line at its colon, if only a word comes before that. A comment
// has no name, and a field with no colon has a nil rest.
func cutField(line []byte) (name string, rest []byte, isField bool) {
	for i, c := range line {
		switch {
		case c == ':':
			return string(line[:i]), line[i+1:], true
		case 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9', c == '-', c == '_', c == '.':
		default:
			return "", nil, false
		}
	}
	return string(line), nil, true
}

var htmlPage = regexp.MustCompile(`(?i)^<(!doctype )?html\b`)

// stray describes an unread line of this size that is neither SSE nor JSON, such as
// the start of a proxy's error page.
func (b *Body) stray(size int) error {
	if b.in.unread()[0] == '<' { // An HTML page's first line says little, so more is read.
		size += pageSize
	}
	text := string(b.in.peek(size))
	if !b.begun && !htmlPage.MatchString(text) {
		return fault.NotResponse(string(b.preface) + text)
	}
	return fault.In(payload.Value{}, text)
}
