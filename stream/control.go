package stream

import (
	"context"
	"reflect"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/sources"
)

// controls is embedded in a [Stream], so that sources.ControlOf can reach its [control].
type controls = sources.Hidden

// A control is a stream as package relay sees it. Its methods are those of sources.Control,
// which documents them.
type control Stream

var _ sources.Control = (*control)(nil)

func (c *control) Bind(ctx context.Context) {
	s := (*Stream)(c)
	s.enter()
	defer s.leave()
	s.bind(ctx)
}

func (c *control) AllowWords()               { c.locked(func() { c.goal = forWords }) }
func (c *control) WantDocuments()            { c.locked(func() { c.answer.asked = true }) }
func (c *control) Expect(root reflect.Type)  { c.locked(func() { c.answer.expect(root, true) }) }
func (c *control) Judge(f func(error) error) { c.locked(func() { c.config.judge = f }) }
func (c *control) MaxText() int              { return c.config.maxText }
func (c *control) Settings() engine.Settings { return engine.SettingsOf(c.config.parsing) }

// locked keeps a change apart from a Close on another goroutine.
func (c *control) locked(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}
