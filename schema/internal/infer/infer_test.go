package infer_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/infer"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
}

type page[T any] struct {
	Items []T `json:"items"`
}

type 地址 struct {
	City *string `json:"city"`
}

type stamped struct {
	At *time.Time `json:"at,omitempty"`
}

type everything struct {
	stamped
	Name    string                `json:"name,omitempty"`
	Level   *string               `json:"level,omitempty" jsonschema:"enum=low,enum=high"`
	Tagged  *int                  `json:"tagged,omitempty" jsonschema:"nullable"`
	Parent  *everything           `json:"parent,omitempty"`
	Scores  []*float64            `json:"scores,omitempty"`
	Homes   map[string]*地址        `json:"homes,omitempty"`
	ByID    map[int]*bool         `json:"by_id,omitempty"`
	Count   uint                  `json:"count,omitempty"`
	Quoted  int                   `json:"quoted,omitempty,string"`
	Exact   json.Number           `json:"exact,omitempty"`
	Big     *big.Int              `json:"big,omitempty"`
	Address net.IP                `json:"address,omitempty"`
	Raw     json.RawMessage       `json:"raw,omitempty"`
	Value   partial.Value         `json:"value,omitzero"`
	Ints    page[int]             `json:"ints,omitzero"`
	Times   page[time.Weekday]    `json:"days,omitzero"`
	Lines   page[schematest.Line] `json:"lines,omitzero"`
	Hidden  int                   `json:"-"`
}

func TestForAgreesWithTheDecoder(t *testing.T) {
	s := schematest.For[*everything](t)
	for text, want := range map[string]string{
		`{"at": null, "level": null, "tagged": null, "parent": null, "scores": [1.5, null]}`:                "",
		`{"at": "2025-01-31T09:30:00Z", "parent": {"parent": {"level": "low"}}, "quoted": "7"}`:             "",
		`{"homes": {"a": null, "b": {"city": null}}, "by_id": {"-1": null}}`:                                "",
		`{"exact": 1.10, "big": 123456789012345678901234567890, "address": "::1", "raw": [1], "value": {}}`: "",
		`{"ints": {"items": [1]}, "days": {"items": [2]}, "lines": {"items": [{"name": "a", "count": 1}]}}`: "",

		`{"name": null}`:              "/name: must be a string, not null",
		`{"level": "mid"}`:            `/level: must be "low", "high" or null, not "m…"`,
		`{"at": "today"}`:             `/at: must have the format date-time (as in 2025-01-31T09:30:00Z), which "today" does not`,
		`{"count": -1}`:               "/count: must be at least 0, not -1",
		`{"homes": {"a": {}}}`:        "/homes/a/city: is required, but missing",
		`{"lines": {"items": [1]}}`:   "/lines/items/0: must be an object, not a number",
		`{"parent": {"name": false}}`: "/parent/name: must be a string, not a boolean",
	} {
		_, err := partial.Parse[everything](text, partial.Validate(s))
		if got := append(schematest.Problems(err), "")[0]; got != want || (err == nil) != (want == "") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestForRefusesWhatJSONCannotHold(t *testing.T) {
	_, channel := schema.For[struct{ C chan int }]()
	_, reader := schema.For[[]io.Reader]()
	_, keys := schema.For[map[float64]int]()
	for want, got := range map[string]error{
		"no schema for struct { C chan int }: unsupported type chan int":                                                    channel,
		"no schema for []io.Reader: JSON cannot fill the interface io.Reader; declare its cases with partial.RegisterUnion": reader,
		"no schema for map[float64]int: unsupported type of key in map[float64]int":                                         keys,
	} {
		if got == nil || got.Error() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

// A price is like decimal.Decimal: it is written as a string, and read from a number too.
type price struct{ digits json.Number }

func (p price) MarshalJSON() ([]byte, error) {
	number, _ := json.Marshal(p.digits)
	return json.Marshal(string(number))
}

func (p *price) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &p.digits) }

type day struct{ time.Time }

func (d day) MarshalJSON() ([]byte, error) { return json.Marshal(d.Format(time.DateOnly)) }

func (d *day) UnmarshalJSON(data []byte) (err error) {
	d.Time, err = time.Parse(`"2006-01-02"`, string(data))
	return err
}

// A dueDay writes the whole time, by the method that it embeds, and reads only a date.
type dueDay struct{ time.Time }

func (d *dueDay) UnmarshalJSON(data []byte) error { return (*day)(d).UnmarshalJSON(data) }

type germanDay time.Time

func (d *germanDay) UnmarshalJSON(data []byte) error {
	parsed, err := time.Parse(`"02.01.2006"`, string(data))
	*d = germanDay(parsed)
	return err
}

type level uint8

const high level = 1

var levels = []string{`"low"`, `"high"`}

func (l level) MarshalJSON() ([]byte, error) { return []byte(levels[l]), nil }

func (l *level) UnmarshalJSON(data []byte) error {
	if !slices.Contains(levels, string(data)) {
		return errors.New("no such level")
	}
	*l = level(slices.Index(levels, string(data)))
	return nil
}

// A size decodes itself only to check what it gets.
type size struct {
	Width int `json:"width"`
}

func (s *size) UnmarshalJSON(data []byte) error {
	type plain size
	if err := json.Unmarshal(data, (*plain)(s)); err != nil || s.Width > 0 {
		return err
	}
	return errors.New("no width")
}

// A sorted has both methods, and neither changes its form.
type sorted struct{ Values []int }

func (s sorted) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct{ Values []int }{slices.Sorted(slices.Values(s.Values))})
}

