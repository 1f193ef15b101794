package main

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/jsondrip/jsondrip/internal/display"
)

// bufferSize is how much is read, or written, in one system call.
const bufferSize = 64 << 10

// A console is the two output streams. Standard output is buffered, and flushed
// whenever the command may have to wait.
type console struct {
	out            *bufio.Writer
	stdout, stderr io.Writer
	overlay        overlay // may be nil

	broken error  // why standard output takes no more
	giveUp func() // stops the reading once it is broken
}

// An overlay is text at the foot of a terminal that later output replaces.
type overlay interface {
	draw()
	erase()
}

func newConsole(stdout, stderr io.Writer, giveUp func()) *console {
	return &console{out: bufio.NewWriterSize(stdout, bufferSize), stdout: stdout, stderr: stderr, giveUp: giveUp}
}

// Write errors stick to the buffer, and flush finds them.

func (c *console) print(text string) { _, _ = c.out.WriteString(text) }
func (c *console) write(text []byte) { _, _ = c.out.Write(text) }

// buffer returns an empty slice to append a line to, which saves a copy.
func (c *console) buffer() []byte { return c.out.AvailableBuffer() }

func (c *console) writeLine(line []byte) { c.write(append(line, '\n')) }

// flush shows everything that has been printed.
func (c *console) flush() {
	if c.overlay != nil {
		c.overlay.draw()
	}
	c.send()
}

func (c *console) send() {
	if c.broken = c.out.Flush(); c.broken != nil {
		c.giveUp()
	}
}

// note puts one line on standard error. Whatever it quotes stays text.
func (c *console) note(format string, args ...any) {
	c.noteLines("jsondrip: " + fmt.Sprintf(format, args...))
}

func (c *console) noteLines(lines ...string) {
	if c.overlay != nil {
		c.overlay.erase()
	}
	c.send()
	var text []byte
	for _, line := range lines {
		text = append(append(text, display.Line(line)...), '\n')
	}
	_, _ = c.stderr.Write(text) // There is nowhere else to complain.
}

// A terminal reports its size, which may change at any time.
type terminal func() (width, height int)

// terminalOf returns nil unless w is a terminal whose cursor can be moved. Tests
// replace it.
var terminalOf = func(w io.Writer) terminal {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return func() (int, int) {
		if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width, height
		}
		return 80, 24
	}
}
