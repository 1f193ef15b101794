package eval

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// maxLine is the longest line of JSON Lines: a line is one document.
const maxLine = lexer.DefaultMaxSize

func (e *Evaluator) readLines(file string, r io.Reader, skipped func(error)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	number := 1
	for ; lines.Scan(); number++ {
		line := lines.Text()
		if strings.TrimSpace(line) == "" {
			continue
		}
		place := fmt.Sprintf("%s:%d", file, number)
		record, err := partial.Parse[partial.Value](line, partial.Strict())
		if syntax, ok := errors.AsType[*partial.SyntaxError](err); ok {
			skipped(fmt.Errorf("%s: the line is not JSON at column %d: %s", place, syntax.Column, syntax.Cause))
		} else if err != nil {
			skipped(fmt.Errorf("%s: the line is not one whole JSON object: %w", place, err))
		} else if err := e.addRecord(place, record, skipped); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: %w", file, number, &partial.LimitError{Limit: "size of a line in bytes", Max: maxLine})
	}
	return lines.Err()
}

// readArray reads records that were saved as one JSON array.
func (e *Evaluator) readArray(file string, r io.Reader, skipped func(error)) error {
	s := stream.New(stream.FromText(r), partial.Strict())
	defer s.Close()
	for record, err := range stream.Each[partial.Value](s, "/*") {
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if err := e.addRecord(file+":"+record.Path(), record, skipped); err != nil {
			return err
		}
	}
	return nil
}

func (e *Evaluator) addRecord(place string, record partial.Value, skipped func(error)) error {
	s, err := e.sampleOf(place, record)
	if err == nil {
		if err = e.add(s); !errors.Is(err, sse.ErrNotResponse) {
			return err
		}
	}
	skipped(fmt.Errorf("%s: %w", place, err))
	return nil
}

// sampleOf reads a record, which may also be a provider's whole response.
func (e *Evaluator) sampleOf(place string, record partial.Value) (s sample, err error) {
	s.name = place
	if id := record.Member("id"); given(id) {
		s.name += " (" + textOf(id) + ")"
	}
	if s.expected, err = expectedIn(record); err != nil {
		return s, err
	}
	switch text, body := record.Member("text"), record.Member("response"); {
	case text.Kind() == partial.String:
		finish := sse.Finish(cmp.Or(textOf(record.Member("finish")), textOf(record.Member("finish_reason")), "stop"))
		s.source = stream.FromDeltas(stream.Delta{Text: text.Text(), Finish: &finish})
	case sse.IsResponse(record.AppendJSON(nil)):
		s.source = sse.FromReader(strings.NewReader(record.String()), e.Wire...)
	case given(body):
		s.source = sse.FromReader(strings.NewReader(textOf(body)), e.Wire...)
	default:
		return s, errors.New(`the record needs "text", a string with the model's output, or "response", a provider's body`)
	}
	return s, nil
}

// expectedIn returns the documents that a record expects, or nil if it does not say.
func expectedIn(record partial.Value) ([]partial.Value, error) {
	if one := record.Member("expected"); given(one) {
		if one.Kind() == partial.String {
			// Data sets often hold the expected JSON as text.
			if inner, err := partial.Parse[partial.Value](one.Text(), partial.Strict()); err == nil && inner.Kind() > partial.String {
				one = inner
			}
		}
		return []partial.Value{one}, nil
	}
	many := record.Get("/want/docs")
	if !given(many) {
		return nil, nil
	}
	if many.Kind() != partial.Array {
		return nil, errors.New(`"docs" in "want" must be an array of documents`)
	}
	docs := []partial.Value{}
	for _, doc := range many.Elements() {
		docs = append(docs, doc)
	}
	return docs, nil
}

func given(v partial.Value) bool { return v.Kind() > partial.Null }

// textOf returns the content of a string, and the JSON of any other value given.
func textOf(v partial.Value) string {
	if given(v) && v.Kind() != partial.String {
		return v.String()
	}
	return v.Text()
}
