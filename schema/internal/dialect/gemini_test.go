package dialect_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

func TestGeminiGetsNoLoopOfRequiredKeys(t *testing.T) {
	for member, want := range map[string]string{
		`{"type": "array", "items": {"$ref": "#"}}`:                `["v"]`,
		`{"properties": {"next": {"$ref": "#"}}}`:                  `["v"]`,
		`{"type": "array", "minItems": 1, "items": {"$ref": "#"}}`: `[]`,
		`{"type": ["array", "null"], "items": {"$ref": "#"}}`:      `[]`,
		`{"anyOf": [{"$ref": "#"}, {"type": "null"}]}`:             `[]`,
	} {
		if got := schematest.Request(t, schematest.Compile(t, holding(member)), schema.Gemini).Get(schematest.SchemaIn[schema.Gemini] + "/required"); got.String() != want {
			t.Errorf("%s: the required keys are %v, want %s", member, got, want)
		}
	}
}

func TestGeminisFormAllowsEveryValidDocument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := schematest.Draw(t)
		fields, err := schematest.Compile(t, text).Request(schema.Gemini)
		if err != nil {
			return // Merging its allOf never ends.
		}
		sent := schematest.Value(t, string(fields["generationConfig"])).Member("responseJsonSchema").String()
		loose := schematest.Compile(t, sent)
		for range schematest.DocumentsPerSchema {
			if doc := g.Document(3, false); valid(doc) && loose.Check(schematest.Value(t, doc)) != nil {
				t.Fatalf("%s became %s, which refuses %s", text, sent, doc)
			}
		}
	})
}
