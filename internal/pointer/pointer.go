// Package pointer spells the steps of a JSON Pointer (RFC 6901), such as /items/0/name.
package pointer

import "strings"

var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~0", "~", "~1", "/", "~2", "*")
)

// Escape returns the step that spells a key.
func Escape(key string) string {
	// Few keys need an escape, and these two searches cost less than the replacer does.
	if strings.IndexByte(key, '~') < 0 && strings.IndexByte(key, '/') < 0 {
		return key
	}
	return escaper.Replace(key)
}

// Unescape returns the key that a step spells. Beyond RFC 6901 it reads ~2 as a star,
// because a bare * in a pattern matches any key.
func Unescape(step string) string {
	if strings.IndexByte(step, '~') < 0 {
		return step
	}
	return unescaper.Replace(step)
}

// Append appends a slash and the step that spells a key.
func Append(path []byte, key string) []byte { return append(append(path, '/'), Escape(key)...) }
