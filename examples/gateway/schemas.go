package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/jsondrip/jsondrip/schema"
)

// loadSchemas compiles each NAME/VERSION.json, and names it as in "recipe/v2".
func loadSchemas(folder fs.FS) (map[string]*schema.Schema, error) {
	paths, _ := fs.Glob(folder, "*/*.json") // It fails only for a bad pattern.
	if len(paths) == 0 {
		return nil, errors.New("the folder of schemas has no NAME/VERSION.json")
	}
	schemas := map[string]*schema.Schema{}
	for _, path := range paths {
		data, err := fs.ReadFile(folder, path)
		if err != nil {
			return nil, err
		}
		if schemas[strings.TrimSuffix(path, ".json")], err = schema.Compile(data); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return schemas, nil
}
