package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// allowance returns the bytes that a stream may hold while a document of this
// size is open.
func allowance(document int) int { return 32*kb + 4*document }

// memoryTrials checks what an open stream holds, wire buffers included.
func (in inputs) memoryTrials() []trial {
	list := []trial{{job: "memory", workload: "heap-and-stack", bound: func() row { return openStream(in.labs) }}}
	for _, w := range []input{in.call, in.records10K, in.records1M, in.source, in.many} {
		list = append(list, trial{job: "memory", workload: w.Name, bound: func() row {
			return held(chatFormat.wire.Bodies(w.Texts()[:1])[0])
		}})
	}
	return list
}

// held weighs streams at points along a text, and reports the point that is nearest
// to its allowance. Points an eighth apart catch a buffer just after it has grown.
func held(b workload.Body) row {
	// The first stream in a process fills caches that belong to none.
	open(workload.Body{Wire: b.Wire, EventEnds: b.EventEnds[:min(len(b.EventEnds), 50)]}).Wait()
	// The runtime's own heap varies by kilobytes, so small streams are weighed in bulk.
	streams := make([]*stream.Stream, min(1+300*kb/b.Size(), 64))
	before := timing.LiveHeap()
	for i := range streams {
		streams[i] = open(b)
		defer streams[i].Close()
	}
	var worst struct{ held, document int }
	var last partial.Value
	for seen, step := 0, b.TokenCount()/8; ; seen, step = seen+step, 1+(seen+step)/8 {
		read := 0
		for _, s := range streams {
			read = 0
			for snapshot, err := range stream.Snapshots(s) {
				if err != nil {
					return row{status: broken, err: err}
				}
				last, read = snapshot, read+1
				if read == step {
					break
				}
			}
		}
		if read < step {
			break
		}
		held := (timing.LiveHeap() - before) / len(streams)
		if document := len(last.String()); held*allowance(worst.document) > worst.held*allowance(document) {
			worst.held, worst.document = held, document
		}
	}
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

// openStream weighs the heap and stack of a stream that waits for its next event,
// halfway through a small answer, in a goroutine of its own.
func openStream(w input) row {
	const most = 20 * kb
	body := chatFormat.bodies(w)[0]
	ours, err := weighWaiting(body, func(response *http.Response) error {
		s := stream.New(sse.Read(response))
		defer s.Close()
		got, err := w.fill(s, glance)
		return errors.Join(err, checkFilled(body.Text, got))
	})
	if err != nil {
		return row{status: broken, err: err}
	}
	theirs, err := weighWaiting(body, func(response *http.Response) error {
		text, err := readGoOpenAI(response)
		return errors.Join(err, same(text, body.Raw))
	})
	if err != nil {
		return row{peer: chatFormat.sdk.name, status: peerFailed, err: err}
	}
	return row{
		peer: chatFormat.sdk.name, theirs: kilobytes(theirs), ours: kilobytes(ours),
		target: "at most " + kilobytes(most), status: statusOf(ours <= most),
	}
}

// weighWaiting returns the bytes that each of many readers holds in the middle of a body.
func weighWaiting(b workload.Body, read func(*http.Response) error) (int, error) {
	const readers = 1000
	// The first reader in a process fills caches that belong to none.
	if err := read(respond(b)); err != nil { //nolint:bodyclose // The reader closes it.
		return 0, err
	}
	midway, failures := newGate(readers), make([]error, readers)
	var running sync.WaitGroup
	before := weigh()
	for i := range readers {
		running.Go(func() {
			body := &gatedBody{pieceReader{raw: b.Wire, ends: b.EventEnds}, sync.OnceFunc(midway.pass)}
			failures[i] = read(responseOf(body)) //nolint:bodyclose // The reader closes it.
			body.pass()                          // One that fails early must not hold up the rest.
		})
	}
	during := midway.weigh()
	running.Wait()
	return (during.heap + during.stacks - before.heap - before.stacks) / readers, cmp.Or(failures...)
}

// A gatedBody passes a gate halfway through.
type gatedBody struct {
	pieceReader
	pass func()
}

func (b *gatedBody) Read(p []byte) (int, error) {
	if int(b.at) >= len(b.raw)/2 {
		b.pass()
	}
	return b.pieceReader.Read(p)
}
