package gemini

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// A streamedCall turns Gemini's partialArgs, which are decoded values at paths,
// into the JSON text that a model would have written.
type streamedCall struct {
	call     *emit.Call
	pathSize int    // the size of the text that path holds on to
	path     []step // the path of the last value; each step but the last names an open container
	inString bool   // the last value is a string that goes on
}

// A step is an array's index, or if that is negative, an object's key.
type step struct {
	key   string
	index int
}

var (
	errBadPath    = errors.New("partialArgs has a jsonPath that names no one argument")
	errOutOfOrder = errors.New("partialArgs are out of order")
	errNoValue    = errors.New("partialArgs has an entry with no value")
)

// set writes one entry.
func (c *streamedCall) set(entry payload.Value, out *emit.Output) error {
	written := out.Keep(entry.Get("jsonPath").Text())
	out.Hold(-c.pathSize)
	c.pathSize = len(written)
	path, ok := parsePath(written)
	if !ok {
		return errBadPath
	}
	var text []byte
	str, number, boolean := entry.Get("stringValue"), entry.Get("numberValue"), entry.Get("boolValue")
	if !c.inString || !slices.Equal(path, c.path) {
		text, ok = c.moveTo(path, c.endString(nil, out))
		if !ok {
			return errOutOfOrder
		}
		switch {
		case str.IsString():
			text, c.inString = append(text, '"'), true
		case number.IsNumber():
			text = append(text, number.Text()...)
		case boolean.Given():
			text = strconv.AppendBool(text, boolean.IsTrue())
		case entry.Get("nullValue").Exists():
			text = append(text, "null"...)
		default:
			return errNoValue
		}
	} else if number.Given() || boolean.Given() {
		return errOutOfOrder
	}

	if c.inString {
		quoted := display.AppendJSON(nil, out.JoinSurrogates(c.call.Target(), str))
		text = append(text, quoted[1:len(quoted)-1]...)
		if !entry.Get("willContinue").IsTrue() {
			text = c.endString(text, out)
		}
	}
	c.call.Write(string(text))
	return nil
}

// endString appends the quote that closes the open string, if there is one.
func (c *streamedCall) endString(text []byte, out *emit.Output) []byte {
	if !c.inString {
		return text
	}
	c.inString = false
	return append(append(text, out.DropHalf(c.call.Target())...), '"')
}

// moveTo writes the closers, comma, keys and openers between the last value and
// the one at path. It reports false if JSON text cannot get there. A return to an
// earlier key needs no check here: the parser refuses the duplicate.
func (c *streamedCall) moveTo(path []step, text []byte) ([]byte, bool) {
	shared := 0
	for shared < min(len(path), len(c.path)) && path[shared] == c.path[shared] {
		shared++
	}
	if len(c.path) > 0 {
		if shared == len(path) || shared == len(c.path) {
			return nil, false
		}
		if from, to := c.path[shared].index, path[shared].index; from < 0 != (to < 0) || from >= 0 && to != from+1 {
			return nil, false
		}
		text = append(closers(text, c.path[shared+1:]), ',')
	}
	for i, s := range path[shared:] {
		switch {
		case s.index < 0 && i > 0:
			text = append(text, '{')
			fallthrough
		case s.index < 0:
			text = append(display.AppendJSON(text, s.key), ':')
		case i > 0 && s.index > 0:
			return nil, false
		case i > 0:
			text = append(text, '[')
		}
	}
	c.path = path
	return text, true
}

// closers closes the containers that hold these steps.
func closers(text []byte, steps []step) []byte {
	for _, s := range slices.Backward(steps) {
		if s.index < 0 {
			text = append(text, '}')
		} else {
			text = append(text, ']')
		}
	}
	return text
}

// close ends the arguments, if c is not nil.
func (c *streamedCall) close(out *emit.Output) {
	if c != nil {
		c.call.Write(string(closers(c.endString(nil, out), c.path[min(1, len(c.path)):])) + "}")
	}
}

// parsePath reads an RFC 9535 path to one value in an object, such as
// $.a['b c'][0].
func parsePath(text string) (path []step, ok bool) {
	text, ok = strings.CutPrefix(text, "$")
	for ok && text != "" {
		s, size := step{index: -1}, 0
		switch {
		case text[0] == '.':
			size = 1 + strings.IndexAny(text[1:], ".[")
			if size == 0 {
				size = len(text)
			}
			s.key, ok = text[1:size], size > 1
		case strings.HasPrefix(text, "['"), strings.HasPrefix(text, `["`):
			size = min(payload.ClosingQuote(text[2:], text[1])+len("['']"), len(text))
			keys, err := partial.Parse[[]string](text[:size])
			ok = err == nil && len(keys) == 1
			if ok {
				s.key = keys[0]
			}
		default:
			size = strings.IndexByte(text, ']') + 1
			index, err := strconv.ParseUint(text[1:max(size-1, 1)], 10, 31)
			s.index, ok = int(index), err == nil && text[0] == '['
		}
		path, text = append(path, s), text[size:]
	}
	return path, ok && len(path) > 0 && path[0].index < 0
}
