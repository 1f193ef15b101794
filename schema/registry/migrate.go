package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// ErrNoMigration says that no steps lead from one version to another.
var ErrNoMigration = errors.New("no migration")

// Migrate returns a document of one version, such as "recipe/v1", as a document of
// the same or a later one. Both ids are those of [Registry.Find], so "recipe" migrates
// to the latest version.
//
// It takes the fewest steps that lead there. It validates the document first, and
// again after each step; a failure is a [*partial.InvalidError] within an error that
// names the step. The document given is never changed.
func (r *Registry) Migrate(doc partial.Value, from, to string) (partial.Value, error) {
	at, goal, err := r.findPair(from, to)
	if err != nil {
		return partial.Value{}, err
	}
	route, err := r.route(at, goal)
	if err != nil {
		return partial.Value{}, err
	}
	if doc.State("") != partial.Closed {
		return partial.Value{}, fmt.Errorf("only a whole document can be migrated, and this one is %v", doc.State(""))
	}
	doc, err = at.read(doc.AppendJSON(nil))
	if err != nil {
		return partial.Value{}, fmt.Errorf("the document does not fit %v: %w", at, err)
	}
	for _, next := range route {
		text, err := next.convert(doc)
		if err != nil {
			return partial.Value{}, fmt.Errorf("the step from %v to %v failed: %w", at, next.to, err)
		}
		doc, err = next.to.read(text)
		if err != nil {
			return partial.Value{}, fmt.Errorf("the step from %v to %v gave a document that does not fit: %w", at, next.to, err)
		}
		at = next.to
	}
	return doc, nil
}

// read parses a document under the entry's schema.
func (e Entry) read(text []byte) (partial.Value, error) {
	return partial.Parse[partial.Value](string(text), partial.Strict(), partial.Validate(e.Schema))
}

// findPair finds two versions of one schema, of which the second is not the older.
func (r *Registry) findPair(fromID, toID string) (from, to Entry, err error) {
	from, fromErr := r.Find(fromID)
	to, toErr := r.Find(toID)
	switch {
	case fromErr != nil:
		err = fromErr
	case toErr != nil:
		err = toErr
	case from.Name != to.Name:
		err = fmt.Errorf("%w from %v to %v: they are different schemas", ErrNoMigration, from, to)
	case compareVersions(from.Version, to.Version) > 0:
		err = fmt.Errorf("%w from %v to %v, which is older", ErrNoMigration, from, to)
	}
	return from, to, err
}

// route returns the fewest steps from one version to another, by a breadth-first search.
func (r *Registry) route(from, to Entry) ([]step, error) {
	routes := map[Entry][]step{from: nil}
	furthest := from
	for queue := []Entry{from}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at == to {
			return routes[to], nil
		}
		if compareVersions(at.Version, furthest.Version) > 0 {
			furthest = at
		}
		for _, next := range r.steps[at] {
			if routes[next.to] == nil && compareVersions(next.to.Version, to.Version) <= 0 {
				routes[next.to] = append(slices.Clone(routes[at]), next)
				queue = append(queue, next.to)
			}
		}
	}
	following := r.entries[slices.Index(r.entries, furthest)+1]
	return nil, fmt.Errorf("%w from %v to %v: a step is missing, such as %v-to-%s%s", ErrNoMigration, from, to, furthest, following.Version, patchSuffix)
}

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

// addStep looks up the versions of a step, and adds it to the registry.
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
