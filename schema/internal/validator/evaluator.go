package validator

// The evaluator keeps one frame for each open value, and in it one check for each node that
// applies to that value. A failure is final, and is passed on at once along the links between
// checks. A check that has not failed when its value closes has passed.

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

// An evaluator applies a node to the tokens of one value. It follows every branch
// of every union at once, and fails when no way is left for the value to pass.
//
// Its slices are stacks. A value's frame says where its part of each stack starts.
type evaluator struct {
	mode

	frames        []frame
	checks        []check
	links         []link
	inPlaceChecks []int32 // for each check, the checks of its in-place nodes
	seen          []bool  // for each check on an object, which of its node's keys have come
	keys          []byte  // the key of each open member

	newest []int32 // for each node, the last check made of it
	root   int32   // the check of the root node
	trial  uint32  // the number of the current trial; see wouldFail

	shortcut shortcut

	spellings *spellings
	keyUse    engine.KeyUse // of the last key, until the checker has marked its member

	text       []byte // of the open string, if it is needed
	length     int    // of that string, in characters
	safeLength int    // how many characters that string can have before a check may fail

	charged int // the sum of what the frames are charged

	budget  pattern.Budget
	err     error    // a limit was passed, which stops the evaluator for good
	failure *failure // of the root
	excerpt string   // the text at which the root failed
	result  any      // the root's value, if its frame recorded that
}

// A mode says how much an evaluator finds out.
type mode struct {
	explains  bool // it records why each check failed
	findsAll  bool // it goes on after a failure, to find them all
	shortcuts bool // it makes no frame for a simple value; see evaluator_shortcut.go
}

// A frame is an open value, or the one that comes next.
type frame struct {
	kind                                     partial.Kind // 0 until the value begins
	checks, links, inPlaceChecks, seen, keys int32        // where its part of each stack starts
	count                                    int          // of its members or elements so far
	charged                                  int          // the bytes that are kept until it closes; see checker_memory.go
	location                                 *location    // made when first needed

	isKey    bool // the value is a key, which propertyNames checks as a string
	awaited  bool // contains or an unevaluated keyword waits for its result
	readText bool // some check needs the text of its string
	record   bool // its untyped value is needed, to compare with others
	value    any
}

// A check is one node applied to one value. Within a frame, a check comes after the checks of
// its in-place nodes.
type check struct {
	node          *node
	failure       *failure
	tally         *tally
	link          int32  // the first link that leads from it, or none
	inPlaceChecks int32  // where its part of evaluator.inPlaceChecks starts
	seen          int32  // where its part of evaluator.seen starts
	trial         uint32 // the last trial in which it was supposed to fail
	binding       bool   // a trial has shown that the document cannot pass without it
}

// A link tells one check of the result of another.
type link struct {
	from, to int32
	next     int32 // the next link from the same check, or none
	role     role
}

// none is the index of no check and no link.
const none = -1

// newEvaluator returns an evaluator at the start of a value. It reuses the stacks of an earlier
// evaluator, because for a small document growing them costs as much as the checks do.
func (s *Schema) newEvaluator(root *node, m mode) *evaluator {
	e, _ := s.idle.Get().(*evaluator)
	if e == nil {
		e = &evaluator{newest: make([]int32, len(s.nodes))}
	}
	*e = evaluator{
		mode: m, spellings: &s.spellings, newest: e.newest, text: e.text[:0],
		frames: e.frames[:0], checks: e.checks[:0], links: e.links[:0], inPlaceChecks: e.inPlaceChecks[:0], seen: e.seen[:0], keys: e.keys[:0],
	}
	e.push()
	e.root = e.expand(root)
	return e
}

// recycle keeps an evaluator for another document.
func (s *Schema) recycle(e *evaluator) {
	if cap(e.text)+cap(e.keys) > 4096 {
		e.text, e.keys = nil, nil
	}
	s.idle.Put(e)
}

// exceed stops the evaluator, because the value has passed a limit.
func (e *evaluator) exceed(err error) {
	e.err, e.failure, e.findsAll = err, unexplained, false
}

func (e *evaluator) failed() bool { return e.failure != nil }

// stopped reports whether the evaluator takes no more tokens.
func (e *evaluator) stopped() bool { return e.failure != nil && !e.findsAll }

func (e *evaluator) top() *frame { return &e.frames[len(e.frames)-1] }

