package schema

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// The library's compiler takes quadratic time or worse in both of these.
const (
	maxSchemaDepth = 128
	maxSchemaSize  = 10_000 // objects and booleans
)

// The root has an address of its own, or the library would use the working directory.
const (
	baseURL = "mem:///"
	rootURL = baseURL + "root-schema"
)

func (s *Schema) compile(text string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it cannot be compiled: %v", cause)
		}
	}()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = s.formats
	compiler.LoadURL = func(address string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("it refers to %s, which was not supplied; no file or URL is ever read", address)
	}
	steps := &meter{}
	compiler.RegisterExtension(hookName, nil, steps)

	for _, r := range s.resources {
		if _, err := s.addResource(compiler, r); err != nil {
			return fmt.Errorf("resource %s: %w", display.Line(r.url), err)
		}
	}
	if s.source, err = s.addResource(compiler, resource{rootURL, text}); err != nil {
		return err
	}
	root, err := compiler.Compile(rootURL)
	if err != nil {
		return plainError(err)
	}
	if s.graph, err = newGraph(root); err != nil {
		return plainError(err)
	}
	s.judge = newJudge(s.graph, steps)
	return nil
}

func (s *Schema) addResource(compiler *jsonschema.Compiler, r resource) (partial.Value, error) {
	address, err := url.Parse(r.url)
	if err != nil {
		return partial.Value{}, err
	}
	name := strings.TrimSuffix(r.url, "#")
	if address.Fragment != "" {
		return partial.Value{}, errors.New("its URL must have no fragment")
	} else if !address.IsAbs() {
		address = (&url.URL{Scheme: "mem", Path: "/"}).ResolveReference(address)
		name = address.String()
	}
	text := strings.TrimPrefix(r.text, "\ufeff")
	source, err := readValue(text, partial.MaxDepth(maxSchemaDepth))
	if err != nil {
		// Only the words are kept: a bad schema is no outcome of a model's answer.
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
	// The library names a node by the $id of its resource, if there is one.
	s.sources[name] = source
	for _, keyword := range []string{"$id", "id"} {
		id, _, _ := strings.Cut(source.Member(keyword).Text(), "#")
		if other, err := address.Parse(id); err == nil && id != "" {
			s.sources[id], s.sources[other.String()] = source, source
		}
	}
	return source, compiler.AddResource(name, strings.NewReader(text))
}

var libraryWords = strings.NewReplacer(rootURL, "", baseURL, "", "jsonschema: ", "")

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
			if strings.HasSuffix(problem.Message, "is not valid 'regex'") {
				problem.Message += " (patterns are RE2, which has no lookaround and no backreferences)"
			}
			lines = append(lines, problem.String())
		}
		message = "in " + strings.Join(lines, "; ")
	}
	return errors.New(display.Head(libraryWords.Replace(message), 2000))
}

const hookName = "jsondrip"

// A hook is attached to each node while it compiles. It carries the default, of
// which the library loses a null, and counts steps where that is needed.
type hook struct {
	*meter
	fallback   any
	hasDefault bool
	onlyRef    bool // the node has a $ref and no other keyword
}

// Compile implements [jsonschema.ExtCompiler].
func (m *meter) Compile(_ jsonschema.CompilerContext, keywords map[string]any) (jsonschema.ExtSchema, error) {
	fallback, ok := keywords["default"]
	return hook{m, fallback, ok, len(keywords) == 1 && keywords["$ref"] != nil}, nil
}