func (s *sorted) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, (*struct{ Values []int })(s))
}

// An event reads its time from a number, which its fields do not show.
type event struct{ At time.Time }

func (e *event) UnmarshalJSON(data []byte) error {
	var seconds struct{ At int64 }
	err := json.Unmarshal(data, &seconds)
	e.At = time.Unix(seconds.At, 0)
	return err
}

type optional[T any] struct {
	Value T
	Set   bool
}

func (o *optional[T]) UnmarshalJSON(data []byte) error {
	o.Set = true
	return json.Unmarshal(data, &o.Value)
}

type colour string

func (colour) JSONSchema() *jsonschema.Schema { return &jsonschema.Schema{Enum: []any{"red"}} }

type names []string

func (names) JSONSchemaExtend(s *jsonschema.Schema) { s.UniqueItems = true }

func TestWhatAFieldIsAskedFor(t *testing.T) {
	for _, test := range []struct {
		value     any
		tag, want string // the schema of the field, or the end of the error
	}{
		{price{}, "", `{"type":"string","examples":["0"]}`},
		{dueDay{}, "", `{"type":"string","examples":["2025-01-31"]}`},
		{germanDay{}, "example=31.01.2025", `{"type":"string","examples":["31.01.2025"]}`},
		{high, "enum=low,high", `{"type":"string","enum":["low","high"],"examples":["low"]}`},
		{big.Int{}, "minimum=1", `{"type":"integer","minimum":1}`},
		{json.RawMessage{}, "", `true`},
		{json.RawMessage{}, "type=string", `{"type":"string"}`},
		{size{}, "", `{"$ref":"#/$defs/size"}`},
		{sorted{}, "", `{"$ref":"#/$defs/sorted"}`},
		{event{}, "", `true`},
		{optional[schematest.Line]{}, "", `{"$ref":"#/$defs/Line"}`},
		{optional[[]int]{}, "minItems=1", `{"items":{"type":"integer"},"type":"array","minItems":1}`},
		{optional[map[string]int]{}, "", `{"additionalProperties":{"type":"integer"},"type":"object"}`},
		{json.RawMessage{}, "enum=on,off", `{"type":"string","enum":["on","off"]}`},
		{url.URL{}, "", `{"$ref":"#/$defs/URL"}`},
		{colour(""), "", `{"$ref":"#/$defs/colour"}`},
		{names{}, "minItems=1", `{"items":{"type":"string"},"type":"array","minItems":1,"uniqueItems":true}`},
		{int8(0), "maximum=9", `{"type":"integer","maximum":9,"minimum":-128}`},

		{"", "pattern=^[0-9]{3,5}$,maxLength=5", `{"type":"string","maxLength":5,"pattern":"^[0-9]{3,5}$"}`},
		{"", "enum=a,b, c,default=b", `{"type":"string","enum":["a","b","c"],"default":"b"}`},
		{"", `enum=a\,b,enum=c`, `{"type":"string","enum":["a,b","c"]}`},
		{0, "enum=1,2", `{"type":"integer","enum":[1,2]}`},
		{"", "description=City, such as 苏州, or n=1,minLength=1", `{"type":"string","minLength":1,"description":"City, such as 苏州, or n=1"}`},
		{"", "the city, in full", `{"type":"string","description":"the city, in full"}`},
		{[]string{}, "pattern=^(?=a),uniqueItems,default=a,b", `{"items":{"type":"string","pattern":"^(?=a)"},"type":"array","uniqueItems":true,"default":["a","b"]}`},
		{[]*string{}, "enum=a", `{"items":{"anyOf":[{"type":"string","enum":["a"]},{"type":"null"}]},"type":"array"}`},
		{"", "enum=a,enum=b,required", `{"type":"string","enum":["a","b"]}`},

		{"", "enum=a,required", `{"type":"string","enum":["a"]}`},
		{"", "enum=a,b,required", "required may be a flag or a value of the enum; put the flag first, or write enum=required"},
		{0, "minimun=1", "minimun is no keyword"},
		{0, "maximum=1,000", `"000" follows maximum, which takes one value`},
		{0, "enum=1,two", `enum must be a number, not "two"`},
		{"", "minimum=1", "minimum has no effect on the type string"},
		{[][]string{}, "enum=a", "enum has no effect on the type array"},
		{map[string]int{}, "minItems=1", "minItems has no effect on the type object"},
		{[]time.Time{}, "format=date", "a time.Time is decoded only from the format date-time"},
		{time.Minute, "type=string", "time.Duration is decoded only from the type integer, not string"},
		{url.URL{}, "type=string", "url.URL is decoded only from the type object, not string"},
		{"", "maxLength=-1", `maxLength must be a count, not "-1"`},
	} {
		tag := reflect.StructTag(fmt.Sprintf(`json:"v" jsonschema:%q`, test.tag))
		result, err := infer.Type(reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeOf(test.value), Tag: tag}}), "")
		got := fmt.Sprint(err)
		if err == nil {
			got = schematest.Value(t, result.Asked).Get("/properties/v").String()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%T with %s:\n got %s\nwant %s", test.value, test.tag, got, test.want)
		}
	}
}

