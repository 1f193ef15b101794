package partial

import (
	"github.com/jsondrip/jsondrip/internal/pointer"
	"github.com/jsondrip/jsondrip/lexer"
)

// This file writes the tape. It never changes what an earlier snapshot can read: it appends,
// and sets the end of a node that all snapshots so far see as open. Any other change, such as
// a move to larger arrays, goes into a new tape. So snapshots need no lock and no copy.

// minNodes and minText are the least room that a builder allocates. Small documents in a
// row share that room.
const (
	minNodes = 16
	minText  = 256
)

// A builder writes one document's tokens to a tape.
type builder struct {
	tape *tape
	edge
	used uint32 // how many bytes of text are written

	// These are the tape's nodes and text, in a form that can be written to.
	nodeRoom []node
	textRoom []byte

	inString bool // the innermost open node is a string
	keyWaits bool // a key is written, and its value has not begun
	repeats  bool // some object has a key twice

	// These describe the innermost open container.
	link  uint32 // what its children get as their link
	count uint32 // how many elements or distinct keys it has
	keyFilter

	outer []keyFilter // those of the containers around it

	index      *keyIndex
	indexed    int // how many keys the index has
	restricted *[]restriction

	repairs       []int64 // each packs an offset and a kind, since sloppy text has one every few bytes
	repairsTaken  int     // how many repairs the document got when it ended
	reportRepairs bool    // each repair is an event, so add leaves them to the parser

	heldEarlier int // the bytes of the documents before this one

	allowRepeats bool
	maxDigits    int32
}

// reset starts a document whose first tape is given. It writes in the room that the last
// document left unused, which no snapshot of that one reads.
func (b *builder) reset(first *tape) {
	b.heldEarlier += b.heldBytes()
	b.nodeRoom, b.textRoom = b.nodeRoom[b.nodes:], b.textRoom[b.used:]
	large := b.nodes > 8*minNodes || b.used > 8*minText // A small document must not keep large arrays alive.
	if large || len(b.nodeRoom) == 0 || len(b.textRoom) < shortText {
		room := new(struct {
			nodes [minNodes]node
			text  [minText]byte
		})
		b.nodeRoom, b.textRoom = room.nodes[:], room.text[:]
	}
	b.tape, b.edge, b.used, b.inString, b.keyWaits = first, edge{open: none}, 0, false, false
	b.repeats, b.index, b.indexed, b.restricted, b.repairsTaken = false, nil, 0, nil, 0
	b.share(first)
	b.link, b.count, b.keyFilter, b.outer = 0, 0, keyFilter{}, b.outer[:0]
}

// reserve makes room for a text of known size.
func (b *builder) reserve(size int) {
	b.nodeRoom, b.textRoom = grow(b.nodeRoom, 0, size/12+4, 0), make([]byte, size+shortText)
}

func (b *builder) snapshot() Value {
	if b.nodes == 0 {
		return Value{}
	}
	return Value{tape: b.tape, edge: b.edge}
}

// publish gives later snapshots a new tape, since earlier ones may be reading the old.
func (b *builder) publish() {
	b.tape = new(tape)
	b.share(b.tape)
}

// share makes a tape show the builder's present room.
func (b *builder) share(t *tape) {
	t.nodes, t.text, t.keys, t.restricted = b.nodeRoom, frozen(b.textRoom), b.index, b.restricted
	t.repeats, t.maxDigits = b.repeats, b.maxDigits
}

