package relay_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/stream"
)

func TestOneAnswerAndOneVerdict(t *testing.T) {
	var (
		withFormat = []stream.Delta{text(`{"id":1}`), text("\nThe format was:\n"), text(`{"id":`), text(`"number"}`), stop}
		retracted  = stream.Delta{Call: &stream.Call{Retracted: true}}
		first      = []stream.Option{partial.First()}
		last       = []stream.Option{partial.Last()}
	)
	for name, test := range map[string]struct {
		deltas  []stream.Delta
		reading []stream.Option
		opts    []relay.Option
		want    string // the page's one document, and the outcome
	}{
		"two that differ":         {deltas: withFormat, want: `{"id":1} invalid`},
		"the first of them":       {deltas: withFormat, reading: first, want: `{"id":1} complete`},
		"the last of them":        {deltas: withFormat, reading: last, want: `{"id":"number"} complete`},
		"a repeat":                {deltas: []stream.Delta{text(`{"id":1}`), text("\n{\"id\": 1}"), stop}, want: `{"id":1} complete`},
		"a template, then last":   {[]stream.Delta{text("{\"id\":\"number\"}\n"), text(`{"id":1}`), stop}, last, rules(relay.Only[item]()), `{"id":1} complete`},
		"a list beside a type":    {[]stream.Delta{text("Sources:\n[\"a\", \"b\"]\n"), text(`{"id":1}`), stop}, nil, rules(relay.Only[item]()), `{"id":1} complete`},
		"a misfit":                {[]stream.Delta{text(`{"id":[1]}`), stop}, nil, rules(relay.Only[item]()), `{} invalid`},
		"a failed replacement":    {[]stream.Delta{text(`{"a":{"id":0}}`), stop}, nil, rules(relay.Replace("/a", lookUp)), `{} failed`},
		"a text and a call":       {deltas: []stream.Delta{text(`{"id":1}`), call(0, "answer", `{"id":2}`), stop}, want: `{"id":1} invalid`},
		"the later of those":      {deltas: []stream.Delta{text(`{"id":1}`), call(0, "answer", `{"id":2}`), stop}, reading: last, want: `{"id":2} complete`},
		"the later taken back":    {deltas: []stream.Delta{text(`{"id":1}`), call(0, "answer", `{"id":2}`), retracted, stop}, reading: last, want: `{"id":1} complete`},
		"a placeholder":           {deltas: []stream.Delta{call(0, "answer", `{}`), call(0, "", `{"id":1}`), stop}, reading: last, want: `{"id":1} complete`},
		"a piece of a broken one": {[]stream.Delta{text(`{[1],"items":[{"cost":"number"}]}`), stop}, nil, rules(relay.Hide("/items/*/cost")), `null malformed`},
		"a quotation before it":   {[]stream.Delta{text("For \"tea\":\n"), text(`{"id":1}`), stop}, nil, rules(relay.Prose(), relay.Hide("/cost")), `{"id":1} complete`},
		"a broken one as words":   {[]stream.Delta{text(`{]"id":1}`), stop}, nil, rules(relay.Prose(), relay.Only[item]()), `null no_json`},
	} {
		for protocol := range protocols {
			t.Run(name+"/"+protocol, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					var observed partial.Outcome
					var final relay.Final
					observe := stream.Observe(func(r *stream.Result) { observed = r.Outcome })
					save := relay.OnEnd(func(_ context.Context, f relay.Final) error {
						final = f
						return nil
					})
					model := reading(stream.FromDeltas(test.deltas...), append(test.reading, observe)...)
					c := through(protocol, model, withTools(append(test.opts, save, relay.Interval(0))...)...)
					check(t, test.want, fmt.Sprint(final.Shown, final.Result.Outcome))
					check(t, []partial.Outcome{observed, observed}, []partial.Outcome{final.Result.Outcome, partial.OutcomeOf(<-c.done)})
					switch {
					case protocol == "ServeObject" && observed == partial.Complete:
						check(t, final.Shown.String(), c.body())
					case protocol == "Serve" && final.Shown.Kind() != 0:
						lines := summary(t, c.data()...)
						check(t, 2, len(lines))
						check(t, test.want, strings.Fields(lines[0])[0]+" "+lines[1])
					}
					if !strings.Contains(test.want, "number") && strings.Contains(c.body(), "number") {
						t.Errorf("the placeholder was sent: %s", c.body())
					}
				})
			})
		}
	}
}

func TestACallStandsInForAWithdrawnDraft(t *testing.T) {
	c := serve(saying(text(`{"id":1}`), call(0, "answer", `{"id":2}`), text(`</think>`), stop), withTools(relay.Interval(0))...)
	check(t, []string{`{"id":2} complete`, "complete"}, summary(t, c.finished().data()...))
}

func TestAMisfitIsAskedForAgain(t *testing.T) {
	replies := []string{`{"id":"one"}`, `{"id":1}`}
	c := serve(func(ctx context.Context) (*stream.Stream, error) {
		return retry.New(ctx, func(_ context.Context, req retry.Request) (stream.Source, error) {
			return stream.FromDeltas(text(replies[min(req.Attempt, 2)-1]), stop), nil
		}), nil
	}, relay.Only[item]())
	check(t, []string{`{"id":1} complete`, "complete"}, summary(t, c.finished().data()...))
}

