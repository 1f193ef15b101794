// Package streamtest tests code that reads a model's response, against all the
// ways that the response can be split or cut short.
//
// A [Response] stands in for a provider, so a test needs no key:
//
//	response := streamtest.Response{Text: `["Oslo", "Ber`, Ending: streamtest.Length()}
//	s := stream.New(response.Source())
//
// A response can be sent in any wire format. To test your HTTP client too, serve it with
// [NewServer]. [Replay] makes a response from a recording. With a [Syntax], a response writes its
// calls in the text, as an open model does.
//
// A [Run] is one way for a response to arrive. The functions below call your check once for each
// run. The check returns what your code got and what it should have got, and the two are compared.
//
//	EveryCut    cut after each character, in each way
//	EverySplit  whole, and split between each two characters
//	Fuzz        cut and split as go test -fuzz chooses
//	AnyCut      the same, inside a fuzz target that makes its own response
package streamtest
