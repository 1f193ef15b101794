// Package payload indexes the JSON of one event, so that a format's reader can pick out a
// few members without copying or decoding the rest.
//
// An [Index] is a flat list of the values in a text, made from the lexer's tokens. A [Value]
// is a place in that list. It is the only way in, so this package sees every look that a
// reader takes at a payload.
package payload

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/jsondrip/jsondrip/lexer"
)

const (
	scanSize = 2 << 10 // bytes lexed at a time, which bounds the lexer's tokens
	keptSize = 8 << 10 // after a larger event, buffers are let go and not reused

	maxValues = 500_000 // how many values of one payload are indexed, which bounds the index at 20 MB

	// LimitValues names that limit.
	LimitValues lexer.Limit = "number of values in a payload"
)

// An Index lists the values of one JSON text. The zero Index is ready to use, and each text
// reuses the memory of the last.
type Index struct {
	lexer   *lexer.Lexer
	text    string
	nodes   []node // the values, in the order they begin
	decoded []byte // the strings that have escapes

	unlike uint // how many texts in a row could not be revised

	open     int32  // the innermost open container, or -1
	key      string // the key of the value to come
	inString bool
	opaque   int  // how many containers are open in one that is not indexed, itself included
	whole    bool // the root has closed
}

// A node is one value. Its descendants follow it in the list, so end skips over them all.
type node struct {
	key     string
	content span
	at      int32 // where the content starts in the text
	end     int32 // the node after its last descendant; while it is open, its parent
	kind    lexer.Kind
	escaped bool // content is a span of decoded, not of the text
	opaque  bool // a container that holds something, none of which is indexed
	looked  look
}

// A look is how much a reader has learned of a value, beyond its key and its kind.
type look uint8

const (
	notLooked look = iota
	atSize         // whether it is empty
	atContent
)

type span struct{ from, to int32 }

var (
	// ErrUnfinished says that a text is the start of a JSON value.
	ErrUnfinished = errors.New("its JSON stops short")
	errTrailing   = errors.New("there is more after its JSON")
)

func newLexer() *lexer.Lexer { return lexer.New(lexer.Options{Strict: true, MaxSize: math.MaxInt32}) }

// lexers are shared, so that a stream holds none while it waits for a payload.
var lexers = sync.Pool{New: func() any { return newLexer() }}

// ReleaseLexer passes the lexer on, once the text has all been read.
func (p *Index) ReleaseLexer() {
	if p.lexer != nil && len(p.text) <= keptSize {
		lexers.Put(p.lexer)
	}
	p.lexer = nil
}

// nodeLists are passed from one index to the next. An open stream holds none while its
// events repeat.
var nodeLists = sync.Pool{New: func() any { return new([pooledNodes]node) }}

const pooledNodes = 48

// Release empties the index, and passes its memory on. No value of it may be used afterwards.
func (p *Index) Release() {
	if cap(p.nodes) == pooledNodes {
		list := (*[pooledNodes]node)(p.nodes[:pooledNodes])
		clear(list[:])
		nodeLists.Put(list)
	}
	*p = Index{}
}

// Source returns the text that has been indexed.
func (p *Index) Source() string { return p.text }

// IsWhole reports whether the root has closed.
func (p *Index) IsWhole() bool { return p.whole }

// Reset empties the index for a text that [Index.Extend] will give. Call
// [Index.ReleaseLexer] after the last piece.
func (p *Index) Reset() {
	if len(p.text) > keptSize {
		p.Release()
	}
	if p.nodes == nil {
		p.nodes = nodeLists.Get().(*[pooledNodes]node)[:0]
	}
	if p.lexer == nil {
		p.lexer = lexers.Get().(*lexer.Lexer)
	}
	p.lexer.Reset()
	p.text, p.nodes, p.decoded = "", p.nodes[:0], p.decoded[:0]
	p.open, p.key, p.opaque, p.inString, p.whole = -1, "", 0, false, false
}

// Parse indexes a text that should be one whole value.
func (p *Index) Parse(text string) error {
	if p.tryRevise(text) {
		return nil
	}
	p.Reset()
	defer p.ReleaseLexer()
	if err := p.Extend(text); err != nil {
		p.whole = false
		return err
	}
	if !p.whole {
		return ErrUnfinished
	}
	return nil
}

