package stream

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// Route is [Handle] with one [Tagged]: it hands each document to the handlers of its tag.
// It stops at a document that fails, unless one of the handlers is an [OnFailure].
func Route(r Reader, tagPath string, handlers ...Handler) error {
	return Handle(r, Tagged(tagPath, handlers...))
}

// Tagged handles whole documents by their tag, which is the string at a path such as
// /type. It takes [On], [Watch] and [Otherwise]. A document that none of them is for is a
// failure.
func Tagged(tagPath string, handlers ...Handler) Handler {
	handlers = slices.Clone(handlers)
	return Handler{func(set *handlerSet) {
		pattern, err := partial.ParsePattern(tagPath)
		set.misuse = errors.Join(set.misuse, err)
		outer := set.routes
		set.routes = &routes{tagPath: tagPath, pattern: pattern, byTag: map[string]*route{}}
		set.documents.routes = append(set.documents.routes, set.routes)
		set.add(handlers)
		set.documents.watch = set.documents.watch || set.routes.watched
		set.routes = outer
	}}
}

// On handles each document with this tag, once it has closed. See [Tagged].
func On[T any](tag string, handle func(T) error) Handler {
	return routed(func(r *routes) {
		to := r.of(tag)
		to.closed = append(to.closed, decoding(handle))
	})
}

// Watch handles each snapshot of a document with this tag, from when the tag has
// closed until the document has. The value grows in place, as with [Into]. See [Tagged].
func Watch[T any](tag string, handle func(*T, partial.Value) error) Handler {
	start := func() snapshotHandler {
		dst := new(T)
		decoder := engine.NewDecoder(dst, engine.AnyKeys)
		return func(snapshot partial.Value) (fault, err error) {
			if fault := decoder.Update(snapshot); fault != nil {
				return fault, nil
			}
			return nil, handle(dst, snapshot)
		}
	}
	return routed(func(r *routes) {
		to := r.of(tag)
		to.watchers = append(to.watchers, start)
		r.watched = true
	})
}

// Otherwise handles each closed document whose tag is missing or has no handler.
func Otherwise(handle func(partial.Value) error) Handler {
	return routed(func(r *routes) { r.otherwise.closed = append(r.otherwise.closed, decoding(handle)) })
}

func routed(add func(*routes)) Handler {
	return Handler{func(set *handlerSet) {
		if set.routes == nil {
			set.misuse = errors.New("stream.On, Watch and Otherwise need the path of the tag: put them inside stream.Tagged")
			return
		}
		add(set.routes)
	}}
}

// A snapshotHandler gives a snapshot to the caller's function. A fault is the
// document's, and an error is the function's.
type snapshotHandler func(snapshot partial.Value) (fault, err error)

func decoding[T any](handle func(T) error) snapshotHandler {
	return func(snapshot partial.Value) (fault, err error) {
		value, fault := engine.Decode[T](snapshot, engine.AnyKeys)
		if fault != nil {
			return fault, nil
		}
		return nil, handle(value)
	}
}

// routes are the handlers given to one [Tagged].
type routes struct {
	tagPath   string
	pattern   partial.Pattern
	byTag     map[string]*route
	otherwise route
	watched   bool   // some route has a watcher
	expected  string // lists the tags, once one has been unknown
}

type route struct {
	watchers []func() snapshotHandler // each starts anew for a document
	closed   []snapshotHandler
}

func (r *routes) of(tag string) *route {
	if r.byTag[tag] == nil {
		r.byTag[tag] = &route{}
	}
	return r.byTag[tag]
}

// A router follows the documents of one part to their routes.
type router struct {
	*routes
	searched place             // for the tag
	doc      *partial.Document // the newest whose tag is known
	route    *route            // its route, or nil if it has none
	watchers []snapshotHandler
}

func (r *router) take(p *Part, doc *partial.Document, snapshot partial.Value, closed bool) (fault, err error) {
	if doc != r.doc && !r.findRoute(doc, snapshot, closed) {
		return nil, nil
	}
	fault, err = handleSnapshot(r.watchers, p, doc, snapshot)
	if !closed {
		return fault, err
	}
	p.position.take()
	switch {
	case fault != nil || err != nil:
		return fault, err
	case r.route != nil:
		return handleSnapshot(r.route.closed, p, doc, snapshot)
	case r.otherwise.closed != nil:
		return handleSnapshot(r.otherwise.closed, p, doc, snapshot)
	}
	return r.unknownTag(snapshot), nil
}

// findRoute looks for the tag of a document, and reports whether its route is known. It
// searches an open document only if there is a watcher to start.
func (r *router) findRoute(doc *partial.Document, snapshot partial.Value, closed bool) bool {
	var tag partial.Value
	switch {
	case closed:
		tag = snapshot.Get(r.tagPath)
	case !r.watched:
		return false
	default:
		for event := range snapshot.Since(r.searched.in(doc)) {
			if event.Kind == partial.ValueClosed && r.pattern.Match(event.Value) {
				tag = event.Value
				break
			}
		}
		r.searched.seen = snapshot
		if tag.Kind() == 0 {
			return false
		}
	}

	r.doc, r.route, r.watchers = doc, nil, r.watchers[:0]
	if tag.Kind() == partial.String {
		r.route = r.byTag[tag.Text()]
	}
	if r.route != nil {
		for _, start := range r.route.watchers {
			r.watchers = append(r.watchers, start())
		}
	}
	return true
}

func handleSnapshot(handlers []snapshotHandler, p *Part, doc *partial.Document, snapshot partial.Value) (fault, err error) {
	for _, handle := range handlers {
		fault, err = handle(snapshot)
		if fault != nil {
			return fault, nil
		}
		p.hand(doc)
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (r *routes) unknownTag(root partial.Value) error {
	if r.expected == "" {
		var tags []string
		for tag := range r.byTag {
			tags = append(tags, strconv.Quote(tag))
		}
		slices.Sort(tags)
		r.expected = "expected one of " + display.Head(strings.Join(tags, ", "), 300)
	}
	tag := root.Get(r.tagPath)
	if tag.Kind() == 0 {
		err := engine.Invalid(root, r.expected+", found nothing", partial.ErrMissing)
		err.Problems[0].Path = r.tagPath
		return err
	}
	return engine.Invalid(tag, r.expected+", found "+tag.String(), nil)
}
