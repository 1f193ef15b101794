package emit

// A server that counts in UTF-16 can end one payload with \ud83d and start the next with
// \ude00. This file holds the first half back until the second comes, so no character is lost.

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// Replacement is what the lexer makes of half a surrogate pair.
const Replacement = "\uFFFD"

const escapeSize = len(`\uXXXX`)

// A half is a high surrogate that waits for its target's next text.
type half struct {
	Target
	high rune
}

// A targetID tells apart the parts of a response.
type targetID struct {
	kind         stream.PartKind
	choice, call int
}

func (t Target) id() targetID {
	if t.call == nil {
		return targetID{t.Kind, t.Choice, 0}
	}
	return targetID{t.Kind, t.Choice, t.call.Head.Index}
}

// maySplitPair reports whether a text may end with half a pair, or follow one.
func (o *Output) maySplitPair(text string) bool {
	return len(o.halves) > 0 || strings.HasSuffix(text, Replacement)
}

// JoinSurrogates returns the text of a value, holding back half a surrogate pair at its
// end until the target's next text completes it.
func (o *Output) JoinSurrogates(to Target, v payload.Value) string {
	text := v.Text()
	if !o.maySplitPair(text) || text == "" {
		return text
	}
	var written string
	if v.IsString() {
		written = v.Written()
	}

	if h, held := o.halves[to.id()]; held {
		o.DropHalf(to)
		pair := string(utf16.DecodeRune(h.high, codeUnit(written[:min(escapeSize, len(written))])))
		if pair != Replacement {
			text = text[len(Replacement):]
		}
		text = pair + text
	}
	last := codeUnit(written[max(len(written)-escapeSize, 0):])
	if rest, lone := strings.CutSuffix(text, Replacement); lone && 0xd800 <= last && last < 0xdc00 {
		Track(o, &o.halves, to.id(), half{to, last})
		return rest
	}
	return text
}

// codeUnit returns what a \u escape stands for, or 0.
func codeUnit(escape string) rune {
	digits, ok := strings.CutPrefix(escape, `\u`)
	if !ok {
		return 0
	}
	unit, _ := strconv.ParseUint(digits, 16, 16)
	return rune(unit)
}

// DropHalf gives up on the half that a target holds, and returns what stands for it.
func (o *Output) DropHalf(of Target) string {
	if _, held := o.halves[of.id()]; !held {
		return ""
	}
	delete(o.halves, of.id())
	o.Hold(-entrySize)
	return Replacement
}

// FlushSurrogates gives up on the halves still held when a response ends well.
// After a cut they are dropped, like any half of a character.
func (o *Output) FlushSurrogates() {
	if o.LastFinish.Class != stream.FinishComplete && (o.LastFinish.Class != 0 || !o.Ended) {
		return
	}
	for _, h := range o.halves {
		o.Write(&h.Target, Replacement)
		if o.LastFinish.Class != 0 { // Text after a finish would make it void.
			o.Finish(h.Choice, o.LastFinish)
		}
	}
}
