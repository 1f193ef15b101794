// Package tool lets an agent define each of its tools once. The declaration, the check of each
// call and the result that goes back to the model all follow from that one definition.
//
// [New] makes a [Tool] of a Go function, and [FromSchema] makes one of a JSON Schema. A [Set] holds
// the tools of an agent:
//
//	tools, err := tool.NewSet(tool.New("weather", "Get the weather now.", weather))
//
// [Set.Declare] gives the tools array of a request. [Set.Run] reads the response and runs its
// calls. It returns the messages to append to the conversation:
//
//	turn, err := tools.Run(ctx, stream.New(sse.Read(resp)))
//
// A call that is cut or invalid never runs, and its result tells the model what was wrong. A good
// call runs as soon as it is ready. If a tool cannot be undone, mark it with [Tool.AfterVerdict].
//
// The package makes no request and has no loop. You send the messages, and ask again until a
// [Turn] has no results.
package tool
