package schemas_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// node runs a script with some JSON as its input, and returns the lines that it prints.
func node[T any](t *testing.T, script string, input any) []T {
	t.Helper()
	if _, err := os.Stat("node_modules"); err != nil && os.Getenv("CI") == "" {
		t.Skip(`run "npm ci" in e2e/schemas first`)
	}
	command := exec.CommandContext(t.Context(), "node", script)
	command.Stdin, command.Stderr = bytes.NewReader(must(json.Marshal(input))), os.Stderr
	return must(partial.ParseAll[T](string(must(command.Output())), partial.Strict()))
}

type zodType struct {
	Name, Version string
	Schema        json.RawMessage
	Samples       []struct {
		Document partial.Value
		Valid    bool
	}
}

func TestVerdictsAreThoseOfZod(t *testing.T) {
	for _, typ := range node[zodType](t, "zod.js", nil) {
		s, err := schema.Compile(typ.Schema)
		if err != nil {
			t.Errorf("%s of %s: %v", typ.Name, typ.Version, err)
			continue
		}
		for _, sample := range typ.Samples {
			if _, err := partial.Parse[partial.Value](sample.Document.String(), partial.Validate(s)); (err == nil) != sample.Valid {
				t.Errorf("%s of %s, on %v: got %v", typ.Name, typ.Version, sample.Document, err)
			}
		}
	}
}

type provider struct {
	name   string
	api    schema.API
	path   string   // of the schema in the request
	cannot []string // the zod types that it cannot express
}

var providers = []provider{
	{"openai", schema.OpenAIChat, "/response_format/json_schema/schema", []string{"record", "tuple"}},
	{"anthropic", schema.Anthropic, "/output_config/format/schema", []string{"record", "tuple", "recursive"}},
}

type conversion struct {
	Provider string        `json:"provider"`
	Schema   partial.Value `json:"schema"`
	Error    string        `json:"error"`
	name     string
}

func (p provider) request(name string, s *schema.Schema) (conversion, error) {
	fields, err := s.Request(p.api)
	if err != nil {
		return conversion{}, err
	}
	body := must(partial.Parse[partial.Value](string(must(json.Marshal(fields)))))
	return conversion{Provider: p.name, Schema: body.Get(p.path), name: name}, nil
}

// checkTheSDKsChangeNothing passes schemas that are ready to send through the SDKs.
func checkTheSDKsChangeNothing(t *testing.T, sent []conversion) {
	t.Helper()
	converted := node[conversion](t, "strict.js", sent)
	for i, ours := range sent {
		// Anthropic's SDK moves these two into the description, though its API takes them.
		moved := cmpopts.IgnoreMapEntries(func(key string, _ any) bool {
			return ours.Provider == "anthropic" && slices.Contains([]string{"pattern", "default", "description"}, key)
		})
		// It also leaves out the type of an enum or a const.
		literal := cmp.Transformer("literal", func(keywords map[string]any) map[string]any {
			if ours.Provider == "anthropic" && (keywords["enum"] != nil || keywords["const"] != nil) {
				delete(keywords, "type")
			}
			return keywords
		})
		if diff := cmp.Diff(ours.Schema.Untyped(), converted[i].Schema.Untyped(), moved, literal); diff != "" {
			t.Errorf("%s for %s: %s (-ours +theirs):\n%s", ours.name, ours.Provider, converted[i].Error, diff)
		}
	}
}

func TestRequestsForZodTypes(t *testing.T) {
	var sent []conversion
	for _, typ := range node[zodType](t, "zod.js", nil) {
		name, s := typ.Name+" of "+typ.Version, must(schema.Compile(typ.Schema, schema.Coerce()))
		for _, p := range providers {
			request, err := p.request(name, s)
			if (err != nil) != slices.Contains(p.cannot, typ.Name) {
				t.Errorf("%s for %s: got %v, from %s", name, p.name, err, typ.Schema)
			}
			if err != nil {
				continue
			}
			sent = append(sent, request)
			if err := must(schema.Compile(request.Schema.AppendJSON(nil))).Check(typ.Samples[0].Document); err != nil {
				t.Errorf("%s for %s rules out a good answer: %v", name, p.name, err)
			}
		}
	}
	checkTheSDKsChangeNothing(t, sent)
}

