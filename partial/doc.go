// Package partial builds values from JSON that is still arriving.
// It does no I/O. To read a provider's response, use package stream, which is built on this one.
//
// If you have the whole text, [Parse] finds the JSON in it, repairs it and decodes it:
//
//	trip, err := partial.Parse[Trip](`Sure! {city: "Oslo"}`)
//
// If the text comes in pieces, write each to a [Parser]. [Parser.Snapshot] gives what has arrived
// so far, and [Parser.Close] says whether the text was whole. [OutcomeOf] names any error of this
// module in one word.
//
// # Terms
//
// A document is one top-level value in the text. By default it may stand among
// prose, in a Markdown fence or after reasoning, and slips that have only one
// reading are repaired; [Strict] turns that off.
//
// Later text withdraws a document if that proves to be a draft, an example, or a
// part of something larger. A document that has not been withdrawn stands.
//
// A value is open from its first byte until the writer ends it, and closed after
// that. Only strings, objects and arrays are ever seen open: a number or literal
// is absent until it is closed.
//
// A snapshot is a [Value]: a document as it stood at one moment. It holds closed
// values, open containers and the whole characters of the open string. It never
// changes, and each later snapshot of the document extends it.
//
// A path is a JSON Pointer (RFC 6901), such as /items/0/name. The root's is the
// empty string. In a [Pattern], the step * matches any key or index.
//
// An [Outcome] says how a text ended. Every outcome but [Complete] comes with an error.
package partial
