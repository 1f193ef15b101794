package registry

// A patch file is a JSON Patch with one change to its meaning. RFC 6902 fails an operation
// whose field is missing, so no patch could touch an optional field. Here such an operation
// is skipped, provided that the older schema names the field. A misspelled path still fails.

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/jsondrip/jsondrip/internal/pointer"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

const patchSuffix = ".patch.json"

// A patch is the step that one file describes.
type patch struct {
	operations jsonpatch.Patch
	fields     map[string]bool // the names of the older schema's properties, at any depth
}

// addPatch adds the step in a patch file. The schemas are the other files of the folder, by path.
func (r *Registry) addPatch(path string, data []byte, schemas map[string][]byte) error {
	name, versions, _ := strings.Cut(strings.TrimSuffix(path, patchSuffix), "/")
	from, to, ok := strings.Cut(versions, "-to-")
	if !ok {
		return errors.New("a patch must be named FROM-to-TO" + patchSuffix)
	}
	// Our parser says where a text is malformed, and the patch library does not.
	list, err := readJSON(data)
	if err != nil {
		return errors.New(err.Error()) // The type is dropped, so that a bad file is not taken for a model's bad answer.
	}
	if list.Kind() != partial.Array {
		return errors.New("a JSON Patch is an array of operations")
	}
	operations, err := jsonpatch.DecodePatch(list.AppendJSON(nil))
	if err != nil {
		return err
	}
	p := patch{operations, propertyNames(name+"/"+from+".json", schemas)}
	return r.addStep(declaredStep{name + "/" + from, name + "/" + to, p.apply})
}

func readJSON(data []byte) (partial.Value, error) {
	return partial.Parse[partial.Value](string(bytes.TrimPrefix(data, []byte("\ufeff"))), partial.Strict())
}

// propertyNames returns the names of the properties in a schema, and in the files that it refers to.
func propertyNames(file string, schemas map[string][]byte) map[string]bool {
	names := map[string]bool{}
	for _, used := range append(resourcesOf(file, schemas), resource{file: file}) {
		source, _ := readJSON(schemas[used.file]) // Load has refused any file that is not JSON.
		for event := range source.Since(partial.Value{}) {
			if event.Kind != partial.ValueClosed || event.Value.Key() != "properties" {
				continue
			}
			for name := range event.Value.Members() {
				names[name] = true
			}
		}
	}
	return names
}

// apply returns the JSON of a document after the patch.
func (p patch) apply(doc partial.Value) ([]byte, error) {
	text := doc.AppendJSON(nil)
	for _, operation := range p.operations {
		if path := neededBy(operation); doc.Get(path).Kind() == 0 && p.endsInAField(path) {
			continue
		}
		var err error
		text, err = jsonpatch.Patch{operation}.ApplyWithOptions(text, &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: lexer.DefaultMaxSize})
		if err != nil {
			return nil, err
		}
		doc, err = readJSON(text)
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

// neededBy returns the path of the value without which an operation has nothing to do. For
// a test that is the root, since a test of a missing field is meant to fail.
func neededBy(operation jsonpatch.Operation) string {
	path, _ := operation.Path() // DecodePatch has checked that each operation has its paths.
	switch operation.Kind() {
	case "move", "copy":
		from, _ := operation.From()
		return from
	case "remove", "replace":
		return path
	case "add":
		return path[:max(0, strings.LastIndexByte(path, '/'))]
	}
	return ""
}

// endsInAField reports whether the older schema names the last key of a path. An index is no key.
func (p patch) endsInAField(path string) bool {
	for _, step := range slices.Backward(strings.Split(path, "/")) {
		if _, err := strconv.Atoi(step); err != nil {
			return p.fields[pointer.Unescape(step)]
		}
	}
	return false
}
