package retry

import (
	"container/list"
	"crypto/sha256"
	"strings"
	"sync"
)

// A cache holds texts up to a total size, and drops the least recently used first.
type cache struct {
	mu      sync.Mutex
	room    int // bytes left
	size    int
	entries map[cacheKey]*list.Element
	order   list.List // of cacheEntry, the most recently used in front
}

type cacheKey = [sha256.Size]byte

type cacheEntry struct {
	key  cacheKey
	text string
}

// cost counts an entry's text, and about what its key and links take.
func (e cacheEntry) cost() int { return len(e.text) + 200 }

func newCache(size int) *cache {
	return &cache{room: size, size: size, entries: map[cacheKey]*list.Element{}}
}

// get returns the text for a key, or "" if there is none.
func (c *cache) get(key cacheKey) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.entries[key]
	if element == nil {
		return ""
	}
	c.order.MoveToFront(element)
	return element.Value.(cacheEntry).text
}

// set replaces the text for a key. An empty text, or one too large to hold, only
// removes the old one.
func (c *cache) set(key cacheKey, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if old := c.entries[key]; old != nil {
		c.remove(old)
	}
	entry := cacheEntry{key, strings.Clone(text)} // The text may be part of a larger buffer.
	if text == "" || entry.cost() > c.size {
		return
	}
	for c.room < entry.cost() {
		c.remove(c.order.Back())
	}
	c.entries[key] = c.order.PushFront(entry)
	c.room -= entry.cost()
}

func (c *cache) remove(element *list.Element) {
	entry := c.order.Remove(element).(cacheEntry)
	delete(c.entries, entry.key)
	c.room += entry.cost()
}
