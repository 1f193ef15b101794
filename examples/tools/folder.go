package main

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
)

// A folder is what the three tools work on. It is only in memory.
type folder map[string]string

// These are the tools' arguments. The model is given their schemas.
type (
	location struct {
		Path string `json:"path"`
	}
	file struct {
		Path    string `json:"path"`
		Content string `json:"content" jsonschema:"description=All of the file's new text"`
	}
)

func (f folder) list(context.Context, struct{}) ([]string, error) {
	return slices.Sorted(maps.Keys(f)), nil
}

func (f folder) read(_ context.Context, at location) (string, error) {
	content, found := f[at.Path]
	if !found {
		return "", fs.ErrNotExist
	}
	return content, nil
}

func (f folder) write(_ context.Context, given file) (string, error) {
	f[given.Path] = given.Content
	return fmt.Sprintf("wrote %d bytes", len(given.Content)), nil
}
