package sse

// This file finds the item that an event is about. Whether two calls are one is not decided
// here, but by the table of calls.

import (
	"cmp"

	"github.com/jsondrip/jsondrip/stream"
)

// An item is one entry of a Responses output.
type item struct {
	id       string
	streamed kinds // the texts that came as deltas
	given    kinds // the texts that came in any way
	textDone bool  // its texts come in their own .done events
	prose    bool  // it is commentary, and not the answer

	call  *joinedCall // nil unless it is a call
	early string      // the arguments that it was added with, in case no others come
	done  bool        // the call has had its output_item.done

	kept, text *draft // in the message to send back: the item, and the text that has streamed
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

func idsOf(event value) eventIDs {
	body := event.get("item")
	return eventIDs{event.get("item_id").or(body.get("id")).text(), event.get("call_id").or(body.get("call_id")).text()}
}

// open starts the item that an event is about.
func (t *itemTable) open(event value, out *output) *item {
	t.newest = &item{id: out.keep(idsOf(event).item)}
	if index := event.get("output_index"); index.given() {
		track(out, &t.byIndex, index.int(), t.newest)
	}
	if t.newest.id != "" {
		track(out, &t.byID, t.newest.id, t.newest)
	}
	return t.newest
}

// find returns the item at an event's index, or with its id if it has no index, or nil.
func (t *itemTable) find(event value) *item {
	if index := event.get("output_index"); index.given() && t.byIndex != nil {
		return t.byIndex[index.int()]
	}
	ids := idsOf(event)
	return cmp.Or(t.byID[ids.item], t.byID[ids.call])
}

// findCall is find for an event about a call, where an id that another call is known
// by counts for more than the index.
func (t *itemTable) findCall(event value) *item {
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
func (t *itemTable) orOpen(found *item, event value, out *output) *item {
	switch {
	case found != nil:
		return found
	case t.newest != nil && !event.get("output_index").given():
		return t.newest
	}
	return t.open(event, out)
}

// has reports whether the ids are those of the item. A call_id decides, if both have one.
func (it *item) has(ids eventIDs) bool {
	if it.call != nil && it.call.call.ID != "" && ids.call != "" {
		return ids.call == it.call.call.ID
	}
	return ids.item == "" || ids.item == it.id
}

// isStartOf reports whether the item is a call that began before it was added: its
// arguments came first, or it is added twice.
func (it *item) isStartOf(added stream.Call) bool {
	if it.call == nil || it.done {
		return false
	}
	call := it.call.call
	return (call.Name == "" || call.Name == added.Name && call.ID == added.ID && it.call.isEmpty())
}

// isOtherThan reports whether a finished call only reuses the index of this one.
func (it *item) isOtherThan(finished stream.Call) bool {
	if it.call == nil {
		return false
	}
	call := it.call.call
	return call.Name != "" && (finished.Name != "" && call.Name != finished.Name || it.done && call.ID != finished.ID)
}
