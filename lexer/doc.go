// Package lexer turns text into JSON tokens while the text is still arriving.
//
// It holds the module's only JSON grammar. A [Lexer] can stop and resume at any
// byte, uses no recursion and allocates nothing per token. Most programs want
// package partial, which builds values from these tokens, or package stream.
//
// Make a lexer with [New], and give it each piece of the text. It returns the tokens that the
// piece has settled:
//
//	l := lexer.New(lexer.Options{})
//	for _, token := range l.ScanString(piece) {
//		fmt.Println(token.Kind, token.Text)
//	}
//
// # Terms
//
// A document is one top-level JSON value. Its tokens come between a [Begin] and
// an [End] token, or between [Begin] and [Malformed] if it cannot be read.
//
// Prose is the text around documents: chat, Markdown fences and tags. Reasoning
// is text inside <think> or the like; it holds no documents.
//
// A mention is a document in the middle of a sentence, which may be only an example.
// The lexer tells each document's [Role], and package partial chooses the answer.
//
// A slip is a small mistake in a document, such as a trailing comma. If it has only
// one reading, the tokens give that reading and a [Repaired] token reports the repair.
// A slip with two readings is malformed. Valid JSON is never repaired.
//
// An envelope is a tool call that a model wrote in its text as one JSON object, with the
// name and the arguments. It is a document. In other syntaxes the name stands in a
// header or a tag, and the arguments alone are no document. See [Call] and [Envelope].
//
// # Held text
//
// Text is held when its meaning depends on what follows. These are held:
//   - half of a character, key, number or literal;
//   - a quote or a line break that may end its string;
//   - an escape that may begin a LaTeX command;
//   - a bracket that may start a document;
//   - all that follows a tag of reasoning in the middle of a line, until its closer comes.
//
// Held text yields no token until it is settled, so where the text is split changes
// only how strings and prose are cut into pieces.
package lexer
