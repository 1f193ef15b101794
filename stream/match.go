package stream

import (
	"cmp"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
)

// eachMatch visits the events whose value matches a pattern: those of one kind,
// or of any if that is empty. It returns nil if visit stops it.
func (p *Part) eachMatch(pattern string, kind partial.EventKind, visit func(*partial.Event) (more bool, fault error)) error {
	matcher, err := partial.ParsePattern(pattern)
	stem := stem{part: p}
	stem.path, _, stem.wild = strings.Cut(pattern+"/", "/*/")
	if !stem.wild {
		stem.path = pattern
	}
	p.stream.settle = stem.settle
	defer func() { p.stream.settle = nil }()

	for err == nil {
		var event *partial.Event
		switch event, err = p.advance(false); {
		case err != nil:
			return cmp.Or(p.ending(err), stem.missing())
		case event.Kind == partial.DocumentFailed:
			err = p.giveUp(event.Document.Err)
		case event.Kind == partial.DocumentClosed:
			if fault := stem.look(event.Document); fault != nil {
				err = p.refuse(event.Document, fault)
			}
		case (kind == "" || event.Kind == kind) && matcher.Match(event.Value):
			stem.with = event.Document
			more, fault := visit(event)
			if fault != nil {
				err = p.refuse(event.Document, fault)
			} else if !more {
				return nil
			}
		}
	}
	return err
}

// A stem is a pattern up to its first wild step. Watching for it tells an empty
// list from one that the model left out or gave another name.
type stem struct {
	part *Part
	path string
	wild bool

	with, without *partial.Document // the last that had it, and the last that did not
}

// look returns a fault if a document has a scalar where the pattern goes on.
func (s *stem) look(doc *partial.Document) error {
	if doc.Index == 0 {
		s.with, s.without = nil, nil // Any before it were an earlier attempt's.
	}
	switch v := doc.Value.Get(s.path); {
	case v.Kind() == 0:
		s.without = doc
	case s.wild && v.Kind() != partial.Null && v.Kind() < partial.Array:
		return partial.Blame(v, "expected an array or an object, found a "+v.Kind().String(), nil)
	default:
		s.with = doc
	}
	return nil
}

func (s *stem) missing() error {
	if s.without == nil || s.with != nil && !s.with.Withdrawn() {
		return nil
	}
	return missingFrom(s.without, s.path)
}

func (s *stem) settle() {
	if fault := s.missing(); fault != nil && s.part.closed > 0 {
		s.part.reject(s.without, fault)
	}
}

// missingFrom returns the error of a document that closed without some paths.
func missingFrom(doc *partial.Document, paths ...string) error {
	err := partial.Blame(doc.Value, "", partial.ErrMissing)
	err.Problems = nil
	for _, path := range paths {
		err.Problems = append(err.Problems, partial.Problem{Path: path, Message: "the document closed without this value"})
	}
	return err
}
