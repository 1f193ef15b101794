package feed

// The rules filter documents. But a slip in the syntax can make the rest of a document look
// like words, and a model may draft its answer in its reasoning. So wherever there are rules,
// words are guarded: anything that could be JSON waits for the end of its line, and the
// words end for good at the first sign that it was JSON.

import (
	"bytes"
	"errors"
	"strings"
	"unicode"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A wordFilter decides how much of the prose, or of the reasoning, the page gets.
type wordFilter struct {
	guards bool // there are rules; without any, all words pass at once
	closed bool // no more words pass, since JSON was found among them or none are wanted

	// strayJSON says that some text which is no document looks like a broken one, so
	// the reply is not one in words alone.
	strayJSON bool

	// brokenObject says that the text has had a malformed document, or words with an opening
	// brace and then a key.
	brokenObject bool
	openBrace    bool // the last brace in the words, on any line, was an opening one

	markupDepth int // how many braces are open in the markup since its last backtick

	half     string // the start of a character that the last piece ended in
	previous rune
	heldLine
}

// A heldLine is the rest of a line, from the first character that could belong to JSON.
type heldLine struct {
	holding        bool
	held           []byte
	afterQuote     bool // the last character other than white space was a quote
	inBraces       bool
	hasSingleQuote bool // so that a later one is no apostrophe
	afterDocument  bool // a document closed on this line
	hasQuote       bool // after a document, a quote may end a string that closed it too early
}

// take adds to out the words that a piece of text sets free. Markup is never added.
func (f *wordFilter) take(piece string, isMarkup bool, out *Text) {
	switch {
	case isMarkup:
		f.takeMarkup(piece, out)
	case !f.guards:
		f.pass(piece, out)
	case !f.brokenObject:
		piece, f.half = display.WholeCharacters(f.half + piece)
		f.guard(piece, out)
	}
}

func (f *wordFilter) takeMarkup(piece string, out *Text) {
	f.strayJSON = f.strayJSON || strings.ContainsAny(piece, `"{`)
	for _, c := range []byte(piece) {
		switch c {
		case '{':
			f.markupDepth++
		case '}':
			f.markupDepth = max(f.markupDepth-1, 0)
		case '`':
			f.markupDepth = 0
		}
	}
	if f.afterDocument {
		line, _, ended := strings.Cut(piece, "\n")
		f.hasQuote = f.hasQuote || strings.Contains(line, `"`)
		if ended {
			f.release(out)
		}
	}
}

// guard passes on or holds each character of a piece.
func (f *wordFilter) guard(piece string, out *Text) {
	start := 0 // of the text that has been neither passed on nor held
	for i, r := range piece {
		isApostrophe := r == '\'' && !f.hasSingleQuote && (unicode.IsLetter(f.previous) || unicode.IsDigit(f.previous))
		isQuote := r == '"' || r == '“' || r == '”' || r == '\'' && !isApostrophe
		f.previous, f.openBrace = r, r == '{' || f.openBrace && r != '}'
		if !f.holding && (isQuote || r == '{' || r == '[') {
			f.pass(piece[start:i], out)
			f.holding, start = true, i
		}
		switch {
		case !f.holding:
		case r == ':' && (f.afterQuote || f.inBraces):
			f.brokenObject = f.brokenObject || f.afterQuote && f.openBrace
			f.closed, f.strayJSON, f.heldLine = true, true, heldLine{}
		case r == '\n' && (!f.afterQuote || f.afterDocument): // A key's colon may be on the next line.
			f.held, start = append(f.held, piece[start:i]...), i
			f.release(out)
		case !unicode.IsSpace(r):
			f.afterQuote, f.hasQuote = isQuote, f.hasQuote || r == '"'
			f.hasSingleQuote = f.hasSingleQuote || isQuote && r == '\''
			f.inBraces = r == '{' || f.inBraces && r != '}'
		}
	}
	if f.holding && !f.closed {
		f.held = append(f.held, piece[start:]...)
	} else {
		f.pass(piece[start:], out)
	}
}

func (f *wordFilter) pass(words string, out *Text) {
	if !f.closed {
		out.add(words)
	}
}

// mayBePiece reports whether a document that begins now may be a piece of an object that
// the parser could not read. Its paths would then be wrong, and no rule would match them.
func (f *wordFilter) mayBePiece(doc *partial.Document) bool {
	return f.markupDepth > 0 || f.brokenObject && doc.Origin != lexer.Fenced
}

// noteDocument takes in an event of one of the documents that stand between the words.
func (f *wordFilter) noteDocument(event *partial.Event, out *Text) {
	if !f.guards {
		return
	}
	switch event.Kind {
	case partial.DocumentOpened:
		f.release(out)
	case partial.DocumentClosed:
		f.holding, f.afterDocument = true, true
	case partial.DocumentFailed, partial.Withdrawn:
		if errors.Is(event.Document.Err, partial.ErrMalformed) {
			f.closed, f.brokenObject = true, true
		}
	}
}

// release ends the line that is held, if there is one, and adds its words to out if they
// have proved harmless.
func (f *wordFilter) release(out *Text) {
	if !f.holding {
		return
	}
	if !f.afterDocument || !f.hasQuote {
		f.pass(string(f.held), out)
	}
	f.heldLine = heldLine{held: f.held[:0]}
}

// quotesJSON reports whether a finished text has a member of an object in it.
func quotesJSON(words string) bool {
	f := wordFilter{guards: true}
	f.take(words, false, &Text{})
	return f.closed
}

// A Text collects raw text, reasoning or prose between two updates. It holds back half
// a character, so that each update is valid UTF-8.
type Text struct {
	pending []byte
	told    int  // how many bytes earlier updates have sent
	trimmed bool // white space at its start and end is not sent
}

// maxHeldSpace is how much white space may wait for the words after it.
const maxHeldSpace = 256

func (t *Text) add(more string) {
	t.pending = append(t.pending, more...)
	if t.trimmed && t.told == 0 {
		t.pending = bytes.TrimLeftFunc(t.pending, unicode.IsSpace)
	}
}

// Ready returns what the next update has to send.
func (t *Text) Ready() []byte {
	ready, _ := display.WholeCharacters(t.pending)
	if t.trimmed {
		words := bytes.TrimRightFunc(ready, unicode.IsSpace)
		if len(ready)-len(words) <= maxHeldSpace {
			return words
		}
	}
	return ready
}

// length returns the bytes that have been sent or are ready.
func (t *Text) length() int { return t.told + len(t.Ready()) }

// size returns the bytes that have been sent or are waiting.
func (t *Text) size() int { return t.told + len(t.pending) }

// advance forgets what an update has sent.
func (t *Text) advance() {
	if n := len(t.Ready()); n > 0 {
		t.pending, t.told = append(t.pending[:0], t.pending[n:]...), t.told+n
	}
}
