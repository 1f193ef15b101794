package relay_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// records returns the deltas of a document of about n bytes, three bytes in each.
func records(n int) (deltas []stream.Delta) {
	const record = `{"id":1234,"name":"麻婆豆腐 with rice","tags":["hot","quick"],"ok":true},`
	for piece := range slices.Chunk([]byte(`{"items":[`+strings.Repeat(record, n/len(record))+`null]}`), 3) {
		deltas = append(deltas, text(string(piece)))
	}
	return append(deltas, stop)
}

// A counter is a ResponseWriter that only counts.
type counter struct {
	*httptest.ResponseRecorder
	bytes int
}

func (c *counter) Write(p []byte) (int, error)    { c.bytes += len(p); return len(p), nil }
func (*counter) SetWriteDeadline(time.Time) error { return nil }

func bytesSent(t tester, deltas []stream.Delta, opts ...relay.Option) int {
	w := &counter{ResponseRecorder: httptest.NewRecorder()}
	check(t, nil, relay.Serve(w, httptest.NewRequest(http.MethodGet, "/", nil), saying(deltas...), opts...))
	return w.bytes
}

func TestTenTimesTheDocumentCostsAtMostElevenTimesTheBytes(t *testing.T) {
	small, large := bytesSent(t, records(10_000), relay.Interval(0)), bytesSent(t, records(100_000), relay.Interval(0))
	if t.Logf("%d and %d bytes", small, large); small < 10_000 || large > 11*small {
		t.Fail()
	}
}

func BenchmarkServe(b *testing.B) {
	for _, interval := range []time.Duration{0, 30 * time.Millisecond} {
		for _, size := range []int{10_000, 1_000_000} {
			deltas := records(size)
			b.Run(fmt.Sprintf("%v/%d", interval, size), func(b *testing.B) {
				for b.Loop() {
					bytesSent(b, deltas, relay.Interval(interval))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(deltas)), "ns/token")
			})
		}
	}
}
