package tool

// A turn is one call of stream.Handle, with an OnCall for each tool. The stream decides whether and
// when a call may run. This file only records what ran, and words a result for each call.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/jsondrip/jsondrip/internal/feedback"
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A Turn is one reply of the model, and what came of its calls.
type Turn struct {
	// Messages is what to append to the conversation, in the provider's own shape: the assistant's
	// turn, and then the results.
	Messages []json.RawMessage

	// Results has one result for each call, in order. A turn with none is the model's answer.
	Results []Result
}

// A Result is what came of one call.
type Result struct {
	Call *stream.Part // it has the call's ID and Name, and its arguments as Raw
	Ran  bool         // the tool's function was called
	Err  error        // the function's error, or else why the call did not run
	Text string       // what the model is told
}

// Run reads one response, runs its calls, and closes the stream. The stream comes from [stream.New]
// or retry.New, and nothing must have read it. It needs no option.
//
// Each call is checked against its tool's schema and by the rules of [stream.Part.CheckSafe]. Those
// that pass run one at a time, in order, on the caller's goroutine, and each as soon as it is ready.
// A call that is cut, invalid or unknown is no error. Its result tells the model what to do.
//
// The handlers are those of [stream.Handle], such as [stream.OnWords] and [stream.InCall], and
// follow its rules. They cannot take a call away from the set with [stream.OnCall].
//
// An error says that the conversation cannot simply go on: the response failed, was refused or was
// cut before any call, a broken call has no name to answer to, or a handler or ctx stopped it. If a
// tool has run by then, the turn is returned beside the error, so that what it did is not lost. If
// none has, the turn is empty. A tool's panic is not recovered.
func (set *Set) Run(ctx context.Context, s *stream.Stream, handlers ...stream.Handler) (Turn, error) {
	r := &run{ctx: ctx, results: map[int]*Result{}}
	err := r.handle(s, set, handlers)
	if err != nil && len(r.results) == 0 {
		return Turn{}, err
	}

	turn, writeErr := r.finish(s)
	if len(turn.Results) == 0 && s.Wait().Err != nil {
		return Turn{}, s.Wait().Err // The reply was cut before a call had its name, so no result reports that.
	}
	return turn, cmp.Or(err, writeErr)
}

// A run is the state of one call of [Set.Run].
type run struct {
	ctx     context.Context
	results map[int]*Result // by the index of their calls; until the stream ends, only those that ran
}

// handle reads the stream with the caller's handlers, and one for each tool. Then it closes the stream.
func (r *run) handle(s *stream.Stream, set *Set, handlers []stream.Handler) error {
	// The stream is closed even if a tool panics. It has been read as far as it will be, so an
	// error in closing it changes nothing.
	defer func() { _ = s.Close() }()
	control := sources.ControlOf(s)
	if err := control.UseTools(set.byName); err != nil {
		return err
	}
	control.Bind(r.ctx)
	handlers = slices.Clip(handlers)
	for _, t := range set.tools {
		handlers = append(handlers, t.handler(r))
	}
	return stream.Handle(s, handlers...)
}

// record keeps what a tool's function returned. It returns an error only to end the turn.
func (r *run) record(call *stream.Part, output string, err error) error {
	if err != nil {
		output = "The tool failed: " + err.Error()
	}
	r.results[call.Index] = &Result{Call: call, Ran: true, Err: err, Text: output}
	if errors.Is(err, partial.ErrStopped) {
		return err
	}
	return nil
}

// finish returns the turn of a stream that has its verdict.
func (r *run) finish(s *stream.Stream) (turn Turn, err error) {
	parts := slices.DeleteFunc(slices.Clone(s.Wait().Parts), func(p *stream.Part) bool { return p.Kind != stream.ToolPart || p.Choice != 0 })
	calls := map[int]*stream.Part{}
	for _, call := range parts {
		calls[call.Index] = call
	}
	turn.Messages, err = sources.ControlOf(s).Messages(func(index int) sources.CallResult {
		if calls[index] == nil { // The source had the call, but the stream was stopped before it.
			return sources.CallResult{Text: feedback.NotRun("", partial.ErrStopped), Failed: true}
		}
		if r.results[index] == nil {
			r.results[index] = notRun(calls[index])
		}
		return sources.CallResult{Text: r.results[index].Text, Failed: r.results[index].Err != nil}
	})
	for _, call := range parts {
		if result := r.results[call.Index]; result != nil {
			turn.Results = append(turn.Results, *result)
		}
	}
	return turn, err
}

// notRun returns the result of a call whose tool was not called.
func notRun(call *stream.Part) *Result {
	fault := cmp.Or(call.CheckSafe(), partial.ErrStopped) // Only a stop keeps a safe call from running.
	return &Result{Call: call, Err: fault, Text: feedback.NotRun(call.Raw(), fault)}
}
