package relay

import "time"

// An Option changes what is sent, or when.
type Option func(*config)

type config struct {
	interval  time.Duration
	heartbeat time.Duration
	reasoning bool
	rawText   bool
	errorText bool
}

const (
	defaultInterval  = 30 * time.Millisecond
	defaultHeartbeat = 5 * time.Second

	// writeBeats is how many heartbeats one write may take.
	writeBeats = 6
)

func newConfig(opts []Option) *config {
	c := &config{interval: defaultInterval, heartbeat: defaultHeartbeat}
	for _, opt := range opts {
		opt(c)
	}
	return c
}

// Interval sets the least time between updates. What arrives meanwhile goes out
// together when it ends. The default is 30 ms; with 0 each delta is an update.
func Interval(d time.Duration) Option { return func(c *config) { c.interval = d } }

// Heartbeat sets how often a comment is sent to keep proxies from closing the
// connection. A client that takes six heartbeats to accept one write is dropped.
// The default is 5 s. A [Hub] has a field in place of this option.
func Heartbeat(d time.Duration) Option {
	return func(c *config) { c.heartbeat = positiveOr(d, defaultHeartbeat) }
}

// Reasoning sends the first choice's reasoning too. Only [Serve] and a [Hub] do.
func Reasoning() Option { return func(c *config) { c.reasoning = true } }

// RawText sends the answer as the model wrote it too, with its prose and any
// <think> block. Only [Serve] and a [Hub] do.
func RawText() Option { return func(c *config) { c.rawText = true } }

// ErrorText sends each error's own text. That may quote the provider, a refusal
// or one of your rules, and may name your accounts and hosts.
func ErrorText() Option { return func(c *config) { c.errorText = true } }

func positiveOr[N ~int | ~int64](n, fallback N) N {
	if n > 0 {
		return n
	}
	return fallback
}
