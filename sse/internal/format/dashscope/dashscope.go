// Package dashscope reads DashScope, Alibaba's own API for Qwen.
//
// Its choices are much like those of Chat, so that reader joins their calls and keeps the
// message. But an event may hold either the new text or all the text so far, and does not say
// which. No text that differs between the two readings is handed on until the mode is known.
package dashscope

import (
	"errors"
	"net/http"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/format"
	"github.com/jsondrip/jsondrip/sse/internal/format/chat"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// Format is DashScope's own API.
var Format = &format.Format{
	Name:    "dashscope",
	Matches: matches,
	OwnsError: func(root payload.Value) bool {
		return !root.Get("error").Given() && root.Get("code").IsString() && root.Get("request_id").IsString()
	},
	NewReader: func() format.Reader { return new(reader) },
}

// A reader reads one response.
type reader struct {
	chat       chat.Reader
	multimodal bool // content is a list

	finder  modeFinder
	held    []string  // the outputs of the events that wait for the mode to be known
	written textTable // each text so far, unless the mode is incremental
}

var (
	errNotCumulative = errors.New("it does not repeat the text so far, as the events before it did")
	errTwoReadings   = errors.New("the DashScope response is too short to show whether each event repeats the text so far: " +
		"set incremental_output in the request, and read the response with sse.Read")
)

func matches(root payload.Value) bool {
	result := root.Get("output")
	if result.Get("text").IsString() {
		return result.Get("finish_reason").Given() || root.Get("request_id").IsString()
	}
	return result.Get("choices").First().Get("message").IsObject()
}

func (d *reader) ReadRequest(request *http.Request) {
	d.finder.mode = requestedMode(request)
}

func (d *reader) Decode(root payload.Value, _ framing.Event, out *emit.Output) {
	result, usage := root.Get("output"), root.Get("usage")
	if !result.IsObject() {
		return
	}
	if out.ID == "" { // DashScope does not name the model.
		out.Identify(payload.Value{}, root.Get("request_id"))
	}
	if d.finder.mode == undecided {
		d.finder.observe(result, usage.Get("output_tokens").Int(), out)
	}
	switch {
	case d.finder.mode == unknowable:
		d.held = nil
		out.Fail(errTwoReadings)
	case d.finder.mustWait():
		d.held = append(d.held, out.Keep(result.JSON()))
	default:
		d.release(out)
		d.read(result, out)
	}
	emit.CountOpenAI(usage, "input_tokens", "output_tokens", out)
}

// release reads the events that were held.
func (d *reader) release(out *emit.Output) {
	for _, text := range d.held {
		var p payload.Index
		_ = p.Parse(text) // It was parsed when it came, so it cannot fail.
		d.read(p.Root(), out)
		out.Hold(-len(text))
	}
	d.held = nil
}

// Flush reads the events that are still held after a cut, but only if they show a mode. It
// is better to have less of a text than a wrong one.
func (d *reader) Flush(out *emit.Output) {
	if d.finder.settleAtCut() {
		d.release(out)
	}
}

// read turns the output of one event into deltas.
func (d *reader) read(result payload.Value, out *emit.Output) {
	out.List(result.Get("choices"))
	for index, choice := range choicesOf(result) {
		reason := emit.ReasonOf(choice.Get("finish_reason"))
		message := choice.Get("message")
		d.multimodal = d.multimodal || message.Get("content").IsArray()
		if out.Message != nil && index == 0 {
			d.chat.KeepDelta(message, out.Message)
		}
		out.List(message.Get("tool_calls"))
		eachText(index, choice, func(t eventText) { d.add(t, reason != "", out) })
		d.chat.Finish(index, reason, "", out)
	}
}

// add hands on what is new in one text of an event.
func (d *reader) add(t eventText, finished bool, out *emit.Output) {
	switch d.finder.mode {
	case undecided: // The first text is the same in both modes.
		d.written.of(t.textID, out).set(t.text.Text(), out)
	case cumulative:
		_, seen := d.written[t.textID]
		t.text = d.newPart(t, finished, out)
		if seen && !t.text.Filled() {
			return
		}
	}
	if t.kind != stream.ToolPart {
		out.Add(d.chat.TargetOf(t.kind, t.choice), t.text)
		return
	}
	head := stream.Call{Index: emit.IndexOf(t.entry), ID: t.entry.Get("id").Text(), Name: t.entry.Get("function").Get("name").Text()}
	d.chat.JoinStreamed(t.choice, emit.Fragment{Call: head, Arguments: t.text}, t.entry, out)
}

// newPart returns what a cumulative text adds to the one so far.
func (d *reader) newPart(t eventText, finished bool, out *emit.Output) payload.Value {
	text, before := t.text.Text(), d.written.of(t.textID, out)
	if !finished {
		text = stablePart(text)
	}
	switch {
	case text == "" && len(*before) > 0:
		return payload.Value{}
	case !before.starts(text):
		out.Fail(fault.Unreadable(errNotCumulative, t.text.Source()))
		return payload.Value{}
	}
	added := text[len(*before):]
	before.add(added, out)
	return payload.String(added)
}

// stablePart cuts off a character that is not whole yet, which the next event will replace.
func stablePart(text string) string { return strings.TrimRight(text, emit.Replacement) }

func (d *reader) AddAnswer(m *emit.Message) *emit.Draft { return d.chat.AddAnswer(m) }

func (d *reader) AddCall(m *emit.Message, call *emit.Call) { d.chat.AddCall(m, call) }

func (d *reader) Messages(m *emit.Message) []*emit.Draft {
	messages := d.chat.Messages(m)
	if d.multimodal && messages != nil {
		content := messages[0].Member("content")
		text := string(content.Text)
		content.Become(emit.List)
		if text != "" {
			content.Add().Member("text").SetString(text)
		}
	}
	return messages
}

func (d *reader) Results(m *emit.Message, results []emit.Result) ([]*emit.Draft, error) {
	return d.chat.Results(m, results)
}
