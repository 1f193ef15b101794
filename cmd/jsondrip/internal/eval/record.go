package eval

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/jsondrip/jsondrip/partial"
)

// A Note is what a record says of its output besides the text. The gateway writes it, since
// only the gateway knew the request's schema and tools, and how it sampled the answers.
type Note struct {
	Verdict   *Verdict `json:"verdict,omitempty"`
	StandsFor int      `json:"stands_for,omitempty"` // how many outputs it was sampled from
}

// A Verdict is how an output was judged when it was recorded.
type Verdict struct {
	Outcome string   `json:"outcome"`
	Causes  []string `json:"causes,omitempty"`
}

// NoteOn returns the note for an output with this error, which may be nil.
func NoteOn(err error, standsFor int) Note {
	verdict := &Verdict{Outcome: partial.OutcomeOf(err).String()}
	if err != nil {
		verdict.Causes = causesOf(err, error.Error)
	}
	return Note{verdict, standsFor}
}

// MaxStandsFor is the greatest weight of a record. It keeps the sums of a report far from overflow.
const MaxStandsFor = 1_000_000

// noteIn reads a record's note. Other programs' records may have a "verdict" of their own,
// so only one with a known outcome counts.
func noteIn(record partial.Value) (Note, error) {
	note := Note{StandsFor: 1}
	if count := record.Member("stands_for"); count.Kind() != 0 {
		n, err := strconv.Atoi(string(count.Number()))
		if err != nil || n < 1 || n > MaxStandsFor {
			return note, fmt.Errorf(`"stands_for" must be a whole number from 1 to %d`, MaxStandsFor)
		}
		note.StandsFor = n
	}
	outcome := record.Get("/verdict/outcome").Text()
	if outcome != partial.Complete.String() && !slices.Contains(failureClasses, Class(outcome)) {
		return note, nil
	}
	verdict, err := partial.Decode[Verdict](record.Member("verdict"))
	if err != nil {
		return note, errors.New(`"causes" in "verdict" must be a list of strings`)
	}
	note.Verdict = &verdict
	return note, nil
}
