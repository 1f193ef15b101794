package schema_test

import (
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/internal/schematest"
)

func TestRequestFields(t *testing.T) {
	const text = `{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"number"}},"required":["z","a"],"additionalProperties":false}`
	for api, want := range map[schema.API]string{
		schema.OpenAIChat:         `{"response_format":{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":` + text + `}}}`,
		schema.OpenAIResponses:    `{"text":{"format":{"type":"json_schema","name":"answer","strict":true,"schema":` + text + `}}}`,
		schema.Anthropic:          `{"output_config":{"format":{"type":"json_schema","schema":` + text + `}}}`,
		schema.Gemini:             `{"generationConfig":{"responseMimeType":"application/json","responseJsonSchema":` + text + `}}`,
		schema.Bedrock:            `{"outputConfig":{"textFormat":{"type":"json_schema","structure":{"jsonSchema":{"name":"answer","schema":` + strconv.Quote(text) + `}}}}}`,
		schema.GeminiInteractions: `{"response_format":{"type":"text","mime_type":"application/json","schema":` + text + `}}`,
		schema.Ollama:             `{"format":` + text + `}`,
		schema.LlamaCPP:           `{"response_format":{"type":"json_schema","json_schema":{"name":"answer","schema":` + text + `}}}`,
		schema.VLLM:               `{"response_format":{"type":"json_schema","json_schema":{"name":"answer","schema":` + text + `}}}`,
		schema.JSONMode:           `{"response_format":{"type":"json_object"}}`,
	} {
		if diff := cmp.Diff(want, schematest.Request(t, schematest.Compile(t, text), api).String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", api, diff)
		}
	}
}
