// Package dashscope reads DashScope, Alibaba's own API for Qwen.
//
// Its choices are much like those of Chat, so that reader joins their calls and keeps the
// message. But an event may hold either the new text or all the text so far, and does not say
// which. No text that differs between the two readings is handed on until the mode is known.
package dashscope

import (
	"errors"
	"iter"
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

	mode    modeFinder
	held    []string  // the outputs of the events that wait for the mode to be known
	written textTable // each text so far, unless the mode is incremental
}

// A textID tells apart the texts of a response.
type textID struct {
	choice int
	kind   stream.PartKind
	place  int    // the position of a call, or of a part of the content
	call   string // a call's id and name, since calls with no index may come in the same place
}

// An eventText is what one event has of one text.
type eventText struct {
	textID
	text  payload.Value
	entry payload.Value // of tool_calls, if the text is a call's arguments
}

var (
	errNotCumulative = errors.New("it does not repeat the text so far, as the events before it did")
	errTwoReadings   = errors.New("the DashScope response is too short to show whether each event repeats the text so far: " +
		"set incremental_output in the request, and read the response with sse.Read")
)

// A textTable keeps copies of a response's texts, and counts them as held.
type textTable map[textID]*textCopy

// A textCopy is one text of a [textTable].
type textCopy []byte

// of returns the text with an id, which is empty at first.
func (t *textTable) of(id textID, out *emit.Output) *textCopy {
	text := (*t)[id]
	if text == nil {
		text, id.call = new(textCopy), out.Keep(id.call)
		emit.Track(out, (*map[textID]*textCopy)(t), id, text)
	}
	return text
}

func (t *textCopy) add(text string, out *emit.Output) {
	out.Hold(len(text))
	*t = append(*t, text...)
}

func (t *textCopy) set(text string, out *emit.Output) {
	out.Hold(-len(*t))
	*t = (*t)[:0]
	t.add(text, out)
}

// starts reports whether another text begins with this one.
func (t *textCopy) starts(text string) bool {
	return len(text) >= len(*t) && text[:len(*t)] == string(*t)
}

func matches(root payload.Value) bool {
	result := root.Get("output")
	if result.Get("text").IsString() {
		return result.Get("finish_reason").Given() || root.Get("request_id").IsString()
	}
	return result.Get("choices").First().Get("message").IsObject()
}

func (d *reader) ReadRequest(request *http.Request) {
	d.mode.answer = requestedMode(request)
}

func (d *reader) Decode(root payload.Value, _ framing.Event, out *emit.Output) {
	result, usage := root.Get("output"), root.Get("usage")
	if !result.IsObject() {
		return
	}
	if d.mode.answer == undecided {
		d.mode.observe(result, usage.Get("output_tokens").Int(), out)
	}
	if d.mode.answer == unknowable {
		d.held = nil
		out.Fail(errTwoReadings)
	} else if d.mode.mustWait() {
		d.held = append(d.held, out.Keep(result.JSON()))
	} else {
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

// Flush is called when the response has ended. After a cut, events that are still held are
// read only if they show a mode: it is better to have less of a text than a wrong one.
func (d *reader) Flush(out *emit.Output) {
	if d.mode.settleAtCut() {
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
	switch d.mode.answer {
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
	name := t.entry.Get("function").Get("name").Text()
	d.chat.JoinStreamed(t.choice, emit.Fragment{Call: stream.Call{Index: emit.IndexOf(t.entry), ID: t.entry.Get("id").Text(), Name: name}, Arguments: t.text}, t.entry, out)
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

// choicesOf yields an output's choices with their indexes. An output that has only
// a text is its own one choice.
func choicesOf(result payload.Value) iter.Seq2[int, payload.Value] {
	return func(yield func(int, payload.Value) bool) {
		choices := result.Get("choices")
		if !choices.Filled() {
			yield(0, result)
			return
		}
		place := 0
		for choice := range choices.Each {
			if !yield(placeOf(choice, place), choice) {
				return
			}
			place++
		}
	}
}

// placeOf returns the index that an element of a list gives, or else its place there.
func placeOf(element payload.Value, place int) int {
	if index := emit.IndexOf(element); index != emit.NoIndex {
		return index
	}
	return place
}

// eachText calls read with each text of a choice.
func eachText(index int, choice payload.Value, read func(eventText)) {
	message := choice.Get("message")
	if thought := message.Get("reasoning_content"); thought.Given() {
		read(eventText{textID: textID{choice: index, kind: stream.ReasoningPart}, text: thought})
	}
	if content := message.Get("content").Or(choice.Get("text")); content.IsArray() {
		place := 0
		for part := range content.Each {
			read(eventText{textID: textID{choice: index, kind: stream.TextPart, place: place}, text: part.Get("text")})
			place++
		}
	} else if content.Given() {
		read(eventText{textID: textID{choice: index, kind: stream.TextPart}, text: content})
	}
	place := 0
	for entry := range message.Get("tool_calls").Each {
		function := entry.Get("function")
		id := textID{index, stream.ToolPart, placeOf(entry, place), entry.Get("id").Text() + function.Get("name").Text()}
		read(eventText{id, function.Get("arguments"), entry})
		place++
	}
}

func (d *reader) AddAnswer(m *emit.Message) *emit.Draft { return d.chat.AddAnswer(m) }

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
