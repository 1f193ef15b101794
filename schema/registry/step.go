package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// A conversion returns the JSON of a document in a later version.
type conversion func(doc partial.Value) ([]byte, error)

// A step leads from one version to a later one.
type step struct {
	to      Entry
	convert conversion
}

// A declaredStep is a step whose versions have not been looked up yet.
type declaredStep struct {
	from, to string
	convert  conversion
}

// Step declares a Go function as the step between two versions of a schema, such as
// "recipe/v1" and "recipe/v2". The function gets its own copy of the document as an
// Old, and package encoding/json writes its result. It may be called by several
// goroutines at once.
func Step[Old, New any](from, to string, convert func(Old) (New, error)) Option {
	onJSON := func(doc partial.Value) ([]byte, error) {
		old, err := engine.Decode[Old](doc, engine.AnyKeys)
		if err != nil {
			return nil, err
		}
		converted, err := convert(old)
		if err != nil {
			return nil, err
		}
		return json.Marshal(converted)
	}
	return func(c *config) { c.steps = append(c.steps, declaredStep{from, to, onJSON}) }
}

func (r *Registry) addStep(declared declaredStep) error {
	from, to, err := r.findPair(declared.from, declared.to)
	switch {
	case err != nil:
		return err
	case declared.from != from.String() || declared.to != to.String():
		return errors.New("a step must name both versions, since the latest one changes")
	case from == to:
		return errors.New("a step must lead to a later version")
	case slices.ContainsFunc(r.steps[from], func(s step) bool { return s.to == to }):
		return fmt.Errorf("there is already a step from %v to %v", from, to)
	}
	r.steps[from] = append(r.steps[from], step{to, declared.convert})
	return nil
}
