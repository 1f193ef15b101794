package emit

// This file holds the one table of tool calls, which every format fills. A call that the
// stream may take for safe has only its own fragments, and shares its id with no other call
// of its choice. Where either is in doubt, the call is marked Ambiguous.

import (
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// A CallTable holds the tool calls of one choice.
type CallTable struct {
	out     *Output
	choice  int
	list    []*Call // in the order they began
	byIndex map[int]*Call
	byID    map[string]*Call

	HasArguments bool // some call has been given arguments
	steadyIDs    bool // arguments came without a new id, so the server does not give one to each fragment
}

// A Call is a tool call whose fragments are arriving.
type Call struct {
	Head  *stream.Call // what is known of the call; only the call's own methods may change it
	Extra *Draft       // what else its fragments hold, for a format that builds its message last
	table *CallTable

	text     []byte   // its arguments so far, to compare with another account of them
	hasText  bool     // they are more than white space
	ended    bool     // the provider has said that no more will come
	progress progress // see [Call.state]

	// A call that may only be a part of an earlier one is withheld: the stream does not hear
	// of it yet. To hear of it would let the stream run the earlier call.
	withheld  bool
	repeats   *Call // the earlier call with its id, for as long as the two agree
	compared  bool  // the two have been compared since this one last changed
	continues *Call // the earlier call, if this call's name may be the rest of that call's name

	// These are evidence for [CallTable.Add].
	index       int  // the provider's index in the call's first fragment
	drifted     bool // a later fragment had another index
	sharesIndex bool // an earlier call had the same index, or like this one had none
	nameResent  bool // its name came again, so the next { may begin another call
	mayBeSplit  bool // it and its neighbour may be one call, under two ids
}

// callSize is about what a call takes in memory, besides its strings.
const callSize = 400

// CallsOf returns the table of a choice's calls.
func (o *Output) CallsOf(choice int) *CallTable {
	if o.lastTable == nil || o.lastTable.choice != choice {
		o.lastTable = o.tables[choice]
	}
	if o.lastTable == nil {
		o.lastTable = &CallTable{out: o, choice: choice}
		Track(o, &o.tables, choice, o.lastTable)
	}
	return o.lastTable
}

// Begin starts a call. The head's Index is the provider's, or NoIndex.
func (t *CallTable) Begin(head stream.Call) *Call { return t.beginContinuing(head, nil) }

// beginContinuing starts a call whose name may be the rest of an earlier call's name.
func (t *CallTable) beginContinuing(head stream.Call, earlier *Call) *Call {
	// The stream's calls are numbered in the order they begin, since providers' own
	// indexes repeat, skip and go missing.
	o := t.out
	c := &Call{Head: &stream.Call{Index: o.callCount}, table: t, index: head.Index, withheld: true, continues: earlier}
	o.callCount++
	o.checkCount(o.callCount)
	o.Hold(callSize)
	if len(t.list) > 0 {
		previous := t.list[len(t.list)-1]
		previous.nameResent = false
		previous.checkName()
		c.sharesIndex = t.atIndex(head.Index) != nil
	}
	t.list = append(t.list, c)
	Track(o, &t.byIndex, head.Index, c)
	o.doubts.noArguments.add(c)

	c.Learn(head)
	switch {
	case c.repeats == nil && c.continues == nil:
		c.reveal()
	case c.continues != nil:
		o.doubts.unchecked.add(c)
	}
	return c
}

// BeginWhole starts a call that comes with all of its arguments.
func (t *CallTable) BeginWhole(head stream.Call, arguments payload.Value) *Call {
	c := t.Begin(head)
	c.Add(arguments)
	c.checkRepeat()
	return c
}

// At returns the call that last had one of the provider's indexes, or nil.
func (t *CallTable) At(index int) *Call { return t.byIndex[index] }

// Settle notes that the provider has ended the call at an index, so that it is no
// rival for the fragments of later calls.
func (t *CallTable) Settle(index int) {
	if c := t.byIndex[index]; c != nil {
		c.Settle()
	}
}

// RetractAll takes back every call so far that was for the caller to run.
func (t *CallTable) RetractAll() {
	for _, c := range t.list {
		if !c.Head.Server {
			c.Retract()
		}
	}
	t.list, t.byIndex, t.byID = nil, nil, nil
}

// Learn fills in what was not known of the call.
func (c *Call) Learn(more stream.Call) {
	o, hadID := c.table.out, c.Head.ID != ""
	c.compared = false
	fill := func(field *string, text string) {
		if *field == "" {
			*field = o.Keep(text)
		}
	}
	c.amend(func(call *stream.Call) {
		fill(&call.ID, more.ID)
		fill(&call.Name, more.Name)
		fill(&call.Namespace, more.Namespace)
		call.Server, call.FreeText = call.Server || more.Server, call.FreeText || more.FreeText
	})
	if c.Head.Name != "" {
		delete(o.doubts.noName, c.Head.Index)
	}
	if !hadID && c.Head.ID != "" {
		c.claimID()
	}
}

// amend changes the description of the call, and tells the stream of the change.
func (c *Call) amend(change func(*stream.Call)) {
	call := *c.Head // The deltas so far point to the old description, which must stay as it is.
	change(&call)
	if call != *c.Head {
		c.Head = &call
		if !c.withheld {
			c.send("")
		}
	}
}

// send gives the stream the description of the call, and any more of its arguments.
func (c *Call) send(text string) {
	d := c.table.out.newDelta()
	d.Kind, d.Choice, d.Call, d.Text = stream.ToolPart, c.table.choice, c.Head, text
}

// reveal tells the stream of a call that was withheld, and of its arguments so far.
func (c *Call) reveal() {
	if c.withheld {
		c.withheld = false
		c.send("")
		if !c.IsEmpty() {
			c.send(string(c.text))
		}
	}
}

// Retract notes that the provider has taken the call back.
func (c *Call) Retract() { c.amend(func(call *stream.Call) { call.Retracted = true }) }

// MarkServer notes that the provider has run the call itself.
func (c *Call) MarkServer() { c.Learn(stream.Call{Server: true}) }

// MarkAmbiguous notes that these calls may be joined wrongly, so that none of them is run.
func MarkAmbiguous(calls ...*Call) {
	for _, c := range calls {
		c.amend(func(call *stream.Call) { call.Ambiguous = true })
	}
}

// Add appends the text of a value to the call's arguments.
func (c *Call) Add(piece payload.Value) { c.table.out.Add(c.Target(), piece) }

// Target returns where the text of the call's arguments goes.
func (c *Call) Target() Target {
	return Target{Kind: stream.ToolPart, Choice: c.table.choice, call: c}
}

// Write appends to the call's arguments.
func (c *Call) Write(text string) {
	if text == "" {
		return
	}
	o := c.table.out
	if len(c.text) == 0 {
		delete(o.doubts.noArguments, c.Head.Index)
		if c.Head.Name == "" {
			o.doubts.noName.add(c)
		}
	}
	c.text = append(c.text, text...)
	o.Hold(len(text))
	if !c.withheld {
		c.send(text)
	}
	if !c.Head.FreeText && isBlank(text) { // White space is no evidence of anything.
		return
	}
	c.hasText, c.compared, c.table.HasArguments = true, false, true
	if c.repeats != nil || c.continues != nil {
		c.checkAsItGrows()
	}
}

// Settle notes that the provider has ended the call.
func (c *Call) Settle() {
	c.ended = true
	c.checkRepeat()
}

// IsEmpty reports whether the call has been given no text at all as its arguments.
func (c *Call) IsEmpty() bool { return len(c.text) == 0 }

// HasBegun reports whether the call has been given more than white space, or has ended.
func (c *Call) HasBegun() bool { return c.hasText || c.ended }

// IsOpen reports whether more of the call's arguments are to be expected.
func (c *Call) IsOpen() bool { return c.state() <= open }
