package retry_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
)

// tryMending has the cheaper model answer a bad text with a repair. It returns "used",
// "refused", or "not asked" if the text could not be given to that model.
func tryMending(t *testing.T, schema partial.Option, bad, repaired string) string {
	cheap := script(whole(repaired))
	result := retry.New(t.Context(), script(whole(bad)).ask, schema, retry.Attempts(1), retry.Repair(retry.NewRepairer(cheap.repair, 0))).Wait()
	switch {
	case result.Err == nil && result.Mended:
		return "used"
	case result.Err == nil:
		return "the text was good"
	case len(cheap.requests) == 0:
		return "not asked"
	}
	return "refused"
}

func TestWhichRepairsAreUsed(t *testing.T) {
	const (
		integers = `{"type":"array","items":{"type":"integer"}}`
		record   = `{"properties":{"n":{"type":"integer"},"s":{"type":"string"},"id":{}},"required":["n"],"additionalProperties":false}`
		tagged   = `{"properties":{"tags":{}},"required":["tags"],"additionalProperties":false}`
	)
	tests := []struct{ name, schema, bad, repaired, want string }{
		{"the bad value mended", integers, `[100,200,"three",400]`, `[100, 200, 300, 400]`, "used"},
		{"all else dropped", integers, `[100,200,"three",400]`, `[10]`, "refused"},
		{"a good value moved", integers, `[100,200,"three",400]`, `[100,200,400]`, "refused"},
		{"a value invented", integers, `[100,"two"]`, `[100,2,300]`, "refused"},
		{"a missing member added", record, `{"s":"a"}`, `{"n":1,"s":"a"}`, "used"},
		{"an unknown key renamed", record, `{"m":1}`, `{"n":1}`, "used"},
		{"the key of a list renamed", tagged, `{"tag":[1,2]}`, `{"tags":[1,2]}`, "used"},
		{"the key of a list renamed, and the list cut", tagged, `{"tag":[1,2]}`, `{"tags":[1]}`, "refused"},
		{"a good list moved", `{"required":["b"]}`, `{"a":[1]}`, `{"b":[1]}`, "refused"},
		{"an optional member invented", record, `{"n":"1"}`, `{"n":1,"s":"a"}`, "refused"},
		{"a long id rounded", record, `{"n":"1","id":9007199254740993}`, `{"n":1,"id":9007199254740992}`, "refused"},
		{"a number spelt another way", record, `{"n":"1","id":1.0}`, `{"n":1,"id":1}`, "used"},
		{"a list unwrapped", integers, `{"items":[1,2]}`, `[1,2]`, "used"},
		{"a list unwrapped and cut", integers, `{"items":[1,2]}`, `[1]`, "refused"},
		{"a short list filled", `{"minItems":3}`, `[1,2]`, `[1,2,3]`, "used"},
		{"a long list cut", `{"maxItems":2}`, `[1,2,3]`, `[1,2]`, "refused"},
		{"the good one of two documents changed", record, `{"n":1} {"n":"two"}`, `{"n":5} {"n":2}`, "refused"},
		{"the bad one of two documents mended", record, `{"n":1} {"n":"two"}`, `{"n":1} {"n":2}`, "used"},
		{"two bare words", record, `{"id":[1, two, 3],"n":NaN}`, `{"id":[1,2,3],"n":0}`, "used"},
		{"a value after a bare word changed", record, `{"n":1,"id":[1, two, 3]}`, `{"n":1,"id":[1,2,4]}`, "refused"},
		{"a value after a bare word dropped", record, `{"n":one,"s":"a"}`, `{"n":1}`, "refused"},
		{"a missing colon", record, `{"n" 1,"s":"a"}`, `{"n":1,"s":"a"}`, "used"},
		{"a missing colon, and its value changed", record, `{"n" 1,"s":"a"}`, `{"n":2,"s":"a"}`, "refused"},
		{"a wrong closer", record, `{"id":[1,2},"n":1}`, `{"id":[1,2],"n":1}`, "used"},
		{"a doubled comma", record, `{"n":1,,"s":"a"}`, `{"n":1,"s":"a"}`, "used"},
		{"an ellipsis", record, `{"n":1,"id":[1, 2, ...]}`, `{"n":1,"id":[1,2]}`, "not asked"},
		{"a key twice", record, `{"n":1,"n":2}`, `{"n":2}`, "not asked"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := tryMending(t, compile(t, test.schema), test.bad, test.repaired); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

// nest writes groups of values as one document of lists and objects, or as a document each.
func nest(groups [][]string, asSeries bool) string {
	var texts []string
	for i, group := range groups {
		values := slices.Clone(group)
		if i%2 == 0 {
			texts = append(texts, `{"list":[`+strings.Join(values, ",")+"]}")
			continue
		}
		for j, value := range values {
			values[j] = fmt.Sprintf(`"k%d":%s`, j, value)
		}
		texts = append(texts, "{"+strings.Join(values, ",")+"}")
	}
	if asSeries {
		return strings.Join(texts, "\n")
	}
	return `{"groups":[` + strings.Join(texts, ",") + "]}"
}

func TestNoRepairThatDropsOrAltersAGoodValueIsUsed(t *testing.T) {
	schema := compile(t, `{"type":["object","array","integer"],"items":{"$ref":"#"},"additionalProperties":{"$ref":"#"}}`)
	rapid.Check(t, func(r *rapid.T) {
		number := rapid.SampledFrom([]string{"0", "1", "1", "25", "9007199254740993"})
		groups := rapid.SliceOfN(rapid.SliceOfN(number, 2, 4), 1, 4).Draw(r, "groups")
		asSeries := rapid.Bool().Draw(r, "a series")
		place := func(label string) (group, index int) {
			group = rapid.IntRange(0, len(groups)-1).Draw(r, label+" group")
			return group, rapid.IntRange(0, len(groups[group])-1).Draw(r, label+" index")
		}
		badGroup, badIndex := place("bad")
		goodGroup, goodIndex := place("good")
		if badGroup == goodGroup && badIndex == goodIndex {
			goodIndex = (goodIndex + 1) % len(groups[goodGroup])
		}

		groups[badGroup][badIndex] = rapid.SampledFrom([]string{`"seven"`, "seven", "NaN", "7.5", "null"}).Draw(r, "slip")
		bad := nest(groups, asSeries)
		groups[badGroup][badIndex] = "7"
		if faithful := nest(groups, asSeries); tryMending(t, schema, bad, faithful) != "used" {
			r.Fatalf("%s was not mended by %s", bad, faithful)
		}

		group := groups[goodGroup]
		switch rapid.SampledFrom([]string{"alter", "drop", "drop the rest", "wrap"}).Draw(r, "damage") {
		case "alter":
			group[goodIndex] = "9007199254740992"
		case "drop":
			groups[goodGroup] = slices.Delete(group, goodIndex, goodIndex+1)
		case "drop the rest":
			groups[goodGroup] = group[:goodIndex]
		case "wrap":
			group[goodIndex] = "[" + group[goodIndex] + "]"
		}
		damaged := nest(groups, asSeries)
		if got := tryMending(t, schema, bad, damaged); got != "refused" {
			r.Fatalf("%s, mended to %s: %s", bad, damaged, got)
		}
	})
}
