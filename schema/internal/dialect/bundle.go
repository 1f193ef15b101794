package dialect

// A provider gets one document, and can fetch nothing. A bundle means the same as its schema, but
// all of its references lead to its root or to the root's $defs.

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
)

// The keywords that hold a schema or a list of them, those that hold schemas by
// name, and those that only help references to resolve.
var (
	holdsSchemas = strings.Fields(`items prefixItems additionalItems unevaluatedItems contains additionalProperties
		unevaluatedProperties propertyNames allOf anyOf oneOf not if then else`)
	holdsNamed  = strings.Fields("properties patternProperties dependentSchemas dependencies")
	bookkeeping = strings.Fields("$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment $defs definitions")
)

const definitionsPath = "#/$defs/"

// A bundler writes a schema for others to read: in the words of draft 2020-12, and
// with all that it refers to under the root's $defs.
type bundler struct {
	sources     map[partial.Value]*validator.Source
	refs        map[*validator.Source]string
	definitions object
	adjust      func(*object) // changes each schema once it is copied; may be nil
	err         error
}

// bundle returns the schema, or the union of it and a reply if that is not nil.
func bundle(s, reply *validator.Schema, adjust func(*object)) (*object, error) {
	b := &bundler{refs: map[*validator.Source]string{}, adjust: adjust}
	var top *validator.Source
	top, b.sources = s.Sources()
	var root *object
	if reply == nil {
		b.refs[top], b.refs[target(top)] = "#", "#"
		root = b.copySource(target(top))
	} else {
		answer := reference(b.refer(target(top), "Answer"))
		top, b.sources = reply.Sources()
		root = objectOf(field{"anyOf", []*object{answer, reference(b.refer(top, "ErrorReply"))}})
	}
	if len(b.definitions.fields) > 0 {
		root.set("$defs", &b.definitions)
	}
	return root, b.err
}

// target follows schemas that say nothing but their $ref.
func target(s *validator.Source) *validator.Source {
	for key := range s.JSON.Members() {
		if key != "$ref" && !slices.Contains(bookkeeping, key) {
			return s
		}
	}
	if s.Ref == nil {
		return s
	}
	return target(s.Ref)
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// refer returns the reference to a schema, and defines it at its first use.
func (b *bundler) refer(s *validator.Source, name string) string {
	if b.refs[s] != "" {
		return b.refs[s]
	}
	if name == "" {
		address := strings.TrimSuffix(strings.TrimSuffix(s.Where, "#"), ".json")
		name = notInName.ReplaceAllString(address[strings.LastIndexByte(address, '/')+1:], "_")
	}
	for base, i := name, 2; name == "" || b.definitions.has(name); i++ {
		name = base + strconv.Itoa(i)
	}
	b.refs[s] = definitionsPath + name
	b.definitions.set(name, nil) // The name is reserved first, since copying may define others.
	b.definitions.set(name, b.copySource(s))
	return b.refs[s]
}

func (b *bundler) copySource(s *validator.Source) *object {
	if s.JSON.Kind() == 0 {
		b.err = fmt.Errorf("a reference to %s", s.Where)
	}
	return b.copy(s.JSON)
}

// copy returns the bundled form of one schema.
func (b *bundler) copy(json partial.Value) *object {
	o, source := &object{isFalse: json.Kind() == partial.Bool && !json.Bool()}, b.sources[json]
	if source == nil {
		return o // The schema is a boolean, or one that its draft does not apply.
	}
	o.where = source.Where
	for key, value := range json.Members() {
		switch {
		case slices.Contains(bookkeeping, key) || ignores(source, key):
		case key == "$ref":
			o.set(key, b.refer(source.Ref, ""))
		case key == "$dynamicRef" || key == "$recursiveRef":
			b.err = errors.New(key + " at " + source.Where)
		case slices.Contains(holdsNamed, key):
			o.set(key, b.copyNamed(value))
		case !slices.Contains(holdsSchemas, key):
			o.set(key, plainValue(key, value))
		case value.Kind() == partial.Array:
			o.set(key, elements(value, b.copy))
		case value.Kind() == partial.Bool || b.sources[value] != nil:
			o.set(key, b.copy(value))
		}
	}
	modernize(o)
	if b.adjust != nil {
		b.adjust(o)
	}
	return o
}

// copyNamed copies an object of schemas by name, such as properties.
func (b *bundler) copyNamed(json partial.Value) *object {
	named := &object{}
	for name, child := range json.Members() {
		if child.Kind() == partial.Array { // a list of keys under dependencies
			named.fields = append(named.fields, field{name, child})
		} else {
			named.fields = append(named.fields, field{name, b.copy(child)})
		}
	}
	return named
}

// plainValue returns a keyword that holds no schema, as the Go type that it is edited in.
func plainValue(key string, value partial.Value) any {
	switch {
	case key == "description":
		return value.Text()
	case key == "type" && value.Kind() == partial.String:
		return []string{value.Text()}
	case key == "type" || key == "required":
		return elements(value, partial.Value.Text)
	case key == "enum":
		return elements(value, func(v partial.Value) partial.Value { return v })
	}
	return value
}

func elements[T any](array partial.Value, convert func(partial.Value) T) []T {
	converted := []T{}
	for _, element := range array.Elements() {
		converted = append(converted, convert(element))
	}
	return converted
}

// ignores reports whether a schema's draft ignores a keyword that draft 2020-12 would apply.
func ignores(s *validator.Source, keyword string) bool {
	switch {
	case s.Draft == jsonschema.Draft2020:
		return false
	case s.Draft == jsonschema.Draft2019:
		return keyword == "prefixItems"
	case s.Ref != nil:
		return keyword != "$ref" && keyword != "description"
	}
	return slices.Contains(sinceDraft7, keyword)
}

var sinceDraft7 = strings.Fields("prefixItems minContains maxContains dependentRequired dependentSchemas unevaluatedItems unevaluatedProperties")

// modernize respells the keywords that older drafts use in another sense.
func modernize(o *object) {
	if lookup[[]*object](o, "items") != nil {
		o.rename("items", "prefixItems")
		o.rename("additionalItems", "items")
	}
	for exclusive, inclusive := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		flag := lookup[partial.Value](o, exclusive)
		if flag.Kind() == partial.Bool {
			o.remove(exclusive)
		}
		if flag.Bool() {
			o.rename(inclusive, exclusive)
		}
	}
}
