package infer

// The library, invopop/jsonschema, splits a tag at every comma and silently drops what it cannot
// apply. So a tag is read and checked here first: each keyword either takes effect or is an error.

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"
)

// A keyword is one part of a jsonschema tag, such as minimum=1. A flag has no value.
type keyword struct{ name, value string }

type keywords []keyword

// What a tag may hold, by the kind of its value.
var (
	textKeywords   = strings.Fields("title description pattern default example")
	countKeywords  = strings.Fields("minLength maxLength minItems maxItems")
	numberKeywords = strings.Fields("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf")
	wordKeywords   = strings.Fields(`enum type format anchor readOnly writeOnly uniqueItems
		oneof_required anyof_required oneof_ref anyof_ref oneof_type anyof_type`)
	flags = strings.Fields("required nullable uniqueItems readOnly writeOnly omitempty")

	withValue        = slices.Concat(textKeywords, countKeywords, numberKeywords, wordKeywords)
	looksLikeKeyword = regexp.MustCompile(`^\s*[A-Za-z_]+=`)
)

// splitTag reads a jsonschema tag. A comma starts a new keyword only if one follows it.
// Any other comma is part of a text such as a pattern, or separates the values of an enum.
func splitTag(tag string) (keywords, error) {
	var list keywords
	for _, part := range splitAtCommas(tag) {
		name, value, hasValue := strings.Cut(strings.TrimLeft(part, " "), "=")
		last := keyword{}
		if len(list) > 0 {
			last = list[len(list)-1]
		}
		switch {
		case hasValue && slices.Contains(withValue, name):
			list = append(list, keyword{name, value})
		case !hasValue && slices.Contains(flags, name):
			if last.name == "enum" && !strings.Contains(tag, "enum="+last.value) && !strings.Contains(tag, `\,`) {
				return nil, fmt.Errorf("%s may be a flag or a value of the enum; put the flag first, or write enum=%[1]s", name)
			}
			list = append(list, keyword{name, "true"})
		case part == "":
		case last.name == "pattern" || slices.Contains(textKeywords, last.name) && (!looksLikeKeyword.MatchString(part) || part[0] == ' '):
			list[len(list)-1].value += "," + part
		case looksLikeKeyword.MatchString(part):
			return nil, fmt.Errorf(`%s is no keyword; correct it, move it to the tag jsonschema_extras, or write a comma in a value as \\,`, name)
		case last.name == "enum":
			list = append(list, keyword{"enum", strings.TrimSpace(part)})
		case len(list) == 0: // Other libraries take the whole tag for the description.
			list = append(list, keyword{"description", part})
		default:
			return nil, fmt.Errorf("%q follows %s, which takes one value", part, last.name)
		}
	}
	return list, nil
}

// splitAtCommas keeps together what a backslash before the comma joins.
func splitAtCommas(tag string) []string {
	parts := strings.Split(strings.ReplaceAll(tag, `\,`, "\x00"), ",")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "\x00", ",")
	}
	return parts
}

func (list keywords) has(name string) bool {
	return slices.ContainsFunc(list, func(k keyword) bool { return k.name == name })
}

// forbidEmpty reports whether a slice must have something in it, and so cannot be nil.
func (list keywords) forbidEmpty() bool {
	return slices.ContainsFunc(list, func(k keyword) bool { return k.name == "minItems" && k.value != "0" })
}

func (list keywords) valueOf(name string) string {
	if i := slices.IndexFunc(list, func(k keyword) bool { return k.name == name }); i >= 0 {
		return list[i].value
	}
	return ""
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)

// limitsOf lists the keywords that limit a value of each JSON type. On any other type the
// library drops them without a word.
var limitsOf = map[string][]string{
	"string":  {"enum", "pattern", "minLength", "maxLength"},
	"integer": append([]string{"enum"}, numberKeywords...),
	"number":  append([]string{"enum"}, numberKeywords...),
	"array":   {"minItems", "maxItems", "uniqueItems"},
}

