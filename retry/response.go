package retry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"github.com/jsondrip/jsondrip/stream"
)

// A response is one attempt's source, and a record of what it has sent.
type response struct {
	source  stream.Source // nil once closed
	ctx     context.Context
	cancel  context.CancelFunc
	unwatch func() bool

	said
	usage stream.Usage

	err      error // what ended it; io.EOF if nothing broke
	closeErr error
}

// said is what a source takes back when it restarts.
type said struct {
	text, arguments strings.Builder // of the first choice
	finish          *stream.Finish  // of the first choice
	marked          bool            // the end marker came
	refused         bool
	branched        bool // it has a tool call or a second choice, which no join can continue
}

// errTimedOut does not wrap context.DeadlineExceeded, which is the caller giving up.
var errTimedOut = fmt.Errorf("%w: %w", stream.ErrDropped, ErrTimeout)

func open(ctx context.Context, ask Ask, req Request, timeout time.Duration) *response {
	r := &response{}
	if timeout > 0 {
		r.ctx, r.cancel = context.WithTimeoutCause(ctx, timeout, errTimedOut)
	} else {
		r.ctx, r.cancel = context.WithCancel(ctx)
	}
	source, err := ask(r.ctx, req)
	switch {
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET): // The server hung up before its headers.
		r.end(fmt.Errorf("%w: %w", stream.ErrDropped, err))
	case err != nil:
		r.end(err)
	case source == nil:
		r.end(errors.New("retry: the Ask function returned neither a source nor an error"))
	default:
		r.source = source
		if interrupter, ok := source.(stream.Interrupter); ok {
			r.unwatch = context.AfterFunc(r.ctx, interrupter.Interrupt)
		}
	}
	return r
}

// next reads a delta into d, and reports whether there was one.
func (r *response) next(d *stream.Delta) bool {
	if r.err != nil {
		return false
	}
	err := r.ctx.Err()
	if err == nil {
		*d, err = r.source.Next()
	}
	if err != nil {
		r.end(err)
		return false
	}
	r.record(d)
	return true
}

func (r *response) record(d *stream.Delta) {
	if d.Restart {
		r.said = said{}
	}
	switch {
	case d.Choice != 0:
		r.branched = true
	case isAnswer(d):
		r.text.Grow(len(d.Text)) // It doubles, where a write alone grows by a quarter.
		r.text.WriteString(d.Text)
	case d.Call != nil || d.Kind == stream.ToolPart:
		r.branched = true
		r.arguments.WriteString(d.Text)
	case d.Kind == stream.RefusalPart && d.Text != "":
		r.refused = true
	}
	if d.Finish != nil && d.Choice == 0 {
		r.finish = new(*d.Finish)
	}
	if d.Usage != nil {
		r.usage = *d.Usage
	}
	r.marked = r.marked || d.End
}

func isAnswer(d *stream.Delta) bool {
	return d.Kind == stream.TextPart && d.Choice == 0 && d.Call == nil
}

// end closes the response, unless it has ended already. Once its context is done,
// whatever the source says is only an effect of that.
func (r *response) end(err error) {
	if r.err != nil {
		return
	}
	if r.err = err; r.ctx.Err() != nil {
		r.err = context.Cause(r.ctx)
	}
	if r.unwatch != nil {
		r.unwatch()
	}
	if r.source != nil {
		r.closeErr, r.source = r.source.Close(), nil
	}
	r.cancel()
}

func (r *response) class() stream.FinishClass {
	switch {
	case r.finish != nil && r.finish.Class != 0:
		return r.finish.Class
	case r.marked:
		return stream.FinishComplete
	}
	return 0
}

// broken reports whether the connection or the provider, and not the model, ended it.
func (r *response) broken() bool {
	return r.err != io.EOF //nolint:errorlint // An error that wraps io.EOF is not a normal end.
}

// final reports whether it ended in a way that is never retried.
func (r *response) final() bool {
	if r.refused || r.class() >= stream.FinishFiltered || errors.Is(r.err, context.Canceled) {
		return true
	}
	return r.broken() && !errors.Is(r.err, stream.ErrDropped) && !temporary(r.err)
}

// cut reports whether it ended before the model had finished.
func (r *response) cut() bool { return r.class() != stream.FinishComplete }
