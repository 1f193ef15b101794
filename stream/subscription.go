package stream

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// Every way to read documents is a subscription. An iterator such as Each makes one, whose
// function yields. Handle makes one for each handler, whose function calls the handler. A
// consumer gives the documents of one part to its subscriptions, and a driver does the reading.
//
// A consumer gives each match once, in the order of the text. It moves its place before it
// runs the caller's code, so a call that stops early loses nothing and repeats nothing.

// A subscription says what a caller wants from the documents of a part, and what to do with it.
type subscription struct {
	path     string // a pattern, if the unit is a value
	unit     unit
	required bool // it is a fault if no document has the path
	once     bool // only the first match in each document is wanted

	// A subscription begins with a document that has ended only if that has had no more use
	// than accepts. A subscription to whole documents leaves them with the use leaves.
	accepts, leaves use

	onlyRoot bool         // JSON that cannot fit root is prose
	root     reflect.Type // the type that a whole document should fit, or nil

	// receive takes one event. A fault is the document's, and an error is the caller's own.
	receive func(p *Part, event *partial.Event) (fault, err error)

	found, lacking *partial.Document // the last document that had the path, and the last that did not
}

// A unit is which events a subscription receives.
type unit uint8

const (
	closedValues    unit = iota // ValueClosed, for each value at the path
	growingValues               // every event of each value at the path
	closedDocuments             // DocumentClosed
	snapshots                   // DocumentGrew and DocumentClosed
)

// errStop is the error with which a subscription ends a call that has all that it wants.
var errStop = errors.New("the caller has stopped the loop")

var errPassed = errors.New("an earlier call read past several documents, and the stream holds only the last; stream.Handle follows several paths in one loop")

// A consumer gives the documents of one part to some subscriptions.
type consumer struct {
	part  *Part
	query query

	paths       []subscription  // those to values
	documents   []subscription  // those to whole documents
	pattern     partial.Pattern // matches all of the paths at once, and so in the order of the text
	growing     bool            // some path wants more than closed values
	followsOpen bool            // some subscription has a use for a document that is still open

	// missesNothing makes it an error to begin after documents that can no longer be read.
	missesNothing bool

	moves   int      // the part's count when this consumer last moved the cursor
	attempt *attempt // that the rest belongs to
	place   *place
	doc     *partial.Document // the newest that it has met
	waiting int               // how many of the paths still want matches in doc
	faulted bool              // doc has had its fault, so no subscription gets more of it

	// sole is the function of the only subscription, while that takes every snapshot of doc.
	sole func(p *Part, event *partial.Event) (fault, err error)

	event partial.Event  // the cursor's last
	match *partial.Event // the last that was given to a path

	// These are here to save allocations.
	ownPlace place
	room     [1]subscription
}

func (c *consumer) subscribe(sub subscription) {
	list := &c.documents
	if sub.unit < closedDocuments {
		list = &c.paths
		c.growing = c.growing || sub.unit == growingValues
	}
	c.followsOpen = c.followsOpen || sub.unit != closedDocuments
	if c.idle() {
		*list = c.room[:0]
	}
	*list = append(*list, sub)
}

// idle reports whether the consumer has no subscription.
func (c *consumer) idle() bool { return len(c.paths)+len(c.documents) == 0 }

// compile readies the consumer once it has all of its subscriptions.
func (c *consumer) compile() (err error) {
	c.moves = -1
	if len(c.paths) == 0 {
		return nil
	}
	c.match = new(partial.Event)
	paths := make([]string, len(c.paths))
	for i := range c.paths {
		paths[i] = c.paths[i].path
	}
	if c.query.kind != 0 {
		c.query.paths = strings.Join(paths, " ")
	}
	c.pattern, err = partial.ParsePattern(paths...)
	return err
}

// root returns the type that documents should fit, and whether JSON that cannot is prose. That
// is so only if no other subscription could have a use for such JSON.
func (c *consumer) root() (root reflect.Type, only bool) {
	for _, list := range [][]subscription{c.documents, c.paths} {
		for i := range list {
			if sub := &list[i]; sub.root != nil {
				others := len(c.documents) > 1 || slices.ContainsFunc(c.paths, func(s subscription) bool { return !s.once })
				return sub.root, sub.onlyRoot && !others
			}
		}
	}
	return nil, false
}

