package registry_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/registry"
)

type files map[string]string

func (f files) load(opts ...registry.Option) (*registry.Registry, error) {
	folder := fstest.MapFS{}
	for path, text := range f {
		folder[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return registry.Load(folder, opts...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestVersionsAreListedFromTheOldest(t *testing.T) {
	for _, want := range [][]string{
		{"a/v1", "a/v2", "a/v9", "a/v10", "菜谱/v1"},
		{"a/1.9", "a/v1.10", "a/2.0-beta2", "a/2.0-beta10", "a/2.0-rc1", "a/2.0", "a/2.0.1"},
		{"a/2024-12-31", "a/2025-01-02", "a/2025-01-02-2"},
	} {
		folder := files{"README.md": "", "a/notes.txt": "", "a/._v1.json": "\x00", ".git/x.json": ""}
		for _, id := range want {
			folder[id+".json"] = "{}"
		}
		if diff := cmp.Diff(fmt.Sprint(want), fmt.Sprint(must(folder.load()).List())); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestFind(t *testing.T) {
	r := must(files{"a/v2.json": "{}", "a/v10.json": "{}", "b/v1.json": "{}"}.load())
	for id, want := range map[string]string{
		"a": "a/v10", "a/latest": "a/v10", "a/v2": "a/v2",
		"a/v3":    `no such schema "a/v3": a has v2, v10`,
		"a/":      `no such schema "a/": a has v2, v10`,
		"../a\n1": `no such schema "../a\n1": the registry has a, b`,
	} {
		entry, err := r.Find(id)
		got := entry.String()
		if errors.Is(err, registry.ErrNotFound) {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", id, got, want)
		}
	}
}

func TestSchemasReferToEachOther(t *testing.T) {
	r := must(files{
		"order/v2.json": `{"$ref": "v1.json"}`,
		"order/v1.json": `{"items": {"$ref": "../line/v2.json"}}`,
		"line/v2.json":  `{"$ref": "./v1.json"}`,
		"line/v1.json":  `{"properties": {"price": {"$ref": "../price/v1.json"}}}`,
		"price/v1.json": `{"minimum": 0}`,
	}.load())
	_, err := partial.Parse[partial.Value](`[{"price": -1}]`, partial.Validate(must(r.Find("order")).Schema))
	if want := "invalid JSON in /0/price: must be at least 0, not -1"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func same(doc partial.Value) (partial.Value, error) { return doc, nil }

func TestBadFolders(t *testing.T) {
	for _, test := range []struct {
		path, text string
		step       []string
		want       string
	}{
		{path: "a/v3.json", text: `{"type": 1}`, want: "a/v3.json: bad schema"},
		{path: "a/latest.json", text: `{}`, want: `a/latest.json: "latest" always means`},
		{path: "a/v2.patch.json", text: `[]`, want: "must be named FROM-to-TO.patch.json"},
		{path: "a/v1-to-v3.patch.json", text: `[]`, want: `no such schema "a/v3"`},
		{path: "a/v2-to-v1.patch.json", text: `[]`, want: "which is older"},
		{path: "a/v1-to-v2.patch.json", text: `[{"op": }]`, want: "line 1, column 9"},
		{path: "a/v1-to-v2.patch.json", text: `{"op": "remove"}`, want: "an array of operations"},
		{path: "a/v1-to-v2.patch.json", text: `[{"op": "rename", "path": "/a"}]`, want: "unsupported operation"},
		{path: "a/v1-to-v2.patch.json", text: `[]`, step: []string{"a/v1", "a/v2"}, want: "already a step"},
		{path: "b/v2.json", text: `{}`, step: []string{"a/v1", "b/v2"}, want: "different schemas"},
		{path: "b/v2.json", text: `{}`, step: []string{"a/v1", "a"}, want: "must name both versions"},
		{path: "b/v2.json", text: `{}`, step: []string{"a/v1", "a/v1"}, want: "must lead to a later version"},
	} {
		var opts []registry.Option
		if test.step != nil {
			opts = append(opts, registry.Step(test.step[0], test.step[1], same))
		}
		_, err := files{"a/v1.json": "{}", "a/v2.json": "{}", test.path: test.text}.load(opts...)
		if !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: got %v, want an error with %q", test.path, err, test.want)
		}
	}
	if _, err := (files{"v1.json": "{}"}).load(); !strings.Contains(fmt.Sprint(err), "no NAME/VERSION.json") {
		t.Errorf("a flat folder: got %v", err)
	}
	if _, err := registry.Load(os.DirFS(filepath.Join(t.TempDir(), "absent"))); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing folder: got %v", err)
	}
}

func TestMigrate(t *testing.T) {
	errSoldOut := errors.New("sold out")
	r := must(files{
		"a/v1.json": `{"required": ["z"]}`,
		"a/v2.json": `{"properties": {"name": {"type": "string"}, "unit": {"default": "kg"}}}`,
		"a/v3.json": `{}`, "a/v4.json": `{}`, "a/v5.json": `{}`, "a/v6.json": `{}`,
		"a/v1-to-v2.patch.json": "\ufeff[\r\n" + `{"op": "move", "from": "/old", "path": "/name"}]`,
		"a/v3-to-v4.patch.json": `[{"op": "add", "path": "/by", "value": "v4"}]`,
		"a/v2-to-v4.patch.json": `[{"op": "add", "path": "/by", "value": "shortcut"}]`,
	}.load(registry.SchemaOptions(schema.Defaults()), registry.Step("a/v2", "a/v3", func(doc map[string]any) (map[string]any, error) {
		name := doc["name"]
		clear(doc)
		if name == "rice" {
			return nil, errSoldOut
		}
		return map[string]any{"names": []any{name}}, nil
	})))

	const tea = `{"z":1.10,"id":12345678901234567890,"old":"<茶>"}`
	for _, test := range []struct {
		text, from, to, want string
		is                   error
	}{
		{tea, "a/v1", "a/v1", tea, nil},
		{tea, "a/v1", "a/v2", `{"z":1.10,"id":12345678901234567890,"name":"<茶>","unit":"kg"}`, nil},
		{tea, "a/v1", "a/v3", `{"names":["<茶>"]}`, nil},
		{`{"unit":"g"}`, "a/v2", "a/v4", `{"unit":"g","by":"shortcut"}`, nil},
		{tea, "a/v1", "a", "no migration from a/v1 to a/v6: a step is missing, such as a/v4-to-v5.patch.json", registry.ErrNoMigration},
		{tea, "a/v2", "a/v1", "no migration from a/v2 to a/v1, which is older", registry.ErrNoMigration},
		{tea, "a/v0", "a/v1", `no such schema "a/v0"`, registry.ErrNotFound},
		{`{}`, "a/v1", "a/v2", "the document does not fit a/v1: invalid JSON in /z", partial.ErrInvalid},
		{`{"z":1}`, "a/v1", "a/v2", "the step from a/v1 to a/v2 failed: error in move for path", nil},
		{`{"z":1,"old":2}`, "a/v1", "a/v3", "the step from a/v1 to a/v2 gave a document that does not fit: invalid JSON in /name", partial.ErrInvalid},
		{`{"z":1,"old":"rice"}`, "a/v1", "a/v3", "the step from a/v2 to a/v3 failed: sold out", errSoldOut},
	} {
		doc := must(partial.Parse[partial.Value](test.text))
		migrated, err := r.Migrate(doc, test.from, test.to)
		got := migrated.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, test.want) || test.is != nil && !errors.Is(err, test.is) || doc.String() != test.text {
			t.Errorf("%s from %s to %s: got %s, want %s; the input is now %v", test.text, test.from, test.to, got, test.want, doc)
		}
	}
}

func TestPatchesOfOptionalFields(t *testing.T) {
	const moveNick = `{"op": "move", "from": "/nick", "path": "/alias"}`
	for _, test := range []struct{ operations, text, want string }{
		{moveNick, `{"nick":"Li"}`, `{"alias":"Li"}`},
		{moveNick, `{"nick":null}`, `{"alias":null}`},
		{moveNick + `, {"op": "add", "path": "/v", "value": 2}`, `{}`, `{"v":2}`},
		{`{"op": "copy", "from": "/home/city", "path": "/city"}`, `{"home":null}`, `{"home":null}`},
		{`{"op": "remove", "path": "/tags/0"}`, `{"tags":[]}`, `{"tags":[]}`},
		{`{"op": "replace", "path": "/nick", "value": ""}`, `{}`, `{}`},
		{`{"op": "add", "path": "/home/zip", "value": ""}`, `{}`, `{}`},

		{`{"op": "move", "from": "/nikc", "path": "/alias"}`, `{"nick":"Li"}`, "fails"},
		{`{"op": "move", "from": "/nick", "path": "/home/nick"}`, `{"nick":"Li"}`, "fails"},
		{`{"op": "add", "path": "/work/zip", "value": ""}`, `{}`, "fails"},
		{`{"op": "test", "path": "/nick", "value": "Li"}`, `{}`, "fails"},
	} {
		r := must(files{
			"a/v1.json":             `{"properties": {"nick": {}, "tags": {}, "home": {"$ref": "../home/v1.json"}}}`,
			"home/v1.json":          `{"properties": {"city": {}}}`,
			"a/v2.json":             `{}`,
			"a/v1-to-v2.patch.json": "[" + test.operations + "]",
		}.load())
		migrated, err := r.Migrate(must(partial.Parse[partial.Value](test.text)), "a/v1", "a/v2")
		got := migrated.String()
		if err != nil {
			got = "fails"
		}
		if got != test.want {
			t.Errorf("%s on %s: got %s, %v; want %s", test.operations, test.text, got, err, test.want)
		}
	}
}

func TestACutDocumentIsNotMigrated(t *testing.T) {
	p := partial.NewParser()
	_, _ = p.WriteString(`{"who": "Li`)
	if got, err := must(registry.Load(people)).Migrate(p.Snapshot(), "person/v1", "person/v2"); !strings.Contains(fmt.Sprint(err), "only a whole document") {
		t.Errorf("got %v, %v", got, err)
	}
}
