package partial

// A level is what the builder knows of one open container.
type level struct {
	link  uint32 // that its children get
	count uint32 // of its children

	// An object finds a repeated key in one of two ways. While it is small, each
	// key sets one bit, and only a key whose bit is set is compared with the
	// others. A wide one has a set, which keeps the work linear.
	bits uint64
	keys map[string]struct{}
}

const wideObject = 24

// mayHaveKey sets a key's bit, and reports whether hasKey must be asked.
func (l *level) mayHaveKey(key []byte) bool {
	hash := len(key)
	if hash > 0 {
		hash += int(key[0])*5 + int(key[hash>>1])*3 + int(key[hash-1])*11
	}
	before := l.bits
	l.bits |= 1 << (hash & 63)
	return l.bits == before || l.count >= wideObject
}

// hasKey reports whether the open object has a key, and in a wide one, records it.
func (b *builder) hasKey(key []byte) bool {
	t := b.tape
	if b.count < wideObject {
		for i := b.open + 1; i < b.nodes; i = t.after(i) {
			if t.keyOf(i) == string(key) {
				return true
			}
		}
		return false
	}
	if b.keys == nil {
		b.keys = make(map[string]struct{}, 2*wideObject)
		for i := b.open + 1; i < b.nodes; i = t.after(i) {
			b.keys[t.keyOf(i)] = struct{}{}
		}
	}
	before := len(b.keys)
	b.keys[string(key)] = struct{}{}
	return len(b.keys) == before
}
