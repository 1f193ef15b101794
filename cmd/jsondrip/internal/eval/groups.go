package eval

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/internal/display"
)

// A Group is the report on the outputs whose records have one value in the member that
// --by names. The value is empty for those that lack the member.
type Group struct {
	Value string `json:"value"`
	Report
}

func (g Group) name() string { return cmp.Or(display.Head(g.Value, 80), "(none)") }

// Groups is a tally for each value of a member.
type Groups map[string]*Tally

// Add counts one output in its group.
func (g Groups) Add(s *Score) {
	if g[s.group] == nil {
		g[s.group] = NewTally()
	}
	g[s.group].Add(s)
}

// Reports returns the groups in the order of their values.
func (g Groups) Reports() []Group {
	var groups []Group
	for _, value := range slices.Sorted(maps.Keys(g)) {
		groups = append(groups, Group{display.Line(value), g[value].Report()})
	}
	return groups
}

// printGroups writes a row for each group, to a writer that aligns tabs.
func printGroups(w io.Writer, groups []Group) {
	fmt.Fprint(w, "\noutputs\tcomplete\tas written\taccuracy\t  group, and its commonest failure\n")
	for _, g := range groups[:min(len(groups), shownGroups)] {
		accuracy, failure := "-", ""
		if g.Expected != nil {
			accuracy = percent(g.Expected.Accuracy)
		}
		if i := slices.IndexFunc(g.Causes, func(c Cause) bool { return c.Class != Repaired }); i >= 0 {
			failure = fmt.Sprintf("  [%s: %s]", console.Count(g.Causes[i].Outputs, "output"), g.Causes[i].Cause)
		}
		fmt.Fprintf(w, "%d\t%s\t%s\t%s\t  %s%s\n", g.Outputs, percent(g.Success), percent(g.Classes[0].Share), accuracy, g.name(), failure)
	}
}
