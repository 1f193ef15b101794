// Package tool lets an agent define each of its tools once. The declaration, the check of each
// call and the result that goes back to the model all follow from that one definition.
//
// [New] makes a [Tool] of a Go function, and [FromSchema] makes one of a JSON Schema. A [Set] holds
// the tools of an agent. [Set.Declare] gives the tools array of a request, and [Set.Run] reads the
// response, runs its calls and returns the messages to append to the conversation.
//
// The package makes no request and has no loop. You send the messages, and ask again until a
// [Turn] has no results.
package tool
