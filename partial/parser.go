package partial

// A Parser reads one text that is written to it in pieces of any size. It keeps
// only the newest document; a [Cursor] tells of the others. It is for one
// goroutine, though its snapshots are not.
type Parser struct {
	engineDoor
	state parser
}

// NewParser returns a parser at the start of a text.
func NewParser(opts ...Option) *Parser {
	p := &Parser{}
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

// Cut is in place of [Parser.Close] when the text stops before the writer had
// finished, for a reason such as "the token limit". It returns where the cut fell,
// which may be between documents. [Parser.Err] goes on to judge the text alone.
func (p *Parser) Cut(reason string) *TruncatedError { return p.state.Cut(reason) }

// Err returns the gravest fault so far, as [Outcome] ranks them, or nil. Once
// the text has ended, it is a fault to have no document.
func (p *Parser) Err() error { return p.state.Err() }
