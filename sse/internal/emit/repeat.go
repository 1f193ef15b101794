package emit

// This file tells the source's cache of repeated events whether a payload did nothing but send
// one piece of text, and whether the same may be done again without the reader.

import (
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// effects are what one payload has done to an output, besides making deltas.
type effects struct {
	target Target        // of the latest piece of text
	text   payload.Value // that piece, or absent if there is none
	other  bool          // it has done more, or that piece went to a target that was not steady
}

// StartPayload forgets the effects of the last payload.
func (o *Output) StartPayload() { o.effects = effects{} }

// OnlyText returns the piece of text that the payload sent, if it did nothing else.
func (o *Output) OnlyText() (to Target, text payload.Value, ok bool) {
	e := &o.effects
	return e.target, e.text, e.text.Exists() && !e.other && len(o.Deltas) == 1 && o.Err == nil
}

// writeValue is [Output.Write] for the text of a value. It notes the effect.
func (o *Output) writeValue(to *Target, text string, v payload.Value) {
	other := o.effects.other || o.effects.text.Exists() || !to.IsSteady()
	o.Write(to, text)
	o.effects = effects{*to, v, other}
}

// IsSteady reports whether a reader that sent its last piece to the target would send the next
// there too. Once a call's brackets have closed, the next piece may belong to another call.
func (t *Target) IsSteady() bool { return t.call == nil || t.call.state() == open }

// IsWholeText reports whether a text can be written as it is: it is not empty, and cannot end
// with half of a surrogate pair.
func IsWholeText(text string) bool { return text != "" && !strings.HasSuffix(text, Replacement) }
