package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema/internal/dialect"
	"github.com/jsondrip/jsondrip/schema/internal/validator"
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

	// Pairs are examples that also show the input which each one answers.
	Pairs []Pair
}

// A Pair is an input, and the right answer to it.
type Pair struct {
	Input  string // any text
	Output string // JSON that fits as one of [Prompt.Examples] must; under Many or Then, a series
}

// Instructions returns the part of a prompt that tells a model how to write its
// answer. It always has the word JSON, without which OpenAI's JSON mode refuses a
// request. Each schema, input and document takes one line, whatever text is in it.
func (s *Schema) Instructions(prompt Prompt) (string, error) {
	schemas := append([]*Schema{s}, prompt.Then...)
	const bare = "Write nothing else: no explanation, no comments and no Markdown fence."
	var parts []string
	switch {
	case prompt.Many && len(schemas) > 1:
		return "", errors.New("a prompt asks for Many documents or, with Then, for a fixed number, not both")
	case prompt.Many:
		parts = append(parts, "Answer with a series of JSON documents, each whole on a line of its own, with no commas "+
			"between them and no array around them. "+bare, "Each must be valid under this JSON Schema:\n"+oneLine(s.asks.Answer))
	case len(schemas) > 1:
		parts = append(parts, fmt.Sprintf("Answer with %d JSON documents in this order, each whole on a line of its own. %s", len(schemas), bare))
		for i, each := range schemas {
			parts = append(parts, fmt.Sprintf("Document %d must be valid under this JSON Schema:\n%s", i+1, oneLine(each.asks.Answer)))
		}
	default:
		parts = append(parts, "Answer with one JSON document. "+bare, "It must be valid under this JSON Schema:\n"+oneLine(s.asks.Answer))
	}
	parts = append(parts, "Write the data, not the schema, and put the keys in the order of its properties.")

	for _, each := range schemas {
		if each.asks.Reply == nil {
			continue
		}
		part := "If you cannot answer, do not guess: write instead one JSON document that is valid under this schema:\n" + oneLine(each.asks.Reply)
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}

	series := prompt.Many || len(schemas) > 1
	lines := []string{"For example:"}
	for i, text := range prompt.Examples {
		example, err := fittingLines(text, schemas, series)
		if err != nil {
			return "", fmt.Errorf("example %d: %w", i+1, err)
		}
		lines = append(lines, example)
	}
	if len(lines) > 2 && !series {
		lines[0] = "Each of these lines is an example of a whole answer:"
	}
	if len(lines) > 1 {
		parts = append(parts, strings.Join(lines, "\n"))
	}
	for i, pair := range prompt.Pairs {
		output, err := fittingLines(pair.Output, schemas, series)
		if err != nil {
			return "", fmt.Errorf("pair %d: %w", i+1, err)
		}
		parts = append(parts, fmt.Sprintf("For the input %s, the answer is:\n%s", validator.Encode(pair.Input), output))
	}
	return strings.Join(parts, "\n\n"), nil
}

// oneLine returns a schema along with those that it refers to. If they cannot be bundled, it
// returns the schema as it was written.
func oneLine(s *validator.Schema) string {
	if text, err := dialect.Whole(dialect.Ask{Answer: s}); err == nil {
		return string(text)
	}
	return s.JSON().String()
}

// fittingLines reads an example, and returns a line for each of its documents. One of the
// schemas must take each.
func fittingLines(text string, schemas []*Schema, series bool) (string, error) {
	docs, err := partial.Documents(text, partial.Strict())
	if err != nil {
		return "", err
	}
	if len(docs) > 1 && !series {
		return "", errors.New("the text holds more than one JSON value")
	}
	var lines []string
	for _, doc := range docs {
		if err := fitsAny(doc.Value, schemas); err != nil {
			return "", err
		}
		lines = append(lines, doc.Value.String())
	}
	return strings.Join(lines, "\n"), nil
}

func fitsAny(doc partial.Value, schemas []*Schema) error {
	var failures []error
	for _, s := range schemas {
		err := s.Check(doc)
		if err == nil || errors.Is(err, partial.ErrRefused) {
			return nil
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
