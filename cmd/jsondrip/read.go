package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/input"
	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/output"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// readOne runs stream, and parse on one text.
func (in *invocation) readOne(ctx context.Context) (int, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	began := time.Now()
	file, err := input.Open(ctx, in.files[0], in.stdin, in.con.Flush)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	var waited time.Duration
	if _, saved := input.Size(in.files[0], in.stdin); !saved && in.command == streamCommand {
		waited = max(time.Since(began), 1)
	}
	limitHeap(in.limits.value(maxMemoryFlag))
	source, format := in.newSource(ctx, file)
	s := stream.New(source, append(in.stream, stream.Context(ctx))...)
	defer s.Close()

	prefix := in.prefix
	if in.textCalls {
		prefix = "" // The stream then gives it as part of the text.
	}
	out := output.New(in.con, output.Options{
		Kind: output.Named(in.output), Select: in.selection, Choice: in.choice, FailFast: in.failFast, Prefix: prefix,
		Format: format, Messages: s.Messages, Migrate: in.migrate, Explain: in.limits.explain,
		KeepText: textBudget(in.limits.value(maxTextFlag), stop), Waited: waited,
	})
	result := out.Follow(s)
	if err := cmp.Or(file.Err(), in.con.Err(), in.wrongCommand(result.Err)); err != nil {
		return 0, err
	}
	if file.Empty() && in.command == streamCommand {
		in.con.Note("the input is empty") // The verdict can only call it a dropped connection.
	}
	return exitStatus(out.Finish(result)), nil
}

// limitHeap gives the runtime a soft limit, unless GOMEMLIMIT has. A large document outgrows
// one array after another, and only under a limit do the old ones go back to the system at once.
func limitHeap(maxMemory int) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(max(maxMemory, stream.DefaultMaxMemory)))
	}
}

// textBudget applies --max-text to the text that an output keeps for itself.
func textBudget(most int, stop context.CancelCauseFunc) func(bytes int) bool {
	kept := 0
	return func(bytes int) bool {
		kept += bytes
		if kept > most {
			stop(&partial.LimitError{Limit: stream.LimitText, Max: most})
		}
		return kept <= most
	}
}

// wrongCommand returns an error if the verdict shows that the input is for the
// other command, or in another format than the one named.
func (c *config) wrongCommand(verdict error) error {
	switch {
	case errors.Is(verdict, input.ErrResponse):
		return input.ErrResponse
	case !errors.Is(verdict, sse.ErrNotResponse):
		return nil
	case c.format.String() != "":
		return fmt.Errorf("%w; check --format, or for a model's own text use jsondrip parse", verdict)
	}
	return fmt.Errorf("%w; for a model's own text, use jsondrip parse", verdict)
}

// newSource returns the deltas in a file, and a function that names their format.
// The source closes the file, which lets a response end although its pipe stays open.
func (in *invocation) newSource(ctx context.Context, file *input.File) (source stream.Source, format func() string) {
	if in.command == streamCommand {
		body := sse.FromReader(chunked{file, file, in.chunk}, in.wire...)
		source, format = body, body.Format
	} else {
		text := bufio.NewReaderSize(input.RefuseResponse(file), input.BufferSize)
		source, format = input.Text(chunked{text, file, in.chunk}, in.finish), func() string { return "text" }
	}
	if in.delay > 0 {
		source = &delayed{Source: source, ctx: ctx, delay: in.delay, beforeWait: in.con.Flush}
	}
	return source, format
}

// chunked hands out at most size bytes at a time, if size is not 0.
type chunked struct {
	io.Reader
	io.Closer
	size int
}

func (r chunked) Read(p []byte) (int, error) {
	if r.size > 0 {
		p = p[:min(len(p), r.size)]
	}
	return r.Reader.Read(p)
}

// delayed pauses between the deltas that have text.
type delayed struct {
	stream.Source
	ctx        context.Context
	delay      time.Duration
	beforeWait func()
	began      bool
}

func (s *delayed) Next() (stream.Delta, error) {
	delta, err := s.Source.Next()
	if delta.Text == "" {
		return delta, err
	}
	if s.began {
		s.beforeWait()
		select {
		case <-time.After(s.delay):
		case <-s.ctx.Done():
		}
	}
	s.began = true
	return delta, err
}
