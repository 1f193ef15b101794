// Package relay shows a model's JSON in a browser while it arrives. It sends what
// each token adds, and ends with the verdict, so a page can tell cut from complete.
//
//	func handle(w http.ResponseWriter, r *http.Request) {
//		if err := relay.Serve(w, r, model); err != nil {
//			slog.Warn("no complete answer", "err", err)
//		}
//	}
//
// Here model is a [Model]: your function that asks the provider and returns a stream.
//
// # One request
//
// These call the model, and cancel it if the client leaves:
//
//	Serve        server-sent events, for the module that [Script] serves
//	Events       the same events as an iterator, for any other transport
//	ServeChat    the useChat hook of Vercel's AI SDK
//	ServeObject  its useObject hook
//	ServeAGUI    the AG-UI protocol
//
// # Reconnects
//
// Use a [Hub] if an answer must survive a lost connection. [Hub.Start] begins a generation,
// which is one call of a [Model]. A page follows it through [Hub.Subscribe], and may leave and come
// back. The events are kept in a [Log]. Replicas that share one can serve and stop each other's
// generations.
//
// # What the page sees
//
// The page gets the one document that is the model's answer. When something goes wrong, it gets
// a fixed message and not the error's own text. An integer beyond ±2^53 comes as a string of its
// digits, because a browser would round it.
//
// The rules [Hide], [Only], [Hold] and [Replace] narrow that, in the same way for every
// protocol. All else is sent only if you ask: see [ManyDocuments], [Prose], [Tool],
// [Reasoning], [RawText] and [ErrorText].
//
// [OnEnd] gives the server the final value, for saving.
package relay
