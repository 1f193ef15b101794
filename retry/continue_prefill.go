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
	VLLM     API = "vllm"   // send [Request.Fields] too
	Claude   API = "claude" // 4.6 and later, which take none; for earlier models use [Prefill]
)

// A prefillRule is how one API takes a prefill.
type prefillRule struct {
	message Message        // the flags on the assistant's message
	fields  map[string]any // those on the request
	echoes  bool           // the reply begins with the prefill
	needs   string         // what the caller must see to
	refusal string         // why it takes none
}

var prefillRules = map[API]prefillRule{
	"":       {needs: "a server that goes on from a last message by the assistant"},
	DeepSeek: {message: Message{Prefix: true}, needs: "a base URL that ends in /beta"},
	Mistral:  {message: Message{Prefix: true}, echoes: true},
	Kimi:     {message: Message{Partial: true}, needs: "a request without JSON mode"},
	Qwen:     {message: Message{Partial: true}, needs: "thinking turned off, on most models"},
	VLLM:     {fields: map[string]any{"continue_final_message": true, "add_generation_prompt": false}},
	Claude:   {refusal: "Claude 4.6 and later answer one with HTTP 400"},
}

// check returns an error if a prefill cannot be sent to the API.
func (api API) check() error {
	switch rule, known := prefillRules[api]; {
	case !known:
		return fmt.Errorf("%w: the API %q is not known; use one of package retry's constants, or retry.Prefill", ErrNoPrefill, api)
	case rule.refusal != "":
		return fmt.Errorf("%w: %s; without the option, a cut answer is continued by a follow-up message", ErrNoPrefill, rule.refusal)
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
