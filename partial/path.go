package partial

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/pointer"
)

// Get returns the value at a path below v. It is absent if nothing is there, or
// if the path is neither empty nor starts with a slash.
func (v Value) Get(path string) Value {
	for path != "" && v.tape != nil {
		if path[0] != '/' {
			return Value{}
		}
		step, _, _ := strings.Cut(path[1:], "/")
		path = path[1+len(step):]
		if v.Kind() == Array {
			v = v.Index(indexOf(step))
		} else {
			v = v.Member(pointer.Unescape(step))
		}
	}
	return v
}

// indexOf returns the array index that a step spells, or -1.
func indexOf(step string) int {
	if step == "" || step[0] < '0' || step[0] > '9' || step[0] == '0' && len(step) > 1 {
		return -1
	}
	if i, err := strconv.Atoi(step); err == nil {
		return i
	}
	return -1
}

// Path returns where v is in its document.
func (v Value) Path() string {
	var buf [64]byte
	return string(v.appendPath(buf[:0]))
}

func (v Value) appendPath(dst []byte) []byte {
	parent := v.Parent()
	switch parent.Kind() {
	case Array:
		return strconv.AppendUint(append(parent.appendPath(dst), '/'), uint64(v.node().index), 10)
	case Object:
		return pointer.Append(parent.appendPath(dst), v.tape.keyOf(v.at))
	default:
		return dst
	}
}

// A Pattern is one or more paths in which the step * matches any key or index.
// Write ~2 for a key that is a star. The cost of matching does not grow with the
// number of paths.
type Pattern struct{ last *branch }

// A branch is the paths that end in the same steps. They are kept from the last
// step back, since that is the way a value leads to its root.
type branch struct {
	whole   []int   // the paths that consist of these steps alone
	wild    *branch // the paths whose step before these is a star
	byKey   map[string]*branch
	byIndex map[int]*branch
}

// ParsePattern checks some paths and readies them for matching.
func ParsePattern(paths ...string) (Pattern, error) {
	p := Pattern{&branch{}}
	for n, path := range paths {
		if path != "" && path[0] != '/' {
			return Pattern{}, fmt.Errorf("path %q must start with a slash, as in /items/0/name", path)
		}
		if strings.Count(path, "~") != strings.Count(path, "~0")+strings.Count(path, "~1")+strings.Count(path, "~2") {
			return Pattern{}, fmt.Errorf("path %q has a bare ~: write ~0 for a tilde, ~1 for a slash and ~2 for a star", path)
		}
		b := p.last
		for _, step := range slices.Backward(strings.Split(path, "/")[1:]) {
			b = b.before(step)
		}
		b.whole = append(b.whole, n)
	}
	return p, nil
}

// before returns the branch one step further back, adding it if need be.
func (b *branch) before(step string) *branch {
	if step == "*" {
		if b.wild == nil {
			b.wild = &branch{}
		}
		return b.wild
	}
	if b.byKey == nil {
		b.byKey, b.byIndex = map[string]*branch{}, map[int]*branch{}
	}
	key := pointer.Unescape(step)
	if b.byKey[key] == nil {
		b.byKey[key] = &branch{}
		if index := indexOf(step); index >= 0 {
			b.byIndex[index] = b.byKey[key]
		}
	}
	return b.byKey[key]
}

// Match reports whether any of the paths matches that of v.
func (p Pattern) Match(v Value) bool {
	return v.tape != nil && !p.last.match(v.tape, v.at, func(int) bool { return false })
}

// Matches yields the place, among the paths given, of each that matches v.
func (p Pattern) Matches(v Value) iter.Seq[int] {
	return func(yield func(int) bool) {
		if v.tape != nil {
			p.last.match(v.tape, v.at, yield)
		}
	}
}

// match yields the paths that lead to node i, and reports whether to go on.
func (b *branch) match(t *tape, i int32, yield func(int) bool) bool {
	if b == nil {
		return true
	}
	parent := t.nodes[i].parent()
	if parent == none {
		return !slices.ContainsFunc(b.whole, func(n int) bool { return !yield(n) })
	}
	var named *branch
	switch {
	case b.byKey == nil:
	case t.nodes[parent].kind() == Array:
		named = b.byIndex[int(t.nodes[i].index)]
	default:
		named = b.byKey[t.keyOf(i)]
	}
	return (named == nil || named.match(t, parent, yield)) && (b.wild == nil || b.wild.match(t, parent, yield))
}
