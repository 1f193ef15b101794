package partial

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/lexer"
)

// Error messages and excerpts are safe to print: text from the model is bounded,
// and its control characters are spelled as escapes.

// A SyntaxError says why and where a document cannot be read. It is an
// [ErrMalformed].
type SyntaxError struct {
	Offset       int64 // bytes of text before the fault
	Line, Column int   // from 1; columns count characters
	Path         string
	Kind         lexer.FaultKind // the cause as a code
	Cause        string
	Excerpt      string // the text up to the fault, and a second line with a caret under it
}

func newSyntaxError(at lexer.Position, kind lexer.FaultKind, path, cause string) *SyntaxError {
	before := display.Line(at.Before[strings.LastIndexByte(at.Before, '\n')+1:])
	return &SyntaxError{
		Offset: at.Offset, Line: at.Line, Column: at.Column, Path: path, Kind: kind, Cause: cause,
		Excerpt: before + display.Line(at.At) + "\n" + strings.Repeat(" ", display.Width(before)) + "^",
	}
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("malformed JSON at line %d, column %d, in %s: %s", e.Line, e.Column, describePath(e.Path), e.Cause)
}

// Is reports whether target is [ErrMalformed].
func (e *SyntaxError) Is(target error) bool { return target == ErrMalformed }

// A TruncatedError says that the text was cut short. It is an [ErrTruncated].
type TruncatedError struct {
	Reason   string // what cut it, such as "the token limit"
	Offset   int64  // bytes of text that arrived
	Path     string // the value that the cut fell in
	Snapshot Value  // the open document; absent if the cut fell outside documents
	Excerpt  string // the last of the text
	Err      error  // what broke the connection, if that is known
}

func (e *TruncatedError) Error() string {
	where := "outside any document"
	if e.Snapshot.Kind() != 0 {
		where = "inside " + describePath(e.Path)
	}
	message := fmt.Sprintf("output cut by %s %s, after %d bytes", e.Reason, where, e.Offset)
	if e.Err != nil {
		message += ": " + e.Err.Error()
	}
	return message
}

// Is reports whether target is [ErrTruncated].
func (e *TruncatedError) Is(target error) bool { return target == ErrTruncated }

func (e *TruncatedError) Unwrap() error { return e.Err }

// An InvalidError says that a document is JSON, but not what was asked for. It
// is an [ErrInvalid].
type InvalidError struct {
	Problems []Problem // at least one
	Excerpt  string    // the text at the first of them
	Err      error     // the cause, if it is an error of its own
}

// A Problem is one thing wrong with a document.
type Problem struct {
	Path    string
	Message string

	// Rule is Message without what it says of the value, so that like problems can be
	// counted together: "must be at most 5" for "must be at most 5, not 6". A schema
	// sets it where it can.
	Rule string `json:",omitempty"`
}

func (p Problem) String() string { return describePath(p.Path) + ": " + display.Head(p.Message, 400) }

// Causes of an [InvalidError].
var (
	// ErrMissing says that a value or a document that was asked for never came.
	ErrMissing = errors.New("missing")

	// ErrExtraDocument says that there are more documents than were asked for.
	ErrExtraDocument = errors.New("extra document")
)

// invalid returns the error of a value that has one problem. The cause may be nil.
func invalid(v Value, message string, cause error) *InvalidError {
	return &InvalidError{Problems: []Problem{{Path: v.Path(), Message: message}}, Excerpt: v.excerpt(), Err: cause}
}

func (e *InvalidError) Error() string {
	const shown = 5
	var problems []string
	for _, problem := range e.Problems[:min(len(e.Problems), shown)] {
		problems = append(problems, problem.String())
	}
	if more := len(e.Problems) - shown; more > 0 {
		problems = append(problems, fmt.Sprintf("and %d more", more))
	}
	return "invalid JSON in " + strings.Join(problems, "; ")
}

// Is reports whether target is [ErrInvalid].
func (e *InvalidError) Is(target error) bool { return target == ErrInvalid }

func (e *InvalidError) Unwrap() error { return e.Err }

// A NoJSONError says that the text holds no document. It is an [ErrNoJSON].
type NoJSONError struct {
	Excerpt string // the start of the text
}

func (e *NoJSONError) Error() string {
	if e.Excerpt == "" {
		return "no JSON document: the text is empty"
	}
	return `no JSON document in the text "` + e.Excerpt + `"`
}

// Is reports whether target is [ErrNoJSON].
func (e *NoJSONError) Is(target error) bool { return target == ErrNoJSON }

// A LimitError says that the input passed a limit, and that reading stopped. It
// is an [ErrFailed].
type LimitError struct {
	Limit   Limit
	Max     int
	Excerpt string // the text that passed it
}

// A Limit says which limit was passed, in the words of the error's message. Each
// package has a constant for the limits that its options set.
type Limit = lexer.Limit

// The limits that [MaxDepth], [MaxSize] and [MaxDigits] set.
const (
	LimitDepth          = lexer.LimitDepth
	LimitSize           = lexer.LimitSize
	LimitDigits   Limit = "number of digits"
	LimitExponent Limit = "exponent of a number"
)

func (e *LimitError) Error() string {
	return (&lexer.LimitError{Limit: e.Limit, Max: e.Max}).Error()
}

// Is reports whether target is [ErrFailed].
func (e *LimitError) Is(target error) bool { return target == ErrFailed }

// excerptSize is the most bytes of a text that an error quotes.
const excerptSize = 80

func (v Value) excerpt() string { return display.Head(v.String(), excerptSize) }

// describePath spells a path for an error message.
func describePath(path string) string {
	if path == "" {
		return "the document"
	}
	return display.Head(path, 200)
}
