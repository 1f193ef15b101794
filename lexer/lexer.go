package lexer

import (
	"cmp"
	"math"

	"github.com/jsondrip/jsondrip/internal/tags"
)

// This file has the lexer's state and the calls that start and end a text. The package has
// three jobs, and the names of its files show them. The grammar reads valid JSON: start at
// grammar.go. The prose_ files read the text around documents, and decide where one begins.
// The repair_ files read what the grammar does not expect inside a document.
//
// All three work in steps. A step looks at the text from "the position", which is buf[pos].
// Either it moves on and returns true, or it returns false because it needs more text. It is
// then run again from the start when more has come, so it must not have acted on a guess. To
// "pass" text is to move over it, and to "report" something is to add a token for it.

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

	// OmitRepairs leaves out the [Repaired] tokens, which are nearly half of those of a sloppy
	// text. The repairs are still made.
	OmitRepairs bool

	MaxDepth int // how deeply objects and arrays may nest
	MaxSize  int // the most bytes that one document may have
}

// Roots is a set of the kinds of root that a caller expects. The zero value expects objects
// and arrays, but no array that may be a citation, such as [2, 3] in a sentence.
type Roots uint8

// The kinds of root. See [Lexer.Expect].
const (
	Objects Roots = 1 << iota
	Arrays        // even a short array in a sentence
	Scalars       // a string, number or literal on a line of its own
	Others        // whatever the zero value expects
)

// A Lexer reads one text, a piece at a time. Make one with [New].
type Lexer struct {
	window
	progress

	tokens       []Token  // what the current call will return
	onlyToken    [1]Token // a StringPiece that ScanString returns without touching tokens
	onlyText     [16]byte // the memory for that token's Text, if it had escapes
	outerClosers []byte   // the closer of each container around the innermost, with 0 for the top level
	decoded      []byte   // the memory for each Text that is not a slice of the window
	key          []byte   // the decoded start of the open key, if it has escapes

	opts  Options
	roots Roots
}

// A progress is how far the lexer has come in its text. Reset zeroes it, and keeps the buffers
// beside it.
type progress struct {
	state     state
	resumeAt  state // the state to go back to after a comment
	closer    byte  // the bracket that closes the innermost open container, or 0
	lastComma int64 // the offset of the last comma, written or supplied

	str      stringState
	plainEnd int // where the last scan ended, if that was in the plain text of a string or key; otherwise negative

	repairs repairState

	prose      proseState
	recovery   recovery
	docStart   int64 // the offset of the last document
	hadBareKey bool  // the last document had a key without quotes

	ended bool // no more text will come
	cut   bool // the text ended before its writer had finished
	err   error
}

// New returns a lexer at the start of a text.
func New(opts Options) *Lexer {
	l := &Lexer{tokens: make([]Token, 0, 8), onlyToken: [1]Token{{Kind: StringPiece}}, outerClosers: make([]byte, 0, 16)}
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
	l.buf, l.limit, l.plainEnd, l.state = buf, math.MaxInt64, -1, l.stateOutside()
	l.hideExcess()
	l.outerClosers, l.key = l.outerClosers[:0], l.key[:0]
	l.prose.lineStart, l.prose.atTextStart = true, true
	if l.opts.InReasoning {
		l.prose.reasoning.Role = tags.OpensReasoning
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
	l.state, l.plainEnd = stopped, -1
	return l.tokens
}

// Cut is [Lexer.Close] for a text whose writer had not finished. A number that
// stands alone at its end might have gone on, so it gets no token. Reasoning that is
// still open might have closed, so it stays reasoning.
func (l *Lexer) Cut() []Token {
	l.cut = true
	return l.Close()
}

// Err returns the error that stopped the lexer for good: a [*LimitError], or in
// strict mode a [*SyntaxError]. After one, no more tokens come.
func (l *Lexer) Err() error { return l.err }

// stateOutside returns the state between documents.
func (l *Lexer) stateOutside() state {
	if l.opts.Strict {
		return between
	}
	return inProse
}

// emit adds a token at buf[at], and returns it for the caller to fill in.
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

// repaired reports a repair at an offset in the text.
func (l *Lexer) repaired(kind RepairKind, offset int64) {
	if !l.opts.OmitRepairs {
		l.emitRepair(kind, offset)
	}
}

// emitRepair is kept out of repaired, which the compiler can then inline.
//
//go:noinline
func (l *Lexer) emitRepair(kind RepairKind, offset int64) {
	l.emit(Repaired, int(offset-l.base), nil).Repair = kind
}

// copyText copies text to memory that stays as it is until the next scan.
func (l *Lexer) copyText(text ...byte) []byte {
	start := len(l.decoded)
	l.decoded = append(l.decoded, text...)
	return l.decoded[start:]
}

// stop ends the reading for good.
func (l *Lexer) stop(err error) {
	l.err, l.state = err, stopped
}
