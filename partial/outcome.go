package partial

import "errors"

// An Outcome sums up how a text or a stream ended.
type Outcome uint8

// The outcomes. Where several apply, the greatest is the one reported.
const (
	Complete  Outcome = iota // every document is whole and good
	NoJSON                   // there is no document
	Invalid                  // a document broke the schema, the Go type or a caller's rule
	Malformed                // a document could not be read
	Truncated                // the text was cut short
	Filtered                 // a content filter stopped the prompt or the answer
	Refused                  // the model declined to answer
	Failed                   // the provider failed, or a limit was passed
	Stopped                  // the caller stopped reading on purpose
)

// Each outcome but [Complete] has an error to test for with [errors.Is].
var (
	ErrNoJSON    = errors.New("no JSON document")
	ErrInvalid   = errors.New("invalid document")
	ErrMalformed = errors.New("malformed document")
	ErrTruncated = errors.New("truncated output")
	ErrFiltered  = errors.New("stopped by a content filter")
	ErrRefused   = errors.New("the model refused")
	ErrFailed    = errors.New("reading failed")

	// ErrStopped is an ErrFailed too, since no answer came to its end. To tell a
	// stop from a failure, test for ErrStopped first or use [OutcomeOf].
	ErrStopped error = stoppedError{}
)

type stoppedError struct{}

func (stoppedError) Error() string { return "the answer was stopped" }
func (stoppedError) Unwrap() error { return ErrFailed }

var outcomes = [...]struct {
	name string
	err  error
}{
	{"complete", nil}, {"no_json", ErrNoJSON}, {"invalid", ErrInvalid}, {"malformed", ErrMalformed},
	{"truncated", ErrTruncated}, {"filtered", ErrFiltered}, {"refused", ErrRefused}, {"failed", ErrFailed},
	{"stopped", ErrStopped},
}

func (o Outcome) String() string { return outcomes[o].name }

// MarshalText returns the same name as String.
func (o Outcome) MarshalText() ([]byte, error) { return []byte(o.String()), nil }

// OutcomeOf returns the outcome that an error stands for: [Complete] for nil,
// and [Failed] for one that this module did not make.
func OutcomeOf(err error) Outcome {
	if err == nil {
		return Complete
	}
	for o := Stopped; o > Complete; o-- {
		if errors.Is(err, outcomes[o].err) {
			return o
		}
	}
	return Failed
}
