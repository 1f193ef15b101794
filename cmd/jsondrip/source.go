package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// newSource returns the deltas in text, and a function that names their format.
// Closing the input lets a response end although its pipe stays open.
func newSource(c *config, text io.Reader, in io.Closer) (stream.Source, func() string) {
	if c.command == streamCommand {
		source := sse.FromReader(chunked{text, in, c.chunk}, wireOptions(c)...)
		return source, source.Format
	}
	text = bufio.NewReaderSize(&bodyGuard{Reader: text}, bufferSize)
	finish := sse.Finish(c.finish)
	return finished{stream.FromText(chunked{text, in, c.chunk}), &finish}, func() string { return "text" }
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

var errBody = errors.New("the input is a provider's response body, not a model's text: use jsondrip stream")

// A bodyGuard fails if the text is a provider's SSE body, whose payloads would
// pass for documents in prose. It judges what has arrived, and holds nothing back.
type bodyGuard struct {
	io.Reader
	head []byte
	done bool
}

func (g *bodyGuard) Read(p []byte) (int, error) {
	const headSize = 16 << 10
	n, err := g.Reader.Read(p)
	if !g.done {
		g.head = bytes.TrimLeft(append(g.head, p[:min(n, headSize)]...), " \t\r\n")
		isJSON := bytes.IndexAny(g.head, "{[") == 0
		if !isJSON && sse.IsResponse(g.head) {
			return 0, errBody
		}
		g.done = isJSON || len(g.head) >= headSize
	}
	return n, err
}

// wrongCommand returns an error if the verdict shows that the input is for the
// other command, or in another format than the one named.
func wrongCommand(c *config, verdict error) error {
	switch {
	case errors.Is(verdict, errBody):
		return errBody
	case !errors.Is(verdict, sse.ErrNotResponse):
		return nil
	case c.format.String() != "":
		return fmt.Errorf("%w; check --format, or for a model's own text use jsondrip parse", verdict)
	}
	return fmt.Errorf("%w; for a model's own text, use jsondrip parse", verdict)
}

// finished gives plain text the finish reason that it lacks.
type finished struct {
	stream.Source
	finish *stream.Finish
}

func (s finished) Next() (stream.Delta, error) {
	delta, err := s.Source.Next()
	if delta.End {
		delta.Finish = s.finish
	}
	return delta, err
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
