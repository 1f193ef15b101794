package retry

import (
	"time"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// DefaultAttempts is the limit that [Attempts] changes.
const DefaultAttempts = 3

const (
	defaultTimeout  = 10 * time.Minute
	defaultMaxBytes = 64 << 20
)

// LimitBytes is the limit that [MaxBytes] sets.
const LimitBytes partial.Limit = "size of all attempts' text in bytes"

// An Option changes how [New] retries.
type Option = engine.Option[config]

// A config is what the options of one stream say.
type config struct {
	attempts int
	timeout  time.Duration
	maxBytes int
	method   method // the way to continue that is tried first
	api      API    // empty if none is named
	repairer *Repairer
	allow    func() bool // nil allows every request

	engine.Settings // from the parser's options
	reader          reader
}

// newConfig applies this package's options, and returns the rest for the stream.
func newConfig(opts []stream.Option) (c config, rest []stream.Option) {
	c = config{attempts: DefaultAttempts, timeout: defaultTimeout, maxBytes: defaultMaxBytes}
	var parsing []partial.Option
	for _, opt := range opts {
		switch opt := opt.(type) {
		case Option:
			opt(&c)
			continue
		case partial.Option:
			parsing = append(parsing, opt)
		}
		rest = append(rest, opt)
	}
	c.Settings = engine.SettingsOf(parsing)
	// Only some responses go on from the prefix, so it is added to their text, and no
	// parser may add it too. A caller's rule must see only the stream's documents.
	c.reader = reader{options: append(parsing, partial.Prefix(""), partial.Validate(nil)), inReasoning: c.InReasoning}
	return c, append(rest, partial.Prefix(""))
}

// Attempts limits the number of calls of the [Ask] function, the first and each
// continuation included. The default is 3. One is always made.
func Attempts(n int) Option { return func(c *config) { c.attempts = n } }

// Allow calls allow before each request but the first, those for repairs included. Once it
// returns false the stream makes no more, and ends as if its attempts had run out. A server
// can pass the Allow method of a rate limiter, to bound what all of its streams cost.
func Allow(allow func() bool) Option { return func(c *config) { c.allow = allow } }

// Timeout limits the time from a request to the end of its response, the time
// spent by the stream's consumer included. An attempt that passes it is cut, with
// [ErrTimeout] as the cause. The default is ten minutes, and 0 is no limit.
func Timeout(d time.Duration) Option { return func(c *config) { c.timeout = d } }

// MaxBytes limits the model's text over all attempts, and so the memory that holds
// it. Passing it fails the stream with a [*partial.LimitError]. The default is 64 MiB.
func MaxBytes(n int) Option {
	return func(c *config) { c.maxBytes = engine.Limit(n, defaultMaxBytes) }
}

// Prefill continues a cut answer by sending it as the start of the model's reply.
// Use it only where the server goes on from a plain last message by the assistant,
// as llama.cpp does. The default, a follow-up message, needs nothing of the server.
func Prefill() Option { return PrefillFor("") }

// PrefillFor is [Prefill] with the flags that an API needs. If the API is not
// known, the stream fails with [ErrNoPrefill] before any request is made.
func PrefillFor(api API) Option { return func(c *config) { c.method, c.api = byPrefill, api } }

// Repair gives each malformed or invalid answer to a cheaper model, before the
// first model is asked again. Those requests do not count toward [Attempts].
//
// A repair is refused unless it keeps every value that had no problem. If one is used,
// [stream.Result.Mended] is true.
func Repair(r *Repairer) Option { return func(c *config) { c.repairer = r } }
