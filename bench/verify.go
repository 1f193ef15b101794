package main

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
)

// same compares with reflect first, since cmp takes seconds over a megabyte.
func same[T any](got, want T) error {
	if reflect.DeepEqual(got, want) {
		return nil
	}
	return fmt.Errorf("(-want +got) %.400s", cmp.Diff(want, got))
}

// holds checks that got points to what encoding/json reads from text.
func holds(got any, text []byte) error {
	want := reflect.New(reflect.TypeOf(got).Elem()).Interface()
	if err := json.Unmarshal(text, want); err != nil {
		return err
	}
	if untyped, ok := got.(*any); ok {
		*untyped = withFloats(*untyped)
	}
	return same(got, want)
}

// withFloats rounds the huge integers that we keep exact, as encoding/json does.
func withFloats(value any) any {
	return mapNumbers(value, func(number json.Number) any {
		if n, err := number.Float64(); err == nil && math.Abs(n) >= 1<<53 {
			return n
		}
		return number
	})
}

// mapNumbers replaces each number in untyped JSON by what f makes of it.
func mapNumbers(value any, f func(json.Number) any) any {
	switch value := value.(type) {
	case json.Number:
		return f(value)
	case []any:
		for i := range value {
			value[i] = mapNumbers(value[i], f)
		}
	case map[string]any:
		for key := range value {
			value[key] = mapNumbers(value[key], f)
		}
	}
	return value
}

// holdsLast checks that got points to the text's last document.
func holdsLast(t *workload.Text, got any) error { return holds(got, t.Last()) }

// spellsLast checks that got is JSON for the text's last document.
func spellsLast(t *workload.Text, got string) error {
	if got == string(t.Last()) {
		return nil
	}
	var value any
	if err := json.Unmarshal([]byte(got), &value); err != nil {
		return err
	}
	return holdsLast(t, &value)
}

// showsLast checks that got is the text's last document, closed.
func showsLast(t *workload.Text, got partial.Value) error {
	if state := got.State(""); state != partial.Closed {
		return fmt.Errorf("the last snapshot is %v", state)
	}
	return spellsLast(t, got.String())
}
