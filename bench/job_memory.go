package main

import (
	"fmt"
	"runtime"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// allowance returns the bytes that a stream may hold while a document of this
// size is open.
func allowance(document int) int { return 32*kb + 4*document }

// memoryTrials checks what an open stream holds, wire buffers included.
func (in inputs) memoryTrials() []trial {
	var list []trial
	for _, w := range append(in.valid(), in.sloppy) {
		list = append(list, trial{job: "memory", workload: w.Name, bound: func() row {
			t := w.Texts()[0]
			return held(workload.Body{Text: t, Bytes: workload.OpenAIChat(t)})
		}})
	}
	return list
}

// held weighs a stream at points along a text, and reports the one that is nearest
// to its allowance. Points an eighth apart catch a buffer just after it has grown.
func held(b workload.Body) row {
	// The first stream in a process fills caches that belong to none.
	open(workload.Body{Bytes: b.Bytes[:min(len(b.Bytes), 20*kb)]}).Wait()
	before := timing.LiveHeap()
	s := open(b)
	defer s.Close()
	var worst struct{ held, document int }
	var last partial.Value
	seen, next := 0, b.TokenCount()/8
	for snapshot, err := range stream.Snapshots(s) {
		if err != nil {
			return row{status: broken, err: err}
		}
		last = snapshot
		if seen++; seen < next {
			continue
		}
		next += 1 + next/8
		held := timing.LiveHeap() - before
		if document := len(snapshot.String()); held*allowance(worst.document) > worst.held*allowance(document) {
			worst.held, worst.document = held, document
		}
	}
	runtime.KeepAlive(b)
	if err := showsLast(b.Text, last); err != nil {
		return row{status: broken, err: err}
	}
	return row{
		ours:   kilobytes(worst.held),
		ratio:  fmt.Sprintf("at %s open", kilobytes(worst.document)),
		target: "at most " + kilobytes(allowance(worst.document)),
		status: statusOf(worst.held <= allowance(worst.document)),
	}
}

func kilobytes(n int) string { return figure(float64(n)/kb) + " KB" }
