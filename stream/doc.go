// Package stream reads the JSON in a model's response while it arrives, and says
// truthfully how the response ended.
//
//	s := stream.New(sse.Read(resp))
//	defer s.Close()
//	for item, err := range stream.Each[Item](s, "/items/*") { ... }
//
// [New] makes a [Stream] from a source, which package sse makes from a provider's response.
// Most programs then need one call. [Decode] waits for the whole value, [Each] gives the
// elements of a list as they close, and [Into] fills a struct as it grows.
//
// # Terms
//
// A [Source] gives deltas: pieces of a response. Each belongs to a [Part]: the
// text of a choice, its reasoning, a refusal or one tool call. The answer is the
// text of the first choice.
//
// A value is withdrawn if later text shows that it was a draft, or a new attempt
// replaces it. A caller who was given it gets an [ErrWithdrawn].
//
// The verdict joins the provider's finish reason with the state of the JSON in
// each part; either is enough to show a cut. It is nil or an error, and
// [partial.OutcomeOf] names it.
//
// # Reading
//
// A [Stream] is for one goroutine, and it reads only while one of these calls is running.
// If you break out of a loop, the next call goes on from that place.
//
//	Each       each value at a path, as it closes
//	Into       one Go value, growing in place
//	Snapshots  the document after each delta
//	Text       one string, as it grows
//	Sentences  one string, a sentence at a time
//	Until      the document as soon as some fields have closed
//	Next, End  small documents by position
//	Route      small documents by a tag
//	Decode     one value, after the verdict
//
// These read the answer when given the stream, and a tool call's arguments when
// given a part from [Stream.Calls]. [Stream.Events] reports everything.
//
// An iterator yields at most one error, last. A loop that ends without one has
// seen a stream that ended well.
//
// # Agents
//
// To run tools, use package tool, which is built on the calls below.
//
// [Handle] follows a whole turn in one loop. Its handlers get words, reasoning, growing strings
// and tool calls, each as soon as it is ready. [Stream.SafeCalls] waits for the verdict
// instead. [Stream.Messages] then gives the turn to send back.
//
// An open model may write its calls in the text. The option [TextCalls] reads those.
package stream
