package relay_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/relay"
)

func TestAGenerationExpiresByItsLastBatch(t *testing.T) {
	for name, last := range map[string]time.Duration{"later": time.Hour, "sooner": time.Second} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var log relay.MemoryLog
				add := func(seq int64, retention time.Duration) {
					check(t, nil, log.Append(t.Context(), "id", relay.Batch{Entries: []relay.Entry{{Seq: seq}}, Retention: retention}))
				}
				entriesAfter := func(wait time.Duration) int {
					time.Sleep(wait)
					synctest.Wait()
					entries, err := log.Read(t.Context(), "id", 0)
					check(t, nil, err)
					return len(entries)
				}
				add(1, time.Minute)
				check(t, 1, entriesAfter(10*time.Second))
				add(2, last)
				check(t, 2, entriesAfter(last-time.Millisecond))
				check(t, 0, entriesAfter(time.Millisecond))
			})
		})
	}
}
