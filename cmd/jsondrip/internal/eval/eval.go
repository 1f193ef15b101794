// Package eval measures saved model outputs: how many were usable, why the others
// were not, and how often each field had its expected value.
package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/batch"
	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/jsonwrite"
	"github.com/jsondrip/jsondrip/partial"
)

// A Class says how usable an output was. The three below are the kinds of complete
// output; any other has the name of its outcome.
type Class string

// The classes of a complete output, from best to worst.
const (
	Valid     Class = "valid"     // JSON and nothing else
	Extracted Class = "extracted" // good JSON among prose, fences or reasoning
	Repaired  Class = "repaired"
)

// failureClasses are the other classes, in the order that a report lists them.
var failureClasses = func() (classes []Class) {
	for _, outcome := range []partial.Outcome{
		partial.Truncated, partial.Malformed, partial.Invalid, partial.NoJSON, partial.Refused, partial.Filtered, partial.Failed,
	} {
		classes = append(classes, Class(outcome.String()))
	}
	return classes
}()

// A Score is how one output did.
type Score struct {
	name   string
	weight int // how many outputs it counts as
	group  string
	class  Class
	causes []string // no two alike
	fields []fieldScore

	compared bool // it had expected values
	guess    guess

	// Key is what [Answers] would have its expected values under.
	Key string
}

// A Scorer says how outputs are scored.
type Scorer struct {
	Answers Answers            // may be nil
	By      string             // the path of the member that groups records; may be empty
	Explain func(error) string // gives the message of an error

	// Rejudge ignores the verdict that a record has, as is right under a new schema.
	Rejudge bool
}

// Score scores an output that could be read. It is an error for a record to state its
// expected values or its note wrongly.
func (sc Scorer) Score(o *batch.Output) (Score, error) {
	note, noteErr := noteIn(o.Record)
	want, wantErr := sc.Answers.expectedOf(o)
	if err := cmp.Or(noteErr, wantErr); err != nil {
		return Score{}, fmt.Errorf("%s: %w", o.Place, err)
	}
	s := Score{name: o.Name(), weight: note.StandsFor, guess: guessOf(o), Key: keyOf(o)}
	s.class, s.causes = sc.classify(o, note.Verdict)
	if sc.By != "" {
		s.group = batch.TextOf(o.Record.Get(sc.By))
	}
	if want != nil {
		s.compared, s.fields = true, compare(valuesOf(o), want)
	}
	return s, nil
}

func (sc Scorer) classify(o *batch.Output, recorded *Verdict) (class Class, causes []string) {
	if sc.Rejudge {
		recorded = nil
	}
	switch repairs := o.Repairs(); {
	case recorded != nil && recorded.Outcome != partial.Complete.String():
		for _, cause := range recorded.Causes {
			causes = append(causes, display.Head(cause, 200))
		}
		return Class(recorded.Outcome), causes
	case recorded == nil && o.Result.Err != nil:
		return Class(o.Result.Outcome.String()), causesOf(o.Result.Err, sc.Explain)
	case len(repairs) > 0:
		for _, kind := range repairs {
			causes = append(causes, kind.String())
		}
		return Repaired, causes
	case o.Wrapped():
		return Extracted, nil
	}
	return Valid, nil
}

// valuesOf returns an output's documents, and then the arguments of its calls.
func valuesOf(o *batch.Output) []partial.Value {
	docs, calls := o.Documents()
	values := slices.Collect(docs.Values())
	for _, call := range calls {
		values = append(values, call.Documents()[0].Value)
	}
	return values
}

// Describe adds the score's members to an output's line.
func (s *Score) Describe(b *jsonwrite.Builder) {
	b.String("class", string(s.class))
	if !s.compared {
		return
	}
	b.Open("mismatches", '[')
	for _, f := range s.fields {
		if f.match != right {
			b.Open("", '{')
			b.Int("document", int64(f.document))
			b.String("path", f.path)
			b.String("kind", string(f.match))
			if f.match != extra {
				b.Value("expected", f.want)
			}
			b.Close('}')
		}
	}
	b.Close(']')
}

// A Tally adds up scores, and keeps none of them.
type Tally struct {
	outputs  int
	classes  map[Class]int
	causes   map[causeKey]*Cause
	compared int // outputs with expected values
	exact    int // those that had exactly them
	fields   map[string]*Field

	guess   guess  // the worst of any output
	guessed string // the name of the first output with that guess
}

type causeKey struct {
	class Class
	text  string
}

// NewTally returns a tally of no outputs.
func NewTally() *Tally {
	return &Tally{classes: map[Class]int{}, causes: map[causeKey]*Cause{}, fields: map[string]*Field{}}
}

// Add counts one output.
func (t *Tally) Add(s *Score) {
	t.outputs += s.weight
	t.classes[s.class] += s.weight
	if s.guess > t.guess {
		t.guess, t.guessed = s.guess, s.name
	}
	for _, text := range s.causes {
		key := causeKey{s.class, text}
		if t.causes[key] == nil {
			t.causes[key] = &Cause{Class: s.class, Cause: text, Example: display.Head(s.name, 200)}
		}
		t.causes[key].Outputs += s.weight
	}
	if !s.compared {
		return
	}
	t.compared += s.weight
	exact := true
	for _, f := range s.fields {
		t.field(f.path).count(f.match, s.weight)
		exact = exact && f.match == right
	}
	if exact {
		t.exact += s.weight
	}
}

func (t *Tally) field(path string) *Field {
	path = fieldOf(path)
	if t.fields[path] == nil {
		t.fields[path] = &Field{Path: display.Line(path)}
	}
	return t.fields[path]
}
