package partial_test

import (
	"fmt"

	"github.com/jsondrip/jsondrip/partial"
)

func Example() {
	for _, text := range []string{`Sure! {city: 'Oslo',}`, `{"city": "Os`, `I do not know.`} {
		place, err := partial.Parse[map[string]string](text)
		if err != nil {
			fmt.Println(partial.OutcomeOf(err))
			continue
		}
		fmt.Println(place["city"])
	}
	// Output:
	// Oslo
	// truncated
	// no_json
}

func ExampleParser() {
	p := partial.NewParser()
	for _, token := range []string{`{"to": "L`, `in", "amount": 25`, `00}`} {
		fmt.Fprint(p, token)
		fmt.Println(p.Snapshot(), p.Snapshot().State("/amount"))
	}
	fmt.Println(p.Close())
	// Output:
	// {"to":"L"} absent
	// {"to":"Lin"} absent
	// {"to":"Lin","amount":2500} closed
	// <nil>
}

func ExampleParser_Cursor() {
	p := partial.NewParser()
	cursor := p.Cursor()
	fmt.Fprint(p, `{"tags": ["a", "b`)
	for event, ok := cursor.Next(); ok; event, ok = cursor.Next() {
		if event.Kind == partial.ValueClosed {
			fmt.Println(event.Value.Path(), event.Value)
		}
	}
	// Output: /tags/0 "a"
}

func ExampleParse() {
	type Ticket struct {
		Queue  string
		Urgent bool
	}
	fmt.Println(partial.Parse[Ticket]("Sure!\n```json\n{queue：'billing', urgent: True,}\n```"))
	fmt.Println(partial.Parse[Ticket](`{"queue": "bill`))
	// Output:
	// {billing true} <nil>
	// { false} output cut by the end of the text inside /queue, after 15 bytes
}

func ExampleParseAll() {
	type Row struct{ N int }
	fmt.Println(partial.ParseAll[Row](`{"n": 1} {"n": "two"} {"n": 3}`))
	// Output: [{1} {3}] invalid JSON in /n: expected an integer, found a string
}

func ExampleDocuments() {
	docs, _ := partial.Documents(`It is {"n": 1,}.`)
	fmt.Println(docs[0].Value, docs[0].Origin, docs[0].Repairs)
	// Output: {"n":1} inline [{trailing_comma 13}]
}

func ExampleDecode() {
	p := partial.NewParser()
	fmt.Fprint(p, `{"steps": ["Boil", "Fr`)
	fmt.Println(partial.Decode[[]string](p.Snapshot().Get("/steps")))
	// Output: [Boil Fr] <nil>
}

func ExampleDecoder() {
	var reply struct{ Text string }
	p, decoder := partial.NewParser(), partial.NewDecoder(&reply)
	for _, token := range []string{`{"text": "Hel`, `lo"}`} {
		fmt.Fprint(p, token)
		err := decoder.Update(p.Snapshot())
		fmt.Println(reply.Text, err)
	}
	// Output:
	// Hel <nil>
	// Hello <nil>
}

func ExampleValue() {
	p := partial.NewParser()
	fmt.Fprint(p, `{"rows": [{"n": 1.50}, {"t": "gro`)
	snapshot := p.Snapshot()
	fmt.Fprint(p, `wing"}]}`) // It does not change the snapshot.

	fmt.Println(snapshot.Get("/rows/0/n").Number(), snapshot.Get("/rows/1/t").Text())
	for _, row := range snapshot.Get("/rows").Elements() {
		fmt.Println(row.Path(), row, row.State(""))
	}
	// Output:
	// 1.50 gro
	// /rows/0 {"n":1.50} closed
	// /rows/1 {"t":"gro"} open
}

func ExampleOutcomeOf() {
	for _, text := range []string{`{"n": 2}`, `{"n": 2`, `{"n": "two"}`, `{"n": }`, `I cannot count.`} {
		_, err := partial.Parse[struct{ N int }](text)
		fmt.Println(partial.OutcomeOf(err))
	}
	// Output:
	// complete
	// truncated
	// invalid
	// malformed
	// no_json
}

func ExamplePattern() {
	names, _ := partial.ParsePattern("/cities/*/name")
	p := partial.NewParser()
	cursor := p.Cursor()
	fmt.Fprint(p, `{"name": "Tour", "cities": [{"name": "苏州"}, {"name": "Li`)
	for event, ok := cursor.Next(); ok; event, ok = cursor.Next() {
		if event.Kind == partial.ValueClosed && names.Match(event.Value) {
			fmt.Println(event.Value)
		}
	}
	// Output: "苏州"
}

func ExampleValue_Since() {
	p := partial.NewParser()
	fmt.Fprint(p, `{"reply": "On`)
	shown := p.Snapshot()
	fmt.Fprint(p, ` it.", "done": true,`)
	for event := range p.Snapshot().Since(shown) {
		fmt.Printf("%s %s %q\n", event.Kind, event.Value.Path(), event.Text)
	}
	// Output:
	// string_grew /reply " it."
	// value_closed /reply ""
	// value_closed /done ""
}
