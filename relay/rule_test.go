package relay_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/internal/page"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

type (
	card struct {
		Title  string          `json:"title"`
		Cost   int             `json:"-"`
		When   time.Time       `json:"when"`
		Items  []*item         `json:"items"`
		ByName map[string]item `json:"by_name"`
		Extra  any             `json:"extra"`
		Blocks []block         `json:"blocks"`
	}
	item struct {
		ID int `json:"id"`
	}
	block     any
	paragraph struct {
		Text string `json:"text"`
	}
	picture struct {
		URL string `json:"url"`
	}
)

func init() {
	partial.RegisterUnion[block]("type", map[string]block{"paragraph": paragraph{}, "picture": &picture{}})
}

var errNoRow = errors.New("no such row")

func lookUp(_ context.Context, in item) (map[string]any, error) {
	if in.ID == 0 {
		return nil, errNoRow
	}
	return map[string]any{"name": fmt.Sprint("row ", in.ID), "cost": 3}, nil
}

func mask(context.Context, partial.Value) (string, error) { return "***", nil }

func rules(rules ...relay.Option) []relay.Option { return rules }

func TestRules(t *testing.T) {
	for name, test := range map[string]struct {
		rules  []relay.Option
		answer string
		want   string // the document as the page has it, the outcome, and after "at" the verdict's path
	}{
		"hide":                               {rules(relay.Hide("/a", "/b/*/c")), `{"a":{"x":1},"b":[{"c":1,"d":2},3],"c":4}`, `{"b":[{"d":2},3],"c":4} complete`},
		"hide an element":                    {rules(relay.Hide("/0", "/2/0")), `["a","b",["c","d"]]`, `["b",["d"]] complete`},
		"hide in a list written as a string": {rules(relay.Hide("/b/*/c")), `{"b":"[{\"c\":1}]","d":"c"}`, `{"d":"c"} complete`},
		"hide the root":                      {rules(relay.Hide("")), `{"a":1}`, `null complete`},

		"only": {
			rules(relay.Only[card]()),
			`{"title":"t","cost":1,"when":"2026-01-01T00:00:00Z","items":[{"id":1,"x":2},null],"by_name":{"k":{"id":3,"y":4}},"extra":{"z":[5]},"note":"n"}`,
			`{"by_name":{"k":{"id":3}},"extra":{"z":[5]},"items":[{"id":1},null],"title":"t","when":"2026-01-01T00:00:00Z"} complete`,
		},
		"only, and an object for a number":             {rules(relay.Only[card]()), `{"items":[{"id":{"value":1}}]}`, `{"items":[{}]} invalid at "/items/0/id"`},
		"only, and a fraction":                         {rules(relay.Only[card]()), `{"items":[{"id":1.5}]}`, `{"items":[{"id":1.5}]} invalid at "/items/0/id"`},
		"only, and a list in a string":                 {rules(relay.Only[card]()), `{"items":"[{\"cost\":1}]"}`, `{} invalid at "/items"`},
		"only, and a list left out":                    {rules(relay.Only[card]()), `{"items":{"id":1}}`, `{} invalid at "/items"`},
		"only, and a string for a time":                {rules(relay.Only[card]()), `{"when":"{\"cost\":1}"}`, `{} invalid at "/when"`},
		"only, and another case":                       {rules(relay.Only[card]()), `{"Items":[{"ID":1}],"TITLE":"t`, `{"items":[{"id":1}],"title":"t"} truncated at "/title"`},
		"only, and an unknown case of a union":         {rules(relay.Only[card]()), `{"blocks":[{"type":"other","text":"t"}]}`, `{"blocks":[{}]} invalid at "/blocks/0"`},
		"only, and a replaced value that does not fit": {rules(relay.Only[card](), relay.Replace("/title", lookUp)), `{"title":{"id":7}}`, `{"title":{"cost":3,"name":"row 7"}} complete`},
		"only, and another root":                       {rules(relay.Only[*card]()), `[{"title":"t"}]`, `null invalid at ""`},
		"only, and none of its keys":                   {rules(relay.Only[card]()), `{"error":"I cannot"}`, `{} invalid at ""`},
		"only, held, and none of its keys":             {rules(relay.Only[card](), relay.Hold("")), `{"error":{}}`, `null invalid at ""`},
		"only, and no keys":                            {rules(relay.Only[card]()), `{}`, `{} complete`},
		"only nothing":                                 {rules(relay.Only[struct{}]()), `{"a":1}`, `{} complete`},
		"only, and unions": {
			rules(relay.Only[card]()),
			`{"blocks":[{"url":"u","text":"t","type":"picture"},{"type":"paragraph","url":"u","text":"t"}]}`,
			`{"blocks":[{"type":"picture","url":"u"},{"text":"t","type":"paragraph"}]} complete`,
		},
		"only, and a held union": {
			rules(relay.Only[card](), relay.Hold("/blocks/*")), `{"blocks":[{"url":"u","text":"t","type":"picture"}]}`,
			`{"blocks":[{"type":"picture","url":"u"}]} complete`,
		},

		"hold":                                 {rules(relay.Hold("/*")), `{"a":"whole","url":"https://example.c`, `{"a":"whole"} truncated at "/url"`},
		"hold in a list that was not expected": {rules(relay.Hold("/url")), `[{"URL":"https://exam`, `[{}] truncated at "/0/URL"`},
		"hide inside a hold":                   {rules(relay.Hold("/a"), relay.Hide("/a/b")), `{"a":{"b":1,"c":2}}`, `{"a":{"c":2}} complete`},

		"replace": {
			rules(relay.Replace("/items/*", lookUp), relay.Hide("/items/*/cost"), relay.Only[card]()), `{"items":[{"id":7},{"id":8`,
			`{"items":[{"name":"row 7"}]} truncated at "/items/1"`,
		},
		"replace in a list of one, left bare": {rules(relay.Replace("/items/*/id", mask)), `{"items":{"id":"secret","name":"tea"}}`, `{"items":{"id":"***","name":"tea"}} complete`},
		"replace the root":                    {rules(relay.Replace("", lookUp)), `{"id":7}`, `{"cost":3,"name":"row 7"} complete`},
		"replace fails":                       {rules(relay.Replace("/*", lookUp)), `[{"id":7},{"id":0},{"id":8}]`, `[{"cost":3,"name":"row 7"}] failed`},
		"replace fails in a hold":             {rules(relay.Hold("/a"), relay.Replace("/a/*", lookUp)), `{"a":[{"id":7},{"id":0}]}`, `{} failed`},
		"replace does not fit":                {rules(relay.Replace("/a", lookUp)), `{"a":{"id":"seven"}}`, `{} invalid at "/a"`},
		"replace fails in a draft":            {rules(relay.Replace("", lookUp)), `{"id":0}</think>{"id":7}`, `{"cost":3,"name":"row 7"} complete`},

		"a list around a map":            {rules(relay.Hide("/b/*/c")), `{"b":[{"tea":{"c":1}}]}`, `{"b":[{"tea":{}}]} invalid at "/b/0/tea/c"`},
		"a list around a map, held":      {rules(relay.Hold("/b/*/c")), `{"b":[{"tea":{"c":"ht`, `{"b":[{"tea":{}}]} truncated at "/b/0/tea/c"`},
		"an element is no map":           {rules(relay.Hide("/b/*/c")), `{"b":[{"a":"x","d":{"c":1},"c":2}]}`, `{"b":[{"a":"x","d":{"c":1}}]} complete`},
		"a brace too few":                {rules(relay.Hide("/c")), `{"a":{"b":1,"c":2}`, `{"a":{"b":1}} truncated at ""`},
		"a brace too many":               {rules(relay.Hide("/a/c")), `{"a":{"b":1},"c":2}}`, `{"a":{"b":1}} malformed`},
		"the same key one object down":   {rules(relay.Hide("/c")), `{"a":{"b":1,"c":2},"c":3,"d":4}`, `{"a":{"b":1,"c":2},"d":4} complete`},
		"an object around the answer":    {rules(relay.Hide("/b/*/c")), `{"ok":true,"data":{"b":[{"c":1}]}}`, `{"data":{"b":[{}]},"ok":true} invalid at "/data"`},
		"a list around a map of strings": {rules(relay.Hide("/b/*/c"), relay.Hold("/b/*")), `{"b":[{"tea":" {\"c\":1}"}]}`, `{"b":[]} invalid at "/b/0"`},
		"a space in a key":               {rules(relay.Hide("/c")), `{"a":1,"c ":2}`, `{"a":1} complete`},
		"the same key one object up":     {rules(relay.Hide("/a/c")), `{"a":{"c":1},"c":2}`, `{"a":{},"c":2} complete`},

		"escaped quotes are no slip": {rules(relay.Hide("/note")), `{"a":"if x == \"y\": stop"}`, `{"a":"if x == \"y\": stop"} complete`},
		"a cut in a hidden value":    {rules(relay.Hide("/a/note")), `{"a":{"note":{"x":"y`, `{"a":{}} truncated at "/a"`},
		"a cut after a hidden one":   {rules(relay.Hide("/0")), `["a","b`, `["b"] truncated at "/0"`},
		"a fault in an unknown key":  {rules(relay.Only[card]()), `{"title":"t","note":1,"note":2}`, `{"title":"t"} malformed at ""`},
	} {
		for _, size := range []int{1, len(test.answer)} {
			t.Run(fmt.Sprint(name, "/", size), func(t *testing.T) {
				c := serve(saying(append(inPieces(test.answer, size), stop)...), append(test.rules, relay.Interval(0))...).finished()
				view := viewOf(t, c.data()...)
				check(t, 1, len(view.Documents))
				value, _ := json.Marshal(view.Documents[0].Value)
				got := fmt.Sprintf("%s %s", value, view.Verdict.Outcome)
				if last := c.data()[len(c.data())-1]; strings.Contains(last, `"path"`) {
					got += fmt.Sprintf(" at %q", view.Verdict.Path)
				}
				check(t, test.want, got)
				check(t, view.Verdict, view.Documents[0].Verdict)
				check(t, view.Verdict.Outcome, partial.OutcomeOf(<-c.done).String())
			})
		}
	}
}

