package partial_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
)

func TestOutcomeOf(t *testing.T) {
	tests := []struct {
		err  error
		want string
	}{
		{nil, "complete"},
		{&partial.NoJSONError{}, "no_json"},
		{errors.Join(partial.ErrInvalid, partial.ErrTruncated), "truncated"},
		{&partial.LimitError{}, "failed"},
		{io.ErrUnexpectedEOF, "failed"},
		{fmt.Errorf("reading: %w", partial.ErrStopped), "stopped"},
	}
	for _, test := range tests {
		if got := partial.OutcomeOf(test.err).String(); got != test.want {
			t.Errorf("OutcomeOf(%v) = %s, want %s", test.err, got, test.want)
		}
	}
}

func TestAStopIsAFailureButAFailureIsNoStop(t *testing.T) {
	if !errors.Is(partial.ErrStopped, partial.ErrFailed) || errors.Is(partial.ErrFailed, partial.ErrStopped) {
		t.Error("ErrStopped must be an ErrFailed, and not the other way round")
	}
}
