package main

import (
	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/stream"
)

// treeTrials is job 2b: a tree of maps and slices after every token.
func (in inputs) treeTrials() []trial {
	growing := func(w input) timing.Side { return filling(w.untyped(), glance) }
	list := trials("2b", in.answerSized(), func(w input) match {
		return match{growing(w), []peer{{jsonriver(w.Texts()), target{faster: 8}}}, perToken}
	})
	return append(list, growth("2b", "growth", in.records10K, in.records1M, growing))
}

// structTrials is job 3: a struct after every token. On a long text, the ratio against a
// peer that parses again measures only the text's size, so it has no target.
func (in inputs) structTrials() []trial {
	goals := map[string]float64{in.call.Name: 3}
	list := trials("3", []input{in.call, in.labs, in.records10K, in.tweets}, func(w input) match {
		return match{filling(w, glance), []peer{{reparsing(w, w.goType), target{faster: goals[w.Name]}}}, perToken}
	})
	with := func(c consumer) func(input) timing.Side {
		return func(w input) timing.Side { return filling(w, c) }
	}
	return append(list,
		growth("3", "growth", in.records10K, in.records1M, with(glance)),
		growth("3", "growth-newest", in.records10K, in.records1M, with(readNewest)),
		growth("3", "growth-absent", in.wide10K, in.wide1M, with(askForAbsent)))
}

func filling(w input, c consumer) timing.Side {
	return byToken(us, w, consume(tokensOf, func(s *stream.Stream) (filled, error) { return w.fill(s, c) }), checkFilled)
}