// drain gives the subscriptions all that the part has now, without reading. It stops at a
// failure, which is the fault of a document or an [ErrWithdrawn], and at the caller's own
// error. It can be called again to go on.
func (c *consumer) drain() (failure, err error) {
	p, event := c.part, &c.event
	for {
		if withdrawal := p.replacement(); withdrawal != nil {
			return withdrawal, nil
		}
		switch {
		case c.moves != p.moves: // The consumer is new, or another call has moved the cursor.
			failure, err = c.catchUp()
		case p.cursor.exhausted:
			return nil, nil
		default:
			found := p.step(true, event)
			c.moves = p.moves
			switch {
			case !found:
				return nil, nil
			case event.Kind == partial.DocumentGrew:
				failure, err = c.takeGrowth()
			default:
				failure, err = c.takeEvent()
			}
		}
		if failure != nil || err != nil {
			return failure, err
		}
	}
}

// takeGrowth acts on a DocumentGrew.
func (c *consumer) takeGrowth() (fault, err error) {
	switch {
	case c.sole != nil && c.event.Document == c.doc:
		// To leave the place alone until the subscription stops saves a tenth of Into's time.
		fault, err = c.sole(c.part, &c.event)
		if fault != nil || err != nil {
			c.place.doc, c.place.seen, c.sole = c.doc, c.event.Value, nil
			return c.reject(fault), err
		}
	case c.followsOpen:
		fault, err = c.deliver(false)
		if len(c.paths) == 0 && len(c.documents) == 1 && !c.faulted {
			c.sole = c.documents[0].receive
		}
	}
	return fault, err
}

// catchUp begins with the current document.
func (c *consumer) catchUp() (fault, err error) {
	p := c.part
	c.moves, c.sole = p.moves, nil
	if c.attempt != p.attempt {
		c.enterAttempt()
	}
	if !p.current(&c.event) {
		return nil, nil
	}
	used := p.cursor.useOf(c.event.Document)
	accepts := func(sub subscription) bool { return used <= sub.accepts }
	switch {
	case !slices.ContainsFunc(c.paths, accepts) && !slices.ContainsFunc(c.documents, accepts):
		return nil, nil
	case c.missesNothing && used != unfinished && c.place.doc == nil && p.cursor.untaken > 1 && p.cursor.exhausted && p.stream.result != nil:
		return nil, errPassed
	}
	return c.deliver(c.event.Kind == partial.DocumentClosed)
}

func (c *consumer) enterAttempt() {
	c.attempt, c.ownPlace, c.place = c.part.attempt, place{}, &c.ownPlace
	if c.query.kind != 0 && !c.idle() {
		c.place = c.part.cursor.placeOf(c.query)
	}
	for i := range c.paths {
		c.paths[i].found, c.paths[i].lacking = nil, nil
	}
}

// takeEvent acts on any event but DocumentGrew.
func (c *consumer) takeEvent() (failure, err error) {
	cursor, doc := &c.part.cursor, c.event.Document
	switch c.event.Kind {
	case partial.DocumentClosed:
		return c.deliver(true)
	case partial.Withdrawn:
		if cursor.owesWithdrawal() {
			cursor.markTold()
			return withdrawnFor(doc.Err), nil
		}
		return c.failedDocument(doc), nil // A root that had closed too early has an error.
	case partial.DocumentFailed:
		return c.failedDocument(doc), nil
	}
	return nil, nil
}

// failedDocument returns the error of a document, unless that has had its fault already.
func (c *consumer) failedDocument(doc *partial.Document) error {
	c.leave(doc)
	if c.idle() || c.faulted && doc == c.doc {
		return nil
	}
	return doc.Err
}

// leave notes on the cursor that the consumer has got to the end of a document.
func (c *consumer) leave(doc *partial.Document) {
	to := searched
	for i := range c.documents {
		to = max(to, c.documents[i].leaves)
	}
	c.part.cursor.raiseUse(doc, to)
}

