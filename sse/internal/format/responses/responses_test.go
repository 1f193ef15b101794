package responses_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

func TestCustomToolInputIsNotParsed(t *testing.T) {
	for status, want := range map[string]partial.Outcome{"completed": partial.Complete, "incomplete": partial.Truncated} {
		for _, input := range []string{"", "if (x) { y() }", "echo [", "{}"} {
			body := `{"object":"response","status":"` + status + `","output":[{"type":"custom_tool_call","name":"run","input":"` + input + `"}]}`
			result := wiretest.Wait(sse.FromReader(strings.NewReader(body)))
			call := result.Parts[0]
			if result.Outcome != want || call.Raw() != input || (call.CheckSafe() == nil) != (status == "completed") {
				t.Errorf("%s %q: %s (%v), safe: %v", status, input, wiretest.Summary(result), result.Err, call.CheckSafe())
			}
			if _, err := stream.Decode[any](call); !errors.Is(err, partial.ErrNoJSON) && !errors.Is(err, partial.ErrTruncated) {
				t.Errorf("%s %q: Decode gave %v", status, input, err)
			}
		}
	}
}

func TestCommentaryAndNamespace(t *testing.T) {
	result := wiretest.Wait(sse.FromReader(strings.NewReader(wiretest.Events(
		wiretest.ItemEvent("output_item.added", 0, `"item":{"type":"message","phase":"commentary"}`), wiretest.ItemEvent("output_text.delta", 0, `"delta":"{\"draft\":1}\n"`),
		wiretest.ItemEvent("output_item.added", 1, `"item":{"type":"message","phase":"final_answer"}`), wiretest.ItemEvent("output_text.delta", 1, `"delta":"{\"a\":1}"`),
		wiretest.ItemEvent("output_item.done", 2, `"item":{"type":"function_call","name":"f","namespace":"crm"}`), `{"type":"response.completed"}`,
	))))
	if docs := result.Parts[0].Documents(); result.Err != nil || len(docs) != 1 || docs[0].Value.String() != `{"a":1}` || result.Parts[1].Namespace != "crm" {
		t.Errorf("%s (%v): documents %v, call %+v", wiretest.Summary(result), result.Err, docs, result.Parts[1].Call)
	}
}

