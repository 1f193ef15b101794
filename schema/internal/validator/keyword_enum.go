package validator

// enum, const and uniqueItems compare values by their canonical forms, so each comparison is
// one lookup. The strings of an enum are kept sorted instead, to judge a string by its start.

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"sort"
	"strconv"

	"github.com/jsondrip/jsondrip/internal/decimal"
	"github.com/jsondrip/jsondrip/partial"
)

// An enum is the values that both enum and const allow.
type enum struct {
	values  []any
	kinds   kinds
	strings []string        // sorted
	others  map[string]bool // by canonical form
}

// newEnum returns nil if a schema has neither keyword.
func newEnum(values, constant []any) *enum {
	switch {
	case len(constant) > 0 && values != nil:
		only := canonical(constant[0])
		values = slices.DeleteFunc(slices.Clone(values), func(v any) bool { return canonical(v) != only })
	case len(constant) > 0:
		values = constant
	case values == nil:
		return nil
	}
	e := &enum{values: values, others: map[string]bool{}}
	for _, v := range values {
		e.kinds |= 1 << kindOf(v)
		if text, ok := v.(string); ok {
			e.strings = append(e.strings, text)
		} else {
			e.others[canonical(v)] = true
		}
	}
	slices.Sort(e.strings)
	return e
}

// find reports whether some string starts with text, and whether one is text.
func (e *enum) find(text []byte) (prefix, whole bool) {
	i := sort.Search(len(e.strings), func(i int) bool { return e.strings[i] >= string(text) })
	if i == len(e.strings) || len(e.strings[i]) < len(text) || e.strings[i][:len(text)] != string(text) {
		return false, false
	}
	return true, len(e.strings[i]) == len(text)
}

// starts reports whether some string starts with text.
func (e *enum) starts(text []byte) bool {
	prefix, _ := e.find(text)
	return prefix
}

// canonical returns a text that two untyped values share exactly when JSON Schema
// holds them equal: 1.0 is 1, and the order of keys does not count.
func canonical(v any) string { return string(appendCanonical(nil, v)) }

// A canonicalValue is an untyped value along with its canonical form, so that the containers
// around it need not work that form out again.
type canonicalValue struct {
	value any
	form  string
}

// MarshalJSON implements json.Marshaler.
func (f canonicalValue) MarshalJSON() ([]byte, error) { return []byte(Encode(f.value)), nil }

// form returns the canonical form of the top value, which has closed.
func (e *evaluator) form() string {
	f := e.top()
	form := canonical(f.value)
	if _, known := f.value.(canonicalValue); !known && f.kind >= partial.Array {
		f.value = canonicalValue{f.value, form}
	}
	return form
}

// appendCanonical writes a digest in place of a long form. Otherwise the forms of nested
// values would copy the innermost once for each level.
func appendCanonical(dst []byte, v any) []byte {
	const longest = 2 * sha256.Size
	start := len(dst)
	dst = appendForm(dst, v)
	if len(dst)-start <= longest {
		return dst
	}
	digest := sha256.Sum256(dst[start:])
	return append(append(dst[:start], '#'), digest[:]...)
}

func appendForm(dst []byte, v any) []byte {
	switch v := v.(type) {
	case canonicalValue:
		return append(dst, v.form...)
	case map[string]any:
		dst = append(dst, '{')
		for _, key := range sortedKeys(v) {
			dst = appendCanonical(appendCanonical(dst, key), v[key])
		}
		return append(dst, '}')
	case []any:
		dst = append(dst, '[')
		for _, element := range v {
			dst = appendCanonical(dst, element)
		}
		return append(dst, ']')
	case string:
		return append(append(strconv.AppendInt(dst, int64(len(v)), 10), '"'), v...)
	case json.Number:
		return append(append(dst, decimal.Canonical(string(v))...), ',')
	case bool:
		return strconv.AppendBool(dst, v)
	}
	return append(dst, "null"...)
}
