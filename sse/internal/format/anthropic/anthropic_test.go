package anthropic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

func TestAnthropic(t *testing.T) {
	start := func(index int, block string) string {
		return fmt.Sprintf(`{"type":"content_block_start","index":%d,"content_block":{%s}}`, index, block)
	}
	add := func(index int, delta string) string {
		return fmt.Sprintf(`{"delta":{%s}  ,"index":%d,"type":"content_block_delta"  }`, delta, index)
	}
	input := func(index int, text string) string {
		return add(index, `"type":"input_json_delta","partial_json":"`+text+`"`)
	}
	reason := func(word string) string { return `{"type":"message_delta","delta":{"stop_reason":"` + word + `"}}` }
	const (
		tool = `"type":"tool_use","id":"t","name":"f","input":{}`
		end  = `{"type":"message_stop"}`
	)
	text := add(0, `"type":"text_delta","text":"{}"`)
	wiretest.CheckReadings(t, "anthropic", []wiretest.Reading{
		{"every kind of block", wiretest.Events(
			`{"type":"ping"}`, start(0, `"type":"thinking","thinking":"h"`), add(0, `"type":"thinking_delta","thinking":"m"`),
			add(0, `"type":"signature_delta","signature":"s"`), start(1, `"type":"text","text":"o"`), add(1, `"type":"text_delta","text":"k"`),
			start(2, `"type":"mcp_tool_use","id":"m","name":"g","input":{}`), input(2, "{"), start(3, `"type":"mcp_tool_result","content":[{"text":"r"}]`),
			add(4, `"type":"compaction_delta","content":"c"`), start(5, tool), input(5, `{\"a\"`), input(5, ":1}"), reason("tool_use"), end,
		), `complete/tool_use | reasoning=hm | text=ok | server(m g)={ | tool(t f)={"a":1}`, ""},
		{"no arguments", wiretest.Events(start(0, tool), input(0, ""), reason("tool_use")), "complete/tool_use | tool(t f)=", ""},
		{"cut before any argument", wiretest.Events(start(0, tool), reason("max_tokens"), end), "truncated/max_tokens | tool(t f)=", ""},
		{"input in the start", wiretest.Events(start(0, `"type":"tool_use","id":"t","name":"f","input":{"a": 1}`), end), `complete | tool(t f)={"a": 1}`, ""},
		{"input with no start", wiretest.Events(input(0, "{"), input(0, "}"), end), "invalid | tool( )={}", "no name"},
		{
			"all in message_start",
			wiretest.Events(`{"type":"message_start","message":{"content":[{"type":"tool_use","id":"t","name":"f","input":{"a":1}}],"stop_reason":"tool_use"}}`, end),
			`complete/tool_use | tool(t f)={"a":1}`, "",
		},
		{"counts replace", wiretest.Events(
			`{"type":"message_start","message":{"usage":{"input_tokens":3,"cache_read_input_tokens":10,"output_tokens":1}}}`,
			`{"type":"message_delta","delta":{"stop_reason":null},"usage":{"output_tokens":7}}`,
		), "truncated | usage={13 7 0}", ""},
		{"refusal", wiretest.Events(text, `{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"explanation":"why"}}}`), "refused/refusal | text={}", "why"},
		{"a broken schema", wiretest.Events(text, reason("schema_enforcement_failed"), end), "invalid/schema_enforcement_failed | text={}", "schema"},
		{"a fallback", wiretest.Events(start(0, tool), start(1, `"type":"fallback"`), start(2, tool), reason("tool_use")), "complete/tool_use | retracted(t f)= | tool(t f)=", ""},
		{
			"an incomplete call, though its arguments are whole", wiretest.Events(start(0, tool), input(0, "{}"), incompleteBlock(0), reason("tool_use")),
			"no_json/tool_use | retracted(t f)={}", "",
		},
		{
			"a fallback in the place of an incomplete call",
			wiretest.Events(start(0, tool), input(0, "{"), incompleteBlock(0), start(0, `"type":"fallback"`), start(1, tool), input(1, "{}"), reason("tool_use")),
			"complete/tool_use | retracted(t f)={ | tool(t f)={}", "",
		},
		{"incomplete text", wiretest.Events(text, incompleteBlock(0), start(0, `"type":"fallback"`), reason("end_turn")), "failed/end_turn | text={}", "took back"},
		{"incomplete text at the limit", wiretest.Events(text, incompleteBlock(0), reason("max_tokens")), "truncated/max_tokens | text={}", ""},
		{"incomplete thinking after text", wiretest.Events(text, start(1, `"type":"thinking"`), incompleteBlock(1), reason("end_turn")), "complete/end_turn | text={}", ""},
		{"pause", wiretest.Events(text, reason("pause_turn"), end), "truncated/pause_turn | text={}", "pause"},
		{"a gateway's marker is no finish", wiretest.Events(text, "[DONE]"), "truncated | text={}", ""},
		{"error body", `{"type":"error","error":{"type":"api_error","message":"oops"},"request_id":"r"}`, "failed", "(api_error): oops"},
		{
			"not streamed",
			`{"type":"message","content":[{"type":"text","text":"ok"},{` + tool + `}],"stop_reason":"tool_use","usage":{"input_tokens":1,"output_tokens":2}}`,
			"complete/tool_use | text=ok | tool(t f)= | usage={1 2 0}", "",
		},
	})
}

