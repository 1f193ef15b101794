package partial

import (
	"errors"
	"slices"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
)

// pieceSize is how much text the lexer gets at once, which bounds its tokens.
const pieceSize = 512

// A Parser reads one text that is written to it in pieces of any size. It keeps
// only the newest document; a [Cursor] tells of the others. It is for one
// goroutine, though its snapshots are not.
type Parser struct {
	lexer   *lexer.Lexer
	builder builder
	config  config
	checker Checker
	cursor  *Cursor

	doc      *Document // the open one, unless it has failed
	last     *Document // the newest one that closed or failed
	doomed   bool      // last is invalid, and its text goes on
	began    int       // how many documents have begun
	batch    *batch
	standing int // how many of the batch closed and are not withdrawn

	keep    bool
	kept    []*Document
	repairs [lexer.Coerced + 1]int

	faults  []error
	prose   []byte // the start of it
	stopped error  // ends the reading
	closed  bool
}

// NewParser returns a parser at the start of a text.
func NewParser(opts ...Option) *Parser {
	p := &Parser{config: config{maxDigits: DefaultMaxDigits}, batch: &batch{}}
	for _, opt := range opts {
		opt.apply(&p.config)
	}
	p.config.lexer.Announce = p.config.schema != nil
	p.lexer = lexer.New(p.config.lexer)
	p.builder = builder{allowRepeats: p.config.allowRepeats, maxDigits: p.config.maxDigits, outer: make([]level, 0, 4)}
	if p.config.schema != nil {
		p.checker = p.config.schema.NewChecker()
		p.Admit(p.config.schema.Roots())
	}
	return p
}

// Admit lets more kinds of value be documents, from here on. See [RootsOf].
func (p *Parser) Admit(roots lexer.Roots) { p.lexer.Admit(roots) }

var errClosed = errors.New("write to a closed parser")

// Write reads the next piece of the text. It fails only if reading cannot go on:
// a limit was passed, or a [Strict] text is malformed. A bad document does not
// stop the others; [Parser.Err] and [Parser.Close] report it.
func (p *Parser) Write(text []byte) (int, error) {
	return write(p, text, (*lexer.Lexer).Scan)
}

// WriteString is [Parser.Write] for a string.
func (p *Parser) WriteString(text string) (int, error) {
	return write(p, text, (*lexer.Lexer).ScanString)
}

func write[Text []byte | string](p *Parser, text Text, scan func(*lexer.Lexer, Text) []lexer.Token) (int, error) {
	n := 0
	for n < len(text) && p.stopped == nil {
		piece := text[n:min(n+pieceSize, len(text))]
		p.take(scan(p.lexer, piece))
		n += len(piece)
	}
	return n, p.stopped
}

// Snapshot returns the newest document as it stands, in constant time. It is
// absent before the first document, and after one is withdrawn.
func (p *Parser) Snapshot() Value {
	switch {
	case p.doc != nil:
		return p.builder.snapshot()
	case p.last != nil && !p.last.Withdrawn():
		return p.last.Value
	}
	return Value{}
}

// Close says that the writer has finished, and returns [Parser.Err]. It is a
// [*TruncatedError] if a document is still open.
func (p *Parser) Close() error {
	p.end((*lexer.Lexer).Close, "the end of the text")
	return p.Err()
}

// Cut says that the text stops before the writer had finished, for a reason such
// as "the token limit". It returns where the cut fell, which may be between
// documents. [Parser.Err] goes on to judge the text alone.
func (p *Parser) Cut(reason string) *TruncatedError {
	if cut := p.end((*lexer.Lexer).Cut, reason); cut != nil {
		return cut
	}
	return p.truncation(reason)
}

func (p *Parser) end(lastTokens func(*lexer.Lexer) []lexer.Token, reason string) (cut *TruncatedError) {
	if p.stopped == nil {
		p.take(lastTokens(p.lexer))
	}
	if p.stopped == nil && (p.doc != nil || p.doomed) {
		cut = p.truncation(reason)
		if cut.Path, cut.Snapshot = p.builder.path(), p.builder.snapshot(); p.doomed {
			cut.Snapshot = p.last.Value
		}
		p.fail(cut, cut.Offset, p.builder.edge())
	}
	if p.closed = true; p.stopped == nil {
		p.stopped = errClosed
	}
	return cut
}

func (p *Parser) truncation(reason string) *TruncatedError {
	at := p.lexer.Locate(p.lexer.Offset())
	if fault, ok := errors.AsType[*lexer.SyntaxError](p.lexer.Err()); ok {
		at = fault.Position // Nothing was read after it.
	}
	return &TruncatedError{Reason: reason, Offset: at.Offset, Excerpt: display.Line(at.Before)}
}

// Err returns the gravest fault so far, as [Outcome] ranks them, or nil. Once
// the text has ended, it is a fault to have no document.
func (p *Parser) Err() error {
	if len(p.faults) > 0 {
		return slices.MaxFunc(p.faults, func(a, b error) int { return int(OutcomeOf(a)) - int(OutcomeOf(b)) })
	}
	if p.closed && p.standing == 0 {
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

// Repairs counts the repairs so far by kind. It is nil if there were none.
func (p *Parser) Repairs() map[lexer.RepairKind]int {
	var counts map[lexer.RepairKind]int
	for kind, n := range p.repairs {
		if n > 0 && counts == nil {
			counts = map[lexer.RepairKind]int{}
		}
		if n > 0 {
			counts[lexer.RepairKind(kind)] = n
		}
	}
	return counts
}
