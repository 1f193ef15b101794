package retry

// A response keeps its own record of what it has sent and how it ended, because the stream
// sees only the answer, in which several responses are joined. Both read finish reasons and
// broken connections by the rules of package sources, so they never disagree.

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A response is the source that one request returned, and a record of what it has sent.
type response struct {
	source  stream.Source // nil if the request failed
	ctx     context.Context
	cancel  context.CancelFunc
	unwatch func() bool

	messenger sources.Messenger // nil if the source cannot rebuild its turn

	isRepair  bool          // it is from the cheaper model or its cache
	prefilled bool          // the request had a prefill
	start     startRewriter // never used itself: each choice gets a copy
	content

	err      error // what ended the response; io.EOF if nothing broke
	closeErr error
}

// content is the part of a response's record that a source takes back when it restarts.
type content struct {
	text, arguments strings.Builder                    // those of the first choice
	starts          map[int]*startRewriter             // by choice
	ending          sources.Ending[stream.FinishClass] // that of the first choice
	withheld        *stream.Finish                     // a finish that the stream has not been given
	usage           stream.Usage

	hasEndMarker, hasRefusal, hasCall, hasOtherChoice bool
}

// errTimedOut does not wrap context.DeadlineExceeded, which is the caller giving up.
var errTimedOut = sources.Dropped(ErrTimeout)

// newResponse returns a response whose request has yet to be made. A timeout of 0 is no limit.
func newResponse(ctx context.Context, timeout time.Duration) *response {
	r := &response{}
	if timeout > 0 {
		r.ctx, r.cancel = context.WithTimeoutCause(ctx, timeout, errTimedOut)
	} else {
		r.ctx, r.cancel = context.WithCancel(ctx)
	}
	return r
}

// attach gives a response the source that its request returned.
func (r *response) attach(source stream.Source) {
	r.source = source
	r.messenger, _ = sources.Find[sources.Messenger](source)
	if interrupter, ok := sources.Find[stream.Interrupter](source); ok {
		r.unwatch = context.AfterFunc(r.ctx, interrupter.Interrupt)
	}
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

// record notes what a delta says, and gives the start of the text its final form.
func (r *response) record(d *stream.Delta) {
	if d.Restart {
		r.content = content{}
	}
	if d.Usage != nil {
		r.usage = *d.Usage
	}
	r.hasEndMarker = r.hasEndMarker || d.End
	if d.Choice == 0 {
		if d.Call != nil {
			r.ending.AddCall(d.Call.Index)
		}
		r.ending.AddText(d.Text)
		if d.Finish != nil {
			r.ending.AddFinish(*d.Finish)
		}
	}
	if r.start.needed() && isAnswerText(d) {
		d.Text = r.startOf(d.Choice).rewrite(d.Text)
	}
	switch {
	case d.Choice != 0:
		r.hasOtherChoice = true
	case isAnswerText(d):
		r.text.Grow(len(d.Text)) // Grow doubles the buffer, where a write alone adds a quarter.
		r.text.WriteString(d.Text)
	case d.Call != nil || d.Kind == stream.ToolPart:
		r.hasCall = true
		r.arguments.WriteString(d.Text)
	case d.Kind == stream.RefusalPart && d.Text != "":
		r.hasRefusal = true
	}
}

// isAnswerText reports whether a delta is text that may hold documents.
func isAnswerText(d *stream.Delta) bool {
	return d.Kind == stream.TextPart && d.Call == nil && !d.Prose
}

// startOf returns the rewriter of one choice's text.
func (r *response) startOf(choice int) *startRewriter {
	if r.starts == nil {
		r.starts = map[int]*startRewriter{}
	}
	if r.starts[choice] == nil {
		r.starts[choice] = new(r.start)
	}
	return r.starts[choice]
}

// end closes the response, unless it has ended already. Once its context is done,
// whatever the source says is only an effect of that.
func (r *response) end(err error) {
	if r.err != nil {
		return
	}
	switch {
	case r.ctx.Err() != nil:
		r.err = context.Cause(r.ctx)
	case couldNotConnect(err):
		r.err = unreachableError{err}
	default:
		r.err = err
	}
	if r.unwatch != nil {
		r.unwatch()
	}
	if r.source != nil {
		r.closeErr = r.source.Close()
	}
	r.cancel()
}

// finish returns the provider's finish reason that stands, or nil.
func (r *response) finish() *stream.Finish {
	if finish := stream.Finish(r.ending.Reason()); finish.Class != 0 {
		return &finish
	}
	return nil
}

func (r *response) class() stream.FinishClass { return r.ending.Final(r.hasEndMarker).Class }

func (r *response) choseToStop() bool { return sources.ChoseToStop(r.class()) }

// continuable reports whether the response is one text. No join can continue a tool call or
// a second choice.
func (r *response) continuable() bool { return !r.hasCall && !r.hasOtherChoice }

// broken reports whether the connection or the provider, and not the model, ended the response.
func (r *response) broken() bool {
	return r.err != io.EOF //nolint:errorlint // An error that wraps io.EOF is not a normal end.
}

// neverRetried reports whether the response ended in a way that no further request can help.
func (r *response) neverRetried() bool {
	switch class := r.class(); {
	case r.hasRefusal || class == stream.FinishFiltered || class == stream.FinishRefused || errors.Is(r.err, context.Canceled):
		return true
	case class == stream.FinishFailed:
		return !isTemporary(r.err) // OpenRouter sends a 502 beside the finish reason "error".
	}
	return r.broken() && !errors.Is(r.err, stream.ErrDropped) && !isTemporary(r.err)
}

// requestRejected reports whether the provider turned the request down for good.
func (r *response) requestRejected() bool {
	var provider interface{ RetryDelay() time.Duration }
	return r.text.Len() == 0 && errors.As(r.err, &provider) && !isTemporary(r.err)
}

// progress tells whether the model had finished when the response ended.
func (r *response) progress() progress {
	if r.choseToStop() {
		return finished
	}
	return cutShort
}

// endingError returns why a response that has ended is not whole, or nil if it is.
func (r *response) endingError() error {
	if r.choseToStop() && !r.neverRetried() {
		return nil
	}
	if r.hasRefusal {
		return partial.ErrRefused
	}
	return r.cutError(partial.TruncatedError{Offset: int64(r.text.Len())})
}

// cutError returns the error that the stream would have had, had it ended with this
// response. It is given where in the answer the cut fell.
func (r *response) cutError(cut partial.TruncatedError) error {
	if r.broken() && !errors.Is(r.err, stream.ErrDropped) {
		return &stream.StopError{Outcome: partial.Failed, Err: r.err, Excerpt: cut.Excerpt}
	}
	cut.Reason = sources.CutBy(r.class(), r.err)
	if r.broken() {
		cut.Err = r.err
	}
	return &cut
}

// A startRewriter changes the start of a response's text, however that is split into deltas.
type startRewriter struct {
	prefix  string // is put before the text
	echo    string // is dropped from the text, if the text begins with all of it
	matched int    // how many bytes of the echo have come
	done    bool
}

func (w *startRewriter) needed() bool { return w.prefix != "" || w.echo != "" }

// rewrite returns what a delta's text becomes. It holds back text that may be the echo.
func (w *startRewriter) rewrite(text string) string {
	if w.done || text == "" {
		return text
	}
	rest := w.echo[w.matched:]
	if len(text) < len(rest) && strings.HasPrefix(rest, text) {
		w.matched += len(text)
		return ""
	}
	w.done = true
	if after, echoed := strings.CutPrefix(text, rest); echoed {
		return w.prefix + after
	}
	return w.prefix + w.echo[:w.matched] + text
}
