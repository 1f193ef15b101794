package sse_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

func TestCustomToolInputIsNotParsed(t *testing.T) {
	for status, want := range map[string]partial.Outcome{"completed": partial.Complete, "incomplete": partial.Truncated} {
		for _, input := range []string{"", "if (x) { y() }", "echo [", "{}"} {
			body := `{"object":"response","status":"` + status + `","output":[{"type":"custom_tool_call","name":"run","input":"` + input + `"}]}`
			result := wait(sse.FromReader(strings.NewReader(body)))
			call := result.Parts[0]
			if result.Outcome != want || call.Raw() != input || (call.CheckSafe() == nil) != (status == "completed") {
				t.Errorf("%s %q: %s (%v), safe: %v", status, input, summary(result), result.Err, call.CheckSafe())
			}
			if _, err := stream.Decode[any](call); !errors.Is(err, partial.ErrNoJSON) && !errors.Is(err, partial.ErrTruncated) {
				t.Errorf("%s %q: Decode gave %v", status, input, err)
			}
		}
	}
}

func TestCommentaryAndNamespace(t *testing.T) {
	result := wait(sse.FromReader(strings.NewReader(events(
		itemEvent("output_item.added", 0, `"item":{"type":"message","phase":"commentary"}`), itemEvent("output_text.delta", 0, `"delta":"{\"draft\":1}\n"`),
		itemEvent("output_item.added", 1, `"item":{"type":"message","phase":"final_answer"}`), itemEvent("output_text.delta", 1, `"delta":"{\"a\":1}"`),
		itemEvent("output_item.done", 2, `"item":{"type":"function_call","name":"f","namespace":"crm"}`), `{"type":"response.completed"}`,
	))))
	if docs := result.Parts[0].Documents(); result.Err != nil || len(docs) != 1 || docs[0].Value.String() != `{"a":1}` || result.Parts[1].Namespace != "crm" {
		t.Errorf("%s (%v): documents %v, call %+v", summary(result), result.Err, docs, result.Parts[1].Call)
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
	checkReadings(t, "openai-responses", []reading{
		{"repeats are not added", events(
			event("reasoning_text.delta", `"output_index":0,"delta":"hm"`), event("reasoning_summary_text.done", `"output_index":0,"text":"hm"`),
			text, event("output_text.done", `"output_index":1,"text":"{}"`), `{"type":"keepalive"}`, added,
			event("function_call_arguments.delta", `"output_index":3,"item_id":"rotated","delta":"{}"`),
			event("function_call_arguments.done", `"output_index":3,"arguments":"{}"`),
		) + events(itemsDone...), all, ""},
		{"only finished texts", events(
			event("reasoning_text.done", `"output_index":0,"text":"hm"`), event("output_text.done", `"output_index":1,"text":"{"`),
			event("output_text.done", `"output_index":1,"text":"}"`), added, event("function_call_arguments.done", `"output_index":3,"arguments":"{}"`),
		) + events(itemsDone...), all, ""},
		{"only finished items", events(itemsDone...), all, ""},
		{"only the last event", events(end("done", output)), all, ""},
		{"arguments only where the item is added", events(strings.Replace(added, `"name"`, `"arguments":"{ }","name"`, 1), completed), "complete/completed | tool(c f)={ }", ""},
		{"arguments only in the last event", events(added, end("completed", `"output":[`+call+`]`)), "complete/completed | tool(c f)={}", ""},
		{"name only when done", events(event("function_call_arguments.delta", `"output_index":3,"delta":"{}"`), itemsDone[2], completed), "complete/completed | tool(c f)={}", ""},
		{"no output_index", events(
			event("output_item.added", `"item":{"type":"function_call","call_id":"a","name":"f"}`),
			event("output_item.added", `"item":{"type":"function_call","id":"i","call_id":"c","name":"f"}`),
			event("function_call_arguments.delta", `"item_id":"a","delta":"{ }"`), event("function_call_arguments.delta", `"delta":"{}"`),
			event("output_item.done", `"item":`+call), completed,
		), "complete/completed | tool(a f)={ } | tool(c f)={}", ""},
		{"an index is reused", events(
			text, event("output_item.added", `"output_index":1,"item":`+call), event("output_text.done", `"output_index":1,"text":"{}"`), itemsDone[1], end("completed", output),
		), "complete/completed | text={} | tool(c f)={} | reasoning=hm", ""},
		{"the provider's call", events(
			event("output_item.added", `"output_index":0,"item":{"type":"mcp_call","id":"m","name":"ask"}`),
			event("mcp_call_arguments.delta", `"output_index":0,"delta":"{}"`), event("code_interpreter_call_code.delta", `"delta":"{"`), completed,
		), "no_json/completed | server(m ask)={}", ""},
		{"text only in its part", events(event("content_part.done", `"output_index":0,"part":{"type":"output_text","text":"{}"}`), completed), "complete/completed | text={}", ""},
		{"a part repeats its text", events(
			event("output_text.done", `"output_index":0,"text":"{}"`), event("content_part.done", `"output_index":0,"part":{"type":"output_text","text":"{}"}`), completed,
		), "complete/completed | text={}", ""},
		{"built-in tools", events(
			event("output_item.added", `"output_index":0,"item":{"type":"shell_call","call_id":"s","action":{"commands":[]}}`),
			event("output_item.done", `"output_index":0,"item":{"type":"shell_call","call_id":"s","action":{"commands":["ls"]}}`),
			event("output_item.done", `"output_index":1,"item":{"type":"apply_patch_call","call_id":"p","operation":{"path":"a"}}`),
			event("output_item.done", `"output_index":2,"item":{"type":"shell_call","call_id":"h","action":{"a":1},"environment":{"type":"container_reference"}}`),
			event("output_item.done", `"output_index":3,"item":{"type":"custom_tool_call","call_id":"x","name":"x_keyword_search","input":"go"}`), completed,
		), `complete/completed | tool(s shell)={"commands":["ls"]} | tool(p apply_patch)={"path":"a"} | server(h shell)={"a":1} | server(x x_keyword_search)=go`, ""},
		{"Realtime's filter", events(text, end("done", `"status":"incomplete","status_details":{"reason":"content_filter"}`)), "filtered/content_filter | text={}", ""},
		{"Realtime's error", events(text, end("done", `"status":"failed","status_details":{"error":{"code":"c","message":"m"}}`)), "failed | text={}", "(c): m"},
		{"type only in the event field", events(text) + "event: response.completed\ndata: {}\n\n", "complete/completed | text={}", ""},
		{"refusal", events(event("refusal.delta", `"delta":"no"`), event("refusal.done", `"refusal":"no"`), completed), "refused/completed | refusal=no", ""},
		{"token limit", events(text, end("incomplete", `"incomplete_details":{"reason":"max_output_tokens"}`)), "truncated/max_output_tokens | text={}", ""},
		{"incomplete for a clean reason", events(text, end("incomplete", `"incomplete_details":{"reason":"stop"}`)), "truncated/incomplete | text={}", ""},
		{"filter", events(text, end("completed", `"status":"incomplete","incomplete_details":{"reason":"content_filter"}`)), "filtered/content_filter | text={}", ""},
		{
			"a cut call in a completed response",
			events(added, event("output_item.done", `"output_index":3,"item":{"type":"function_call","status":"incomplete","arguments":""}`), completed),
			"truncated/incomplete | tool(c f)=", "",
		},
		{"a gateway's marker is no finish", events(text, "[DONE]"), "truncated | text={}", ""},
		{"failed", events(text, end("failed", `"error":{"code":"server_error","message":"oops"}`)), "failed | text={}", "(server_error): oops"},
		{"cancelled", events(text, end("cancelled", ``)), "failed/cancelled | text={}", ""},
		{"flat error", events(`{"type":"error","code":"c","message":"flat"}`), "failed", "(c): flat"},
		{"nested error", events(`{"type":"error","sequence_number":2,"error":{"code":"c","message":"nested"}}`), "failed", "(c): nested"},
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
	added := func(index int, item string) string { return itemEvent("output_item.added", index, `"item":`+item) }
	done := func(index int, item string) string { return itemEvent("output_item.done", index, `"item":`+item) }
	piece := func(index int, text string) string {
		return itemEvent("function_call_arguments.delta", index, fmt.Sprintf(`"item_id":"item_a","delta":%q`, text))
	}
	listed := func(items ...string) string {
		return `{"type":"response.completed","response":{"output":[` + strings.Join(items, ",") + `]}}`
	}
	const x, y = `{"x":1}`, `{"y":2}`
	const one, both = "complete/completed | tool(a f)=" + x, "complete/completed | tool(a f)=" + x + " | tool(b g)=" + y
	startA, startB, a, b := call("a", "f", ""), call("b", "g", ""), call("a", "f", x), call("b", "g", y)
	checkReadings(t, "openai-responses", []reading{
		{"the list completes the deltas", events(added(0, startA), piece(0, `{"x"`), listed(a)), one, ""},
		{"the deltas only held the place", events(added(0, startA), piece(0, `{}`), done(0, a), listed(a)), "complete/completed | tool(a f)={}" + x, ""},
		{"the repeat is encoded anew", events(added(0, startA), piece(0, x), listed(call("a", "f", `{"\u0078": 1}`))), one, ""},
		{"the repeat disagrees", events(added(0, startA), piece(0, y), done(0, a), listed(a)), "invalid/completed | ambiguous(a f)=" + y, ""},
		{"the list disagrees with the finished item", events(done(0, a), listed(call("a", "f", y))), "invalid/completed | ambiguous(a f)=" + x, ""},
		{"the added item disagrees", events(added(0, call("a", "f", y)), piece(0, x), listed(a)), "invalid/completed | ambiguous(a f)=" + x, ""},
		{"an item is added twice", events(added(0, startA), added(0, startA), piece(0, x), listed(a)), one, ""},
		{"a delta comes before its item", events(piece(0, x), added(0, startA), listed(a)), one, ""},
		{"the index drifts", events(added(0, startA), piece(1, x), done(2, a), listed(a)), one, ""},
		{"open calls share an index", events(added(0, startA), added(0, startB), piece(0, x), listed(a, b)), both, ""},
		{"finished calls share an index", events(done(0, a), done(0, b), listed()), both, ""},
		{"the list has another order", events(added(0, startA), added(1, startB), listed(b, a)), both, ""},
		{"the list has a call more", events(done(1, a), listed(b, a)), both, ""},
		{"the list has new ids", events(done(0, a), done(1, b), listed(call("c", "f", x), call("d", "g", y))), both, ""},
		{"added with its arguments, and then a cut", events(added(0, a), added(1, startB)), "truncated | tool(a f)=" + x + " | tool(b g)=", ""},
		{"the provider has run it", events(done(0, a), done(1, `{"type":"function_call_output","call_id":"a"}`), listed()), "no_json/completed | server(a f)=" + x, ""},
		{"the item failed", events(done(0, `{"type":"function_call","name":"f","status":"failed"}`), listed()), "truncated/incomplete | tool( f)=", ""},
		{"only the list has the answer", events(
			added(0, `{"type":"message","phase":"commentary"}`), itemEvent("output_text.delta", 0, `"delta":"So "`),
			listed(`{"type":"message","phase":"commentary","content":[{"text":"So "}]}`, `{"type":"message","content":[{"text":"{}"}]}`),
		), "complete/completed | text=So {}", ""},
	})
}
