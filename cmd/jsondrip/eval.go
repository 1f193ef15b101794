package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/batch"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/eval"
)

// evaluate runs eval.
func (in *invocation) evaluate(ctx context.Context) (int, error) {
	answers, err := in.readAnswers(ctx)
	if err != nil {
		return 0, err
	}
	tally, groups, unanswered := eval.NewTally(), eval.Groups{}, maps.Clone(answers)
	scorer := eval.Scorer{Answers: answers, By: in.by, Explain: in.limits.explain, Rejudge: in.schema != "" || in.tools != ""}
	score := func(o *batch.Output) bulkItem[eval.Score] { return in.score(o, scorer) }
	unread, err := readAll(ctx, in, score, func(s *eval.Score) bool {
		tally.Add(s)
		if in.by != "" {
			groups.Add(s)
		}
		delete(unanswered, s.Key)
		return true
	})
	report := tally.Report()
	report.Groups = groups.Reports()
	switch {
	case in.con.Err() != nil || err != nil:
		return 0, cmp.Or(in.con.Err(), err)
	case in.gate.IsSet() && tally.Guess() != "":
		return 0, fmt.Errorf("%s was taken for one model's text, and a gate does not pass on a guess: "+
			"if it is one, give --input text; if it has many outputs, convert it to JSON Lines and give --input lines", tally.Guess())
	case report.Outputs == 0:
		return 0, errors.New("there are no outputs to evaluate")
	case len(groups) == 1 && groups[""] != nil:
		return 0, fmt.Errorf("no record has a value at %s, which --by names", in.by)
	case in.json:
		if err := json.NewEncoder(in.con.Out()).Encode(report); err != nil {
			return 0, err
		}
	case !in.list:
		report.Print(in.con.Out())
	}

	switch {
	case ctx.Err() != nil:
		in.con.Note("%v: the report has only the first %s", context.Cause(ctx), console.Count(report.Outputs, "output"))
		return exitBad, nil
	case unread > 0:
		return 0, fmt.Errorf("the report leaves out %s that could not be read", console.Count(unread, "input"))
	case answers != nil && len(unanswered) == len(answers):
		return 0, fmt.Errorf("no output has an id that is in %s", in.expected)
	}
	status := exitComplete
	if len(unanswered) > 0 {
		in.con.Note("only %d of the %d ids in %s have an output", len(answers)-len(unanswered), len(answers), in.expected)
		// OpenAI puts a batch's failed requests in another file. A gate must not pass without them.
		if in.gate.IsSet() {
			status = exitBad
		}
	}
	misses, err := in.gate.Misses(report)
	for _, miss := range misses {
		in.con.Note("%s", miss)
		status = exitBad
	}
	return status, err
}

// readAnswers returns nil without --expected.
func (in *invocation) readAnswers(ctx context.Context) (answers eval.Answers, err error) {
	if in.expected == "" {
		return nil, nil
	}
	reader := in.batchReader(ctx)
	err = in.withFile(ctx, in.expected, func(text io.Reader) error {
		answers, err = eval.ReadAnswers(in.expected, text, reader.IDOf)
		return err
	})
	return answers, err
}

func (in *invocation) score(o *batch.Output, scorer eval.Scorer) (item bulkItem[eval.Score]) {
	if o.Unread == nil {
		item.result, o.Unread = scorer.Score(o)
	}
	item.unread = o.Unread
	if in.list {
		line := batch.Describe(o, in.limits.explain, nil)
		if o.Unread == nil {
			item.result.Describe(&line.Builder)
		}
		item.line = line.Finish()
	}
	return item
}