func TestAToolHasRulesOfItsOwn(t *testing.T) {
	const all = `{"id":1,"title":"t","extra":2}`
	c := serve(
		saying(text(all), call(0, "f", all), call(1, "g", all), stop),
		relay.Tool("f", relay.Only[item]()), relay.Tool("g"), relay.Only[card](), relay.Hide("/extra"),
	)
	check(t, []string{`{"title":"t"} complete`, `f {"id":1} complete`, `g {"title":"t"} complete`, "complete"}, summary(t, c.finished().data()...))
}

func TestNothingOfAToolThatIsNotNamedIsSent(t *testing.T) {
	for protocol := range protocols {
		c := through(protocol, saying(text(`{"a":1}`), call(0, "secret_tool", `{"secret_key":"secret val`), length), relay.Tool("f"))
		check(t, partial.Truncated, partial.OutcomeOf(<-c.done))
		if strings.Contains(c.body(), "secret") {
			t.Errorf("%s sent %s", protocol, c.body())
		}
	}
}

func TestAVerdictQuotesNothingHidden(t *testing.T) {
	strict, err := schema.Compile([]byte(`{"properties":{"secret_key":{"enum":["a"]}},"required":["secret_key"]}`))
	check(t, nil, err)
	for _, answer := range []string{`{"secret_key":"secret"}`, `{"a":1}`} {
		for protocol := range protocols {
			model := reading(stream.FromDeltas(text(answer), stop), partial.Validate(strict))
			c := through(protocol, model, relay.Hide("/secret_key"), relay.ErrorText())
			check(t, partial.Invalid, partial.OutcomeOf(<-c.done))
			if strings.Contains(c.body(), "secret") {
				t.Errorf("%s sent %s", protocol, c.body())
			}
		}
	}
}

