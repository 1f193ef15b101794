package lexer

import "strings"

// A block is a stretch of text, between two tags, that holds no documents.
//
// Tags are given as patterns. A lower-case letter matches either case, * matches a
// prefix such as "seed:" or nothing, and … matches up to the next mark.
type block struct {
	openers, closers []string
	reasoning        bool // otherwise its text is markup
}

var blocks = []block{
	{reasoning: true, openers: []string{"<*think>", "<*thinking>"}, closers: []string{"</*think>", "</*thinking>"}},
	{reasoning: true, openers: []string{"<*thought>"}, closers: []string{"</*thought>"}},
	{reasoning: true, openers: []string{"<*reasoning>"}, closers: []string{"</*reasoning>"}},
	{reasoning: true, openers: []string{"<scratchpad>"}, closers: []string{"</scratchpad>"}},
	{reasoning: true, openers: []string{"<思考>"}, closers: []string{"</思考>"}},
	{reasoning: true, openers: []string{"[THINK]"}, closers: []string{"[/THINK]"}}, // Mistral
	{reasoning: true, openers: []string{"◁think▷"}, closers: []string{"◁/think▷"}}, // Kimi
	{reasoning: true, openers: []string{"<longcat_think>"}, closers: []string{"</longcat_think>"}},
	{reasoning: true, openers: []string{"<|channel>thought"}, closers: []string{"<channel|>"}},                  // Gemma
	{reasoning: true, openers: []string{"<|start_thinking|>"}, closers: []string{"<|end_thinking|>"}},           // Cohere
	{reasoning: true, openers: []string{"<|begin_of_thought|>"}, closers: []string{"<|end_of_thought|>"}},       // OpenThinker
	{reasoning: true, openers: []string{"<|channel|>analysis"}, closers: []string{"<|channel|>final", endTurn}}, // harmony
	{ // The parameters of a tool call that is written as XML.
		openers: []string{"<*parameter=", "<*parameter name=", "<*param name=", "<｜dsml｜parameter ", "<|dsml|parameter ", "<arg_value>"},
		closers: []string{"</*parameter>", "</*param>", "</｜dsml｜parameter>", "</|dsml|parameter>", "</arg_value>", "</function>", "</*invoke>"},
	},
}

// endTurn ends an answer as well as reasoning, so alone it says nothing of drafts.
const endTurn = "<|end|>"

// templateReasoning is open when the chat template wrote the opener. Any closer of
// reasoning ends it.
var templateReasoning = func() block {
	all := block{reasoning: true}
	for _, b := range blocks {
		for _, closer := range b.closers {
			if b.reasoning && closer != endTurn {
				all.closers = append(all.closers, closer)
			}
		}
	}
	return all
}()

// markupTags are the other tags that are not meant for the reader.
var markupTags = []string{
	"<|start|>assistant", "<|…>", "<｜…>", "</｜…>", "[TOOL_CALLS]", "[ARGS]",
	"<*tool_call>", "</*tool_call>", "<*function_calls>", "</*function_calls>",
	"<function=…>", "</function>", "<*invoke …>", "</*invoke>", "<answer>", "</answer>",
}

func startsTag(r rune) bool { return r == '<' || r == '[' || r == '◁' }

// tag reads a character that may begin a tag.
func (l *Lexer) tag(r rune, size int) bool {
	g, p := &l.page, l.peekAt(l.pos)
	var opened *block
	var closes, endsDrafts bool
	switch {
	case g.block != nil:
		closes = p.takeTag(g.block.closers)
	case g.codeSpan && l.buf[l.pos-1] == '`': // The text speaks of the tag.
	case p.reasoningEnds():
		endsDrafts = true
	default:
		opened = p.takeOpener()
		if opened == nil {
			p.takeTag(markupTags)
		}
	}
	switch {
	case l.mustWait(&p):
		return false
	case p.at == 0:
		return l.untagged(r, size)
	case endsDrafts || closes && g.block.reasoning:
		return l.endReasoning(p.at)
	case opened != nil && opened.reasoning:
		l.passReasoningTag(p.at)
	default:
		l.passMarkup(p.at)
	}
	g.block = opened
	return true
}

// endReasoning passes a closer of n bytes. If no block is open, the reasoning began
// with the text.
func (l *Lexer) endReasoning(n int) bool {
	g := &l.page
	if g.block == nil {
		l.emit(Drafts, l.pos, nil)
		g.fence, g.comment = fence{}, 0
	}
	g.block, g.codeSpan = nil, false
	l.passReasoningTag(n)
	g.lineStart, g.opening = true, true
	return true
}

// passReasoningTag passes an opener or closer of n bytes, as a token of its own.
func (l *Lexer) passReasoningTag(n int) {
	l.page.markupEnds(l.offset() + int64(n))
	if n > 0 {
		t := l.emit(Prose, l.pos, l.buf[l.pos:l.pos+n])
		t.Markup, t.ReasoningTag = true, true
	}
	l.pos += n
}

// reasoningEnds passes a closer of reasoning, and otherwise nothing.
func (p *peek) reasoningEnds() bool { return p.takeTag(templateReasoning.closers) }

// takeOpener passes the opener of a block and returns the block, or nil.
func (p *peek) takeOpener() *block {
	for i := range blocks {
		if p.takeTag(blocks[i].openers) {
			return &blocks[i]
		}
	}
	return nil
}

// takeTag passes the text that the first matching pattern matches, and otherwise nothing.
func (p *peek) takeTag(patterns []string) bool {
	start := p.spot
	for _, pattern := range patterns {
		if p.takePattern(pattern) {
			return true
		}
		p.spot = start
	}
	return false
}

func (p *peek) takePattern(pattern string) bool {
	for _, want := range pattern {
		switch {
		case want == '*':
			start := p.spot
			if len(p.takeWhile(inWord)) == 0 || !p.take(':') {
				p.spot = start
			}
		case want == '…':
			p.takeWhile(func(r rune) bool { return r != nothing && !strings.ContainsRune("<>{\n", r) })
		case p.take(want):
		case want < 'a' || want > 'z' || !p.take(want-'a'+'A'):
			return false
		}
	}
	return true
}
