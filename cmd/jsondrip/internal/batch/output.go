package batch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/kept"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// An Output is one saved output, after it has been read.
type Output struct {
	Place  string        // its file, and its line if it is a record
	ID     partial.Value // absent if it has none
	Record partial.Value // absent for a whole file

	// Guessed says that a whole file was taken for one model's text, only because it
	// looked like nothing else.
	Guessed bool

	// Unread is why the file or the record could not be read, which says nothing
	// about the model. If it is set, the fields below are not.
	Unread error

	Result *stream.Result

	contents map[*stream.Part]*content
}

// A content is what one part held.
type content struct {
	docs    kept.Documents
	wrapped bool // something other than white space stood around them
}

// Name returns the output's place, and its id if it has one.
func (o *Output) Name() string {
	if given(o.ID) {
		return o.Place + " (" + TextOf(o.ID) + ")"
	}
	return o.Place
}

// read follows a source to its verdict.
func (r *Reader) read(o *Output, source stream.Source) {
	s := stream.New(source, r.Stream...)
	defer s.Close()
	o.contents = map[*stream.Part]*content{}
	for e, err := range s.Updates() {
		if err != nil || e.Part == nil {
			continue // Wait has the verdict.
		}
		c := o.contentOf(e.Part)
		c.docs.Take(&e.Event)
		c.wrapped = c.wrapped || wraps(&e.Event)
		if c.docs.Size() > r.MaxKept {
			o.Result = &stream.Result{Outcome: partial.Failed, Err: &partial.LimitError{Limit: stream.LimitMemory, Max: r.MaxKept}}
			return
		}
	}
	result := s.Wait()
	if errors.Is(result.Err, sse.ErrNotResponse) {
		o.Unread = fmt.Errorf("%s: %w", o.Place, result.Err)
		if o.Record.Member("response").Kind() == partial.String {
			o.Unread = fmt.Errorf("%w; for a model's own text, use --field response", o.Unread)
		}
		return
	}
	o.Result = result
}

func (o *Output) contentOf(p *stream.Part) *content {
	c := o.contents[p]
	if c == nil {
		c = &content{}
		o.contents[p] = c
	}
	return c
}

// Documents returns the first choice's documents: those of its text, and the
// arguments of its calls that are safe to run.
func (o *Output) Documents() (text *kept.Documents, calls []*stream.Part) {
	for _, p := range o.Result.Parts {
		switch {
		case p.Choice != 0:
		case p.Kind == stream.TextPart:
			text = &o.contentOf(p).docs
		case p.Kind == stream.ToolPart && !p.FreeText && p.CheckSafe() == nil:
			calls = append(calls, p)
		}
	}
	if text == nil {
		text = &kept.Documents{}
	}
	return text, calls
}

// Wrapped reports whether something other than white space stood around the JSON.
func (o *Output) Wrapped() bool {
	return slices.ContainsFunc(o.Result.Parts, func(p *stream.Part) bool {
		c := o.contentOf(p)
		return counts(p) && c.wrapped && c.docs.Len() > 0
	})
}

// Repairs returns each kind of repair that the output's good documents needed.
func (o *Output) Repairs() []lexer.RepairKind {
	var kinds []lexer.RepairKind
	for _, p := range o.Result.Parts {
		for _, repair := range o.contentOf(p).docs.Repairs() {
			if counts(p) && !repair.Failed && !slices.Contains(kinds, repair.Kind) {
				kinds = append(kinds, repair.Kind)
			}
		}
	}
	return kinds
}

// counts is false for a call that the provider runs, or has taken back.
func counts(p *stream.Part) bool { return !p.Server && !p.Retracted }

// wraps reports whether an event shows that a text is more than bare JSON.
func wraps(e *partial.Event) bool {
	switch e.Kind {
	case partial.Prose, partial.Reasoning:
		return strings.Trim(e.Text, " \t\r\n") != ""
	case partial.DocumentClosed:
		return e.Document.Origin != lexer.Bare
	}
	return false
}