// deliver gives the subscriptions what the snapshot in c.event adds to their place. A fault is
// recorded for the verdict, and returned.
func (c *consumer) deliver(closed bool) (fault, err error) {
	event, at := &c.event, c.place
	doc := event.Document
	if doc != c.doc {
		c.doc, c.waiting, c.faulted = doc, len(c.paths), false
	}
	if doc != at.doc {
		at.doc, at.seen, at.done = doc, partial.Value{}, false
	} else if at.done || !closed && at.seen == event.Value {
		return nil, nil
	}

	if c.waiting > 0 && !c.faulted {
		fault, err = c.deliverMatches()
		if fault != nil || err != nil {
			return c.reject(fault), err
		}
		at.doc = doc // A call from inside the caller's loop may have moved the place.
	}
	at.seen, at.done = event.Value, closed

	used := c.part.cursor.useOf(doc)
	if closed {
		c.leave(doc)
		fault = c.checkPaths(doc)
	}
	for i := 0; i < len(c.documents) && !c.faulted && fault == nil && err == nil; i++ {
		if sub := &c.documents[i]; used <= sub.accepts && (closed || sub.unit == snapshots) {
			fault, err = sub.receive(c.part, event)
		}
	}
	if fault != nil {
		return c.reject(fault), nil
	}
	return nil, err
}

// deliverMatches gives each value that the snapshot adds to the paths that it matches.
func (c *consumer) deliverMatches() (fault, err error) {
	doc, at := c.doc, c.place
	event, now := c.match, c.event.Value
	for seen := at.seen; engine.Advance(seen, now, doc, event); {
		seen = event.Value
		if !c.growing && event.Kind != partial.ValueClosed {
			continue
		}
		for i := range c.pattern.Matches(seen) {
			sub := &c.paths[i]
			if sub.unit == closedValues && event.Kind != partial.ValueClosed || sub.once && sub.found == doc {
				continue
			}
			if sub.once {
				c.waiting--
			}
			if sub.found != doc || at.doc != doc {
				sub.found, at.doc = doc, doc
			}
			at.seen = seen
			fault, err = sub.receive(c.part, event)
			if fault != nil || err != nil {
				return fault, err
			}
		}
		if c.waiting == 0 {
			break
		}
	}
	return nil, nil
}

// reject records a fault, if there is one, against the consumer's document, and returns it.
func (c *consumer) reject(fault error) error {
	if fault != nil {
		c.faulted = true
		c.part.reject(c.doc, fault)
	}
	return fault
}

// stem returns the path up to its first *, and whether it has one. To find the stem tells an
// empty list from one that the model left out or gave another name.
func (sub *subscription) stem() (stem string, wild bool) {
	if stem, _, wild := strings.Cut(sub.path, "/*/"); wild {
		return stem, true
	}
	return strings.CutSuffix(sub.path, "/*")
}

// checkPaths looks for the stem of each path that a closed document had no match for. It
// returns a fault if the document has a scalar where a path goes on with a *.
func (c *consumer) checkPaths(doc *partial.Document) error {
	for i := range c.paths {
		sub := &c.paths[i]
		stem, wild := sub.stem()
		if c.faulted || sub.found == doc || sub.once || !wild && !sub.required {
			continue
		}
		switch v := doc.Value.Get(stem); {
		case v.Kind() == 0:
			sub.lacking = doc
		case wild && v.Kind() != partial.Null && v.Kind() < partial.Array:
			return engine.Invalid(v, "expected an array or an object, found a "+v.Kind().String(), nil)
		default:
			sub.found = doc
		}
	}
	return nil
}

// missingPath returns a fault if documents have closed and none has a required path.
func (c *consumer) missingPath() error {
	stands := func(doc *partial.Document) bool { return doc != nil && !doc.Withdrawn() }
	for i := range c.paths {
		if sub := &c.paths[i]; sub.required && stands(sub.lacking) && !stands(sub.found) {
			stem, _ := sub.stem()
			return missingFrom(sub.lacking, stem)
		}
	}
	return nil
}

// missingFrom returns the error of a document that closed without some paths.
func missingFrom(doc *partial.Document, paths ...string) error {
	err := engine.Invalid(doc.Value, "", partial.ErrMissing)
	err.Problems = nil
	for _, path := range paths {
		err.Problems = append(err.Problems, partial.Problem{Path: path, Message: "the document closed without this value"})
	}
	return err
}
