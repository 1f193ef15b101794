package partial

import (
	"hash/maphash"
	"sync/atomic"
)

// This file finds a key in an object, for the builder, which must notice a repeated one, and
// for Value.Member. The cost does not grow with the object: a narrow one is searched member by
// member, and a wide one has its keys in a hash table.

// wideObject is the most members that are searched one by one. An object with
// more has its keys in the document's keyIndex.
const wideObject = 64

// A keyFilter is what the builder knows of the keys of one open container.
type keyFilter struct {
	keys int // how many keys were written, repeats included

	// These are a Bloom filter. Each key sets one bit in both, and a key that sets a new
	// bit must be new, which saves comparing it with the others.
	lowBits, highBits uint64
}

// mayHaveKey counts a key, and reports whether hasKey must be called for it.
func (f *keyFilter) mayHaveKey(key []byte) bool {
	before := *f
	if n := len(key); n > 0 {
		f.lowBits |= 1 << ((byte(n) + key[0]*5) & 63)
		f.highBits |= 1 << ((key[n/2]*3 + key[n-1]*11) & 63)
	}
	f.keys++
	return f.lowBits == before.lowBits && f.highBits == before.highBits || f.keys > wideObject
}

// hasKey reports whether the open object already has the key of the next node.
// If the object is wide, a new key is added to the index.
func (b *builder) hasKey(key string) bool {
	t := b.tape
	if b.keys <= wideObject {
		for i := b.open + 1; i < b.nodes; i = t.after(i) {
			if t.keyOf(i) == key {
				return true
			}
		}
		return false
	}
	if b.keys == wideObject+1 {
		for i := b.open + 1; i < b.nodes; i = t.after(i) {
			b.indexKey(t.keyOf(i), i)
		}
	}
	return !b.indexKey(key, b.nodes)
}

// indexKey records a member of the open object, and reports whether its key is new.
func (b *builder) indexKey(key string, member int32) bool {
	if b.index == nil || b.indexed >= len(b.index.slots)*3/4 {
		b.index = b.index.doubled()
		b.publish()
	}
	hash := hashKey(b.open, key)
	found, free := b.snapshot().move(b.open).probe(hash, key)
	if found != none {
		return false
	}
	free.Store(uint64(hash)<<32 | uint64(member))
	b.indexed++
	return true
}

// A keyIndex is a hash table of the members of a document's wide objects. A slot
// is zero, or has a key's hash above the node of the first member with that key.
//
// A Go map would not do: snapshots read the index on other goroutines while the
// builder adds to it. A slot is written once, and a snapshot passes over nodes
// that are newer than itself.
type keyIndex struct {
	slots []atomic.Uint64 // their number is a power of two, and some are always free
}

const slotSize = 8 // in bytes

var keySeed = maphash.MakeSeed()

func hashKey(object int32, key string) uint32 {
	const spread = 0x9e3779b1 // so that objects with the same keys do not crowd the same slots
	return uint32(maphash.String(keySeed, key)) + uint32(object)*spread
}

// probe looks for a key of the wide object v. It returns the first member that
// has it, or else none and the slot where the key belongs.
func (v Value) probe(hash uint32, key string) (member int32, free *atomic.Uint64) {
	t := v.tape
	slots := t.keys.slots
	for at := hash; ; at++ {
		slot := &slots[at&uint32(len(slots)-1)]
		entry := slot.Load()
		if entry == 0 {
			return none, slot
		}
		if i := int32(entry); uint32(entry>>32) == hash && i < v.nodes && t.nodes[i].parent() == v.at && t.keyOf(i) == key {
			return i, nil
		}
	}
}

// doubled returns a copy with twice the slots, or a first index if x is nil.
func (x *keyIndex) doubled() *keyIndex {
	if x == nil {
		return &keyIndex{make([]atomic.Uint64, 4*wideObject)}
	}
	slots := make([]atomic.Uint64, 2*len(x.slots))
	mask := uint64(len(slots) - 1)
	for i := range x.slots {
		entry := x.slots[i].Load()
		if entry == 0 {
			continue
		}
		at := entry >> 32
		for slots[at&mask].Load() != 0 {
			at++
		}
		slots[at&mask].Store(entry)
	}
	return &keyIndex{slots}
}