func TestAMistakeInTheRulesCallsNoModel(t *testing.T) {
	for want, opts := range map[string][]relay.Option{
		"must start with a slash": {relay.Hide("cost")},
		"has a bare ~":            {relay.Tool("f", relay.Hold("/a~"))},
		"relay.RawText would":     {relay.RawText(), relay.Only[card]()},
	} {
		_, startErr := new(relay.Hub).Start(t.Context(), nil, opts...)
		c := serve(nil, opts...).finished()
		for _, err := range []error{startErr, <-c.done} {
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("the error is %v, want one with %q", err, want)
			}
		}
		check(t, "failed", viewOf(t, c.data()...).Verdict.Outcome)
	}
}

func TestASlowReplaceKeepsTheGenerationAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub relay.Hub
		id := start(t, &hub, saying(text(`{"a":1}`), stop), relay.Replace("/a", func(context.Context, int) (string, error) {
			time.Sleep(time.Minute)
			return "late", nil
		}))
		check(t, []string{`{"a":"late"} complete`, "complete"}, summary(t, subscribe(&hub, id, "").finished().data()...))
	})
}

func TestAQuestionIsNotAskedAgain(t *testing.T) {
	replies := []string{"Here:\n{\"a\":oops}", "Which city?"}
	c := serve(func(ctx context.Context) (*stream.Stream, error) {
		return retry.New(ctx, func(_ context.Context, req retry.Request) (stream.Source, error) {
			return stream.FromDeltas(text(replies[min(req.Attempt, 2)-1]), stop), nil
		}), nil
	}, relay.Prose())
	check(t, &page.View{Prose: "Which city?", Restarts: 1, Verdict: page.Verdict{Outcome: "complete"}}, viewOf(t, c.finished().data()...))
}

