package gateway

import (
	"net/http"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// Clients choose the names of models and schemas, so their number and their length are bounded.
const (
	maxLabelPairs  = 200
	maxLabelLength = 100
)

// A labelPair is the model and the schema that a request is counted under.
type labelPair struct{ model, schema string }

var otherPair = labelPair{"other", "other"}

// metrics are the counts of one gateway.
type metrics struct {
	registry *prometheus.Registry

	// These are by model and schema.
	requests, attempts, repairs, mended, tokens *prometheus.CounterVec
	seconds, firstValueSeconds                  *prometheus.HistogramVec

	badRequests                 *prometheus.CounterVec
	passed, denied, lostRecords prometheus.Counter
	running                     prometheus.Gauge

	mu    sync.Mutex
	pairs map[labelPair]bool
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("jsondrip_", registry))
	pair := []string{"model", "schema"}
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, slices.Concat(pair, labels))
	}
	times := func(name, help string) *prometheus.HistogramVec {
		return add.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.125, 2, 13)}, pair)
	}
	counter := func(name, help string) prometheus.Counter {
		return add.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return &metrics{
		registry: registry, pairs: map[labelPair]bool{},

		requests:          counters("requests_total", "Checked requests, by their outcome.", "outcome"),
		attempts:          counters("attempts_total", "Requests to the upstream, those for repairs included."),
		repairs:           counters("repairs_total", "Slips that were repaired in answers, by their kind.", "kind"),
		mended:            counters("mended_total", "Answers that are a repair by the repair model."),
		tokens:            counters("tokens_total", "Tokens of all attempts, as the upstream counts them.", "kind"),
		seconds:           times("request_seconds", "Time from a request to its verdict."),
		firstValueSeconds: times("first_value_seconds", "Time from a request to the first value of a document."),

		badRequests: add.NewCounterVec(prometheus.CounterOpts{Name: "bad_requests_total", Help: "Requests that were not sent upstream, by the error's code."}, []string{"code"}),
		passed:      counter("passed_total", "Requests for a completion that passed through unchecked."),
		denied:      counter("extra_denied_total", "Extra requests that were not made, since their rate was spent."),
		lostRecords: counter("records_lost_total", "Records that could not be written."),
		running:     add.NewGauge(prometheus.GaugeOpts{Name: "running_requests", Help: "Checked requests that have not ended."}),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// labelsOf returns the pair that an exchange is counted under. A new pair needs a request that the
// upstream accepted, so that a client with no key cannot use up the pairs.
func (m *metrics) labelsOf(x *exchange) labelPair {
	pair := labelPair{x.label(x.request.model), x.label(x.request.schemaName)}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pairs[pair] {
		return pair
	}
	if !x.accepted || len(m.pairs) == maxLabelPairs {
		return otherPair
	}
	m.pairs[pair] = true
	for outcome := partial.Complete; outcome <= partial.Stopped; outcome++ {
		m.requests.WithLabelValues(pair.model, pair.schema, outcome.String()) // A rate misses the first count of a series that had no zero.
	}
	return pair
}

// label returns a name that the client chose, as metrics and records show it.
func (x *exchange) label(name string) string {
	return display.Head(withoutKeys(name, x.client.Header), maxLabelLength)
}

func (m *metrics) observe(x *exchange, end *ending) {
	pair, result := m.labelsOf(x), end.result
	count := func(counters *prometheus.CounterVec, n int, labels ...string) {
		counters.WithLabelValues(append([]string{pair.model, pair.schema}, labels...)...).Add(float64(max(n, 0)))
	}
	count(m.requests, 1, partial.OutcomeOf(end.verdict).String())
	count(m.attempts, result.Attempts)
	count(m.tokens, result.Usage.Input, "input")
	count(m.tokens, result.Usage.Cached, "cached")
	count(m.tokens, result.Usage.Output, "output")
	count(m.tokens, result.Usage.Reasoning, "reasoning")
	for kind, n := range result.Repairs {
		count(m.repairs, n, kind.String())
	}
	if result.Mended && end.verdict == nil {
		count(m.mended, 1)
	}
	m.seconds.WithLabelValues(pair.model, pair.schema).Observe(result.Elapsed.Seconds())
	if result.FirstValue > 0 {
		m.firstValueSeconds.WithLabelValues(pair.model, pair.schema).Observe(result.FirstValue.Seconds())
	}
}
