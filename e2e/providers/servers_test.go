package providers

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/e2e/servers"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// An opener sends a request by some client, and returns the source of its response.
type opener func(*testing.T, *servers.Server, endpoint, object) *sse.Source

func overHTTP(t *testing.T, server *servers.Server, e endpoint, body object) *sse.Source {
	return sse.Read(server.Post(t, e.path, body)) //nolint:bodyclose // The source closes it.
}

func TestServers(t *testing.T) {
	for _, e := range endpoints {
		t.Run(e.name, func(t *testing.T) {
			p := probe{e, e.start(t), overHTTP}
			t.Run("not streamed", p.notStreamed)
			p.run(t)
		})
	}
}

// A probe asks one running server through one client.
type probe struct {
	endpoint
	server *servers.Server
	open   opener
}

func (p probe) run(t *testing.T) {
	t.Run("complete", p.complete)
	t.Run("token limits", p.tokenLimits)
	t.Run("stop word", p.stopWord)
	t.Run("bad request", p.badRequest)
	t.Run("server stopped", p.serverStopped)
}

func (p probe) ask(t *testing.T, r request) (*stream.Stream, *stream.Result) {
	t.Helper()
	source := p.open(t, p.server, p.endpoint, p.body(r))
	s := stream.New(source, stream.Keep())
	result := s.Wait()
	if source.Format() != p.format {
		t.Fatalf("format %q, want %q; verdict: %v", source.Format(), p.format, result.Err)
	}
	return s, result
}

// payload returns the part that holds the JSON, or nil if it never began.
func (p probe) payload(result *stream.Result) *stream.Part {
	for _, part := range result.Parts {
		if part.Kind == stream.ToolPart == p.tool {
			return part
		}
	}
	return nil
}

// wantUser checks a complete result against encoding/json.
func (p probe) wantUser(t *testing.T, r request) {
	t.Helper()
	s, result := p.ask(t, r)
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	type user struct {
		Name string      `json:"name"`
		Age  json.Number `json:"age"`
	}
	part := p.payload(result)
	got, err := partial.Decode[user](part.Documents()[0].Value)
	var want user
	if err := errors.Join(err, json.Unmarshal([]byte(part.Raw()), &want)); err != nil || want.Age == "" {
		t.Fatalf("reading %q: %v", part.Raw(), err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-encoding/json +got):\n%s", diff)
	}
	if calls, _ := s.SafeCalls(); p.tool && (len(calls) == 0 || calls[0].Name != "save" || calls[0].ID == "") {
		t.Errorf("safe calls %v, want save with an id", calls)
	}
	if result.Usage.Input == 0 || result.Usage.Output == 0 {
		t.Errorf("usage %+v, want counts", result.Usage)
	}
}

func (p probe) complete(t *testing.T) { p.wantUser(t, ordinary) }

func (p probe) notStreamed(t *testing.T) {
	r := ordinary
	r.whole = true
	p.wantUser(t, r)
}

func (p probe) wantCut(t *testing.T, r request) *stream.Result {
	t.Helper()
	s, result := p.ask(t, r)
	// A clean finish with no text at all leaves nothing to show the cut.
	if blank := p.hidesLimit && result.Bytes == 0; result.Outcome != partial.Truncated && (!blank || result.Outcome != partial.NoJSON) {
		t.Errorf("with %d tokens: %v (%v), want truncated", r.tokens, result.Outcome, result.Err)
	}
	if calls, _ := s.SafeCalls(); len(calls) > 0 {
		t.Errorf("with %d tokens: the cut call %q is safe", r.tokens, calls[0].Raw())
	}
	return result
}

// The model may ramble for hundreds of tokens before a call, so the steps widen.
func (p probe) tokenLimits(t *testing.T) {
	inside := 0
	for tokens := 1; tokens < 1000 && inside < 24; tokens += max(1, (tokens-32)/4) {
		result := p.wantCut(t, request{schema: endlessSchema, tokens: tokens})
		if !p.hidesLimit && result.Finish.Class != stream.FinishLength {
			t.Errorf("with %d tokens: finish %+v, want length", tokens, result.Finish)
		}
		if part := p.payload(result); part != nil && part.Snapshot().State("") == partial.Open {
			inside++
		}
	}
	if inside == 0 {
		t.Error("no limit fell inside the JSON")
	}
}

// A stop word is a clean finish to the server, so only the JSON shows the cut.
func (p probe) stopWord(t *testing.T) {
	r := ordinary
	r.stop = []string{`"age"`}
	result := p.wantCut(t, r)
	if result.Finish.Class != stream.FinishComplete {
		t.Errorf("finish %+v, want a clean one", result.Finish)
	}
	if part := p.payload(result); part == nil || !strings.Contains(part.Raw(), `"name"`) {
		t.Error("the text before the stop word is lost")
	}
}

func (p probe) badRequest(t *testing.T) {
	body := p.body(ordinary)
	body["messages"], body["input"], body["prompt"] = 7, 7, true
	if p.format == "anthropic" {
		delete(body, "messages") // llama.cpp takes any value there.
	}
	result := stream.New(p.open(t, p.server, p.endpoint, body)).Wait()
	reported, ok := errors.AsType[*sse.Error](result.Err)
	if !ok || reported.Status < http.StatusBadRequest || reported.Message == "" || strings.HasPrefix(reported.Message, "{") {
		t.Fatalf("verdict %v, want the provider's status and message", result.Err)
	}
	if strings.Contains(result.Err.Error(), p.server.URL) {
		t.Errorf("the URL is in %q", result.Err)
	}
}

func (p probe) serverStopped(t *testing.T) {
	source := p.open(t, p.server, p.endpoint, p.body(request{schema: endlessSchema, tokens: 3500}))
	s := stream.New(&tripwire{source, p.server}, stream.Keep())
	result := s.Wait()
	if result.Outcome != partial.Truncated || !errors.Is(result.Err, stream.ErrDropped) || result.Finish.Class != 0 {
		t.Errorf("%v (%v) with finish %+v, want a dropped connection", result.Outcome, result.Err, result.Finish)
	}
	if part := p.payload(result); part == nil || part.Snapshot().State("") != partial.Open {
		t.Error("what had arrived is lost")
	}
}

// A tripwire stops the server as soon as an array opens.
type tripwire struct {
	stream.Source
	server *servers.Server
}

func (w *tripwire) Next() (stream.Delta, error) {
	delta, err := w.Source.Next()
	if strings.Contains(delta.Text, "[") {
		w.server.Stop()
	}
	return delta, err
}
