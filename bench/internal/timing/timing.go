// Package timing measures rival ways of doing one job, in turns.
package timing

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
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

	// Sample does the job on one input after another for at least the given time,
	// and returns nanoseconds per unit of work.
	Sample(least time.Duration) (float64, error)

	// Close releases what Verify took.
	Close()
}

// A Func is a [Side] that runs in this process.
type Func[In, Out any] struct {
	Title  string
	Inputs []In
	Units  func(In) int // of work in an input, such as tokens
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

const (
	// batch is the work between looks at the clock, which costs as much as a token.
	batch = 1000

	// patience is how many times its length a sample may last while it waits for a
	// garbage collection.
	patience = 4
)

// Sample implements [Side]. It starts on a clean heap, so that no side pays for
// another's garbage. It goes on until the collector has run, if that is due soon:
// otherwise the median would be a sample that had escaped it.
func (f *Func[In, Out]) Sample(least time.Duration) (float64, error) {
	runtime.GC()
	before := readHeap()
	start, units := time.Now(), 0
	for {
		for goal := units + batch; units < goal; f.next = (f.next + 1) % len(f.Inputs) {
			in := f.Inputs[f.next]
			if _, err := f.Run(in); err != nil {
				return 0, err
			}
			units += f.Units(in)
		}
		if elapsed := time.Since(start); elapsed >= least && !before.collectionDue(float64(patience*least)/float64(elapsed)) {
			return float64(elapsed) / float64(units), nil
		}
	}
}

type heap struct{ cycles, allocated, room uint64 }

var heapMetrics = []metrics.Sample{
	{Name: "/gc/cycles/total:gc-cycles"},
	{Name: "/gc/heap/allocs:bytes"},
	{Name: "/gc/heap/goal:bytes"},
	{Name: "/gc/heap/live:bytes"},
}

func readHeap() heap {
	metrics.Read(heapMetrics)
	value := func(i int) uint64 { return heapMetrics[i].Value.Uint64() }
	return heap{cycles: value(0), allocated: value(1), room: value(2) - value(3)}
}

// collectionDue reports whether no collection has ended since h was read, but one
// would if the time since then were stretched by a factor.
func (h heap) collectionDue(stretch float64) bool {
	now := readHeap()
	return now.cycles == h.cycles && stretch > 1 && float64(now.allocated-h.allocated)*stretch > float64(h.room)
}

// A Plan says how long to measure.
type Plan struct {
	Rounds int
	Sample time.Duration
}

// A Result is a side's median time per unit in nanoseconds, or why it has none.
type Result struct {
	Nanos float64
	Err   error
}

// Race samples each side once a round, with a different one going first each time.
func (p Plan) Race(sides ...Side) []Result {
	results := make([]Result, len(sides))
	for i, side := range sides {
		defer side.Close()
		results[i].Err = side.Verify()
	}
	samples := make([][]float64, len(sides))
	for round := range p.Rounds {
		for turn := range sides {
			if i := (round + turn) % len(sides); results[i].Err == nil {
				var nanos float64
				nanos, results[i].Err = sides[i].Sample(p.Sample)
				samples[i] = append(samples[i], nanos)
			}
		}
	}
	for i, s := range samples {
		if results[i].Err == nil {
			slices.Sort(s)
			results[i].Nanos = (s[len(s)/2] + s[(len(s)-1)/2]) / 2
		}
	}
	return results
}
