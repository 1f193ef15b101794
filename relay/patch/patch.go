// Package patch describes a growing JSON document as a series of patches, whose
// total size is linear in that of the document.
//
// Package relay sends these patches for you. Use this package only for a protocol of your own.
// Keep one [Encoder] for a document, and give [Encoder.Extend] each new snapshot. It returns the
// patch that brings the receiver up to date.
//
// A patch is a JSON array of operations: add and replace as in RFC 6902, and
//
//	{"op": "append", "path": "/title", "value": "more text"}
//
// which adds to the end of a string. A document's first operation is an add at
// the empty path. Operations come from the parser's events; nothing is compared.
package patch

import (
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

const (
	// maxPath is the longest path that is repeated for each piece of a value.
	maxPath = 256

	// A value that can only be sent whole is sent at every change while that takes at
	// most cheapSize bytes. After that it waits until it has grown by an eighth of the excess.
	cheapSize   = 128
	growthShare = 8
)

// An Encoder makes the patches of one document. The zero Encoder is ready for
// use; take a new one for each document.
//
// After each patch the receiver has exactly the snapshot, with one exception. A
// value whose path is over 256 bytes long, like a string in Standard mode, is
// resent whole, and so only when it has grown by an eighth or closes.
type Encoder struct {
	// Standard keeps to RFC 6902, with replace in place of append.
	Standard bool

	event partial.Event // the last one, whose Value is the snapshot to go on from
	tip   partial.Value // the innermost open value
	depth int           // how many values are open

	open   string     // the path of the innermost value that the receiver has open
	ends   []int      // for each value that is patched piece by piece, where its path ends in open
	whole  wholeValue // the open value inside those, if depth > len(ends)
	closed []string   // see Closed

	// appendHead is an append at the path open, up to its value. Most operations begin so.
	// It is empty until the string at that path first grows.
	appendHead []byte
}

// A wholeValue is an open value that goes out in one operation.
type wholeValue struct {
	end   int  // where its path ends in Encoder.open, if it has been added
	added bool // the receiver has some of it
	cost  int  // how many bytes it took to send it last time
	grown int  // at least how many bytes it has grown since then
}

// Extend adds to a patch the operations that bring the receiver up to a snapshot,
// which must be the root of the same document as the last one, and no earlier.
//
// The patch must be empty or one that Extend or Flush returned, perhaps for
// another document. It stays empty if there is nothing to send.
func (e *Encoder) Extend(patch []byte, snapshot partial.Value) []byte {
	patch = e.follow(patch, snapshot)
	if e.depth > len(e.ends) && e.whole.grown > max(0, e.whole.cost-cheapSize)/growthShare {
		return e.sendWhole(patch)
	}
	return patch
}

// Flush is like [Encoder.Extend], and holds nothing back. Use it for the last
// snapshot of a document that will not close.
func (e *Encoder) Flush(patch []byte, snapshot partial.Value) []byte {
	patch = e.follow(patch, snapshot)
	if e.depth > len(e.ends) && e.whole.grown > 0 {
		return e.sendWhole(patch)
	}
	return patch
}

// Open returns the path of the receiver's innermost open value, if it has one.
// The values that hold it are open too, and all others are closed.
func (e *Encoder) Open() (path string, ok bool) { return e.open, e.depth > 0 }

// Closed returns the paths, innermost first, of the values that the receiver had
// open before the last call and that have now closed. Of a value that is resent
// whole, it leaves out the contents. The slice is valid until the next call.
func (e *Encoder) Closed() []string { return e.closed }

// follow adds the operations that need no value to be sent whole, and notes how much
// any such value has grown.
func (e *Encoder) follow(patch []byte, snapshot partial.Value) []byte {
	e.closed = e.closed[:0]
	for event := &e.event; engine.Advance(event.Value, snapshot, nil, event); {
		e.tip = event.Value
		switch {
		case event.Kind == partial.ValueClosed:
			patch = e.close(patch, event.Value)
		case event.Kind == partial.ValueOpened:
			e.depth++
			e.whole.grown++
		case e.depth > len(e.ends):
			e.whole.grown += len(event.Text)
		default:
			patch = e.appendText(patch, event.Text)
		}
	}
	return patch
}

// appendText adds the operation that lengthens the receiver's open string.
func (e *Encoder) appendText(patch []byte, text string) []byte {
	patch = nextOp(patch)
	if len(e.appendHead) > 0 {
		patch = append(patch, e.appendHead...)
	} else {
		start := len(patch)
		patch = opHead(patch, "append", e.open)
		e.appendHead = append(e.appendHead, patch[start:]...)
	}
	return endOp(display.AppendJSON(patch, text))
}

// close adds what the receiver lacks of a value that has closed.
func (e *Encoder) close(patch []byte, v partial.Value) []byte {
	e.tip, e.appendHead = v.Parent(), e.appendHead[:0]
	if v.Kind() >= partial.String {
		e.depth--
	}
	switch {
	case e.depth > len(e.ends):
		e.whole.grown++
		return patch
	case e.depth < len(e.ends):
		e.leave(e.ends[e.depth])
	case !e.whole.added:
		patch = endOp(v.AppendJSON(beginOp(patch, "add", v.Path())))
	default:
		if e.whole.grown > 0 {
			patch = endOp(v.AppendJSON(beginOp(patch, "replace", e.open[:e.whole.end])))
		}
		e.leave(e.whole.end)
	}
	e.whole = wholeValue{}
	return patch
}

// leave notes that the receiver's value whose path ends here has closed.
func (e *Encoder) leave(end int) {
	path := e.open[:end]
	e.closed, e.ends = append(e.closed, path), e.ends[:e.depth]
	e.open = path[:max(0, strings.LastIndexByte(path, '/'))]
}

// sendWhole sends the outermost open value that the receiver does not get piece by
// piece. If that is new, its open values are patched piece by piece from now on, as far
// as their paths are short enough.
func (e *Encoder) sendWhole(patch []byte) []byte {
	v := e.tip
	for range e.depth - len(e.ends) - 1 {
		v = v.Parent()
	}
	e.open = e.tip.Path()
	if e.whole.added {
		before := len(patch)
		patch = endOp(v.AppendJSON(beginOp(patch, "replace", e.open[:e.whole.end])))
		// Members that a repeated key has replaced cost time, though they cost no bytes.
		e.whole.cost, e.whole.grown = max(len(patch)-before, e.whole.cost+e.whole.grown), 0
		return patch
	}

	end := e.nextEnd()
	patch = endOp(v.AppendJSON(beginOp(patch, "add", e.open[:end])))
	piecewise := e.depth
	if e.Standard && e.tip.Kind() == partial.String {
		piecewise--
	}
	for ; len(e.ends) < piecewise && end <= maxPath; end = e.nextEnd() {
		e.ends = append(e.ends, end)
	}
	e.whole = wholeValue{end: end, added: e.depth > len(e.ends)}
	return patch
}

// nextEnd returns where the step after those in e.ends ends.
func (e *Encoder) nextEnd() int {
	if len(e.ends) == 0 {
		return 0
	}
	start := min(e.ends[len(e.ends)-1]+1, len(e.open))
	step, _, _ := strings.Cut(e.open[start:], "/")
	return start + len(step)
}

func beginOp(patch []byte, op, path string) []byte { return opHead(nextOp(patch), op, path) }

// nextOp opens a patch for one more operation.
func nextOp(patch []byte) []byte {
	if len(patch) == 0 {
		return append(patch, '[')
	}
	patch[len(patch)-1] = ','
	return patch
}

// opHead appends an operation up to its value.
func opHead(patch []byte, op, path string) []byte {
	patch = append(append(append(patch, `{"op":"`...), op...), `","path":`...)
	return append(display.AppendJSON(patch, path), `,"value":`...)
}

func endOp(patch []byte) []byte { return append(patch, "}]"...) }
