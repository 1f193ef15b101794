package partial

import (
	"github.com/jsondrip/jsondrip/internal/pointer"
	"github.com/jsondrip/jsondrip/lexer"
)

// The least that a builder allocates. Small documents in a row share it.
const (
	minNodes = 16
	minText  = 256
)

// A builder writes one document's tokens to a tape.
type builder struct {
	tape *tape
	edge
	used uint32 // bytes of text

	// The tape's nodes and text, to write to.
	nodeRoom []node
	textRoom []byte

	inString bool // the innermost open node is one
	keyed    bool // a key waits for its value
	repeats  bool // some object has a key twice

	link  uint32 // that the children of the innermost open container get
	count uint32 // of its elements, or of its distinct keys

	level          // of that container
	outer []level  // those around it
	room  [8]level // for outer, to save an allocation

	index   *keyIndex
	indexed int // how many keys it has

	restricted *[]restriction

	repairs       []int64 // each an offset and a kind; sloppy text has one every few bytes
	repairsTaken  int     // how many the document got when it ended
	dropRepairs   bool    // no one can ask for them
	reportRepairs bool    // each is an event, so add leaves them to the parser

	heldEarlier int // the bytes of the documents before this one

	allowRepeats bool
	maxDigits    int32
}

// reset starts a document in the room that the last one left unused, which the
// snapshots of that one never read.
func (b *builder) reset(first *tape) {
	b.heldEarlier += b.held()
	b.nodeRoom, b.textRoom = b.nodeRoom[b.nodes:], b.textRoom[b.used:]
	large := b.nodes > 8*minNodes || b.used > 8*minText // A small document must not keep it alive.
	if large || len(b.nodeRoom) == 0 || len(b.textRoom) < shortText {
		room := new(struct {
			nodes [minNodes]node
			text  [minText]byte
		})
		b.nodeRoom, b.textRoom = room.nodes[:], room.text[:]
	}
	b.tape, b.edge, b.used, b.inString, b.keyed = first, edge{open: none}, 0, false, false
	b.repeats, b.index, b.indexed, b.restricted, b.repairsTaken = false, nil, 0, nil, 0
	b.describe(first)
	b.link, b.count, b.level, b.outer = 0, 0, level{}, b.outer[:0]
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
	b.describe(b.tape)
}

// describe makes t show the builder's present room.
func (b *builder) describe(t *tape) {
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
				b.node(String, 0)
			}
			b.text = b.used + uint32(len(t.Text))
		case lexer.Key:
			if b.mayHaveKey(t.Text) && b.hasKey(borrowed(t.Text)) {
				if !b.allowRepeats {
					return i
				}
				b.repeatKey()
			}
			b.keyed = true
		case lexer.String:
			if b.inString {
				b.nodeRoom[b.open].end = b.used + uint32(len(t.Text))
				b.open, b.inString, b.text = b.nodeRoom[b.open].parent(), false, 0
			} else {
				b.node(String, len(t.Text))
			}
		case lexer.Number:
			b.node(Number, len(t.Text))
		case lexer.True, lexer.False, lexer.Null:
			b.node(literals[t.Kind-lexer.True], 0)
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
			if !b.dropRepairs {
				b.repaired(t)
			}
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

func (b *builder) repaired(t *lexer.Token) {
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

const shortText = 16

var literals = [...]Kind{Bool | trueBit, Bool, Null}

// node adds a value whose text, of this size, is about to be written.
func (b *builder) node(kind Kind, size int) {
	if int(b.nodes) == len(b.nodeRoom) {
		b.nodeRoom = grow(b.nodeRoom, int(b.nodes), 1, minNodes)
		b.publish()
	}
	b.keyed = false
	b.nodeRoom[b.nodes] = node{link: b.link | uint32(kind), index: b.count, text: b.used, end: b.used + uint32(size)}
	b.nodes++
	b.count++
}

func (b *builder) enter(kind Kind) {
	b.open = b.nodes
	b.node(kind, 0)
	b.link, b.count = linkTo(b.open), 0
	b.outer, b.level = append(b.outer, b.level), level{}
}

func (b *builder) exit() {
	n := &b.nodeRoom[b.open]
	n.end, b.open = uint32(b.nodes), n.parent()
	b.link, b.count = linkTo(b.open), n.index+1
	last := len(b.outer) - 1
	b.level, b.outer = b.outer[last], b.outer[:last]
}

func (b *builder) write(text []byte) {
	if int(b.used)+len(text) > len(b.textRoom) {
		b.textRoom = grow(b.textRoom, int(b.used), len(text), minText)
		b.publish()
	}
	b.used += uint32(copy(b.textRoom[b.used:], text))
}

// grow returns room for more after what is used. Left to append, a slice soon
// grows by only a quarter: copying becomes most of the builder's work, and the old
// copies most of its memory. This one takes a long first step, and then doubles.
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
	if b.keyed {
		path = pointer.Append(path, frozen(b.textRoom[b.nodeRoom[b.nodes-1].textAfter():b.used]))
	}
	return string(path)
}