func TestALargeIntegerGoesOutAsAString(t *testing.T) {
	const (
		numbers = `[9007199254740992,9007199254740993,-1234567890123456789,1234567890123456789.5,1e30,"x\" 1234567890123456789"]`
		want    = `[9007199254740992,"9007199254740993","-1234567890123456789",1234567890123456789.5,1e30,"x\" 1234567890123456789"]`
	)
	for _, delta := range []stream.Delta{text(`{"n":` + numbers + `}`), call(0, "f", `{"n":`+numbers+`}`)} {
		var hub relay.Hub
		id := start(t, &hub, saying(delta, stop), relay.Tool("f"))
		sent := map[string]string{"a subscriber": subscribe(&hub, id, "").finished().body()}
		sent["a snapshot"] = subscribe(&hub, id, "").finished().body()
		for protocol := range protocols {
			if protocol != "ServeObject" || delta.Call == nil {
				sent[protocol] = through(protocol, saying(delta, stop), relay.Tool("f")).body()
			}
		}
		unescape := strings.NewReplacer(`\`, "") // Some protocols put the JSON of a call into a string.
		for protocol, body := range sent {
			body = unescape.Replace(body)
			if !strings.Contains(body, unescape.Replace(want)) || strings.Contains(body, ",9007199254740993") {
				t.Errorf("%s has %s", protocol, body)
			}
		}
	}
}

// An endlessSource repeats one delta after its first, until it has given far too many.
type endlessSource struct {
	first, again stream.Delta
	given        int
}

func (s *endlessSource) Next() (stream.Delta, error) {
	s.given++
	switch s.given {
	case 1:
		return s.first, nil
	case 10_000:
		return stream.Delta{}, io.EOF
	}
	return s.again, nil
}

func (*endlessSource) Close() error { return nil }

func TestEndlessTextMeetsALimit(t *testing.T) {
	words := text("and so on, and so forth ")
	for name, test := range map[string]struct {
		protocol     string
		first, again stream.Delta
		option       relay.Option
	}{
		"prose":                   {"ServeAGUI", words, words, relay.Prose()},
		"prose that is sent":      {"ServeChat", words, words, relay.Prose()},
		"a line after a document": {"ServeChat", text("{} "), words, relay.Hide("/a")},
		"a quotation":             {"Serve", text(`He said "`), words, relay.Hide("/a")},
		"reasoning":               {"ServeChat", text("<think>"), words, relay.Reasoning()},
		"documents":               {"ServeAGUI", text("{}\n"), text("{}\n"), relay.ManyDocuments()},
	} {
		t.Run(name, func(t *testing.T) {
			model := reading(&endlessSource{first: test.first, again: test.again}, stream.MaxText(10_000))
			limit, _ := errors.AsType[*partial.LimitError](<-through(test.protocol, model, relay.Prose(), test.option).done)
			check(t, true, limit != nil && limit.Limit == stream.LimitText)
		})
	}
}

func TestAnErrorsTextQuotesNothingConcealed(t *testing.T) {
	for name, test := range map[string]struct {
		model func() relay.Model
		rule  relay.Option
	}{
		"a provider's error with the output in it": {func() relay.Model {
			return func(context.Context) (*stream.Stream, error) { return nil, errors.New(`bad output: {"cost":"secret"}`) }
		}, relay.Hide("/cost")},
		"a call that is not sent": {func() relay.Model { return saying(call(0, "query", `{"secret":`), length) }, relay.Tool("f")},
	} {
		for protocol := range protocols {
			if body := through(protocol, test.model(), test.rule, relay.ErrorText()).body(); strings.Contains(body, "secret") {
				t.Errorf("%s: %s sent %s", name, protocol, body)
			}
		}
	}
}

func TestEveryoneSeesAStop(t *testing.T) {
	for protocol, want := range map[string]string{
		"Serve":     `{"type":"verdict","outcome":"stopped"`,
		"ServeChat": `"finishReason":"other","messageMetadata":{"verdict":{"outcome":"stopped"`,
		"ServeAGUI": `{"type":"RUN_FINISHED","threadId":"t","runId":"r","outcome":{"type":"cancelled"}}`,
	} {
		synctest.Test(t, func(t *testing.T) {
			var finals []string
			var observed partial.Outcome
			ctx, cancel := context.WithCancelCause(t.Context())
			tokens := make(chan string)
			model := reading(stream.FromChan(tokens), stream.Observe(func(r *stream.Result) { observed = r.Outcome }))
			c := connect("", func(w http.ResponseWriter, r *http.Request) error {
				return protocols[protocol](w, r.WithContext(ctx), model, keepFinals(&finals))
			})
			feed(tokens, `{"a":"x`)
			cancel(relay.ErrStopped)
			check(t, relay.ErrStopped, <-c.done)
			check(t, partial.Stopped, observed)
			check(t, []string{`{"a":"x"} {"a":"x"} "" stopped`}, finals)
			if !strings.Contains(c.body(), want) {
				t.Errorf("%s sent %s", protocol, c.body())
			}
		})
	}
}
