package validator

// The library compiles a schema, under guards. It may read no file and no URL, it gets no
// schema large enough to make it slow, and its panics become errors.

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// The library's compiler takes quadratic time or worse in a schema's depth and in its size.
const (
	maxSchemaDepth = 128
	maxSchemaSize  = 10_000 // objects and booleans
)

// The root has an address of its own, or the library would use the working directory.
const (
	baseURL = "mem:///"
	rootURL = baseURL + "root-schema"
)

// Compile reads a schema. It reads no file and no URL.
func Compile(text string, options Options) (s *Schema, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s, err = nil, fmt.Errorf("it cannot be compiled: %v", cause)
		}
	}()
	s = &Schema{options: options, stepCounter: &stepCounter{}, sources: sources{byURL: map[string]partial.Value{}}}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = options.Formats
	compiler.Formats["regex"] = isPattern
	compiler.LoadURL = func(address string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("it refers to %s, which was not supplied; no file or URL is ever read", address)
	}
	hooks := &hookMaker{stepCounter: s.stepCounter}
	compiler.RegisterExtension(hookName, nil, hooks)

	for _, r := range options.Resources {
		if err := s.addResource(compiler, r); err != nil {
			return nil, fmt.Errorf("resource %s: %w", display.Line(r.URL), err)
		}
	}
	if err := s.addResource(compiler, Resource{rootURL, text}); err != nil {
		return nil, err
	}
	root, err := compiler.Compile(rootURL)
	if err != nil {
		return nil, plainError(err)
	}
	if err := s.buildGraph(root); err != nil {
		return nil, plainError(err)
	}
	s.findSpellings(hooks.names)
	s.refusesEcho = s.root.namesOnlyOtherKeys([]byte("properties"))
	if options.Defaults {
		s.findDefaults()
	}
	return s, nil
}

// addResource gives the compiler one schema, and remembers its source.
func (s *Schema) addResource(compiler *jsonschema.Compiler, r Resource) error {
	address, err := url.Parse(r.URL)
	if err != nil {
		return err
	}
	if address.Fragment != "" {
		return errors.New("its URL must have no fragment")
	}
	name := strings.TrimSuffix(r.URL, "#")
	if !address.IsAbs() {
		address = (&url.URL{Scheme: "mem", Path: "/"}).ResolveReference(address)
		name = address.String()
	}
	source, err := ReadSchema(r.Text)
	if err != nil {
		return err
	}
	// The library names a node by the $id of its resource, if there is one.
	s.sources.byURL[name] = source
	for _, keyword := range []string{"$id", "id"} {
		id, _, _ := strings.Cut(source.Member(keyword).Text(), "#")
		if other, err := address.Parse(id); err == nil && id != "" {
			s.sources.byURL[id], s.sources.byURL[other.String()] = source, source
		}
	}
	untyped := source.Untyped()
	s.sources.hidePatterns(untyped)
	return compiler.AddResource(name, strings.NewReader(Encode(untyped)))
}

// ReadSchema parses the text of a schema, and applies the limits on its depth and size.
func ReadSchema(text string) (partial.Value, error) {
	source, err := Read(strings.TrimPrefix(text, "\ufeff"), partial.MaxDepth(maxSchemaDepth))
	if err != nil {
		// Only the message is kept, so that a bad schema is not taken for a model's bad answer.
		return source, errors.New(err.Error())
	}
	size := 0
	for event := range source.Since(partial.Value{}) {
		if kind := event.Value.Kind(); event.Kind == partial.ValueClosed && (kind == partial.Object || kind == partial.Bool) {
			size++
		}
	}
	if size > maxSchemaSize {
		return source, fmt.Errorf("it has %d objects and booleans, and the limit is %d", size, maxSchemaSize)
	}
	return source, nil
}

// libraryJargon removes our own addresses and the library's jargon from a message.
var libraryJargon = strings.NewReplacer(rootURL, "", baseURL, "", "jsonschema: ", "", "is not valid 'regex'", "is not a regular expression")

// plainError rewords an error of the library's compiler, and hides its type.
func plainError(err error) error {
	if failed, ok := errors.AsType[*jsonschema.SchemaError](err); ok && failed.Err != nil {
		err = failed.Err
	}
	message := err.Error()
	if broken, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		var lines []string
		problems := libraryProblems(broken)
		for _, problem := range problems[:min(len(problems), 5)] {
			lines = append(lines, problem.String())
		}
		message = "in " + strings.Join(lines, "; ")
	}
	return errors.New(display.Head(libraryJargon.Replace(message), 2000))
}

const hookName = "jsondrip"

// A hook is what we attach to each schema that the library compiles. It carries our own
// keywords and the default, since the library cannot tell a null default from none. It also
// counts the steps that the library takes to check a document.
type hook struct {
	*stepCounter
	defaultValue any
	hasDefault   bool
	onlyRef      bool     // the node has a $ref and no other keyword
	alsoNull     bool     // it has the keyword AlsoNull
	omitted      []string // the value of OmittedKeyword
}

// AlsoNull is a keyword of our own. It adds null to a schema's types, but not to those
// that a message names, since the model is not to be told of it.
const AlsoNull = "x-jsondrip-also-null"

// A hookMaker gives each node its hook.
type hookMaker struct {
	stepCounter *stepCounter
	names       []string // of all properties, even those that only a dynamic reference leads to
}

// Compile implements [jsonschema.ExtCompiler].
func (m *hookMaker) Compile(_ jsonschema.CompilerContext, keywords map[string]any) (jsonschema.ExtSchema, error) {
	properties, _ := keywords["properties"].(map[string]any)
	m.names = slices.AppendSeq(m.names, maps.Keys(properties))

	h := hook{stepCounter: m.stepCounter, onlyRef: len(keywords) == 1 && keywords["$ref"] != nil, alsoNull: keywords[AlsoNull] == true}
	h.defaultValue, h.hasDefault = keywords["default"]
	omitted, _ := keywords[OmittedKeyword].([]any)
	for _, name := range omitted {
		h.omitted = append(h.omitted, fmt.Sprint(name))
	}
	return h, nil
}
