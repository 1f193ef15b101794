package sse

// This file tells the format from the first payloads. They are kept until one has a known
// shape, so that nothing is lost. A body in which none has is no response.

import (
	"cmp"
	"slices"

	"github.com/jsondrip/jsondrip/sse/internal/fault"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

// maxUnknown is how many events of no known shape may come before the first
// known one. Gateways send a few of their own.
const maxUnknown = 8

// recognize tells the format from a payload, or checks the one that was named.
func (s *Source) recognize(e framing.Event, root payload.Value) error {
	found, ok := formatOf(root)
	switch named := s.reader != nil; {
	case ok && !named:
		s.use(found)
		s.catchUp()
	case ok && !s.format.builtin.Matches(root):
		return fault.OtherFormat(s.format.name, found.name, e.Data)
	case ok: // The payload is in the format that was named.
	case e.Type == "error" || fault.IsError(root):
		if !named {
			s.use(formatOfError(root))
		}
	case !e.Bare && framing.IsKeepAlive(cmp.Or(root.Get("type").Text(), e.Type)):
		return nil
	default:
		if len(s.unknown) <= maxUnknown {
			s.unknown = append(s.unknown, e)
			s.out.Hold(len(e.Data))
		}
		if !named && (e.Bare || len(s.unknown) > maxUnknown) {
			return s.unrecognized()
		}
		return nil
	}
	s.recognized, s.unknown = true, nil
	return nil
}

// catchUp decodes the payloads of no known shape, which may have been too plain to tell the format
// and yet hold the start of the answer.
func (s *Source) catchUp() {
	for _, e := range s.unknown {
		var p payload.Index
		_ = p.Parse(e.Data) // It was parsed when it came, so it cannot fail.
		s.reader.Decode(p.Root(), e, &s.out)
	}
}

// unrecognized returns the error for a response in which no payload had a known shape.
func (s *Source) unrecognized() error {
	if s.unknown == nil {
		return fault.NotResponse("[]")
	}
	return fault.NotResponse(s.unknown[0].Data)
}

// formatOf returns the format whose shape a payload has.
func formatOf(root payload.Value) (Format, bool) {
	for _, f := range formats {
		if f.builtin.Matches(root) {
			return f, true
		}
	}
	return Format{}, false
}

func hasKnownShape(root payload.Value) bool {
	_, known := formatOf(root)
	return known
}

// formatOfError returns the format in whose style an error is written.
func formatOfError(root payload.Value) Format {
	for _, f := range slices.Backward(formats) {
		if f.builtin.OwnsError != nil && f.builtin.OwnsError(root) {
			return f
		}
	}
	return Format{}
}
