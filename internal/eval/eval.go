// Package eval measures a batch of saved model outputs: how many were usable, why
// the others were not, and how often each field had its expected value.
package eval

import (
	"context"
	"errors"
	"strings"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// An Evaluator adds up outputs as they are given to it, and keeps none of them.
// The zero value is ready to use.
type Evaluator struct {
	Stream []stream.Option // how each output is read
	Wire   []sse.Option    // how each provider's response is read

	// Progress, if set, is called after each output with the number so far.
	Progress func(outputs int)

	outputs  int
	classes  map[Class]int
	causes   map[causeKey]*Cause
	expected int // outputs with expected values
	exact    int // those that had exactly them
	fields   map[string]*Field
}

// A Class says how usable an output was. The three below are the kinds of complete
// output; any other has the name of its outcome.
type Class string

// The classes of a complete output, from best to worst.
const (
	Valid     Class = "valid"     // JSON and nothing else
	Extracted Class = "extracted" // good JSON among prose, fences or reasoning
	Repaired  Class = "repaired"
)

// A sample is one output.
type sample struct {
	name     string
	source   stream.Source
	expected []partial.Value // nil if nothing is expected
}

// A reading is what the events of one part showed.
type reading struct {
	docs    []*partial.Document // closed and not withdrawn
	repairs []repair
	wrapped bool // something other than white space stood outside the documents
}

type repair struct {
	kind lexer.RepairKind
	doc  *partial.Document
}

func (e *Evaluator) add(s sample) error {
	response := stream.New(s.source, e.Stream...)
	defer response.Close()
	readings := map[*stream.Part]*reading{}
	for event, err := range response.Events() {
		if err != nil || event.Kind == stream.Finished {
			break // Wait has the verdict.
		}
		if event.Kind == stream.PartOpened {
			readings[event.Part] = &reading{}
		}
		readings[event.Part].take(&event.Event)
	}
	result := response.Wait()
	if unread, ok := errors.AsType[readError](result.Err); ok {
		return unread.error
	}
	// None of these is the model's doing.
	if errors.Is(result.Err, sse.ErrNotResponse) || errors.Is(result.Err, context.Canceled) {
		return result.Err
	}

	class, causes, docs := classify(result, readings)
	if e.outputs++; e.classes == nil {
		e.classes, e.causes, e.fields = map[Class]int{}, map[causeKey]*Cause{}, map[string]*Field{}
	}
	e.classes[class]++
	e.countCauses(causes, s.name)
	if s.expected != nil {
		e.compare(docs, s.expected)
	}
	if e.Progress != nil {
		e.Progress(e.outputs)
	}
	return nil
}

// classify returns the class of an output, the causes of it, and the documents of
// its first choice.
func classify(result *stream.Result, readings map[*stream.Part]*reading) (class Class, causes []causeKey, docs []partial.Value) {
	class = Valid
	for _, p := range result.Parts {
		r := readings[p]
		if p.Server || len(r.docs) == 0 {
			continue
		}
		if r.wrapped && class == Valid {
			class = Extracted
		}
		for _, repair := range r.repairs {
			if !repair.doc.Withdrawn() {
				class, causes = Repaired, append(causes, causeKey{Repaired, repair.kind.String()})
			}
		}
		for _, doc := range r.docs {
			if p.Choice == 0 && !doc.Withdrawn() {
				docs = append(docs, doc.Value)
			}
		}
	}
	if result.Err != nil {
		class, causes = Class(result.Outcome.String()), causesOf(result.Err)
	}
	return class, causes, docs
}

func (r *reading) take(event *partial.Event) {
	switch event.Kind {
	case partial.Prose, partial.Reasoning:
		r.wrapped = r.wrapped || strings.Trim(event.Text, " \t\r\n") != ""
	case partial.Repaired:
		r.repairs = append(r.repairs, repair{event.Repair.Kind, event.Document})
	case partial.DocumentClosed:
		r.docs = append(r.docs, event.Document)
		r.wrapped = r.wrapped || event.Document.Origin != lexer.Bare
	}
}
