package dialect

// Local servers turn the schema into a grammar. They take all of its structure, so these
// dialects only move into descriptions what a server would refuse or get wrong.

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

var xgrammarFormats = strings.Fields(`email date time date-time duration ipv4 ipv6 hostname uuid uri uri-reference uri-template
	json-pointer relative-json-pointer`)

// VLLM is the form that vLLM takes with any backend. The strictest is xgrammar, whose limits
// are those of vllm/v1/structured_output/backend_xgrammar.py.
func VLLM(ask Ask) (json.RawMessage, error) {
	return adjusted(ask, func(o *object) {
		o.describe(func(f field) bool {
			format, _ := f.value.(partial.Value)
			return isUnportablePattern(f) || f.key == "format" && !slices.Contains(xgrammarFormats, format.Text())
		})
		o.describeKeys("multipleOf", "uniqueItems", "contains", "minContains", "maxContains")
		if o.has("pattern", "format") {
			o.describeKeys("minLength", "maxLength")
		}
		if o.has("properties", "patternProperties", "additionalProperties", "unevaluatedProperties") {
			o.describeKeys("propertyNames")
		}
		if patterns := lookup[*object](o, "patternProperties"); patterns != nil && (o.has("properties") || len(patterns.fields) > 1) {
			o.describePatternProperties()
		}
	})
}

// LlamaCPP is the form for llama.cpp, which takes few patterns and only small counts. Given
// more, it lets the model write any text. Ollama uses the same converter, and may crash.
func LlamaCPP(ask Ask) (json.RawMessage, error) {
	return adjusted(ask, func(o *object) {
		rewritten, ok := pattern.ForGrammar(lookup[partial.Value](o, "pattern").Text())
		o.describe(func(f field) bool { return f.key == "pattern" && !ok || isLargeCount(f) })
		if ok {
			o.set("pattern", rewritten)
		}
		// Ollama refuses a schema that has keywords, but none from which to make a rule.
		if len(o.fields) > 0 && !o.has("type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const", "properties", "items", "prefixItems", "pattern") {
			o.set("type", []string{"string", "number", "boolean", "null", "object", "array"})
		}
	})
}

// isLargeCount reports whether a keyword asks for more repetitions than llama.cpp is sure to allow.
func isLargeCount(f field) bool {
	const most = 500 // It refuses 2,000 rules, and one repetition may take several.
	value, _ := f.value.(partial.Value)
	count, _ := value.Number().Float64()
	return count > most && slices.Contains([]string{"minLength", "maxLength", "minItems", "maxItems"}, f.key)
}
