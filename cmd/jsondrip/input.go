package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// stdinName stands for standard input where a file is expected.
const stdinName = "-"

// An input is a file or standard input, whose Read gives up when a context ends.
type input struct {
	pipe       *io.PipeReader
	ctx        context.Context
	unwatch    func() bool
	beforeRead func()
	err        error // why the file could not be read
	empty      bool
}

// openInput calls beforeRead whenever it is about to wait for more.
func openInput(ctx context.Context, name string, stdin io.Reader, beforeRead func()) *input {
	// Nothing wakes a read of a terminal, or the opening of a named pipe, so
	// those happen in a goroutine that can be left behind.
	r, w := io.Pipe()
	go func() { w.CloseWithError(copyFile(w, name, stdin)) }()
	unwatch := context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	return &input{pipe: r, ctx: ctx, unwatch: unwatch, beforeRead: beforeRead}
}

func copyFile(w io.Writer, name string, from io.Reader) error {
	if name != stdinName {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		from = file
	}
	// The bare Reader hides File.WriteTo, which would word a read error as a write's.
	_, err := io.Copy(w, struct{ io.Reader }{from})
	return err
}

func (in *input) Read(p []byte) (int, error) {
	in.beforeRead()
	n, err := in.pipe.Read(p)
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrClosedPipe) && in.ctx.Err() == nil {
		in.err = err
	}
	return n, err
}

// Close wakes a Read that is waiting.
func (in *input) Close() error {
	in.unwatch()
	return in.pipe.Close()
}

// text waits for the first byte, and returns the input as UTF-8 with no byte order
// mark. Bytes that are not UTF-8 pass through, for the parser to report.
func (in *input) text() (io.Reader, error) {
	r := bufio.NewReaderSize(in, bufferSize)
	switch first, err := r.Peek(1); {
	case err != nil:
		in.empty = errors.Is(err, io.EOF)
		return in, in.err
	case first[0] < utf8.RuneSelf:
		return r, nil // The decoder waits for three bytes, which would hold back a live {}.
	}
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
}

// withText gives use the text of a file, where there is no output to flush.
func withText(ctx context.Context, name string, stdin io.Reader, use func(io.Reader) error) error {
	in := openInput(ctx, name, stdin, func() {})
	defer in.Close()
	text, err := in.text()
	if err != nil {
		return err
	}
	return use(text)
}
