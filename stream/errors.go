package stream

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
)

// The errors of a cut, a bad document and a missing one are package partial's.
// This package adds the ways that a response stops for reasons outside its JSON.

// A TruncatedError says where a response was cut, and what had arrived.
type TruncatedError = partial.TruncatedError

var (
	// ErrTruncated is [partial.ErrTruncated]: the response was cut short.
	ErrTruncated = partial.ErrTruncated

	// ErrClosed is the cause of the outcome stopped, for a stream that was closed early.
	ErrClosed = errors.New("the stream was closed before it ended")

	// ErrIdle is the cause of a cut for a response that passed its [IdleTimeout].
	ErrIdle = sources.ErrIdle

	// ErrWithdrawn ends a call when something that was handed out has been taken
	// back: it was a draft, its root had closed too early, or a new attempt replaces
	// it. Undo what was done with it; the next call reads on. If no call has reported
	// a withdrawal by the end, it is the verdict.
	ErrWithdrawn = errors.New("a value that was handed out has been withdrawn")

	// ErrUnsafe is the cause of a [partial.InvalidError] for a tool call that parsed,
	// but must not be run.
	ErrUnsafe = errors.New("unsafe tool call")
)

// A StopError says that the response failed, was refused or was filtered, or that the
// caller stopped it. It is a [partial.ErrFailed], [partial.ErrRefused], [partial.ErrFiltered]
// or [partial.ErrStopped].
type StopError struct {
	Outcome partial.Outcome
	Finish  Finish // the provider's reason, unless there is an Err
	Excerpt string // the start of the refusal, or the last of the text
	Err     error  // the source's error, the context's, a limit or ErrClosed

	spoken bool // Excerpt is a refusal
}

func (e *StopError) Error() string {
	switch {
	case e.Err != nil:
		return e.Err.Error()
	case e.spoken:
		return fmt.Sprintf(`%v: "%s"`, partial.ErrRefused, e.Excerpt)
	}
	message := fmt.Sprintf(`%v: the finish reason is "%s"`, e.sentinel(), display.Head(e.Finish.Reason, 80))
	if e.Finish.Message != "" {
		message += ": " + display.Head(e.Finish.Message, 400)
	}
	return message
}

func (e *StopError) sentinel() error {
	switch e.Outcome {
	case partial.Refused:
		return partial.ErrRefused
	case partial.Filtered:
		return partial.ErrFiltered
	case partial.Stopped:
		return partial.ErrStopped
	default:
		return partial.ErrFailed
	}
}

// Is reports whether target is the error of the outcome.
func (e *StopError) Is(target error) bool { return errors.Is(e.sentinel(), target) }

func (e *StopError) Unwrap() error { return e.Err }

// withExcerpt returns a copy of e that shows the end of the text, unless e has an excerpt.
func (e StopError) withExcerpt(text string) *StopError {
	e.Excerpt = cmp.Or(e.Excerpt, text)
	return &e
}

// failureOf returns the verdict of a stream that an error has ended. It is no failure, but a
// stop, if the error says that the caller closed the stream or cancelled its request.
func failureOf(err error) *StopError {
	if end, ok := err.(*StopError); ok { //nolint:errorlint // Only a bare one is the whole story.
		return end
	}
	if errors.Is(err, ErrClosed) || errors.Is(err, context.Canceled) || errors.Is(err, partial.ErrStopped) {
		return &StopError{Outcome: partial.Stopped, Err: err}
	}
	return &StopError{Outcome: partial.Failed, Err: err}
}

// endOf returns the verdict of a stream whose context is done. To cancel is to stop on purpose,
// whatever the cause, unless the cause itself says that it is a failure.
func endOf(ctx context.Context) *StopError {
	end := failureOf(context.Cause(ctx))
	if errors.Is(ctx.Err(), context.Canceled) && !errors.Is(end.Err, partial.ErrFailed) {
		end.Outcome = partial.Stopped
	}
	return end
}
