package partial

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine/bridge"
)

// This file judges the keys of an object that has closed and filled a struct. Go leaves a field
// at zero if its key never comes, so an answer to another question would pass for an empty one.

// checkKeys applies the decoder's rule for keys to a frame whose value has closed.
func (d *Decoder) checkKeys(f *frame) error {
	if !f.sawUnknownKey {
		return nil
	}
	return d.checkUnknownKeys(f)
}

func (d *Decoder) checkUnknownKeys(f *frame) error {
	if d.keys == bridge.AnyKeys || d.root.plan.anyKeys || len(f.plan.fields) == 0 {
		return nil
	}
	object := d.now.move(f.node)
	if isRoot := f.node == 0; isRoot && f.plan.keys.Find("properties") < 0 {
		if err := echoedSchema(object); err != nil {
			return err
		}
	}
	if f.node == 0 && f.filled == 0 && d.root.plan.pointedTo().shape == asStruct {
		// The document answers some other question, as {"error": "I cannot"} does.
		message := fmt.Sprintf("expected at least one of the keys %s, found %s", listed(f.plan.fieldNames()), object.excerpt())
		return invalid(object, message, nil)
	}
	if d.keys == bridge.NoMistakenKey {
		return f.plan.checkMistakenKeys(object, d.tagOf(f))
	}
	return nil
}

// tagOf returns the member that chose a frame's struct as the case of a union, or none.
func (d *Decoder) tagOf(f *frame) int32 {
	if f.union == nil {
		return none
	}
	return f.union.tagOf(d.now.move(f.node)).at
}

// checkMistakenKeys refuses an object that has a key which its struct does not know, and
// lacks one which it does. The writer probably meant the one for the other.
func (p *plan) checkMistakenKeys(object Value, tag int32) error {
	came := make([]bool, len(p.fields))
	var unknown []string
	for key, member := range object.Members() {
		if f := p.fieldFor(object.tape, member.at); f != nil {
			came[f.order] = true
		} else if member.at != tag {
			unknown = append(unknown, key)
		}
	}
	var missing []string
	for i, name := range p.fieldNames() {
		if !came[i] {
			missing = append(missing, name)
		}
	}
	if len(unknown) == 0 || len(missing) == 0 {
		return nil
	}
	return invalid(object, fmt.Sprintf("has the unknown %s, and lacks the %s", namedKeys(unknown), namedKeys(missing)), nil)
}

// echoedSchema returns the error for a document that is a JSON Schema, as when a model
// repeats the one in its prompt. It returns nil for any other.
func echoedSchema(root Value) *InvalidError {
	if root.Member("type").Text() != "object" || root.Member("properties").Kind() != Object {
		return nil
	}
	return invalid(root, "expected an answer that follows the schema, found a schema", nil)
}

func (p *plan) fieldNames() []string {
	names := make([]string, len(p.fields))
	for i := range names {
		names[i] = p.fields[i].name
	}
	return names
}

// namedKeys spells keys for an error message, as in `keys "a", "b"`.
func namedKeys(keys []string) string {
	if len(keys) == 1 {
		return "key " + listed(keys)
	}
	return "keys " + listed(keys)
}

// listed spells names for an error message.
func listed(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return display.Head(strings.Join(quoted, ", "), 200)
}
