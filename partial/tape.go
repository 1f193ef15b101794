package partial

// A tape holds a document as its nodes in text order, and their keys and text in
// one run of bytes. Both only grow, so a snapshot is the tape and two lengths.
//
// The fields span all the room that is allocated, used or not. When the builder
// needs more it makes a new tape, and earlier snapshots keep the old one.
type tape struct {
	nodes      []node
	text       string         // past the edge of a snapshot, it is still being written
	keys       *keyIndex      // nil until an object is wide
	restricted *[]restriction // nil until a checker marks a member
	maxDigits  int32
	repeats    bool // some object has a key twice
}

// A node is one value. It has no pointers, so the collector skips the tape.
type node struct {
	link  uint32 // the linkTo of its parent, its kind, and trueBit if it is true
	index uint32 // its place among its siblings; a repeated key takes the index of the member before it
	text  uint32 // where its key ends and its own text starts

	// end is where a scalar's text ends, or the node after a container's last
	// descendant. It is the only thing written to a node after it is added, so a
	// snapshot must not read it from a node that it sees as open.
	end uint32
}

const (
	none     = -1 // the index of no node
	kindMask = 1<<3 - 1
	trueBit  = 1 << 3
	nodeSize = 16 // in bytes

	// largestDocument keeps the index of any parent within its 28 bits.
	largestDocument = 512 << 20
)

// linkTo returns the bits of a node's link that name its parent.
func linkTo(parent int32) uint32 { return uint32(parent+1) << 4 }

func (n *node) kind() Kind    { return Kind(n.link & kindMask) }
func (n *node) parent() int32 { return int32(n.link>>4) - 1 }

// after returns the node that follows the closed node i and its descendants.
func (t *tape) after(i int32) int32 {
	if n := &t.nodes[i]; n.kind().nests() {
		return int32(n.end)
	}
	return i + 1
}

// textAfter returns where the key of the node that follows n starts.
func (n *node) textAfter() uint32 {
	if n.kind().nests() {
		return n.text
	}
	return n.end
}

// keyOf returns the key of a node whose parent is an object.
func (t *tape) keyOf(i int32) string { return t.text[t.nodes[i-1].textAfter():t.nodes[i].text] }

// contains reports whether the node inner is outer, or a descendant of it.
func (t *tape) contains(outer, inner int32) bool {
	if inner > outer && !t.nodes[outer].kind().nests() {
		return false
	}
	for inner > outer {
		inner = t.nodes[inner].parent()
	}
	return inner == outer
}

// childToward returns the child of parent that is, or holds, the later node i;
// or none if i is outside parent.
func (t *tape) childToward(parent, i int32) int32 {
	for i > parent {
		up := t.nodes[i].parent()
		if up == parent {
			return i
		}
		i = up
	}
	return none
}
