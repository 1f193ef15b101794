package partial

import (
	"cmp"
	"errors"
	"math"
	"sync"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine/bridge"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file has the life of a parser: its start, its writes and its end. A write gives its text
// to the lexer and acts on every token before it returns, so no result depends on where the
// text was split. parser_tokens.go says what each token does.

// A Parser reads one text that is written to it in pieces of any size. It keeps
// only the newest document; a [Cursor] tells of the others. It is for one
// goroutine, though its snapshots are not.
type Parser struct {
	engineDoor
	state parser
}

// NewParser returns a parser at the start of a text.
func NewParser(opts ...Option) *Parser {
	p := &Parser{engineDoor: bridge.NewField(internals{})}
	p.state.start(streamLexers, opts)
	return p
}

// Write reads the next piece of the text. It fails only if reading cannot go on:
// a limit was passed, or a [Strict] text is malformed. A bad document does not
// stop the others; [Parser.Err] and [Parser.Close] report it.
func (p *Parser) Write(text []byte) (int, error) { return p.state.WriteString(borrowed(text)) }

// WriteString is [Parser.Write] for a string.
func (p *Parser) WriteString(text string) (int, error) { return p.state.WriteString(text) }

// Snapshot returns the newest document as it stands, in constant time. It is
// absent before the first document, and after one is withdrawn.
func (p *Parser) Snapshot() Value { return p.state.Snapshot() }

// Cursor returns the parser's cursor. Call it before the first write: until it
// is called, events are not kept.
func (p *Parser) Cursor() *Cursor {
	p.state.Listen()
	return p.state.cursor
}

// Close says that the writer has finished, and returns [Parser.Err]. It is a
// [*TruncatedError] if a document is still open.
func (p *Parser) Close() error { return p.state.Close() }

// Cut takes the place of [Parser.Close] when the text stops before the writer had
// finished, for a reason such as "the token limit". It returns where the cut fell,
// which may be between documents. [Parser.Err] goes on to judge the text alone.
func (p *Parser) Cut(reason string) *TruncatedError { return p.state.Cut(reason) }

// Err returns the gravest fault so far, as [Outcome] ranks them, or nil. Once
// the text has ended, it is a fault to have no document.
func (p *Parser) Err() error { return p.state.Err() }

// A parser is the state behind a [Parser]. Its exported methods are those of
// engine.Parser, which documents them.
type parser struct {
	lexer   *lexer.Lexer // nil once the text has ended
	kit     *kit         // that the lexer belongs to
	lexers  *lexerPool   // where the kit goes then
	builder builder
	config  settings
	cursor  *Cursor // nil unless the caller wants events

	overhear  func(*lexer.Token) // nil unless a caller has asked to see tokens
	blankFrom int64              // where the spaces that stand for WriteProse's text begin

	checker     bridge.Checker[Value] // nil if there is no schema
	schemaRoots lexer.Roots           // the kinds of root that the schema allows
	checksRest  bool                  // the checker reads on in the document that it failed

	doc             *Document      // the open document; nil between documents, and once it has failed
	lastDoc         *Document      // the newest document that closed or failed
	lastSnapshot    Value          // what Snapshot returns while no document is open
	unchecked       bool           // a document is open, and its tokens go straight to the builder
	skippingInvalid bool           // lastDoc is invalid, and the rest of its text is still arriving
	documents       int            // how many documents have begun
	batch           *batch         // the documents since the last withdrawal of all
	textCall        *TextCallError // a tool call that was written in the text, if any
	mentions        mentions
	spareDoc        *Document // a zeroed document for the next one to use; see recycle

	keep     bool // each good document is added to kept
	wantsOne bool // each good document is added to answer
	kept     []*Document
	answer   answer

	repairCounts *[lexer.Coerced + 1]int // by kind; nil until there is a repair
	faults       []error
	firstProse   []byte // the start of the text, for the error if it has no document
	fatal        error  // why nothing more can be read, or nil
}

// A kit is the memory that a parser needs only while it reads, and that no result can reach. It
// is most of what a short text would otherwise allocate.
type kit struct {
	lexer *lexer.Lexer
	outer [8]keyFilter // the first room of the builder's outer
	queue [2]Event     // the first room of the cursor's queue
}

// A lexerPool holds the kits of parsers that have ended.
type lexerPool struct {
	sync.Pool
	pieceSize int // how much text a lexer gets at once, which bounds its buffers
}

// A finished text is read in larger pieces, which is faster. A stream gets small ones,
// because it holds the lexer's buffers while it waits.
var (
	streamLexers   = &lexerPool{sync.Pool{New: newKit}, 512}
	finishedLexers = &lexerPool{sync.Pool{New: newKit}, 2048}
)

func newKit() any { return &kit{lexer: lexer.New(lexer.Options{})} }

// start readies a parser that is zero, but for what recycle has left in it.
func (p *parser) start(lexers *lexerPool, opts []Option) {
	p.blankFrom = math.MaxInt64
	if p.batch == nil {
		p.batch = new(batch)
	}
	for _, opt := range opts {
		opt(&p.config)
	}
	p.config.MaxDigits = cmp.Or(p.config.MaxDigits, DefaultMaxDigits)
	p.batch.pick = p.config.Pick
	p.kit, p.lexers = lexers.Get().(*kit), lexers
	p.lexer = p.kit.lexer
	b := &p.builder
	b.allowRepeats, b.maxDigits, b.outer = p.config.AllowDuplicateKeys, int32(p.config.MaxDigits), p.kit.outer[:0]
	if p.config.Schema != nil {
		schema := bridge.Open(p.config.Schema)
		p.checker, p.schemaRoots = schema.NewChecker(), schema.Roots
		p.config.Announce = true
	}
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
	if len(text) > p.lexers.pieceSize || p.fatal != nil || p.config.Prefix != "" {
		return p.writePieces(text)
	}
	tokens := p.lexer.ScanString(text)
	// Most writes give only tokens of values. Repeating the first step of takeTokens here
	// saves a call, which is about 4% of what a token costs.
	if len(tokens) > 0 && p.unchecked {
		tokens = tokens[p.builder.add(tokens):]
	} else if len(tokens) > 0 && p.doc != nil && p.checker != nil {
		tokens = p.addChecked(tokens)
	}
	if len(tokens) > 0 || p.lexer.Err() != nil {
		p.takeTokens(tokens)
	}
	return len(text), p.fatal
}

// writePieces is WriteString for a text that is too long to scan at once, or that must
// wait for the prefix.
func (p *parser) writePieces(text string) (n int, err error) {
	p.writePrefix()
	pieceSize := p.lexers.pieceSize
	for err = p.fatal; n < len(text) && err == nil; n += pieceSize {
		_, err = p.WriteString(text[n:min(n+pieceSize, len(text))])
	}
	return min(n, len(text)), err
}

// writePrefix reads the text given to [Prefix], once. It waits for the first write,
// so that by then the caller has asked for events and said what it expects.
func (p *parser) writePrefix() {
	if prefix := p.config.Prefix; prefix != "" {
		p.config.Prefix = ""
		_, _ = p.WriteString(prefix) // An error stays in p.fatal for the next call.
	}
}

// WriteProse reports the text itself, and gives the lexer as many spaces, so that
// later offsets and lines count it.
func (p *parser) WriteProse(text string) {
	p.writePrefix()
	if p.fatal != nil {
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
		_, _ = p.WriteString(borrowed(blank)) // An error stays in p.fatal for the next call.
		p.blankFrom = math.MaxInt64
	}
	p.reportProse([]byte(text), false)
}

func (p *parser) Snapshot() Value {
	if p.doc != nil {
		return p.builder.snapshot()
	}
	return p.lastSnapshot
}

func (p *parser) Close() error { return p.close(false) }

func (p *parser) CloseAsWords() error { return p.close(true) }

func (p *parser) close(wordsAreAnAnswer bool) error {
	p.writePrefix()
	if p.fatal == nil {
		tokens := p.lexer.Close()
		p.takeTokens(tokens)
		// The lexer ends with the text of an unfinished mention, unless that is too long to be words.
		if wordsAreAnAnswer && len(tokens) > 0 && tokens[len(tokens)-1].Kind == lexer.Prose {
			p.mentions.dropUnfinished()
		}
		p.settleMentions()
		p.reportTextCall()
	}
	if p.inDocument() {
		_ = p.describeCut("the end of the text") // The error is recorded, and Err returns it.
	}
	p.releaseLexer()
	return p.Err()
}

func (p *parser) Cut(reason string) *TruncatedError {
	if p.lexer == nil {
		return &TruncatedError{Reason: reason}
	}
	p.writePrefix()
	if p.fatal == nil {
		p.takeTokens(p.lexer.Cut())
		p.settleMentions()
		p.reportTextCall()
	}
	defer p.releaseLexer()
	return p.describeCut(reason)
}

// inDocument reports whether the text so far ends inside a document, good or invalid.
func (p *parser) inDocument() bool { return p.fatal == nil && (p.doc != nil || p.skippingInvalid) }

// describeCut returns the error for a text that ends here. If that is inside a document,
// the document fails with it.
func (p *parser) describeCut(reason string) *TruncatedError {
	at := p.lexer.Locate(p.lexer.Offset())
	if fault, ok := errors.AsType[*lexer.SyntaxError](p.lexer.Err()); ok {
		at = fault.Position // The lexer read nothing after this fault.
	}
	cut := &TruncatedError{Reason: reason, Offset: at.Offset, Excerpt: display.Line(at.Before)}
	if p.inDocument() {
		cut.Path, cut.Snapshot = p.builder.path(), p.Snapshot()
		p.failDocument(cut, cut.Offset, p.builder.edge)
	}
	return cut
}

// releaseLexer returns the kit to its pool, after which every write fails.
func (p *parser) releaseLexer() {
	if p.lexer != nil {
		if p.cursor != nil {
			p.cursor.leaveKit()
		}
		p.lexers.Put(p.kit)
	}
	p.lexer, p.kit, p.builder.outer = nil, nil, nil
	if p.fatal == nil {
		p.fatal = errClosed
	}
}
