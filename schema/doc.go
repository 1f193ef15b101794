// Package schema checks documents against a JSON Schema while they arrive.
//
// Make a [Schema] once, with [Compile] or [For], and pass it to a parser or a
// stream with [partial.Validate]. A document then fails at the first token that
// dooms it, with a [*partial.InvalidError]; one that gets as far as its closer is
// judged once more, as a whole, by github.com/santhosh-tekuri/jsonschema.
//
// Options fill in [Defaults], [Coerce] values, add a [Rule] of the caller's and
// declare an [ErrorReply]. [Schema.Instructions] and [Schema.Request] ask a model
// for documents that fit.
//
// # Terms
//
// A node is one schema or subschema. Its in-place nodes, such as those of $ref and
// anyOf, apply to the same value as it does; its child nodes apply to members and
// elements.
//
// A check is one node applied to one value. There is never more than one for the
// same pair, however many ways lead to it, so the work is linear in the document.
package schema
