package pointer_test

import (
	"testing"

	"github.com/jsondrip/jsondrip/internal/pointer"
)

func TestAStepSpellsItsKey(t *testing.T) {
	steps := map[string]string{"": "", "name": "name", "a/b": "a~1b", "m~n": "m~0n", "~1": "~01", "~2": "~02", "*": "*"}
	for key, step := range steps {
		if got := string(pointer.Append([]byte("/0"), key)); got != "/0/"+step {
			t.Errorf("the key %q gives the path %q, want the step %q", key, got, step)
		}
		if got := pointer.Unescape(step); got != key {
			t.Errorf("Unescape(%q) = %q, want %q", step, got, key)
		}
	}
	if got := pointer.Unescape("~2"); got != "*" {
		t.Errorf("Unescape(~2) = %q, want a star", got)
	}
}