func TestProse(t *testing.T) {
	for name, test := range map[string]struct{ answer, prose, outcome string }{
		"around a fence":   {"<think>想</think>\n好的:\n```json\n{\"a\":1}\n```\n", "好的:", "complete"},
		"a question":       {"Which city do you mean?", "Which city do you mean?", "complete"},
		"none":             {"\n{\"a\":1}\n\n", "", "complete"},
		"nothing at all":   {" \n", "", "no_json"},
		"it was reasoning": {"Let me think.</think>Done:\n{\"a\":1}", "Done:", "complete"},
		"a broken one":     {"Here:\n{\"a\":oops,\"secret\":{\"b\":1}}", "Here:", "malformed"},
		"closed early":     {"Here:\n{\"a\":1},\"secret\":2}", "Here:", "malformed"},
		"bare keys":        {"Here:\n{approved: no, secret: yes}", "Here:", "no_json"},
		"no root":          {"Here:\n\"a\": 1,\n\"secret\": 2", "Here:", "no_json"},
	} {
		for _, size := range []int{1, len(test.answer)} {
			t.Run(fmt.Sprint(name, "/", size), func(t *testing.T) {
				deltas := append(inPieces(test.answer, size), stop)
				view := viewOf(t, serve(saying(deltas...), relay.Prose(), relay.Interval(0)).finished().data()...)
				check(t, []string{test.prose, test.outcome}, []string{view.Prose, view.Verdict.Outcome})
			})
		}
	}
	unasked := viewOf(t, serve(saying(text("Which city?"), stop)).finished().data()...)
	check(t, &page.View{Verdict: page.Verdict{Outcome: "no_json", Message: "the answer holds no JSON"}}, unasked)
}

func TestAStrayQuoteDoesNotTurnHiddenMembersIntoText(t *testing.T) {
	const answer = `{"title":""Invoice","items":[{"name":"tea","cost":"secret"}],"a":""b"}`
	for _, opts := range [][]relay.Option{{relay.Hide("/items/*/cost")}, {relay.Only[card](), relay.Hold("/title")}} {
		for _, size := range []int{1, len(answer)} {
			c := serve(saying(append(inPieces(answer, size), stop)...), append(opts, relay.Interval(0))...).finished()
			view := viewOf(t, c.data()...)
			shown, _ := json.Marshal(view)
			check(t, false, view.Verdict.Outcome == "complete" || strings.Contains(string(shown), "secret"))
		}
	}
}

func TestTheRestOfABrokenDocumentIsNotProse(t *testing.T) {
	for answer, want := range map[string]string{
		`Here:` + "\n" + `{"note": "use } and "q" : } then secret"}`: "Here:",
		"Here:\n{\"a\": 1, oops ]\n\n\"note\": \"one\n\nsecret\"}":   "Here:",
		`{"note": "use {"x"} as secret", "a": 1}`:                    "",
		`{"note": "x"} secret"}` + "\nBye, \"Ann\".":                 `Bye, "Ann".`,
		`{]"title":"a","note":"secret"}`:                             "",
		"Here, it's {]'note'\n: [\n'secret']}":                       "Here, it's",
		"Say \"tea\" [1], the users': fine.\nBye.":                   "Say \"tea\" [1], the users': fine.\nBye.",
		"{} One.\n{} Two.":                                           "One.\n Two.",
		"{\"note\": oops}</think>Here:\n{} Bye.":                     "Here:\n Bye.",
	} {
		for _, size := range []int{1, len(answer)} {
			c := serve(saying(append(inPieces(answer, size), stop)...), relay.Prose(), relay.Hide("/note"), relay.Interval(0))
			check(t, want, viewOf(t, c.finished().data()...).Prose)
		}
	}
}

// Repairs and recovery decide anew what is a key, a string or prose.
func TestASlipInTheSyntaxLeaksNothing(t *testing.T) {
	const document = "{\n  \"title\": \"abc\",\n  \"items\": [{\"id\": 1}],\n  \"note\": \"secret one\",\n\n  \"more\": {\"note\": [\"secret\"]}\n}"
	for _, frame := range []string{"%s", "Here:\n```json\n%s\n```\nBye.", "It is %s, I think."} {
		for i, mark := range document {
			if !strings.ContainsRune(`{}[]":,`, mark) {
				continue
			}
			for _, slip := range []string{"", string(mark) + string(mark), string(mark) + "oops "} {
				answer := fmt.Sprintf(frame, document[:i]+slip+document[i+1:])
				c := serve(saying(append(inPieces(answer, 3), stop)...), relay.Prose(), relay.Only[card](), relay.Interval(0)).finished()
				view := viewOf(t, c.data()...)
				shown, _ := json.Marshal(view)
				if strings.Contains(string(shown), "secret") || view.Verdict.Outcome == "complete" && len(view.Documents) == 0 {
					t.Errorf("%q gave %s", answer, shown)
				}
			}
		}
	}
}
