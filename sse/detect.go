package sse

import (
	"cmp"
	"fmt"
)

// maxUnknown is how many events of no known shape may come before the first
// known one. Gateways send a few of their own.
const maxUnknown = 8

// recognize tells the format from a payload, or checks the one that was named.
func (s *Source) recognize(e event, root value) error {
	found, ok := formatOf(root)
	switch named := s.decoder != nil; {
	case ok && !named:
		s.use(found)
		s.catchUp()
	case ok && !s.format.matches(root):
		return &textError{fmt.Errorf("%w in the format %s: it looks like %s", ErrNotResponse, s.format, found), e.Data}
	case ok:
	case e.Type == "error" || isError(root):
		if !named {
			s.use(formatOfError(root))
		}
	case !e.bare && isKeepAlive(cmp.Or(root.get("type").text(), e.Type)):
		return nil
	default:
		if len(s.unknown) <= maxUnknown {
			s.unknown = append(s.unknown, e)
			s.out.hold(len(e.Data))
		}
		if !named && (e.bare || len(s.unknown) > maxUnknown) {
			return s.unrecognized()
		}
		return nil
	}
	s.recognized, s.unknown = true, nil
	return nil
}

// catchUp decodes the payloads of no known shape, which may have been too bare to tell the format
// and yet hold the start of the answer.
func (s *Source) catchUp() {
	for _, e := range s.unknown {
		var p payload
		_ = p.parse(e.Data) // It has been read once.
		s.decoder.decode(p.root(), e, &s.out)
	}
}

func (s *Source) unrecognized() error {
	if s.unknown == nil {
		return notResponse("[]")
	}
	return notResponse(s.unknown[0].Data)
}

func isKeepAlive(eventType string) bool { return eventType == "ping" || eventType == "keepalive" }

func formatOf(payload value) (Format, bool) {
	for _, f := range formats {
		if f.matches(payload) {
			return f, true
		}
	}
	return Format{}, false
}

// formatOfError tells whose style an error is in.
func formatOfError(payload value) Format {
	switch detail := payload.get("error"); {
	case payload.get("event_type").text() == "error":
		return GeminiInteractions
	case !detail.given() && payload.get("code").isString() && payload.get("request_id").isString():
		return DashScope
	case payload.get("type").text() != "error":
		if detail.isString() {
			return Ollama
		}
		if detail.get("code").isNumber() && detail.get("status").isString() {
			return Gemini
		}
		return OpenAIChat
	case detail.isObject() && !payload.get("sequence_number").given():
		return Anthropic
	}
	return OpenAIResponses
}
