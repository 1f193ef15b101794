package retry

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"time"
)

// The wait between failures doubles from firstWait up to maxWait.
const (
	firstWait = 500 * time.Millisecond
	maxWait   = time.Minute
)

// isTemporary reports whether a failure says that it will pass, and soon enough to
// wait for.
func isTemporary(err error) bool {
	var passing interface{ Temporary() bool }
	return errors.As(err, &passing) && passing.Temporary() && delayOf(err) <= maxWait
}

// couldNotConnect reports whether a server was out of reach, as it is while it
// restarts. A host that does not exist is a mistake, and will not pass.
func couldNotConnect(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound {
		return false
	}
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

// An unreachableError makes a failure to connect temporary. Package net does not.
type unreachableError struct{ error }

func (unreachableError) Temporary() bool { return true }
func (e unreachableError) Unwrap() error { return e.error }

// delayOf returns how long a provider's error asks the client to wait, or 0.
func delayOf(err error) time.Duration {
	var delayed interface{ RetryDelay() time.Duration }
	if errors.As(err, &delayed) {
		return delayed.RetryDelay()
	}
	return 0
}

// backOff waits after the nth failure in a row. The wait is partly random, so that
// clients that failed together do not come back together.
func backOff(ctx context.Context, n int, err error) {
	wait := min(firstWait<<min(n-1, 8), maxWait)
	select {
	case <-time.After(max(wait-rand.N(wait/4), delayOf(err))):
	case <-ctx.Done():
	}
}
