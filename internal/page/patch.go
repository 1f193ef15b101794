// Package page stands in for a web page in tests: it applies what relay sends.
package page

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/internal/pointer"
)

type operation struct {
	Op, Path string
	Value    any
}

// Patch applies a patch, which may be empty, to untyped JSON. It refuses any
// operation that does more than the growth of a document calls for.
func Patch(value any, patch []byte) (any, error) { return applyAll(value, patch, true) }

// StandardPatch is like [Patch], and refuses append, which RFC 6902 does not have.
func StandardPatch(value any, patch []byte) (any, error) { return applyAll(value, patch, false) }

func applyAll(value any, patch []byte, mayAppend bool) (any, error) {
	if len(patch) == 0 {
		return value, nil
	}
	var ops []operation
	err := decode(patch, &ops)
	if err != nil {
		return nil, err
	}
	if len(ops) == 0 {
		return nil, errors.New("the patch has no operations")
	}
	for _, op := range ops {
		if op.Op == "append" && !mayAppend {
			return nil, errors.New("append is not a standard operation")
		}
		value, err = op.apply(value, strings.Split(op.Path, "/")[1:])
		if err != nil {
			return nil, err
		}
	}
	return value, nil
}

func decode[T any](data []byte, dst *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return decoder.Decode(dst)
}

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
			key := pointer.Unescape(steps[0])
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
