package sources

import "sync/atomic"

// A MemoryLimiter is a source whose own memory grows with the response.
type MemoryLimiter interface {
	// LimitMemory is called before the first Next. If the source finds that its own
	// share no longer fits, Next fails with a limit error.
	LimitMemory(*Memory)
}

// Memory is the limit of stream.MaxMemory, which a stream and its source share. The shares
// are atomic because a wrapper may read the source on a goroutine of its own.
type Memory struct {
	Limit  int
	shares [2]atomic.Int64
}

// A Holder is one of the two that share a [Memory].
type Holder uint8

// The holders of a [Memory].
const (
	ByStream Holder = iota
	BySource
)

// grain is how far a share may drift, in bytes, before the other holder sees the change. An
// atomic store for each delta would be slow.
const grain = 1024

// Fits notes how many bytes a holder has now, and reports whether both shares fit the limit.
func (m *Memory) Fits(holder Holder, bytes int) bool {
	if drift := bytes - int(m.shares[holder].Load()); drift >= grain || drift <= -grain {
		m.shares[holder].Store(int64(bytes))
	}
	return bytes+int(m.shares[1-holder].Load()) <= m.Limit
}
