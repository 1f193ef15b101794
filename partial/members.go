package partial

import "fmt"

// whole is the plan to wait with for a value that is of no use until it closes.
var whole = &plan{waits: true}

// member decodes node i, the next member of an object that fills a struct, or
// starts to.
func (d *Decoder) member(parent *frame, i int32) error {
	t, fields := d.now.tape, parent.plan.fields
	var f *field
	// Models mostly write keys in the order declared, so the guess saves hashing.
	if int(parent.guess) < len(fields) && fields[parent.guess].name == t.keyOf(i) && t.restricted == nil {
		f = &fields[parent.guess]
	} else {
		f = parent.plan.fieldFor(t, i)
	}
	if f == nil {
		parent.sawUnknownKey = true
		if !d.waitsFor(i, whole) {
			d.next = t.after(i)
		}
		return nil
	}
	if !f.plain || parent.mayHaveFilled(f) || t.restricted != nil {
		return d.memberSlowPath(parent, f, d.now.move(i))
	}
	parent.markFilled(f)
	if n := &t.nodes[i]; n.kind() == String && f.plan.shape == asString && i != d.now.open { // The commonest case, without a call.
		*as[string](parent.plus(f.offset)), d.next = t.text[n.text:n.end], i+1
		return nil
	}
	return d.fill(target{parent.plus(f.offset), f.plan}, i)
}

func (f *frame) mayHaveFilled(reached *field) bool {
	return f.filled&(1<<(reached.order&63)) != 0 || f.filledBy != nil
}

func (f *frame) markFilled(reached *field) {
	f.filled |= 1 << (reached.order & 63)
	f.guess = reached.order + 1
}

// memberSlowPath fills a field that waits, is quoted, lies behind an embedded
// pointer, may have been filled before, or may be forbidden to this member.
func (d *Decoder) memberSlowPath(parent *frame, f *field, v Value) error {
	if err := checkUse(v, f); err != nil {
		return err
	}
	if f.quoted && d.waitsFor(v.at, whole) || d.waitsFor(v.at, f.plan) {
		return nil
	}
	dst := target{f.in(parent.address), f.plan}
	if parent.mayHaveFilled(f) {
		if earlier := parent.earlier(f, v); earlier.Kind() != 0 {
			if earlier.Key() != v.Key() {
				return invalid(v, fmt.Sprintf("the keys %q and %q both fill the field %s", earlier.Key(), v.Key(), f.name), nil)
			}
			dst.value().SetZero() // The parser allowed the repeat, so the last one wins.
		}
	}
	parent.markFilled(f)
	if f.quoted {
		d.next = v.tape.after(v.at)
		return dst.setQuoted(v)
	}
	return d.fill(dst, v.at)
}

// earlier returns the member before v that filled a field, and records v for it.
func (f *frame) earlier(reached *field, v Value) Value {
	if f.filledBy == nil {
		f.filledBy = map[*field]int32{}
		for i := f.node + 1; i < v.at; i = v.tape.after(i) {
			f.filledBy[f.plan.fieldFor(v.tape, i)] = i
		}
	}
	i, found := f.filledBy[reached]
	f.filledBy[reached] = v.at
	if !found || i == v.at {
		return Value{}
	}
	return v.move(i)
}
