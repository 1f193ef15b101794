package stream

import (
	"errors"
	"reflect"
	"slices"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// A Handler is a function of the caller's, and what it is for. Give it to [Handle] or
// [Route]. It holds no state, so any number of streams may share it.
type Handler struct{ addTo func(*handlerSet) }

// A handlerSet is the handlers of one loop, sorted by what they are for.
type handlerSet struct {
	words, reasoning []func(string) error
	failure          []func(*Part, error) error
	calls            map[string]callHandler

	text   documentHandlers
	inCall map[string]*documentHandlers

	// While handlers are being added, these say where they go.
	documents *documentHandlers
	routes    *routes
	misuse    error
}

// documentHandlers are those for the documents of the text, or of one tool's calls.
type documentHandlers struct {
	paths   []string
	matches []matchHandler // one for each path
	pattern partial.Pattern
	routes  []*routes
	whole   reflect.Type // what an OnValue decodes whole documents into, if one does

	wantText bool // some path's handler needs the events of growing strings
	watch    bool // some route's handler needs the snapshots of open documents
}

// idle reports whether no handler has a use for an event.
func (h *documentHandlers) idle(event *partial.Event) bool {
	if event.Kind == partial.DocumentGrew {
		return len(h.matches) == 0 && !h.watch
	}
	return h.empty() || event.Kind != partial.DocumentClosed && event.Kind != partial.DocumentFailed
}

func (h *documentHandlers) empty() bool { return len(h.matches) == 0 && len(h.routes) == 0 }

// These give something to the caller's function. A fault is the document's, and an error
// is the function's.
type (
	matchHandler func(p *Part, doc *partial.Document, event *partial.Event) (fault, err error)
	callHandler  func(call *Part) (fault, err error)
)

func newHandlerSet(handlers []Handler) (*handlerSet, error) {
	set := &handlerSet{}
	set.addDocumentHandlers(&set.text, handlers)
	return set, set.misuse
}

func (set *handlerSet) add(handlers []Handler) {
	for _, h := range handlers {
		if h.addTo != nil {
			h.addTo(set)
		}
	}
}

func (set *handlerSet) addDocumentHandlers(to *documentHandlers, handlers []Handler) {
	outer, outerRoutes := set.documents, set.routes
	set.documents, set.routes = to, nil
	set.add(handlers)
	set.documents, set.routes = outer, outerRoutes
	if len(to.paths) > 0 {
		var err error
		to.pattern, err = partial.ParsePattern(to.paths...)
		set.misuse = errors.Join(set.misuse, err)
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
	return onMatch(path, true, func(p *Part, doc *partial.Document, event *partial.Event) (fault, err error) {
		if event.Kind != partial.StringGrew {
			return checkText(event), nil
		}
		p.hand(doc)
		return nil, handle(p, event.Text)
	})
}

// OnValue handles each value that matches a pattern as it closes, as [Each] yields them.
// The empty pattern matches whole documents. A document need not have a match.
func OnValue[T any](pattern string, handle func(p *Part, value T) error) Handler {
	matcher := onMatch(pattern, false, func(p *Part, doc *partial.Document, event *partial.Event) (fault, err error) {
		if event.Kind != partial.ValueClosed || pattern == "" && doc.Err != nil {
			return nil, nil
		}
		value, fault := partial.Decode[T](event.Value)
		if fault != nil {
			return fault, nil
		}
		p.hand(doc)
		return nil, handle(p, value)
	})
	return Handler{func(set *handlerSet) {
		matcher.addTo(set)
		if pattern == "" {
			set.documents.whole = reflect.TypeFor[T]()
		}
	}}
}

func onMatch(pattern string, wantText bool, handle matchHandler) Handler {
	return Handler{func(set *handlerSet) {
		if set.routes != nil {
			set.misuse = errors.New("stream.OnText and OnValue do not depend on a tag: give them to stream.Handle, beside stream.Tagged")
		}
		set.documents.wantText = set.documents.wantText || wantText
		set.documents.paths = append(set.documents.paths, pattern)
		set.documents.matches = append(set.documents.matches, handle)
	}}
}

// InCall turns [OnText], [OnValue] and [Tagged] from the text to the arguments of each
// call of one tool. What they get is a preview: only [OnCall] says that a call may run.
// The empty name stands for every tool that has no InCall of its own.
func InCall(tool string, handlers ...Handler) Handler {
	handlers = slices.Clone(handlers)
	return Handler{func(set *handlerSet) {
		if set.inCall == nil {
			set.inCall = map[string]*documentHandlers{}
		}
		if set.inCall[tool] == nil {
			set.inCall[tool] = &documentHandlers{}
		}
		set.addDocumentHandlers(set.inCall[tool], handlers)
	}}
}

// OnCall handles each call of a tool as soon as it is ready: it passes every test of
// [Part.CheckSafe] that can be made by then, and a later call has begun or the finish
// has come. Calls are handled in the order that they began.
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
		call.arguments.ran, call.attempt.ranCall = true, true
		return nil, handle(call, arguments)
	}
	return Handler{func(set *handlerSet) {
		if set.calls == nil {
			set.calls = map[string]callHandler{}
		}
		if set.calls[tool] != nil {
			set.misuse = errors.New(`stream.OnCall was given twice for the tool "` + tool + `", so each call would run twice`)
		}
		set.calls[tool] = run
	}}
}

func argumentsOf[T any](call *Part) (arguments T, fault error) {
	if !call.FreeText {
		return engine.Decode[T](call.snapshot(), engine.NoMistakenKey)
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
// loop goes on, and the verdict still reports the failure.
//
// An error that is an [ErrWithdrawn] says that something which a handler was given from
// this part has been taken back.
func OnFailure(handle func(p *Part, err error) error) Handler {
	return Handler{func(set *handlerSet) { set.failure = append(set.failure, handle) }}
}
