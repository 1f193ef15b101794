package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
)

// A Prompt says what [Schema.Instructions] asks for. The zero Prompt asks for one
// document.
type Prompt struct {
	// Many asks for any number of small documents, one a line.
	Many bool

	// Then asks for one more document of each of these schemas, in this order.
	Then []*Schema

	// Examples are documents, as JSON, to show the model. Each must fit one of the
	// schemas, or be an error reply.
	Examples []string
}

// Instructions returns the part of a prompt that tells a model how to write its
// answer. It always has the word JSON, without which OpenAI's JSON mode refuses a
// request. Each schema and example takes one line, whatever text is in it.
func (s *Schema) Instructions(prompt Prompt) (string, error) {
	schemas := append([]*Schema{s}, prompt.Then...)
	const bare = "Write nothing else: no explanation, no comments and no Markdown fence."
	var parts []string
	switch {
	case prompt.Many && len(schemas) > 1:
		return "", errors.New("a prompt asks for Many documents or, with Then, for a fixed number, not both")
	case prompt.Many:
		parts = append(parts, "Answer with a series of JSON documents, each whole on a line of its own, with no commas "+
			"between them and no array around them. "+bare, "Each must be valid under this JSON Schema:\n"+s.line())
	case len(schemas) > 1:
		parts = append(parts, fmt.Sprintf("Answer with %d JSON documents in this order, each whole on a line of its own. %s", len(schemas), bare))
		for i, each := range schemas {
			parts = append(parts, fmt.Sprintf("Document %d must be valid under this JSON Schema:\n%s", i+1, each.line()))
		}
	default:
		parts = append(parts, "Answer with one JSON document. "+bare, "It must be valid under this JSON Schema:\n"+s.line())
	}
	parts = append(parts, "Write the data, not the schema, and put the keys in the order of its properties.")

	for _, each := range schemas {
		if each.reply == nil {
			continue
		}
		part := "If you cannot answer, do not guess: write instead one JSON document that is valid under this schema:\n" + each.reply.schema.line()
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}

	lines := []string{"For example:"}
	for i, text := range prompt.Examples {
		example, err := fit(text, schemas)
		if err != nil {
			return "", fmt.Errorf("example %d: %w", i+1, err)
		}
		lines = append(lines, example.String())
	}
	if len(lines) > 2 && !prompt.Many && len(schemas) == 1 {
		lines[0] = "Each of these lines is an example of a whole answer:"
	}
	if len(lines) > 1 {
		parts = append(parts, strings.Join(lines, "\n"))
	}
	return strings.Join(parts, "\n\n"), nil
}

// line returns the schema on one line, with what it refers to if that can be done.
func (s *Schema) line() string {
	if root, err := s.bundle(false, nil); err == nil {
		return encode(root)
	}
	return s.source.String()
}

// fit reads an example, and checks that one of the schemas takes it.
func fit(text string, schemas []*Schema) (partial.Value, error) {
	example, err := readValue(text)
	if err != nil {
		return example, err
	}
	var failures []error
	for _, s := range schemas {
		err := s.checkWhole(example)
		if err == nil || errors.Is(err, partial.ErrRefused) {
			return example, nil
		}
		failures = append(failures, err)
	}
	return example, errors.Join(failures...)
}
