// Package model stands in for a language model in the examples, so that they need
// no key. A real program has sse.Read(resp) in its place.
package model

import (
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// An Answer is a source that sends four characters a token, and counts them.
type Answer struct {
	stream.Source
	Tokens int // read so far
}

// Say returns an answer that ends normally.
func Say(text string) *Answer {
	return &Answer{Source: streamtest.Response{Text: text}.Source()}
}

// SayUpTo returns an answer that a token limit cuts.
func SayUpTo(tokens int, text string) *Answer {
	characters := []rune(text)
	cut := string(characters[:min(4*tokens, len(characters))])
	return &Answer{Source: streamtest.Response{Text: cut, Ending: streamtest.Length()}.Source()}
}

// Next counts the delta that it returns.
func (a *Answer) Next() (stream.Delta, error) {
	delta, err := a.Source.Next()
	if delta.Text != "" {
		a.Tokens++
	}
	return delta, err
}
