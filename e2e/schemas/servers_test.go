package schemas_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jsondrip/jsondrip/e2e/servers"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A server that cannot make a grammar of the schema refuses the request, or writes any text.
func TestLocalServersMakeAGrammarOfEachRequest(t *testing.T) {
	members := []string{
		`{"type": "string", "pattern": "^\\d{3}-\\w{2}$"}`,
		`{"type": "string", "pattern": "^[\\w.\\-]{3}$"}`,
		`{"type": "string", "pattern": "^\\S\\s\\D$"}`,
		`{"type": "string", "pattern": "^(?:a|b)\\.c$"}`,
		`{"type": "string", "pattern": "^[\\u4e00-\\u9fa5]{2}$"}`,
		`{"type": "string", "pattern": "^\\p{L}$"}`,
		`{"type": "string", "pattern": "^a\\/b\\-c$"}`,
		`{"type": "string", "pattern": "^\\(?\\d{3}\\)?$"}`,
		`{"type": "string", "pattern": "^a$|^b$"}`,
		`{"type": "string", "pattern": "^a+?b$"}`,
		`{"type": "string", "pattern": "^[^,]+$"}`,
		`{"type": "string", "pattern": "^[^-a].{30}$"}`,
		`{"type": "string", "pattern": "^[ -~]{30}$"}`,
		`{"type": "string", "pattern": "^[\"a]{30}$"}`,
		`{"type": "string", "pattern": "^a{1,3000}$"}`,
		`{"type": "string", "pattern": "^(?:ab){0,999}\\$$"}`,
		`{"type": "string", "minLength": 500}`,
		`{"type": "array", "maxItems": 500, "items": {"type": "integer"}}`,
		`{"type": "string", "maxLength": 2000}`,
		`{"type": "string", "maxLength": 5000}`,
		`{"type": "array", "maxItems": 5000, "items": {"type": "integer"}}`,
		`{"type": "array", "maxItems": 500, "items": {"type": "string", "maxLength": 500}}`,
		`{"type": "integer", "minimum": -9007199254740991, "maximum": 9007199254740991}`,
		`{"description": "Anything."}`,
		`{"anyOf": [{"not": {}}, {"type": "string"}]}`,
		`{"type": "string", "format": "email"}`,
		`true`,
	}
	for _, target := range []struct {
		api    schema.API
		server *servers.Server
		path   string
	}{
		{schema.LlamaCPP, servers.Llama(t), "/v1/chat/completions"},
		{schema.Ollama, servers.Ollama(t), "/api/chat"},
	} {
		for _, member := range members {
			t.Run(string(target.api)+" "+member, func(t *testing.T) {
				s := must(schema.Compile(fmt.Appendf(nil, `{"type": "object", "required": ["value"], "properties": {"value": %s}}`, member)))
				body := must(s.Request(target.api))
				for key, value := range map[string]any{
					"model": servers.Model, "messages": []map[string]string{{"role": "user", "content": "Hi"}},
					"stream": true, "max_tokens": 40, "options": map[string]int{"num_predict": 40, "seed": 1},
				} {
					body[key] = must(json.Marshal(value))
				}
				answer := stream.New(sse.Read(target.server.Post(t, target.path, body)), stream.Keep())
				result := answer.Wait()
				if result.Outcome != partial.Complete && result.Outcome != partial.Truncated || !strings.HasPrefix(result.Parts[0].Raw(), "{") {
					t.Errorf("got %s, %v", result.Outcome, result.Err)
				}
			})
		}
	}
}
