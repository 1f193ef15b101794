// Package page stands in for a web page in tests: it applies what relay sends.
package page

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

type operation struct {
	Op, Path string
	Value    any
}

// Patch applies a patch to untyped JSON. It refuses any operation that does more
// than the growth of a document calls for.
func Patch(value any, patch []byte) (any, error) {
	var ops []operation
	err := decode(patch, &ops)
	for i := 0; i < len(ops) && err == nil; i++ {
		value, err = ops[i].apply(value, strings.Split(ops[i].Path, "/")[1:])
	}
	return value, err
}

func decode[T any](data []byte, dst *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return decoder.Decode(dst)
}

var unescape = strings.NewReplacer("~1", "/", "~0", "~")

func (o operation) apply(value any, steps []string) (_ any, err error) {
	if len(steps) == 0 && (o.Op == "add" || o.Op == "replace" && value != nil) {
		return o.Value, nil
	}
	switch value := value.(type) {
	case string:
		if more, ok := o.Value.(string); ok && o.Op == "append" && len(steps) == 0 {
			return value + more, nil
		}
	case map[string]any:
		if len(steps) > 0 {
			key := unescape.Replace(steps[0])
			value[key], err = o.apply(value[key], steps[1:])
			return value, err
		}
	case []any:
		if o.Op == "add" && len(steps) == 1 {
			value = append(value, nil)
		}
		if last := len(value) - 1; len(steps) > 0 && steps[0] == strconv.Itoa(last) {
			value[last], err = o.apply(value[last], steps[1:])
			return value, err
		}
	}
	return nil, fmt.Errorf("cannot %s at %q", o.Op, o.Path)
}
