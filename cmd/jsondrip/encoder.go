package main

import (
	"strconv"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// An encoder appends JSON. It stands in for encoding/json, which leaves some of
// the characters that control a terminal unescaped, and limits depth on its own.
type encoder struct{ buf []byte }

// key begins a member, or an element if name is empty.
func (e *encoder) key(name string) {
	if n := len(e.buf); n > 0 && e.buf[n-1] != '{' && e.buf[n-1] != '[' {
		e.buf = append(e.buf, ',')
	}
	if name != "" {
		e.buf = append(append(append(e.buf, '"'), name...), '"', ':')
	}
}

func (e *encoder) open(name string, bracket byte) {
	e.key(name)
	e.buf = append(e.buf, bracket)
}

func (e *encoder) close(bracket byte) { e.buf = append(e.buf, bracket) }

func (e *encoder) text(name, text string) {
	e.key(name)
	e.buf = display.AppendJSON(e.buf, text)
}

func (e *encoder) number(name string, n int64) {
	e.key(name)
	e.buf = strconv.AppendInt(e.buf, n, 10)
}

func (e *encoder) flag(name string, on bool) {
	e.key(name)
	e.buf = strconv.AppendBool(e.buf, on)
}

func (e *encoder) value(name string, v partial.Value) {
	e.key(name)
	e.buf = v.AppendJSON(e.buf)
}

// fault adds an error's message, unless it is nil.
func (e *encoder) fault(name string, err error) {
	if err != nil {
		e.text(name, err.Error())
	}
}

// drain prints what there is of a long line, but for the byte that key looks at.
func (e *encoder) drain(con *console) {
	last := len(e.buf) - 1
	con.write(e.buf[:last])
	e.buf = append(e.buf[:0], e.buf[last])
}
