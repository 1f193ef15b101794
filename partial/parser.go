package partial

import (
	"errors"
	"slices"
	"sync"

	"github.com/jsondrip/jsondrip/internal/display"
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

// Close says that the writer has finished, and returns [Parser.Err]. It is a
// [*TruncatedError] if a document is still open.
func (p *Parser) Close() error {
	if p.stopped == nil {
		p.take(p.lexer.Close())
	}
	if p.unfinished() {
		_ = p.cut("the end of the text") // Err has it.
	}
	p.release()
	return p.Err()
}

// Cut is in place of [Parser.Close] when the text stops before the writer had
// finished, for a reason such as "the token limit". It returns where the cut fell,
// which may be between documents. [Parser.Err] goes on to judge the text alone.
func (p *Parser) Cut(reason string) *TruncatedError {
	if p.lexer == nil {
		return &TruncatedError{Reason: reason}
	}
	if p.stopped == nil {
		p.take(p.lexer.Cut())
	}
	defer p.release()
	return p.cut(reason)
}

func (p *Parser) unfinished() bool { return p.stopped == nil && (p.doc != nil || p.doomed) }

// cut describes the end of the text, and fails the document that it falls in.
func (p *Parser) cut(reason string) *TruncatedError {
	at := p.lexer.Locate(p.lexer.Offset())
	if fault, ok := errors.AsType[*lexer.SyntaxError](p.lexer.Err()); ok {
		at = fault.Position // Nothing was read after it.
	}
	cut := &TruncatedError{Reason: reason, Offset: at.Offset, Excerpt: display.Line(at.Before)}
	if p.unfinished() {
		cut.Path, cut.Snapshot = p.builder.path(), p.Snapshot()
		p.fail(cut, cut.Offset, p.builder.edge)
	}
	return cut
}

func (p *Parser) release() {
	if p.lexer != nil {
		lexers.Put(p.lexer)
	}
	if p.lexer = nil; p.stopped == nil {
		p.stopped = errClosed
	}
}

// Err returns the gravest fault so far, as [Outcome] ranks them, or nil. Once
// the text has ended, it is a fault to have no document.
func (p *Parser) Err() error {
	if len(p.faults) > 0 {
		return slices.MaxFunc(p.faults, func(a, b error) int { return int(OutcomeOf(a)) - int(OutcomeOf(b)) })
	}
	if p.lexer == nil && p.standing == 0 {
		return &NoJSONError{Excerpt: display.Head(string(p.prose), excerptSize)}
	}
	return nil
}

// Faults returns the errors of the bad documents so far, in order. After the
// first sixteen, only one that is graver than those is added.
func (p *Parser) Faults() []error { return slices.Clone(p.faults) }

func (p *Parser) record(fault error) {
	if len(p.faults) < 16 || OutcomeOf(fault) > OutcomeOf(p.Err()) {
		p.faults = append(p.faults, fault)
	}
}

// Reject records a fault that the caller found in a document, such as a value
// that does not fit a Go type. It is forgotten if the document was a draft.
func (p *Parser) Reject(doc *Document, fault error) {
	if doc == nil || !doc.Withdrawn() {
		p.record(fault)
	}
}

// Repairs counts by kind the repairs in documents that have closed or failed. It
// is nil if there were none.
func (p *Parser) Repairs() map[lexer.RepairKind]int {
	if p.repairs == nil {
		return nil
	}
	counts := map[lexer.RepairKind]int{}
	for kind, n := range p.repairs {
		if n > 0 {
			counts[lexer.RepairKind(kind)] = n
		}
	}
	return counts
}

func (p *Parser) count(repairs ...Repair) {
	if p.repairs == nil && len(repairs) > 0 {
		p.repairs = new([lexer.Coerced + 1]int)
	}
	for _, repair := range repairs {
		p.repairs[repair.Kind]++
	}
}
