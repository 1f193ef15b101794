// Package sse turns a provider's response into the deltas that package stream
// reads.
//
//	s := stream.New(sse.Read(resp))
//	defer s.Close()
//
// It reads OpenAI Chat Completions and the servers compatible with it, legacy
// Completions, OpenAI Responses, Anthropic Messages, Gemini and its Interactions API,
// Ollama, Amazon Bedrock and DashScope, streamed or not. You need not say which.
//
// Choose the function by what you have:
//   - [Read] takes an HTTP response.
//   - [FromReader] takes a saved body.
//   - [FromSDK] takes a stream of OpenAI's or Anthropic's official SDK.
//   - [FromChunks] takes the chunks of any other client.
//   - [Pipe] takes payloads from anywhere else, such as a WebSocket.
//
// An error that the provider reports is an [*Error], whether it comes as a status or in mid-stream.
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
