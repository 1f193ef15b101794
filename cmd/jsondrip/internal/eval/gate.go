package eval

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/batch"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
)

// A Gate is the least that a report must show.
type Gate struct {
	Success  float64
	Accuracy []MinAccuracy
}

// A MinAccuracy is one --min-accuracy.
type MinAccuracy struct {
	Field string // a path as the report gives it, or empty for all values together
	Share float64
}

// IsSet reports whether the gate asks for anything.
func (g Gate) IsSet() bool { return g.Success > 0 || len(g.Accuracy) > 0 }

// A guess is how far to trust that a file which was taken for one model's text is one.
// A file of many outputs in an unknown layout is taken for one too, and scores 100%.
type guess uint8

const (
	sure            guess = iota
	sureAmongOthers       // a share of many such files makes sense, and a share of this one alone does not
	unsure
)

func guessOf(o *batch.Output) guess {
	if !o.Guessed {
		return sure
	}
	docs, _ := o.Documents()
	switch extension := strings.ToLower(filepath.Ext(o.Place)); {
	case extension != ".txt" && extension != ".md" && extension != ".json":
		return unsure
	case extension == ".json" || docs.Len() > 1:
		return sureAmongOthers
	}
	return sure
}

// Guess returns the name of a file that may not be the one output that it was counted as,
// or "" if there is none.
func (t *Tally) Guess() string {
	if t.guess == unsure || t.guess == sureAmongOthers && t.outputs == 1 {
		return t.guessed
	}
	return ""
}

// Misses describes each way in which a report, or the success of one of its groups, falls short.
// It is an error to ask
// for an accuracy that was not measured, since that could never fail.
func (g Gate) Misses(r Report) ([]string, error) {
	var misses []string
	if r.Success < g.Success {
		misses = append(misses, fmt.Sprintf("%d of %s complete, which is below --min-success %v",
			r.Complete, console.Count(r.Outputs, "output"), g.Success))
	}
	for _, group := range r.Groups {
		if group.Success < g.Success {
			misses = append(misses, fmt.Sprintf("the group %s is %s complete, which is below --min-success %v", group.name(), percent(group.Success), g.Success))
		}
	}
	for _, least := range g.Accuracy {
		if r.Expected == nil {
			return misses, errors.New(`--min-accuracy needs expected values: "expected" in the records, or --expected`)
		}
		accuracy, of := r.Expected.Accuracy, "all values"
		if least.Field != "" {
			i := slices.IndexFunc(r.Expected.Fields, func(f Field) bool { return f.Path == least.Field })
			if i < 0 {
				return misses, fmt.Errorf("--min-accuracy names the field %s, which the report does not have", least.Field)
			}
			accuracy, of = r.Expected.Fields[i].Accuracy, least.Field
		}
		if accuracy < least.Share {
			misses = append(misses, fmt.Sprintf("the accuracy of %s is %s, which is below --min-accuracy %v", of, percent(accuracy), least.Share))
		}
	}
	return misses, nil
}
