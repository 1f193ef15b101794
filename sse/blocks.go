package sse

// Anthropic, Bedrock and Gemini Interactions each send a response as a list of numbered
// blocks, which start, get deltas and stop. This file keeps that list as the root of the
// message, and decides which blocks go back. A format says only how its blocks are spelt.

import "github.com/jsondrip/jsondrip/stream"

// openBlock adds a block to the message, and returns it. It is absent until it is filled.
func (m *message) openBlock(index int) *draft {
	block := m.root.add()
	track(m.out, &m.blocks, index, block)
	return block
}

// block returns the block that last had an index, or nil. The message may be nil.
func (m *message) block(index int) *draft {
	if m == nil {
		return nil
	}
	return m.blocks[index]
}

// dropBlock takes the block at an index out of the message, which may be nil.
func (m *message) dropBlock(index int) {
	if block := m.block(index); block != nil {
		block.become(absentDraft)
		delete(m.blocks, index)
	}
}

// beginBlock starts a call whose block has started. Empty arguments there only hold the
// place of the deltas to come.
func (t *callTable) beginBlock(head stream.Call, arguments value) *joinedCall {
	call := t.begin(head)
	if arguments.filled() {
		call.add(arguments)
	}
	return call
}

// blockRules say which blocks a provider refuses in a request.
type blockRules struct {
	refused   func(block *draft) bool // wherever it stands
	neverLast func(block *draft) bool // at the end of the message

	isServerCall func(block *draft) bool // the provider runs it itself
	callID       []string                // the path to the id of such a call
	resultOf     []string                // the path, in a result, to the id of its call

	// abandoned is how many blocks, from the first, another model has taken over from.
	abandoned int
}

// blocksToSend returns the blocks that the provider takes back.
//
// It refuses a server's call that has no result, if it will never come back to that call, as
// after a cut. A turn that is paused, or that stops for the caller's tool, must keep the call.
func (m *message) blocksToSend(rules blockRules) []*draft {
	answered := map[string]bool{}
	for _, block := range m.root.children {
		if id := block.textAt(rules.resultOf...); id != "" {
			answered[id] = true
		}
	}
	var blocks []*draft
	for i, block := range m.root.children {
		isStranded := rules.isServerCall(block) && !answered[block.textAt(rules.callID...)] && (m.wasCut() || i < rules.abandoned)
		if block.kind != absentDraft && !block.isRepeat() && !isStranded && !rules.refused(block) {
			blocks = append(blocks, block)
		}
	}
	return trimEnd(blocks, rules.neverLast)
}
