package validator_test

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
	"github.com/jsondrip/jsondrip/stream"
)

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// The evaluator's stacks are new here, so the deep documents pay for growing them.
func TestCheckingTakesLittleMemory(t *testing.T) {
	for _, l := range loads(256 << 10) {
		s := schematest.Compile(t, l.schema)
		alone, checked := allocated(func() { parse(t, nil, l.doc, 4096) }), allocated(func() { parse(t, s, l.doc, 4096) })
		t.Logf("%s: %.1f times the parse", l.name, float64(checked)/float64(alone))
		if checked > 6*alone {
			t.Errorf("%s: allocated %d bytes, and %d without the schema", l.name, checked, alone)
		}
	}
}

func TestWhatACheckerHoldsCountsTowardMaxMemory(t *testing.T) {
	n := 0
	numbers := schematest.Array(20_000, func() string { n++; return strconv.Itoa(n) })
	objects := "[" + schematest.Array(5000, func() string { return `{"a":1}` }) + "]"
	for _, test := range []struct {
		name, schema, text string
		opts               []stream.Option
		want               partial.Outcome
	}{
		{name: "nothing is kept", schema: `{"items": {"minimum": 0}}`, text: numbers, want: partial.Complete},
		{name: "the table of uniqueItems", schema: `{"uniqueItems": true}`, text: numbers, want: partial.Failed},
		{name: "one large item", schema: `{"uniqueItems": true}`, text: objects, want: partial.Failed},
		{name: "tables that have closed", schema: `{"items": {"uniqueItems": true}}`, text: schematest.Array(2000, func() string { return "[1,2,3,4,5,6,7,8,9]" }), want: partial.Complete},
		{name: "tokens held back", schema: `{"properties": {"a": false}}`, text: `{"a":` + numbers + `}`, opts: []stream.Option{partial.AllowDuplicateKeys()}, want: partial.Failed},
	} {
		result := schematest.Open(t, schematest.Compile(t, test.schema), test.text, append(test.opts, stream.MaxMemory(800<<10))...).Wait()
		if result.Outcome != test.want {
			t.Errorf("%s: got %v, want %v", test.name, result.Err, test.want)
		}
	}
}

func TestUniqueItemsAtEveryLevel(t *testing.T) {
	s, long := schematest.Compile(t, `{"uniqueItems": true, "items": {"$ref": "#"}}`), schematest.Quote(strings.Repeat("a", 100_000))
	deep := strings.Repeat("[", 500) + long + strings.Repeat("]", 500)
	if size := allocated(func() { parse(t, s, deep, 512) }); size > 5<<20 {
		t.Errorf("allocated %d bytes", size)
	}
	for doc, valid := range map[string]bool{"[" + deep + "," + deep + "]": false, "[" + deep + "," + strings.Replace(deep, `a"`, `b"`, 1) + "]": true} {
		if got, err := schematest.Read(s, doc, 512); got.Outcome != schematest.Verdict(valid) {
			t.Errorf("got %v, want %v", err, schematest.Verdict(valid))
		}
	}
}

func TestALongKeyIsNotCopiedForEachValue(t *testing.T) {
	doc := `{"` + strings.Repeat("k", 100_000) + `": ` + schematest.Array(5000, func() string { return "1" }) + `}`
	s := schematest.Compile(t, `{"additionalProperties": {"items": {"anyOf": [{"type": "string"}, true]}}}`)
	if size := allocated(func() { parse(t, s, doc, 512) }); size > 50<<20 {
		t.Errorf("allocated %d bytes", size)
	}
	if _, err := schematest.Read(schematest.Compile(t, `{"items": {"$dynamicRef": "#"}}`), doc, 512); !strings.Contains(fmt.Sprint(err), "size of a key") {
		t.Errorf("with a dynamic reference: got %v", err)
	}
}
