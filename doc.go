// Package jsondrip parses the JSON in a language model's token stream while it is
// still arriving, and tells a cut answer from a whole one.
//
// This package has no code. Start with package stream, and give it a source from sse.
// Package partial parses without I/O, schema validates as values arrive, retry
// recovers from a cut or bad answer, and relay forwards a stream to a browser.
package jsondrip
