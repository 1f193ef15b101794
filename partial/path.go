package partial

import (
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
