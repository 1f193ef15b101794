package lexer

// A Token is one step through the text.
type Token struct {
	Kind   Kind
	Origin Origin     // set in a Begin token
	Role   Role       // set in a Begin token
	Repair RepairKind // set in a Repaired token
	Fault  FaultKind  // set in a Malformed or Reopened token

	// Markup marks a Prose token that is not words for the reader: a fence and what is
	// in it, a special token, a tool call that is no document, or JSON that is no document.
	Markup bool

	// ReasoningTag marks the Markup that is one whole opener or closer of reasoning.
	ReasoningTag bool

	// Offset counts the bytes of text before the token. A key or a piece of a string
	// begins at its content, and End stands at the byte after the document.
	Offset int64

	// Text is decoded content, as each Kind describes. It is borrowed: it must
	// not be changed, and is valid until the next call that returns tokens.
	Text []byte
}

// Kind says what a [Token] is.
type Kind uint8

// The kinds of token.
const (
	Begin       Kind = iota + 1 // a document begins
	End                         // the document is whole
	ObjectStart                 // {
	ObjectEnd                   // }
	ArrayStart                  // [
	ArrayEnd                    // ]
	Key                         // Text is a whole key
	StringPiece                 // Text is whole characters of a string that goes on; the first piece may be empty
	String                      // Text is the last piece of a string, which may be all of it or empty
	Number                      // Text is a whole RFC 8259 number
	True                        // true
	False                       // false
	Null                        // null
	Scalar                      // Text is the first byte of a number or literal; see Options.Announce
	Prose                       // Text is a piece of the text outside documents
	Reasoning                   // Text is a piece of the text inside <think> or the like
	Repaired                    // a slip was repaired at Offset
	Malformed                   // the document cannot be read; Text is the cause
	Reopened                    // the last document, and those that it is [Listed] with, were only a part; Text is the cause
	Drafts                      // a </think> had no opener, so everything so far was reasoning
	Unread                      // JSON was set apart but is no document, so a [Mention] is not the answer; Text is its first key, if known
	Call                        // a tool call is written here, and its arguments are no document; Text names its syntax
	Envelope                    // a tool call is written here as a document, with its name and arguments; Text names its syntax
)

var kindNames = [...]string{
	"none", "begin", "end", "object_start", "object_end", "array_start", "array_end", "key",
	"string_piece", "string", "number", "true", "false", "null", "scalar", "prose", "reasoning",
	"repaired", "malformed", "reopened", "drafts", "unread", "call", "envelope",
}

func (k Kind) String() string { return kindNames[k] }

// Origin says where in the text a document stood.
type Origin uint8

// The origins of a document.
const (
	Bare   Origin = iota // at the start of a line, or right after another document
	Fenced               // in a Markdown fence
	Inline               // after prose on the same line
)

func (o Origin) String() string { return [...]string{"bare", "fenced", "inline"}[o] }

// Role says how the text presents a document, which tells an answer from an example.
type Role uint8

// The roles of a document.
const (
	// SetApart begins its line, a list marker aside, or follows a colon, a fence
	// mark, a tag, a special token or another document.
	SetApart Role = iota

	// Listed is set apart, and follows another document and a comma or a key.
	Listed

	// Mention stands elsewhere in a sentence, or between single backticks. Unless it
	// outgrows [MaxMention], its text comes again as [Prose] once it has ended.
	Mention
)

// RepairKind says what a repair changed.
type RepairKind uint8

// The kinds of repair. The last two are made by a schema, not by the lexer.
const (
	Comment          RepairKind = iota + 1 // a //, /* */ or # comment was dropped
	TrailingComma                          // a comma before a closer was dropped
	MissingComma                           // a comma was supplied
	ExtraCloser                            // a closer after the root was dropped
	SingleQuotes                           // a string or key was in 'single quotes'
	CurlyQuotes                            // a string or key began or ended with a curly quote
	BareKey                                // a key had no quotes
	FullWidth                              // one of ｛｝［］：， stood for its ASCII form
	UnicodeSpace                           // a byte order mark, or a space that JSON does not allow, was dropped
	PythonLiteral                          // True, False or None
	LooseNumber                            // .5 or +3
	ControlCharacter                       // a run of raw newlines, tabs or the like in a string was kept
	InvalidEscape                          // a backslash that begins no escape was kept, as in \d
	ForeignEscape                          // an escape of another language, such as \', \_ or \x41, was read or kept
	LaTeX                                  // the backslash of a LaTeX command such as \frac was kept, and not read as \f
	InnerQuote                             // an unescaped quote in a string was kept
	MissingQuote                           // a closing quote was supplied at the end of a line
	TripleQuotes                           // a string was in """triple quotes"""
	Tuple                                  // (1, 2) was read as an array
	EscapedSpace                           // a literal \n, \r or \t between tokens was dropped
	DoubleEncoded                          // the document was inside a JSON string
	MixedEscapes                           // a string with a kept backslash also had an escape such as \r, which may be text too
	AdjacentStrings                        // the missing comma was between two strings in a list, which may be meant as one
	Defaulted                              // a missing member got the schema's default
	Coerced                                // a value was converted to what the schema asks for
)

var repairNames = [...]string{
	"none", "comment", "trailing_comma", "missing_comma", "extra_closer", "single_quotes",
	"curly_quotes", "bare_key", "full_width", "unicode_space", "python_literal", "loose_number",
	"control_character", "invalid_escape", "foreign_escape", "latex", "inner_quote",
	"missing_quote", "triple_quotes", "tuple", "escaped_space", "double_encoded",
	"mixed_escapes", "adjacent_strings", "defaulted", "coerced",
}

func (k RepairKind) String() string { return repairNames[k] }

// MarshalText returns the same name as String.
func (k RepairKind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }
