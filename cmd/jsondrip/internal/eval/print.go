package eval

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/internal/display"
)

// How many causes, fields and groups the tables show. --json has them all.
const (
	shownCauses = 10
	shownFields = 30
	shownGroups = 30
)

var classNames = map[Class]string{
	Valid: "valid as written", Extracted: "needed extraction", Repaired: "needed repair",
}

// Print writes the report as tables. The model's words are always in the last
// column, where their width on a terminal cannot upset the others.
func (r Report) Print(out io.Writer) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	defer w.Flush()

	fmt.Fprintf(w, "%d of %s complete (%s)\n\noutputs\tshare\t  class\n", r.Complete, console.Count(r.Outputs, "output"), percent(r.Success))
	for _, c := range r.Classes {
		name, ok := classNames[c.Class]
		if !ok {
			name = string(c.Class)
		}
		fmt.Fprintf(w, "%d\t%s\t  %s\n", c.Outputs, percent(c.Share), name)
	}

	more := func(n int, noun string) {
		if n > 0 {
			fmt.Fprintf(w, "  and %s; --json has them all\n", console.Count(n, "more "+noun))
		}
	}
	if len(r.Causes) > 0 {
		fmt.Fprint(w, "\noutputs\tclass\t  cause, and the first output with it\n")
		for _, c := range r.Causes[:min(len(r.Causes), shownCauses)] {
			fmt.Fprintf(w, "%d\t%s\t  %s  [%s]\n", c.Outputs, c.Class, c.Cause, c.Example)
		}
		more(len(r.Causes)-shownCauses, "cause")
	}

	if a := r.Expected; a != nil {
		fmt.Fprintf(w, "\n%d of %s with expected values matched in every field; %s of values were right\n",
			a.Exact, console.Count(a.Outputs, "output"), percent(a.Accuracy))
		fmt.Fprint(w, "\naccuracy\tright\twrong\tmissing\textra\t  field\n")
		for _, f := range a.Fields[:min(len(a.Fields), shownFields)] {
			path := display.Head(f.Path, 200)
			if path == "" {
				path = "the document"
			}
			fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%d\t  %s\n", percent(f.Accuracy), f.Right, f.Wrong, f.Missing, f.Extra, path)
		}
		more(len(a.Fields)-shownFields, "field")
	}

	if len(r.Groups) > 0 {
		printGroups(w, r.Groups)
		more(len(r.Groups)-shownGroups, "group")
	}
}

// percent never rounds a share to all or to none.
func percent(share float64) string {
	if share > 0 && share < 1 {
		share = min(max(share, 0.001), 0.999)
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
