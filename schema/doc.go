// Package schema checks documents against a JSON Schema while they arrive.
//
// Make a [Schema] once. [For] makes one from a Go type, and [Compile] from JSON. Then give it to
// a stream or a parser with [partial.Validate]:
//
//	order, err := schema.For[Order]()
//	...
//	s := stream.New(sse.Read(resp), partial.Validate(order))
//
// A bad document fails at the first token that shows it, with a [*partial.InvalidError]. If the
// rest of the document is read, its other problems are added to that error.
//
// The model must be told of the schema too. [Schema.Request] gives the fields that make a provider
// enforce it. [Schema.Instructions] gives text for the prompt.
//
// These options change the check:
//   - [Coerce] converts a value such as "25" to the type that the schema asks for.
//   - [Defaults] fills in missing members.
//   - [Rule] adds a check that is written in Go.
//   - [ErrorReply] declares what the model may say when it cannot answer.
//
// Package registry keeps the versions of schemas.
package schema
