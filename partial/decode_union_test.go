package partial_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

type figure interface{ isFigure() }

type (
	disc struct {
		Radius float64
		Label  string
	}
	box   struct{ Type, Label string }
	group struct {
		Label string
		Parts []figure
	}
	blank struct{}
)

func (disc) isFigure()  {}
func (*box) isFigure()  {}
func (group) isFigure() {}
func (blank) isFigure() {}

func init() {
	partial.RegisterUnion("type", map[string]figure{"disc": disc{}, "box": &box{}, "group": group{}, "blank": blank{}})
}

type drawing struct {
	Main   figure
	Maybe  *figure
	List   []figure
	ByName map[string]figure
}

// grow decodes a text a byte at a time, and checks each step against Decode.
func grow[T any](t *testing.T, text string, opts ...partial.Option) (grown T, err error) {
	t.Helper()
	decoder := partial.NewDecoder(&grown)
	everyCut(t, text, opts, func(at int, snapshot partial.Value) {
		if snapshot.Kind() == 0 {
			return
		}
		err = decoder.Update(snapshot)
		fresh, freshErr := partial.Decode[T](snapshot)
		if (err == nil) != (freshErr == nil) {
			t.Fatalf("after %q: a Decoder gives %v, and Decode %v", text[:at], err, freshErr)
		}
		if diff := cmp.Diff(fresh, grown); err == nil && diff != "" {
			t.Fatalf("after %q (-Decode +Decoder):\n%s", text[:at], diff)
		}
	})
	return grown, err
}

func checkDecodes[T any](t *testing.T, text string, want T) {
	t.Helper()
	whole, wholeErr := partial.Parse[T](text)
	grown, grownErr := grow[T](t, text)
	if diff := cmp.Diff([]T{want, want}, []T{whole, grown}); diff != "" || wholeErr != nil || grownErr != nil {
		t.Errorf("%s, whole (%v) and growing (%v) (-want +got):\n%s", text, wholeErr, grownErr, diff)
	}
}

func checkRefuses[T any](t *testing.T, text, want string, opts ...partial.Option) {
	t.Helper()
	_, whole := partial.Parse[T](text, opts...)
	_, grown := grow[T](t, text, opts...)
	for _, err := range []error{whole, grown} {
		if partial.OutcomeOf(err) != partial.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestUnions(t *testing.T) {
	for text, want := range map[string]figure{
		`{"type":"disc","radius":2,"label":"ab"}`: disc{2, "ab"},
		`{"radius":2,"type":"disc","label":"ab"}`: disc{2, "ab"},
		`{"radius":2,"label":"ab","type":"disc"}`: disc{2, "ab"},
		`{"type":"disc"}`:                         disc{},
		`{"type":"blank","more":[1]}`:             blank{},
		`{"label":"ab","type":"box"}`:             &box{"box", "ab"},
		`{"type":"group","parts":[{"parts":[{"type":"box","label":"ab"}],"type":"group"},null],"label":"cd"}`: group{
			"cd", []figure{group{Parts: []figure{&box{"box", "ab"}}}, nil},
		},
	} {
		checkDecodes(t, text, want)
		checkDecodes(t, fmt.Sprintf(`{"main":%s,"maybe":%[1]s,"list":[%[1]s,%[1]s],"byName":{"a":%[1]s,"b":%[1]s}}`, text),
			drawing{want, &want, []figure{want, want}, map[string]figure{"a": want, "b": want}})
	}
}

func TestAUnionGrowsOnceItsTagHasClosed(t *testing.T) {
	for text, want := range map[string][]figure{
		`[{"label":"ab","type":"dis`:      {},
		`[{"label":"ab","type":"disc","x`: {disc{Label: "ab"}},
		`[{"type":"disc","label":"a`:      {disc{Label: "a"}},
		`[{"type":"box","label":"a`:       {&box{"box", "a"}},
	} {
		got, err := grow[[]figure](t, text)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", text, err, diff)
		}
	}
}

func TestUnionErrors(t *testing.T) {
	const expected = `expected one of "blank", "box", "disc", "group", found `
	for text, want := range map[string]string{
		`[{"type":"star"}]`:              `/0/type: ` + expected + `"star"`,
		`[{"type":"Disc"}]`:              `/0/type: ` + expected + `"Disc"`,
		`[{"type":7}]`:                   `/0/type: ` + expected + `7`,
		`[{"radius":1}]`:                 `/0/type: ` + expected + `nothing`,
		`["disc"]`:                       `/0: expected an object, found a string`,
		`[{"radius":"1","type":"disc"}]`: `/0/radius: expected a number, found a string`,
	} {
		checkRefuses[[]figure](t, text, want)
	}
	checkRefuses[figure](t, `{"type":"disc","type":"box"}`, `/type: the tag is both "disc" and "box"`, partial.AllowDuplicateKeys())
	checkRefuses[[]fmt.Stringer](t, `[{}]`, "partial.RegisterUnion")
}

func TestAUnionRootExpectsAnObject(t *testing.T) {
	got, err := partial.Parse[figure]("The sizes:\n[\"small\", \"large\"]\n{\"type\": \"disc\"}")
	if got != (disc{}) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestMisdeclaredUnionsPanic(t *testing.T) {
	type other interface{ isFigure() }
	for want, declare := range map[string]func(){
		"not a named interface": func() { partial.RegisterUnion("type", map[string]any{"disc": disc{}}) },
		"has no cases":          func() { partial.RegisterUnion[other]("type", nil) },
		"must be a struct":      func() { partial.RegisterUnion("type", map[string]other{"none": nil}) },
		"already has":           func() { partial.RegisterUnion("kind", map[string]figure{"disc": disc{}}) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %s", got)
				}
			}()
			declare()
		})
	}
}

