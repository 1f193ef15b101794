package retry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/internal/ability"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A response is one attempt's source, and a record of what it has sent.
type response struct {
	source  stream.Source // nil once closed
	ctx     context.Context
	cancel  context.CancelFunc
	unwatch func() bool

	messenger ability.Messenger // nil if the source is none

	prefilled bool   // the request had a prefill
	opener    opener // a new one, which each choice gets a copy of
	content
	usage stream.Usage

	err      error // what ended it; io.EOF if nothing broke
	closeErr error
}

// content is what a source takes back when it restarts.
type content struct {
	text, arguments strings.Builder // of the first choice
	openers         map[int]*opener // by choice
	finish          *stream.Finish  // of the first choice
	marked          bool            // the end marker came
	refused         bool
	branched        bool // it has a tool call or a second choice, which no join can continue
}

// errTimedOut does not wrap context.DeadlineExceeded, which is the caller giving up.
var errTimedOut = fmt.Errorf("%w: %w", stream.ErrDropped, ErrTimeout)

// open makes a request. Its failure is the end of the response.
func (s *source) open(request func(context.Context) (stream.Source, error)) *response {
	r := &response{}
	if s.config.timeout > 0 {
		r.ctx, r.cancel = context.WithTimeoutCause(s.ctx, s.config.timeout, errTimedOut)
	} else {
		r.ctx, r.cancel = context.WithCancel(s.ctx)
	}
	source, err := request(r.ctx)
	switch {
	case hungUp(err):
		r.end(fmt.Errorf("%w: %w", stream.ErrDropped, err))
	case err != nil:
		r.end(err)
	case source == nil:
		r.end(errors.New("retry: the function that calls the model returned neither a source nor an error"))
	default:
		r.source = s.prepare(source)
		r.messenger, _ = ability.Find[ability.Messenger](r.source)
		if interrupter, ok := ability.Find[stream.Interrupter](r.source); ok {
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

// record notes what a delta says, and gives the start of the text its final form.
func (r *response) record(d *stream.Delta) {
	if d.Restart {
		r.content = content{}
	}
	if r.finish != nil && r.finish.Class == stream.FinishComplete && d.Choice == 0 && (d.Call != nil || trimEnd(d.Text) != "") {
		r.finish = nil // The model had not finished after all.
	}
	if r.opener.needed() && isText(d) {
		d.Text = r.openerOf(d.Choice).rewrite(d.Text)
	}
	switch {
	case d.Choice != 0:
		r.branched = true
	case isText(d):
		r.text.Grow(len(d.Text)) // It doubles, where a write alone grows by a quarter.
		r.text.WriteString(d.Text)
	case d.Call != nil || d.Kind == stream.ToolPart:
		r.branched = true
		r.arguments.WriteString(d.Text)
	case d.Kind == stream.RefusalPart && d.Text != "":
		r.refused = true
	}
	if d.Finish != nil && d.Choice == 0 && (r.finish == nil || d.Finish.Class >= r.finish.Class) {
		r.finish = new(*d.Finish)
	}
	if d.Usage != nil {
		r.usage = *d.Usage
	}
	r.marked = r.marked || d.End
}

// isText reports whether a delta is text that may hold documents.
func isText(d *stream.Delta) bool {
	return d.Kind == stream.TextPart && d.Call == nil && !d.Prose
}

func (r *response) openerOf(choice int) *opener {
	if r.openers == nil {
		r.openers = map[int]*opener{}
	}
	if r.openers[choice] == nil {
		r.openers[choice] = new(r.opener)
	}
	return r.openers[choice]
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
	switch class := r.class(); {
	case r.refused || class == stream.FinishFiltered || class == stream.FinishRefused || errors.Is(r.err, context.Canceled):
		return true
	case class == stream.FinishFailed:
		return !temporary(r.err) // OpenRouter sends a 502 beside the finish reason "error".
	}
	return r.broken() && !errors.Is(r.err, stream.ErrDropped) && !temporary(r.err)
}

// rejected reports whether the provider turned the request down for good.
func (r *response) rejected() bool {
	var provider interface{ RetryDelay() time.Duration }
	return r.text.Len() == 0 && errors.As(r.err, &provider) && !temporary(r.err)
}

// ending tells whether the model had finished when the response ended.
func (r *response) ending() ending {
	if choseToStop(r.class()) {
		return finished
	}
	return cutShort
}

func choseToStop(class stream.FinishClass) bool {
	return class == stream.FinishComplete || class == stream.FinishInvalid
}

// cutError returns the error that the stream would have had, had it ended with this
// response. It is given where in the answer the cut fell.
func (r *response) cutError(cut partial.TruncatedError) error {
	switch {
	case r.broken() && !errors.Is(r.err, stream.ErrDropped):
		return &stream.StopError{Outcome: partial.Failed, Err: r.err, Excerpt: cut.Excerpt}
	case r.class() == stream.FinishLength:
		cut.Reason = "the token limit"
	case r.class() == stream.FinishPaused:
		cut.Reason = "a pause"
	case errors.Is(r.err, stream.ErrIdle):
		cut.Reason = "the idle timeout"
	default:
		cut.Reason = "a dropped connection"
	}
	if r.broken() {
		cut.Err = r.err
	}
	return &cut
}

// An opener rewrites the start of a response's text.
type opener struct {
	add     string // goes before it
	echo    string // is dropped from it, if all of that comes
	matched int    // how much of the echo has
	done    bool
}

func (o *opener) needed() bool { return o.add != "" || o.echo != "" }

func (o *opener) rewrite(text string) string {
	if o.done || text == "" {
		return text
	}
	rest := o.echo[o.matched:]
	if len(text) < len(rest) && strings.HasPrefix(rest, text) {
		o.matched += len(text)
		return ""
	}
	o.done = true
	if after, echoed := strings.CutPrefix(text, rest); echoed {
		return o.add + after
	}
	return o.add + o.echo[:o.matched] + text
}
