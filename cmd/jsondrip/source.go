package main

import (
	"context"
	"io"
	"time"

	"github.com/jsondrip/jsondrip/stream"
)

var formats = []string{"openai-chat", "openai-responses", "anthropic", "gemini", "ollama"}

// newSource returns the deltas in text, and a function that names their format.
func newSource(c *config, text io.Reader) (stream.Source, func() string) {
	if c.chunk > 0 {
		text = chunkReader{text, c.chunk}
	}
	finish := &stream.Finish{Class: stream.FinishComplete, Reason: c.finish}
	if c.finish == "length" {
		finish.Class = stream.FinishLength
	}
	return finished{stream.FromReader(text), finish}, func() string { return "text" }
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
