package validator

// The evaluator reads only tokens. This file turns a value back into tokens, so that a whole
// value, a default and the JSON in a string are all checked by the same code as a stream.

import (
	"errors"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// Read reads a text that is exactly one JSON value.
func Read(text string, opts ...partial.Option) (partial.Value, error) {
	docs, err := partial.Documents(text, append(opts, partial.Strict(), partial.Validate(anything))...)
	if err != nil {
		return partial.Value{}, err
	}
	if len(docs) > 1 {
		return partial.Value{}, errors.New("the text holds more than one JSON value")
	}
	return docs[0].Value, nil
}

// anything is a schema that takes every document. It turns on the parser's limit on numbers.
var anything = engine.NewSchema(0, func() engine.Checker { return passAll{} })

type passAll struct{}

func (passAll) Pass([]lexer.Token) int { return 0 }

func (passAll) Held() int { return 0 }

func (passAll) Check(doc engine.Draft, t *lexer.Token) error { return doc.Add(t) }

// replay calls emit with the tokens of a value, as far as it has arrived.
func replay(v partial.Value, emit func(*lexer.Token)) {
	s := replayer{emit: emit}
	s.value(v, v.State("") == partial.Open)
}

// A replayer uses one token and one buffer for all that it emits.
type replayer struct {
	emit   func(*lexer.Token)
	token  lexer.Token
	buffer []byte
}

func (s *replayer) send(kind lexer.Kind, text string) {
	s.buffer = append(s.buffer[:0], text...)
	s.token = lexer.Token{Kind: kind, Text: s.buffer}
	s.emit(&s.token)
}

func (s *replayer) value(v partial.Value, open bool) {
	switch kind := v.Kind(); {
	case kind == partial.Object || kind == partial.Array:
		s.container(v, open)
	case kind == partial.String && open:
		s.send(lexer.StringPiece, v.Text())
	case kind == partial.String:
		s.send(lexer.String, v.Text())
	case kind == partial.Number:
		s.send(lexer.Number, string(v.Number()))
	case kind == partial.Null:
		s.send(lexer.Null, "")
	case kind == partial.Bool && v.Bool():
		s.send(lexer.True, "")
	case kind == partial.Bool:
		s.send(lexer.False, "")
	}
}

func (s *replayer) container(v partial.Value, open bool) {
	var openChild partial.Value
	if open && v.Last().State("") == partial.Open {
		openChild = v.Last()
	}
	closer := lexer.ArrayEnd
	if v.Kind() == partial.Object {
		closer = lexer.ObjectEnd
		s.send(lexer.ObjectStart, "")
		for key, member := range v.Members() {
			s.send(lexer.Key, key)
			s.value(member, member == openChild)
		}
	} else {
		s.send(lexer.ArrayStart, "")
		for _, element := range v.Elements() {
			s.value(element, element == openChild)
		}
	}
	if !open {
		s.send(closer, "")
	}
}

// kindStartedBy returns the kind of scalar that starts with this byte, or 0 if none does.
func kindStartedBy(first byte) partial.Kind {
	switch {
	case first|0x20 == 't' || first|0x20 == 'f':
		return partial.Bool
	case first|0x20 == 'n':
		return partial.Null
	case '0' <= first && first <= '9' || first == '-' || first == '+' || first == '.':
		return partial.Number
	}
	return 0
}

// startsValue reports whether a token, between the elements of an array, starts the next.
func startsValue(t *lexer.Token) bool {
	return kindOfToken[t.Kind] != 0 || t.Kind == lexer.Scalar && kindStartedBy(t.Text[0]) != 0
}

func isString(t *lexer.Token) bool { return t.Kind == lexer.String || t.Kind == lexer.StringPiece }
