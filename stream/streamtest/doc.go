// Package streamtest tests code that reads a model's response, against all the
// ways that the response can be split or cut short.
//
// A [Response] is a fake provider. It is a stream's source, an HTTP handler or a
// saved body, in any wire format, and it ends as its [Ending] says. [Replay] makes
// one from a recording. With a [Syntax], it writes its calls in the text.
//
// A [Run] is one way for a response to arrive, with what is known of it. These
// functions give runs to a function of yours, which returns what it got and what it wants:
//
//	EveryCut    cut after each character, in each way
//	EverySplit  whole, and split between each two characters
//	Fuzz        cut and split as go test -fuzz chooses
//	AnyCut      the same, inside a fuzz target that makes its own response
package streamtest
