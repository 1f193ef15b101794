package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jsondrip/jsondrip/internal/sources"
)

// usageWait is how long a connection may stay silent once every choice has finished.
// Only the usage and an end marker can still come, and some servers send neither.
const usageWait = 2 * time.Second

// A watchedSource interrupts a source that makes Next wait too long. Each response has its own,
// also under package retry.
//
// Setting a timer for each delta would cost more than parsing it. So Next only sets a
// state, and a slow timer counts how many of its ticks find the same wait going on.
type watchedSource struct {
	hiddenAbilities
	source      Source
	lender      lender // of source
	interrupter Interrupter
	idleTimeout time.Duration

	state   atomic.Int32
	limit   time.Duration // of the current wait; only Next changes it, under mu
	expired bool          // the timer has interrupted the source

	mu    sync.Mutex
	timer *time.Timer

	choices   map[int]*ending // those that have begun, but for the first
	first     ending
	begun     bool // the first choice has had content or a finish
	open      int  // choices that have begun and have no finish
	distrusts bool // content has followed a finish, so a finish does not show the end
}

// The states of a [watchedSource]. Each tick that finds it waiting adds one.
const (
	asleep  = iota // the timer is not running
	between        // Next is not running
	waiting
	timedOut = waiting + ticksPerLimit + 1

	ticksPerLimit = 8
)

// withDeadlines returns a source that gives up on a silent connection.
func withDeadlines(source Source, interrupter Interrupter, idleTimeout time.Duration) Source {
	w := &watchedSource{source: source, lender: sources.Borrow(source), interrupter: interrupter, idleTimeout: idleTimeout, limit: idleTimeout}
	w.hiddenAbilities = sources.Hide(w)
	return w
}

func (w *watchedSource) Unwrap() Source { return w.source }

func (w *watchedSource) Owner() any { return w }

func (w *watchedSource) Next() (Delta, error) { return sources.Copy(w.Lend()) }

func (w *watchedSource) Lend() (*Delta, error) {
	if w.state.Swap(waiting) == asleep {
		w.setLimit(w.limit)
	}
	d, err := w.lender.Lend()
	if w.state.Swap(between) == timedOut {
		w.expired = true
	}
	if err != nil {
		return nil, w.explain(err)
	}
	changesCall := d.Call != nil && !w.first.IsLastCall(d.Call.Index)
	if d.Finish != nil || d.End || d.Restart || d.Choice != 0 || changesCall || !w.begun || w.first.Finished() {
		w.track(d)
	}
	return d, nil
}

// explain replaces an error that the timeout's own interruption caused.
func (w *watchedSource) explain(err error) error {
	if w.expired && (errors.Is(err, io.EOF) || errors.Is(err, ErrDropped) || errors.Is(err, context.Canceled)) {
		return idleError{w.limit}
	}
	return err
}

// An idleError is an [ErrIdle]. It is also an [ErrDropped], since it cuts the response as
// a broken connection does.
type idleError struct{ limit time.Duration }

func (e idleError) Error() string   { return fmt.Sprintf("no delta came for %v", e.limit) }
func (e idleError) Unwrap() []error { return []error{ErrIdle, ErrDropped} }

// track shortens the wait while every choice has finished.
func (w *watchedSource) track(d *Delta) {
	if d.Restart {
		w.first, w.begun, w.choices, w.open = ending{}, false, nil, 0
	}
	if d.Text != "" || d.Call != nil || d.Finish != nil {
		e := w.endingOf(d.Choice)
		wasOpen := !e.Finished()
		if d.Call != nil {
			e.AddCall(d.Call.Index)
		}
		e.AddText(d.Text)
		w.distrusts = w.distrusts || e.Outlived()
		if d.Finish != nil {
			e.AddFinish(*d.Finish)
		}
		if wasOpen && e.Finished() {
			w.open--
		}
	}

	limit := w.idleTimeout
	finished := w.open == 0 && (w.begun || len(w.choices) > 0) && !w.distrusts
	if (finished || d.End) && (limit <= 0 || limit > usageWait) {
		limit = usageWait
	}
	if limit != w.limit {
		w.setLimit(limit)
	}
}

// endingOf returns the ending of a choice, which begins if it is new.
func (w *watchedSource) endingOf(choice int) *ending {
	switch {
	case choice == 0 && !w.begun:
		w.begun = true
		w.open++
		return &w.first
	case choice == 0:
		return &w.first
	case w.choices[choice] == nil:
		if w.choices == nil {
			w.choices = map[int]*ending{}
		}
		w.choices[choice] = &ending{}
		w.open++
	}
	return w.choices[choice]
}

// setLimit starts the timer anew, or stops it if there is no limit.
func (w *watchedSource) setLimit(limit time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.limit = limit
	switch {
	case limit > 0 && w.timer == nil:
		w.timer = time.AfterFunc(limit/ticksPerLimit, w.tick)
	case limit > 0:
		w.timer.Reset(limit / ticksPerLimit)
	case w.timer != nil:
		w.timer.Stop()
	}
}

// tick counts one step of a wait. It lets the timer rest while nobody is reading, so
// that a stream which was dropped can be collected.
func (w *watchedSource) tick() {
	state := w.state.Load()
	switch {
	case state == asleep || state == timedOut:
		return
	case state == between:
		if w.state.CompareAndSwap(between, asleep) {
			return
		}
	case w.state.CompareAndSwap(state, state+1) && state+1 == timedOut:
		w.interrupter.Interrupt()
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.limit > 0 {
		w.timer.Reset(w.limit / ticksPerLimit)
	}
}

func (w *watchedSource) Close() error {
	w.setLimit(0)
	return w.source.Close()
}
