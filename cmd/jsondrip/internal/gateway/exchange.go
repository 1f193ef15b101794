package gateway

// An exchange has one rule of its own: text that has gone out cannot be taken back. Until then
// package retry may replace the answer freely. From then on it may only continue it.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// The ways to continue a cut answer that are not a [retry.API].
const (
	followUp     = "follow-up"
	plainPrefill = "prefill"
)

// Continuations are the ways to continue a cut answer. The first is the default.
var Continuations = []string{
	followUp, plainPrefill, string(retry.DeepSeek), string(retry.Mistral), string(retry.Kimi), string(retry.Qwen), string(retry.VLLM),
}

var errWithdrawn = fmt.Errorf("%w: the text that was sent proved not to be the answer", stream.ErrWithdrawn)

// An exchange is one checked request, with all that is asked of the upstream for it.
type exchange struct {
	gateway *Gateway
	request *request
	client  *http.Request
	w       http.ResponseWriter
	chunks  *chunkWriter // nil unless the reply is streamed

	started time.Time
	opening *opening // of the latest response of the client's model
	shared  *head    // what the whole reply says of itself, once that is fixed

	accepted bool  // the upstream has answered some request with a success
	final    error // the verdict on an answer that failed after some of it went out

	found findings
}

// findings are what the current attempt has given, in a request that asks for JSON.
type findings struct {
	answer engine.Answer     // chooses among the documents
	first  *partial.Document // the first of them that stands, which alone may go out while it is open
}

// An ending is what came of an exchange.
type ending struct {
	result  *stream.Result
	verdict error // the result's error, or one that the gateway found

	// These are set only if the verdict is nil.
	document partial.Value // absent if the reply is words or calls alone
	calls    []*stream.Part
	turn     object // the assistant's message as the upstream wrote it, if that was kept
}

func newExchange(g *Gateway, w http.ResponseWriter, client *http.Request, r *request) *exchange {
	x := &exchange{gateway: g, request: r, client: client, w: w, started: time.Now(), opening: &opening{}}
	x.found = findings{answer: engine.NewAnswer()}
	if r.streaming {
		x.chunks = newChunkWriter(w, x.head)
	}
	return x
}

// exchangeKey finds an exchange in the context that the repair model is asked with.
type exchangeKey struct{}

// run gets the answer, reports on it and replies.
func (x *exchange) run(ctx context.Context) {
	s := retry.New(context.WithValue(ctx, exchangeKey{}, x), x.ask, x.options()...)
	defer s.Close()
	control := sources.ControlOf(s)
	control.Judge(func(verdict error) error { return x.judge(verdict, control.Called()) })
	end := x.read(s)

	x.gateway.metrics.observe(x, end)
	if x.gateway.recorder != nil {
		x.gateway.recorder.record(x, end)
	}
	x.reply(end)
}

func (x *exchange) options() []stream.Option {
	g, r := x.gateway, x.request
	opts := slices.Concat(g.config.Stream, []stream.Option{retry.Attempts(g.config.Attempts), retry.Allow(x.allow), retry.Timeout(0)})
	if r.answer != nil {
		opts = append(opts, r.answer.options...)
	}
	if r.tools != nil {
		opts = append(opts, r.tools.options...)
	}
	if r.tools != nil || !r.streaming {
		opts = append(opts, stream.KeepMessages())
	}
	if g.recorder != nil {
		opts = append(opts, stream.Keep())
	}
	if g.repairer != nil {
		opts = append(opts, retry.Repair(g.repairer.For(ownerOf(x.client))))
	}
	switch g.config.Continue {
	case followUp:
	case plainPrefill:
		opts = append(opts, retry.Prefill())
	default:
		opts = append(opts, retry.PrefillFor(retry.API(g.config.Continue)))
	}
	return opts
}

// ask makes one attempt.
func (x *exchange) ask(ctx context.Context, attempt retry.Request) (stream.Source, error) {
	response, err := x.post(ctx, x.request.bodyFor(attempt, x.gateway.config.Continue)) //nolint:bodyclose // The source closes it.
	if err != nil {
		return nil, err
	}
	if x.chunks == nil || !x.chunks.begun {
		clear(x.w.Header()) // Those of an earlier attempt no longer hold.
		forwardHeaders(x.w.Header(), response.Header)
		x.opening = &opening{ReadCloser: response.Body, limit: wholeOpening}
		if x.chunks != nil {
			x.opening.limit = streamedOpening
		}
		response.Body = x.opening
	}
	if x.chunks != nil {
		response.Body = flushingBody{response.Body, x.chunks}
	}
	return sse.Read(response, x.gateway.wire...), nil
}

// askRepairModel asks for a repair with the client's own key, and with nothing else of its request.
func askRepairModel(ctx context.Context, messages []retry.Message) (stream.Source, error) {
	x := ctx.Value(exchangeKey{}).(*exchange)
	response, err := x.post(ctx, encode(object{"model": encode(x.gateway.config.RepairModel), "messages": encode(messages)})) //nolint:bodyclose // The source closes it.
	if err != nil {
		return nil, err
	}
	return sse.Read(response, x.gateway.wire...), nil
}

