package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
)

// A probe is one interface of the library, at work on one input.
type probe struct {
	name string
	side func() timing.Side
	fit  fit
}

// A fit says which inputs suit a probe, and how they are fed.
type fit uint8

const (
	oneDocument   fit = 1 << iota // only texts of one document
	manyDocuments                 // only texts of many
	finished                      // the text is given whole, and so it is to the bare lexer
)

// A shape is a kind of text for the survey.
type shape struct {
	name     string
	write    workload.Shape
	schema   string
	elements string // the pattern of its elements; empty if they are documents
	strings  string // the pattern of some of its strings, if it has any
}

// surveyTrials returns a trial for each interface, shape and size, whose peer is
// the bare lexer.
func surveyTrials(seed uint64, command *command) []trial {
	type records = []workload.Record
	return slices.Concat(
		surveyOf[records, workload.Record](seed, command, shape{"records", workload.Records, workload.RecordsSchema, "/*", "/*/note"}),
		surveyOf[records, workload.Record](seed, command, shape{"pretty", workload.Pretty, workload.RecordsSchema, "/*", "/*/note"}),
		surveyOf[[][]float64, []float64](seed, command, shape{"numbers", workload.Numbers, workload.NumbersSchema, "/*", ""}),
		surveyOf[[]string, string](seed, command, shape{"escapes", workload.Escapes, workload.EscapesSchema, "/*", "/*"}),
		surveyOf[[]any, any](seed, command, shape{"deep", workload.Deep, workload.DeepSchema, "/*", ""}),
		surveyOf[map[string]string, string](seed, command, shape{"wide", workload.Wide, workload.WideSchema, "/*", "/*"}),
		surveyOf[workload.Message, workload.Message](seed, command, shape{"many", workload.Many, workload.MessageSchema, "", "/text"}),
	)
}

// surveyOf returns the trials of a shape whose documents are T, with elements E.
func surveyOf[T, E any](seed uint64, command *command, s shape) []trial {
	unsuited, small, large := manyDocuments, kb, 100*kb
	if s.elements == "" {
		unsuited, small, large = oneDocument, 15, 1500 // documents
	}
	var list []trial
	for _, texts := range []workload.Workload{
		workload.New(seed, s.name+"-1KB", s.write, small, 8),
		workload.New(seed, s.name+"-100KB", s.write, large, 1),
	} {
		w := input{texts, typeOf[T]{}, s.schema}
		for _, p := range slices.Concat(libraryProbes[T, E](w, s), command.probes(w)) {
			if p.fit&unsuited != 0 {
				continue
			}
			list = append(list, trial{job: p.name, workload: w.Name, match: func() match {
				bare := lexing(w)
				if p.fit&finished != 0 {
					bare = lexingBlocks(w)
				}
				return match{p.side(), []peer{{Side: bare}}, perToken}
			}})
		}
	}
	return list
}

// libraryProbes covers every interface but the command.
func libraryProbes[T, E any](w input, s shape) []probe {
	return slices.Concat(schemaProbes(w), streamProbes[T, E](w, s), handlerProbes[T, E](w, s), unionProbes(w), wireProbes(w), relayProbes[T](w, s))
}

// lexingBlocks is the bare lexer, fed a finished text in large blocks.
func lexingBlocks(w input) timing.Side {
	const block = 512
	walk := newLexerWalk()
	var blocks workload.Text
	return byToken(us, w, func(t *workload.Text) (tally, error) {
		blocks = workload.Text{Raw: t.Raw, Ends: blocks.Ends[:0]}
		for start := 0; start < t.Size(); start += block {
			blocks.Ends = append(blocks.Ends, int32(min(start+block, t.Size())))
		}
		return walk(&blocks)
	}, checkTally)
}

// A rank is one interface's costs, as multiples of the bare lexer's on the same text.
type rank struct {
	name   string
	cells  map[string][]string // by shape, small then large
	costs  []float64
	median float64
}

// survey prints the interfaces, the costliest first.
func survey(out io.Writer, plan timing.Plan, list []trial) error {
	// It has ten times the rows of the jobs, and no target that needs their precision.
	plan = timing.Plan{Rounds: (plan.Rounds + 1) / 2, Share: plan.Share / 5}
	var ranks []*rank
	var shapes []string
	var failures []error
	for _, t := range list {
		ours, peers := t.match().race(plan)
		if err := errors.Join(ours.Err, peers[0].Err); err != nil {
			failures = append(failures, fmt.Errorf("%s, %s: %w", t.job, t.workload, err))
			continue
		}
		shape, _, _ := strings.Cut(t.workload, "-")
		if !slices.Contains(shapes, shape) {
			shapes = append(shapes, shape)
		}
		i := slices.IndexFunc(ranks, func(r *rank) bool { return r.name == t.job })
		if i < 0 {
			i, ranks = len(ranks), append(ranks, &rank{name: t.job, cells: map[string][]string{}})
		}
		r, cost := ranks[i], ours.Over(peers[0])
		r.costs, r.cells[shape] = append(r.costs, cost), append(r.cells[shape], multiple(cost))
		r.median = timing.Median(r.costs)
	}
	slices.SortStableFunc(ranks, func(a, b *rank) int { return cmp.Compare(b.median, a.median) })

	columns := []column{{"Interface", -22}, {"Median", 6}}
	for _, shape := range shapes {
		columns = append(columns, column{shape, 10})
	}
	ranking := newTable(out, columns...)
	for _, r := range ranks {
		cells := []string{r.name, multiple(r.median)}
		for _, shape := range shapes {
			cells = append(cells, strings.Join(r.cells[shape], " / "))
		}
		ranking.print(cells...)
	}
	return errors.Join(failures...)
}

func multiple(x float64) string {
	if x < 9.95 {
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}
