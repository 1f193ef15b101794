package streamtest

// This file writes the values of a call's arguments, for the syntaxes that do not use JSON.

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
)

// members yields the keys of a JSON object in order, each with the JSON of its value.
func members(object string) iter.Seq2[string, string] {
	if !json.Valid([]byte(object)) || !strings.HasPrefix(strings.TrimSpace(object), "{") {
		panic("streamtest: this syntax needs arguments that are a JSON object, and got " + object)
	}
	return func(yield func(key, value string) bool) {
		// The text is valid, so the decoder gives no error.
		decoder := json.NewDecoder(strings.NewReader(object))
		_, _ = decoder.Token()
		for decoder.More() {
			var value json.RawMessage
			key, _ := decoder.Token()
			_ = decoder.Decode(&value)
			if !yield(key.(string), string(value)) {
				return
			}
		}
	}
}

// rawValue returns the content of a JSON string, and any other value as it is.
func rawValue(value string) string {
	if value[0] == '"' {
		_ = json.Unmarshal([]byte(value), &value) // It comes from members, so it is valid.
	}
	return value
}

// literals is one way to write JSON's values.
type literals struct {
	key, text func(string) string
	comma     string
	words     map[string]string // for true, false and null, where they differ
}

var pythonLiterals = literals{
	key: func(key string) string { return pythonString(key) + ": " }, text: pythonString, comma: ", ",
	words: map[string]string{"true": "True", "false": "False", "null": "None"},
}

func (l literals) write(value string) string {
	switch value[0] {
	case '"':
		return l.text(rawValue(value))
	case '{':
		return l.object(value)
	case '[':
		var elements []json.RawMessage
		_ = json.Unmarshal([]byte(value), &elements) // It comes from members, so it is valid.
		var written []string
		for _, element := range elements {
			written = append(written, l.write(string(element)))
		}
		return "[" + strings.Join(written, l.comma) + "]"
	}
	return cmp.Or(l.words[value], value)
}

func (l literals) object(object string) string {
	var written []string
	for key, value := range members(object) {
		written = append(written, l.key(key)+l.write(value))
	}
	return "{" + strings.Join(written, l.comma) + "}"
}

// pythonString returns a text as a string of Python's, in single quotes.
func pythonString(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\'' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r < ' ':
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return "'" + b.String() + "'"
}