// Extend indexes what is new in text, which starts with the text so far.
func (p *Index) Extend(text string) error {
	rest := text[len(p.text):]
	for p.text = text; rest != ""; {
		n := min(len(rest), scanSize)
		if err := p.addTokens(p.lexer.ScanString(rest[:n])); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return p.lexer.Err()
}

// addTokens adds a node for each value that begins in the tokens.
func (p *Index) addTokens(tokens []lexer.Token) error {
	for i := range tokens {
		t := &tokens[i]
		if p.opaque > 0 && p.skip(t.Kind) {
			continue
		}
		at := int32(t.Offset)
		content := span{at, at + int32(len(t.Text))}
		switch t.Kind {
		case lexer.Key:
			if p.verbatim(content) {
				p.key = p.text[content.from:content.to]
			} else {
				p.key = string(t.Text)
			}
		case lexer.StringPiece:
			p.addPiece(t)
		case lexer.String:
			if p.inString || !p.verbatim(content) {
				p.addPiece(t)
				p.inString = false
			} else {
				p.add(lexer.String, content)
			}
		case lexer.Number, lexer.True, lexer.False, lexer.Null:
			if !p.inFilledArray() {
				p.add(t.Kind, content)
			}
		case lexer.ObjectStart, lexer.ArrayStart:
			if isOpaque(p.key) {
				p.opaque = 1
			}
			p.add(t.Kind, content).end = p.open
			p.open = int32(len(p.nodes) - 1)
		case lexer.ObjectEnd, lexer.ArrayEnd:
			p.close(at + 1)
		case lexer.End:
			p.whole = true
		case lexer.Begin:
			if p.whole {
				return errTrailing
			}
		}
	}
	if len(p.nodes) > maxValues {
		return &lexer.LimitError{Limit: LimitValues, Max: maxValues}
	}
	return nil
}

// isOpaque reports whether every format takes a member whole, or not at all. What such a
// member holds is not indexed, since it can be millions of values.
func isOpaque(key string) bool {
	switch key {
	case "args", "arguments", "input", "logprobs", "prompt_logprobs", "logprobsResult", "completion_probabilities":
		return true
	}
	return false
}

// skip passes over a token in an opaque container. It reports false for the one that
// closes it.
func (p *Index) skip(kind lexer.Kind) bool {
	switch kind {
	case lexer.ObjectStart, lexer.ArrayStart:
		p.opaque++
	case lexer.ObjectEnd, lexer.ArrayEnd:
		p.opaque--
	}
	if p.opaque > 0 {
		p.nodes[p.open].opaque = true
	}
	return p.opaque > 0
}

// verbatim reports whether a whole string stands in the text as it was decoded.
// Escapes make the text longer, so its closing quote would be further on.
func (p *Index) verbatim(s span) bool { return p.text[s.to] == '"' && p.text[s.to-1] != '\\' }

// inFilledArray reports whether the value to come is an array's element, and not
// its first. No format reads numbers there, and token lists hold millions.
func (p *Index) inFilledArray() bool {
	return p.open >= 0 && p.nodes[p.open].kind == lexer.ArrayStart && int(p.open) < len(p.nodes)-1
}

func (p *Index) add(kind lexer.Kind, content span) *node {
	if len(p.nodes) == cap(p.nodes) {
		p.nodes = slices.Grow(p.nodes, len(p.nodes)) // Append alone would copy a long list five times over.
	}
	p.nodes = append(p.nodes, node{}) // Filling it in place saves a copy.
	n := &p.nodes[len(p.nodes)-1]
	n.key, p.key = p.key, ""
	n.kind, n.content, n.at, n.end = kind, content, content.from, int32(len(p.nodes))
	return n
}

// addPiece adds to a string that has escapes, or that came in several scans.
func (p *Index) addPiece(t *lexer.Token) {
	if p.inString && len(p.decoded) > scanSize/2 { // A long string gets its room at once.
		p.decoded = slices.Grow(p.decoded, len(p.text)-int(t.Offset))
	}
	piece := p.addDecoded(t.Text)
	if !p.inString {
		n := p.add(lexer.String, piece)
		n.at, n.escaped, p.inString = int32(t.Offset), true, true
	}
	p.nodes[len(p.nodes)-1].content.to = piece.to
}

// addDecoded keeps text whose escapes the lexer has decoded, and returns where.
func (p *Index) addDecoded(text []byte) span {
	from := len(p.decoded)
	p.decoded = append(p.decoded, text...)
	return span{int32(from), int32(len(p.decoded))}
}

// close ends the innermost open container at an offset in the text.
func (p *Index) close(to int32) {
	n := &p.nodes[p.open]
	p.open, n.end, n.content.to = n.end, int32(len(p.nodes)), to
}

// Root returns the top value, or as much of it as has been read. The index
// cannot be extended afterwards.
func (p *Index) Root() Value {
	if len(p.nodes) == 0 {
		return Value{}
	}
	for p.open >= 0 {
		p.close(int32(len(p.text)))
	}
	return Value{p, 0}
}
