package sse_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
	"github.com/jsondrip/jsondrip/stream"
)

// These tests run under synctest, which fails them if a call hangs or a goroutine
// is left behind.

// stalled returns a body that stays open after its text.
func stalled(text string) io.ReadCloser {
	r, w := io.Pipe()
	go func() { _, _ = io.WriteString(w, text) }()
	return r
}

func TestCancel(t *testing.T) {
	for name, open := range map[string]func() *sse.Source{
		"body": func() *sse.Source { return sse.FromReader(stalled(wiretest.Events(wiretest.ChatOpening) + "data: {")) },
		"error's body": func() *sse.Source {
			resp := wiretest.Respond(500, nil, nil) //nolint:bodyclose // The source closes it.
			resp.Body = stalled("<p>")
			return sse.Read(resp)
		},
		"pipe": func() *sse.Source { source, _ := sse.Pipe(); return source },
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if err := stream.New(open(), stream.Context(ctx)).Wait().Err; !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: %v, want the context's error", name, err)
			}
		})
	}
}

func TestCloseEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body := stalled(wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing))
		source := sse.FromReader(body)
		if _, err := source.Next(); err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(source.Close(), source.Close()); err != nil {
			t.Fatal(err)
		}
		if _, err := source.Next(); !errors.Is(err, stream.ErrClosed) {
			t.Errorf("Next after Close: %v", err)
		}
		if _, err := body.Read(nil); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("the body is still open: %v", err)
		}
	})
}

func TestNoGoroutineIsLeftWithoutClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if _, err := sse.FromReader(strings.NewReader(wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing))).Next(); err != nil {
			t.Error(err)
		}
	})
}

func TestServerLingersAfterTheEndMarker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if err := wiretest.Wait(sse.FromReader(stalled(wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, "[DONE]")))).Err; err != nil {
			t.Error(err)
		}
	})
}

// Responses pass their buffers on, in whatever state a cut or an error left them.
func TestResponsesStayApart(t *testing.T) {
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			text := fmt.Sprint(i, i, i)
			body := wiretest.Events(wiretest.ChatDelta(`"content":"` + text + `"`))
			for _, tail := range slices.Repeat([]string{"", `data: {"a":"b`, `{"a":[`, "stray", wiretest.Events("{]")}, 20) {
				if result := wiretest.Wait(sse.FromReader(strings.NewReader(body + tail))); len(result.Parts) != 1 || result.Parts[0].Raw() != text {
					t.Errorf("%q: %s (%v)", body+tail, wiretest.Summary(result), result.Err)
				}
			}
		})
	}
	wg.Wait()
}

func TestPipe(t *testing.T) {
	reset := &net.OpError{Op: "read", Err: errors.New("reset")}
	synctest.Test(t, func(t *testing.T) {
		source, pusher := sse.Pipe()
		go func() {
			buf := []byte(wiretest.ChatOpening)
			_ = pusher.Push(buf)
			clear(buf)
			pusher.Close(reset)
			pusher.Close(nil)
		}()
		if result := wiretest.Wait(source); wiretest.Summary(result) != `truncated | text={"a":` || !errors.Is(result.Err, reset) {
			t.Errorf("%s: %v", wiretest.Summary(result), result.Err)
		}
		if err := pusher.Push([]byte(wiretest.ChatClosing)); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("Push after the end: %v", err)
		}
	})
}

