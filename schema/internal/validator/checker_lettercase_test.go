package validator_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
	"github.com/jsondrip/jsondrip/stream"
)

// The key "desk" has two letters with a third case: the long s and the Kelvin sign.
type (
	taggedSeat struct {
		Desk   string `json:"desk,omitempty" jsonschema:"enum=front"`
		Secret string `json:"secret,omitempty" jsonschema:"-"`
	}
	untaggedSeat struct {
		Desk   string `json:",omitempty" jsonschema:"enum=front"`
		Secret string `json:",omitempty" jsonschema:"-"`
	}
	twinSeat struct {
		Desk  string `json:"desk,omitempty" jsonschema:"enum=front"`
		Other string `json:"DESK,omitempty" jsonschema:"enum=back"`
		Free  string `json:"Desk,omitempty"`
	}
	selfDecodingSeat taggedSeat
)

func (s *selfDecodingSeat) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, (*taggedSeat)(s))
}

// A seat gives the fields that must never hold the word "forbidden".
type seat interface{ guarded() string }

func (s taggedSeat) guarded() string { return s.Desk + s.Secret }

func (s untaggedSeat) guarded() string { return s.Desk + s.Secret }

func (s twinSeat) guarded() string { return s.Desk + s.Other }

func (s selfDecodingSeat) guarded() string { return s.Desk + s.Secret }

type office[S seat] struct {
	Seats []S `json:"seats"`
}

// officeOf returns the schema of an office whose seats have this schema.
func officeOf(seat string) string {
	return `{"properties": {"seats": {"items": ` + seat + `}}, "$defs": {"s": {"$dynamicAnchor": "s", ` + seatKeywords + `}}}`
}

const seatKeywords = `"properties": {"desk": {"enum": ["front"]}, "secret": false}`

var rawSeats = []string{
	`{` + seatKeywords + `}`,
	`{"allOf": [{"type": "object"}, {"$ref": "#/$defs/s"}], "maxProperties": 9}`,
	`{"anyOf": [{"type": "null"}, {"$ref": "#/$defs/s"}]}`,
	`{"patternProperties": {"^(desk|secret)$": {"enum": ["front"]}}}`,
	`{"propertyNames": {"not": {"enum": ["desk", "secret"]}}}`,
	`{"propertyNames": {"pattern": "^(?!desk$|secret$)"}}`,
	`{"$dynamicRef": "#s"}`,
	`{"not": {"anyOf": [{"required": ["secret"]}, {"required": ["desk"], "properties": {"desk": {"const": "forbidden"}}}]}}`,
}