func byteByByte(text string) *stream.Stream {
	return stream.New(stream.FromSeq(slices.Values(bytesOf(text))))
}

func drain[T any](seq iter.Seq2[T, error]) (all []T, err error) {
	for value, err := range seq {
		if err != nil {
			return all, err
		}
		all = append(all, value)
	}
	return all, nil
}

func TestUnionsThroughAStream(t *testing.T) {
	const text = `{"list":[{"radius":2,"type":"disc"},{"type":"box","label":"ab"},{"type":"star"}]}`
	want := []figure{disc{Radius: 2}, &box{"box", "ab"}}

	each, eachErr := drain(stream.Each[figure](byteByByte(text), "/list/*"))
	var grown drawing
	_, intoErr := drain(stream.Into(byteByByte(text), &grown))

	grown.List = slices.DeleteFunc(grown.List, func(f figure) bool { return f == nil })
	if diff := cmp.Diff([][]figure{want, want}, [][]figure{each, grown.List}); diff != "" {
		t.Errorf("Each and Into (-want +got):\n%s", diff)
	}
	if partial.OutcomeOf(eachErr) != partial.Invalid || partial.OutcomeOf(intoErr) != partial.Invalid {
		t.Errorf("the unknown tag gives %v in Each, and %v in Into", eachErr, intoErr)
	}
}

func TestEveryTypedCallRefusesARootWithNoKnownKey(t *testing.T) {
	type mail struct{ To string }
	for name, call := range map[string]func(*stream.Stream) error{
		"Decode": func(s *stream.Stream) error { _, err := stream.Decode[mail](s); return err },
		"Next":   func(s *stream.Stream) error { _, err := stream.Next[mail](s); return err },
		"Each":   func(s *stream.Stream) error { _, err := drain(stream.Each[mail](s, "")); return err },
		"Into":   func(s *stream.Stream) error { _, err := drain(stream.Into(s, new(mail))); return err },
		"OnValue": func(s *stream.Stream) error {
			return stream.Handle(s, stream.OnValue("", func(*stream.Part, mail) error { return nil }))
		},
	} {
		if err := call(byteByByte(`{"error":"I cannot"}`)); partial.OutcomeOf(err) != partial.Invalid {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
