package partial

import (
	"encoding/json"
	"reflect"
	"sort"

	"github.com/jsondrip/jsondrip/internal/engine/bridge"
)

// This file keeps a value that a schema has not checked out of the field that the schema
// describes. The checker marks such a member on the tape, and the decoder obeys the mark.
// Marks are rare, so they are in a list of their own, in the order of their nodes.

// A restriction limits the struct fields that one member may fill.
type restriction struct {
	member int32
	use    bridge.KeyUse
}

const restrictionSize = 8 // in bytes

// restrictKey marks the member whose key waits for its value.
func (b *builder) restrictKey(use bridge.KeyUse) {
	b.restricted = new(append(b.tape.restrictionsFrom(0), restriction{b.nodes, use}))
	b.publish()
}

// restrictionsFrom returns the marks of node i and the later nodes.
func (t *tape) restrictionsFrom(i int32) []restriction {
	if t.restricted == nil {
		return nil
	}
	all := *t.restricted
	return all[sort.Search(len(all), func(n int) bool { return all[n].member >= i }):]
}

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

// checkUse refuses a member that has reached a field which its mark forbids.
func checkUse(member Value, reached *field) error {
	use := member.tape.useOf(member.at)
	if use == bridge.NoField || use == bridge.ExactField && member.Key() != reached.name {
		return invalid(member, "the schema spells this key in another letter case", nil)
	}
	return nil
}

// checkUnmarshaler refuses to give a closed value with a marked member to an UnmarshalJSON
// method, which may fill any field with it. A [json.RawMessage] fills none.
func checkUnmarshaler(v Value, t reflect.Type) error {
	marks := v.tape.restrictionsFrom(v.at + 1)
	if len(marks) == 0 || marks[0].member >= v.tape.after(v.at) || t == reflect.TypeFor[json.RawMessage]() {
		return nil
	}
	return invalid(v.move(marks[0].member), "the schema does not have this key as it is spelled", nil)
}
