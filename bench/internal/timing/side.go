package timing

import (
	"errors"
	"fmt"
	"time"
)

// ErrWrong marks the error of a side whose output was not what it should be.
var ErrWrong = errors.New("wrong output")

// A Side is one way of doing a job.
type Side interface {
	// Name says whose way it is.
	Name() string

	// Verify does the job on every input and checks each output. It comes first,
	// and so also warms the side up.
	Verify() error

	// Work does the job on one input after another, for at least the given time.
	Work(least time.Duration) (Effort, error)

	// Close releases what Verify took.
	Close()
}

// An Effort is an amount of work, and the time that it took.
type Effort struct {
	Units int           `json:"units"` // such as tokens or bytes
	Time  time.Duration `json:"nanos"`
}

// Nanos returns the time per unit, in nanoseconds.
func (e Effort) Nanos() float64 { return float64(e.Time) / float64(e.Units) }

// A Func is a [Side] that runs in this process.
type Func[In, Out any] struct {
	Title  string
	Inputs []In
	Units  func(In) int
	Run    func(In) (Out, error)
	Check  func(In, Out) error

	next int
}

// Name implements [Side].
func (f *Func[In, Out]) Name() string { return f.Title }

// Close implements [Side].
func (*Func[In, Out]) Close() {}

// Verify implements [Side].
func (f *Func[In, Out]) Verify() error {
	for i, in := range f.Inputs {
		out, err := f.Run(in)
		if err != nil {
			return fmt.Errorf("input %d: %w", i, err)
		}
		if err := f.Check(in, out); err != nil {
			return fmt.Errorf("%w for input %d: %w", ErrWrong, i, err)
		}
	}
	return nil
}

// Work implements [Side].
func (f *Func[In, Out]) Work(least time.Duration) (Effort, error) {
	var e Effort
	// A look at the clock costs as much as a few tokens, so the looks thin out.
	for start, done := time.Now(), 0; done == 0 || e.Time < least; e.Time = time.Since(start) {
		for range 1 + done/8 {
			in := f.Inputs[f.next]
			if _, err := f.Run(in); err != nil {
				return e, err
			}
			e.Units += f.Units(in)
			f.next = (f.next + 1) % len(f.Inputs)
			done++
		}
	}
	return e, nil
}
