package schema_test

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

func Example() {
	type Ticket struct {
		Priority string `json:"priority" jsonschema:"enum=low,enum=high"`
	}
	s, err := schema.For[Ticket]()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(partial.Parse[Ticket](`{"priority": "high"}`, partial.Validate(s)))
	_, err = partial.Parse[Ticket](`{}`, partial.Validate(s))
	fmt.Println(err)
	// Output:
	// {high} <nil>
	// invalid JSON in /priority: is required, but missing
}

func ExampleCompile() {
	s, err := schema.Compile([]byte(`{"properties": {"priority": {"enum": ["low", "high"]}}}`))
	if err != nil {
		log.Fatal(err)
	}
	p := partial.NewParser(partial.Validate(s))
	for _, token := range []string{`{"prior`, `ity": "`, `ur`, `gent", "summary": "The`} {
		_, _ = p.WriteString(token)
		if p.Err() != nil {
			fmt.Printf("at %q: %v\n", token, p.Err())
			break
		}
	}
	// Output: at "ur": invalid JSON in /priority: must be "low" or "high", not "u…"
}

func ExampleFor() {
	type Item struct {
		Name  string `json:"name"`
		Count int    `json:"count" jsonschema:"minimum=1"`
	}
	s, err := schema.For[[]Item]()
	if err != nil {
		log.Fatal(err)
	}
	text := strings.NewReader(`[{"name": "tea", "count": 2}, {"name": "rice", "count": 0}]`)
	answer := stream.New(stream.FromText(text), partial.Validate(s))
	defer answer.Close()
	for item, err := range stream.Each[Item](answer, "/*") {
		fmt.Println(item, err)
	}
	// Output:
	// {tea 2} <nil>
	// { 0} invalid JSON in /1/count: must be at least 1, not 0
}

func ExampleCoerce() {
	type Order struct {
		Count int      `json:"count"`
		Size  string   `json:"size" jsonschema:"enum=small,enum=large"`
		Tags  []string `json:"tags"`
	}
	s, err := schema.For[Order](schema.Coerce())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(partial.Parse[Order](`{"count": "25", "size": "Large", "tags": "[\"gift\"]"}`, partial.Validate(s)))
	// Output: {25 large [gift]} <nil>
}

func ExampleDefaults() {
	s, err := schema.Compile([]byte(`{"properties": {"unit": {"default": "celsius"}}}`), schema.Defaults())
	if err != nil {
		log.Fatal(err)
	}
	docs, err := partial.Documents(`{"city": "苏州"}`, partial.Validate(s))
	fmt.Println(docs[0].Value, docs[0].Repairs[0].Kind, err)
	// Output: {"city":"苏州","unit":"celsius"} defaulted <nil>
}

func ExampleIgnoreUnknownKeys() {
	type Place struct{ City string }
	s, err := schema.For[Place](schema.IgnoreUnknownKeys())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(partial.Parse[Place](`{"city": "Oslo", "confidence": 0.9}`, partial.Validate(s)))
	// Output: {Oslo} <nil>
}

func ExampleRule() {
	type Stay struct{ Arrive, Leave int }
	s, err := schema.For[Stay](schema.Rule(func(stay Stay) error {
		if stay.Leave <= stay.Arrive {
			return errors.New("the stay must end after it begins")
		}
		return nil
	}))
	if err != nil {
		log.Fatal(err)
	}
	_, err = partial.Parse[Stay](`{"Arrive": 12, "Leave": 9}`, partial.Validate(s))
	fmt.Println(err)
	// Output: invalid JSON in the document: the stay must end after it begins
}

func ExampleErrorReply() {
	type Booking struct {
		Date string `json:"date"`
	}
	type Unable struct {
		Error string   `json:"error"`
		Need  []string `json:"need"`
	}
	s, err := schema.For[Booking](schema.ErrorReply[Unable]())
	if err != nil {
		log.Fatal(err)
	}
	_, err = partial.Parse[Booking](`{"error": "no date was given", "need": ["date"]}`, partial.Validate(s))
	if unable, ok := errors.AsType[*schema.ReplyError[Unable]](err); ok {
		fmt.Println("ask the user for", unable.Reply.Need)
	}
	// Output: ask the user for [date]
}

func ExampleResource() {
	s, err := schema.Compile([]byte(`{"items": {"$ref": "city.json"}}`), schema.Resource("city.json", []byte(`{"type": "string"}`)))
	if err != nil {
		log.Fatal(err)
	}
	_, err = partial.Parse[partial.Value](`["Oslo", 7]`, partial.Validate(s))
	fmt.Println(err)
	// Output: invalid JSON in /1: must be a string, not a number
}

func ExampleSchema_Check() {
	s, err := schema.Compile([]byte(`{"properties": {"age": {"type": "integer"}}, "required": ["name"]}`))
	if err != nil {
		log.Fatal(err)
	}
	value, _ := partial.Parse[partial.Value](`{"age": 2.5}`)
	fmt.Println(s.Check(value))
	// Output: invalid JSON in /age: must be an integer, not 2.5; /name: is required, but missing
}

func ExampleSchema_Instructions() {
	type Answer struct {
		City string `json:"city"`
	}
	s, err := schema.For[Answer]()
	if err != nil {
		log.Fatal(err)
	}
	text, err := s.Instructions(schema.Prompt{Pairs: []schema.Pair{{Input: "Norway", Output: `{"city": "Oslo"}`}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output:
	// Answer with one JSON document. Write nothing else: no explanation, no comments and no Markdown fence.
	//
	// It must be valid under this JSON Schema:
	// {"properties":{"city":{"type":"string"}},"additionalProperties":false,"type":"object","required":["city"]}
	//
	// Write the data, not the schema, and put the keys in the order of its properties.
	//
	// For the input "Norway", the answer is:
	// {"city":"Oslo"}
}

func ExampleSchema_Request() {
	s, err := schema.Compile([]byte(`{"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}`))
	if err != nil {
		log.Fatal(err)
	}
	fields, err := s.Request(schema.Anthropic)
	if err != nil {
		log.Fatal(err)
	}
	for name, value := range fields {
		fmt.Printf("%s: %s\n", name, value)
	}
	// Output: output_config: {"format":{"type":"json_schema","schema":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false}}}
}
