// Package retry continues an answer that was cut, and asks again after a bad one.
//
// [New] wraps a function that calls the model, and returns an ordinary
// [stream.Stream]. The package has no HTTP client and holds no keys.
//
// # Terms
//
// An attempt is one request and its response. The answer is the text that the
// stream's parser has read, which may come from several attempts.
//
// To continue is to ask for the rest of a cut answer. With a prefill, the model is
// given the answer as the start of its own reply. In a follow-up, it is asked to begin
// with the anchor: an end of the answer with which no other reply could begin.
// A reply is joined to the answer only if it begins with the anchor, goes on cleanly
// from the prefill, or repeats the answer so far exactly.
//
// To ask again is to request a whole new answer. The stream withdraws the old one:
// [stream.Stream.Events] yields [stream.Restarted], and a typed call that has handed
// out a value ends with [stream.ErrWithdrawn]. A correction is the message that tells
// the model what was wrong. A repair is a new answer from a cheaper model, which must keep
// every value that had no problem; see [Repair].
package retry
