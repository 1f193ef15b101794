package emit

// This file decides the cases that one fragment cannot: whether a call only repeats another,
// and whether a doubt about a join was founded. Every doubt is settled before the stream
// hears of a finish, so no call is run at the finish while it is in doubt.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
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
type callSet map[int]*Call

func (s *callSet) add(c *Call) {
	if *s == nil {
		*s = callSet{}
	}
	(*s)[c.Head.Index] = c
}

// take empties the set, and returns its calls in the order they began.
func (s *callSet) take() []*Call {
	if len(*s) == 0 {
		return nil
	}
	calls := slices.SortedFunc(maps.Values(*s), func(a, b *Call) int { return cmp.Compare(a.Head.Index, b.Head.Index) })
	*s = nil
	return calls
}

// SettleDoubts marks the calls that are still in doubt, now that no fragment will clear them.
func (o *Output) SettleDoubts() {
	for _, c := range o.doubts.unchecked.take() {
		c.checkName()
		c.checkRepeat()
	}
	MarkAmbiguous(o.doubts.newID.take()...)
	if len(o.doubts.noName) > 0 {
		MarkAmbiguous(o.doubts.noArguments.take()...)
	}
}

// claimID lists the call under the id that it has just been given. One id is one call, so if
// an earlier call has that id, this one is a second account of it.
func (c *Call) claimID() {
	t := c.table
	earlier := t.byID[c.Head.ID]
	Track(t.out, &t.byID, c.Head.ID, c)
	if earlier == nil || earlier.Head.Retracted || earlier.Head.Server || c.Head.Server {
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
func (c *Call) checkAsItGrows() {
	c.table.out.doubts.unchecked.add(c)
	if c.continues != nil && c.HasBegun() { // It has arguments, so it is a call of its own.
		c.continues = nil
		if c.repeats == nil {
			c.reveal()
		}
	}
	if c.state() == whole && !c.Head.FreeText {
		c.checkRepeat()
	}
}

// checkName is called once a call will get no arguments. If its name may be the rest of the
// earlier call's name, neither call is safe.
func (c *Call) checkName() {
	if c.continues != nil {
		MarkAmbiguous(c.continues, c)
		c.continues = nil
		c.reveal()
	}
}

// checkRepeat compares a call with the earlier one that has its id. A repeat with the same
// arguments or with none is dropped. If the two differ, neither is safe.
func (c *Call) checkRepeat() {
	if c.repeats == nil || c.compared {
		return
	}
	c.compared = true
	delete(c.table.out.doubts.unchecked, c.Head.Index)
	if text := string(c.text); c.namesOtherTool() || !c.meansNothing(text) && !c.repeats.agreesWith(text) {
		c.dispute()
	} else if !c.withheld { // Its id came late, so the stream has heard of it.
		c.Retract()
	}
}

// namesOtherTool reports whether a repeat has another name than the call that it repeats.
func (c *Call) namesOtherTool() bool {
	first := c.repeats.Head
	return c.Head.Name != "" && (c.Head.Name != first.Name || c.Head.Namespace != first.Namespace)
}

// dispute ends a call's standing as a repeat: the provider has given two accounts that differ.
func (c *Call) dispute() {
	MarkAmbiguous(c.repeats, c)
	c.repeats = nil
	c.reveal()
}

// isRepeat reports whether the call is dropped because it only repeats an earlier one.
func (c *Call) isRepeat() bool { return c.repeats != nil }

// Restate reads another account of the arguments of the call with an id, if there is one.
func (t *CallTable) Restate(id string, all payload.Value) {
	if c := t.byID[id]; c != nil {
		cmp.Or(c.repeats, c).Restate(all)
	}
}

// Restate reads all of the call's arguments, some or all of which may have come before. It adds
// what was missing. If the two accounts differ, the call is not safe.
func (c *Call) Restate(all payload.Value) {
	text := all.Text()
	switch {
	case !all.Filled():
	case c.IsEmpty():
		c.Add(all)
	case c.Head.Server, c.Head.Ambiguous, c.meansNothing(text): // Comparing them would change nothing.
	case len(text) >= len(c.text) && text[:len(c.text)] == string(c.text): // The deltas stopped short, or were all of it.
		c.Write(text[len(c.text):])
	case c.state() == empty && !c.Head.FreeText: // The deltas only held the place.
		c.text, c.progress = c.text[:0], progress{}
		c.Write(text)
	default:
		c.Confirm(text)
	}
}

// Confirm marks the call as not safe, unless another account of its arguments agrees with it.
func (c *Call) Confirm(text string) {
	if !c.Head.Server && !c.agreesWith(text) {
		MarkAmbiguous(c)
		if c.repeats != nil {
			c.dispute()
		}
	}
}

// meansNothing reports whether a text gives the call no arguments.
func (c *Call) meansNothing(text string) bool {
	return text == "" || !c.Head.FreeText && IsPlaceholder(text)
}

// agreesWith reports whether a text differs from the call's arguments only as a gateway's
// encoder makes it: in spaces, escapes and the order of keys.
func (c *Call) agreesWith(text string) bool {
	if text == string(c.text) {
		return true
	}
	if c.Head.FreeText || !engine.SameText(string(c.text), text) {
		return false
	}
	// Keeping the later text means that no text is parsed more than twice, however many repeats come.
	c.table.out.Hold(len(text) - len(c.text))
	c.text, c.progress = []byte(text), progress{}
	return true
}
