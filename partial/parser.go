package partial

import (
	"errors"
	"sync"

	"github.com/jsondrip/jsondrip/lexer"
)

// pieceSize is how much text the lexer gets at once, which bounds its tokens.
const pieceSize = 512

// A Parser reads one text that is written to it in pieces of any size. It keeps
// only the newest document; a [Cursor] tells of the others. It is for one
// goroutine, though its snapshots are not.
type Parser struct {
	lexer   *lexer.Lexer // nil once the text has ended
	builder builder
	config  config
	cursor  *Cursor

	checker   Checker
	unchecked int // bytes of the open string that the checker need not see

	doc      *Document // the open one, unless it has failed
	direct   bool      // its tokens go straight to the builder
	shown    Value     // the snapshot while none is open
	last     *Document // the newest one that closed or failed
	doomed   bool      // last is invalid, and its text goes on
	began    int       // how many documents have begun
	batch    *batch
	standing int // how many of the batch closed and are not withdrawn

	keep      bool
	kept      []*Document
	ownsNodes bool                    // no snapshot has left Parse
	repairs   *[lexer.Coerced + 1]int // by kind; nil until there is one

	faults  []error
	prose   []byte // the start of it
	stopped error  // ends the reading
}

// NewParser returns a parser at the start of a text.
func NewParser(opts ...Option) *Parser {
	p := &Parser{}
	p.start(opts)
	return p
}

// lexers holds those of parsers that have ended. Their buffers are most of what
// a short text would otherwise allocate.
var lexers = sync.Pool{New: func() any { return lexer.New(lexer.Options{}) }}

func (p *Parser) start(opts []Option) {
	p.config.maxDigits, p.batch = DefaultMaxDigits, &batch{}
	for _, opt := range opts {
		opt.apply(&p.config)
	}
	p.config.lexer.Announce = p.config.schema != nil
	p.lexer = lexers.Get().(*lexer.Lexer)
	p.lexer.ResetWith(p.config.lexer)
	p.builder.allowRepeats, p.builder.maxDigits, p.builder.outer = p.config.allowRepeats, p.config.maxDigits, p.builder.room[:0]
	if p.config.schema != nil {
		p.checker = p.config.schema.NewChecker()
		p.Admit(p.config.schema.Roots())
	}
}

// Admit lets more kinds of value be documents, from here on. See [RootsOf].
func (p *Parser) Admit(roots lexer.Roots) {
	if p.lexer != nil {
		p.lexer.Admit(roots)
	}
}

var errClosed = errors.New("write to a closed parser")

// Write reads the next piece of the text. It fails only if reading cannot go on:
// a limit was passed, or a [Strict] text is malformed. A bad document does not
// stop the others; [Parser.Err] and [Parser.Close] report it.
func (p *Parser) Write(text []byte) (int, error) { return p.WriteString(borrowed(text)) }

// WriteString is [Parser.Write] for a string.
func (p *Parser) WriteString(text string) (int, error) {
	if len(text) > pieceSize || p.stopped != nil {
		return p.writePieces(text)
	}
	tokens := p.lexer.ScanString(text)
	if len(tokens) > 0 && p.direct {
		tokens = tokens[p.builder.add(tokens):]
	} else if len(tokens) == 1 && tokens[0].Kind == lexer.StringPiece && len(tokens[0].Text) < p.unchecked {
		p.unchecked -= len(tokens[0].Text)
		tokens = tokens[p.builder.add(tokens):]
	}
	if len(tokens) > 0 || p.lexer.Err() != nil {
		p.take(tokens)
	}
	return len(text), p.stopped
}

func (p *Parser) writePieces(text string) (n int, err error) {
	for err = p.stopped; n < len(text) && err == nil; n += pieceSize {
		_, err = p.WriteString(text[n:min(n+pieceSize, len(text))])
	}
	return min(n, len(text)), err
}

// Snapshot returns the newest document as it stands, in constant time. It is
// absent before the first document, and after one is withdrawn.
func (p *Parser) Snapshot() Value {
	if p.doc != nil {
		return p.builder.snapshot()
	}
	return p.shown
}
