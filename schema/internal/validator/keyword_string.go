package validator

// A string is checked while it grows, against maxLength and enum. Its other keywords wait for
// its end. Neither the verdict nor the message depends on how the string was split.

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

// grow adds a piece to the open string.
func (e *evaluator) grow(piece []byte) {
	if !e.top().readText {
		return
	}
	size, length := len(e.text), e.length
	e.text, e.length = append(e.text, piece...), length+countCharacters(piece)
	if e.length <= e.safeLength {
		return
	}
	if !e.explains {
		e.failsWhateverFollows(true)
		return
	}
	if !e.failsWhateverFollows(false) {
		return
	}
	// Each check must fail at its own character, or the message would depend on the split.
	e.text, e.length = e.text[:size], length
	for len(piece) > 0 && !e.stopped() {
		_, size := utf8.DecodeRune(piece)
		e.text, e.length, piece = append(e.text, piece[:size]...), e.length+1, piece[size:]
		e.failsWhateverFollows(true)
	}
}

// countCharacters is utf8.RuneCount for text that is known to be valid, so it decodes nothing.
func countCharacters(text []byte) (n int) {
	for _, c := range text {
		if utf8.RuneStart(c) {
			n++
		}
	}
	return n
}

// failsWhateverFollows reports whether some check that has not failed cannot take the string
// so far, however it goes on. If fail is set, it also fails those checks.
func (e *evaluator) failsWhateverFollows(fail bool) bool {
	found := false
	for i := e.top().checks; i < e.end(); i++ {
		n := e.checks[i].node
		if e.hasFailed(i) {
			continue
		}
		tooLong := n.MaxLength >= 0 && e.length > n.MaxLength
		// An evaluator that finds all problems waits for the end of the string, to quote all of it.
		if !tooLong && (n.enum == nil || e.findsAll && e.explains || n.enum.starts(e.text)) {
			continue
		}
		found = true
		if fail && tooLong {
			e.fail(i, e.here(), func() string { return "must have at most " + plural(n.MaxLength, "character") })
		} else if fail {
			e.notAllowed(i, "…")
		}
	}
	return found
}

// lastPiece adds the end of a string, and closes it.
func (e *evaluator) lastPiece(piece []byte) {
	if !e.begin(partial.String) {
		return
	}
	e.grow(piece)
	if e.stopped() {
		return
	}
	f := e.top()
	for i := f.checks; f.readText && i < e.end(); i++ {
		if e.checks[i].node.readText && !e.hasFailed(i) {
			e.closeString(i)
		}
	}
	if f.record {
		f.value = string(e.text)
	}
	e.close()
}

// closeString applies the keywords of the check i that need the whole string.
func (e *evaluator) closeString(i int32) {
	n := e.checks[i].node
	if n.enum != nil {
		if _, whole := n.enum.find(e.text); !whole {
			e.notAllowed(i, "")
		}
	}
	if length := e.length; length < n.MinLength {
		e.failCount(i, n.MinLength, "character", length)
	}
	if n.pattern != nil && !e.matches(n.pattern, e.text) {
		e.failText(i, string(e.text), func() string { return "must match the pattern " + n.pattern.String() })
	}
	if n.format == nil {
		return
	}
	if text := string(e.text); validate(n.format, text) != nil {
		e.failText(i, text, func() string {
			name := cmp.Or(n.Format, n.ContentMediaType, n.ContentEncoding)
			return "must have the format " + name + formatSamples[name]
		})
	}
}

func (e *evaluator) failText(i int32, text string, rule func() string) {
	e.failValue(i, rule, func() string { return fmt.Sprintf(", which %s does not", show(text)) })
}

// matches reports whether a pattern matches. It stops the evaluator if that takes too long.
func (e *evaluator) matches(p *pattern.Pattern, text []byte) bool {
	matched, err := p.Match(text, &e.budget)
	if err != nil {
		e.exceed(tooSlow(p))
	}
	return matched
}

func tooSlow(p *pattern.Pattern) *partial.LimitError {
	return &partial.LimitError{
		Limit: partial.Limit("time in seconds for the pattern " + show(p.String())), Max: int(pattern.Timeout.Seconds()),
	}
}

// formatSamples shows the formats whose names do not say how they are written.
var formatSamples = map[string]string{
	"date-time": " (as in 2025-01-31T09:30:00Z)",
	"date":      " (as in 2025-01-31)",
	"time":      " (as in 09:30:00Z)",
	"duration":  " (as in P1DT12H)",
}
