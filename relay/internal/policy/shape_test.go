package policy_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/relay/internal/policy"
)

type order struct {
	ID    int64           `json:"id,string"`
	Price json.Number     `json:"price"`
	When  time.Time       `json:"when"`
	Photo []byte          `json:"photo"`
	Sizes map[string]int8 `json:"sizes"`
	Raw   json.RawMessage `json:"raw"`
	Next  *order          `json:"next"`
}

func TestOnlyTakesWhatTheDecoderTakes(t *testing.T) {
	for text, want := range map[string]string{
		`{"id":"7","price":"1.50"}`:          `{"id":"7","price":"1.50"}`,
		`{"price":1.50,"photo":"AQI="}`:      `{"price":1.50,"photo":"AQI="}`,
		`{"WHEN":"2026-01-01T00:00:00Z"}`:    `{"when":"2026-01-01T00:00:00Z"}`,
		`{"Raw":{"Any":[1]},"next":null}`:    `{"raw":{"Any":[1]},"next":null}`,
		`{"next":{"Sizes":{"XL":1},"x":2}}`:  `{"next":{"sizes":{"XL":1}}}`,
		`{"id":7}`:                           `{} invalid`,
		`{"price":"{\"cost\":1}"}`:           `{} invalid`,
		`{"photo":"{\"cost\":1}"}`:           `{} invalid`,
		`{"when":{"cost":1}}`:                `{"when":{}} invalid`,
		`{"next":"{\"cost\":1}"}`:            `{} invalid`,
		`{"next":[{"id":"7"}]}`:              `{} invalid`,
		`{"sizes":{"XL":300}}`:               `{"sizes":{"XL":300}} invalid`,
		`{"error":"I cannot"}`:               `{} invalid`,
		`{"sizes":{"XL":{"value":1}},"x":1}`: `{"sizes":{}} invalid`,
	} {
		for _, size := range []int{1, len(text)} {
			if diff := cmp.Diff(want, filtered(t, policy.Only[order](), text, size)); diff != "" {
				t.Errorf("%s, in pieces of %d (-want +got):\n%s", text, size, diff)
			}
		}
	}
}
