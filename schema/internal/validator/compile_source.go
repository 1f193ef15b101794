package validator

// The library keeps neither the text of a schema nor the patterns that Go cannot compile. Both
// are kept here, so that messages and requests show a schema as its author wrote it.

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/internal/pointer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/pattern"
)

// sources leads from what the library compiled back to what the user wrote.
type sources struct {
	byURL map[string]partial.Value // the schema and its resources

	// The library takes only Go's patterns. Each other pattern is hidden in this list, and
	// the library gets a placeholder that holds its index.
	hidden []string
}

const placeholderFormat = "jsondrip-pattern-%d"

var placeholder = regexp.MustCompile(`jsondrip-pattern-[0-9]+`)

// hidePatterns replaces the patterns in an untyped schema that only we can compile.
func (s *sources) hidePatterns(schema any) {
	if list, ok := schema.([]any); ok {
		for _, element := range list {
			s.hidePatterns(element)
		}
	}
	keywords, _ := schema.(map[string]any)
	for keyword, value := range keywords {
		switch keyword {
		case "const", "enum", "default", "examples": // These keywords hold data, not schemas.
		case "pattern":
			if text, ok := value.(string); ok {
				keywords[keyword] = s.hide(text)
			}
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
			named, _ := value.(map[string]any)
			for _, name := range sortedKeys(named) {
				child := named[name]
				s.hidePatterns(child)
				if keyword == "patternProperties" {
					delete(named, name)
					named[s.hide(name)] = child
				}
			}
		default:
			s.hidePatterns(value)
		}
	}
}

// hide returns the text that the library gets for a pattern. One that nobody can compile
// is left for the library to report.
func (s *sources) hide(text string) string {
	if _, err := regexp.Compile(text); err == nil && !placeholder.MatchString(text) || !isPattern(text) {
		return text
	}
	if !slices.Contains(s.hidden, text) {
		s.hidden = append(s.hidden, text)
	}
	return fmt.Sprintf(placeholderFormat, slices.Index(s.hidden, text))
}

// reveal replaces each placeholder in a text by its pattern, in the form that write gives it.
func (s *sources) reveal(text string, write func(string) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		index, err := strconv.Atoi(found[strings.LastIndexByte(found, '-')+1:])
		if err != nil || index >= len(s.hidden) {
			return found
		}
		return write(s.hidden[index])
	})
}

// pattern compiles the pattern that one of the library's stands for.
func (s *sources) pattern(re *regexp.Regexp) (*pattern.Pattern, error) {
	return pattern.Compile(s.reveal(re.String(), strings.Clone))
}

// isPattern is the format "regex".
func isPattern(value any) bool {
	text, isString := value.(string)
	if !isString {
		return true
	}
	_, err := pattern.Compile(text)
	return err == nil
}

// locate returns the URL of the resource that holds a node, and its JSON Pointer there.
func (s *sources) locate(compiled *jsonschema.Schema) (address, path string) {
	address, path, _ = strings.Cut(compiled.Location, "#")
	return address, s.reveal(unescape(path), pointer.Escape)
}

// unescape undoes the percent signs in a pointer.
func unescape(path string) string {
	if unescaped, err := url.PathUnescape(path); err == nil {
		return unescaped
	}
	return path
}

// A Source is a schema or subschema as it was written.
type Source struct {
	JSON  partial.Value // absent for a standard metaschema
	Where string        // its address, for a message
	Ref   *Source       // what its $ref names
	Draft *jsonschema.Draft
}

// JSON returns the schema as it was written.
func (s *Schema) JSON() partial.Value { return s.sources.byURL[rootURL] }

// Sources returns the source of the root, and a map from the JSON of each subschema to its
// source. The map leaves out subschemas that have no effect.
func (s *Schema) Sources() (root *Source, byJSON map[partial.Value]*Source) {
	all := make([]Source, len(s.nodes))
	byJSON = map[partial.Value]*Source{}
	for i, n := range s.nodes {
		address, path := s.sources.locate(n.Schema)
		all[i] = Source{JSON: s.sources.byURL[address].Get(path), Where: n.where, Draft: n.Draft}
		if n.Ref != nil {
			all[i].Ref = &all[n.inPlace[0].id]
		}
		if all[i].JSON.Kind() != 0 {
			byJSON[all[i].JSON] = &all[i]
		}
	}
	return &all[s.root.id], byJSON
}
