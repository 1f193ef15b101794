package fuzz_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// The types that FuzzTyped decodes into. Every Go array in them has two elements.

type scalars struct {
	Bool    bool
	Int     int
	Int8    int8
	Uint8   uint8
	Uint64  uint64
	Float32 float32
	Float64 float64
	Name    string `json:"name,omitempty"`
	Kelvin  string `json:"kind"`
	Chinese string `json:"城市"`
	Upper   int    `json:"ID"`
	Lower   int    `json:"id"`
	Skipped int    `json:"-"`
	Dollar  int    `json:"$a-b"`
	Pointer **int
	Number  json.Number
	Any     any
	Channel chan int
	Error   error
}

type quoted struct {
	Bool    bool        `json:",string"`
	Int     int         `json:",string"`
	Uint8   uint8       `json:",string"`
	Float   float64     `json:",string"`
	String  string      `json:",string"`
	Pointer *int        `json:"p,omitempty,string"`
	Number  json.Number `json:",string"`
	Word    word        `json:",string"`
	Length  length      `json:",string"`
}

type collections struct {
	Strings  []string
	Matrix   [][]int8
	Pair     [2]any
	Pairs    [2][2]string
	Bytes    []byte
	ByteList [2]byte
	Pointers []*scalars
	ByName   map[string]scalars
	ByInt    map[int8]string
	ByUint   map[uint]*[]any
	ByWord   map[word]map[string]any
	ByBool   map[bool]int
}

type custom struct {
	Raw      json.RawMessage
	RawPtr   *json.RawMessage
	Raws     map[string]json.RawMessage
	Time     time.Time
	Times    []*time.Time
	Word     word
	WordPtr  *word
	Length   length
	Lengths  []length
	Promoted moment
}

type tree struct {
	Label    string
	Next     *tree
	Children []tree
	Named    map[string]*tree
}

// In embedding, Shadowed hides Left's; the two Ties hide each other; and of the
// two Tagged, the one with a tag wins.
type embedding struct {
	Left
	*Right
	hidden
	Named    `json:"named"`
	Shadowed string
}

type (
	Left struct {
		Shadowed, Tie, Tagged int
		Deep
	}
	Right struct {
		Tie   int
		Other []string `json:"Tagged"`
		Own   map[string]int
	}
	Deep   struct{ Own, Depth string }
	Named  struct{ Inner any }
	hidden struct{ Visible []int }
)

type moment struct{ time.Time }

// A word has an UnmarshalText that folds case, and can fail.
type word string

func (w *word) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		return errors.New("an empty word")
	}
	*w = word(strings.ToLower(string(text)))
	return nil
}

// A length has an UnmarshalJSON that counts tokens, so it shows when it is called
// on null, twice, or on half of a value.
type length int

func (l *length) UnmarshalJSON(data []byte) error {
	for decoder := decoderOf(string(data)); ; *l++ {
		if _, err := decoder.Token(); err != nil {
			return nil
		}
	}
}

// fromType marks an input as a recipe for JSON that nearly fits a Go type.
const fromType = "\xfd"

var scalarTexts = []string{
	"", "a", "A", "true", "null", "nul", "7", "07", "+7", "-7", " 7", "7 ", "0", "-0", "300", "1.5", "1e2", ".5", "0x1p2", "1_0", "-Inf", "NaN",
	`"a"`, `"7"`, `"a`, `"\u00e9"`, `"\'"`, "[]", "aGk=", "aGk", "aG\nk=", "2026-01-02T03:04:05Z", "2026-01-02T03:04:05.5+08:00", "春天",
}

func (d *dice) valueFor(t reflect.Type, depth int) string {
	switch stray := d.roll(16); {
	case stray == 15 || depth == 0:
		return "null"
	case stray == 14 || t.Kind() == reflect.Interface || t == reflect.TypeFor[json.RawMessage]():
		return d.value(2)
	case stray == 13 || t.Kind() == reflect.String || t == reflect.TypeFor[[]byte]() || t == reflect.TypeFor[time.Time]():
		return quote(pick(d, scalarTexts...))
	}
	switch t.Kind() {
	case reflect.Pointer:
		return d.valueFor(t.Elem(), depth)
	case reflect.Bool:
		return pick(d, "true", "false")
	case reflect.Slice, reflect.Array:
		return d.list("[%s]", func() string { return d.valueFor(t.Elem(), depth-1) })
	case reflect.Map:
		return d.list("{%s}", func() string { return quote(pick(d, scalarTexts...)) + ":" + d.valueFor(t.Elem(), depth-1) })
	case reflect.Struct:
		return d.list("{%s}", func() string { return d.memberFor(pick(d, reflect.VisibleFields(t)...), depth) })
	}
	return pick(d, numbers...)
}

func (d *dice) memberFor(field reflect.StructField, depth int) string {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	name = cmp.Or(name, field.Name)
	// The Kelvin sign and the long s fold to k and s.
	name = pick(d, name, name, strings.ToLower(name), strings.ToUpper(name), strings.NewReplacer("k", "\u212a", "s", "\u017f").Replace(name))
	if strings.HasSuffix(options, "string") {
		field.Type = reflect.TypeFor[string]()
	}
	return quote(name) + ": " + d.valueFor(field.Type, depth-1)
}

func (d *dice) list(format string, item func() string) string {
	items := make([]string, d.roll(4))
	for i := range items {
		items[i] = item()
	}
	return fmt.Sprintf(format, strings.Join(items, ", "))
}
