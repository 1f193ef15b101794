package stream_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// The token limit cuts this response. The loop gets the whole cities, and then the error.
func Example() {
	response := streamtest.Response{Text: `{"cities": ["Oslo", "Lima", "Ber`, Ending: streamtest.Length()}

	s := stream.New(response.Source()) // in place of sse.Read(resp)
	defer s.Close()
	for city, err := range stream.Each[string](s, "/cities/*") {
		if err != nil {
			fmt.Println(partial.OutcomeOf(err))
			break
		}
		fmt.Println(city)
	}
	// Output:
	// Oslo
	// Lima
	// truncated
}

// tokens stands in for sse.Read(resp).
func tokens(pieces ...string) stream.Source { return stream.FromSeq(slices.Values(pieces)) }

func ExampleNew() {
	const body = `data: {"choices":[{"delta":{"content":"{\"city\": \"苏"}}]}

data: {"choices":[{"delta":{"content":"州\"}"},"finish_reason":"stop"}]}

data: [DONE]
`
	s := stream.New(sse.FromReader(strings.NewReader(body)))
	defer s.Close()

	fmt.Println(stream.Decode[struct{ City string }](s))
	// Output: {苏州} <nil>
}

func ExampleEach() {
	type Item struct{ Name string }
	s := stream.New(tokens(`{"items": [{"name": "te`, `a"}, {"name"`, `: "rice"}, {"name": "mi`))
	defer s.Close()

	for item, err := range stream.Each[Item](s, "/items/*") {
		if cut, ok := errors.AsType[*partial.TruncatedError](err); ok {
			fmt.Println("cut in", cut.Path)
			break
		}
		fmt.Println(item.Name)
	}
	// Output:
	// tea
	// rice
	// cut in /items/2/name
}

func ExampleInto() {
	s := stream.New(tokens(`{"title": "Fried ri`, `ce", "minutes": 1`, `5, "steps": ["Boil`, `", "Fry"]}`))
	defer s.Close()

	var recipe struct {
		Title   string
		Minutes int
		Steps   []string
	}
	for snap, err := range stream.Into(s, &recipe) {
		fmt.Println(recipe, snap.State("/steps"), err)
	}
	// Output:
	// {Fried ri 0 []} absent <nil>
	// {Fried rice 0 []} absent <nil>
	// {Fried rice 15 [Boil]} open <nil>
	// {Fried rice 15 [Boil Fry]} closed <nil>
}

func ExampleSnapshots() {
	s := stream.New(tokens(`{"amount": 25`, `00, "to": "Li`, `n"}`))
	defer s.Close()

	for snap, err := range stream.Snapshots(s) {
		fmt.Println(snap, err)
	}
	// Output:
	// {} <nil>
	// {"amount":2500,"to":"Li"} <nil>
	// {"amount":2500,"to":"Lin"} <nil>
}

func ExampleText() {
	s := stream.New(tokens(`{"reply": "你`, `好\u`, `ff01"}`))
	defer s.Close()

	for piece, err := range stream.Text(s, "/reply") {
		fmt.Println(piece, err)
	}
	// Output:
	// 你 <nil>
	// 好 <nil>
	// ！ <nil>
}

func ExampleUntil() {
	type Plan struct{ Skill, Why string }
	s := stream.New(tokens(`{"skill": "git", "why": "The`, ` user asked."}`))
	defer s.Close()

	early, err := stream.Until[Plan](s, "/skill")
	fmt.Printf("%+v %v\n", early, err)
	whole, err := stream.Decode[Plan](s)
	fmt.Printf("%+v %v\n", whole, err)
	// Output:
	// {Skill:git Why:} <nil>
	// {Skill:git Why:The user asked.} <nil>
}

func ExampleNext() {
	s := stream.New(tokens(`{"intent": "book"}`, `{"seats": 2}`))
	defer s.Close()

	fmt.Println(stream.Next[struct{ Intent string }](s))
	fmt.Println(stream.Next[struct{ Seats int }](s))
	fmt.Println(stream.End(s))
	// Output:
	// {book} <nil>
	// {2} <nil>
	// <nil>
}

func ExampleRoute() {
	type Intent struct{ Name string }
	type Reply struct{ Text string }
	s := stream.New(tokens(`{"type": "intent", "name": "book"}`, `{"type": "reply", "text": "On`, ` it."}`))
	defer s.Close()

	err := stream.Route(s, "/type",
		stream.On("intent", func(i Intent) error { fmt.Println("start:", i.Name); return nil }),
		stream.Watch("reply", func(r *Reply, _ partial.Value) error { fmt.Println("show:", r.Text); return nil }),
	)
	fmt.Println(err)
	// Output:
	// start: book
	// show: On
	// show: On it.
	// <nil>
}