// active reports whether a check has more to find out.
func (e *evaluator) active(i int32) bool { return e.checks[i].failure == nil || e.findsAll }

// end returns the index after the checks of the top frame.
func (e *evaluator) end() int32 { return int32(len(e.checks)) }

// feed takes the next token of the value.
func (e *evaluator) feed(t *lexer.Token) {
	if e.stopped() {
		return
	}
	if e.shortcut.node != nil {
		e.passOver(t)
		return
	}
	if e.top().kind == partial.Array && startsValue(t) {
		e.element()
		e.feed(t)
		return
	}
	switch t.Kind {
	case lexer.Key:
		e.key(t.Text)
	case lexer.StringPiece:
		if e.begin(partial.String) {
			e.grow(t.Text)
		}
	case lexer.String:
		e.lastPiece(t.Text)
	case lexer.Scalar:
		if kind := kindStartedBy(t.Text[0]); kind != 0 {
			e.begin(kind)
		}
	case lexer.Number:
		if e.begin(partial.Number) {
			e.closeNumber(t.Text)
			if e.top().record {
				e.top().value = json.Number(t.Text)
			}
			e.close()
		}
	case lexer.True, lexer.False:
		if e.begin(partial.Bool) {
			e.top().value = t.Kind == lexer.True
			e.close()
		}
	case lexer.Null:
		if e.begin(partial.Null) {
			e.close()
		}
	case lexer.ObjectStart:
		e.begin(partial.Object)
	case lexer.ArrayStart:
		e.begin(partial.Array)
	case lexer.ObjectEnd:
		e.closeObject()
		e.close()
	case lexer.ArrayEnd:
		e.closeArray()
		e.close()
	}
}

// push opens a frame that has no checks yet.
func (e *evaluator) push() {
	e.frames = append(withRoom(e.frames), frame{})
	f := e.top()
	f.checks, f.links, f.inPlaceChecks, f.seen, f.keys = e.end(), int32(len(e.links)), int32(len(e.inPlaceChecks)), int32(len(e.seen)), int32(len(e.keys))
}

// withRoom triples a stack that is full. Left to append, a large stack would grow by only a
// quarter at a time, and a deep document would allocate far more.
func withRoom[E any](stack []E) []E {
	if len(stack) < cap(stack) {
		return stack
	}
	return append(make([]E, 0, 3*len(stack)+4), stack...)
}

// pop drops the top frame, and its part of each stack.
func (e *evaluator) pop() {
	f := e.top()
	e.checks, e.links, e.inPlaceChecks, e.seen, e.keys = e.checks[:f.checks], e.links[:f.links], e.inPlaceChecks[:f.inPlaceChecks], e.seen[:f.seen], e.keys[:f.keys]
	e.charged -= f.charged
	e.frames = e.frames[:len(e.frames)-1]
}

// expand returns the top frame's check of a node. If there is none yet, it makes that check
// and the checks of the node's in-place nodes.
func (e *evaluator) expand(n *node) int32 {
	if i := e.newest[n.id]; i >= e.top().checks && i < e.end() && e.checks[i].node == n {
		return i
	}
	inPlaceChecks := len(e.inPlaceChecks)
	if n.inPlace != nil {
		e.inPlaceChecks = append(e.inPlaceChecks, make([]int32, len(n.inPlace))...)
	}
	for j, edge := range n.inPlace {
		sub := e.expand(edge.node)
		e.inPlaceChecks[inPlaceChecks+j] = sub
	}
	i := e.end()
	e.checks, e.newest[n.id] = append(withRoom(e.checks), check{node: n, link: none, inPlaceChecks: int32(inPlaceChecks)}), i
	for j, edge := range n.inPlace {
		if edge.role <= oneBranch {
			e.connect(e.inPlaceChecks[inPlaceChecks+j], i, edge.role)
		}
	}
	return i
}

// apply checks the top frame's value against a child node of the check i.
func (e *evaluator) apply(child *node, i int32, role role) {
	e.connect(e.expand(child), i, role)
	if role != must {
		e.top().awaited = true
	}
}

// connect adds a link, by which the check to hears the result of the check from.
func (e *evaluator) connect(from, to int32, role role) {
	e.links = append(withRoom(e.links), link{from: from, to: to, next: e.checks[from].link, role: role})
	e.checks[from].link = int32(len(e.links) - 1)
}

