// Package sse turns a provider's response into the deltas that package stream
// reads.
//
//	s := stream.New(sse.Read(resp))
//	defer s.Close()
//
// It reads OpenAI Chat Completions and the servers compatible with it, legacy
// Completions, OpenAI Responses, Anthropic Messages, Gemini and its Interactions API,
// Ollama, Amazon Bedrock and DashScope, streamed or not. [FromSDK] reads an official
// SDK's stream, [FromChunks] any other client's, and [Pipe] takes payloads from
// anywhere else.
//
// # Terms
//
// A payload is one JSON object that the provider sent.
//
// Framing is how a body holds its payloads: as server-sent events, one after
// another as in NDJSON, as the elements of an array, or in Bedrock's binary frames.
// The bytes tell which, so Content-Type is never consulted.
//
// A [Format] is what the payloads mean. The first payload shows which it is, unless [As]
// names it.
//
// The end marker is a format's last word, such as [DONE] or message_stop. A body
// that ends with neither that nor a finish reason was cut.
package sse