func ExampleDecode() {
	s := stream.New(stream.FromDeltas(
		stream.Delta{Text: `{"queue": "billing", "priority": 2`},
		stream.Delta{Finish: &stream.Finish{Class: stream.FinishLength, Reason: "length"}},
	))
	defer s.Close()

	_, err := stream.Decode[map[string]any](s)
	fmt.Println(partial.OutcomeOf(err))
	fmt.Println(err)
	// Output:
	// truncated
	// output cut by the token limit inside /priority, after 34 bytes
}

func ExampleStream_SafeCalls() {
	s := stream.New(stream.FromDeltas(
		stream.Delta{Call: &stream.Call{Index: 0, Name: "read"}, Text: `{"path": "a.txt"}`},
		stream.Delta{Call: &stream.Call{Index: 1, Name: "erase"}, Text: `{"paths": ["/tmp`},
		stream.Delta{Finish: &stream.Finish{Class: stream.FinishComplete, Reason: "tool_calls"}},
	))
	defer s.Close()

	calls, err := s.SafeCalls()
	for _, call := range calls {
		fmt.Println("run", call.Name, call.Snapshot())
	}
	fmt.Println(err)
	// Output:
	// run read {"path":"a.txt"}
	// output cut by the end of the text inside /paths/0, after 16 bytes
}

func ExampleStream_Calls() {
	s := stream.New(stream.FromDeltas(
		stream.Delta{Call: &stream.Call{Name: "write"}, Text: `{"path": "a.txt", "text": "He`},
		stream.Delta{Call: &stream.Call{}, Text: `llo"}`},
		stream.Delta{End: true},
	))
	defer s.Close()

	type File struct{ Path, Text string }
	for call, err := range s.Calls() {
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(stream.Until[File](call, "/path"))
		fmt.Println(stream.Decode[File](call))
	}
	// Output:
	// {a.txt } <nil>
	// {a.txt Hello} <nil>
}

func ExampleStream_Events() {
	s := stream.New(tokens(`OK: {"a": ["x`, `y"]}`))
	defer s.Close()

	for event, err := range s.Events() {
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Printf("%s %q %q\n", event.Kind, event.Value.Path(), event.Text)
	}
	// Output:
	// part_opened "" ""
	// prose "" "OK: "
	// document_opened "" ""
	// value_opened "" ""
	// value_opened "/a" ""
	// value_opened "/a/0" ""
	// string_grew "/a/0" "x"
	// received "" "OK: {\"a\": [\"x"
	// string_grew "/a/0" "y"
	// value_closed "/a/0" ""
	// value_closed "/a" ""
	// value_closed "" ""
	// document_closed "" ""
	// received "" "y\"]}"
	// finished "" ""
}

func ExampleStream_Updates() {
	s := stream.New(tokens(`{"a": [1, 2, "x`, `y", 3, 4`, `]}`))
	defer s.Close()

	for event, err := range s.Updates() {
		if err != nil {
			fmt.Println(err)
			break
		}
		if event.Kind == partial.DocumentGrew || event.Kind == partial.DocumentClosed {
			fmt.Println(event.Kind, event.Value)
		}
	}
	// Output:
	// document_grew {"a":[1,2,"x"]}
	// document_grew {"a":[1,2,"xy",3]}
	// document_closed {"a":[1,2,"xy",3,4]}
}

func ExampleStream_Wait() {
	s := stream.New(tokens(`Sure: {"a": 1,`, `}`), stream.Keep())
	defer s.Close()

	result := s.Wait()
	fmt.Println(result.Outcome, result.Repairs)
	fmt.Println(result.Parts[0].Raw())
	// Output:
	// complete map[trailing_comma:1]
	// Sure: {"a": 1,}
}

func ExampleTool() {
	type Order struct {
		Count int `json:"count" jsonschema:"minimum=1"`
	}
	orders, err := schema.For[Order]()
	if err != nil {
		fmt.Println(err)
		return
	}
	s := stream.New(stream.FromDeltas(
		stream.Delta{Kind: stream.ToolPart, Call: &stream.Call{Name: "order"}, Text: `{"count": 0}`},
		stream.Delta{End: true},
	), stream.Tool("order", partial.Validate(orders)))
	defer s.Close()

	fmt.Println(s.SafeCalls())
	// Output: [] invalid JSON in /count: must be at least 1, not 0
}

func ExampleContext() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	pieces := make(chan string, 1)
	pieces <- `{"reply": "Let me` // Nothing more ever comes.
	s := stream.New(stream.FromChan(pieces), stream.Context(ctx))
	defer s.Close()

	for piece, err := range stream.Text(s, "/reply") {
		if err != nil {
			fmt.Println(partial.OutcomeOf(err), errors.Is(err, context.Canceled))
			break
		}
		fmt.Println(piece)
		cancel()
	}
	// Output:
	// Let me
	// stopped true
}
