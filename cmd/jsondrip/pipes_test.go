package main

import (
	"context"
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// A recorder is an output that counts its writes, and fails them if it has an error.
type recorder struct {
	strings.Builder
	writes int
	err    error
}

func (r *recorder) Write(p []byte) (int, error) {
	r.writes++
	if r.err != nil {
		return 0, r.err
	}
	return r.Builder.Write(p)
}

// A liveRun is a run whose input stays open. It needs a synctest bubble.
type liveRun struct {
	stdin          *io.PipeWriter
	stdout, stderr recorder
	status         chan int
}

func start(ctx context.Context, t *testing.T, args string) *liveRun {
	r, w := io.Pipe()
	t.Cleanup(func() { w.Close() })
	s := &liveRun{stdin: w, status: make(chan int, 1)}
	go func() { s.status <- run(ctx, strings.Fields(args), r, &s.stdout, &s.stderr) }()
	synctest.Wait()
	return s
}

// send returns once the command is waiting again.
func (s *liveRun) send(t *testing.T, text string) {
	if _, err := io.WriteString(s.stdin, text); err != nil {
		t.Fatal(err)
	}
	synctest.Wait()
}

func TestPrintsBeforeItWaits(t *testing.T) {
	for _, c := range []struct{ args, input, want string }{
		{"parse", `{}`, "{}\n"},
		{"parse", "\ufeff{}", "{}\n"},
		{"parse", `data: {"a":1}`, lines(`{"a":1}`)},
		{"parse --chunk 3 -s /a/*", `{"a":[{}`, "{}\n"},
		{"parse --delay 1h --chunk 2", `{}{}`, "{}\n"},
		{"parse -o partial", `{"a":"b`, lines(`{"a":"b"}`)},
		{"parse -o live", `{"a":"b`, "{\n  \"a\": \"b"},
		{"stream -s /skill", call(0, "f", `{"skill":"git","`), lines(`"git"`)},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := start(t.Context(), t, c.args)
			s.send(t, c.input)
			if s.stdout.String() != c.want {
				t.Errorf("%s: printed %q of %q, want %q", c.args, s.stdout.String(), c.input, c.want)
			}
		})
	}
}

func TestDelayComesBetweenDeltas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now() // by the bubble's clock
		jsondrip(t, "parse --chunk 2 --delay 1s", "{}{}{}")
		if took := time.Since(began); took != 2*time.Second {
			t.Errorf("three deltas took %v", took)
		}
	})
}

func TestInterrupt(t *testing.T) {
	for _, c := range []struct{ args, input string }{
		{"parse -o result", `{"a":`},
		{"parse -o result --delay 1h --chunk 1", `{"a":`},
		{"stream -o result", say(0, `{"a":`)},
		{"stream -o result", ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, interrupt := context.WithCancelCause(t.Context())
			s := start(ctx, t, c.args)
			s.send(t, c.input)
			interrupt(errors.New("interrupted"))
			synctest.Wait()
			if len(s.status) == 0 || <-s.status != 1 || s.stderr.String() != "jsondrip: interrupted\n" ||
				!strings.HasPrefix(s.stdout.String(), `{"outcome":"stopped"`) {
				t.Errorf("%s: printed %q and %q", c.args, s.stdout.String(), s.stderr.String())
			}
		})
	}
}

func TestEndMarkerEndsAnOpenPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t.Context(), t, "stream")
		s.send(t, call(0, "f", `{"a":1}`)+"data: [DONE]\n\n")
		if status := <-s.status; status != 0 || s.stdout.String() != lines(`{"a":1}`) {
			t.Errorf("status %d, printed %q and %q", status, s.stdout.String(), s.stderr.String())
		}
	})
}

func TestIdleTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := start(t.Context(), t, "stream --idle-timeout 1m -s /a")
		s.send(t, say(0, `{"a":1,`))
		if status := <-s.status; status != 3 || s.stdout.String() != "1\n" || !strings.Contains(s.stderr.String(), "--idle-timeout raises it") {
			t.Errorf("status %d, printed %q and %q", status, s.stdout.String(), s.stderr.String())
		}
	})
}

func TestBrokenOutputStopsTheReading(t *testing.T) {
	for err, want := range map[error]string{syscall.EPIPE: "", errors.New("disk full"): "jsondrip: disk full\n"} {
		synctest.Test(t, func(t *testing.T) {
			s := start(t.Context(), t, "parse")
			s.stdout.err = err
			s.send(t, `{"a":1}`)
			if status := <-s.status; status != 2 || s.stderr.String() != want {
				t.Errorf("%v: status %d and %q", err, status, s.stderr.String())
			}
		})
	}
}

func TestReadErrorKeepsWhatWasRead(t *testing.T) {
	var stdout, stderr strings.Builder
	stdin := io.MultiReader(strings.NewReader(`{"a":1}`), iotest.ErrReader(errors.New("bad disk")))
	status := run(t.Context(), []string{"parse"}, stdin, &stdout, &stderr)
	if got, want := (ending{status, stdout.String(), stderr.String()}), (ending{2, lines(`{"a":1}`), "jsondrip: bad disk\n"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

type countingReader struct {
	io.Reader
	reads int
}

func (r *countingReader) Read(p []byte) (int, error) {
	r.reads++
	return r.Reader.Read(p)
}

func TestLargeInputTakesFewSystemCalls(t *testing.T) {
	text := strings.Repeat(`{"id":12345}`+"\n", 20_000)
	stdin := &countingReader{Reader: strings.NewReader(text)}
	var stdout recorder
	run(t.Context(), []string{"parse", "--chunk", "4"}, stdin, &stdout, io.Discard)
	if stdout.String() != text || stdin.reads > 20 || stdout.writes > 20 {
		t.Errorf("printed %d of %d bytes, in %d reads and %d writes", stdout.Len(), len(text), stdin.reads, stdout.writes)
	}
}

func TestTheFirstDeltaOfALiveResponseIsTimedFromTheStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		go func() {
			for _, event := range []string{say(0, ""), say(0, "{}"), finish(0, "stop")} {
				time.Sleep(100 * time.Millisecond)
				_, _ = io.WriteString(w, event) // The result would show a failure.
			}
			_ = w.Close()
		}()
		var stdout strings.Builder
		run(t.Context(), []string{"stream", "-o", "result"}, r, &stdout, io.Discard)
		if got := firstDelta.FindString(stdout.String()); got != `,"first_delta_ms":200` {
			t.Errorf("got %s", &stdout)
		}
	})
}
