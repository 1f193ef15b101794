package stream

import (
	"errors"
	"reflect"
	"slices"

	"github.com/jsondrip/jsondrip/partial"
)

// A Handler is a function of the caller's, and what it is for. Give it to [Handle] or
// [Route]. It holds no state, so any number of streams may share it.
type Handler struct{ addTo func(*handlerSet) }

// A handlerSet is the handlers of one call of Handle, sorted by what they are for. Those for
// documents are not kept here, but become the subscriptions of a consumer.
type handlerSet struct {
	words, reasoning []func(string) error
	failure          []func(*Part, error) error
	calls            map[string]callHandler      // by tool
	argumentTypes    map[string]reflect.Type     // what each of those takes
	inCall           map[string]*previewHandlers // by tool

	// These matter only while handlers are being added.
	consumer *consumer
	router   *router // nil outside Tagged
	misuse   error
}

// A callHandler runs a call. A fault is that of its arguments, and an error is the handler's.
type callHandler func(call *Part) (fault, err error)

// build adds some handlers, and subscribes those for documents to a consumer.
func (set *handlerSet) build(c *consumer, handlers []Handler) error {
	outer, outerRouter := set.consumer, set.router
	set.consumer, set.router = c, nil
	set.add(handlers)
	set.consumer, set.router = outer, outerRouter
	return set.misuse
}

func (set *handlerSet) add(handlers []Handler) {
	for _, h := range handlers {
		if h.addTo != nil {
			h.addTo(set)
		}
	}
}

// OnWords handles the assistant's text as it arrives, exactly as written: Markdown,
// fences and JSON are all in it, and only reasoning is left out. Each piece is made of
// whole characters.
func OnWords(handle func(text string) error) Handler {
	return Handler{func(set *handlerSet) { set.words = append(set.words, handle) }}
}

// OnReasoning handles the model's reasoning as it arrives, whether the provider sends it
// apart or the model writes it between tags such as <think>.
func OnReasoning(handle func(text string) error) Handler {
	return Handler{func(set *handlerSet) { set.reasoning = append(set.reasoning, handle) }}
}

// OnText handles the pieces of the string at a path or pattern, as [Text] yields them.
// The part says whose string it is. A document need not have the path.
func OnText(path string, handle func(p *Part, text string) error) Handler {
	return subscribing(textAt(path, handle))
}

// OnValue handles each value that matches a pattern as it closes, as [Each] yields them.
// The empty pattern matches whole documents. A document need not have a match.
func OnValue[T any](pattern string, handle func(p *Part, value T) error) Handler {
	return subscribing(valuesAt(pattern, handle))
}

func subscribing(sub subscription) Handler {
	return Handler{func(set *handlerSet) {
		if set.router != nil {
			set.misuse = errors.New("stream.OnText and OnValue do not depend on a tag: give them to stream.Handle, beside stream.Tagged")
		}
		set.consumer.subscribe(sub)
	}}
}

// InCall turns [OnText], [OnValue] and [Tagged] from the text to the arguments of each
// call of one tool. What they get is a preview: only [OnCall] says that a call may run.
// The empty name stands for every tool that has no InCall of its own.
func InCall(tool string, handlers ...Handler) Handler {
	handlers = slices.Clone(handlers)
	return Handler{func(set *handlerSet) {
		if set.inCall == nil {
			set.inCall = map[string]*previewHandlers{}
		}
		if set.inCall[tool] == nil {
			set.inCall[tool] = &previewHandlers{}
		}
		in := set.inCall[tool]
		in.handlers = append(in.handlers, handlers...)

		// Making a consumer now shows any misuse before the stream is read.
		c := &consumer{query: query{kind: byHandlers}}
		set.misuse = errors.Join(set.build(c, handlers), c.compile())
		in.unused = nil
		if len(in.handlers) == len(handlers) {
			in.unused = c
		}
	}}
}

// OnCall handles each call of a tool as soon as it is ready: it passes every test of
// [Part.CheckSafe] that can be made by then, and a later call has begun or the finish
// has come. Calls are handled in the order that they began. A call with empty arguments waits
// for the end of the response.
//
// The arguments must fit T. They do not if they have a key that T does not know while a field
// of T never came, since the model probably misspelt that field.
//
// The stream may still fail after a call has been handled. To run nothing until the
// verdict, use [Stream.SafeCalls]. Once a call has been handled, package retry does not
// ask again, since the call would come twice.
//
// The empty name stands for every tool that has no handler of its own. Without such a
// handler, a call of an unknown tool is a failure. For a [Call.FreeText] call, T must be
// string, or [partial.Value], which is then absent.
func OnCall[T any](tool string, handle func(call *Part, arguments T) error) Handler {
	run := func(call *Part) (fault, err error) {
		arguments, fault := argumentsOf[T](call)
		if fault != nil {
			return fault, nil
		}
		call.arguments.ran, call.attempt.final = true, true
		return nil, handle(call, arguments)
	}
	return Handler{func(set *handlerSet) {
		if set.calls == nil {
			set.calls, set.argumentTypes = map[string]callHandler{}, map[string]reflect.Type{}
		}
		if set.calls[tool] != nil {
			set.misuse = errors.New(`stream.OnCall was given twice for the tool "` + tool + `", so each call would run twice`)
		}
		set.calls[tool], set.argumentTypes[tool] = run, reflect.TypeFor[T]()
	}}
}

func argumentsOf[T any](call *Part) (arguments T, fault error) {
	if !call.FreeText {
		return decodeArguments[T](call)
	}
	switch to := any(&arguments).(type) {
	case *string:
		*to = call.Raw()
	case *partial.Value:
	default:
		fault = call.unsafe("has free text as its input, so its handler must take a string")
	}
	return arguments, fault
}

// OnFailure handles what would otherwise end the loop: a document or a call that is cut,
// bad or unsafe, does not fit its handler's type, or has no handler. If it returns nil, the
// loop goes on, and the verdict still reports the failure. Package retry does not ask again
// after a failure that this handler has had.
//
// An error that is an [ErrWithdrawn] says that something which a handler was given from
// this part has been taken back.
func OnFailure(handle func(p *Part, err error) error) Handler {
	return Handler{func(set *handlerSet) { set.failure = append(set.failure, handle) }}
}
