package sse

// This file decides which call a fragment belongs to. Servers repeat, skip and omit indexes
// and ids, so the table weighs all the evidence. Where two joins are possible it takes one,
// and marks both calls as ambiguous. docs/providers.md has the rules as a table.

import (
	"cmp"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// A fragment is a piece of a tool call. Any of its fields may be missing.
type fragment struct {
	stream.Call // Index is the provider's, or noIndex
	arguments   value
}

// noIndex is the index of a fragment that has none.
const noIndex = -1 << 31

// indexOf returns the member index of an object, or noIndex.
func indexOf(entry value) int {
	if index := entry.get("index"); index.given() {
		return index.int()
	}
	return noIndex
}

// add joins a fragment to its call, and returns that call. It returns nil for a
// fragment that holds nothing.
func (t *callTable) add(f fragment) *joinedCall {
	call := t.candidate(f)
	if !t.steadyIDs && call != nil && (f.ID == "" || f.ID == call.call.ID) && f.arguments.filled() {
		t.steadyIDs, t.out.doubts.newID = true, nil
	}
	switch {
	case call == nil && f.ID == "" && f.Name == "" && f.arguments.text() == "":
		return nil
	case call == nil:
		call = t.begin(f.Call)
	case f.Name == "":
		call = t.placeUnnamed(f, call)
	default:
		call = t.placeNamed(f, call)
	}
	if call.call.ID == "" && f.ID != "" || call.call.Name == "" && f.Name != "" {
		call.learn(f.Call)
		t.remember(f, call)
	}
	// An index that drifts does not come back, so these were two calls.
	if call.drifted && f.Index == call.index && f.arguments.filled() {
		markAmbiguous(call)
	}
	call.drifted = call.drifted || f.Index != noIndex && f.Index != call.index
	call.add(f.arguments)
	return call
}

// candidate returns the call that a fragment points to: by its id, or else its
// index, or else the newest. It is nil if there are no calls.
func (t *callTable) candidate(f fragment) *joinedCall {
	if len(t.calls) == 0 {
		return nil
	}
	atIndex := t.atIndex(f.Index)
	if atIndex != nil && (f.ID == "" || f.ID == atIndex.call.ID) {
		return atIndex
	}
	return cmp.Or(t.byID[f.ID], atIndex, t.calls[len(t.calls)-1])
}

// atIndex returns the call that last had an index, or nil. For noIndex that is the newest call.
func (t *callTable) atIndex(index int) *joinedCall {
	if newest := t.calls[len(t.calls)-1]; index == noIndex || index == newest.index {
		return newest
	}
	return t.byIndex[index]
}

// placeUnnamed returns the call of a fragment that has no name.
func (t *callTable) placeUnnamed(f fragment, call *joinedCall) *joinedCall {
	hasCallsID := f.ID != "" && f.ID == call.call.ID
	newIndex := t.atIndex(f.Index) == nil
	switch {
	case newIndex && f.ID != "" && !hasCallsID:
		// The name may come later, or this may be the last call under a new label.
		return t.beginAfter(call, f, f.arguments.filled() && call.arguments.unfinished())
	case call.nameResent && opensObject(f.arguments):
		f.ID, f.Name = call.call.ID, call.call.Name
		return t.begin(f.Call)
	case !f.arguments.filled():
		return call
	}

	if !hasCallsID && (newIndex || call.sharesSlot || call.arguments.state == whole) {
		t.markRivals(f, call)
	}
	if newIndex {
		t.remember(f, call)
	}
	return call
}

// maxRivals is how many of the newest calls a fragment is weighed against. It keeps the
// time linear.
const maxRivals = 128

// markRivals marks each other call that a fragment could have gone on, and with it
// the call that gets the fragment.
func (t *callTable) markRivals(f fragment, call *joinedCall) {
	if strings.TrimSpace(f.arguments.text()) == "" && call.arguments.state != open {
		return
	}
	trustsIndex := f.Index == call.index && f.Index != noIndex && call.arguments.state != whole
	// A call with no arguments is over once a later one takes its slot, unless that one
	// has no room for these.
	couldBegin := opensObject(f.arguments) && (t.atIndex(f.Index) == nil || !call.arguments.unfinished())
	for _, other := range t.calls[max(len(t.calls)-maxRivals, 0):] {
		couldGoOn := other.arguments.state == open || other.arguments.state == notBegun && couldBegin
		if other != call && couldGoOn && !other.call.Retracted && (!trustsIndex || other.index == f.Index) {
			markAmbiguous(call, other)
		}
	}
}

// placeNamed returns the call of a fragment that has a name.
func (t *callTable) placeNamed(f fragment, call *joinedCall) *joinedCall {
	hasCallsID := f.ID != "" && f.ID == call.call.ID
	hasOtherID := f.ID != "" && call.call.ID != "" && !hasCallsID
	sameSlot := t.atIndex(f.Index) == call
	switch {
	case !sameSlot && (!hasCallsID || call.call.Name != "" && f.Name != call.call.Name):
		// If calls have ids and this has none, the index may have drifted.
		return t.beginAfter(call, f, f.ID == "" && call.call.ID != "" && call.mayGoOnAs(f.Name))
	case hasOtherID:
		return t.placeOtherID(f, call)
	case call.call.Name == "":
		return call
	case f.Name != call.call.Name:
		return t.placeOtherName(f, call)
	case call.nameResent && opensObject(f.arguments):
		return t.begin(f.Call)
	case call.arguments.unfinished(), sameSlot && call.call.ID != "":
		t.remember(f, call)
		return call
	case opensObject(f.arguments):
		// A {} may have held the place of arguments that now come in pieces.
		return t.beginAfter(call, f, sameSlot && call.arguments.state == empty && !isWhole(f.arguments.text()))
	}
	call.nameResent = !f.arguments.filled()
	t.remember(f, call)
	return call
}

// placeOtherID starts a call for a fragment that has a name and a new id. Some servers
// give a new id to each fragment of one call, so both may be in doubt until a later
// fragment shows that this server does not.
func (t *callTable) placeOtherID(f fragment, earlier *joinedCall) *joinedCall {
	call := t.beginAfter(earlier, f, earlier.call.Name == "")
	if t.steadyIDs || !earlier.mayGoOnAs(f.Name) {
		return call
	}
	for _, c := range []*joinedCall{earlier, call} {
		c.mayBeHalved = true
		t.out.doubts.newID.add(c)
	}
	if earlier.arguments.state != open && f.arguments.filled() {
		// The earlier call now seems over, so it may be run before that is known.
		markAmbiguous(t.out.doubts.newID.take()...)
	}
	return call
}

// placeOtherName returns the call of a fragment that differs from a call only by its name.
func (t *callTable) placeOtherName(f fragment, call *joinedCall) *joinedCall {
	hasArguments := call.arguments.state != notBegun
	switch {
	case hasArguments && f.ID == "" && f.Index != noIndex && f.Index != call.index:
		// The call's arguments came under this index by a guess, so they may be the new call's.
		return t.beginAfter(call, f, true)
	case hasArguments && (f.ID != "" || f.arguments.filled()):
		return t.begin(f.Call)
	case hasArguments && call.call.ID == "" && call.arguments.state == whole:
		// This is a new call if it gets arguments, and otherwise may be the rest of the name.
		return t.beginContinuing(f.Call, call)
	case hasArguments, call.call.ID == "", f.ID != "", f.arguments.filled():
		return t.beginAfter(call, f, true)
	}
	// The server gives each call an id, so this is more of the name. A call cannot
	// change its name, so another takes its place.
	if !strings.HasPrefix(f.Name, call.call.Name) {
		f.Name = call.call.Name + f.Name
	}
	f.ID = call.call.ID
	call.retract()
	return t.begin(f.Call)
}

// beginAfter starts a call. If the fragment could also have belonged to the
// earlier one, neither is safe.
func (t *callTable) beginAfter(earlier *joinedCall, f fragment, couldBelong bool) *joinedCall {
	if !couldBelong {
		return t.begin(f.Call)
	}
	markAmbiguous(earlier) // This comes first, since a later call lets the stream run the earlier one.
	call := t.begin(f.Call)
	markAmbiguous(call)
	return call
}

// remember lets later fragments find a call by this fragment's index.
func (t *callTable) remember(f fragment, call *joinedCall) { track(t.out, &t.byIndex, f.Index, call) }

// mayGoOnAs reports whether a fragment with this name could be more of the call.
func (c *joinedCall) mayGoOnAs(name string) bool {
	return c.call.Name == "" || name == c.call.Name && (c.arguments.unfinished() || c.call.Ambiguous || c.mayBeHalved)
}