func TestOnlyABrokenPipeIsADrop(t *testing.T) {
	text, finished := []string{wiretest.ChatOpening, wiretest.ChatClosing}, []string{wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop}
	for _, tt := range []struct {
		payloads []string
		cause    error
		want     partial.Outcome
	}{
		{nil, &sse.Error{Status: 401}, partial.Failed},
		{text, errors.New("401 Unauthorized"), partial.Failed},
		{finished, errors.New("the account is closed"), partial.Failed},
		{[]string{wiretest.ChatOpening, wiretest.ChatClosing, "[DONE]"}, context.Canceled, partial.Stopped},
		{text, io.ErrUnexpectedEOF, partial.Truncated},
		{text, fmt.Errorf("close 1006: %w", stream.ErrDropped), partial.Truncated},
		{finished, io.ErrUnexpectedEOF, partial.Complete},
		{finished, io.EOF, partial.Complete},
	} {
		source, pusher := sse.Pipe()
		go func() {
			for _, payload := range tt.payloads {
				_ = pusher.Push([]byte(payload))
			}
			pusher.Close(tt.cause)
		}()
		if result := wiretest.Wait(source); result.Outcome != tt.want || result.Err == nil != (tt.want == partial.Complete) {
			t.Errorf("%v: %v (%v), want %v", tt.cause, result.Outcome, result.Err, tt.want)
		}
	}
}

func TestNamedFormat(t *testing.T) {
	for body, want := range map[string]string{wiretest.Events(wiretest.ChatOpening): "it looks like openai-chat", `{"a":1}`: `it starts: {"a":1}`} {
		err := wiretest.Wait(sse.FromReader(strings.NewReader(body), sse.As(sse.Anthropic))).Err
		if !errors.Is(err, sse.ErrNotResponse) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want it to say %q", body, err, want)
		}
	}
	tooBare := `{"response":"{}"}{"done":true}`
	if got := wiretest.Summary(wiretest.Wait(sse.FromReader(strings.NewReader(tooBare), sse.As(sse.Ollama)))); got != "complete | text={}" {
		t.Errorf("a body that only its name can tell: %s", got)
	}
	if _, err := sse.FormatNamed("claude"); err == nil || !strings.Contains(err.Error(), "anthropic") {
		t.Errorf("an unknown name: %v, want the known ones", err)
	}
}

func TestOwnFormat(t *testing.T) {
	format := sse.NewFormat("mine", func() sse.Decoder {
		return func(e sse.Event) ([]stream.Delta, error) {
			if e.Type == "error" {
				return nil, &sse.Error{Message: e.Data}
			}
			token, err := partial.Parse[struct {
				Text string
				End  bool
			}](e.Data)
			return []stream.Delta{{Text: token.Text, End: token.End}}, err
		}
	})
	const text = `{"Text":"{}"}`
	for body, want := range map[string]string{
		wiretest.Events(text, `{"End":true}`):          "complete",
		"[" + text + `,{"End":true}]`:                  "complete",
		"[" + text + "]":                               "truncated",
		wiretest.Events(text) + `data: {"End":`:        "truncated",
		wiretest.Events(text, `{"End":`):               "failed",
		wiretest.Events(text) + "event: error\ndata:x": "failed",
	} {
		source := sse.FromReader(strings.NewReader(body), sse.As(format))
		if got := wiretest.Summary(wiretest.Wait(source)); got != want+" | text={}" || source.Format() != "mine" {
			t.Errorf("%q: %s in %q, want %s", body, got, source.Format(), want)
		}
	}
}

func TestOpenStreamIsSmall(t *testing.T) {
	huge := `{"padding":"` + strings.Repeat("x", 100_000) + `"}`
	body := wiretest.Events(wiretest.ChatOpening, huge) + strings.Repeat(wiretest.Events(wiretest.ChatDelta(`"content":" "`)), 200)
	held := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc + stats.StackInuse)
	}
	const count = 100
	before := held()
	for range count {
		source := sse.FromReader(strings.NewReader(body))
		defer source.Close()
		for range 150 {
			if _, err := source.Next(); err != nil {
				t.Fatal(err)
			}
		}
	}
	if each := (held() - before) / count; each > 12<<10 {
		t.Errorf("an open source holds %d bytes after a large event", each)
	}
}

func TestMain(m *testing.M) {
	proptest.Seed()
	os.Exit(m.Run())
}