func (x *exchange) post(ctx context.Context, body []byte) (*http.Response, error) {
	request := x.gateway.upstream.newRequest(ctx, x.client, completionsPath, body)
	if x.accepted {
		request.Header.Del("Idempotency-Key") // The upstream would repeat its first answer.
	}
	response, err := x.gateway.upstream.RoundTrip(request)
	x.accepted = x.accepted || err == nil && response.StatusCode/100 == 2
	return response, err
}

// allow reports whether an extra request may be made. If the upstream turned the first one down,
// nothing has been paid for, and the client's SDK has its own rules for trying again.
func (x *exchange) allow() bool {
	if !x.accepted || x.final != nil {
		return false
	}
	if !x.gateway.extra.Allow() {
		x.gateway.metrics.denied.Inc()
		return false
	}
	if x.chunks != nil {
		x.chunks.flush() // A wait may follow.
	}
	return true
}

// judge has the last word on each answer, before package retry decides whether to replace it.
func (x *exchange) judge(verdict error, called []string) error {
	if verdict == nil {
		verdict = x.request.toolChoice.check(called)
	}
	if verdict == nil && x.request.answer != nil {
		verdict = x.checkFindings(len(called) > 0)
	}
	if x.textIsOut() {
		x.final = verdict
	}
	return verdict
}

// checkFindings returns nil if a reply has what a request for JSON takes: one document, or
// calls of the request's tools. The stream alone would also take several documents, or words.
func (x *exchange) checkFindings(hasCalls bool) error {
	chosen, err := x.found.answer.Chosen()
	switch {
	case x.textIsOut() && chosen != x.found.first:
		return errWithdrawn
	case !hasCalls && chosen == nil:
		return &partial.NoJSONError{}
	}
	return err
}

func (x *exchange) textIsOut() bool { return x.chunks != nil && x.chunks.hasContent }

// read follows the stream to its verdict, or until text that has gone out proves bad.
func (x *exchange) read(s *stream.Stream) *ending {
	var early error
	switch {
	case x.request.answer != nil:
		early = x.followDocuments(s)
	case x.chunks != nil:
		early = x.followWords(s)
	}
	if early != nil {
		_ = s.Close() // The upstream's connection is of no more use.
		return &ending{result: s.Wait(), verdict: early}
	}

	end := &ending{}
	if x.request.tools != nil {
		end.calls, end.verdict = s.SafeCalls()
	}
	end.result = s.Wait()
	end.verdict = cmp.Or(end.verdict, end.result.Err)
	if end.verdict != nil {
		return &ending{result: end.result, verdict: end.verdict}
	}
	if chosen, _ := x.found.answer.Chosen(); chosen != nil { // The method judge has reported any error.
		end.document = chosen.Value
	}
	if messages, err := s.Messages(); err == nil && len(messages) == 1 {
		end.turn = object{"turn": messages[0]}.object("turn")
	}
	return end
}

// followDocuments finds the answer, and sends it as it grows if the reply is streamed. It leaves
// the end of the document for the verdict, so that no client has whole JSON before it is checked.
func (x *exchange) followDocuments(s *stream.Stream) error {
	for event, verdict := range s.Updates() {
		doc := event.Document
		switch {
		case verdict != nil:
		case event.Kind == stream.Restarted:
			x.found = findings{answer: engine.NewAnswer()}
			if x.textIsOut() {
				return cmp.Or(x.final, errWithdrawn) // A cached repair needs no request, so allow cannot stop it.
			}
		case event.Kind == partial.Reasoning && x.chunks != nil:
			x.chunks.reasoning(event.Text)
		case doc == nil || event.Part.Kind != stream.TextPart || event.Part.Choice != 0:
		case event.Kind == partial.Withdrawn:
			if x.textIsOut() && x.found.first.Withdrawn() {
				return cmp.Or(doc.Err, errWithdrawn)
			}
		case event.Kind == partial.DocumentOpened:
			if !x.textIsOut() && (x.found.first == nil || x.found.first.Withdrawn()) {
				x.found.first = doc
			}
		case event.Kind == partial.DocumentGrew:
			if x.chunks != nil && doc == x.found.first && doc.Open() {
				x.chunks.document(event.Value)
			}
		case event.Kind == partial.DocumentClosed:
			x.found.answer.Add(doc)
		case event.Kind == partial.DocumentFailed:
			// The verdict knows more about a cut. For any other fault, the rest need not be paid for.
			if x.textIsOut() && doc == x.found.first && partial.OutcomeOf(doc.Err) < partial.Truncated {
				return doc.Err
			}
		}
	}
	return nil
}

// followWords sends the assistant's words as they arrive, in a reply that may also have calls.
func (x *exchange) followWords(s *stream.Stream) error {
	handlers := []stream.Handler{
		stream.OnWords(func(text string) error { x.chunks.words(text); return nil }),
		stream.OnReasoning(func(text string) error { x.chunks.reasoning(text); return nil }),
	}
	for {
		err := stream.Handle(s, handlers...)
		switch {
		case !errors.Is(err, stream.ErrWithdrawn):
			return nil // The verdict has any other error.
		case x.textIsOut():
			return err
		case x.chunks.space == "":
			return nil
		}
		x.chunks.space = "" // Only white space was withdrawn, and that had been held back.
	}
}
