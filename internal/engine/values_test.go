package engine_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
}

type (
	file   struct{ Path, Content string }
	action any
	move   struct {
		From, To string
		Owner    string `jsonschema:"-"`
	}
	batch struct {
		Files  []file
		ByName map[string]*file
		Action action
	}
)

func init() {
	partial.RegisterUnion("kind", map[string]action{"write": file{}, "move": &move{}})
}

// firstProblem decodes a text whole and a byte at a time, which must agree. It returns the
// first problem, or "" if there is none.
func firstProblem[T any](t rapid.TB, text string, keys engine.KeyRule, opts ...partial.Option) string {
	t.Helper()
	p, growing := partial.NewParser(opts...), engine.NewDecoder(new(T), keys)
	var grownErr error
	for i := range len(text) {
		if _, err := p.WriteString(text[i : i+1]); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		grownErr = growing.Update(p.Snapshot())
	}
	_, err := engine.Decode[T](p.Snapshot(), keys)
	if !strings.HasPrefix(fmt.Sprint(err), fmt.Sprint(grownErr)) {
		t.Fatalf("%s gives %v whole, and %v growing", text, err, grownErr)
	}
	if invalid, ok := errors.AsType[*partial.InvalidError](err); ok {
		return invalid.Problems[0].String()
	}
	return ""
}

func TestAMistakenKeyIsRefusedAtAnyDepth(t *testing.T) {
	const mistaken = `: has the unknown key "contents", and lacks the key "Content"`
	tests := map[string]string{
		`{}`:                       "",
		`{"files":[{"path":"a"}]}`: "",
		`{"files":[{"path":"a","content":null,"mode":1}]}`:       "",
		`{"action":{"kind":"move","from":"a"}}`:                  "",
		`{"action":{"kind":"move","from":"a","to":"b","why":1}}`: "",
		`{"action":{"path":"a","kind":"write"}}`:                 "",
		`{"files":[{"path":"a","contents":"x"}]}`:                "/files/0" + mistaken,
		`{"byName":{"a":{"contents":"x","PATH":"a"}}}`:           "/byName/a" + mistaken,
		`{"action":{"kind":"write","path":"a","contents":"x"}}`:  "/action" + mistaken,
		`{"action":{"kind":"move","source":"a","target":["b"]}}`: `/action: has the unknown keys "source", "target", and lacks the keys "From", "To"`,
		`{"files":[],"byName":null,"act":{}}`:                    `the document: has the unknown key "act", and lacks the key "Action"`,
	}
	for text, want := range tests {
		if diff := cmp.Diff(want, firstProblem[batch](t, text, engine.NoMistakenKey)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
		if got := firstProblem[batch](t, text, engine.SomeKnownKey); got != "" {
			t.Errorf("%s is refused as an answer too: %s", text, got)
		}
	}
}

func TestArgumentsAreRefusedJustIfAKeyIsUnknownAndAnotherIsMissing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfDistinct(rapid.SampledFrom([]string{"path", "CONTENT", "contents", "mode"}), rapid.ID).Draw(t, "keys")
		var members []string
		for _, key := range keys {
			members = append(members, fmt.Sprintf(`%q:"x"`, key))
		}
		text := fmt.Sprintf(rapid.SampledFrom([]string{`{"files":[{%s}]}`, `{"byName":{"a":{%s}}}`}).Draw(t, "place"), strings.Join(members, ","))
		unknown := slices.Contains(keys, "contents") || slices.Contains(keys, "mode")
		missing := !slices.Contains(keys, "path") || !slices.Contains(keys, "CONTENT")
		if problem := firstProblem[batch](t, text, engine.NoMistakenKey); (problem != "") != (unknown && missing) {
			t.Fatalf("%s gives the problem %q", text, problem)
		}
	})
}

