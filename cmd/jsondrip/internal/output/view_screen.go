package output

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/console"
	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/jsonwrite"
)

// A page is where --output live writes. Text given to it has no control characters.
type page interface {
	write(s style, text []byte)
	newline(depth int)
}

// A style is the escape sequence that starts it.
type style string

const (
	plain style = ""
	faint style = "\x1b[2m"
	red   style = "\x1b[31m"
	green style = "\x1b[32m"
	cyan  style = "\x1b[36m"
)

const (
	endStyle = "\x1b[m"
	cursorUp = "\x1b[%dA"
	wrapOff  = "\x1b[?7l"
	wrapOn   = "\x1b[?7h"
)

// Indentation stops growing here, so that deep nesting costs no more than its text.
var indentation = strings.Repeat("  ", 40)

func indent(depth int) string { return indentation[:min(2*depth, len(indentation))] }

// A plainPage is a file or a pipe, which gets the same text without the redrawing.
type plainPage struct{ con *console.Console }

func (p plainPage) write(_ style, text []byte) { p.con.Write(text) }

func (p plainPage) newline(depth int) {
	p.con.Print("\n")
	p.con.Print(indent(depth))
}

// A screen is a terminal. Full rows are written once and scroll away like any
// output. The overlay is the row that is growing and a few rows of closers under
// it, so a frame costs the same however large the document is.
type screen struct {
	con           *console.Console
	size          console.Terminal
	width, height int
	styled        bool
	document      *jsonwrite.Incremental // has the closers
	closers       []byte

	row    []byte // the growing one, with its styles
	column int
	margin string // its indentation
	drawn  bool   // the overlay is showing, with the cursor in its first row
}

// maxCloserRows is the most rows that closers get.
const maxCloserRows = 8

func newScreen(con *console.Console, size console.Terminal, document *jsonwrite.Incremental) *screen {
	s := &screen{con: con, size: size, document: document, styled: os.Getenv("NO_COLOR") == ""}
	s.width, s.height = size()
	return s
}

// write breaks rows itself, since the cursor could not find its way back to the
// start of one that the terminal had wrapped.
func (s *screen) write(st style, text []byte) {
	start := 0
	for i := 0; i < len(text); {
		width, size := 1, 1
		if text[i] >= utf8.RuneSelf {
			_, size = utf8.DecodeRune(text[i:])
			width = display.Width(string(text[i : i+size]))
		}
		// The last column is left for the cursor.
		if s.column+width >= s.width && s.column > len(s.margin) {
			s.row = s.paint(s.row, st, text[start:i])
			start = i
			s.startRow(s.margin)
		}
		s.column += width
		i += size
	}
	s.row = s.paint(s.row, st, text[start:])
}

func (s *screen) newline(depth int) { s.startRow(s.indent(depth)) }

func (s *screen) indent(depth int) string { return indent(min(depth, s.width/4)) }

func (s *screen) startRow(margin string) {
	s.Erase()
	s.con.WriteLine(s.row)
	s.row, s.column, s.margin = append(s.row[:0], margin...), len(margin), margin
}

func (s *screen) paint(dst []byte, st style, text []byte) []byte {
	if st == plain || !s.styled || len(text) == 0 {
		return append(dst, text...)
	}
	return append(append(append(dst, st...), text...), endStyle...)
}

func (s *screen) Erase() {
	if s.drawn {
		s.con.Print(console.EraseDown)
		s.drawn = false
	}
}

// Draw shows the closers first and the growing row last, which leaves the cursor
// where the next text will appear. Wrapping is off meanwhile, in case the terminal
// finds a character wider than we do.
func (s *screen) Draw() {
	s.Erase()
	s.width, s.height = s.size()
	if len(s.row) == 0 {
		return
	}
	frame := append(s.con.Buffer(), wrapOff...)
	s.closers = s.document.AppendClosers(s.closers[:0])
	containers := bytes.TrimPrefix(s.closers, []byte{'"'})
	rows := min(len(containers), maxCloserRows, s.height-1)
	for row := range rows {
		depth := len(containers) - 1 - row
		frame = append(append(frame, "\r\n"...), s.indent(depth)...)
		frame = s.paint(frame, faint, containers[row:row+1])
	}
	if rows > 0 {
		frame = fmt.Appendf(frame, cursorUp, rows)
	}
	s.con.Write(append(append(append(frame, '\r'), s.row...), wrapOn...))
	s.drawn = true
}
