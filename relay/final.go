package relay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/feed"
	"github.com/jsondrip/jsondrip/stream"
)

// A Final is how a generation ended. See [OnEnd].
type Final struct {
	ID string // as [Hub.Start] returned it; empty without a hub

	// Value is the answer as the model wrote it, and Shown is the same under the rules.
	// With [ManyDocuments] it is the newest document. They are absent if there is none,
	// and may be cut or invalid unless the outcome is complete.
	Value, Shown partial.Value

	Prose string // with the option [Prose]

	// Result is the stream's, with the verdict that the page gets. It has only that
	// if the model returned an error, or its source could not be interrupted.
	Result *stream.Result
}

// OnEnd calls f once when the generation ends, for whatever reason, with a context
// that is not cancelled. It is the place to save the answer.
//
// The page gets the verdict after f returns, so it can then load what f saved. If f
// returns an error, an answer that was complete fails.
func OnEnd(f func(context.Context, Final) error) Option {
	return setting(func(c *config) { c.onEnd = append(c.onEnd, f) })
}

func newFinal(id string, v *feed.View, result *stream.Result) Final {
	final := Final{ID: id, Prose: string(v.Prose), Result: result}
	for _, d := range slices.Backward(v.Documents) {
		if d.IsAnswer() {
			final.Value, final.Shown = d.Source, d.Value
			break
		}
	}
	return final
}

// save calls the functions of OnEnd, and returns the verdict with their errors.
func (g *generation) save(final Final) error {
	verdict := final.Result.Err
	for _, f := range g.config.onEnd {
		if err := f(context.WithoutCancel(g.ctx), final); err != nil {
			verdict = errors.Join(verdict, fmt.Errorf("at the end of the answer: %w", err))
		}
	}
	return verdict
}
