package sse_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/internal/wiretest"
)

func TestEventSize(t *testing.T) {
	small := sse.MaxEventSize(1000)
	after := func(head, pattern string) io.Reader {
		return io.MultiReader(strings.NewReader(head), wiretest.Endless(pattern))
	}
	large := wiretest.ChatDelta(`"content":"` + strings.Repeat("x", 1000) + `"`)
	piped, pusher := sse.Pipe(small)
	go func() { pusher.Close(pusher.Push([]byte(large))) }()
	for name, source := range map[string]*sse.Source{
		"default":    sse.FromReader(after("data: ", "x"), sse.MaxEventSize(0)),
		"data lines": sse.FromReader(wiretest.Endless("data: x\n"), small),
		"comment":    sse.FromReader(after(":", "x"), small),
		"object":     sse.FromReader(after(`{"a":"`, "}"), small),
		"element":    sse.FromReader(after(`[{"a":`, " "), small),
		"SDK":        sse.FromSDK(&fakeSDK{payloads: []string{large}}, small),
		"pipe":       piped,
	} {
		err := wiretest.Wait(source).Err
		if _, ok := errors.AsType[*partial.LimitError](err); !ok || !strings.Contains(err.Error(), "size") {
			t.Errorf("%s: %v, want a limit on size", name, err)
		}
	}

	keepAlives := strings.Repeat(": ping\n", 1000) + wiretest.Events(wiretest.ChatOpening, wiretest.ChatClosing, wiretest.ChatStop)
	if err := wiretest.Wait(sse.FromReader(strings.NewReader(keepAlives), small)).Err; err != nil {
		t.Errorf("comments count towards the limit: %v", err)
	}
}

func TestLargeEvent(t *testing.T) {
	want := strings.Repeat("苏州 \n", 100_000)
	large := wiretest.ChatDelta(`"reasoning":"` + strings.ReplaceAll(want, "\n", `\n`) + `"`)
	for _, body := range []string{wiretest.Events(wiretest.ChatOpening, large, wiretest.ChatClosing, wiretest.ChatStop), wiretest.ChatOpening + large + wiretest.ChatClosing + wiretest.ChatStop} {
		result := wiretest.Wait(sse.FromReader(iotest.HalfReader(strings.NewReader(body))))
		if result.Err != nil || result.Parts[1].Raw() != want {
			t.Errorf("verdict %v, or the text differs", result.Err)
		}
	}
}

func TestPayloadOfTinyValues(t *testing.T) {
	tiny := "[" + strings.Repeat("{},", 600_000) + "{}]"
	err := wiretest.Wait(sse.FromReader(strings.NewReader(wiretest.Events(wiretest.ChatOpening, `{"x":`+tiny+`}`)))).Err
	if limit, ok := errors.AsType[*partial.LimitError](err); !ok || limit.Limit != sse.LimitValues {
		t.Errorf("verdict %v, want the limit on values", err)
	}
	if err := wiretest.Wait(sse.FromReader(strings.NewReader(wiretest.Events(wiretest.ChatOpening, wiretest.ChatChunk(`"logprobs":`+tiny), wiretest.ChatClosing, wiretest.ChatStop)))).Err; err != nil {
		t.Errorf("logprobs count towards the limit: %v", err)
	}
}

func TestTablesAreBounded(t *testing.T) {
	source, pusher := sse.Pipe()
	go func() {
		for n := 0; ; n += 1000 {
			var calls strings.Builder
			for i := range 1000 {
				fmt.Fprintf(&calls, `{"index":%d,"id":"a%[1]d"},`, n+i)
			}
			if pusher.Push([]byte(wiretest.ChatCalls(calls.String()+"{}"))) != nil {
				return
			}
		}
	}()
	defer source.Close()
	var err error
	for err == nil {
		_, err = source.Next()
	}
	if limit, ok := errors.AsType[*partial.LimitError](err); !ok || limit.Max != 100_000 {
		t.Errorf("verdict %v, want the limit on calls", err)
	}
}
