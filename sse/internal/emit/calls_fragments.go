package emit

// This file decides which call a fragment belongs to. Servers repeat, skip and omit indexes
// and ids, so the table weighs all the evidence. Where two joins are possible it takes one,
// and marks both calls as ambiguous. docs/providers.md has the rules as a table.

import (
	"cmp"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// A Fragment is a piece of a tool call. Any of its fields may be missing.
type Fragment struct {
	stream.Call // Index is the provider's, or NoIndex
	Arguments   payload.Value
}

// NoIndex is the index of a fragment that has none.
const NoIndex = -1 << 31

// IndexOf returns the member index of an object, or NoIndex.
func IndexOf(entry payload.Value) int {
	if index := entry.Get("index"); index.Given() {
		return index.Int()
	}
	return NoIndex
}

// Add joins a fragment to its call, and returns that call. It returns nil for a
// fragment that holds nothing.
func (t *CallTable) Add(f Fragment) *Call {
	call := t.candidate(f)
	if !t.steadyIDs && call != nil && (f.ID == "" || f.ID == call.Head.ID) && f.Arguments.Filled() {
		t.steadyIDs, t.out.doubts.newID = true, nil
	}
	switch {
	case call == nil && f.ID == "" && f.Name == "" && f.Arguments.Text() == "":
		return nil
	case call == nil:
		call = t.Begin(f.Call)
	case f.Name == "":
		call = t.placeUnnamed(f, call)
	default:
		call = t.placeNamed(f, call)
	}
	if call.Head.ID == "" && f.ID != "" || call.Head.Name == "" && f.Name != "" {
		call.Learn(f.Call)
		t.remember(f, call)
	}
	// An index that drifts does not come back, so these were two calls.
	if call.drifted && f.Index == call.index && f.Arguments.Filled() {
		MarkAmbiguous(call)
	}
	call.drifted = call.drifted || f.Index != NoIndex && f.Index != call.index
	call.Add(f.Arguments)
	return call
}

// candidate returns the call that a fragment points to: by its id, or else its
// index, or else the newest. It is nil if there are no calls.
func (t *CallTable) candidate(f Fragment) *Call {
	if len(t.list) == 0 {
		return nil
	}
	atIndex := t.atIndex(f.Index)
	if atIndex != nil && (f.ID == "" || f.ID == atIndex.Head.ID) {
		return atIndex
	}
	return cmp.Or(t.byID[f.ID], atIndex, t.list[len(t.list)-1])
}

// atIndex returns the call that last had an index, or nil. For NoIndex that is the newest call.
func (t *CallTable) atIndex(index int) *Call {
	if newest := t.list[len(t.list)-1]; index == NoIndex || index == newest.index {
		return newest
	}
	return t.byIndex[index]
}

// placeUnnamed returns the call of a fragment that has no name.
func (t *CallTable) placeUnnamed(f Fragment, call *Call) *Call {
	hasItsID := f.ID != "" && f.ID == call.Head.ID
	newIndex := t.atIndex(f.Index) == nil
	switch {
	case newIndex && f.ID != "" && !hasItsID:
		// The name may come later, or this may be the last call under a new label.
		return t.beginAfter(call, f, f.Arguments.Filled() && call.IsOpen())
	case call.nameResent && OpensObject(f.Arguments):
		f.ID, f.Name = call.Head.ID, call.Head.Name
		return t.Begin(f.Call)
	case !f.Arguments.Filled():
		return call
	}

	if len(t.list) > 1 && !hasItsID && (newIndex || call.sharesIndex || call.state() == whole) {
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
func (t *CallTable) markRivals(f Fragment, call *Call) {
	if strings.TrimSpace(f.Arguments.Text()) == "" && call.state() != open {
		return
	}
	trustsIndex := f.Index == call.index && f.Index != NoIndex && call.state() != whole
	// A call with no arguments is over once a later one takes its index. But if the later
	// call cannot take these arguments, they may be the earlier call's after all.
	couldBegin := OpensObject(f.Arguments) && (t.atIndex(f.Index) == nil || !call.IsOpen())
	for _, other := range t.list[max(len(t.list)-maxRivals, 0):] {
		couldGoOn := other.state() == open || other.state() == notBegun && couldBegin
		if other != call && couldGoOn && !other.Head.Retracted && (!trustsIndex || other.index == f.Index) {
			MarkAmbiguous(call, other)
		}
	}
}

// placeNamed returns the call of a fragment that has a name.
func (t *CallTable) placeNamed(f Fragment, call *Call) *Call {
	hasItsID := f.ID != "" && f.ID == call.Head.ID
	hasOtherID := f.ID != "" && call.Head.ID != "" && !hasItsID
	sameIndex := t.atIndex(f.Index) == call
	switch {
	case !sameIndex && (!hasItsID || call.Head.Name != "" && f.Name != call.Head.Name):
		// If calls have ids and this has none, the index may have drifted.
		return t.beginAfter(call, f, f.ID == "" && call.Head.ID != "" && call.mayGoOnAs(f.Name))
	case hasOtherID:
		return t.placeOtherID(f, call)
	case call.Head.Name == "":
		return call
	case f.Name != call.Head.Name:
		return t.placeOtherName(f, call)
	case call.nameResent && OpensObject(f.Arguments):
		return t.Begin(f.Call)
	case call.IsOpen(), sameIndex && call.Head.ID != "":
		t.remember(f, call)
		return call
	case OpensObject(f.Arguments):
		// A {} may have held the place of arguments that now come in pieces.
		return t.beginAfter(call, f, sameIndex && call.state() == empty && !IsWhole(f.Arguments.Text()))
	}
	call.nameResent = !f.Arguments.Filled()
	t.remember(f, call)
	return call
}

// placeOtherID starts a call for a fragment that has a name and a new id. Some servers
// give a new id to each fragment of one call, so both may be in doubt until a later
// fragment shows that this server does not.
func (t *CallTable) placeOtherID(f Fragment, earlier *Call) *Call {
	call := t.beginAfter(earlier, f, earlier.Head.Name == "")
	if t.steadyIDs || !earlier.mayGoOnAs(f.Name) {
		return call
	}
	for _, c := range []*Call{earlier, call} {
		c.mayBeSplit = true
		t.out.doubts.newID.add(c)
	}
	if earlier.state() != open && f.Arguments.Filled() {
		// The earlier call now seems over, so it may be run before that is known.
		MarkAmbiguous(t.out.doubts.newID.take()...)
	}
	return call
}

// placeOtherName returns the call of a fragment that differs from a call only by its name.
func (t *CallTable) placeOtherName(f Fragment, call *Call) *Call {
	hasArguments := call.HasBegun()
	switch {
	case hasArguments && f.ID == "" && f.Index != NoIndex && f.Index != call.index:
		// The call's arguments came under this index by a guess, so they may be the new call's.
		return t.beginAfter(call, f, true)
	case hasArguments && (f.ID != "" || f.Arguments.Filled()):
		return t.Begin(f.Call)
	case hasArguments && call.Head.ID == "" && call.state() == whole:
		// This is a new call if it gets arguments, and otherwise may be the rest of the name.
		return t.beginContinuing(f.Call, call)
	case hasArguments, call.Head.ID == "", f.ID != "", f.Arguments.Filled():
		return t.beginAfter(call, f, true)
	}
	// The server gives each call an id, so this is more of the name. A call cannot
	// change its name, so another takes its place.
	if !strings.HasPrefix(f.Name, call.Head.Name) {
		f.Name = call.Head.Name + f.Name
	}
	f.ID = call.Head.ID
	call.Retract()
	return t.Begin(f.Call)
}

// beginAfter starts a call. If the fragment could also have belonged to the
// earlier one, neither is safe.
func (t *CallTable) beginAfter(earlier *Call, f Fragment, couldBelong bool) *Call {
	if !couldBelong {
		return t.Begin(f.Call)
	}
	MarkAmbiguous(earlier) // This comes first, since a later call lets the stream run the earlier one.
	call := t.Begin(f.Call)
	MarkAmbiguous(call)
	return call
}

// remember lets later fragments find a call by this fragment's index.
func (t *CallTable) remember(f Fragment, call *Call) { Track(t.out, &t.byIndex, f.Index, call) }

// mayGoOnAs reports whether a fragment with this name could be more of the call.
func (c *Call) mayGoOnAs(name string) bool {
	return c.Head.Name == "" || name == c.Head.Name && (c.IsOpen() || c.Head.Ambiguous || c.mayBeSplit)
}