// inPlaceCheck returns the check of in-place node j of the check i.
func (e *evaluator) inPlaceCheck(i int32, j int) int32 {
	return e.inPlaceChecks[int(e.checks[i].inPlaceChecks)+j]
}

// expectValue makes the top frame that of the value that comes next. Only an element
// needs this, since a member's frame is opened by its key.
func (e *evaluator) expectValue() {
	if e.top().kind == partial.Array {
		e.element()
	}
}

// begin starts a value unless it has started, and reports whether to go on with it.
func (e *evaluator) begin(kind partial.Kind) bool {
	f := e.top()
	if f.kind == kind {
		return true
	}
	f.kind, e.text, e.length, e.safeLength = kind, e.text[:0], 0, math.MaxInt
	for i := f.checks; i < e.end(); i++ {
		c := &e.checks[i]
		if kind == partial.Object {
			c.seen = int32(len(e.seen))
			e.seen = append(e.seen, make([]bool, len(c.node.keys))...)
		}
		switch {
		case !c.node.kinds.has(kind):
			if c.failure == nil {
				e.mismatch(i, kind)
			}
		case kind == partial.String:
			f.readText, e.safeLength = f.readText || c.node.readText, min(e.safeLength, c.node.safeLength)
		case c.node.enum != nil:
			f.record = true
		}
	}
	if f.record {
		f.readText = true
		switch kind {
		case partial.Object:
			f.value = map[string]any{}
		case partial.Array:
			f.value = []any{}
		}
	}
	return !e.stopped()
}

// close ends the top value. The caller has checked the keywords for its kind, and this checks
// those that apply to every kind.
func (e *evaluator) close() {
	f := e.top()
	form := ""
	for i := f.checks; i < e.end(); i++ {
		n := e.checks[i].node
		if n.enum != nil && f.kind != partial.String && e.checks[i].failure == nil {
			if form == "" {
				form = e.form()
			}
			if !n.enum.others[form] {
				e.notAllowed(i, "")
			}
		}
		if n.decidesAtEnd && e.active(i) {
			e.closeInPlace(i)
		}
		if t := e.checks[i].tally; t != nil && len(t.failedChildren) > 0 && e.active(i) {
			e.closeUnevaluated(i)
		}
	}
	switch {
	case len(e.frames) == 1:
		e.result = f.value
	case !f.isKey && (f.record || f.awaited):
		e.reportToContainer()
	}
	e.pop()
}

// reportToContainer tells a container of the value in it that has just closed.
func (e *evaluator) reportToContainer() {
	f, parent := e.top(), &e.frames[len(e.frames)-2]
	for _, l := range e.links[f.links:] {
		switch failure := e.checks[l.from].failure; {
		case l.role == counted && failure == nil:
			e.noteContained(l.to)
		case l.role == unevaluated && failure != nil:
			t := e.tally(l.to)
			t.failedChildren = append(t.failedChildren, failedChild{string(e.keys[f.keys:]), parent.count - 1, failure})
			e.chargeContainer(bytesPerEntry + len(e.keys[f.keys:]))
		}
	}
	if f.record && parent.kind == partial.Array {
		e.checkUnique()
	}
	switch children := parent.value.(type) {
	case map[string]any:
		children[string(e.keys[f.keys:])] = f.value
		e.chargeContainer(f.charged + recordedSize(f.value) + bytesPerEntry + len(e.keys[f.keys:]))
	case []any:
		children = append(children, f.value)
		parent.value = children
		e.chargeContainer(f.charged + recordedSize(f.value))
	}
}

// location returns where the value of a frame is. Only an evaluator that explains knows.
func (e *evaluator) location(depth int) *location {
	if !e.explains {
		return nil
	}
	f := &e.frames[depth]
	if f.location == nil && depth > 0 {
		f.location = &location{parent: e.location(depth - 1), isKey: f.isKey}
		if parent := &e.frames[depth-1]; parent.kind == partial.Array {
			f.location.step = strconv.Itoa(parent.count - 1)
		} else if depth+1 < len(e.frames) {
			f.location.step = string(e.keys[f.keys:e.frames[depth+1].keys])
		} else {
			f.location.step = string(e.keys[f.keys:])
		}
	}
	return f.location
}

// here returns the location of the top value, and outer that of its container.
func (e *evaluator) here() *location  { return e.location(len(e.frames) - 1) }
func (e *evaluator) outer() *location { return e.location(len(e.frames) - 2) }
