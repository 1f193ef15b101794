package dashscope

// This file finds the texts in an event, and gives each an id that stays the same from one
// event to the next, so that it can be compared with what came before.

import (
	"iter"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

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
	entry payload.Value // the entry of tool_calls, if the text is a call's arguments
}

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
