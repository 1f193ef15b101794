package partial

import "github.com/jsondrip/jsondrip/lexer"

// The least that a builder allocates. Small documents in a row share it.
const (
	minNodes = 32
	minText  = 512
)

// A builder writes one document's tokens to a tape.
type builder struct {
	nodes []node
	text  []byte
	tape  *tape // what snapshots hold; stale once either slice has moved

	open     int32 // the innermost open node, or none
	inString bool  // and it is a string
	keyed    bool  // a key waits for its value
	key      uint32

	level
	outer []level

	allowRepeats bool
	repeats      bool
	maxDigits    int
}

// reset starts a document in the room that the last one left. Snapshots of that
// one never look there.
func (b *builder) reset() {
	if len(b.nodes) > 4*minNodes || len(b.text) > 4*minText {
		b.nodes, b.text = nil, nil // A small document must not keep a large one alive.
	}
	b.nodes, b.text, b.tape = b.nodes[len(b.nodes):], b.text[len(b.text):], nil
	b.open, b.inString, b.keyed, b.repeats = none, false, false, false
	clear(b.outer)
	b.level, b.outer = level{}, b.outer[:0]
}

// reserve makes room for a text of known size.
func (b *builder) reserve(size int) {
	b.nodes, b.text = make([]node, 0, size/12+4), make([]byte, 0, size)
}

func (b *builder) edge() edge {
	e := edge{nodes: int32(len(b.nodes)), open: b.open}
	if b.inString {
		e.text = uint32(len(b.text))
	}
	return e
}

func (b *builder) snapshot() Value { return b.snapshotAt(b.edge()) }

func (b *builder) snapshotAt(e edge) Value {
	if e.nodes == 0 {
		return Value{}
	}
	if b.tape == nil {
		b.publish()
	}
	return Value{tape: b.tape, edge: e}
}

func (b *builder) publish() {
	b.tape = &tape{nodes: b.nodes[:cap(b.nodes)], text: b.text[:cap(b.text)], repeats: b.repeats, maxDigits: b.maxDigits}
}

// add writes tokens until one is not part of a value, or is a key that its
// object already has. It returns how many it wrote.
func (b *builder) add(tokens []lexer.Token) int {
	for i := range tokens {
		switch t := &tokens[i]; t.Kind {
		case lexer.Key:
			if b.hasKey(t.Text) {
				if !b.allowRepeats {
					return i
				}
				if !b.repeats {
					b.repeats, b.tape = true, nil
				}
			}
			b.key, b.keyed = uint32(len(b.text)), true
			b.write(t.Text)
		case lexer.StringPiece:
			if !b.inString {
				b.open, b.inString = b.node(String, 0), true
			}
			b.write(t.Text)
		case lexer.String:
			if !b.inString {
				b.node(String, len(t.Text))
				b.write(t.Text)
				break
			}
			b.write(t.Text)
			b.close(len(b.text))
			b.inString = false
		case lexer.Number:
			b.node(Number, len(t.Text))
			b.write(t.Text)
		case lexer.True:
			b.node(Bool|trueBit, 0)
		case lexer.False:
			b.node(Bool, 0)
		case lexer.Null:
			b.node(Null, 0)
		case lexer.ObjectStart:
			b.enter(Object)
		case lexer.ArrayStart:
			b.enter(Array)
		case lexer.ObjectEnd, lexer.ArrayEnd:
			b.close(len(b.nodes))
			top := len(b.outer) - 1
			b.level, b.outer[top].keys = b.outer[top], nil
			b.outer = b.outer[:top]
		default:
			return i
		}
	}
	return len(tokens)
}

// node adds a value whose text, of this size, is about to be written.
func (b *builder) node(kind Kind, size int) int32 {
	if len(b.nodes) == cap(b.nodes) {
		b.nodes, b.tape = grow(b.nodes, 1, minNodes), nil
	}
	key, text := b.count, uint32(len(b.text))
	if b.keyed {
		key, b.keyed = b.key, false
	}
	b.count++
	b.nodes = append(b.nodes, node{link: newLink(b.open, kind), key: key, text: text, end: text + uint32(size)})
	return int32(len(b.nodes) - 1)
}

func (b *builder) enter(kind Kind) {
	b.open = b.node(kind, 0)
	b.outer, b.level = append(b.outer, b.level), level{}
}

func (b *builder) close(end int) {
	n := &b.nodes[b.open]
	n.end, b.open = uint32(end), n.parent()
}

func (b *builder) write(text []byte) {
	if len(b.text)+len(text) > cap(b.text) {
		b.text, b.tape = grow(b.text, len(text), minText), nil
	}
	b.text = append(b.text, text...)
}

// grow doubles. Left to append, a large slice grows by a quarter, and copying
// becomes most of the builder's work.
func grow[E node | byte](s []E, more, least int) []E {
	return append(make([]E, 0, max(2*len(s), len(s)+more, least)), s...)
}

// path returns where the next byte would land: in the open value, or under the
// key that waits for one.
func (b *builder) path() string {
	path := b.snapshot().move(b.open).appendPath(nil)
	if b.keyed {
		path = appendKey(path, frozen(b.text[b.key:]))
	}
	return string(path)
}
