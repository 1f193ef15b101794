// Package relay shows a model's JSON in a browser while it arrives. It sends what
// each token adds, and ends with the verdict, so a page can tell cut from complete.
//
//	func handle(w http.ResponseWriter, r *http.Request) {
//		if err := relay.Serve(w, r, model); err != nil {
//			slog.Warn("no complete answer", "err", err)
//		}
//	}
//
// # One request
//
// These call the model, and cancel it if the client leaves:
//
//	Serve        server-sent events, for the module that [Script] serves
//	ServeAGUI    the AG-UI protocol
//	ServeObject  the useObject hook of Vercel's AI SDK
//
// # Reconnects
//
// A [Hub] separates starting a generation, which is one call of a [Model], from
// subscribing to it. The events go to a [Log], from which any number of
// subscribers, on any replica, read and resume.
//
// # What the browser sees
//
// It gets the documents in the model's text and tool calls, and a message in this
// package's own words when something goes wrong. All else is by opt-in: see
// [Reasoning], [RawText] and [ErrorText].
package relay
