package registry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/schema"
)

// An Option changes what [Load] does.
type Option func(*config)

type config struct {
	schemaOptions []schema.Option
	steps         []declaredStep
}

// SchemaOptions compiles every schema with these options. With [schema.Defaults], a
// migration fills in the defaults of each version that it passes.
func SchemaOptions(opts ...schema.Option) Option {
	return func(c *config) { c.schemaOptions = append(c.schemaOptions, opts...) }
}

// Load reads each NAME/VERSION.json and NAME/FROM-to-TO.patch.json of a folder. It
// skips hidden files. A bad file is an error that names it.
func Load(folder fs.FS, opts ...Option) (*Registry, error) {
	var c config
	for _, opt := range opts {
		opt(&c)
	}
	schemas, patches, err := readFiles(folder)
	if err != nil {
		return nil, err
	}
	r := &Registry{steps: map[Entry][]step{}}
	for _, file := range slices.Sorted(maps.Keys(schemas)) {
		if err := r.addSchema(file, schemas, c.schemaOptions); err != nil {
			return nil, fmt.Errorf("%s: %w", display.Line(file), err)
		}
	}
	slices.SortFunc(r.entries, func(a, b Entry) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), compareVersions(a.Version, b.Version))
	})
	for _, file := range slices.Sorted(maps.Keys(patches)) {
		if err := r.addPatch(file, patches[file], schemas); err != nil {
			return nil, fmt.Errorf("%s: %w", display.Line(file), err)
		}
	}
	for _, declared := range c.steps {
		if err := r.addStep(declared); err != nil {
			return nil, fmt.Errorf("the step from %s to %s: %w", declared.from, declared.to, err)
		}
	}
	return r, nil
}

// readFiles returns the content of each schema and each patch, by path.
func readFiles(folder fs.FS) (schemas, patches map[string][]byte, err error) {
	if _, err := fs.ReadDir(folder, "."); err != nil { // Glob would hide this error.
		return nil, nil, fmt.Errorf("the folder of schemas cannot be read: %w", err)
	}
	paths, _ := fs.Glob(folder, "[^.]*/[^.]*.json") // Glob fails only for a bad pattern.
	schemas, patches = map[string][]byte{}, map[string][]byte{}
	for _, file := range paths {
		data, err := fs.ReadFile(folder, file)
		if err != nil {
			return nil, nil, err
		}
		if strings.HasSuffix(file, patchSuffix) {
			patches[file] = data
		} else {
			schemas[file] = data
		}
	}
	if len(schemas) == 0 {
		return nil, nil, errors.New("the folder of schemas has no NAME/VERSION.json")
	}
	return schemas, patches, nil
}

func (r *Registry) addSchema(file string, files map[string][]byte, opts []schema.Option) error {
	name, version, _ := strings.Cut(strings.TrimSuffix(file, ".json"), "/")
	if version == latest {
		return errors.New(`"latest" always means the newest version, so no file can have that name`)
	}
	opts = slices.Clone(opts)
	for _, used := range resourcesOf(file, files) {
		opts = append(opts, schema.Resource(used.url, files[used.file]))
	}
	compiled, err := schema.Compile(files[file], opts...)
	if err != nil {
		return err
	}
	r.entries = append(r.entries, Entry{name, version, compiled})
	return nil
}

// A resource is a file of the folder, and the URL by which a schema refers to it.
type resource struct{ url, file string }

// resourcesOf returns the files that a schema mentions, and those that they mention.
// To supply them all would make the time to load quadratic in their number.
func resourcesOf(root string, files map[string][]byte) []resource {
	// A schema is compiled with no address, so it sees the files beside it by their bare names.
	var resources []resource
	supplied := map[resource]bool{}
	for queue := []resource{{path.Base(root), root}}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		text := files[from.file]
		if !bytes.Contains(text, []byte(".json")) {
			continue
		}
		for file := range files {
			supply := func(url, mention string) {
				if next := (resource{url, file}); !supplied[next] && bytes.Contains(text, []byte(mention)) {
					supplied[next] = true
					queue, resources = append(queue, next), append(resources, next)
				}
			}
			supply(file, file)
			if name := path.Base(file); path.Dir(file) == path.Dir(from.file) {
				url := path.Join(path.Dir(from.url), name)
				supply(url, `"`+name)
				supply(url, `"./`+name)
			}
		}
	}
	return resources
}
