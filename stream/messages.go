package stream

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
)

// Messages waits for the verdict and returns the assistant's turn in the provider's
// own shape, ready to append to the conversation. That is one message, or the output
// items of an OpenAI Responses stream. It needs [KeepMessages].
//
// The arguments of each call are a valid JSON object: as the model wrote them, or
// repaired, or {} if they were cut or cannot be read. So the turn can be sent back
// under any verdict, and the error says only why there is no message.
func (s *Stream) Messages() ([]json.RawMessage, error) {
	if !s.config.keepMessages {
		return nil, errors.New("there is no message to send back: give stream.New the option stream.KeepMessages()")
	}
	messenger, ok := sources.Find[sources.Messenger](s.source)
	if !ok {
		return nil, errors.New("there is no message to send back: the source does not read a provider's wire format")
	}
	s.enter()
	defer s.leave()
	s.finish(max(s.goal, forWords))
	return messenger.Messages(sources.Turn{Arguments: func(index int) json.RawMessage {
		call := s.attempt.index[partKey{kind: ToolPart, call: index}]
		if call == nil || call.FreeText {
			return nil
		}
		return call.validArguments()
	}})
}

// validArguments returns the nearest thing to a call's arguments that a provider
// will accept in a request.
func (p *Part) validArguments() json.RawMessage {
	raw := p.Raw()
	if strings.HasPrefix(strings.TrimSpace(raw), "{") && utf8.ValidString(raw) && json.Valid([]byte(raw)) {
		return json.RawMessage(raw)
	}
	if docs := p.Documents(); len(docs) > 0 && docs[0].Value.Kind() == partial.Object {
		return json.RawMessage(docs[0].Value.String())
	}
	return json.RawMessage("{}")
}
