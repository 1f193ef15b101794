package sse

import (
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

// finishWords is the one table of finish reasons. It serves every format, since
// gateways pass one provider's words on in another's payloads.
var finishWords = map[stream.FinishClass][]string{
	stream.FinishComplete: {
		"stop", "tool_calls", "function_call", "eos", "eos_token", "stop_sequence",
		"completed", "end_turn", "tool_use", "STOP", "load", "unload",
	},
	stream.FinishPaused: {"steered", "pause_turn", "compaction", "CONTINUATION"},
	stream.FinishLength: {
		"length", "model_length", "repetition", "repetition_truncation", "incomplete",
		"max_output_tokens", "max_messages", "max_tokens", "model_context_window_exceeded", "MAX_TOKENS",
	},
	stream.FinishFiltered: {
		"content_filter", "sensitive", "content_filtered", "guardrail_intervened",
		"SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR",
		"ESCALATION", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION",
	},
	stream.FinishRefused: {"refusal"},
	stream.FinishFailed: {
		"error", "insufficient_system_resource", "abort", "network_error", "failed", "cancelled",
		"malformed_model_output", "malformed_tool_use", "MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE",
		"UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MISSING_THOUGHT_SIGNATURE", "PUP_LIMITED_DISABLED",
		"NO_IMAGE", "IMAGE_OTHER", "OTHER",
	},
}

var finishClasses = func() map[string]stream.FinishClass {
	classes := map[string]stream.FinishClass{}
	for class, words := range finishWords {
		for _, word := range words {
			classes[word] = class
		}
	}
	return classes
}()

// Finish classes a provider's finish reason. A word that is not known is a
// failure, since nothing says that the answer is whole.
func Finish(reason string) stream.Finish {
	class, known := finishClasses[reason]
	if !known {
		class = stream.FinishFailed
	}
	return stream.Finish{Class: class, Reason: strings.Clone(reason)}
}

// explained is [Finish] with the provider's explanation, if it gave one.
func explained(reason string, message value) stream.Finish {
	finish := Finish(reason)
	finish.Message = strings.Clone(message.text())
	return finish
}
