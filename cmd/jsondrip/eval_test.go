package main

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestEvalStatus(t *testing.T) {
	half := lines(`{"text":"{}"}`, `{"text":"no"}`)
	for _, c := range []struct {
		args, stdin    string
		status         int
		stdout, stderr string
	}{
		{"--min-success 0.5", half, 0, "1 of 2 outputs complete (50.0%)", ""},
		{"--min-success 0.51", half, 1, "1 of 2", "below --min-success 0.51"},
		{"", half + "{oops}\n", 2, "1 of 2", "-:3: the line is not JSON"},
		{"nowhere.txt", half, 2, "1 of 2", "leaves out 1 input"},
		{"", "", 2, "", "no outputs"},
		{"", strings.Repeat(`{"text":"{}"}`+"\n", 2500) + half, 0, "2501 of 2502 outputs complete (99.9%)", ""},
	} {
		got := jsondrip(t, "eval --input lines - "+c.args, c.stdin)
		if got.Status != c.status || !strings.HasPrefix(got.Stdout, c.stdout) || !strings.Contains(got.Stderr, c.stderr) {
			t.Errorf("eval %s: got %+v", c.args, got)
		}
	}
}

func TestEvalLongRun(t *testing.T) {
	for name, want := range map[string]string{
		"pipe":     "jsondrip: 2 outputs so far\n",
		"terminal": eraseDown + "2 outputs so far" + eraseDown,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "terminal" {
				useTerminal(t, 80, 24)
			}
			synctest.Test(t, func(t *testing.T) {
				ctx, interrupt := context.WithCancel(t.Context())
				s := start(ctx, t, "eval --input lines -")
				for range 2 {
					s.send(t, `{"text":"{}"}`+"\n")
					time.Sleep(progressInterval)
				}
				interrupt()
				want += "jsondrip: context canceled: the report has only the first 2 outputs\n"
				if status := <-s.status; status != 1 || s.stderr.String() != want || !strings.HasPrefix(s.stdout.String(), "2 of 2") {
					t.Errorf("status %d, printed %q and %q", status, s.stdout.String(), s.stderr.String())
				}
			})
		})
	}
}
