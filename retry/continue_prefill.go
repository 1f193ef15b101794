package retry

import (
	"fmt"
	"maps"
)

// An API names a provider or a server, for [PrefillFor].
type API string

// The APIs whose way with a prefill is known.
const (
	DeepSeek API = "deepseek"
	Mistral  API = "mistral"
	Kimi     API = "kimi"
	Qwen     API = "qwen"
	VLLM     API = "vllm" // send [Request.Fields] too

)

// A prefillRule is how one API takes a prefill.
type prefillRule struct {
	message Message        // the flags on the assistant's message
	fields  map[string]any // the flags on the request
	echoes  bool           // the reply begins with the prefill
	needs   string         // what the caller must see to

}

var prefillRules = map[API]prefillRule{
	"":       {needs: "a server that goes on from a last message by the assistant"},
	DeepSeek: {message: Message{Prefix: true}, needs: "a base URL that ends in /beta"},
	Mistral:  {message: Message{Prefix: true}, echoes: true},
	Kimi:     {message: Message{Partial: true}, needs: "a request without JSON mode"},
	Qwen:     {message: Message{Partial: true}, needs: "thinking turned off, on most models"},
	VLLM:     {fields: map[string]any{"continue_final_message": true, "add_generation_prompt": false}},
}

// check returns an error if the API is not known.
func (api API) check() error {
	if _, known := prefillRules[api]; !known {
		return fmt.Errorf("%w: the API %q is not known; use one of package retry's constants, or retry.Prefill", ErrNoPrefill, api)
	}
	return nil
}

// addPrefill makes text the start of the model's reply to a request.
func (api API) addPrefill(req *Request, text string) {
	rule := prefillRules[api]
	message := rule.message
	message.Role, message.Content = "assistant", text
	req.Prefill, req.Fields, req.Messages = text, maps.Clone(rule.fields), append(req.Messages, message)
}

// explain adds to a provider's rejection of a request what its prefill needed.
func (api API) explain(rejection error) error {
	needs := prefillRules[api].needs
	if needs == "" {
		return rejection
	}
	return fmt.Errorf("%w (the request had a prefill, which needs %s)", rejection, needs)
}
