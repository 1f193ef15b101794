// Package sources is what package stream agrees with this module's own sources of deltas,
// and with the packages that read a stream for its owner. None of it is for users.
//
// It has the abilities that a source may have besides giving deltas, which [Find] finds
// through any wrapper. It also has the two rules that every reader of a response must apply
// in the same way: what its finish reasons mean ([Ending]), and which errors are a broken
// connection ([Broke]).
//
// Package stream imports this one, so type parameters stand for its types here.
package sources

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// A Messenger is a source that can rebuild the assistant's turn in the provider's
// own shape.
type Messenger interface {
	// KeepMessages is called before the first Next. If what the source keeps for
	// Messages passes limit bytes, Next fails with a limit error.
	KeepMessages(limit int)

	// Messages returns what to append to the conversation. It is called after Close,
	// perhaps more than once, and the response may have been cut anywhere.
	Messages(Turn) ([]json.RawMessage, error)
}

// A Turn is what the stream knows about a response and its source does not.
type Turn struct {
	// Arguments returns a valid JSON object for the first choice's call with this
	// index: as the model wrote it, or repaired, or {} if it was cut or is unreadable.
	// It returns nil for a call whose input is free text, and for an unknown index.
	Arguments func(index int) json.RawMessage

	// Text, unless it is empty, replaces all of the response's text. Package retry
	// sets it for an answer that was joined from several responses.
	Text string

	// NoText says that nothing is left of the response's text, once its calls are taken out.
	NoText bool

	// TextCalls are the calls that were read from the text. They follow the provider's own.
	TextCalls []TextCall

	// Result, unless it is nil, asks for the results of the calls to follow the assistant's turn.
	// It is called once for each call in that turn that the caller must answer, in order.
	Result func(index int) CallResult
}

// A TextCall is a call that a source sent as text. None of the source's own calls has its index.
type TextCall struct {
	Index    int
	ID, Name string
}

// A CallResult is what the model is told of a call.
type CallResult struct {
	Text   string
	Failed bool // the call did not run, or its tool returned an error
}

// A Tool is what a stream must know of a tool of package tool.
type Tool struct {
	Schema       partial.Schema
	AfterVerdict bool // its calls, and those after them, wait for the verdict
}

// An Identifier is a source that knows which response it reads.
type Identifier interface {
	// Identity returns the model's name and the response's id. Each is empty if the provider
	// has not sent it.
	Identity() (model, id string)
}

// A Retrier is a source that can ask the model again. Source and Result stand for
// stream.Source and stream.Result.
type Retrier[Source, Result any] interface {
	// Prepare is called before the first Next. The retrier passes the source of each
	// response through prepare, which applies the stream's options to it.
	Prepare(prepare func(Source) Source)

	// Retry is offered a result that is not complete, unless the caller has stopped the
	// stream, or a handler has run a call or taken a failure. If Retry returns nil,
	// everything read so far is withdrawn and Next gives a new response. Otherwise its
	// error, which should wrap the result's, is the verdict.
	Retry(*Result) error

	// Attempts returns how many requests have been made.
	Attempts() int
}

// A Control changes a stream that other code has made. Use it before the first read.
type Control interface {
	// Bind has the effect of the option stream.Context.
	Bind(ctx context.Context)

	// AllowWords has the effect of the option stream.AllowWords.
	AllowWords()

	// WantDocuments says that the caller uses the documents in the answer's text, so that a
	// bad one is the verdict even beside tool calls.
	WantDocuments()

	// Expect says that those documents are decoded into root, as stream.Decode would, so
	// that JSON which cannot fit it is prose.
	Expect(root reflect.Type)

	// Judge gives f the last word on each response that is read to its end, before a retrier
	// or an observer sees it. It gets the verdict, which may be nil, and returns the one to use.
	Judge(f func(verdict error) error)

	// Called returns the tool's name for each of the current response's calls that the caller
	// would run. It is for the function given to Judge.
	Called() []string

	// UseTools gives the stream all of its tools, by name, and has it keep the assistant's turn.
	// The caller promises to answer each call with a result, so stream.Handle goes on after a bad one.
	UseTools(tools map[string]Tool) error

	// Messages is like that of the stream, but does not wait for the verdict, and so is for use
	// once the response has ended. The function becomes [Turn.Result].
	Messages(result func(index int) CallResult) ([]json.RawMessage, error)

	// MaxText returns the limit of stream.MaxText.
	MaxText() int

	// Settings returns what the stream's options of package partial say about the text.
	Settings() engine.Settings
}

// ControlOf returns the control of a *stream.Stream.
func ControlOf(stream holder) Control { return stream.hidden().(Control) }
