package output

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A reporter says on standard error what went wrong or was left out. Each printer
// embeds it, and tells it what has been printed.
type reporter struct {
	Options
	con *console.Console

	newest map[*stream.Part]int // the index of the last document that printed anything
	told   [partial.Stopped + 1]bool

	// invalid is a document that broke the schema. It is reported once its text has
	// ended, since until then its error gains problems.
	invalid     *partial.Document
	invalidPart *stream.Part

	withdrawn bool // something was taken back after it was printed
	leftOut   bool // a document could not be migrated, or the message could not be made
}

// prints reports whether a part belongs in the output.
func (r *reporter) prints(p *stream.Part) bool {
	return r.Kind.EveryPart || p.Choice == r.Choice && !p.Server
}

// printed records that some of a document has been printed.
func (r *reporter) printed(p *stream.Part, document int) { r.newest[p] = document }

// hasPrinted reports whether anything of this document or a later one was printed.
func (r *reporter) hasPrinted(p *stream.Part, document int) bool {
	newest, ok := r.newest[p]
	return ok && newest >= document
}

func (r *reporter) beforePrinting(e *stream.Event) {
	if e.Part == r.invalidPart && (e.Kind == partial.DocumentOpened || e.Kind == partial.Prose) {
		r.tellInvalid()
	}
}

func (r *reporter) afterPrinting(e *stream.Event) {
	switch {
	case e.Kind == partial.Withdrawn:
		r.withdraw(e.Part, e.Document)
	case e.Kind != partial.DocumentFailed || e.Document.Withdrawn():
	case errors.Is(e.Document.Err, partial.ErrInvalid) && !r.FailFast:
		r.tellInvalid()
		r.invalid, r.invalidPart = e.Document, e.Part
	default:
		r.badDocument(e.Part, e.Document.Err)
	}
}

// tellInvalid reports the invalid document that is waiting, if there is one.
func (r *reporter) tellInvalid() {
	if r.invalid != nil && !r.invalid.Withdrawn() {
		r.badDocument(r.invalidPart, r.invalid.Err)
	}
	r.invalid, r.invalidPart = nil, nil
}

// badDocument reports a fault that reading goes on after. The verdict has the others.
func (r *reporter) badDocument(p *stream.Part, err error) {
	if outcome := partial.OutcomeOf(err); !p.Server && (outcome == partial.Malformed || outcome == partial.Invalid) {
		r.told[outcome] = true
		r.explain(label(p), err)
	}
}

func (r *reporter) toldOfFault() bool { return r.told[partial.Malformed] || r.told[partial.Invalid] }

// withdraw reports that the documents from first on have been taken back.
func (r *reporter) withdraw(p *stream.Part, first *partial.Document) {
	if first.Err != nil {
		r.badDocument(p, first.Err)
	}
	if !r.hasPrinted(p, first.Index) {
		return
	}
	r.withdrawn = true
	which := fmt.Sprintf("document %d is", first.Index)
	if r.newest[p] > first.Index {
		which = fmt.Sprintf("documents %d to %d are", first.Index, r.newest[p])
	}
	why := "later text shows that it was not the answer (if the text starts inside <think>, use --in-reasoning)"
	if first.Err != nil {
		why = "the root had closed too early"
	}
	r.con.Note("%s%s withdrawn, so do not use what was printed: %s", label(p), which, why)
}

// explain prints an error, and under it the text that it is about.
func (r *reporter) explain(label string, err error) {
	lines := []string{"jsondrip: " + label + r.Explain(err)}
	if syntax, ok := errors.AsType[*partial.SyntaxError](err); ok {
		for line := range strings.SplitSeq(syntax.Excerpt, "\n") {
			lines = append(lines, "    "+line)
		}
	}
	r.con.NoteLines(lines...)
}

// finish reports the verdict. See [Output.Finish].
func (r *reporter) finish(result *stream.Result) partial.Outcome {
	usable := r.Kind.EveryPart || r.noteLeftOut(result)
	outcome := result.Outcome
	if outcome != partial.Complete && !r.told[outcome] {
		r.explain(culprit(result), result.Err)
	}
	if r.withdrawn || outcome == partial.Complete && (!usable || r.leftOut) {
		return partial.Failed
	}
	return outcome
}

// noteLeftOut tells what bare values cannot: that there were other choices, and
// which calls must not be run. It reports whether the output can stand for the
// response all the same.
func (r *reporter) noteLeftOut(result *stream.Result) bool {
	usable := true
	var choices []int
	for _, p := range result.Parts {
		choices = append(choices, p.Choice)
		switch {
		case p.Kind != stream.ToolPart || p.Choice != r.Choice:
		case p.Server:
			r.con.Note("%sleft out, since the provider runs it", label(p))
		case p.Retracted && !r.hasPrinted(p, 0):
			r.con.Note("%sleft out, since the provider took it back", label(p))
		case p.CheckSafe() != nil:
			usable = false
			r.noteUnsafe(p, result)
		case p.FreeText:
			r.con.Note("%sleft out, since its input is free text (--output result has it)", label(p))
		}
	}
	slices.Sort(choices)
	choices = slices.Compact(choices)
	switch {
	case len(choices) > 0 && !slices.Contains(choices, r.Choice):
		r.con.Note("the response has no choice %d, only %v (--choice picks one)", r.Choice, choices)
		return false
	case len(choices) > 1:
		r.con.Note("printed only choice %d of %d (--choice picks another, and --output result has all)", r.Choice, len(choices))
	}
	return usable
}

func (r *reporter) noteUnsafe(p *stream.Part, result *stream.Result) {
	fate := "not safe to run, so it is left out"
	if _, ok := r.newest[p]; ok {
		fate = "not safe to run, so do not act on what was printed of it"
	}
	// A cause that has a line of its own is not repeated.
	if err := p.CheckSafe(); !r.isVerdict(err, result) && (errors.Is(err, stream.ErrUnsafe) || !r.told[partial.OutcomeOf(err)]) {
		fate += ": " + err.Error()
	}
	r.con.Note("%s%s", label(p), fate)
}

// isVerdict compares messages, since each check of a call makes a new error. A verdict
// gets a line of its own, unless a bad document with its outcome has had one.
func (r *reporter) isVerdict(err error, result *stream.Result) bool {
	return result.Err != nil && !r.told[result.Outcome] && err.Error() == result.Err.Error()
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
