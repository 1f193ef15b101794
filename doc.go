// Package jsondrip parses the JSON in a language model's token stream while it is
// still arriving, and tells a cut answer from a whole one.
//
// This package has no code. Most programs begin with two others: package sse reads a
// provider's response, and package stream turns that into Go values.
//
//	s := stream.New(sse.Read(resp))
//	defer s.Close()
//	trip, err := stream.Decode[Trip](s)
//
// Add the rest as you need them:
//
//   - [github.com/jsondrip/jsondrip/schema] checks an answer while it arrives.
//   - [github.com/jsondrip/jsondrip/retry] continues a cut answer, and asks again after a bad one.
//   - [github.com/jsondrip/jsondrip/tool] declares an agent's tools, and runs their calls.
//   - [github.com/jsondrip/jsondrip/relay] forwards a stream to a browser.
//   - [github.com/jsondrip/jsondrip/stream/streamtest] tests your code at every cut.
//   - [github.com/jsondrip/jsondrip/partial] parses a text with no I/O, and has the snapshots and errors.
//   - [github.com/jsondrip/jsondrip/lexer] gives bare tokens.
//
// The manual is in the repository's folder docs. Start with tutorial.md.
package jsondrip
