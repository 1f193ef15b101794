package fuzz_test

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/patch"
)

// FuzzPatch applies the patches of each document to nothing. The receiver has the
// last snapshot in the end, and each one on the way unless the encoder may lag.
func FuzzPatch(f *testing.F) {
	for i, input := range append(seedTexts(f), `{"a":{"b":[1]},"c":2,"a":{"b":"x"}}`, `{"`+strings.Repeat("~/", 70)+`":[{"a":"`+strings.Repeat("x", 200)+`"},1]}`) {
		f.Add(input, seedSizes, false)
		f.Add(input, string(rune(i%16)), true)
	}
	f.Fuzz(func(t *testing.T, input, sizes string, standard bool) {
		text := textOf(input)
		p := partial.NewParser(partial.AllowDuplicateKeys())
		cursor := p.Cursor()
		var encoder patch.Encoder
		var received any
		follow := func() {
			for event, ok := cursor.Leap(); ok; event, ok = cursor.Leap() {
				var ops []byte
				exact := true
				switch event.Kind {
				case partial.DocumentOpened:
					encoder, received = patch.Encoder{Standard: standard}, nil
				case partial.DocumentGrew:
					ops = encoder.Extend(nil, event.Value)
					tip := innermostOpen(event.Value)
					exact = len(tip.Path()) <= 256 && (!standard || tip.Kind() != partial.String)
					if path, open := encoder.Open(); exact && !standard && len(text) < 128 && (!open || path != tip.Path()) {
						t.Fatalf("in %q at %v, the open path is %q, want %q", text, event.Value, path, tip.Path())
					}
				case partial.DocumentClosed:
					ops = encoder.Extend(nil, event.Value)
				case partial.DocumentFailed:
					ops = encoder.Flush(nil, event.Value)
				default:
					continue
				}
				var err error
				if received, err = apply(received, string(ops), standard); err != nil {
					t.Fatalf("in %q, the patch %s: %v", text, ops, err)
				}
				if exact && !reflect.DeepEqual(received, event.Value.Untyped()) {
					t.Fatalf("in %q, the patch %s gives %v, want %v", text, ops, received, event.Value)
				}
			}
		}
		for _, piece := range split(text, sizes) {
			_, _ = p.WriteString(piece) // A bad document is patched too.
			follow()
		}
		_ = p.Close()
		follow()
	})
}

func innermostOpen(v partial.Value) partial.Value {
	for v.Last().State("") == partial.Open {
		v = v.Last()
	}
	return v
}

type operation struct {
	Op, Path string
	Value    any
}

// apply is a strict receiver: it refuses an operation on a value that is missing
// or of the wrong kind.
func apply(doc any, ops string, standard bool) (any, error) {
	if ops == "" {
		return doc, nil
	}
	var list []operation
	if err := decoderOf(ops).Decode(&list); err != nil || !isJSON(ops) || len(list) == 0 {
		return nil, fmt.Errorf("it is not a list of operations: %w", err)
	}
	for _, op := range list {
		var ok bool
		if doc, ok = op.applyTo(doc, strings.Split(op.Path, "/")[1:]); !ok || standard && op.Op == "append" {
			return nil, fmt.Errorf("%v does not apply", op)
		}
	}
	return doc, nil
}

var unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")

func (op operation) applyTo(target any, steps []string) (result any, ok bool) {
	if len(steps) == 0 {
		if op.Op != "append" {
			return op.Value, op.Op == "add" || op.Op == "replace"
		}
		text, isText := target.(string)
		more, isMore := op.Value.(string)
		return text + more, isText && isMore
	}
	adds := op.Op == "add" && len(steps) == 1
	switch container := target.(type) {
	case map[string]any:
		key := unescapeStep.Replace(steps[0])
		if member, exists := container[key]; exists || adds {
			container[key], ok = op.applyTo(member, steps[1:])
		}
	case []any:
		i, err := strconv.Atoi(steps[0])
		if adds { // Anywhere but at the end, it would shift elements.
			return append(container, op.Value), steps[0] == "-" || err == nil && i == len(container)
		}
		if err == nil && i < len(container) {
			container[i], ok = op.applyTo(container[i], steps[1:])
		}
	}
	return target, ok
}
