package fuzz_test

import (
	"encoding/json"
	"errors"
	"math/big"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
)

// FuzzTyped holds partial.Decode to encoding/json, but for the differences that
// it documents, and a partial.Decoder that follows the snapshots to Decode.
func FuzzTyped(f *testing.F) {
	for i, input := range seedTexts(f) {
		f.Add(input, seedSizes, uint8(i))
	}
	for i, recipe := range recipes(300, 48) {
		f.Add(fromType+recipe, seedSizes, uint8(i))
	}
	const intKeys = 9
	f.Add(`{"id-550e8400": []}`, seedSizes, uint8(intKeys))
	f.Add(`{"": [], "`+strings.Repeat("#", 1001)+`": []}`, seedSizes, uint8(intKeys))
	f.Add(`{"": [], "`+strings.Repeat("1", 1001)+`": []}`, seedSizes, uint8(intKeys))
	f.Fuzz(func(t *testing.T, input, sizes string, which uint8) {
		checks := []func(t *testing.T, input, sizes string){
			checkTyped[scalars], checkTyped[quoted], checkTyped[collections], checkTyped[embedding], checkTyped[custom], checkTyped[tree],
			checkTyped[any], checkTyped[map[string]any], checkTyped[[]*collections], checkTyped[map[int][2]custom], checkTyped[*string],
		}
		checks[int(which)%len(checks)](t, input, sizes)
	})
}

func checkTyped[T any](t *testing.T, input, sizes string) {
	text := textOf(input)
	if recipe, ok := strings.CutPrefix(input, fromType); ok {
		d := dice(recipe)
		text = d.valueFor(reflect.TypeFor[T](), 5)
	}
	if !isJSON(text) || repeatsKey(t, text) {
		return
	}
	p := partial.NewParser(partial.Strict(), partial.MaxDepth(longestText))
	var grown T
	decoder := partial.NewDecoder(&grown)
	var got T
	var err error
	for _, piece := range append(split(text, sizes), "\n") {
		if _, err := p.WriteString(piece); err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		snapshot := p.Snapshot()
		if snapshot.Kind() == 0 {
			continue
		}
		got, err = partial.Decode[T](snapshot)
		grownErr := decoder.Update(snapshot)
		mayLag := len(text) > 1<<10 && snapshot.State("") == partial.Open // under a map key that long
		if grownErr != nil && isOverLimit(err, text) {
			continue // A Decoder stops at the first problem. Decode reads on, and may meet a limit.
		}
		if partial.OutcomeOf(err) != partial.OutcomeOf(grownErr) || err == nil && !mayLag && !reflect.DeepEqual(got, grown) {
			t.Fatalf("at %v of %q as %T, Decode gives %v and a Decoder %v (-Decode +Decoder):\n%s",
				snapshot, text, got, err, grownErr, cmp.Diff(got, grown, allFields))
		}
	}

	var want T
	wantErr := json.Unmarshal([]byte(text), new(T))
	switch {
	case err != nil && wantErr != nil:
		if outcome := partial.OutcomeOf(err); outcome != partial.Invalid && !isOverLimit(err, text) {
			t.Fatalf("%q as %T is %v: %v", text, got, outcome, err)
		}
	case err != nil && !isOverLimit(err, text) && !isStricter(err, p.Snapshot(), reflect.TypeFor[T]()), wantErr != nil && !isHugeInteger(wantErr):
		t.Fatalf("%q as %T gives the error %v, and in encoding/json %v", text, got, err, wantErr)
	case err == nil:
		if err := decoderOf(text).Decode(&want); err != nil {
			t.Fatalf("%q as %T gives no error, and in encoding/json %v", text, got, err)
		}
		if diff := cmp.Diff(want, got, allFields, untypedNumbers, sameTokens(t)); diff != "" {
			t.Fatalf("%q as %T (-encoding/json +Decode):\n%s", text, got, diff)
		}
	}
}

// What follows are the documented differences from encoding/json.

