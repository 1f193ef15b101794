// Package retry continues an answer that was cut, and asks again after a bad one.
//
// Write an [Ask] function that makes one request to the model. It must send the request's Messages
// after its own. [New] calls it as often as needed, and returns an ordinary [stream.Stream]:
//
//	s := retry.New(ctx, ask)
//	defer s.Close()
//	trip, err := stream.Decode[Trip](s)
//
// An attempt is one request and its response. There are three at most, unless [Attempts] says
// otherwise. If none succeeds, the error is an [*Error]. [DecodeOr] returns a fallback instead.
//
// The package has no HTTP client and holds no keys.
//
// # Continuing
//
// The rest of a cut answer goes into the same parser, so you see no value twice. By default a
// follow-up message asks the model to copy the anchor and go on. The anchor is an end of the answer
// with which no other reply could begin. With [Prefill], the model is given the answer as the start
// of its own reply, and copies nothing.
//
// A reply is joined to the answer only if it begins with the anchor, goes on cleanly
// from the prefill, or repeats the answer so far exactly.
//
// # Asking again
//
// After a bad answer the model gets a correction, which is a message that says what was wrong.
// The stream withdraws the old answer. A typed call that has handed out a value ends with
// [stream.ErrWithdrawn], and [stream.Stream.Events] yields [stream.Restarted].
//
// With [Repair], a cheaper model first tries to mend the answer. It must keep every value that
// had no problem.
package retry
