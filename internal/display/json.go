package display

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// verbatim holds the ASCII characters that a JSON string can show as they are.
var verbatim = func() (set [256]bool) {
	for c := ' '; c <= '~'; c++ {
		set[c] = c != '"' && c != '\\'
	}
	return set
}()

// allVerbatim reports whether all eight bytes of a word are in that set. Each term sets the
// high bit of some byte if the word has one that is not.
func allVerbatim(word uint64) bool {
	const each = 0x0101010101010101
	control, beyondTilde := word-each*' ', word+each|word
	quote, backslash := word^each*'"'-each, word^each*'\\'-each
	return (control|beyondTilde|quote|backslash)&(each*0x80) == 0
}

// AppendJSON appends s as a JSON string in which each [Unsafe] character is
// escaped. Invalid UTF-8 becomes U+FFFD.
func AppendJSON(dst []byte, s string) []byte {
	start := len(dst)
	dst = slices.Grow(dst, len(s)+2)[:start+len(s)+2]
	dst[start], dst[len(dst)-1] = '"', '"'
	content, le := dst[start+1:][:len(s)], binary.LittleEndian

	// The last word, or half of one, overlaps the one before. So no loop over the remaining
	// bytes is needed, whose end the processor would have to guess.
	switch n := len(s); {
	case n >= 8:
		for i := 0; i < n; i += 8 {
			at := min(i, n-8)
			word := le.Uint64([]byte(s[at : at+8]))
			if !allVerbatim(word) {
				return appendRest(dst[:start+1+i], s[i:])
			}
			le.PutUint64(content[at:], word)
		}
	case n >= 4:
		first, last := le.Uint32([]byte(s[:4])), le.Uint32([]byte(s[n-4:]))
		if !allVerbatim(uint64(first)<<32 | uint64(last)) {
			return appendRest(dst[:start+1], s)
		}
		le.PutUint32(content, first)
		le.PutUint32(content[n-4:], last)
	default:
		for i := range n {
			if !verbatim[s[i]] {
				return appendRest(dst[:start+1], s)
			}
			content[i] = s[i]
		}
	}
	return dst
}

// appendRest finishes a string, the rest of which has a character that needs a look.
func appendRest(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	start := 0
	for i := 0; i < len(s); {
		for uint(i) < uint(len(s)) && verbatim[s[i]] {
			i++
		}
		if i >= len(s) {
			break
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if size > 1 && !Unsafe(r) {
			i += size
			continue
		}
		dst = append(dst, s[start:i]...)
		switch r {
		case '"', '\\':
			dst = append(dst, '\\', byte(r))
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\t':
			dst = append(dst, `\t`...)
		default:
			dst = append(dst, '\\', 'u', hex[r>>12], hex[r>>8&0xf], hex[r>>4&0xf], hex[r&0xf])
		}
		i += size
		start = i
	}
	return append(append(dst, s[start:]...), '"')
}
