package output

import (
	"github.com/jsondrip/jsondrip/internal/jsonwrite"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A liveView is --output live. Snapshots only grow, so their indented text only
// grows too: each delta appends to the page, and nothing is laid out twice.
type liveView struct {
	page   page
	writer jsonwrite.Incremental
}

func newLivePrinter(r *reporter) printer {
	v := &liveView{page: plainPage{r.con}}
	if size := r.con.Terminal(); size != nil {
		s := newScreen(r.con, size, &v.writer)
		v.page, r.con.Overlay = s, s
	}
	return newFollower(r, v)
}

var colon = []byte(": ")

// Text, Key and Break make the view a jsonwrite.Layout.

func (v *liveView) Text(text []byte) { v.page.write(plain, text) }
func (v *liveView) Break(depth int)  { v.page.newline(depth) }

func (v *liveView) Key(quoted []byte) {
	v.page.write(cyan, quoted)
	v.page.write(plain, colon)
}

func (v *liveView) line(s style, text string) {
	v.page.write(s, []byte(text))
	v.page.newline(0)
}

func (v *liveView) grow(p *stream.Part, earlier, snapshot partial.Value) {
	if earlier.Kind() == 0 && p.Kind == stream.ToolPart {
		v.line(faint, callName(p))
	}
	for e := range snapshot.Since(earlier) {
		v.writer.Write(v, e)
	}
}

// end leaves an unfinished document without closers, so that it cannot look whole.
func (v *liveView) end() {
	if v.writer.Depth() > 0 {
		v.page.write(red, []byte(" …"))
		v.writer = jsonwrite.Incremental{}
	}
	v.page.newline(0)
}

func (v *liveView) withdraw() { v.line(red, "✗ withdrawn") }

func (v *liveView) finish(result *stream.Result) {
	if result.Err == nil {
		v.line(green, "✓ complete")
	} else {
		v.line(red, "✗ "+result.Outcome.String())
	}
}