// add writes tokens until one is not part of a value, or is a key that its
// object already has. It returns how many it wrote.
func (b *builder) add(tokens []lexer.Token) int {
	for i := range tokens {
		t := &tokens[i]
		switch t.Kind {
		case lexer.StringPiece:
			if !b.inString {
				b.open, b.inString = b.nodes, true
				b.addNode(String, 0)
			}
			b.text = b.used + uint32(len(t.Text))
		case lexer.Key:
			if b.mayHaveKey(t.Text) && b.hasKey(borrowed(t.Text)) {
				if !b.allowRepeats {
					return i
				}
				b.repeatKey()
			}
			b.keyWaits = true
		case lexer.String:
			if b.inString {
				b.nodeRoom[b.open].end = b.used + uint32(len(t.Text))
				b.open, b.inString, b.text = b.nodeRoom[b.open].parent(), false, 0
			} else {
				b.addNode(String, len(t.Text))
			}
		case lexer.Number:
			b.addNode(Number, len(t.Text))
		case lexer.True, lexer.False, lexer.Null:
			b.addNode(literals[t.Kind-lexer.True], 0)
			continue
		case lexer.ObjectStart:
			b.enter(Object)
			continue
		case lexer.ArrayStart:
			b.enter(Array)
			continue
		case lexer.ObjectEnd, lexer.ArrayEnd:
			b.exit()
			continue
		case lexer.Repaired:
			if b.reportRepairs {
				return i
			}
			b.addRepair(t)
			continue
		default:
			return i
		}

		// Most text is short. Copying a fixed number of bytes needs no call, and the
		// extra ones are overwritten by the next text.
		if text, at := t.Text, int(b.used); len(text) <= shortText && cap(text) >= shortText && at+shortText <= len(b.textRoom) {
			*(*[shortText]byte)(b.textRoom[at : at+shortText : at+shortText]) = [shortText]byte(text[:shortText])
			b.used += uint32(len(text))
		} else {
			b.write(text)
		}
	}
	return len(tokens)
}

// repeatKey notes that the next member adds no key to its object.
func (b *builder) repeatKey() {
	b.count--
	if !b.repeats {
		b.repeats = true
		b.publish()
	}
}

func (b *builder) addRepair(t *lexer.Token) {
	b.repairs = append(b.repairs, t.Offset<<8|int64(t.Repair))
}

// takeRepairs returns the document's repairs, and forgets them.
func (b *builder) takeRepairs() []Repair {
	if len(b.repairs) == 0 {
		return nil
	}
	repairs := make([]Repair, len(b.repairs))
	for i, packed := range b.repairs {
		repairs[i] = Repair{Kind: lexer.RepairKind(packed), Offset: packed >> 8}
	}
	b.repairs, b.repairsTaken = nil, len(repairs)
	return repairs
}

// shortText is the length up to which a text is copied as one block of fixed size.
const shortText = 16

// literals has the bits of a link for the tokens True, False and Null, in that order.
var literals = [...]Kind{Bool | trueBit, Bool, Null}

// addNode adds a value whose text, of this size, is about to be written.
func (b *builder) addNode(kind Kind, size int) {
	if int(b.nodes) == len(b.nodeRoom) {
		b.nodeRoom = grow(b.nodeRoom, int(b.nodes), 1, minNodes)
		b.publish()
	}
	b.keyWaits = false
	b.nodeRoom[b.nodes] = node{link: b.link | uint32(kind), index: b.count, text: b.used, end: b.used + uint32(size)}
	b.nodes++
	b.count++
}

// enter opens a container.
func (b *builder) enter(kind Kind) {
	b.open = b.nodes
	b.addNode(kind, 0)
	b.link, b.count = linkTo(b.open), 0
	b.outer, b.keyFilter = append(b.outer, b.keyFilter), keyFilter{}
}

// exit closes the innermost open container.
func (b *builder) exit() {
	n := &b.nodeRoom[b.open]
	n.end, b.open = uint32(b.nodes), n.parent()
	b.link, b.count = linkTo(b.open), n.index+1
	last := len(b.outer) - 1
	b.keyFilter, b.outer = b.outer[last], b.outer[:last]
}

func (b *builder) write(text []byte) {
	if int(b.used)+len(text) > len(b.textRoom) {
		b.textRoom = grow(b.textRoom, int(b.used), len(text), minText)
		b.publish()
	}
	b.used += uint32(copy(b.textRoom[b.used:], text))
}

// grow returns room for more after what is used. It quadruples the least room, and doubles
// after that. Left to append, a large slice would grow by only a quarter: copying would be
// most of the builder's work, and the old copies most of its memory.
func grow[E node | byte](room []E, used, more, least int) []E {
	if used+more <= len(room) {
		return room
	}
	size := 2 * used
	if used <= least {
		size = 4 * used
	}
	larger := make([]E, max(size, used+more, least))
	copy(larger, room[:used])
	return larger
}

// path returns where the next byte would land: in the open value, or under the
// key that waits for one.
func (b *builder) path() string {
	path := b.snapshot().move(b.open).appendPath(nil)
	if b.keyWaits {
		path = pointer.Append(path, frozen(b.textRoom[b.nodeRoom[b.nodes-1].textAfter():b.used]))
	}
	return string(path)
}
