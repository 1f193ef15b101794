package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/batch"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

func (in *invocation) batchReader(ctx context.Context) batch.Reader {
	r := batch.Reader{
		Stdin: in.stdin, Kind: batch.Kind(in.input), Field: in.field, IDField: in.idField,
		Finish: in.finish, Stream: append(slices.Clip(in.stream), stream.Context(ctx)), Wire: in.wire,
		MaxKept: in.limits.value(maxMemoryFlag),
	}
	if in.field != "" {
		r.Kind = batch.Lines
	}
	return r
}

// A bulkItem is what a worker makes of one output.
type bulkItem[T any] struct {
	line   []byte // printed in its turn
	unread error  // why the output could not be read
	result T      // unless it could not
}

// maxMisses is how many records may lack their output before any has had one. By then
// the flags are surely wrong, and to go on would only repeat the message.
const maxMisses = 100

// readAll converts each saved output on every core. In the order of the input, it
// prints each one's line and gives its result to use, until that reports false.
// An input that cannot be read is reported and counted, and the others go on.
// The error says that no record had an output where it was looked for.
func readAll[T any](ctx context.Context, in *invocation, convert func(*batch.Output) bulkItem[T], use func(*T) bool) (unread int, err error) {
	// So little stays in memory that the collector would run every few milliseconds,
	// and take most of what a second core gains. An untouched block spaces its runs out.
	ballast := make([]byte, 24<<20)
	defer runtime.KeepAlive(ballast)

	progress := console.NewProgress(in.con)
	defer progress.Erase()
	sharesTerminal := in.con.Terminal() != nil
	outputs := 0
	var misses []error // They are reported one by one only once some record has had an output.
reading:
	for items := range batch.Map(ctx, in.batchReader(ctx), in.files, convert) {
		for i, item := range items {
			if sharesTerminal && item.line != nil {
				progress.Erase()
			}
			in.con.Write(item.line)
			_, missed := errors.AsType[*batch.MissingOutputError](item.unread)
			switch {
			case missed && outputs == 0:
				misses = append(misses, item.unread)
				if len(misses) == maxMisses {
					break reading
				}
			case item.unread != nil:
				unread++
				in.con.Note("%s", in.limits.explain(item.unread))
			default:
				for _, miss := range misses {
					in.con.Note("%v", miss)
				}
				unread, misses = unread+len(misses), nil
				outputs++
				if !use(&items[i].result) {
					break reading
				}
			}
		}
		in.con.Flush()
		progress.Update(outputs)
	}
	if len(misses) > 0 {
		err = fmt.Errorf("stopped after %s with no output: %w", console.Count(len(misses), "record"), misses[0])
	}
	return unread, err
}

// parseAll runs parse in bulk.
func (in *invocation) parseAll(ctx context.Context) (int, error) {
	describe := func(o *batch.Output) bulkItem[partial.Outcome] {
		line := batch.Describe(o, in.limits.explain, in.migrate)
		return bulkItem[partial.Outcome]{line.Finish(), o.Unread, line.Outcome}
	}
	outputs, incomplete, status := 0, 0, exitComplete
	unread, err := readAll(ctx, in, describe, func(outcome *partial.Outcome) bool {
		outputs++
		if *outcome == partial.Complete {
			return true
		}
		incomplete++
		if status != exitBad {
			status = exitStatus(*outcome)
		}
		return !in.failFast || *outcome != partial.Malformed && *outcome != partial.Invalid
	})

	if incomplete > 0 {
		in.con.Note("%d of %s not complete", incomplete, console.Count(outputs, "output"))
	}
	switch {
	case in.con.Err() != nil || err != nil:
		return 0, cmp.Or(in.con.Err(), err)
	case ctx.Err() != nil:
		in.con.Note("%v: only the first %s printed", context.Cause(ctx), console.Count(outputs, "output"))
		return exitBad, nil
	case unread > 0:
		return 0, fmt.Errorf("%s could not be read", console.Count(unread, "input"))
	case outputs == 0:
		return 0, errors.New("there are no outputs to parse")
	}
	return status, nil
}
