package sse

// A server that counts in UTF-16 can end one payload with \ud83d and start the next with
// \ude00. This file holds the first half back until the second comes, so no character is lost.

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/jsondrip/jsondrip/stream"
)

// replacement is what the lexer makes of half a surrogate pair.
const replacement = "\uFFFD"

const escapeSize = len(`\uXXXX`)

// A half is a high surrogate that waits for its target's next text.
type half struct {
	strand
	high rune
}

// A strandID tells apart the parts of a response.
type strandID struct {
	kind         stream.PartKind
	choice, call int
}

func (s strand) id() strandID {
	if s.owner == nil {
		return strandID{s.kind, s.choice, 0}
	}
	return strandID{s.kind, s.choice, s.owner.call.Index}
}

// joined returns the text of a value, holding back half a surrogate pair at its
// end until the target's next text completes it.
func (o *output) joined(to strand, v value) string {
	text := v.text()
	if len(o.halves) == 0 && !strings.HasSuffix(text, replacement) || text == "" {
		return text
	}
	var written string
	if v.isString() {
		written = v.written()
	}

	if h, held := o.halves[to.id()]; held {
		o.dropHalf(to)
		pair := string(utf16.DecodeRune(h.high, codeUnit(written[:min(escapeSize, len(written))])))
		if pair != replacement {
			text = text[len(replacement):]
		}
		text = pair + text
	}
	last := codeUnit(written[max(len(written)-escapeSize, 0):])
	if rest, lone := strings.CutSuffix(text, replacement); lone && 0xd800 <= last && last < 0xdc00 {
		track(o, &o.halves, to.id(), half{to, last})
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

// dropHalf gives up on the half that a target holds, and returns what stands for it.
func (o *output) dropHalf(of strand) string {
	if _, held := o.halves[of.id()]; !held {
		return ""
	}
	delete(o.halves, of.id())
	o.hold(-entrySize)
	return replacement
}

// flushSurrogates gives up on the halves still held when a response ends well.
// After a cut they are dropped, like any half of a character.
func (o *output) flushSurrogates() {
	if o.finish.Class != stream.FinishComplete && (o.finish.Class != 0 || !o.ended) {
		return
	}
	for _, h := range o.halves {
		o.write(h.strand, replacement)
		if o.finish.Class != 0 { // Text after a finish would make it void.
			o.stop(h.choice, o.finish)
		}
	}
}
