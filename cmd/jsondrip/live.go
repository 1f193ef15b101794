package main

import (
	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A liveView is --output live. Snapshots only grow, so their indented text only
// grows too: each delta appends to the page, and nothing is laid out twice.
type liveView struct {
	page    page
	closers []byte // of the open values, outermost first
	empty   bool   // the innermost open container has nothing in it yet
	scratch []byte
}

func newLiveView(con *console) *liveView {
	v := &liveView{page: plainPage{con}}
	if size := terminalOf(con.stdout); size != nil {
		s := newScreen(con, size, &v.closers)
		v.page, con.overlay = s, s
	}
	return v
}

func (v *liveView) grow(p *stream.Part, earlier, snapshot partial.Value) {
	if earlier.Kind() == 0 && p.Kind == stream.ToolPart {
		v.page.write(faint, []byte(callName(p)))
		v.page.newline(0)
	}
	for e := range snapshot.Since(earlier) {
		switch kind := e.Value.Kind(); {
		case e.Kind == partial.StringGrew:
			v.scratch = display.AppendJSON(v.scratch[:0], e.Text)
			v.page.write(plain, v.scratch[1:len(v.scratch)-1])
		case e.Kind == partial.ValueOpened:
			v.introduce(e.Value)
			pair := delimiters[kind]
			v.page.write(plain, pair[:1])
			v.closers, v.empty = append(v.closers, pair[1]), kind != partial.String
		case delimiters[kind] != nil:
			v.closers = v.closers[:len(v.closers)-1]
			if kind != partial.String && !v.empty {
				v.page.newline(len(v.closers))
			}
			v.page.write(plain, delimiters[kind][1:])
			v.empty = false
		default:
			v.introduce(e.Value)
			v.scratch = e.Value.AppendJSON(v.scratch[:0])
			v.page.write(plain, v.scratch)
		}
	}
}

var (
	delimiters   = [...][]byte{partial.String: []byte(`""`), partial.Array: []byte("[]"), partial.Object: []byte("{}")}
	comma, colon = []byte(","), []byte(": ")
)

// introduce writes what comes before a value: a comma, a new line and its key.
func (v *liveView) introduce(value partial.Value) {
	if len(v.closers) == 0 {
		return
	}
	if !v.empty {
		v.page.write(plain, comma)
	}
	v.page.newline(len(v.closers))
	if v.empty = false; value.Parent().Kind() == partial.Object {
		v.scratch = display.AppendJSON(v.scratch[:0], value.Key())
		v.page.write(cyan, v.scratch)
		v.page.write(plain, colon)
	}
}

// end leaves an unfinished document without closers, so that it cannot look whole.
func (v *liveView) end() {
	if len(v.closers) > 0 {
		v.page.write(red, []byte(" …"))
	}
	v.closers = v.closers[:0]
	v.page.newline(0)
}

func (v *liveView) finish(result *stream.Result) {
	if result.Err == nil {
		v.page.write(green, []byte("✓ complete"))
	} else {
		v.page.write(red, []byte("✗ "+result.Outcome.String()))
	}
	v.page.newline(0)
}
