package eval

import (
	"cmp"
	"slices"
)

// A Report is the figures for the outputs so far. Its text is safe to print.
type Report struct {
	Outputs  int       `json:"outputs"`
	Complete int       `json:"complete"`
	Success  float64   `json:"success"`            // Complete as a share of Outputs
	Classes  []Share   `json:"classes"`            // every class, from best to worst
	Causes   []Cause   `json:"causes"`             // the commonest first
	Expected *Accuracy `json:"expected,omitempty"` // nil if no output had expected values
	Groups   []Group   `json:"groups,omitempty"`   // with --by
}

// A Share is how many outputs were in a class.
type Share struct {
	Class   Class   `json:"class"`
	Outputs int     `json:"outputs"`
	Share   float64 `json:"share"`
}

// Accuracy is how the outputs that had expected values compared with them.
type Accuracy struct {
	Outputs  int     `json:"outputs"`
	Exact    int     `json:"exact"`    // those with every field right
	Accuracy float64 `json:"accuracy"` // the share of all values that were right
	Fields   []Field `json:"fields"`   // the least accurate first
}

// Report returns the figures so far.
func (t *Tally) Report() Report {
	r := Report{Outputs: t.outputs, Complete: t.classes[Valid] + t.classes[Extracted] + t.classes[Repaired], Causes: []Cause{}}
	r.Success = share(r.Complete, r.Outputs)

	for _, class := range append([]Class{Valid, Extracted, Repaired}, failureClasses...) {
		r.Classes = append(r.Classes, Share{class, t.classes[class], share(t.classes[class], t.outputs)})
	}

	for _, cause := range t.causes {
		r.Causes = append(r.Causes, *cause)
	}
	slices.SortFunc(r.Causes, func(a, b Cause) int {
		return cmp.Or(b.Outputs-a.Outputs, cmp.Compare(a.Class, b.Class), cmp.Compare(a.Cause, b.Cause))
	})

	if t.compared > 0 {
		r.Expected = &Accuracy{Outputs: t.compared, Exact: t.exact, Fields: t.rankedFields()}
		rightValues, values := 0, 0
		for _, f := range t.fields {
			rightValues += f.Right
			values += f.total()
		}
		r.Expected.Accuracy = share(rightValues, values)
	}
	return r
}

func (t *Tally) rankedFields() []Field {
	fields := []Field{}
	for _, f := range t.fields {
		f.Accuracy = share(f.Right, f.total())
		fields = append(fields, *f)
	}
	slices.SortFunc(fields, func(a, b Field) int {
		return cmp.Or(cmp.Compare(a.Accuracy, b.Accuracy), cmp.Compare(a.Path, b.Path))
	})
	return fields
}

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
