package partial

import "encoding/json"

// Kind is the JSON type of a [Value].
type Kind uint8

// The kinds of value. The zero Kind is that of an absent one.
const (
	Null Kind = iota + 1
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "boolean", "number", "string", "array", "object"}[k]
}

// nests reports whether the kind is that of a container.
func (k Kind) nests() bool { return k >= Array }

// State says how much of a value has arrived.
type State uint8

// The states of a value, in the order that it passes through them.
const (
	Absent State = iota // none of it yet, or none at all
	Open                // it may still grow
	Closed              // the writer has ended it
)

func (s State) String() string { return [...]string{"absent", "open", "closed"}[s] }

// A Value is a JSON value as it stood at one moment. It never changes, costs
// nothing to copy, and may be read by any goroutine while parsing goes on.
//
// The zero Value is absent. Every method works on any Value, so calls can be
// chained: one that does not fit the value's kind returns a zero result.
//
// A Value, and any string taken from it, keeps its document's text in memory.
type Value struct {
	tape *tape
	edge
	at int32 // this value's node
}

// An edge is how far a tape had grown at one moment. A tape and an edge make a snapshot.
type edge struct {
	nodes int32  // how many nodes it had
	open  int32  // the innermost open node, or none
	text  uint32 // where that node's text ended, if it is a string; otherwise 0
}

func (v Value) node() *node { return &v.tape.nodes[v.at] }

// move returns the value of node i in the same snapshot, or an absent one for none.
func (v Value) move(i int32) Value {
	if i == none {
		return Value{}
	}
	v.at = i
	return v
}

// Kind returns the value's JSON type, or 0 if it is absent.
func (v Value) Kind() Kind {
	if v.tape == nil {
		return 0
	}
	return v.node().kind()
}

// State returns the state of the value at a path below v. That of v itself is
// State("").
func (v Value) State(path string) State {
	v = v.Get(path)
	switch {
	case v.tape == nil:
		return Absent
	case v.isOpen():
		return Open
	default:
		return Closed
	}
}

func (v Value) isOpen() bool { return v.at <= v.open && v.tape.contains(v.at, v.open) }

// Text returns the content of a string, or as much of it as has arrived.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return v.content()
}

// Number returns a number with the digits that the writer gave it.
func (v Value) Number() json.Number {
	if v.Kind() != Number {
		return ""
	}
	return json.Number(v.content())
}

// content returns the text of a string or a number.
func (v Value) content() string {
	n := v.node()
	if v.at == v.open {
		return v.tape.text[n.text:v.text]
	}
	return v.tape.text[n.text:n.end]
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.tape != nil && v.node().link&trueBit != 0 }

// Key returns the key under which v stands, or "" if it is not a member.
func (v Value) Key() string {
	if v.Parent().Kind() != Object {
		return ""
	}
	return v.tape.keyOf(v.at)
}

// Parent returns the container that holds v, as it stood at the same moment.
func (v Value) Parent() Value {
	if v.tape == nil {
		return v
	}
	return v.move(v.node().parent())
}

// Root returns the whole document, as it stood at the same moment.
func (v Value) Root() Value { return v.move(0) }
