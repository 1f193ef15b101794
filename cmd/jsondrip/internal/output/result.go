package output

import (
	"cmp"
	"errors"
	"slices"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/kept"
	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/jsonwrite"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A resultPrinter is --output result.
type resultPrinter struct {
	*reporter
	contents map[*stream.Part]*content
}

// A content is what one part held.
type content struct {
	raw  kept.Blocks
	docs kept.Documents
}

func newResultPrinter(r *reporter) printer {
	return &resultPrinter{reporter: r, contents: map[*stream.Part]*content{}}
}

// keptByStream reports whether a part has its own text and documents.
func keptByStream(p *stream.Part) bool {
	return p.Kind == stream.ToolPart || p.Kind == stream.RefusalPart
}

func (r *resultPrinter) contentOf(p *stream.Part) *content {
	c := r.contents[p]
	if c == nil {
		c = &content{}
		r.contents[p] = c
		if p.Kind == stream.TextPart {
			c.raw.AddString(r.Prefix) // Offsets count it.
		}
	}
	return c
}

func (r *resultPrinter) event(e *stream.Event) {
	switch {
	case e.Document != nil:
		r.contentOf(e.Part).docs.Take(&e.Event)
	case e.Kind == stream.Received && !keptByStream(e.Part) && r.KeepText(len(e.Text)):
		r.contentOf(e.Part).raw.AddString(e.Text)
	}
}

func (r *resultPrinter) finish(result *stream.Result) {
	b := &jsonwrite.Builder{}
	b.Open("", '{')
	addResult(b, result, r.Format(), func(p *stream.Part) { r.printContent(b, p) })
	if r.Waited > 0 && result.FirstDelta > 0 {
		b.Int("first_delta_ms", (r.Waited + result.FirstDelta).Milliseconds())
	}
	b.Close('}')
	r.con.WriteLine(b.Buf)
}

// printContent prints its members in pieces, so that the line is never in memory whole.
func (r *resultPrinter) printContent(b *jsonwrite.Builder, p *stream.Part) {
	c := r.contentOf(p)
	docs := &c.docs
	if keptByStream(p) {
		c.raw.AddString(p.Raw())
		docs = &kept.Documents{} // Empty arguments mean {}, which no event shows.
		for _, doc := range p.Documents() {
			docs.Add(doc)
		}
	}

	b.Open("raw", '"')
	r.drain(b)
	var quoted []byte
	for _, block := range c.raw {
		quoted = display.AppendJSON(quoted[:0], string(block))
		r.con.Write(quoted[1 : len(quoted)-1])
	}
	b.Close('"')

	b.Open("docs", '[')
	var comma []byte
	for doc := range docs.JSON() {
		b.Buf, comma = append(append(b.Buf, comma...), doc...), []byte(",")
		r.drain(b)
	}
	b.Close(']')
	if cut, ok := errors.AsType[*partial.TruncatedError](p.Err()); ok && cut.Snapshot.Kind() != 0 {
		b.Value("partial", cut.Snapshot)
	}

	repairs := c.docs.Repairs()
	slices.SortStableFunc(repairs, func(a, b kept.Repair) int { return cmp.Compare(a.Offset, b.Offset) })
	b.Open("repairs", '[')
	for _, repair := range repairs {
		b.Open("", '{')
		addRepair(b, repair.Repair)
		r.drain(b)
		b.Close('}')
	}
	b.Close(']')
}

// drain prints what b holds. The next thing added to b must be a closer.
func (r *resultPrinter) drain(b *jsonwrite.Builder) {
	r.con.Write(b.Buf)
	b.Buf = b.Buf[:0]
}
