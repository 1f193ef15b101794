package gotype_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/jsondrip/jsondrip/internal/gotype"
)

func TestAKeyFillsTheFieldThatEncodingJSONFills(t *testing.T) {
	type account struct {
		Role     bool
		Shouted  bool `json:"ROLE"`
		Kinds    bool
		Ünïcödé  bool
		Excluded bool `json:"-"`
	}
	// U+212A, the Kelvin sign, is a case of K, and U+017F, the long s, is a case of S.
	for _, key := range []string{"Role", "ROLE", "role", "rôle", "\u212aind\u017f", "üNÏCÖDÉ", "Excluded", "Shouted", ""} {
		var want, got account
		if err := json.Unmarshal(fmt.Appendf(nil, "{%q:true}", key), &want); err != nil {
			t.Fatal(err)
		}
		if field, found := gotype.FieldFor(reflect.TypeFor[account](), key); found {
			reflect.ValueOf(&got).Elem().FieldByIndex(field.Index).SetBool(true)
		}
		if got != want {
			t.Errorf("%q fills %+v, and in encoding/json %+v", key, got, want)
		}
	}
}
