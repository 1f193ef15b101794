// Package registry keeps the versions of schemas, and migrates documents from one
// version to a later one.
//
// A registry is a folder with a file NAME/VERSION.json for each schema:
//
//	recipe/v1.json
//	recipe/v2.json
//	recipe/v1-to-v2.patch.json
//
// The last file is a step of a migration, written as a JSON Patch (RFC 6902). An
// operation on an optional field is skipped for a document that lacks the field. A step
// that a patch cannot express is a Go function; see [Step]. One schema may refer to
// another, as in {"$ref": "../address/v1.json"} or {"$ref": "v1.json"}.
//
// [Load] reads such a folder. [Registry.Find] gives a version by its name, such as "recipe/v1".
// The name "recipe" alone means the latest. [Registry.Migrate] takes a stored document through
// each step to a later version, and validates it after each.
package registry

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/schema"
)

// ErrNotFound says that a registry has no schema of some name or version.
var ErrNotFound = errors.New("no such schema")

// A Registry holds compiled schemas, and the steps between their versions. It never
// changes, and is safe for concurrent use.
type Registry struct {
	entries []Entry          // by name, and then from the oldest version
	steps   map[Entry][]step // by the version that they start from
}

// An Entry is one version of a schema.
type Entry struct {
	Name    string         `json:"name"`
	Version string         `json:"version"`
	Schema  *schema.Schema `json:"schema"`
}

// String returns NAME/VERSION, which [Registry.Find] takes.
func (e Entry) String() string { return e.Name + "/" + e.Version }

// List returns every schema, by name and then from the oldest version. Numbers in a
// version count as numbers, so v10 is later than v9, and 2.0 is later than 2.0-beta.
func (r *Registry) List() []Entry { return slices.Clone(r.entries) }

const latest = "latest"

// Find returns the schema that an id such as "recipe/v2" names. "recipe" and
// "recipe/latest" name the latest version. The error is an [ErrNotFound] that says
// what the registry does have.
func (r *Registry) Find(id string) (Entry, error) {
	name, version, hasVersion := strings.Cut(id, "/")
	var names, versions []string
	for _, entry := range slices.Backward(r.entries) {
		names = append(names, entry.Name)
		if entry.Name != name {
			continue
		}
		if !hasVersion || version == latest || version == entry.Version {
			return entry, nil
		}
		versions = append(versions, entry.Version)
	}
	owner, choices := name, versions
	if versions == nil {
		owner, choices = "the registry", slices.Compact(names)
	}
	slices.Reverse(choices)
	return Entry{}, fmt.Errorf(`%w "%s": %s`, ErrNotFound, display.Head(id, 80), display.Head(owner+" has "+strings.Join(choices, ", "), 400))
}

var (
	digits     = regexp.MustCompile(`[0-9]+`)
	preRelease = regexp.MustCompile(`-[A-Za-z]`) // as in 2.0-beta, but not in 2025-01-31
)

// compareVersions puts the older of two versions first.
func compareVersions(a, b string) int {
	return cmp.Or(slices.Compare(sortKey(a), sortKey(b)), strings.Compare(a, b))
}

// sortKey returns texts that sort as versions do: the release, and then its suffix.
func sortKey(version string) []string {
	const width = 20
	padded := digits.ReplaceAllStringFunc(strings.TrimLeft(version, "vV"), func(number string) string {
		return strings.Repeat("0", max(0, width-len(number))) + number
	})
	if suffix := preRelease.FindStringIndex(padded); suffix != nil {
		return []string{padded[:suffix[0]], padded[suffix[0]:]}
	}
	return []string{padded, "~"} // It sorts after every suffix.
}
