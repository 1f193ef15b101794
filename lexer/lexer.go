package lexer

import (
	"cmp"
	"math"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// The limits that apply where [Options] leaves them zero.
const (
	DefaultMaxDepth = 1000
	DefaultMaxSize  = 64 << 20
)

// Options says how to read. The zero value finds documents in a model's text
// and repairs them.
type Options struct {
	// Strict reads a sequence of RFC 8259 values and nothing else. The first
	// fault ends the reading.
	Strict bool

	// InReasoning says that the text starts inside <think>.
	InReasoning bool

	// Arguments says that the text is a tool call's arguments, where any opener
	// starts a document.
	Arguments bool

	// LaTeX keeps the backslash of a LaTeX command such as \frac in every string,
	// also in one that is valid JSON. Strict turns it off.
	LaTeX bool

	// Announce reports the first byte of each number and literal as a [Scalar]
	// token, for checks that cannot wait for the whole value.
	Announce bool

	MaxDepth int // of nested objects and arrays
	MaxSize  int // of one document, in bytes
}

// Roots is the kinds of root that a caller expects. The zero value expects objects
// and arrays, but no array that may be a citation, such as [2, 3] in a sentence.
type Roots uint8

// The kinds of root. See [Lexer.Expect].
const (
	Objects Roots = 1 << iota
	Arrays        // short ones in a sentence too
	Scalars       // a string, number or literal on a line of its own
	Others        // those that the zero value expects
)

// A Lexer reads one text, a piece at a time. Make one with [New].
type Lexer struct {
	window
	progress

	tokens  []Token
	lone    [1]Token // a StringPiece, for when it is the only token
	short   [16]byte // backs the Text of that token, if it is decoded
	outer   []byte   // the closers that were innermost before this one
	decoded []byte   // backs the Text that is not a slice of the window
	key     []byte   // the open key up to mark, if it has escapes

	opts  Options
	roots Roots
}

// progress is how far the lexer has come in its text.
type progress struct {
	state  state
	resume state // where a comment returns to
	closer byte  // of the innermost open container, or 0
	comma  int64 // offset of the last comma

	str    stringState
	inText int // where the last scan ended, if that was in the plain text of a string or key

	repairs repairState

	page     page
	recovery recovery
	start    int64 // offset of the last document
	bareKeys bool  // the last document had one

	ended bool // no more text will come
	cut   bool // and the writer had not finished
	err   error
}

// New returns a lexer at the start of a text.
func New(opts Options) *Lexer {
	l := &Lexer{tokens: make([]Token, 0, 8), lone: [1]Token{{Kind: StringPiece}}, outer: make([]byte, 0, 16)}
	l.Reset(opts)
	return l
}

// Reset readies the lexer for another text, and keeps its buffers. It keeps its
// options too, unless it is given new ones.
func (l *Lexer) Reset(opts ...Options) {
	for _, o := range opts {
		o.MaxDepth, o.MaxSize = cmp.Or(o.MaxDepth, DefaultMaxDepth), cmp.Or(o.MaxSize, DefaultMaxSize)
		l.opts, l.roots = o, 0
	}
	buf := l.buf[:0]
	l.window = window{}
	l.progress = progress{}
	l.buf, l.limit, l.inText, l.state = buf, math.MaxInt64, -1, l.outside()
	l.clamp()
	l.outer, l.key = l.outer[:0], l.key[:0]
	l.page.lineStart, l.page.opening = true, true
	if l.opts.InReasoning {
		l.page.reasoning.Role = tags.OpensReasoning
	}
}

// Expect says which kinds of root the caller wants, from here on.
func (l *Lexer) Expect(roots Roots) { l.roots = roots }

// Close says that the writer has finished, and returns the tokens of the held
// text. A document that gets no End token is cut short. If that is a short
// [Mention], its text comes again as the last token.
func (l *Lexer) Close() []Token {
	l.ended = true
	l.scan()
	if !l.cut && l.state != stopped {
		l.endProse()
	}
	l.state, l.inText = stopped, -1
	return l.tokens
}

// Cut is [Lexer.Close] for a text whose writer had not finished: a number that
// stands alone at its end might have gone on, so it gets no token.
func (l *Lexer) Cut() []Token {
	l.cut = true
	return l.Close()
}

// Err returns the error that stopped the lexer for good: a [*LimitError], or in
// strict mode a [*SyntaxError]. After one, no more tokens come.
func (l *Lexer) Err() error { return l.err }

// Depth returns the number of open objects and arrays.
func (l *Lexer) Depth() int { return len(l.outer) }

// outside is the state between documents.
func (l *Lexer) outside() state {
	if l.opts.Strict {
		return between
	}
	return inProse
}

// emit adds a token for buf[at].
func (l *Lexer) emit(kind Kind, at int, text []byte) *Token {
	n := len(l.tokens)
	if n == cap(l.tokens) {
		l.tokens = append(l.tokens, Token{})
	}
	l.tokens = l.tokens[:n+1]

	// A Token literal would be built on the stack and then copied, which stalls the
	// processor and adds half to the lexer's time.
	t := &l.tokens[n]
	t.Kind, t.Origin, t.Role, t.Repair, t.Fault, t.Markup, t.ReasoningTag = kind, 0, 0, 0, 0, false, false
	t.Offset, t.Text = l.base+int64(at), text
	return t
}

func (l *Lexer) repaired(kind RepairKind, offset int64) {
	l.emit(Repaired, int(offset-l.base), nil).Repair = kind
}

// own copies text to a place where it stays until the next scan.
func (l *Lexer) own(text ...byte) []byte {
	start := len(l.decoded)
	l.decoded = append(l.decoded, text...)
	return l.decoded[start:]
}

func (l *Lexer) stop(err error) {
	l.err, l.state = err, stopped
}
