package main

import (
	"errors"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
)

// snapshotTrials is job 2: a snapshot after every token.
func (in inputs) snapshotTrials() []trial {
	goals := map[string]float64{in.call.Name: 10, in.records10K.Name: 300, in.chinese.Name: 300}
	list := trials("2", in.valid(), func(w input) match {
		m := match{snapshotting(w, glance), []peer{{reparsing(w, typeOf[any]{}), target{faster: goals[w.Name]}}}, perToken}
		// jsonriver reads one document, and a megabyte would tell no more than 100 KB.
		if w.Name != in.many.Name && w.Name != in.records1M.Name {
			m.peers = append(m.peers, peer{&jsonriver{texts: w.Texts()}, target{faster: 10}})
		}
		return m
	})
	return append(list, in.growths("2", snapshotting)...)
}

// structTrials is job 3: a struct after every token.
func (in inputs) structTrials() []trial {
	goals := map[string]float64{in.call.Name: 4, in.records10K.Name: 200, in.chinese.Name: 200}
	list := trials("3", in.single(), func(w input) match {
		return match{filling(w, glance), []peer{{reparsing(w, w.goType), target{faster: goals[w.Name]}}}, perToken}
	})
	return append(list, in.growths("3", filling)...)
}

// A consumer is what is done with each snapshot.
type consumer bool

const (
	glance  consumer = false // takes it
	inspect consumer = true  // also reads the newest record and its state
)

// A viewer is a consumer at work on one text.
type viewer struct {
	consumer consumer
	last     partial.Value
	open     int // how often the newest record was seen open
	named    int // bytes of its name, over all looks
}

func (v *viewer) see(snapshot partial.Value) {
	v.last = snapshot
	if v.consumer == inspect {
		v.inspect()
	}
}

func (v *viewer) inspect() {
	newest := v.last.Index(v.last.Len() - 1)
	v.named += len(newest.Member("name").Text())
	if newest.State("") == partial.Open {
		v.open++
	}
}

func checkViewer(t *workload.Text, v viewer) error {
	if v.consumer == inspect && (v.open == 0 || v.named == 0) {
		return errors.New("no record was seen while it grew")
	}
	return showsLast(t, v.last)
}

// growths returns the growth trials of a job, one for each consumer.
func (in inputs) growths(job string, side func(input, consumer) timing.Side) []trial {
	return []trial{
		in.growth(job, "growth", func(w input) timing.Side { return side(w, glance) }),
		in.growth(job, "growth-newest", func(w input) timing.Side { return side(w, inspect) }),
	}
}

func snapshotting(w input, c consumer) timing.Side {
	return byToken(us, w, func(t *workload.Text) (viewer, error) { return push(t, c) }, checkViewer)
}

// push writes a text to a new parser, and takes a snapshot after every token.
func push(t *workload.Text, c consumer, opts ...partial.Option) (viewer, error) {
	p, v := partial.NewParser(opts...), viewer{consumer: c}
	start := int32(0)
	for _, end := range t.Ends {
		if _, err := p.WriteString(t.Raw[start:end]); err != nil {
			return v, err
		}
		v.see(p.Snapshot())
		start = end
	}
	return v, p.Close()
}

func filling(w input, c consumer) timing.Side {
	type filled struct {
		dst    any
		viewer viewer
	}
	return byToken(us, w, func(t *workload.Text) (filled, error) {
		dst, decoder := w.decoder()
		p, v := partial.NewParser(), viewer{consumer: c}
		start := int32(0)
		for _, end := range t.Ends {
			if _, err := p.WriteString(t.Raw[start:end]); err != nil {
				return filled{}, err
			}
			snapshot := p.Snapshot()
			if err := decoder.Update(snapshot); err != nil {
				return filled{}, err
			}
			v.see(snapshot)
			start = end
		}
		return filled{dst, v}, p.Close()
	}, func(t *workload.Text, got filled) error {
		return errors.Join(holdsLast(t, got.dst), checkViewer(t, got.viewer))
	})
}
