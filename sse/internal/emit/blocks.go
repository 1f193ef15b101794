package emit

// Anthropic, Bedrock and Gemini Interactions each send a response as a list of numbered
// blocks, which start, get deltas and stop. This file keeps that list as the root of the
// message, and decides which blocks go back. A format says only how its blocks are spelt.

import (
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// OpenBlock adds a block to the message, and returns it. It is absent until it is filled.
func (m *Message) OpenBlock(index int) *Draft {
	block := m.Root.Add()
	Track(m.out, &m.blocks, index, block)
	return block
}

// Block returns the block that last had an index, or nil. The message may be nil.
func (m *Message) Block(index int) *Draft {
	if m == nil {
		return nil
	}
	return m.blocks[index]
}

// DropBlock takes the block at an index out of the message, which may be nil.
func (m *Message) DropBlock(index int) {
	if block := m.Block(index); block != nil {
		block.Become(Absent)
		delete(m.blocks, index)
	}
}

// BeginBlock starts a call whose block has started. Empty arguments there only hold the
// place of the deltas to come.
func (t *CallTable) BeginBlock(head stream.Call, arguments payload.Value) *Call {
	call := t.Begin(head)
	if arguments.Filled() {
		call.Add(arguments)
	}
	return call
}

// BlockRules say which blocks a provider refuses in a request.
type BlockRules struct {
	Refused   func(block *Draft) bool // the provider refuses the block wherever it stands
	NeverLast func(block *Draft) bool // it refuses the block at the end of the message

	IsServerCall func(block *Draft) bool // the block is a call that the provider runs
	CallID       []string                // the path to the id of such a call
	ResultOf     []string                // the path, in a result, to the id of its call

	// Abandoned is how many blocks, from the first, another model has taken over from.
	Abandoned int
}

// BlocksToSend returns the blocks that the provider will accept in a request.
//
// A provider refuses a call of its own that has no result, if it will never come back to that
// call, as after a cut. A turn that is paused, or that stops for the caller's tool, must keep the call.
func (m *Message) BlocksToSend(rules BlockRules) []*Draft {
	answered := map[string]bool{}
	for _, block := range m.Root.Children {
		if id := block.TextAt(rules.ResultOf...); id != "" {
			answered[id] = true
		}
	}
	var blocks []*Draft
	for i, block := range m.Root.Children {
		neverAnswered := rules.IsServerCall(block) && !answered[block.TextAt(rules.CallID...)] && (m.WasCut() || i < rules.Abandoned)
		if block.Kind != Absent && !block.isRepeat() && !neverAnswered && !rules.Refused(block) {
			blocks = append(blocks, block)
		}
	}
	return TrimEnd(blocks, rules.NeverLast)
}
