package retry

import (
	"time"

	"github.com/jsondrip/jsondrip/internal/option"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// The bounds that apply unless an option changes them.
const (
	DefaultAttempts = 3
	DefaultTimeout  = 10 * time.Minute
	DefaultMaxBytes = 64 << 20
)

// An Option changes how [New] retries.
type Option struct {
	option.Seal
	apply func(*config)
}

type config struct {
	attempts int
	timeout  time.Duration
	maxBytes int
	first    method // of continuing
	reader   reader
}

// newConfig also returns the options that are for the stream.
func newConfig(opts []stream.Option) (c config, rest []stream.Option) {
	c = config{attempts: DefaultAttempts, timeout: DefaultTimeout, maxBytes: DefaultMaxBytes, first: byFollowUp}
	for _, opt := range opts {
		switch opt := opt.(type) {
		case Option:
			opt.apply(&c)
			continue
		case partial.Option:
			c.reader = append(c.reader, opt)
		}
		rest = append(rest, opt)
	}
	// A caller's rule must see each document once, and only the stream's.
	c.reader = append(c.reader, partial.Validate(nil))
	return c, rest
}

// Attempts limits the number of requests, the first and each continuation
// included. The default is 3. One request is always made.
func Attempts(n int) Option { return Option{apply: func(c *config) { c.attempts = n }} }

// Timeout limits the time from a request to the end of its response, the time
// spent by the stream's consumer included. An attempt that passes it is cut, with
// [ErrTimeout] as the cause. The default is ten minutes, and 0 is no limit.
func Timeout(d time.Duration) Option { return Option{apply: func(c *config) { c.timeout = d }} }

// MaxBytes limits the model's text over all attempts, and so the memory that holds
// it. Passing it fails the stream with a [*partial.LimitError]. The default is 64 MiB.
func MaxBytes(n int) Option {
	return Option{apply: func(c *config) { c.maxBytes = option.Limit(n, DefaultMaxBytes) }}
}

// Prefill continues a cut answer by sending it as the start of the model's reply.
// Use it only where the server goes on from a last message by the assistant, as
// llama.cpp does. The default, a follow-up message, needs nothing of the server.
func Prefill() Option { return Option{apply: func(c *config) { c.first = byPrefill }} }