func isLimit(name string) bool {
	return slices.Contains(slices.Concat(limitsOf["string"], limitsOf["number"], limitsOf["array"]), name)
}

// prepare returns the tag for the library to apply to the schema of a type. It refuses what
// the library would drop or the decoder could never read, and itself sets the pattern, which
// the library cuts at an equals sign.
func (list keywords) prepare(s *jsonschema.Schema, t reflect.Type) (string, error) {
	if err := list.setType(s, t); err != nil {
		return "", err
	}
	// On an array, what does not limit the array limits its items.
	target := s
	if s.Type == "array" {
		s.Items = cmp.Or(s.Items, &jsonschema.Schema{})
		target = s.Items
	}
	if target.Type == "" && target.Ref == "" && list.has("enum") {
		target.Type = list.typeOfEnum()
	}
	var parts []string
	for _, k := range list {
		values := []string{k.value}
		if k.name == "default" && s.Type == "array" {
			values = strings.Split(k.value, ",")
		}
		if err := cmp.Or(k.checkPlace(s, target), k.checkValues(values, target.Type)); err != nil {
			return "", err
		}
		switch {
		case k.name == "pattern":
			target.Pattern = k.value
		case k.name == "required":
			parts = append(parts, k.name)
		case k.name == "nullable" || k.name == "omitempty" || k == keyword{"uniqueItems", "false"}:
		default:
			for _, value := range values {
				parts = append(parts, k.name+"="+strings.ReplaceAll(value, ",", `\,`))
			}
		}
	}
	return strings.Join(parts, ","), nil
}

// setType applies the keyword type, if the Go type can be decoded from that JSON type.
func (list keywords) setType(s *jsonschema.Schema, t reflect.Type) error {
	wanted, own := list.valueOf("type"), s.Type
	if t.Kind() == reflect.Struct && s.Ref != "" {
		own = "object"
	}
	bothNumbers := isNumeric(wanted) && isNumeric(own)
	if wanted != "" && own != "" && wanted != own && !bothNumbers && !decodesItself(t) {
		return fmt.Errorf("%v is decoded only from the type %s, not %s; change the field's type, or give that an UnmarshalText method", t, own, wanted)
	}
	s.Type = cmp.Or(wanted, s.Type)
	return nil
}

func isNumeric(typeName string) bool { return typeName == "integer" || typeName == "number" }

func (list keywords) typeOfEnum() string {
	if slices.ContainsFunc(list, func(k keyword) bool { return k.name == "enum" && !jsonNumber.MatchString(k.value) }) {
		return "string"
	}
	return "number"
}

// checkPlace says why a keyword cannot stand on a schema. The target is the schema of
// its items if it is an array, and else the schema itself.
func (k keyword) checkPlace(s, target *jsonschema.Schema) error {
	switch {
	case k.name == "format" && target.Format == "date-time" && k.value != "date-time":
		return errors.New("a time.Time is decoded only from the format date-time; use a string, or a type with UnmarshalText")
	case !isLimit(k.name) || slices.Contains(limitsOf[s.Type], k.name):
	case k.name == "pattern" && target.Type == "":
	case target.Type == "array" || !slices.Contains(limitsOf[target.Type], k.name):
		return fmt.Errorf("%s has no effect on the type %s; remove it, or check the value with schema.Rule", k.name, cmp.Or(target.Type, "of this field"))
	}
	return nil
}

// checkValues says what is wrong with the values of a keyword on a schema of some type.
func (k keyword) checkValues(values []string, typeName string) error {
	isSample := k.name == "enum" || k.name == "default" || k.name == "example"
	for _, value := range values {
		_, notCount := strconv.ParseUint(value, 10, 64)
		switch {
		case slices.Contains(countKeywords, k.name) && notCount != nil:
			return fmt.Errorf("%s must be a count, not %q", k.name, value)
		case slices.Contains(numberKeywords, k.name) || isSample && isNumeric(typeName):
			if !jsonNumber.MatchString(value) {
				return fmt.Errorf("%s must be a number, not %q", k.name, value)
			}
		}
	}
	return nil
}