// anyCase gives each letter of a word a random one of its cases.
func anyCase(g schematest.Generator, word string) string {
	switch g.UpTo(3) {
	case 0:
		return word
	case 1:
		return strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Map(func(r rune) rune {
		for range g.UpTo(2) {
			r = unicode.SimpleFold(r)
		}
		return r
	}, word)
}

// seatsOf returns every seat that any typed call shows for a text, whatever its verdict.
func seatsOf[S seat](text string, opts ...partial.Option) []S {
	open := func() *stream.Stream {
		var all []stream.Option
		for _, opt := range opts {
			all = append(all, opt)
		}
		return stream.New(stream.FromText(iotest.OneByteReader(strings.NewReader(text))), all...)
	}
	parsed, _ := partial.Parse[office[S]](text, opts...)
	decoded, _ := stream.Decode[office[S]](open())
	elements, _ := schematest.Each[S](open(), "/seats/*")
	seats := slices.Concat(parsed.Seats, decoded.Seats, elements)
	var grown office[S]
	for range stream.Into(open(), &grown) { //nolint:errcheck // What was shown counts, whatever the verdict.
		seats = append(seats, grown.Seats...)
	}
	return seats
}

func checkNoForbiddenValue[S seat](t *testing.T, raw []string) {
	var schemas []*schema.Schema
	for _, opts := range [][]schema.Option{nil, {schema.IgnoreUnknownKeys()}, {schema.Coerce(), schema.IgnoreUnknownKeys()}} {
		schemas = append(schemas, schematest.For[office[S]](t, opts...))
		for _, text := range raw {
			schemas = append(schemas, schematest.Compile(t, officeOf(text), opts...))
		}
	}
	filled := 0
	rapid.Check(t, func(t *rapid.T) {
		g := schematest.Generator{T: t}
		keys := []string{anyCase(g, "desk"), anyCase(g, g.Pick("desk", "secret"))}[g.UpTo(1):]
		text := `{"` + g.Pick("seats", "seats", anyCase(g, "seats")) + `":[` + schematest.Object(keys, func() string { return g.Pick(`"forbidden"`, `"front"`) }) + `]}`
		opts := []partial.Option{partial.AllowDuplicateKeys()}[g.UpTo(1):]
		for i, s := range schemas {
			for _, got := range seatsOf[S](text, append(opts, partial.Validate(s))...) {
				if strings.Contains(got.guarded(), "forbidden") && !waitsForTheEnd(raw, i, text) {
					t.Fatalf("%s under schema %d gave %+v", text, i, got)
				}
				filled += strings.Count(got.guarded(), "front")
			}
		}
	})
	if filled == 0 {
		t.Error("no allowed value reached its field")
	}
}

// waitsForTheEnd reports whether schema i judges a key that it spells exactly only when its
// object or the document closes. Until then a growing value shows that key's value.
func waitsForTheEnd(raw []string, i int, text string) bool {
	n := i%(len(raw)+1) - 1
	isLate := n >= 0 && (strings.Contains(raw[n], "$dynamicRef") || strings.HasPrefix(raw[n], `{"not"`))
	return isLate && strings.Contains(text, `"seats"`) && (strings.Contains(text, `"desk":"forbidden"`) || strings.Contains(text, `"secret":"forbidden"`))
}

func TestNoChangeOfCaseGetsAForbiddenValueIntoAStruct(t *testing.T) {
	t.Run("tagged", func(t *testing.T) { checkNoForbiddenValue[taggedSeat](t, rawSeats) })
	t.Run("untagged", func(t *testing.T) { checkNoForbiddenValue[untaggedSeat](t, rawSeats) })
	t.Run("self-decoding", func(t *testing.T) { checkNoForbiddenValue[selfDecodingSeat](t, rawSeats) })
	t.Run("names that differ only in case", func(t *testing.T) { checkNoForbiddenValue[twinSeat](t, nil) })
}

func TestKeysInAnotherCase(t *testing.T) {
	raw := schematest.Compile(t, `{"properties": {"desk": {"enum": ["front"]}}}`)
	both := schematest.Compile(t, `{"properties": {"desk": {"enum": ["front"]}, "DESK": {}}}`)
	patterned := schematest.Compile(t, `{"patternProperties": {"^desk$": {"enum": ["front"]}}}`)
	lax := schematest.For[taggedSeat](t, schema.IgnoreUnknownKeys())
	for _, test := range []struct {
		name   string
		schema *schema.Schema
		text   string
		want   taggedSeat // if it is zero, the text is invalid for the struct
	}{
		{"as the schema spells it", raw, `{"desk": "front"}`, taggedSeat{Desk: "front"}},
		{"unchecked", raw, `{"Desk": "back"}`, taggedSeat{}},
		{"a key that the schema does not mind", raw, `{"SECRET": "x"}`, taggedSeat{Secret: "x"}},
		{"checked as another property", both, `{"DESK": "back"}`, taggedSeat{}},
		{"one of two spellings", both, `{"desk": "front"}`, taggedSeat{Desk: "front"}},
		{"missed by a pattern", patterned, `{"Desk": "back"}`, taggedSeat{}},
		{"checked in any case", lax, `{"DESK": "front"}`, taggedSeat{Desk: "front"}},
		{"left out by For", lax, `{"desk": "front", "secret": "x"}`, taggedSeat{Desk: "front"}},
	} {
		got, err := partial.Parse[taggedSeat](test.text, partial.Validate(test.schema))
		if got != test.want || errors.Is(err, partial.ErrInvalid) != (test.want == taggedSeat{}) {
			t.Errorf("%s: got %+v, %v", test.name, got, err)
		}
		untyped, err := partial.Parse[map[string]any](test.text, partial.Validate(test.schema))
		if want := schematest.Value(t, test.text).Untyped(); err != nil || !cmp.Equal(any(untyped), want) {
			t.Errorf("%s, as a map: got %v, %v", test.name, untyped, err)
		}
	}
}

func TestRulesForKeysThatTheSchemaDoesNotName(t *testing.T) {
	type account struct {
		APIKey string
		Owner  string `json:"ownerName"`
	}
	for _, test := range []struct {
		schema, text string
		want         account // if it is zero, the text is invalid
	}{
		{`{"patternProperties": {"^apiKey$": false}}`, `{"APIKey": "x"}`, account{}},
		{`{"propertyNames": {"not": {"const": "apiKey"}}}`, `{"APIKey": "x"}`, account{}},
		{`{"propertyNames": {"not": {"const": "apiKey"}}}`, `{"ownerName": "x"}`, account{Owner: "x"}},
		{`{"propertyNames": {"pattern": "^[a-z]"}, "properties": {"apiKey": {}}}`, `{"apiKey": "x"}`, account{APIKey: "x"}},
		{`{"propertyNames": {"type": "string", "maxLength": 9}}`, `{"apikey": "x"}`, account{APIKey: "x"}},
	} {
		got, err := partial.Parse[account](test.text, partial.Validate(schematest.Compile(t, test.schema)))
		if got != test.want || errors.Is(err, partial.ErrInvalid) != (test.want == account{}) {
			t.Errorf("%s under %s: got %+v, %v", test.text, test.schema, got, err)
		}
	}
}

func TestCheckRefusesAKeyThatCouldFillAFieldUnchecked(t *testing.T) {
	raw := schematest.Compile(t, officeOf(rawSeats[1]))
	lax := schematest.For[taggedSeat](t, schema.IgnoreUnknownKeys())
	capitals := schematest.Compile(t, `{"propertyNames": {"pattern": "^[A-Z]+$"}}`)
	for _, test := range []struct {
		schema  *schema.Schema
		text    string
		refused bool
	}{
		{raw, `{"seats": [{"desk": "front", "Other": 1}]}`, false},
		{raw, `{"seats": [{"Desk": "back"}]}`, true},
		{raw, `{"Seats": [{"desk": "back"}]}`, true},
		{lax, `{"DESK": "front", "note": 1}`, false},
		{lax, `{"secret": "x"}`, true},
		{capitals, `{"PATH": "/bin"}`, false},
	} {
		if err := test.schema.Check(schematest.Value(t, test.text)); errors.Is(err, partial.ErrInvalid) != test.refused {
			t.Errorf("%s: got %v", test.text, err)
		}
	}
}

func TestAnOmittedFieldStillTakesTheTagOfAUnion(t *testing.T) {
	type (
		memo any
		note struct {
			Kind string `jsonschema:"-"`
		}
	)
	partial.RegisterUnion("kind", map[string]memo{"note": note{}})
	if got, err := partial.Parse[memo](`{"kind": "note"}`, partial.Validate(schematest.For[memo](t))); got != (note{"note"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
