package partial

import (
	"encoding/json"
	"fmt"
	"reflect"
	"sort"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine/bridge"
)

// This file judges the keys of an object that fills a struct. Go leaves a field at zero if
// its key never comes, so without these rules an answer to another question would pass for
// an empty one.

// checkKeys applies the decoder's rule for keys to a frame whose value has closed.
func (d *Decoder) checkKeys(f *frame) error {
	if !f.sawUnknownKey {
		return nil
	}
	return d.checkUnknownKeys(f)
}

// checkUnknownKeys is the rare part of checkKeys, kept apart so that the compiler inlines the rest.
func (d *Decoder) checkUnknownKeys(f *frame) error {
	if d.keys == bridge.AnyKeys || len(f.plan.fields) == 0 {
		return nil
	}
	object, isDocument := d.now.move(f.node), f.node == 0
	if isDocument && f.plan.keys.Find("properties") < 0 {
		if err := echoedSchema(object); err != nil {
			return err
		}
	}
	if isDocument && f.filled == 0 && f.union == nil {
		// The document answers some other question, as {"error": "I cannot"} does.
		message := fmt.Sprintf("expected at least one of the keys %s, found %s", listed(f.plan.fieldNames()), object.excerpt())
		return invalid(object, message, nil)
	}
	if d.keys == bridge.NoMistakenKey {
		return f.plan.checkMistakenKeys(object, f.union)
	}
	return nil
}

// checkMistakenKeys refuses an object that has a key which its struct does not know, and
// lacks one which it does. The writer probably meant the one for the other. If the struct is a
// case of a union, the tag counts as known.
func (p *plan) checkMistakenKeys(object Value, caseOf *union) error {
	came := make([]bool, len(p.fields))
	var unknown []string
	for key, member := range object.Members() {
		if f := p.fieldFor(object.tape, member.at); f != nil {
			came[f.order] = true
		} else if caseOf == nil || key != caseOf.tag {
			unknown = append(unknown, key)
		}
	}
	var missing []string
	for i, f := range p.fields {
		if !came[i] && !f.omitted {
			missing = append(missing, f.name)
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

// A restriction limits the struct fields that one member may fill. A checker adds one where
// a value that the schema has not checked could reach a field that the schema describes.
// Restrictions are rare, so the tape has them in a list of their own, in the order of their nodes.
type restriction struct {
	member int32
	use    bridge.KeyUse
}

const restrictionSize = 8 // in bytes

// restrictKey restricts the member whose key waits for its value.
func (b *builder) restrictKey(use bridge.KeyUse) {
	b.restricted = new(append(b.tape.restrictionsFrom(0), restriction{b.nodes, use}))
	b.publish()
}

// restrictionsFrom returns the restrictions of node i and the later nodes.
func (t *tape) restrictionsFrom(i int32) []restriction {
	if t.restricted == nil {
		return nil
	}
	all := *t.restricted
	return all[sort.Search(len(all), func(n int) bool { return all[n].member >= i }):]
}

// useOf returns the fields that a member may fill.
func (t *tape) useOf(member int32) bridge.KeyUse {
	if marks := t.restrictionsFrom(member); len(marks) > 0 && marks[0].member == member {
		return marks[0].use
	}
	return bridge.AnyField
}

// fieldFor returns the field of a struct that a member reaches, or nil.
func (p *plan) fieldFor(t *tape, member int32) *field {
	if i := p.keys.Find(t.keyOf(member)); i >= 0 && t.useOf(member) != bridge.Ignored {
		return &p.fields[i]
	}
	return nil
}

// checkUse refuses a member that has reached a field which its restriction forbids.
func checkUse(member Value, reached *field) error {
	switch use, exact := member.tape.useOf(member.at), member.Key() == reached.name; {
	case use == bridge.NoField, use == bridge.ExactField && !exact:
		return invalid(member, "the schema spells this key in another letter case", nil)
	case use == bridge.TaggedField && (!exact || !reached.tagged):
		return invalid(member, "the schema has rules for how keys are spelled, so this one fills a field only if a json tag spells it so", nil)
	}
	return nil
}

// checkUnmarshaler refuses to give a closed value with a restricted member to an UnmarshalJSON
// method, which may fill any field with it. A [json.RawMessage] fills none.
func checkUnmarshaler(v Value, t reflect.Type) error {
	marks := v.tape.restrictionsFrom(v.at + 1)
	if len(marks) == 0 || marks[0].member >= v.tape.after(v.at) || t == reflect.TypeFor[json.RawMessage]() {
		return nil
	}
	return invalid(v.move(marks[0].member), "the schema does not have this key as it is spelled", nil)
}
