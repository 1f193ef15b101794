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
	i, content := 0, dst[start+1:][:len(s)]
	for ; i+8 <= len(s); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
		if !allVerbatim(word) {
			break
		}
		binary.LittleEndian.PutUint64(content[i:], word)
	}
	for ; i < len(s); i++ {
		if !verbatim[s[i]] {
			return appendRest(dst[:start+1+i], s[i:])
		}
		content[i] = s[i]
	}
	return dst
}

// appendRest finishes a string from its first character that needs a look.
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
