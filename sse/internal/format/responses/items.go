package responses

// This file finds the item that an event is about. Whether two calls are one is not decided
// here, but by the table of calls.

import (
	"cmp"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// An item is one entry of a Responses output.
type item struct {
	id       string
	streamed kinds // the texts that came as deltas
	given    kinds // the texts that came in any way
	textDone bool  // its texts come in their own .done events
	prose    bool  // it is commentary, and not the answer

	call  *emit.Call // nil unless it is a call
	early string     // the arguments that it was added with, in case no others come
	done  bool       // the call has had its output_item.done

	kept *emit.Draft // the item in the message to send back
	text *emit.Draft // the text in that which has been streamed
}

// kinds is a set of the kinds of text.
type kinds [stream.RefusalPart + 1]bool

// An itemTable finds the item that an event is about. Copilot changes the id on every
// event, and some gateways omit the index, reuse it or let it drift.
type itemTable struct {
	byIndex map[int]*item
	byID    map[string]*item // by the item's id, and by a call's call_id
	newest  *item
}

// eventIDs are the ids in an event. Any of them may be empty.
type eventIDs struct{ item, call string }

func idsOf(event payload.Value) eventIDs {
	body := event.Get("item")
	return eventIDs{event.Get("item_id").Or(body.Get("id")).Text(), event.Get("call_id").Or(body.Get("call_id")).Text()}
}

// open starts the item that an event is about.
func (t *itemTable) open(event payload.Value, out *emit.Output) *item {
	t.newest = &item{id: out.Keep(idsOf(event).item)}
	if index := event.Get("output_index"); index.Given() {
		emit.Track(out, &t.byIndex, index.Int(), t.newest)
	}
	if t.newest.id != "" {
		emit.Track(out, &t.byID, t.newest.id, t.newest)
	}
	return t.newest
}

// find returns the item at an event's index, or with its id if it has no index, or nil.
func (t *itemTable) find(event payload.Value) *item {
	if index := event.Get("output_index"); index.Given() && t.byIndex != nil {
		return t.byIndex[index.Int()]
	}
	ids := idsOf(event)
	return cmp.Or(t.byID[ids.item], t.byID[ids.call])
}

// findCall is find for an event about a call, where an id that another call is known
// by counts for more than the index.
func (t *itemTable) findCall(event payload.Value) *item {
	found, ids := t.find(event), idsOf(event)
	if found != nil && found.has(ids) {
		return found
	}
	if named := t.byID[cmp.Or(ids.call, ids.item)]; named != nil && named.call != nil && !named.done {
		return named
	}
	return found
}

// orOpen returns the item that was found, or else the one that an event must mean.
func (t *itemTable) orOpen(found *item, event payload.Value, out *emit.Output) *item {
	switch {
	case found != nil:
		return found
	case t.newest != nil && !event.Get("output_index").Given():
		return t.newest
	}
	return t.open(event, out)
}

// has reports whether the ids are those of the item. A call_id decides, if both have one.
func (it *item) has(ids eventIDs) bool {
	if it.call != nil && it.call.Head.ID != "" && ids.call != "" {
		return ids.call == it.call.Head.ID
	}
	return ids.item == "" || ids.item == it.id
}

// isStartOf reports whether the item is a call that began before it was added: its
// arguments came first, or it is added twice.
func (it *item) isStartOf(added stream.Call) bool {
	if it.call == nil || it.done {
		return false
	}
	call := it.call.Head
	return (call.Name == "" || call.Name == added.Name && call.ID == added.ID && it.call.IsEmpty())
}

// isOtherThan reports whether a finished call only reuses the index of this one.
func (it *item) isOtherThan(finished stream.Call) bool {
	if it.call == nil {
		return false
	}
	call := it.call.Head
	return call.Name != "" && (finished.Name != "" && call.Name != finished.Name || it.done && call.ID != finished.ID)
}
