package retry

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

const (
	firstWait = 500 * time.Millisecond
	maxWait   = time.Minute
)

// temporary reports whether a failure says that it will pass, and soon enough to
// wait for.
func temporary(err error) bool {
	var passing interface{ Temporary() bool }
	return errors.As(err, &passing) && passing.Temporary() && delayOf(err) <= maxWait
}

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
