package sse_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/sse"
)

// A payload that resembles the last one is not read afresh. Whatever differs, even
// if it breaks the JSON, it must be read as encoding/json reads it.
func TestSimilarPayloads(t *testing.T) {
	const shape = `{"id":"%s","n":%s,"choices":[{"delta":{"content":{"k\n":["%s",%s]},"reasoning":"%s"},"index":%s}],"p":"%s"%s}`
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "bc", "苏", `\"`, `\\`, `\n`, `\u00e9`, `\ud83d\ude00`, "}", ","}), 0, 3),
		func(pieces []string) string { return strings.Join(pieces, "") })
	number := rapid.SampledFrom([]string{"0", "1", "12", "123"})
	damage := rapid.SampledFrom([]string{`"`, `\`, `"x":"`, `","q":"`, "\t", "\xe8", "0", "-", ".", ".5", "e", "e1", "}", " ", "true", ",", "]", ""})

	rapid.Check(t, func(t *rapid.T) {
		fields := []any{"", "0", "", "0", "", "0", ""}
		var sdk fakeSDK
		var want []string
		for range 30 {
			for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(fields)-1), 0, 4).Draw(t, "changed") {
				fields[i] = []*rapid.Generator[string]{text, number}[i%2].Draw(t, "value")
			}
			padding := strings.Repeat(" ", rapid.IntRange(0, 2).Draw(t, "padding"))
			payload := fmt.Sprintf(shape, append(fields[:7:7], padding)...)
			if len(sdk.payloads) > 0 && rapid.IntRange(0, 5).Draw(t, "damaged") == 3 {
				hurt := slices.Concat(fields, []any{padding})
				i := rapid.SampledFrom([]int{0, 1, 2, 3, 4, 6, 7}).Draw(t, "field")
				hurt[i] = fmt.Sprint(hurt[i], damage.Draw(t, "damage"))
				payload = fmt.Sprintf(shape, hurt...)
			}
			sdk.payloads = append(sdk.payloads, payload)

			var chunk struct {
				Choices []struct {
					Index int
					Delta struct {
						Content   json.RawMessage
						Reasoning string
					}
				}
			}
			if json.Unmarshal([]byte(payload), &chunk) != nil || !utf8.ValidString(payload) {
				want = append(want, "unreadable")
				break
			}
			choice := chunk.Choices[0]
			if choice.Delta.Reasoning != "" {
				want = append(want, fmt.Sprint(choice.Index, choice.Delta.Reasoning))
			}
			want = append(want, fmt.Sprint(choice.Index, string(choice.Delta.Content)))
		}

		source := sse.FromSDK(&sdk)
		for i, text := range want {
			d, err := source.Next()
			if got := fmt.Sprint(d.Choice, d.Text); err == nil && got != text || err != nil && !strings.Contains(err.Error(), text) {
				t.Fatalf("delta %d is %q, %v; want %q from %q", i, got, err, text, sdk.payloads)
			}
		}
	})
}
