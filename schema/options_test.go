package schema_test

import (
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
	"github.com/jsondrip/jsondrip/stream"
)

func TestErrorReply(t *testing.T) {
	const text = `{"need": ["日期"], "error": "25"}`
	reply := schema.ErrorReply[schematest.Unable]()
	for name, s := range map[string]*schema.Schema{
		"a closed object":        schematest.For[schematest.Order](t, reply),
		"an array":               schematest.For[[]schematest.Line](t, reply),
		"a schema that it fits":  schematest.Compile(t, `{}`, reply),
		"a schema that rewrites": schematest.Compile(t, `{"properties": {"error": {"type": "integer"}, "v": {"default": 1}}}`, reply, schema.Coerce(), schema.Defaults()),
	} {
		_, streamed := stream.Decode[partial.Value](schematest.Open(t, s, text))
		_, repeating := schematest.Read(s, text, 1, partial.AllowDuplicateKeys())
		for _, err := range []error{streamed, repeating, s.Check(schematest.Value(t, text))} {
			got, ok := errors.AsType[*schema.ReplyError[schematest.Unable]](err)
			if !ok || !cmp.Equal(got.Reply, schematest.Unable{Error: "25", Need: []string{"日期"}}) || partial.OutcomeOf(err) != partial.Refused || errors.Is(err, partial.ErrInvalid) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestEarlyChecksWaitOnlyWhileItMayBeTheReply(t *testing.T) {
	s := schematest.For[schematest.Order](t, schema.ErrorReply[schematest.Unable]())
	const unknown = `: is not an allowed key; the object takes "lines"`
	schematest.CheckFailsAt(t, s, `{"lines": 1|}`, `/lines: must be an array, not a number`)
	schematest.CheckFailsAt(t, s, `{"error": "x", "lines"|: []}`, "/error"+unknown)
	schematest.CheckFailsAt(t, s, `{"error": 4|04}`, "/error"+unknown)
	schematest.CheckFailsAt(t, s, `{"need": []}|`, "/need"+unknown+"; /lines: is required, but missing")

	for text, want := range map[string]partial.Outcome{
		`{"error": "no da`:             partial.Truncated,
		`{"error": "a", "error": "b"}`: partial.Malformed,
		`{"lines": []}`:                partial.Complete,
	} {
		if got, err := schematest.Read(s, text, 1); got.Outcome != want {
			t.Errorf("%s: got %v, want %v", text, err, want)
		}
	}
}

func TestRules(t *testing.T) {
	errEmpty := errors.New("an order needs a line")
	s := schematest.For[schematest.Order](t,
		schema.Rule(func(o schematest.Order) error {
			if len(o.Lines) == 0 {
				return errEmpty
			}
			return nil
		}),
		schema.Rule(func(doc partial.Value) error {
			if name := doc.Get("/lines/0/name"); name.Text() == "ivory" {
				return &partial.InvalidError{Problems: []partial.Problem{{Path: name.Path(), Message: "is not for sale"}}}
			}
			return nil
		}))
	for text, want := range map[string][]string{
		`{"lines": [{"name": "tea", "count": 1}]}`:   nil,
		`{"lines": [{"name": "ivory", "count": 1}]}`: {"/lines/0/name: is not for sale"},
		`{"lines": []}`: {"the document: an order needs a line"},
		`{}`:            {"/lines: is required, but missing"},
	} {
		got, err := schematest.Each[schematest.Order](schematest.Open(t, s, text), "")
		if !cmp.Equal(schematest.Problems(err), want) || (len(got) == 1) != (want == nil) || errors.Is(err, errEmpty) != (text == `{"lines": []}`) {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}

	misfit := schematest.Compile(t, `{}`, schema.Rule(func(schematest.Order) error { return nil }))
	if got, err := schematest.Read(misfit, `{"lines": 1}`, 1); got.Outcome != partial.Invalid {
		t.Errorf("a document that does not fit the rule's type: got %v", err)
	}
}
