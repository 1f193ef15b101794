package gateway

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// The headers by which the gateway says what it did.
const (
	attemptsHeader = headerPrefix + "Attempts"
	repairsHeader  = headerPrefix + "Repairs"
	mendedHeader   = headerPrefix + "Mended"
)

// A completion is a whole reply, or one chunk of a streamed one.
type completion struct {
	head
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage,omitempty"`
	Work    *work    `json:"jsondrip,omitempty"`
}

type choice struct {
	Index        int       `json:"index"`
	Message      object    `json:"message,omitzero"`
	Delta        object    `json:"delta,omitzero"`
	Logprobs     *struct{} `json:"logprobs"` // always null
	FinishReason *string   `json:"finish_reason"`
}

type usage struct {
	Prompt            int            `json:"prompt_tokens"`
	Completion        int            `json:"completion_tokens"`
	Total             int            `json:"total_tokens"`
	PromptDetails     map[string]int `json:"prompt_tokens_details"`
	CompletionDetails map[string]int `json:"completion_tokens_details"`
}

func usageOf(u stream.Usage) *usage {
	return &usage{u.Input, u.Output, u.Input + u.Output, map[string]int{"cached_tokens": u.Cached}, map[string]int{"reasoning_tokens": u.Reasoning}}
}

// work is what the gateway did for an answer. A streamed reply has it in its last chunk, since
// its headers have gone out before it is known.
type work struct {
	Attempts int            `json:"attempts"`
	Repairs  map[string]int `json:"repairs"`
	Mended   bool           `json:"mended"`
}

func workOf(end *ending) *work {
	done := &work{Attempts: end.result.Attempts, Repairs: map[string]int{}, Mended: end.result.Mended && end.verdict == nil}
	for kind, count := range end.result.Repairs {
		done.Repairs[kind.String()] = count
	}
	return done
}

func (w *work) setHeaders(header http.Header) {
	header.Set(attemptsHeader, strconv.Itoa(w.Attempts))
	var repairs []string
	for _, kind := range slices.Sorted(maps.Keys(w.Repairs)) {
		repairs = append(repairs, fmt.Sprintf("%s=%d", kind, w.Repairs[kind]))
	}
	if repairs != nil {
		header.Set(repairsHeader, strings.Join(repairs, ", "))
	}
	if w.Mended {
		header.Set(mendedHeader, "true")
	}
}

// reply sends the answer, or as much of it as has not gone out, or the error.
func (x *exchange) reply(end *ending) {
	done, begun := workOf(end), x.chunks != nil && x.chunks.begun
	if !begun {
		done.setHeaders(x.w.Header())
	}
	if end.verdict != nil {
		failed := failure(end.verdict, x.withoutSecrets(x.gateway.config.Explain(end.verdict)))
		if begun {
			x.chunks.event(encode(failed.body()))
		} else {
			failed.write(x.w)
		}
		return
	}

	finish := "stop"
	if len(end.calls) > 0 {
		finish = "tool_calls"
	}
	if x.chunks != nil {
		x.endStream(end, finish, done)
		return
	}
	whole := completion{head: x.head(), Choices: []choice{{Message: x.message(end), FinishReason: &finish}}, Usage: usageOf(end.result.Usage)}
	whole.Model = cmp.Or(end.result.Model, whole.Model) // The upstream may name the exact version.
	writeJSON(x.w, http.StatusOK, whole.encode())
}

func (x *exchange) withoutSecrets(text string) string {
	return withoutPrompt(withoutKeys(text, x.client.Header), x.request.messages)
}

// message returns the assistant's message. It is the upstream's own, with the checked content and
// calls in place of those that were written. Its other members stay, since a provider may want
// its reasoning or its signatures back in the next request.
func (x *exchange) message(end *ending) object {
	null := json.RawMessage("null")
	message := object{"role": encode("assistant"), "content": null, "refusal": null}
	maps.Copy(message, end.turn)
	switch {
	case end.document.Kind() != 0:
		message["content"] = encode(end.document.String())
	case x.request.answer != nil || len(end.calls) > 0 && string(message["content"]) == `""`:
		message["content"] = null // Words beside calls are not the JSON that the client will parse.
	}
	delete(message, "function_call")
	delete(message, "tool_calls")
	if len(end.calls) > 0 {
		message["tool_calls"] = encode(x.toolCalls(end))
	}
	return message
}

// toolCalls returns the entries of tool_calls, with the arguments as they were checked.
func (x *exchange) toolCalls(end *ending) []object {
	var entries []object
	if json.Unmarshal(end.turn["tool_calls"], &entries) != nil || len(entries) != len(end.calls) {
		entries = make([]object, len(end.calls))
	}
	for i, call := range end.calls {
		kind, body := "custom", map[string]string{"name": call.Name, "input": call.Raw()}
		if !call.FreeText {
			kind, body = "function", map[string]string{"name": call.Name, "arguments": call.Snapshot().String()}
		}
		entry := object{"id": encode(call.ID), "type": encode(kind), kind: encode(body)}
		if call.ID == "" {
			entry["id"] = encode("call_" + rand.Text()) // The client's result must name its call.
		}
		if x.chunks != nil {
			entry["index"] = encode(i)
		}
		for key, value := range entries[i] {
			if entry[key] == nil {
				entry[key] = value
			}
		}
		entries[i] = entry
	}
	return entries
}
