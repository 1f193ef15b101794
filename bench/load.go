package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.uber.org/goleak"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

const (
	loadSize    = 2 * kb // of each document
	loadTimeout = 2 * time.Minute
)

// A fate is how a stream under load ends.
type fate struct {
	name   string
	ending streamtest.Ending
	want   partial.Outcome
	stalls bool // nothing more comes until it is cancelled, after all others have ended
	leaves bool // its consumer goes away
}

var fates = []fate{
	{name: "whole", ending: streamtest.Stop(), want: partial.Complete},
	{name: "token limit", ending: streamtest.Length(), want: partial.Truncated},
	{name: "cut, yet said to be whole", ending: streamtest.Stop(), want: partial.Truncated},
	{name: "dropped", ending: streamtest.Drop(), want: partial.Truncated},
	{name: "provider error", ending: streamtest.Error("overloaded"), want: partial.Failed},
	{name: "stalled", ending: streamtest.Stall(), want: partial.Stopped, stalls: true},
	{name: "abandoned", ending: streamtest.Stall(), want: partial.Stopped, leaves: true},
}

// An actor is one stream under load.
type actor struct {
	fate
	text     *workload.Text
	response streamtest.Response
	featured bool  // it is read by handlers, or relayed under field policies
	err      error // what was wrong with how it ended
}

// newActors picks each stream's text, wire format, deltas, fate and cut. Cuts fall
// in the second half, after the point at which all streams are weighed.
func newActors(seed uint64, count int) []actor {
	texts := workload.New(seed, "load", workload.Records, loadSize, 64).Texts()
	formats := sse.Formats()
	r := rand.New(rand.NewPCG(seed, uint64(count)))
	actors := make([]actor, count)
	for i := range actors {
		a := actor{fate: fates[r.IntN(len(fates))], text: texts[r.IntN(len(texts))], featured: i%2 == 1}
		size := a.text.Size()
		if a.want != partial.Complete {
			size = size/2 + r.IntN(size/2)
		}
		a.response = streamtest.Response{
			Format: formats[r.IntN(len(formats))], Text: a.text.Raw[:size], Ending: a.ending,
			Sizes: []int{1 + r.IntN(8), 1 + r.IntN(16), 1 + r.IntN(48)},
		}
		actors[i] = a
	}
	return actors
}

// A gate holds every stream at one point, so that they are all open at once.
type gate struct {
	arrivals sync.WaitGroup
	opened   chan struct{}
}

func newGate(count int) *gate {
	g := &gate{opened: make(chan struct{})}
	g.arrivals.Add(count)
	return g
}

func (g *gate) pass() {
	g.arrivals.Done()
	<-g.opened
}

// weigh waits for all streams, measures the process and lets them go on.
func (g *gate) weigh() weight {
	g.arrivals.Wait()
	defer close(g.opened)
	return weigh()
}

type weight struct{ heap, stacks int }

func weigh() weight {
	heap := timing.LiveHeap()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return weight{heap, int(stats.StackInuse)}
}

// gateAt is how much of its text a stream has read when it is weighed.
const gateAt = loadSize * 9 / 20

// A gatedSource passes a gate once, partway through the text.
type gatedSource struct {
	*sse.Source
	pass func()
	read int
}

func (g *gate) hold(source *sse.Source) *gatedSource {
	return &gatedSource{Source: source, pass: sync.OnceFunc(g.pass)}
}

func (s *gatedSource) Next() (stream.Delta, error) {
	if s.read >= gateAt {
		s.pass()
	}
	delta, err := s.Source.Next()
	s.read += len(delta.Text)
	if err != nil {
		s.pass() // A stream that fails early must not hold up the rest.
	}
	return delta, err
}

// perform runs every actor at once, and calls meanwhile as they run. It cancels
// the stalled ones only when all others have ended, so a stall that held up
// another stream would never end.
func perform(actors []actor, cancelStalls func(), act func(i int) error, meanwhile func()) {
	var stalled, others sync.WaitGroup
	for i := range actors {
		group := &others
		if actors[i].stalls {
			group = &stalled
		}
		group.Go(func() { actors[i].err = act(i) })
	}
	meanwhile()
	others.Wait()
	cancelStalls()
	stalled.Wait()
}