func TestResponses(t *testing.T) {
	event := func(name, members string) string { return `{"type":"response.` + name + `",` + members + `}` }
	end := func(name, members string) string { return event(name, `"response":{`+members+`}`) }
	const (
		message = `{"type":"message","content":[{"type":"output_text","text":"{}"}]}`
		call    = `{"type":"function_call","id":"i","call_id":"c","name":"f","arguments":"{}"}`
		thought = `{"type":"reasoning","summary":[{"text":"hm"}]}`
		output  = `"output":[` + thought + `,` + message + `,{"type":"web_search_call"},` + call + `]`
		all     = "complete/completed | reasoning=hm | text={} | tool(c f)={}"
	)
	var (
		text      = event("output_text.delta", `"output_index":1,"delta":"{}"`)
		added     = event("output_item.added", `"output_index":3,"item":{"type":"function_call","call_id":"c","name":"f"}`)
		completed = end("completed", `"error":null,"output":[]`)
		itemsDone = []string{
			event("output_item.done", `"output_index":0,"item":`+thought), event("output_item.done", `"output_index":1,"item":`+message),
			event("output_item.done", `"output_index":3,"item":`+call), end("completed", output),
		}
	)
	wiretest.CheckReadings(t, "openai-responses", []wiretest.Reading{
		{"repeats are not added", wiretest.Events(
			event("reasoning_text.delta", `"output_index":0,"delta":"hm"`), event("reasoning_summary_text.done", `"output_index":0,"text":"hm"`),
			text, event("output_text.done", `"output_index":1,"text":"{}"`), `{"type":"keepalive"}`, added,
			event("function_call_arguments.delta", `"output_index":3,"item_id":"rotated","delta":"{}"`),
			event("function_call_arguments.done", `"output_index":3,"arguments":"{}"`),
		) + wiretest.Events(itemsDone...), all, ""},
		{"only finished texts", wiretest.Events(
			event("reasoning_text.done", `"output_index":0,"text":"hm"`), event("output_text.done", `"output_index":1,"text":"{"`),
			event("output_text.done", `"output_index":1,"text":"}"`), added, event("function_call_arguments.done", `"output_index":3,"arguments":"{}"`),
		) + wiretest.Events(itemsDone...), all, ""},
		{"only finished items", wiretest.Events(itemsDone...), all, ""},
		{"only the last event", wiretest.Events(end("done", output)), all, ""},
		{"arguments only where the item is added", wiretest.Events(strings.Replace(added, `"name"`, `"arguments":"{ }","name"`, 1), completed), "complete/completed | tool(c f)={ }", ""},
		{"arguments only in the last event", wiretest.Events(added, end("completed", `"output":[`+call+`]`)), "complete/completed | tool(c f)={}", ""},
		{"name only when done", wiretest.Events(event("function_call_arguments.delta", `"output_index":3,"delta":"{}"`), itemsDone[2], completed), "complete/completed | tool(c f)={}", ""},
		{"no output_index", wiretest.Events(
			event("output_item.added", `"item":{"type":"function_call","call_id":"a","name":"f"}`),
			event("output_item.added", `"item":{"type":"function_call","id":"i","call_id":"c","name":"f"}`),
			event("function_call_arguments.delta", `"item_id":"a","delta":"{ }"`), event("function_call_arguments.delta", `"delta":"{}"`),
			event("output_item.done", `"item":`+call), completed,
		), "complete/completed | tool(a f)={ } | tool(c f)={}", ""},
		{"an index is reused", wiretest.Events(
			text, event("output_item.added", `"output_index":1,"item":`+call), event("output_text.done", `"output_index":1,"text":"{}"`), itemsDone[1], end("completed", output),
		), "complete/completed | text={} | tool(c f)={} | reasoning=hm", ""},
		{"the provider's call", wiretest.Events(
			event("output_item.added", `"output_index":0,"item":{"type":"mcp_call","id":"m","name":"ask"}`),
			event("mcp_call_arguments.delta", `"output_index":0,"delta":"{}"`), event("code_interpreter_call_code.delta", `"delta":"{"`), completed,
		), "no_json/completed | server(m ask)={}", ""},
		{"text only in its part", wiretest.Events(event("content_part.done", `"output_index":0,"part":{"type":"output_text","text":"{}"}`), completed), "complete/completed | text={}", ""},
		{"a part repeats its text", wiretest.Events(
			event("output_text.done", `"output_index":0,"text":"{}"`), event("content_part.done", `"output_index":0,"part":{"type":"output_text","text":"{}"}`), completed,
		), "complete/completed | text={}", ""},
		{"built-in tools", wiretest.Events(
			event("output_item.added", `"output_index":0,"item":{"type":"shell_call","call_id":"s","action":{"commands":[]}}`),
			event("output_item.done", `"output_index":0,"item":{"type":"shell_call","call_id":"s","action":{"commands":["ls"]}}`),
			event("output_item.done", `"output_index":1,"item":{"type":"apply_patch_call","call_id":"p","operation":{"path":"a"}}`),
			event("output_item.done", `"output_index":2,"item":{"type":"shell_call","call_id":"h","action":{"a":1},"environment":{"type":"container_reference"}}`),
			event("output_item.done", `"output_index":3,"item":{"type":"custom_tool_call","call_id":"x","name":"x_keyword_search","input":"go"}`), completed,
		), `complete/completed | tool(s shell)={"commands":["ls"]} | tool(p apply_patch)={"path":"a"} | server(h shell)={"a":1} | server(x x_keyword_search)=go`, ""},
		{"Realtime's filter", wiretest.Events(text, end("done", `"status":"incomplete","status_details":{"reason":"content_filter"}`)), "filtered/content_filter | text={}", ""},
		{"Realtime's error", wiretest.Events(text, end("done", `"status":"failed","status_details":{"error":{"code":"c","message":"m"}}`)), "failed | text={}", "(c): m"},
		{"type only in the event field", wiretest.Events(text) + "event: response.completed\ndata: {}\n\n", "complete/completed | text={}", ""},
		{"refusal", wiretest.Events(event("refusal.delta", `"delta":"no"`), event("refusal.done", `"refusal":"no"`), completed), "refused/completed | refusal=no", ""},
		{"token limit", wiretest.Events(text, end("incomplete", `"incomplete_details":{"reason":"max_output_tokens"}`)), "truncated/max_output_tokens | text={}", ""},
		{"incomplete for a clean reason", wiretest.Events(text, end("incomplete", `"incomplete_details":{"reason":"stop"}`)), "truncated/incomplete | text={}", ""},
		{"filter", wiretest.Events(text, end("completed", `"status":"incomplete","incomplete_details":{"reason":"content_filter"}`)), "filtered/content_filter | text={}", ""},
		{
			"a cut call in a completed response",
			wiretest.Events(added, event("output_item.done", `"output_index":3,"item":{"type":"function_call","status":"incomplete","arguments":""}`), completed),
			"truncated/incomplete | tool(c f)=", "",
		},
		{"a gateway's marker is no finish", wiretest.Events(text, "[DONE]"), "truncated | text={}", ""},
		{"failed", wiretest.Events(text, end("failed", `"error":{"code":"server_error","message":"oops"}`)), "failed | text={}", "(server_error): oops"},
		{"cancelled", wiretest.Events(text, end("cancelled", ``)), "failed/cancelled | text={}", ""},
		{"flat error", wiretest.Events(`{"type":"error","code":"c","message":"flat"}`), "failed", "(c): flat"},
		{"nested error", wiretest.Events(`{"type":"error","sequence_number":2,"error":{"code":"c","message":"nested"}}`), "failed", "(c): nested"},
		{
			"not streamed",
			`{"object":"response","status":"completed","error":null,` + output + `,"usage":{"input_tokens":1,"output_tokens":4,"output_tokens_details":{"reasoning_tokens":2}}}`,
			all + " | usage={1 4 2}", "",
		},
		{"not finished", `{"object":"response","status":"in_progress","output":[` + message + `]}`, "truncated | text={}", ""},
	})
}

