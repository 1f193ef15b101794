package validator_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
}

func TestEarlyChecksAgreeWithTheFullCheck(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := schematest.Draw(t)
		s := schematest.Compile(t, text)
		// Inside an array that never closes, only the early checks can speak.
		early := schematest.Compile(t, `{"items": {"$ref": "inner.json"}}`, schema.Resource("inner.json", []byte(text)))
		for range schematest.DocumentsPerSchema {
			doc := g.Document(3, false)
			want := schematest.Verdict(valid(doc))
			whole, _ := schematest.Read(s, doc, len(doc))
			if whole.Outcome != want || partial.OutcomeOf(s.Check(schematest.Value(t, doc))) != want {
				t.Fatalf("%s under %s: got %v and %v, want %v", doc, text, whole, s.Check(schematest.Value(t, doc)), want)
			}
			if bytewise, _ := schematest.Read(s, doc, 1); !cmp.Equal(whole, bytewise) {
				t.Fatalf("%s under %s depends on the split:\n%s", doc, text, cmp.Diff(whole, bytewise))
			}
			p := partial.NewParser(partial.Strict(), partial.Validate(early))
			_, _ = p.WriteString("[" + doc + ",")
			if partial.OutcomeOf(p.Err()) != want {
				t.Fatalf("%s under %s: the early checks gave %v, want %v", doc, text, p.Err(), want)
			}
		}
	})
}

func TestTheLastOfRepeatedKeysIsJudged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := schematest.Draw(t)
		s := schematest.Compile(t, text)
		for range schematest.DocumentsPerSchema {
			doc := g.Document(2, true)
			if got, err := schematest.Read(s, doc, 3, partial.AllowDuplicateKeys()); got.Outcome != schematest.Verdict(valid(doc)) {
				t.Fatalf("%s under %s: got %v", doc, text, err)
			}
		}
	})
}

// integers undoes the only change that coercion may make to a valid document.
var integers = strings.NewReplacer("1.0", "1", "10e-1", "1")

func TestRewritingGivesValidDocumentsAndSparesThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := schematest.Draw(t)
		coercing, both := schematest.Compile(t, text, schema.Coerce()), schematest.Compile(t, text, schema.Coerce(), schema.Defaults())
		for range schematest.DocumentsPerSchema {
			doc := g.Document(3, false)
			if got, err := schematest.Read(coercing, doc, 1); valid(doc) && integers.Replace(got.Doc) != integers.Replace(doc) {
				t.Fatalf("the valid %s under %s became %v, %v", doc, text, got, err)
			}
			whole, _ := schematest.Read(both, doc, len(doc))
			if whole.Outcome == partial.Complete && (!valid(whole.Doc) || (whole.Doc == doc) != (whole.Repairs == nil)) {
				t.Fatalf("%s under %s became %v", doc, text, whole)
			}
			if bytewise, _ := schematest.Read(both, doc, 1); !cmp.Equal(whole, bytewise) {
				t.Fatalf("%s under %s depends on the split:\n%s", doc, text, cmp.Diff(whole, bytewise))
			}
		}
	})
}

// Random schemas seldom have a default that applies, so each gets some from outside: for the
// root object, for the objects in it, and for the elements of a root array.
func TestDefaultsKeepAValidDocumentValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, text, valid := schematest.Draw(t)
		properties := `"properties":` + schematest.Object(g.Keys(1), func() string { return `{"default":` + g.Document(g.UpTo(1), false) + `}` })
		s := schematest.Compile(t, fmt.Sprintf(`{"$ref":"inner.json",%s,"items":{%[1]s},"additionalProperties":{%[1]s}}`, properties),
			schema.Resource("inner.json", []byte(text)), schema.Defaults())
		for range schematest.DocumentsPerSchema {
			doc := g.Document(2, false)
			if got, err := schematest.Read(s, doc, len(doc)); valid(doc) && (err != nil || !valid(got.Doc)) {
				t.Fatalf("the valid %s under %s, with %s, became %s, %v", doc, text, properties, got.Doc, err)
			}
		}
	})
}
