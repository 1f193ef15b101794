// Package dialect writes a schema in the form that a provider takes.
//
// First the schema is bundled into one document (bundle.go). For a strict mode, its allOf
// and $ref are then merged (merge.go), its keywords are converted (convert.go) and its
// size is checked (limits.go). What is sent may allow more than the schema in limits on
// values, which are checked anyway when the answer arrives.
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
