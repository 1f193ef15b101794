package sse

// This file decides the cases that one fragment cannot: whether a call only repeats another,
// and whether a doubt about a join was founded. Every doubt is settled before the stream
// hears of a finish, so no call is run at the finish while it is in doubt.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jsondrip/jsondrip/internal/engine"
)

// doubts are the calls that may be joined wrongly, where later fragments can still
// show that they are not.
type doubts struct {
	noName      callSet // their arguments may belong to a call in noArguments
	noArguments callSet // doubtful only if there is a call in noName
	newID       callSet // they are one call if the server gives each fragment a new id
	unchecked   callSet // they may repeat an earlier call, or hold the rest of its name
}

// A callSet holds calls by the stream's index.
type callSet map[int]*joinedCall

func (s *callSet) add(c *joinedCall) {
	if *s == nil {
		*s = callSet{}
	}
	(*s)[c.call.Index] = c
}

// take empties the set, and returns its calls in the order they began.
func (s *callSet) take() []*joinedCall {
	if len(*s) == 0 {
		return nil
	}
	calls := slices.SortedFunc(maps.Values(*s), func(a, b *joinedCall) int { return cmp.Compare(a.call.Index, b.call.Index) })
	*s = nil
	return calls
}

// settleDoubts marks the calls that are still in doubt, now that no fragment will clear them.
func (o *output) settleDoubts() {
	for _, c := range o.doubts.unchecked.take() {
		c.checkName()
		c.checkRepeat()
	}
	markAmbiguous(o.doubts.newID.take()...)
	if len(o.doubts.noName) > 0 {
		markAmbiguous(o.doubts.noArguments.take()...)
	}
}

// claimID lists the call under the id that it has just been given. One id is one call, so if
// an earlier call has that id, this one is a second account of it.
func (c *joinedCall) claimID() {
	t := c.table
	earlier := t.byID[c.call.ID]
	track(t.out, &t.byID, c.call.ID, c)
	if earlier == nil || earlier.call.Retracted || earlier.call.Server || c.call.Server {
		return
	}
	c.repeats = cmp.Or(earlier.repeats, earlier)
	if c.namesOtherTool() {
		c.dispute()
	} else {
		c.checkAsItGrows()
	}
}

// checkAsItGrows settles the doubts about a call as far as its arguments so far allow.
func (c *joinedCall) checkAsItGrows() {
	c.table.out.doubts.unchecked.add(c)
	if c.continues != nil && c.arguments.state != notBegun { // It has arguments, so it is a call of its own.
		c.continues = nil
		if c.repeats == nil {
			c.reveal()
		}
	}
	if c.arguments.state == whole && !c.call.FreeText {
		c.checkRepeat()
	}
}

// checkName is called once a call will get no arguments. If its name may be the rest of the
// earlier call's name, neither call is safe.
func (c *joinedCall) checkName() {
	if c.continues != nil {
		markAmbiguous(c.continues, c)
		c.continues = nil
		c.reveal()
	}
}

// checkRepeat compares a call with the earlier one that has its id. A repeat with the same
// arguments or with none is dropped. If the two differ, neither is safe.
func (c *joinedCall) checkRepeat() {
	if c.repeats == nil {
		return
	}
	delete(c.table.out.doubts.unchecked, c.call.Index)
	if text := string(c.text); c.namesOtherTool() || !c.meansNothing(text) && !c.repeats.agreesWith(text) {
		c.dispute()
	} else if !c.withheld { // Its id came late, so the stream has heard of it.
		c.retract()
	}
}

// namesOtherTool reports whether a repeat has another name than the call that it repeats.
func (c *joinedCall) namesOtherTool() bool {
	first := c.repeats.call
	return c.call.Name != "" && (c.call.Name != first.Name || c.call.Namespace != first.Namespace)
}

// dispute ends a call's standing as a repeat: the provider has given two accounts that differ.
func (c *joinedCall) dispute() {
	markAmbiguous(c.repeats, c)
	c.repeats = nil
	c.reveal()
}

// isRepeat reports whether the call is dropped because it only repeats an earlier one.
func (c *joinedCall) isRepeat() bool { return c.repeats != nil }

// restate reads another account of the arguments of the call with an id, if there is one.
func (t *callTable) restate(id string, all value) {
	if c := t.byID[id]; c != nil {
		cmp.Or(c.repeats, c).restate(all)
	}
}

// restate reads all of the call's arguments, some or all of which may have come before. It adds
// what was missing. If the two accounts differ, the call is not safe.
func (c *joinedCall) restate(all value) {
	text := all.text()
	switch {
	case !all.filled():
	case c.isEmpty():
		c.add(all)
	case c.call.Server, c.call.Ambiguous, c.meansNothing(text):
	case len(text) >= len(c.text) && text[:len(c.text)] == string(c.text):
		c.write(text[len(c.text):])
	case c.arguments.state == empty && !c.call.FreeText:
		c.text = c.text[:0]
		c.write(text)
	default:
		c.confirm(text)
	}
}

// confirm marks the call as not safe, unless another account of its arguments agrees with it.
func (c *joinedCall) confirm(text string) {
	if !c.call.Server && !c.agreesWith(text) {
		markAmbiguous(c)
		if c.repeats != nil {
			c.dispute()
		}
	}
}

// meansNothing reports whether a text gives the call no arguments.
func (c *joinedCall) meansNothing(text string) bool {
	return text == "" || !c.call.FreeText && isPlaceholder(text)
}

// agreesWith reports whether a text differs from the call's arguments only as a gateway's
// encoder makes it: in spaces, escapes and the order of keys.
func (c *joinedCall) agreesWith(text string) bool {
	if text == string(c.text) {
		return true
	}
	if c.call.FreeText || !engine.SameText(string(c.text), text) {
		return false
	}
	// Keeping the later text means that no text is parsed more than twice, however many repeats come.
	c.table.out.hold(len(text) - len(c.text))
	c.text = []byte(text)
	return true
}