var overLimit = regexp.MustCompile(`[0-9.]{1000}|[eE][-+]?0*[1-9][0-9]{3}`)

func isOverLimit(err error, text string) bool {
	_, ok := errors.AsType[*partial.LimitError](err)
	return ok && overLimit.MatchString(text)
}

// isStricter reports whether an error refuses data that encoding/json would drop:
// an element past the end of a Go array, or one of two keys that reach one place.
// It also holds for a ",string" field whose string is not exactly a JSON scalar,
// for a root with no key that its struct t knows, and for a root that is a schema.
func isStricter(err error, root partial.Value, t reflect.Type) bool {
	invalid, ok := errors.AsType[*partial.InvalidError](err)
	if !ok {
		return false
	}
	problem := invalid.Problems[0]
	if strings.HasPrefix(problem.Message, "expected at least one of the keys") {
		return problem.Path == "" && root.Len() > 0 && !knowsAKey(t, root)
	}
	if strings.HasSuffix(problem.Message, "found a schema") {
		return root.Get("/type").Text() == "object" && root.Get("/properties").Kind() == partial.Object
	}
	value := root.Get(problem.Path)
	if text := value.Text(); strings.HasPrefix(problem.Message, "expected a string that holds") {
		return value.Kind() == partial.String && (!isJSON(text) || strings.Trim(text, jsonSpace+"[]{}") != text)
	}
	parent := value.Parent()
	if parent.Kind() == partial.Array {
		return problem.Message == "expected at most 2 elements" && parent.Len() > 2
	}
	places := map[string]bool{}
	for key := range parent.Members() {
		if n, ok := new(big.Int).SetString(key, 10); ok {
			key = n.String()
		}
		places[strings.ToLower(strings.ToUpper(key))] = true
	}
	return len(places) < parent.Len() && strings.Contains(problem.Message, "key")
}

// knowsAKey reports whether encoding/json has a field in the struct t for any key of root.
func knowsAKey(t reflect.Type, root partial.Value) bool {
	for key := range root.Members() {
		text, _ := json.Marshal(map[string]any{key: nil}) // Any string is a key.
		decoder := decoderOf(string(text))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(reflect.New(t).Interface()); err == nil || !strings.Contains(err.Error(), "unknown field") {
			return true
		}
	}
	return false
}

func isHugeInteger(err error) bool {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	return ok && mismatch.Type.Kind() == reflect.Float64 && needsNumber(json.Number(strings.TrimPrefix(mismatch.Value, "number ")))
}

// needsNumber reports whether n is an integer beyond those that a float64 holds.
func needsNumber(n json.Number) bool {
	integer, ok := new(big.Int).SetString(n.String(), 10)
	return ok && integer.CmpAbs(big.NewInt(1<<53)) > 0
}

// untypedNumbers compares a number in an interface with the json.Number that
// encoding/json put there.
var untypedNumbers = cmp.FilterPath(
	isType[any],
	cmp.FilterValues(
		func(a, b any) bool { return reflect.TypeOf(a) != reflect.TypeOf(b) },
		cmp.Comparer(func(a, b any) bool { return isFloatOf(a, b) || isFloatOf(b, a) }),
	),
)

func isFloatOf(number, float any) bool {
	n, ok := number.(json.Number)
	f, err := n.Float64()
	return ok && err == nil && !needsNumber(n) && float == f
}

// sameTokens lets UnmarshalJSON be given its JSON in other spacing.
func sameTokens(t *testing.T) cmp.Option {
	return cmp.FilterPath(isType[json.RawMessage], cmp.Transformer("tokens", func(raw json.RawMessage) string {
		var tokens []string
		for _, token := range tokensOf(t, string(raw)) {
			encoded, _ := json.Marshal(token) // It came from JSON.
			tokens = append(tokens, string(encoded))
		}
		return strings.Join(tokens, " ")
	}))
}

func isType[T any](path cmp.Path) bool { return path.Last().Type() == reflect.TypeFor[T]() }

var allFields = cmp.Exporter(func(reflect.Type) bool { return true })