func TestRequestsForPydanticAndGoTypes(t *testing.T) {
	type Line struct {
		Name  string   `json:"name" jsonschema:"maxLength=40,description=As printed, in full"`
		Unit  *string  `json:"unit" jsonschema:"enum=kg,piece"`
		Notes []string `json:"notes,omitempty"`
	}
	type Order struct {
		First *Line  `json:"first" jsonschema:"description=The largest"`
		Last  Line   `json:"last" jsonschema:"description=The smallest"`
		Lines []Line `json:"lines" jsonschema:"minItems=2"`
	}
	type Unable struct {
		Error string `json:"error"`
	}
	sent := []conversion{must(providers[1].request("a reply", must(schema.For[Order](schema.ErrorReply[Unable]()))))}
	for _, p := range providers {
		sent = append(sent, must(p.request("Order", must(schema.For[Order](schema.Coerce())))))
		for _, typ := range must(partial.ParseAll[zodType](string(must(os.ReadFile("../../schema/testdata/pydantic.jsonl"))))) {
			if typ.Name != "Section" || !slices.Contains(p.cannot, "recursive") {
				sent = append(sent, must(p.request(typ.Name, must(schema.Compile(typ.Schema)))))
			}
		}
	}
	checkTheSDKsChangeNothing(t, sent)
}

func TestPatternsMatchAsInNode(t *testing.T) {
	atoms := strings.Fields(`a . \s \S \d \D \w \W \b \B [^] [] [\s\S] [^\s] [^\S\n] [\b] [a-] [^\u4e00-\u9fa5] \u{1F338} \ud83c\udf38 \cJ \0 \x41 \/
		\p{L} \P{Lu} \p{Script=Han} \p{Emoji} (a|\n)\1 (?=a) (?!\w) (?<=a) (?<!\s) $ ^`)
	texts := []string{"", "a", "aa", "A1", "a\n", "\n\n", "\r", "\v", "\b", "\x00", "/", "-", " a", "\u0085", "\u00a0", "\u2028", "\u3000a", "\ufeff", "春", "a春", "é", "１", "🌸"}
	var patterns []string
	for _, first := range atoms {
		patterns = append(patterns, "^"+first+"$")
		for _, second := range atoms {
			patterns = append(patterns, first+"(?:"+second+")")
		}
	}
	checkPatterns(t, patterns, "u", texts)
}

func TestLaxPatternsMatchAsInNode(t *testing.T) {
	var patterns []string
	for atom := range strings.FieldsSeq(`[a-\d] [\d-a] [\w-[] [\s-\d] [+-\w] \-?a\b \-?a\B \-?\bé \e \h [\y] \_`) {
		patterns = append(patterns, "^"+atom, "^(?!x)"+atom)
	}
	checkPatterns(t, patterns, "", []string{"", "a", "ab", "aé", "é", "-", "[", "]", "1", ",", "e", "h", "y", "_", " ", "\x1b"})
}

// checkPatterns compares our verdict on each text with that of Node's RegExp.
func checkPatterns(t *testing.T, patterns []string, flags string, texts []string) {
	t.Helper()
	for i, want := range node[struct{ Matches []bool }](t, "regexp.js", map[string]any{"patterns": patterns, "flags": flags, "texts": texts}) {
		s := must(schema.Compile(fmt.Appendf(nil, `{"pattern": %s}`, must(json.Marshal(patterns[i])))))
		for j, text := range texts {
			if _, err := partial.Parse[string](string(must(json.Marshal(text))), partial.Strict(), partial.Validate(s)); (err == nil) != want.Matches[j] {
				t.Errorf("%s on %q: got %v", patterns[i], text, err)
			}
		}
	}
}
