package streamtest

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/stream"
)

// Replay returns a response that sends a saved body as it is, a line or a frame at a time.
// Its fields tell what the body's first choice holds; of them, only Delay may be changed.
//
// [EveryCut] drops the connection inside and after each line that comes before the
// finish reason. [EverySplit] runs it once, since its deltas are fixed.
func Replay(body string) Response {
	r := Response{Ending: Drop(), recording: &body}
	source := sse.FromReader(strings.NewReader(body), bedrock.Frames())
	defer source.Close()

	var parts recordedParts
	for {
		delta, err := source.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) && !errors.Is(err, stream.ErrDropped) {
				r.Ending = Error(err.Error())
			}
			break
		}
		if delta.Choice == 0 {
			parts.add(delta)
		}
		r.Ending = r.Ending.after(delta)
	}
	r.Format, _ = sse.FormatNamed(source.Format()) // If no payload came, the format stays the zero one.
	return r.withParts(parts.list())
}

// after returns how a recording ends, once one more of its deltas has come.
func (e Ending) after(delta stream.Delta) Ending {
	switch {
	case delta.Finish != nil && delta.Finish.Class != stream.FinishComplete:
		return Finish(delta.Finish.Reason)
	case e == Drop() && (delta.Finish != nil || delta.End):
		return Stop()
	}
	return e
}

// recordedParts gathers deltas into the parts of a [Response].
type recordedParts struct {
	texts [stream.RefusalPart + 1]strings.Builder
	calls []*recordedCall
}

// A recordedCall is a call of a recording, with its arguments so far.
type recordedCall struct {
	stream.Call
	arguments strings.Builder
}

func (r *recordedParts) add(delta stream.Delta) {
	if delta.Kind != stream.ToolPart {
		if !delta.Prose {
			r.texts[delta.Kind].WriteString(delta.Text)
		}
		return
	}
	at := slices.IndexFunc(r.calls, func(call *recordedCall) bool { return call.Index == delta.Call.Index })
	if at < 0 {
		at, r.calls = len(r.calls), append(r.calls, new(recordedCall))
	}
	r.calls[at].Call = *delta.Call
	r.calls[at].arguments.WriteString(delta.Text)
}

func (r *recordedParts) list() []part {
	var parts []part
	for kind := range r.texts {
		parts = append(parts, part{kind: stream.PartKind(kind), text: r.texts[kind].String()})
	}
	for _, call := range r.calls {
		if !call.Server && !call.Retracted {
			parts = append(parts, part{kind: stream.ToolPart, text: call.arguments.String(), name: call.Name})
		}
	}
	return parts
}

// linesOf yields the lines of a recording, or its frames if it is Bedrock's.
func linesOf(body string) iter.Seq[string] {
	if strings.HasPrefix(body, "\x00") {
		return framesOf(body)
	}
	return strings.Lines(body)
}
