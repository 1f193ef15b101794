package stream

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
)

// Calls yields the first choice's tool calls as each begins, leaving out those
// that the provider runs. Give one to a typed call such as [Until] to see its
// arguments early, and ask [Part.CheckSafe] before running it. An answer in words
// alone ends the loop with no error.
//
// To run a call before the response ends, use [Handle] with [OnCall].
func (s *Stream) Calls() iter.Seq2[*Part, error] {
	return func(yield func(*Part, error) bool) {
		s.enter()
		defer s.leave()
		for {
			a := s.attempt
			if s.callsReplaced {
				s.callsReplaced = false
				yield(nil, errReplaced)
				return
			}
			switch call := a.nextCall(); {
			case call != nil:
				s.checksCalls = false
				if !yield(call, nil) {
					return
				}
			case s.result == nil:
				s.read(forCalls)
			default:
				yieldErr(yield, s.verdictFor(forCalls))
				return
			}
		}
	}
}

// nextCall returns the first call that Calls has not yielded, once it has its name.
func (a *attempt) nextCall() *Part {
	for i := a.callsSeen; i < len(a.parts); i++ {
		p := a.parts[i]
		if p.isCallersCall() && p.Name == "" && !a.sealed {
			break
		}
		a.callsSeen = i + 1
		if p.isCallersCall() {
			a.callsOffered = true
			return p
		}
	}
	return nil
}

// SafeCalls waits for the verdict and returns the first choice's tool calls that are
// safe to run, as [Part.CheckSafe] judges them. Its error is the verdict, and it may
// return some calls beside one. An answer in words alone gives no calls and no error.
func (s *Stream) SafeCalls() ([]*Part, error) {
	s.enter()
	defer s.leave()
	result := s.finish(forCalls)
	err := s.verdictFor(forCalls)
	var safe []*Part
	for _, p := range s.attempt.parts {
		if !p.isCallersCall() {
			continue
		}
		if danger := p.checkSafe(result); danger != nil {
			err = cmp.Or(err, danger) // A typed call may have found the fault after the verdict.
		} else {
			safe = append(safe, p)
		}
	}
	return safe, err
}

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
	s.enter()
	defer s.leave()
	s.finish(max(s.goal, forWords))
	return s.messages(nil)
}

var errNoWireFormat = errors.New("there is no message to send back: the source does not read a provider's wire format")

// messages returns the turn of a response that has ended. See [sources.Turn] for the results.
func (s *Stream) messages(result func(index int) sources.CallResult) ([]json.RawMessage, error) {
	messenger, ok := sources.Find[sources.Messenger](s.source)
	if !ok {
		return nil, errNoWireFormat
	}
	return messenger.Messages(sources.Turn{Result: result, Arguments: func(index int) json.RawMessage {
		call := s.attempt.find(partKey{kind: ToolPart, call: index})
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
	docs := p.Documents()
	hasObject := len(docs) > 0 && docs[0].Value.Kind() == partial.Object

	// A text that is one object with no repair is valid, which saves reading it again.
	asWritten := hasObject && len(docs[0].Repairs) == 0 && docs[0].Start == 0 && docs[0].End == int64(len(raw))
	if strings.HasPrefix(strings.TrimSpace(raw), "{") && (asWritten || utf8.ValidString(raw) && json.Valid([]byte(raw))) {
		return json.RawMessage(raw)
	}
	if hasObject {
		return json.RawMessage(docs[0].Value.String())
	}
	return json.RawMessage("{}")
}
