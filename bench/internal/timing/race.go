// Package timing measures rival ways of doing one job.
//
// A shared machine changes speed every few tens of milliseconds, so the rivals
// take turns much shorter than that. A round is many turns, and a result is the
// median over rounds.
package timing

import (
	"runtime"
	"slices"
	"time"
)

const (
	turn = 2 * time.Millisecond

	// patience is how many times its length a round may last while it waits for a
	// garbage collection.
	patience = 6
)

// A Plan says how long to measure.
type Plan struct {
	Rounds int
	Share  time.Duration // the least time that each side has in a round
}

// A Result is a side's time per unit in each round, or why it has none.
type Result struct {
	Rounds []float64 // in nanoseconds
	Err    error
}

// Nanos returns the median time per unit.
func (r Result) Nanos() float64 { return Median(r.Rounds) }

// Over returns the median of the rounds' ratios of r's time to the other's.
func (r Result) Over(other Result) float64 {
	ratios := make([]float64, len(r.Rounds))
	for i := range ratios {
		ratios[i] = r.Rounds[i] / other.Rounds[i]
	}
	return Median(ratios)
}

// Median returns the middle value, or the mean of the middle two.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// Race verifies the sides, and times those that pass.
func (p Plan) Race(sides ...Side) []Result {
	results := make([]Result, len(sides))
	for i, side := range sides {
		defer side.Close()
		results[i].Err = side.Verify()
	}
	runtime.GC()
	for range p.Rounds {
		for i, effort := range p.round(sides, results) {
			results[i].Rounds = append(results[i].Rounds, effort.Nanos())
		}
	}
	return results
}

// round gives each turn to the side that has had the least time. It goes on until
// the garbage collector has run, if that is due soon: otherwise the median would
// be a round that had escaped it.
func (p Plan) round(sides []Side, results []Result) []Effort {
	efforts := make([]Effort, len(sides))
	for before := readHeap(); ; {
		next := -1
		for i := range sides {
			if results[i].Err == nil && (next < 0 || efforts[i].Time < efforts[next].Time) {
				next = i
			}
		}
		if next < 0 {
			return efforts
		}
		had := &efforts[next]
		if had.Time > 0 && had.Time >= p.Share && !before.collectionDue(float64(patience*p.Share)/float64(had.Time)) {
			return efforts
		}
		var more Effort
		more, results[next].Err = sides[next].Work(min(turn, p.Share))
		had.Units += more.Units
		had.Time += more.Time
	}
}
