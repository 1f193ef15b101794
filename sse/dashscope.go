package sse

import (
	"errors"
	"iter"
	"net/http"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// dashScopeFormat is DashScope's own API.
var dashScopeFormat = &wireFormat{
	name:    "dashscope",
	matches: isDashScope,
	ownsError: func(root value) bool {
		return !root.get("error").given() && root.get("code").isString() && root.get("request_id").isString()
	},
	newReader: func() decoder { return new(dashScope) },
}

// A dashScope reads one response.
type dashScope struct {
	chat       chat
	multimodal bool // content is a list

	mode    dashScopeMode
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

// A dashScopeText is what one event has of one text.
type dashScopeText struct {
	textID
	text  value
	entry value // of tool_calls, if the text is a call's arguments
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
func (t *textTable) of(id textID, out *output) *textCopy {
	text := (*t)[id]
	if text == nil {
		text, id.call = new(textCopy), out.keep(id.call)
		track(out, (*map[textID]*textCopy)(t), id, text)
	}
	return text
}

func (t *textCopy) add(text string, out *output) {
	out.hold(len(text))
	*t = append(*t, text...)
}

func (t *textCopy) set(text string, out *output) {
	out.hold(-len(*t))
	*t = (*t)[:0]
	t.add(text, out)
}

// starts reports whether another text begins with this one.
func (t *textCopy) starts(text string) bool {
	return len(text) >= len(*t) && text[:len(*t)] == string(*t)
}

func isDashScope(root value) bool {
	result := root.get("output")
	if result.get("text").isString() {
		return result.get("finish_reason").given() || root.get("request_id").isString()
	}
	return result.get("choices").first().get("message").isObject()
}

func (d *dashScope) readRequest(request *http.Request) {
	d.mode.answer = requestedMode(request)
}

func (d *dashScope) decode(root value, _ event, out *output) {
	result, usage := root.get("output"), root.get("usage")
	if !result.isObject() {
		return
	}
	if d.mode.answer == undecided {
		d.mode.observe(result, usage.get("output_tokens").int(), out)
	}
	if d.mode.answer == unknowable {
		d.held = nil
		out.fail(errTwoReadings)
	} else if d.mode.mustWait() {
		d.held = append(d.held, out.keep(result.json()))
	} else {
		d.release(out)
		d.read(result, out)
	}
	countOpenAI(usage, "input_tokens", "output_tokens", out)
}

// release reads the events that were held.
func (d *dashScope) release(out *output) {
	for _, text := range d.held {
		var p payload
		_ = p.parse(text) // It was parsed when it came, so it cannot fail.
		d.read(p.root(), out)
		out.hold(-len(text))
	}
	d.held = nil
}

// flush is called when the response has ended. After a cut, events that are still held are
// read only if they show a mode: it is better to have less of a text than a wrong one.
func (d *dashScope) flush(out *output) {
	if d.mode.settleAtCut() {
		d.release(out)
	}
}

// read turns the output of one event into deltas.
func (d *dashScope) read(result value, out *output) {
	out.list(result.get("choices"))
	for index, choice := range choicesOf(result) {
		reason := reasonOf(choice.get("finish_reason"))
		message := choice.get("message")
		d.multimodal = d.multimodal || message.get("content").isArray()
		if out.message != nil && index == 0 {
			d.chat.keepDelta(message, out.message)
		}
		out.list(message.get("tool_calls"))
		eachText(index, choice, func(t dashScopeText) { d.add(t, reason != "", out) })
		d.chat.finish(index, reason, "", out)
	}
}

// add hands on what is new in one text of an event.
func (d *dashScope) add(t dashScopeText, finished bool, out *output) {
	switch d.mode.answer {
	case undecided: // The first text is the same in both modes.
		d.written.of(t.textID, out).set(t.text.text(), out)
	case cumulative:
		_, seen := d.written[t.textID]
		t.text = d.newPart(t, finished, out)
		if seen && !t.text.filled() {
			return
		}
	}
	if t.kind != stream.ToolPart {
		out.add(d.chat.targetOf(t.kind, t.choice), t.text)
		return
	}
	name := t.entry.get("function").get("name").text()
	d.chat.joinStreamed(t.choice, fragment{Call: stream.Call{Index: indexOf(t.entry), ID: t.entry.get("id").text(), Name: name}, arguments: t.text}, t.entry, out)
}

// newPart returns what a cumulative text adds to the one so far.
func (d *dashScope) newPart(t dashScopeText, finished bool, out *output) value {
	text, before := t.text.text(), d.written.of(t.textID, out)
	if !finished {
		text = stablePart(text)
	}
	switch {
	case text == "" && len(*before) > 0:
		return value{}
	case !before.starts(text):
		out.fail(unreadable(errNotCumulative, t.text.source()))
		return value{}
	}
	added := text[len(*before):]
	before.add(added, out)
	return stringValue(added)
}

// stablePart cuts off a character that is not whole yet, which the next event will replace.
func stablePart(text string) string { return strings.TrimRight(text, replacement) }

// choicesOf yields an output's choices with their indexes. An output that has only
// a text is its own one choice.
func choicesOf(result value) iter.Seq2[int, value] {
	return func(yield func(int, value) bool) {
		choices := result.get("choices")
		if !choices.filled() {
			yield(0, result)
			return
		}
		place := 0
		for choice := range choices.each {
			if !yield(placeOf(choice, place), choice) {
				return
			}
			place++
		}
	}
}

// placeOf returns the index that an element of a list gives, or else its place there.
func placeOf(element value, place int) int {
	if index := indexOf(element); index != noIndex {
		return index
	}
	return place
}

// eachText calls read with each text of a choice.
func eachText(index int, choice value, read func(dashScopeText)) {
	message := choice.get("message")
	if thought := message.get("reasoning_content"); thought.given() {
		read(dashScopeText{textID: textID{choice: index, kind: stream.ReasoningPart}, text: thought})
	}
	if content := message.get("content").or(choice.get("text")); content.isArray() {
		place := 0
		for part := range content.each {
			read(dashScopeText{textID: textID{choice: index, kind: stream.TextPart, place: place}, text: part.get("text")})
			place++
		}
	} else if content.given() {
		read(dashScopeText{textID: textID{choice: index, kind: stream.TextPart}, text: content})
	}
	place := 0
	for entry := range message.get("tool_calls").each {
		function := entry.get("function")
		id := textID{index, stream.ToolPart, placeOf(entry, place), entry.get("id").text() + function.get("name").text()}
		read(dashScopeText{id, function.get("arguments"), entry})
		place++
	}
}

func (d *dashScope) addAnswer(m *message) *draft { return d.chat.addAnswer(m) }

func (d *dashScope) messages(m *message) []*draft {
	messages := d.chat.messages(m)
	if d.multimodal && messages != nil {
		content := messages[0].member("content")
		text := string(content.text)
		content.become(listDraft)
		if text != "" {
			content.add().member("text").setString(text)
		}
	}
	return messages
}
