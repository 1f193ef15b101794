package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A reporter says on standard error what went wrong or was left out, and decides
// the exit status.
type reporter struct {
	con       *console
	choice    int
	everyPart bool

	newest    map[*stream.Part]int // the index of the last document that printed anything
	recent    *partial.Document    // saves a lookup in newest
	withdrawn bool                 // something was taken back after it was printed
	told      [partial.Failed + 1]bool
}

func newReporter(c *config, con *console) *reporter {
	return &reporter{con: con, choice: c.choice, everyPart: c.printsEveryPart(), newest: map[*stream.Part]int{}}
}

// prints reports whether a part belongs in the output.
func (r *reporter) prints(p *stream.Part) bool {
	return r.everyPart || p.Choice == r.choice && !p.Server
}

// printed records that some of a document has been printed.
func (r *reporter) printed(p *stream.Part, doc *partial.Document) {
	if doc != r.recent {
		r.recent, r.newest[p] = doc, doc.Index
	}
}

func (r *reporter) event(e *stream.Event) {
	switch e.Kind {
	case partial.DocumentFailed:
		if !e.Document.Withdrawn() {
			r.badDocument(e.Part, e.Document.Err)
		}
	case partial.Withdrawn:
		r.withdraw(e.Part, e.Document)
	}
}

// badDocument reports a fault that reading goes on after. The verdict has the others.
func (r *reporter) badDocument(p *stream.Part, err error) {
	if outcome := partial.OutcomeOf(err); !p.Server && (outcome == partial.Malformed || outcome == partial.Invalid) {
		r.told[outcome] = true
		r.explain(label(p), err)
	}
}

func (r *reporter) toldOfFault() bool { return r.told[partial.Malformed] || r.told[partial.Invalid] }

func (r *reporter) withdraw(p *stream.Part, first *partial.Document) {
	newest, ok := r.newest[p]
	if first.Err != nil {
		r.badDocument(p, first.Err)
	}
	if !ok || newest < first.Index {
		return
	}
	r.withdrawn = true
	if first.Err != nil {
		r.con.note("%sthe last document printed is withdrawn: it had closed too early", label(p))
	} else {
		r.con.note("%swhat was printed before </think> is withdrawn: it was a draft (--in-reasoning holds drafts back)", label(p))
	}
}

// explain prints an error, and under it the text that it is about.
func (r *reporter) explain(label string, err error) {
	lines := []string{"jsondrip: " + label + err.Error()}
	if flag := limitFlag(err); flag != "" {
		lines[0] += " (" + flag + " raises it)"
	}
	if syntax, ok := errors.AsType[*partial.SyntaxError](err); ok {
		for line := range strings.SplitSeq(syntax.Excerpt, "\n") {
			lines = append(lines, "    "+line)
		}
	}
	r.con.noteLines(lines...)
}

// finish reports the verdict and returns the exit status.
func (r *reporter) finish(result *stream.Result) int {
	usable := r.everyPart || r.noteLeftOut(result)
	if result.Err != nil && !r.told[result.Outcome] {
		r.explain(culprit(result), result.Err)
	}
	switch {
	case r.withdrawn:
		return exitBad
	case result.Outcome == partial.Truncated:
		return exitTruncated
	case result.Outcome == partial.Complete && usable:
		return exitComplete
	}
	return exitBad
}

// noteLeftOut tells what bare values cannot: that there were other choices, and
// which calls must not be run. It reports whether the output can stand for the
// response all the same.
func (r *reporter) noteLeftOut(result *stream.Result) bool {
	usable := true
	var choices []int
	for _, p := range result.Parts {
		switch choices = append(choices, p.Choice); {
		case p.Kind != stream.ToolPart || p.Choice != r.choice:
		case p.Server:
			r.con.note("%sleft out, since the provider runs it", label(p))
		case p.CheckSafe() != nil:
			usable = false
			r.noteUnsafe(p, result)
		case p.FreeText:
			r.con.note("%sleft out, since its input is free text (--output result has it)", label(p))
		}
	}
	slices.Sort(choices)
	switch choices = slices.Compact(choices); {
	case len(choices) > 0 && !slices.Contains(choices, r.choice):
		r.con.note("the response has no choice %d, only %v (--choice picks one)", r.choice, choices)
		return false
	case len(choices) > 1:
		r.con.note("printed only choice %d of %d (--choice picks another, and --output result has all)", r.choice, len(choices))
	}
	return usable
}

func (r *reporter) noteUnsafe(p *stream.Part, result *stream.Result) {
	fate := "not safe to run, so it is left out"
	if _, ok := r.newest[p]; ok {
		fate = "not safe to run, so do not act on what was printed of it"
	}
	// A cause that has a line of its own is not repeated.
	if err := p.CheckSafe(); errors.Is(err, stream.ErrUnsafe) || !errors.Is(result.Err, err) && !r.told[partial.OutcomeOf(err)] {
		fate += ": " + err.Error()
	}
	r.con.note("%s%s", label(p), fate)
}

// culprit returns the label of the part whose fault is the verdict, if there is one.
func culprit(result *stream.Result) string {
	for _, p := range result.Parts {
		if errors.Is(result.Err, p.Err()) {
			return label(p)
		}
	}
	return ""
}

// label begins a message about a part. It is empty for the answer.
func label(p *stream.Part) string {
	var text string
	if p.Choice != 0 {
		text = fmt.Sprintf("choice %d: ", p.Choice)
	}
	if p.Kind == stream.ToolPart {
		text += callName(p) + ": "
	}
	return text
}

func callName(p *stream.Part) string {
	name := `tool call "` + display.Head(p.Name, 80) + `"`
	if p.ID != "" {
		name += " (" + display.Head(p.ID, 80) + ")"
	}
	return name
}