func incompleteBlock(index int) string {
	return fmt.Sprintf(`{"type":"content_block_stop","index":%d,"incomplete":true}`, index)
}

func TestAnthropicBlocksThatGoBack(t *testing.T) {
	const (
		text      = `"type":"text","text":"a"`
		thinking  = `"type":"thinking","thinking":"hm","signature":"s"`
		redacted  = `"type":"redacted_thinking","data":"d"`
		connector = `"type":"connector_text"`
		call      = `"type":"tool_use","id":"t","name":"f","input":{}`
		search1   = `"type":"server_tool_use","id":"s1","name":"search","input":{}`
		search2   = `"type":"mcp_tool_use","id":"s2","name":"search","input":{}`
		result1   = `"type":"web_search_tool_result","tool_use_id":"s1"`
		fallback  = `"type":"fallback"`

		incomplete = "" // marks the block before it, whose index the next block reuses
	)
	for _, tt := range []struct {
		name, reason string
		blocks, want []string
	}{
		{
			"before a fallback", "tool_use",
			[]string{thinking, redacted, connector, text, call, search1, search2, result1, fallback, thinking, call},
			[]string{text, search1, result1, fallback, thinking, call},
		},
		{"two fallbacks", "end_turn", []string{fallback, thinking, text, fallback, text}, []string{fallback, text, fallback, text}},
		{"a result after the fallback", "end_turn", []string{search1, fallback, result1}, []string{search1, fallback, result1}},
		{"an incomplete call", "max_tokens", []string{text, call, incomplete}, []string{text}},
		{"incomplete text", "end_turn", []string{text, incomplete, fallback, text}, []string{fallback, text}},
		{"a cut between results", "", []string{search1, search2, result1}, []string{search1, result1}},
		{"thinking that a cut leaves last", "max_tokens", []string{text, thinking, search1}, []string{text}},
		{"a pause", "pause_turn", []string{search1, search2, result1}, []string{search1, search2, result1}},
		{"a stop for the caller's tool", "tool_use", []string{search1, call}, []string{search1, call}},
	} {
		var payloads []string
		index := -1
		for _, block := range tt.blocks {
			if block == incomplete {
				payloads = append(payloads, incompleteBlock(index))
				index--
				continue
			}
			index++
			payloads = append(payloads, wiretest.BlockStart(index, block))
		}
		payloads = append(payloads, `{"type":"message_delta","delta":{"stop_reason":"`+tt.reason+`"}}`)
		want := `{"role":"assistant","content":[{` + strings.Join(tt.want, "},{") + `}]}`
		if diff := cmp.Diff(want, wiretest.SentBack(t, wiretest.Events(payloads...))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tt.name, diff)
		}
	}
}
