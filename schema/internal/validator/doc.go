// Package validator compiles a JSON Schema, and checks documents against it a token at
// a time. Package schema is its public face.
//
// "The library" is github.com/santhosh-tekuri/jsonschema. It compiles the schema and knows
// the formats. It checks a document only if the schema has dynamic references.
//
// # Files
//
// The compile files turn a schema's text into a graph of nodes. A token then passes through
// three stages:
//   - The checker gets it from the parser, and decides what the parser is told.
//   - The rewriter applies coercion and defaults.
//   - The evaluator applies the keywords, which have a keyword file for each kind of value.
//
// The problems files put the evaluator's failures into words.
//
// # Terms
//
// A node is one schema or subschema. Its in-place nodes, such as those of $ref and
// anyOf, apply to the same value as it does. Its child nodes apply to members and
// elements.
//
// A check is one node applied to one value. There is never more than one for the same
// pair, however many ways lead to it, so the work is linear in the document. A check is
// binding if the document cannot pass without it.
//
// A frame is one open value with its checks. The top frame is the innermost.
package validator