func TestAnEchoedSchemaIsNoAnswer(t *testing.T) {
	type book struct{ Title, Type string }
	type feature struct{ Type, Properties any }
	const (
		schema  = `{"title":"Book","type":"object","properties":{"title":{"type":"string"}}}`
		refused = "the document: expected an answer that follows the schema, found a schema"
	)
	tests := map[string]struct{ got, want string }{
		"a struct":                   {firstProblem[book](t, schema, engine.SomeKnownKey), refused},
		"a pointer":                  {firstProblem[*book](t, schema, engine.SomeKnownKey), refused},
		"arguments":                  {firstProblem[book](t, schema, engine.NoMistakenKey), refused},
		"an identified document":     {firstProblem[book](t, schema, engine.AnyKeys), ""},
		"a struct with that key":     {firstProblem[feature](t, schema, engine.SomeKnownKey), ""},
		"a map":                      {firstProblem[map[string]any](t, schema, engine.SomeKnownKey), ""},
		"a schema below the root":    {firstProblem[[]book](t, "["+schema+"]", engine.SomeKnownKey), ""},
		"another type":               {firstProblem[book](t, `{"type":"novel","properties":{}}`, engine.SomeKnownKey), ""},
		"properties that are a list": {firstProblem[book](t, `{"type":"object","properties":["red"]}`, engine.SomeKnownKey), ""},
	}
	for name, test := range tests {
		if diff := cmp.Diff(test.want, test.got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

// A restricter is a checker that gives some keys a use.
type restricter map[string]engine.KeyUse

func (restricter) Pass([]lexer.Token) int { return 0 }
func (restricter) Held() int              { return 0 }

func (r restricter) Check(doc engine.Draft, token *lexer.Token) error {
	err := doc.Add(token)
	if use := r[string(token.Text)]; token.Kind == lexer.Key && use != engine.AnyField {
		doc.RestrictKey(use)
	}
	return err
}

// An opaque reads its own JSON, so the decoder cannot tell which fields a key reaches.
type opaque struct{}

func (*opaque) UnmarshalJSON([]byte) error { return nil }

func TestARestrictedKeyFillsOnlyWhatItMay(t *testing.T) {
	type user struct {
		Role, Name, Secret string
		Labels             map[string]string
		Raw                json.RawMessage
		Own                opaque
	}
	uses := restricter{"Role": engine.NoField, "Name": engine.ExactField, "NAME": engine.ExactField, "secret": engine.Ignored}
	validate := partial.Validate(engine.NewSchema(0, func() engine.Checker { return uses }))
	tests := map[string]string{
		`{"role":"a","Name":"b"}`:                    "",
		`{"labels":{"Role":"a"},"raw":{"Role":"a"}}`: "",
		`{"own":{"role":"a"},"secret":"s"}`:          "",
		`{"secret":"s","SECRET":"t"}`:                "",
		`{"Role":"a"}`:                               "/Role: the schema spells this key in another letter case",
		`{"role":"a","NAME":"b"}`:                    "/NAME: the schema spells this key in another letter case",
		`{"own":[{"Role":"a"}]}`:                     "/own/0/Role: the schema does not have this key as it is spelled",
	}
	for text, want := range tests {
		if diff := cmp.Diff(want, firstProblem[user](t, text, engine.SomeKnownKey, validate)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
	got, err := partial.Parse[user](`{"name":"b","secret":"s"}`, validate)
	if diff := cmp.Diff(user{Name: "b"}, got); err != nil || diff != "" {
		t.Errorf("an ignored key: %v (-want +got):\n%s", err, diff)
	}
}

func TestSameText(t *testing.T) {
	tests := []struct {
		a, b string
		want bool
	}{
		{`{"a":1.0,"b":["é"]}`, ` { "b": ["\u00e9"], "a": 1 }`, true},
		{`{'q':'a b'}`, `{"q":"a b"}`, true},
		{`{"a":`, "{\"a\":\n", true},
		{`{'q':'a b'}`, `{'q':'ab'}`, false},
		{`{"id":9007199254740993}`, `{"id":9007199254740992}`, false},
		{`{"a":1}`, `{"a":"1"}`, false},
		{`{"a":1}`, `{"a":1} {"a":1}`, false},
		{`{"a":1}`, `Not: {"a":1}`, false},
		{`{"a":1`, `{"a":2`, false},
		{``, `{}`, false},
	}
	for _, test := range tests {
		if engine.SameText(test.a, test.b) != test.want || engine.SameText(test.b, test.a) != test.want {
			t.Errorf("%s is the same as %s: want %v", test.a, test.b, test.want)
		}
	}
}

// An Answer sees each document once, before it is known whether that will stand. It must
// choose as if it had been given only those that stand in the end.
func TestAnAnswerIsChosenFromTheDocumentsThatStand(t *testing.T) {
	pieces := []string{"{\"a\":1}\n", "{\"a\":2}\n", "{\"a\":1.0}\n", "</think>\n"}
	picks := map[string][]partial.Option{"only": nil, "first": {partial.First()}, "last": {partial.Last()}}
	rapid.Check(t, func(t *rapid.T) {
		pick := rapid.SampledFrom([]string{"only", "first", "last"}).Draw(t, "pick")
		p, answer := engine.NewParser(picks[pick]...), engine.NewAnswer()
		p.Listen()
		p.Keep()
		for _, piece := range rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces") {
			_, _ = p.WriteString(piece) // No piece passes a limit.
			for event := new(partial.Event); p.Step(true, event); {
				if event.Kind == partial.DocumentClosed {
					answer.Add(event.Document)
				}
			}
		}
		var want *partial.Document
		var differs bool
		for _, doc := range p.Kept() {
			if want == nil || pick == "last" {
				want = doc
			}
			differs = differs || pick == "only" && !doc.Value.Equal(want.Value)
		}
		if got, err := answer.Chosen(); got != want || errors.Is(err, partial.ErrExtraDocument) != differs {
			t.Fatalf("chose the right document: %v; the error is %v; the documents differ: %v", got == want, err, differs)
		}
	})
}