func TestResponsesJoinsCalls(t *testing.T) {
	call := func(id, name, arguments string) string {
		return fmt.Sprintf(`{"type":"function_call","id":"item_%s","call_id":%[1]q,"name":%q,"arguments":%q}`, id, name, arguments)
	}
	added := func(index int, item string) string {
		return wiretest.ItemEvent("output_item.added", index, `"item":`+item)
	}
	done := func(index int, item string) string {
		return wiretest.ItemEvent("output_item.done", index, `"item":`+item)
	}
	piece := func(index int, text string) string {
		return wiretest.ItemEvent("function_call_arguments.delta", index, fmt.Sprintf(`"item_id":"item_a","delta":%q`, text))
	}
	listed := func(items ...string) string {
		return `{"type":"response.completed","response":{"output":[` + strings.Join(items, ",") + `]}}`
	}
	const x, y = `{"x":1}`, `{"y":2}`
	const one, both = "complete/completed | tool(a f)=" + x, "complete/completed | tool(a f)=" + x + " | tool(b g)=" + y
	startA, startB, a, b := call("a", "f", ""), call("b", "g", ""), call("a", "f", x), call("b", "g", y)
	wiretest.CheckReadings(t, "openai-responses", []wiretest.Reading{
		{"the list completes the deltas", wiretest.Events(added(0, startA), piece(0, `{"x"`), listed(a)), one, ""},
		{"the deltas only held the place", wiretest.Events(added(0, startA), piece(0, `{}`), done(0, a), listed(a)), "complete/completed | tool(a f)={}" + x, ""},
		{"the repeat is encoded anew", wiretest.Events(added(0, startA), piece(0, x), listed(call("a", "f", `{"\u0078": 1}`))), one, ""},
		{"the repeat disagrees", wiretest.Events(added(0, startA), piece(0, y), done(0, a), listed(a)), "invalid/completed | ambiguous(a f)=" + y, ""},
		{"the list disagrees with the finished item", wiretest.Events(done(0, a), listed(call("a", "f", y))), "invalid/completed | ambiguous(a f)=" + x, ""},
		{"the added item disagrees", wiretest.Events(added(0, call("a", "f", y)), piece(0, x), listed(a)), "invalid/completed | ambiguous(a f)=" + x, ""},
		{"an item is added twice", wiretest.Events(added(0, startA), added(0, startA), piece(0, x), listed(a)), one, ""},
		{"a delta comes before its item", wiretest.Events(piece(0, x), added(0, startA), listed(a)), one, ""},
		{"the index drifts", wiretest.Events(added(0, startA), piece(1, x), done(2, a), listed(a)), one, ""},
		{"open calls share an index", wiretest.Events(added(0, startA), added(0, startB), piece(0, x), listed(a, b)), both, ""},
		{"finished calls share an index", wiretest.Events(done(0, a), done(0, b), listed()), both, ""},
		{"the list has another order", wiretest.Events(added(0, startA), added(1, startB), listed(b, a)), both, ""},
		{"the list has a call more", wiretest.Events(done(1, a), listed(b, a)), both, ""},
		{"the list has new ids", wiretest.Events(done(0, a), done(1, b), listed(call("c", "f", x), call("d", "g", y))), both, ""},
		{"added with its arguments, and then a cut", wiretest.Events(added(0, a), added(1, startB)), "truncated | tool(a f)=" + x + " | tool(b g)=", ""},
		{"the provider has run it", wiretest.Events(done(0, a), done(1, `{"type":"function_call_output","call_id":"a"}`), listed()), "no_json/completed | server(a f)=" + x, ""},
		{"the item failed", wiretest.Events(done(0, `{"type":"function_call","name":"f","status":"failed"}`), listed()), "truncated/incomplete | tool( f)=", ""},
		{"only the list has the answer", wiretest.Events(
			added(0, `{"type":"message","phase":"commentary"}`), wiretest.ItemEvent("output_text.delta", 0, `"delta":"So "`),
			listed(`{"type":"message","phase":"commentary","content":[{"text":"So "}]}`, `{"type":"message","content":[{"text":"{}"}]}`),
		), "complete/completed | text=So {}", ""},
	})
}

func TestCallsThatXAIRuns(t *testing.T) {
	response := func(id, name string) string {
		return fmt.Sprintf(`{"object":"response","output":[{"type":"custom_tool_call","call_id":%q,"name":%q,"input":"v"}]}`, id, name)
	}
	wiretest.CheckReadings(t, "openai-responses", []wiretest.Reading{
		{Name: "by its name", Body: response("c", "view_x_video"), Want: "no_json/completed | server(c view_x_video)=v"},
		{Name: "by its id", Body: response("xs_call_1", "new"), Want: "no_json/completed | server(xs_call_1 new)=v"},
		{Name: "the caller's", Body: response("c", "new"), Want: "complete/completed | tool(c new)=v"},
	})
}
