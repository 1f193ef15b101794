package partial

// A level is what the builder knows of one open container.
type level struct {
	count uint32 // of its children

	// An object finds a repeated key in one of two ways. While it is small, each
	// key sets one bit, and only a key whose bit is set is compared with the
	// others. A wide one has a set, which keeps the work linear.
	bits uint64
	keys map[string]struct{}
}

const wideObject = 24

// hasKey records a key of the open object, and reports whether it was there.
func (b *builder) hasKey(key []byte) bool {
	hash := uint32(len(key))
	if len(key) > 0 {
		hash += uint32(key[0])<<8 + uint32(key[len(key)/2])<<16 + uint32(key[len(key)-1])<<24
	}
	bit := uint64(1) << (hash * 0x9e3779b1 >> 26)
	if b.bits&bit == 0 && b.count < wideObject {
		b.bits |= bit
		return false
	}
	return b.findKey(key)
}

func (b *builder) findKey(key []byte) bool {
	t := tape{nodes: b.nodes, text: b.text}
	if b.count < wideObject {
		for i := b.open + 1; int(i) < len(t.nodes); i = t.after(i) {
			if t.keyOf(i) == string(key) {
				return true
			}
		}
		return false
	}
	if b.keys == nil {
		b.keys = make(map[string]struct{}, 2*wideObject)
		for i := b.open + 1; int(i) < len(t.nodes); i = t.after(i) {
			b.keys[t.keyOf(i)] = struct{}{}
		}
	}
	before := len(b.keys)
	b.keys[string(key)] = struct{}{}
	return len(b.keys) == before
}
