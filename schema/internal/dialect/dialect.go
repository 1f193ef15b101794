// Package dialect writes a schema in the form that a provider takes.
//
// First the schema is bundled into one document (bundle.go). The servers that make a grammar
// get that with small changes (grammar.go). For the others, allOf and $ref are merged away
// (merge.go) and the keywords are converted: for Gemini in gemini.go, for Ollama's tools in
// ollama.go, and for OpenAI and Anthropic in the strict files. The other way round, sloppy.go
// gives a standard form to the parameters of a tool that someone else has declared.
//
// A limit that a provider cannot enforce moves into the description. Nothing is lost by that,
// because the answer is checked against the original schema when it arrives.
package dialect

import (
	"encoding/json"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/pattern"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// An Ask is what a request asks the model for.
type Ask struct {
	Answer     *validator.Schema
	Reply      *validator.Schema // what the model may write in its place; nil if nothing
	DropsNulls bool              // the checker reads null as a missing key
}

// A Dialect returns the schema to send. Its error names what it cannot express.
type Dialect func(Ask) (json.RawMessage, error)

// Whole is the schema with nothing left out.
func Whole(ask Ask) (json.RawMessage, error) { return adjusted(ask, nil) }

// adjusted returns the bundled schema, after calling adjust on each schema in it.
func adjusted(ask Ask, adjust func(*object)) (json.RawMessage, error) {
	root, err := bundle(ask.Answer, ask.Reply, adjust)
	if err != nil {
		return nil, err
	}
	return root.MarshalJSON()
}

// isUnportablePattern reports whether a keyword is a pattern that some engines refuse.
func isUnportablePattern(f field) bool {
	value, _ := f.value.(partial.Value)
	return f.key == "pattern" && !pattern.IsPortable(value.Text())
}
