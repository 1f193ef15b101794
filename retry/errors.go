package retry

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

var (
	// ErrExhausted says that another attempt might have helped, and none was left.
	ErrExhausted = errors.New("no attempts left")

	// ErrTimeout is the cause of the cut in an attempt that passed its [Timeout].
	ErrTimeout = errors.New("the attempt timed out")

	// ErrNoPrefill says that the API given to [PrefillFor] is not known.
	ErrNoPrefill = errors.New("a prefill cannot be used")

	// ErrNoJoin says that a response was not used, since it did not plainly go
	// on from the answer.
	ErrNoJoin = errors.New("the continuation could not be joined")
)

// An Error is the verdict of a stream in which no attempt succeeded. It wraps the
// error of the model's last attempt, and so has the same outcome.
type Error struct {
	Attempts []stream.Attempt // at least one

	exhausted bool
}

// Error gives the outcome of each attempt, and the error that it wraps.
func (e *Error) Error() string {
	if len(e.Attempts) == 1 {
		return e.Unwrap().Error()
	}
	outcomes := make([]string, len(e.Attempts))
	for i, attempt := range e.Attempts {
		outcomes[i] = attempt.Outcome.String()
	}
	return fmt.Sprintf("after %d attempts (%s): %v", len(e.Attempts), strings.Join(slices.Compact(outcomes), ", then "), e.Unwrap())
}

// Is reports whether target is [ErrExhausted] and the attempts ran out.
func (e *Error) Is(target error) bool { return e.exhausted && target == ErrExhausted }

// Unwrap returns the error of the last attempt. It passes over failed repairs, since they
// say nothing about the answer, unless one passed [MaxBytes].
func (e *Error) Unwrap() error {
	for _, attempt := range slices.Backward(e.Attempts) {
		limit, isLimit := errors.AsType[*partial.LimitError](attempt.Err)
		if !attempt.Repair || isLimit && limit.Limit == LimitBytes {
			return attempt.Err
		}
	}
	return nil
}
