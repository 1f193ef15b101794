package partial

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var (
	escapeStep   = strings.NewReplacer("~", "~0", "/", "~1")
	unescapeStep = strings.NewReplacer("~0", "~", "~1", "/", "~2", "*")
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
			v = v.Member(keyOf(step))
		}
	}
	return v
}

func keyOf(step string) string {
	if strings.Contains(step, "~") {
		return unescapeStep.Replace(step)
	}
	return step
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
		return strconv.AppendUint(append(parent.appendPath(dst), '/'), uint64(v.node().key), 10)
	case Object:
		return appendKey(parent.appendPath(dst), v.tape.keyOf(v.at))
	default:
		return dst
	}
}

func appendKey(path []byte, key string) []byte {
	if strings.ContainsAny(key, "~/") {
		key = escapeStep.Replace(key)
	}
	return append(append(path, '/'), key...)
}

// A Pattern is a path in which the step * matches any key or index. Write ~2
// for a key that is a star.
type Pattern struct {
	steps []step // innermost first
}

type step struct {
	wild  bool
	key   string
	index int
}

// ParsePattern checks a pattern and readies it for matching.
func ParsePattern(pattern string) (Pattern, error) {
	if pattern == "" {
		return Pattern{}, nil
	}
	if pattern[0] != '/' {
		return Pattern{}, fmt.Errorf("path %q must start with a slash, as in /items/0/name", pattern)
	}
	var steps []step
	for text := range strings.SplitSeq(pattern[1:], "/") {
		if strings.Count(text, "~") != strings.Count(text, "~0")+strings.Count(text, "~1")+strings.Count(text, "~2") {
			return Pattern{}, fmt.Errorf("path %q has a bare ~: write ~0 for a tilde, ~1 for a slash and ~2 for a star", pattern)
		}
		steps = append(steps, step{wild: text == "*", key: keyOf(text), index: indexOf(text)})
	}
	slices.Reverse(steps)
	return Pattern{steps}, nil
}

// Wild reports whether the pattern can match more than one path.
func (p Pattern) Wild() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.wild })
}

// Match reports whether the pattern matches the path of v.
func (p Pattern) Match(v Value) bool {
	if v.tape == nil {
		return false
	}
	nodes, i := v.tape.nodes, v.at
	for _, step := range p.steps {
		parent := nodes[i].parent()
		switch {
		case parent == none:
			return false
		case step.wild:
		case nodes[parent].kind() == Array:
			if step.index != int(nodes[i].key) {
				return false
			}
		case step.key != v.tape.keyOf(i):
			return false
		}
		i = parent
	}
	return i == 0
}
