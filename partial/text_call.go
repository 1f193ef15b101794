package partial

import (
	"fmt"

	"github.com/jsondrip/jsondrip/lexer"
)

// This file makes sure that a tool call in the text is never lost silently. The lexer finds
// the calls. The parser remembers one of them, and reports it when the text ends, because
// until then a lone </think> may show that it was only a thought.

// A TextCallError says that a model wrote a tool call in its text, and that nothing read
// it as a call. It is an [ErrMalformed].
type TextCallError struct {
	Syntax string // the family of models that write calls so, such as "Mistral"
	Offset int64  // bytes of text before the call's marker

	// Envelope says that the call is one JSON object with its name and arguments. That
	// object is a document, so the call is an error only for a caller who asked for calls.
	Envelope bool

	// Unreadable says that the option stream.TextCalls was given, and could not read the call.
	Unreadable bool
}

func (e *TextCallError) Error() string {
	if e.Unreadable {
		return fmt.Sprintf("a tool call was left in the text at byte %d, in the %s syntax; its markup is broken, or it stands where no call is read, such as in reasoning that never closes",
			e.Offset, e.Syntax)
	}
	return fmt.Sprintf("a tool call was left in the text at byte %d, in the %s syntax; the option stream.TextCalls (--text-calls) reads such calls",
		e.Offset, e.Syntax)
}

// Is reports whether target is [ErrMalformed].
func (e *TextCallError) Is(target error) bool { return target == ErrMalformed }

func (p *parser) TextCall() *TextCallError { return p.textCall }

// noteTextCall remembers the first call that is no envelope, or else the first envelope.
func (p *parser) noteTextCall(t *lexer.Token) {
	envelope := t.Kind == lexer.Envelope
	if !envelope {
		p.noteSetApart() // An example in the words around the call is not the answer.
	}
	if p.textCall == nil || p.textCall.Envelope && !envelope {
		p.textCall = &TextCallError{Syntax: string(t.Text), Offset: t.Offset, Envelope: envelope}
	}
}

// reportTextCall records the fault of a call that is no document, at the end of the text.
func (p *parser) reportTextCall() {
	if p.textCall != nil && !p.textCall.Envelope {
		p.recordFault(p.textCall)
	}
}
