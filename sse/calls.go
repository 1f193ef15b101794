package sse

// This file holds the one table of tool calls, which every format fills. Its invariant is
// that a call which the stream takes for safe has only its own fragments, and that no other
// such call of its choice has its id. Where that is in doubt, the call is marked Ambiguous.

import (
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// A callTable holds the tool calls of one choice.
type callTable struct {
	out     *output
	choice  int
	calls   []*joinedCall // in the order they began
	byIndex map[int]*joinedCall
	byID    map[string]*joinedCall

	hasArguments bool // some call has been given arguments
	steadyIDs    bool // arguments came without a new id, so the server does not give one to each fragment
}

// A joinedCall is a tool call whose fragments are arriving.
type joinedCall struct {
	call      *stream.Call // what is known of it; only its own methods may change that
	table     *callTable
	text      []byte // its arguments so far, to compare with another account of them
	arguments progress
	entry     *draft // what else its fragments hold, for a format that builds its message last

	// A call that may only be a part of an earlier one is withheld: the stream does not hear
	// of it yet. To hear of it would let the stream run the earlier call.
	withheld  bool
	repeats   *joinedCall // the earlier call with its id, for as long as the two agree
	continues *joinedCall // the earlier call, if this one's name may be the rest of that one's

	// These are evidence for [callTable.add].
	index       int  // the provider's index in the call's first fragment
	drifted     bool // a later fragment had another index
	sharesSlot  bool // an earlier call had the same index, or like this one had none
	nameResent  bool // its name came again, so the next { may begin another call
	mayBeHalved bool // it may be one call with its neighbour, under a new id
}

// callSize is about what a call takes in memory, besides its strings.
const callSize = 400

// callsOf returns the table of a choice's calls.
func (o *output) callsOf(choice int) *callTable {
	if o.lastTable == nil || o.lastTable.choice != choice {
		o.lastTable = o.tables[choice]
	}
	if o.lastTable == nil {
		o.lastTable = &callTable{out: o, choice: choice}
		track(o, &o.tables, choice, o.lastTable)
	}
	return o.lastTable
}

// begin starts a call. The head's Index is the provider's, or noIndex.
func (t *callTable) begin(head stream.Call) *joinedCall { return t.beginContinuing(head, nil) }

// beginContinuing starts a call whose name may be the rest of an earlier call's name.
func (t *callTable) beginContinuing(head stream.Call, earlier *joinedCall) *joinedCall {
	// The stream's calls are numbered in the order they begin, since providers' own
	// indexes repeat, skip and go missing.
	o, described := t.out, &stream.Call{Index: t.out.calls}
	o.calls++
	o.checkCount(o.calls)
	o.hold(callSize)
	c := &joinedCall{
		call: described, table: t, index: head.Index, withheld: true, continues: earlier,
	}
	if len(t.calls) > 0 {
		previous := t.calls[len(t.calls)-1]
		previous.nameResent = false
		previous.checkName()
		c.sharesSlot = t.atIndex(head.Index) != nil
	}
	t.calls = append(t.calls, c)
	track(o, &t.byIndex, head.Index, c)
	o.doubts.noArguments.add(c)

	c.learn(head)
	switch {
	case c.repeats == nil && c.continues == nil:
		c.reveal()
	case c.continues != nil:
		o.doubts.unchecked.add(c)
	}
	return c
}

// beginWhole starts a call that comes with all of its arguments.
func (t *callTable) beginWhole(head stream.Call, arguments value) *joinedCall {
	c := t.begin(head)
	c.add(arguments)
	c.checkRepeat()
	return c
}

// at returns the call that last had one of the provider's indexes, or nil.
func (t *callTable) at(index int) *joinedCall { return t.byIndex[index] }

// settle notes that the provider has ended the call at an index, so that it is no
// rival for the fragments of later calls.
func (t *callTable) settle(index int) {
	if c := t.byIndex[index]; c != nil {
		c.settle()
	}
}

// retractAll takes back every call so far that was for the caller to run.
func (t *callTable) retractAll() {
	for _, c := range t.calls {
		if !c.call.Server {
			c.retract()
		}
	}
	t.calls, t.byIndex, t.byID = nil, nil, nil
}

// learn fills in what was not known of the call.
func (c *joinedCall) learn(more stream.Call) {
	o, hadID := c.table.out, c.call.ID != ""
	fill := func(field *string, text string) {
		if *field == "" {
			*field = o.keep(text)
		}
	}
	c.amend(func(call *stream.Call) {
		fill(&call.ID, more.ID)
		fill(&call.Name, more.Name)
		fill(&call.Namespace, more.Namespace)
		call.Server, call.FreeText = call.Server || more.Server, call.FreeText || more.FreeText
	})
	if c.call.Name != "" {
		delete(o.doubts.noName, c.call.Index)
	}
	if !hadID && c.call.ID != "" {
		c.claimID()
	}
}

// amend changes the description of the call, and tells the stream of the change.
func (c *joinedCall) amend(change func(*stream.Call)) {
	call := *c.call // The deltas so far point to the old description, which must stay as it is.
	change(&call)
	if call != *c.call {
		c.call = &call
		if !c.withheld {
			c.send("")
		}
	}
}

// send gives the stream the description of the call, and any more of its arguments.
func (c *joinedCall) send(text string) {
	o := c.table.out
	o.deltas = append(o.deltas, stream.Delta{Kind: stream.ToolPart, Choice: c.table.choice, Call: c.call, Text: text})
}

// reveal tells the stream of a call that was withheld, and of its arguments so far.
func (c *joinedCall) reveal() {
	if c.withheld {
		c.withheld = false
		c.send("")
		if !c.isEmpty() {
			c.send(string(c.text))
		}
	}
}

// retract notes that the provider has taken the call back.
func (c *joinedCall) retract() { c.amend(func(call *stream.Call) { call.Retracted = true }) }

// markServer notes that the provider has run the call itself.
func (c *joinedCall) markServer() { c.learn(stream.Call{Server: true}) }

// markAmbiguous notes that these calls may be joined wrongly, so that none of them is run.
func markAmbiguous(calls ...*joinedCall) {
	for _, c := range calls {
		c.amend(func(call *stream.Call) { call.Ambiguous = true })
	}
}

// add appends the text of a value to the call's arguments.
func (c *joinedCall) add(piece value) { c.table.out.add(c.target(), piece) }

// target returns where the text of the call's arguments goes.
func (c *joinedCall) target() strand {
	return strand{kind: stream.ToolPart, choice: c.table.choice, owner: c}
}

// write appends to the call's arguments.
func (c *joinedCall) write(text string) {
	if text == "" {
		return
	}
	o, sizeBefore := c.table.out, c.arguments.size
	if len(c.text) == 0 {
		delete(o.doubts.noArguments, c.call.Index)
		if c.call.Name == "" {
			o.doubts.noName.add(c)
		}
	}
	c.text = append(c.text, text...)
	o.hold(len(text))
	c.arguments.write(text)
	if !c.withheld {
		c.send(text)
	}
	if c.arguments.size == sizeBefore && !c.call.FreeText { // White space shows nothing.
		return
	}
	c.table.hasArguments = true
	if c.repeats != nil || c.continues != nil {
		c.checkAsItGrows()
	}
}

// settle notes that the provider has ended the call.
func (c *joinedCall) settle() {
	if c.arguments.state == notBegun {
		c.arguments.state = empty
	}
	c.checkRepeat()
}

// isEmpty reports whether the call has been given no text at all as its arguments.
func (c *joinedCall) isEmpty() bool { return len(c.text) == 0 }

// hasBegun reports whether the call has been given more than white space, or has ended.
func (c *joinedCall) hasBegun() bool { return c.arguments.state != notBegun }

// isOpen reports whether more of the call's arguments are to be expected.
func (c *joinedCall) isOpen() bool { return c.arguments.unfinished() }

// A progress follows the brackets of a call's arguments, as evidence of whether
// more may come. The stream's parser has the last word on what they hold.
type progress struct {
	state             argumentsState
	depth             int
	size              int // in bytes, less the white space between tokens
	inString, escaped bool
}

type argumentsState uint8

const (
	notBegun argumentsState = iota
	open                    // {"a":
	empty                   // {}, which some servers send to hold the place of the real arguments
	whole                   // {"a":1}
)

func (p *progress) unfinished() bool { return p.state <= open }

func (p *progress) write(text string) {
	for i := range len(text) {
		c := text[i]
		switch {
		case p.inString:
			p.inString, p.escaped = p.escaped || c != '"', !p.escaped && c == '\\'
		case c <= ' ':
			continue
		case c == '"':
			p.inString = true
		case c == '{', c == '[':
			p.depth++
		case c == '}', c == ']':
			p.depth--
		}
		p.size++
	}
	switch {
	case p.size == 0:
	case p.depth > 0:
		p.state = open
	case p.size == len("{}"):
		p.state = empty
	default:
		p.state = whole
	}
}

// opensObject reports whether a value's text begins as an object does.
func opensObject(arguments value) bool {
	return strings.HasPrefix(strings.TrimSpace(arguments.text()), "{")
}

// isWhole reports whether arguments have begun, and every bracket in them has closed.
func isWhole(arguments string) bool {
	var p progress
	p.write(arguments)
	return !p.unfinished()
}

// isPlaceholder reports whether a text stands for no arguments.
func isPlaceholder(arguments string) bool {
	return slices.Contains([]string{"", "{}", "null"}, strings.TrimSpace(arguments))
}
