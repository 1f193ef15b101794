package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/tool"
)

const maxTurns = 10

type agent struct {
	api schema.API

	// ask sends the tools and the conversation to the model. A real one returns sse.Read(resp).
	ask func(tools json.RawMessage, history []json.RawMessage) stream.Source

	history []json.RawMessage
	folder  folder
	screen  io.Writer
}

// run asks the model and runs its calls, until it answers in words alone.
func (a *agent) run(ctx context.Context) error {
	write := tool.New("write", "Write a file.", a.folder.write).AfterVerdict() // It cannot be undone.
	tools, err := tool.NewSet(
		tool.New("list", "List the files.", a.folder.list),
		tool.New("read", "Read a file.", a.folder.read),
		write,
	)
	if err != nil {
		return err
	}
	declarations, err := tools.Declare(a.api)
	if err != nil {
		return err
	}
	preview := stream.InCall(write.Name(), stream.OnText("/content", func(_ *stream.Part, text string) error { return a.show(text) }))

	for range maxTurns {
		s := stream.New(a.ask(declarations, a.history), stream.TextCalls())
		turn, err := tools.Run(ctx, s, stream.OnWords(a.show), preview)
		a.history = append(a.history, turn.Messages...)
		if errors.Is(err, stream.ErrTruncated) {
			continue // The reply was cut before any call, so the same request is made again.
		}
		if err != nil || len(turn.Results) == 0 {
			return err
		}
		if err := a.report(turn.Results); err != nil {
			return err
		}
	}
	return fmt.Errorf("no answer after %d turns", maxTurns)
}

// report shows what came of each call.
func (a *agent) report(results []tool.Result) error {
	var lines []string
	for _, r := range results {
		if r.Err != nil {
			r.Text = r.Err.Error()
		}
		lines = append(lines, fmt.Sprintf("[%s: %s]", r.Call.Name, r.Text))
	}
	return a.show("\n" + strings.Join(lines, "\n") + "\n")
}

// show prints the model's text, without the control characters that a terminal would obey.
func (a *agent) show(text string) error {
	_, err := io.WriteString(a.screen, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text))
	return err
}
