package sse

import (
	"encoding/json"
	"errors"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/sse/internal/framing"
	"github.com/jsondrip/jsondrip/stream"
)

// hiddenAbilities lets this module's other packages reach a source's [abilities], and keeps
// those out of its API.
type hiddenAbilities = sources.Hidden

// abilities are what a source can do besides giving deltas.
type abilities struct{ source *Source }

func (a abilities) Lend() (*stream.Delta, error) { return a.source.lend() }

func (a abilities) Owner() any { return a.source }

func (a abilities) LimitMemory(shared *sources.Memory) {
	a.source.out.Memory = shared
	a.source.out.Hold(0) // Under package retry, this replaces the share of the response before.
}

func (a abilities) OpenFramesWith(open framing.FrameOpener) { a.source.openFrame = open }

// DisableCache is for the tests that compare the results with and without the cache.
func (a abilities) DisableCache() { a.source.cache.off = true }

func (a abilities) Identity() (model, id string) { return a.source.out.Model, a.source.out.ID }

func (a abilities) KeepMessages(limit int) { a.source.out.KeepMessage(limit) }

func (a abilities) Messages(turn sources.Turn) ([]json.RawMessage, error) {
	switch s := a.source; {
	case s.custom != nil:
		return nil, errors.New("there is no message to send back: a format made by sse.NewFormat has none")
	case s.out.Message == nil:
		return nil, errors.New("there is no message to send back: it was not asked for before the response was read")
	case s.reader == nil:
		return nil, nil
	default:
		return s.out.Message.Encode(s.reader, turn)
	}
}
