package validator_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
	"github.com/jsondrip/jsondrip/stream"
)

const echo = `{"type": "object", "properties": {"topic": "billing"}}`

func TestAnEchoedSchemaIsInvalid(t *testing.T) {
	for _, text := range []string{`{"properties": {"topic": {"type": "string"}}}`, `{"anyOf": [{"properties": {"topic": {}}}]}`} {
		s := schematest.Compile(t, text)
		if got, err := schematest.Read(s, echo, 1); got.Outcome != partial.Invalid || !errors.Is(s.Check(schematest.Value(t, echo)), partial.ErrInvalid) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestOneBadDocumentSparesTheOthers(t *testing.T) {
	s := schematest.Compile(t, `{"properties": {"n": {"type": "integer"}}}`, schema.Coerce())
	got, err := partial.ParseAll[map[string]int]("{\"n\": 1}\n{\"n\": [[\"x\"]]}\n{\"n\": \"2\", \"m\": oops}\n{\"n\": \"3\"}", partial.Validate(s))
	if want := []map[string]int{{"n": 1}, {"n": 3}}; !cmp.Equal(got, want) || err == nil {
		t.Errorf("got %v, %v; want %v and an error", got, err, want)
	}
}

func TestTheRestOfABadDocumentIsNeverShown(t *testing.T) {
	p := partial.NewParser(partial.Validate(schematest.Compile(t, ticket)))
	cursor := p.Cursor()
	_, _ = p.WriteString(`{"title": "a", "count": "x`)
	early := p.Err()
	_, _ = p.WriteString(`", team: 'unseen'}`)
	for event, ok := cursor.Next(); ok; event, ok = cursor.Next() {
		if strings.Contains(event.Value.String(), "unseen") || event.Kind == partial.Repaired {
			t.Errorf("an event of kind %v shows %v", event.Kind, event.Value)
		}
	}
	if err := p.Close(); !errors.Is(err, early) || len(schematest.Problems(early)) != 3 || p.Snapshot().String() != `{"title":"a"}` {
		t.Errorf("got %v and the snapshot %v; the early error is now %v", err, p.Snapshot(), early)
	}
}

func TestFailFastStopsAtTheFirstProblem(t *testing.T) {
	_, err := stream.Decode[partial.Value](schematest.Open(t, schematest.Compile(t, ticket), `{"count": "x", "team": "sales"}`, stream.FailFast()))
	if want := []string{"/count: must be an integer, not a string"}; !cmp.Equal(schematest.Problems(err), want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestEachHandsOutOnlyElementsThatPassed(t *testing.T) {
	const text = `{"lines": [{"name": "tea", "count": 1}, {"name": "rice"}, {"name": "salt", "count": 1}]}`
	type lookAlike struct {
		Lines []any  `json:"lines"`
		Error string `json:"error"`
	}
	for name, answer := range map[string]*stream.Stream{
		"plain":                       schematest.Open(t, schematest.For[schematest.Order](t), text),
		"while keys may repeat":       schematest.Open(t, schematest.For[schematest.Order](t), text, partial.AllowDuplicateKeys()),
		"while it may be error reply": schematest.Open(t, schematest.For[schematest.Order](t, schema.ErrorReply[lookAlike]()), text),
	} {
		got, err := schematest.Each[schematest.Line](answer, "/lines/*")
		if !cmp.Equal(got, []schematest.Line{{Name: "tea", Count: 1}}) || !cmp.Equal(schematest.Problems(err), []string{"/lines/1/count: is required, but missing"}) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestRepeatedKeys(t *testing.T) {
	s := schematest.Compile(t, `{"maxProperties": 2, "additionalProperties": {"type": "integer"}}`, schema.Coerce())
	got, err := schematest.Read(s, `{"a": "bad", "a": 1, "b": "2"}`, 1, partial.AllowDuplicateKeys())
	if want := `{"a":1,"b":2}`; got.Doc != want {
		t.Errorf("got %s, %v; want %s", got.Doc, err, want)
	}
	if _, err := schematest.Read(s, `{"a": 1, "b": 2, "a": 3}`, 1); !errors.Is(err, partial.ErrMalformed) {
		t.Errorf("without the option: got %v", err)
	}
}
