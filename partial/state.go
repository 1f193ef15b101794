package partial

import (
	"cmp"
	"errors"
	"math"
	"sync"

	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/lexer"
)

// A parser is the state behind a [Parser]. Its exported methods are those of
// engine.Parser, which documents them.
type parser struct {
	lexer   *lexer.Lexer // nil once the text has ended
	lexers  *lexerPool   // where it goes then
	builder builder
	config  settings
	cursor  *Cursor

	overhear func(*lexer.Token) // nil unless a caller has asked

	checker     bridge.Checker[Value]
	schemaRoots lexer.Roots
	blankFrom   int64 // where the spaces that stand for WriteProse's text begin
	checksRest  bool  // the checker reads on in the document that it failed

	doc      *Document // the open one, unless it has failed
	direct   bool      // its tokens go straight to the builder
	shown    Value     // the snapshot while none is open
	last     *Document // the newest one that closed or failed
	doomed   bool      // last is invalid, and its text goes on
	began    int       // how many documents have begun
	batch    *batch
	mentions mentions

	wantsOne bool // each good document goes to answer
	answer   answer

	keep    bool
	kept    []*Document
	spare   *Document               // zeroed, for the next that begins; see recycle
	repairs *[lexer.Coerced + 1]int // by kind; nil until there is one

	faults  []error
	excerpt []byte // the start of the prose
	stopped error  // ends the reading
}

// A lexerPool holds the lexers of parsers that have ended. Their buffers are most of
// what a short text would otherwise allocate.
type lexerPool struct {
	sync.Pool
	pieceSize int // how much text they get at once, which bounds those buffers
}

// Large pieces are faster to read, but a stream would hold their buffers while it waits.
var (
	streamLexers   = &lexerPool{sync.Pool{New: newLexer}, 512}
	finishedLexers = &lexerPool{sync.Pool{New: newLexer}, 2048}
)

func newLexer() any { return lexer.New(lexer.Options{}) }

func (p *parser) start(lexers *lexerPool, opts []Option) {
	p.blankFrom = math.MaxInt64
	if p.batch == nil {
		p.batch = new(batch)
	}
	for _, opt := range opts {
		opt(&p.config)
	}
	p.config.MaxDigits, p.batch.pick = cmp.Or(p.config.MaxDigits, DefaultMaxDigits), p.config.Pick
	p.builder.allowRepeats, p.builder.maxDigits, p.builder.outer = p.config.AllowDuplicateKeys, int32(p.config.MaxDigits), p.builder.room[:0]
	if p.config.Schema != nil {
		schema := bridge.Open(p.config.Schema)
		p.checker, p.schemaRoots = schema.NewChecker(), schema.Roots
		p.config.Announce = true
	}
	p.lexer, p.lexers = lexers.Get().(*lexer.Lexer), lexers
	p.resetLexer()
}

func (p *parser) resetLexer() {
	p.lexer.Reset(p.config.Options)
	p.expect(p.schemaRoots)
}

func (p *parser) ReadArguments() {
	p.config.Arguments, p.config.InReasoning, p.config.Prefix = true, false, ""
	p.resetLexer()
}

func (p *parser) Overhear(f func(*lexer.Token)) { p.overhear = f }

func (p *parser) Offset() int64 { return p.lexer.Offset() + int64(len(p.config.Prefix)) }

var errClosed = errors.New("write to a closed parser")

func (p *parser) WriteString(text string) (int, error) {
	if len(text) > p.lexers.pieceSize || p.stopped != nil || p.config.Prefix != "" {
		return p.writePieces(text)
	}
	tokens := p.lexer.ScanString(text)
	if len(tokens) > 0 && p.direct {
		tokens = tokens[p.builder.add(tokens):]
	} else if len(tokens) > 0 && p.doc != nil && p.checker != nil {
		tokens = p.addChecked(tokens)
	}
	if len(tokens) > 0 || p.lexer.Err() != nil {
		p.take(tokens)
	}
	return len(text), p.stopped
}

func (p *parser) writePieces(text string) (n int, err error) {
	p.writePrefix()
	pieceSize := p.lexers.pieceSize
	for err = p.stopped; n < len(text) && err == nil; n += pieceSize {
		_, err = p.WriteString(text[n:min(n+pieceSize, len(text))])
	}
	return min(n, len(text)), err
}

// writePrefix reads the text given to [Prefix], once. It waits for the first write,
// so that by then the caller has asked for events and said what it expects.
func (p *parser) writePrefix() {
	if prefix := p.config.Prefix; prefix != "" {
		p.config.Prefix = ""
		_, _ = p.WriteString(prefix) // An error stays in p.stopped.
	}
}

// WriteProse reports the text itself, and gives the lexer as many spaces, so that
// later offsets and lines count it.
func (p *parser) WriteProse(text string) {
	p.writePrefix()
	if p.stopped != nil {
		return
	}
	if p.doc == nil {
		blank := []byte(text)
		for i, c := range blank {
			if c != '\n' {
				blank[i] = ' '
			}
		}
		p.blankFrom = p.lexer.Offset()
		_, _ = p.WriteString(borrowed(blank)) // An error stays in p.stopped.
		p.blankFrom = math.MaxInt64
	}
	p.prose([]byte(text), false)
}

func (p *parser) Snapshot() Value {
	if p.doc != nil {
		return p.builder.snapshot()
	}
	return p.shown
}
