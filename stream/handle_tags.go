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

// A Tagged is a subscription to whole documents, which chooses each one's handlers by its tag. It
// takes the documents that it routes, so no later call gets them.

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
		outer, r := set.router, &router{tagPath: tagPath, byTag: map[string]*route{}}
		set.router = r
		set.add(handlers)
		set.router = outer

		if !r.watched { // With a watcher the path is a subscription's, and its consumer checks it.
			_, err := partial.ParsePattern(tagPath)
			set.misuse = errors.Join(set.misuse, err)
		}
		r.subscribeTo(set.consumer)
	}}
}

// On handles each document with this tag, once it has closed. See [Tagged].
func On[T any](tag string, handle func(T) error) Handler {
	return routed(func(r *router) {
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
	return routed(func(r *router) {
		to := r.of(tag)
		to.watchers = append(to.watchers, start)
		r.watched = true
	})
}

// Otherwise handles each closed document whose tag is missing or has no handler.
func Otherwise(handle func(partial.Value) error) Handler {
	return routed(func(r *router) { r.otherwise.closed = append(r.otherwise.closed, decoding(handle)) })
}

func routed(add func(*router)) Handler {
	return Handler{func(set *handlerSet) {
		if set.router == nil {
			set.misuse = errors.New("stream.On, Watch and Otherwise need the path of the tag: put them inside stream.Tagged")
			return
		}
		add(set.router)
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

// A router gives each document of one part to the handlers of its tag. It is one [Tagged].
type router struct {
	tagPath   string
	byTag     map[string]*route
	otherwise route
	watched   bool   // some route has a watcher
	expected  string // lists the tags, once one has been unknown

	doc        *partial.Document // the newest, which the rest is about
	mayHaveTag bool              // its tag may have closed since the router last looked
	tagKnown   bool
	route      *route // nil if the tag has none
	watchers   []snapshotHandler
}

type route struct {
	watchers []func() snapshotHandler // each starts anew for a document
	closed   []snapshotHandler
}

func (r *router) of(tag string) *route {
	if r.byTag[tag] == nil {
		r.byTag[tag] = &route{}
	}
	return r.byTag[tag]
}

// subscribeTo subscribes the router to whole documents. If it has a watcher to start, it also
// needs their snapshots, and to hear when the tag closes.
func (r *router) subscribeTo(c *consumer) {
	documents := subscription{unit: closedDocuments, accepts: searched, leaves: taken, receive: r.receive}
	if r.watched {
		documents.unit = snapshots
		c.subscribe(subscription{unit: closedValues, path: r.tagPath, once: true, accepts: searched, receive: r.tagClosed})
	}
	c.subscribe(documents)
}

func (r *router) tagClosed(*Part, *partial.Event) (fault, err error) {
	r.mayHaveTag = true
	return nil, nil
}

func (r *router) receive(p *Part, event *partial.Event) (fault, err error) {
	doc, snapshot, closed := event.Document, event.Value, event.Kind == partial.DocumentClosed
	if doc != r.doc { // An earlier call may have read past its tag.
		r.doc, r.mayHaveTag, r.tagKnown, r.route, r.watchers = doc, true, false, nil, r.watchers[:0]
	}
	if !r.tagKnown && (closed || r.mayHaveTag && snapshot.State(r.tagPath) == partial.Closed) {
		r.chooseRoute(snapshot.Get(r.tagPath))
	}
	r.mayHaveTag = false

	fault, err = handleSnapshot(r.watchers, p, doc, snapshot)
	switch {
	case !closed || fault != nil || err != nil:
		return fault, err
	case r.route != nil:
		return handleSnapshot(r.route.closed, p, doc, snapshot)
	case r.otherwise.closed != nil:
		return handleSnapshot(r.otherwise.closed, p, doc, snapshot)
	}
	return r.unknownTag(snapshot), nil
}

// chooseRoute finds the route of a tag, which may be absent, and starts its watchers.
func (r *router) chooseRoute(tag partial.Value) {
	r.tagKnown = true
	if tag.Kind() == partial.String {
		r.route = r.byTag[tag.Text()]
	}
	if r.route != nil {
		for _, start := range r.route.watchers {
			r.watchers = append(r.watchers, start())
		}
	}
}

func handleSnapshot(handlers []snapshotHandler, p *Part, doc *partial.Document, snapshot partial.Value) (fault, err error) {
	for _, handle := range handlers {
		fault, err = handle(snapshot)
		if fault != nil {
			return fault, nil
		}
		p.cursor.markDelivered(doc)
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (r *router) unknownTag(root partial.Value) error {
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
