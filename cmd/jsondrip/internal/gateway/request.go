package gateway

// A request is kept as the JSON of each of its members. So what the gateway does not know, and
// the order of a schema's keys, reach the upstream as the client wrote them.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/jsondrip/jsondrip/retry"
)

// The headers by which a client speaks to the gateway.
const (
	headerPrefix = "Jsondrip-"
	schemaHeader = headerPrefix + "Schema" // a version in the registry
	promptHeader = headerPrefix + "Prompt" // the prompt's version, for records
)

// An object is a JSON object whose members have not been decoded.
type object map[string]json.RawMessage

// has reports whether a member is there, and is neither null, false nor an empty list.
func (o object) has(key string) bool {
	switch raw := o[key]; string(raw) {
	case "", "null", "false":
		return false
	default:
		return raw[0] != '[' || len(bytes.TrimSpace(raw[1:len(raw)-1])) > 0
	}
}

// text returns a member that is a string, or else "".
func (o object) text(key string) (text string) {
	_ = json.Unmarshal(o[key], &text) // Any other value leaves it empty.
	return text
}

// object returns a member that is an object, or else nil.
func (o object) object(key string) (member object) {
	_ = json.Unmarshal(o[key], &member) // Any other value leaves it nil.
	return member
}

// encode returns compact JSON, with no escapes that only HTML needs. It is for values that
// are always JSON.
func encode[T any](value T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// A request is a client's request for a chat completion.
type request struct {
	body    []byte
	members object

	// If there are no rules for either, the request is not checked and the rest is not set.
	answer, tools *rules

	toolChoice toolChoice
	messages   []object
	model      string
	schemaName string // for metrics and records
	streaming  bool
	wantsUsage bool // a streamed reply ends with the usage
}

// readRequest reads a request's body and compiles its schemas, or says why it will not.
func (g *Gateway) readRequest(w http.ResponseWriter, r *http.Request) (*request, *apiError) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(g.config.MaxBody)))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, tooLargeError("", "the request's body", g.config.MaxBody, "--max-body")
	}
	if err != nil {
		return nil, refusal(http.StatusRequestTimeout, "incomplete_request", "", "the request's body did not arrive whole in time")
	}
	req := &request{body: body}
	if json.Unmarshal(body, &req.members) != nil || req.members == nil { // The decoder's error would quote the body.
		return nil, badRequest("", "the request's body is not a JSON object")
	}
	if req.members.has("functions") {
		return nil, unsupported("functions", `the gateway does not check the deprecated "functions"; send them as "tools"`)
	}
	if refused := cmp.Or(g.findAnswerRules(req, r.Header.Get(schemaHeader)), g.findToolRules(req)); refused != nil {
		return nil, refused
	}
	if req.answer == nil && req.tools == nil {
		return req, nil
	}
	return req, req.readForChecking()
}

// readForChecking reads the members that matter once the gateway writes the reply itself. It
// refuses those that ask for something which that reply cannot have.
func (r *request) readForChecking() (refused *apiError) {
	const when = " in a request that asks for JSON or has tools"
	var choices float64
	_ = json.Unmarshal(r.members["n"], &choices) // It stays 0 unless there is a number.
	switch {
	case r.members.has("n") && choices != 1:
		return unsupported("n", `the gateway checks one answer, so "n" must be 1`+when)
	case r.members.has("logprobs"):
		return unsupported("logprobs", `a repaired or joined answer has no tokens of its own, so "logprobs" cannot be used`+when)
	case r.members.has("audio"):
		return unsupported("audio", `the gateway checks only text, so "audio" cannot be used`+when)
	case r.members.has("stream") && json.Unmarshal(r.members["stream"], &r.streaming) != nil:
		return badRequest("stream", `"stream" must be true or false`)
	case json.Unmarshal(r.members["messages"], &r.messages) != nil || len(r.messages) == 0 ||
		slices.ContainsFunc(r.messages, func(m object) bool { return m == nil }):
		return badRequest("messages", `"messages" must be a list of one or more objects`)
	}
	r.model, r.wantsUsage = r.members.text("model"), r.members.object("stream_options").has("include_usage")
	r.schemaName = cmp.Or(r.schemaName, "none")
	r.toolChoice, refused = readToolChoice(r.members)
	return refused
}

// bodyFor returns the body of one attempt. Unless the upstream is held to a schema in another
// way than the client asked, that of the first attempt is the client's own.
func (r *request) bodyFor(attempt retry.Request, continuation string) []byte {
	changesFormat := r.answer != nil && !r.answer.asIs
	if !changesFormat && len(attempt.Messages) == 0 {
		return r.body
	}
	members, messages := maps.Clone(r.members), slices.Clone(r.messages)
	if changesFormat {
		delete(members, "response_format")
		maps.Copy(members, r.answer.fields)
		messages = withInstructions(messages, r.answer.instructions)
	}

	// A server's grammar makes each reply begin a new document, which the rest of an answer must
	// not do. The exception is a plain prefill, which llama.cpp passes through its grammar.
	if attempt.Anchor != "" || attempt.Prefill != "" && continuation != plainPrefill {
		delete(members, "response_format")
	}
	for _, message := range attempt.Messages {
		// Some chat templates need roles to alternate, so a correction joins the user's last message.
		if last := len(messages) - 1; message.Role == "user" && messages[last].text("role") == "user" {
			messages[last] = withText(messages[last], message.Content)
			continue
		}
		var added object
		_ = json.Unmarshal(encode(message), &added) // A message is an object.
		messages = append(messages, added)
	}
	members["messages"] = encode(messages)
	for key, value := range attempt.Fields {
		members[key] = encode(value)
	}
	return encode(members)
}

// withInstructions adds instructions to the system message, since many chat templates take
// only one. It may change the list that it is given.
func withInstructions(messages []object, instructions string) []object {
	switch role := messages[0].text("role"); {
	case instructions == "":
	case role == "system" || role == "developer":
		messages[0] = withText(messages[0], instructions)
	default:
		messages = slices.Insert(messages, 0, object{"role": encode("system"), "content": encode(instructions)})
	}
	return messages
}

// withText returns a copy of a message with one more paragraph. Its content is a string or a
// list of parts.
func withText(message object, text string) object {
	message = maps.Clone(message)
	var parts []json.RawMessage
	if json.Unmarshal(message["content"], &parts) == nil {
		message["content"] = encode(append(parts, encode(map[string]string{"type": "text", "text": text})))
	} else {
		message["content"] = encode(fmt.Sprintf("%s\n\n%s", message.text("content"), text))
	}
	return message
}