// inProcess reads each response from memory.
func inProcess(actors []actor) (before, during weight) {
	stalls, cancelStalls := context.WithCancel(context.Background())
	midway := newGate(len(actors))
	before = weigh()
	perform(actors, cancelStalls, func(i int) error {
		a := &actors[i]
		source := midway.hold(a.response.Source().(*sse.Source))
		s := stream.New(source, stream.Context(a.context(stalls)))
		read := a.readSnapshots
		if a.featured {
			read = a.readByHandlers
		}
		err := read(s, func() bool {
			leaving := a.leaves && source.read >= gateAt
			if leaving {
				source.pass()
			}
			return leaving
		})
		return errors.Join(err, s.Close(), a.judge(s.Wait().Outcome.String()))
	}, func() { during = midway.weigh() })
	return before, during
}

// context returns that of the stalls for one of them. Others must end without it.
func (a *actor) context(stalls context.Context) context.Context {
	if a.stalls {
		return stalls
	}
	return context.Background()
}

func (a *actor) judge(outcome string) error {
	if outcome != a.want.String() {
		return fmt.Errorf("the outcome is %q, not %q", outcome, a.want)
	}
	return nil
}

// judgeSnapshot checks that nothing that arrived is lost, and nothing is invented.
func (a *actor) judgeSnapshot(last partial.Value) error {
	switch snapshot := last.String(); {
	case a.want == partial.Complete:
		return showsLast(a.text, last)
	case a.stalls || a.leaves: // How much of it was read is a matter of timing.
		if strings.HasPrefix(a.response.Text, strings.TrimRight(snapshot, `"]}`)) {
			return nil
		}
	case closes(snapshot, a.response.Text):
		return nil
	}
	return fmt.Errorf("the last snapshot is not the text that arrived: %v", last)
}

// load runs the load tests, and fails unless every stream gets the right verdict,
// no goroutine is left and memory is within the bound.
func load(out io.Writer, seed uint64, direct, relayed int) error {
	results := newTable(out, column{"Streams", -24}, column{"Right verdicts", 16}, column{"Goroutines left", 15},
		column{"Heap a stream", 13}, column{"Allowed", 8}, column{"Stacks a stream", 15}, column{"Time", 7})
	return errors.Join(
		underLoad(results, "in one process", newActors(seed, direct), inProcess),
		underLoad(results, "through relay", newActors(seed, relayed), throughRelay),
		underLoad(results, "through a hub", newActors(seed, relayed), throughHub),
	)
}

func underLoad(results table, name string, actors []actor, run func([]actor) (before, during weight)) error {
	earlier, start := goleak.IgnoreCurrent(), time.Now()
	var before, during weight
	done := make(chan struct{})
	go func() {
		defer close(done)
		before, during = run(actors)
	}()
	select {
	case <-done:
	case <-time.After(loadTimeout):
		return fmt.Errorf("%s: some streams had not ended after %v", name, loadTimeout)
	}
	elapsed := time.Since(start)

	var failures []error
	for i, a := range actors {
		if a.err != nil {
			failures = append(failures, fmt.Errorf("%s: stream %d (%v, %s): %w", name, i, a.response.Format, a.name, a.err))
		}
	}
	right := len(actors) - len(failures)
	failures = failures[:min(len(failures), 10)]
	left := "none"
	if err := goleak.Find(earlier); err != nil {
		left, failures = "SOME", append(failures, fmt.Errorf("%s: %.2000w", name, err))
	}
	heap, stacks := (during.heap-before.heap)/len(actors), max(during.stacks-before.stacks, 0)/len(actors)
	if heap > allowance(gateAt) {
		failures = append(failures, fmt.Errorf("%s: each stream holds %s", name, kilobytes(heap)))
	}
	results.print(strconv.Itoa(len(actors))+" "+name, fmt.Sprintf("%d of %d", right, len(actors)), left,
		kilobytes(heap), kilobytes(allowance(gateAt)), kilobytes(stacks), figure(elapsed.Seconds())+" s")
	return errors.Join(failures...)
}
