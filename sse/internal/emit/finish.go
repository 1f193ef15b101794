package emit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// finishWords is the one table of finish reasons. It serves every format, since
// gateways pass one provider's words on in another's payloads. Case, hyphens and
// underscores do not matter.
var finishWords = map[stream.FinishClass][]string{
	stream.FinishComplete: {
		"stop", "end", "complete", "tool_calls", "tool_call", "function_call", "eos", "eos_token", "stop_sequence",
		"completed", "end_turn", "tool_use", "load", "unload", "requires_action", "finish", "stop_criteria_met",
	},
	stream.FinishInvalid: {"schema_enforcement_failed"},
	stream.FinishPaused:  {"steered", "pause_turn", "compaction", "server_timeout", "continuation", "requires_continuation"},
	stream.FinishLength: {
		"length", "max_length", "model_length", "repetition", "repetition_truncation", "incomplete",
		"max_output_tokens", "max_messages", "max_tokens", "model_context_window_exceeded", "budget_exceeded",
	},
	stream.FinishFiltered: {
		"content_filter", "sensitive", "content_filtered", "guardrail_intervened",
		"safety", "recitation", "language", "blocklist", "prohibited_content", "spii", "model_armor",
		"escalation", "image_safety", "image_prohibited_content", "image_recitation",
	},
	stream.FinishRefused: {"refusal"},
	stream.FinishFailed: {
		"error", "insufficient_system_resource", "abort", "network_error", "failed", "cancelled",
		"malformed_model_output", "malformed_tool_use", "malformed_function_call", "malformed_response",
		"unexpected_tool_call", "too_many_tool_calls", "missing_thought_signature", "pup_limited_disabled",
		"no_image", "image_other", "other",
	},
}

// finishClasses has each word of finishWords, as it is written there and in its plain spelling.
var finishClasses = func() map[string]stream.FinishClass {
	classes := map[string]stream.FinishClass{}
	for class, words := range finishWords {
		for _, word := range words {
			classes[word], classes[plainSpelling(word)] = class, class
		}
	}
	return classes
}()

var separators = strings.NewReplacer("_", "", "-", "")

func plainSpelling(word string) string { return separators.Replace(strings.ToLower(word)) }

// ClassOf returns the class of a finish reason, or 0 if the table lacks it.
func ClassOf(reason string) stream.FinishClass {
	if class, listed := finishClasses[reason]; listed || reason == "" {
		return class
	}
	return finishClasses[plainSpelling(reason)]
}

// FinishOf classes a provider's finish reason. A word that is not known is a failure.
func FinishOf(reason string) stream.Finish {
	return stream.Finish{Class: cmp.Or(ClassOf(reason), stream.FinishFailed), Reason: strings.Clone(reason)}
}

// unfinishedWords stand in the place of a finish reason until there is one.
var unfinishedWords = []string{
	"null", // DashScope and its gateways
	"none", // Python's null, made a string
}

// ReasonOf returns a finish reason, or "" if the response has not finished.
func ReasonOf(member payload.Value) string {
	reason := member.Text()
	if reason == "" || slices.Contains(unfinishedWords, strings.ToLower(reason)) {
		return ""
	}
	return reason
}

// ExplainedFinish is [FinishOf] with the provider's explanation, if it gave one.
func ExplainedFinish(reason string, message payload.Value) stream.Finish {
	finish := FinishOf(reason)
	finish.Message = strings.Clone(message.Text())
	return finish
}