func TestForTakesWhatTheDecoderDoes(t *testing.T) {
	type Item struct {
		Name  string
		Price price                     `json:"price,omitzero"`
		Tags  []string                  `json:"tags" jsonschema:"maxItems=1"`
		Line  optional[schematest.Line] `json:"line,omitzero"`
		Sizes []size                    `json:"sizes,omitempty"`
	}
	closed, lax := schematest.For[Item](t), schematest.For[Item](t, schema.IgnoreUnknownKeys())
	for _, test := range []struct {
		schema     *schema.Schema
		text, want string
	}{
		{closed, `{"name": "tea", "price": 1.50, "tags": null, "sizes": [{"width": 1}]}`, ""},
		{closed, `{"name": "", "tags": [], "sizes": [{"width": 1, "depth": 1}]}`, "/sizes/0/depth: is not an allowed key"},
		{closed, `{"name": "", "tags": [], "line": null}`, ""},
		{closed, `{"name": "", "tags": [], "line": {"name": "", "count": 0}}`, "/line/count: must be at least 1"},
		{lax, `{"name": "", "TAGS": ["a", "b"]}`, "/TAGS: must have at most 1 item"},
		{closed, `{"NAME": 1, "tags": []}`, "/NAME: must be a string, not a number"},
		{closed, `{"name": "", "tags": 1}`, "/tags: must be an array, not a number"},
		{closed, `{"name": "", "tags": [], "note": 1}`, "/note: is not an allowed key"},
		{lax, `{"name": "", "tags": [], "note": {"a": 1}}`, ""},
		{lax, `{"note": 1, "tags": []}`, "/Name: is required, but missing"},
	} {
		_, err := partial.Parse[Item](test.text, partial.Validate(test.schema))
		if got := strings.Join(schematest.Problems(err), "; "); !strings.HasPrefix(got, test.want) || (err == nil) != (test.want == "") {
			t.Errorf("%s: got %v, want %q", test.text, err, test.want)
		}
	}
	if asked, _ := lax.MarshalJSON(); !strings.Contains(string(asked), `"additionalProperties":false`) || strings.Contains(string(asked), "null") {
		t.Errorf("the model is asked for %s", asked)
	}
}

type (
	figure interface{ isFigure() }
	circle struct {
		Radius float64 `json:"radius"`
	}
	group struct {
		Parts []figure `json:"parts"`
		Kind  string   `json:"kind,omitempty"`
	}
)

func (circle) isFigure() {}

func (*group) isFigure() {}

func TestForAUnion(t *testing.T) {
	partial.RegisterUnion("kind", map[string]figure{"circle": circle{}, "group": &group{}})
	s := schematest.For[figure](t)
	got, err := partial.Parse[figure](`{"parts": [{"radius": 1, "kind": "circle"}], "kind": "group"}`, partial.Validate(s))
	if want := figure(&group{[]figure{circle{1}}, "group"}); err != nil || !cmp.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	schematest.CheckFailsAt(t, s, `{"kind": "group", "parts": [{"kind": "s|tar"}]}`, `/parts/0/kind: must be "circle" or "group", not "s…"`)
	schematest.CheckFailsAt(t, s, `{"kind": "circle"}|`, "/radius: is required, but missing")

	const tagFirst = `{"properties":{"kind":{"type":"string","const":"group"},"parts":`
	if sent := schematest.Request(t, schematest.For[page[figure]](t), schema.OpenAIChat).String(); !strings.Contains(sent, tagFirst) {
		t.Errorf("got %s", sent)
	}
}

func TestAFieldForTheTagOfAUnion(t *testing.T) {
	type (
		named    any
		numbered any
		byName   struct{ Kind, Text string }
		byNumber struct{ Kind int }
	)
	partial.RegisterUnion("kind", map[string]named{"note": byName{}})
	got, err := partial.Parse[named](`{"kind": "note", "text": "a"}`, partial.Validate(schematest.For[named](t)))
	if want := (byName{"note", "a"}); err != nil || got != want {
		t.Errorf("got %v, %v", got, err)
	}

	partial.RegisterUnion("kind", map[string]numbered{"note": byNumber{}})
	if _, err := schema.For[numbered](); !strings.Contains(fmt.Sprint(err), `cannot hold the tag "note"`) {
		t.Errorf("got %v", err)
	}
}
