package batch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/input"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// maxRecord is the size of the largest record: a record is one document.
const maxRecord = lexer.DefaultMaxSize

// listRecords makes a task for each record of a file.
func (r *Reader) listRecords(name string, file io.Reader, tasks taskList) error {
	for entry, err := range Entries(name, waitingReader{file, tasks}) {
		if err != nil {
			return err
		}
		tasks.add(func(emit func(*Output)) { emit(r.readRecord(entry)) }, len(entry.text))
	}
	return nil
}

// A waitingReader starts the tasks so far before each read, so that no record waits
// for later ones.
type waitingReader struct {
	io.Reader
	tasks taskList
}

func (r waitingReader) Read(p []byte) (int, error) {
	r.tasks.beforeWait()
	return r.Reader.Read(p)
}

// An Entry is one record of a file. A line is parsed only when Value is called, so
// that another goroutine can do it.
type Entry struct {
	Place string
	text  string
	value partial.Value // of an element of an array
	err   error         // why a line was passed over
}

// Value returns the record. With an error, it returns what there is of a cut one.
func (e Entry) Value() (partial.Value, error) {
	if e.text == "" {
		return e.value, e.err
	}
	records, err := partial.ParseAll[partial.Value](e.text, partial.Strict())
	switch {
	case len(records) > 1:
		return partial.Value{}, errors.New("the line holds several JSON values: give each record a line that ends with LF or CRLF")
	case err == nil:
		return records[0], nil
	}
	start := input.FirstValue([]byte(e.text))
	syntax, ok := errors.AsType[*partial.SyntaxError](err)
	switch {
	case !ok:
		return start, fmt.Errorf("the line is not one whole JSON object: %w", err)
	case syntax.Line > 1:
		return start, fmt.Errorf("the record is not JSON at its line %d, column %d: %s", syntax.Line, syntax.Column, syntax.Cause)
	}
	return start, fmt.Errorf("the line is not JSON at column %d: %s", syntax.Column, syntax.Cause)
}

// Entries yields the records of a file: one a line, indented one after another, or
// in one array. An error is the last thing that it yields.
func Entries(name string, file io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		buffered := bufio.NewReaderSize(file, input.BufferSize)
		_, _ = buffered.Peek(1) // The error comes again with the next read.
		head, _ := buffered.Peek(buffered.Buffered())
		each := eachLine
		if opensArray(head) {
			each = eachElement
		}
		if err := each(name, buffered, func(e Entry) bool { return yield(e, nil) }); err != nil {
			yield(Entry{}, err)
		}
	}
}

// opensArray tells an array of records from a first line such as [INFO] or [2025-01-01].
func opensArray(head []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimSpace(head), []byte("["))
	rest = bytes.TrimSpace(rest)
	return ok && (len(rest) == 0 || rest[0] == '{' || rest[0] == '"' || rest[0] == ']')
}

// eachLine yields the records of a file that is not one array. A record that is over the
// limit is yielded with an error, and those after it are still read.
func eachLine(name string, file *bufio.Reader, yield func(Entry) bool) error {
	records := recordReader{file: file}
	for {
		entry := Entry{Place: name + ":" + strconv.Itoa(records.lines+1)}
		err := records.next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(records.text) > maxRecord {
			entry.err = &partial.LimitError{Limit: "size of a line in bytes", Max: maxRecord}
		} else {
			// Files that were joined end to end may each begin with a byte order mark.
			entry.text = strings.TrimRight(strings.TrimPrefix(string(records.text), "\ufeff"), " \t\r\n")
		}
		blank := entry.text == "" && entry.err == nil
		if !blank && !yield(entry) || err != nil {
			return nil
		}
	}
}

// A recordReader cuts a file into records. A record is one line, unless that line is a
// lone {, as jq prints it. Then the record runs to a line that starts with }. A line that
// starts with { always begins a record, so a cut record takes no other with it.
type recordReader struct {
	file  *bufio.Reader
	lines int    // read so far
	text  []byte // the last record; it stops growing once it is over maxRecord
}

// next reads a record into text. The last one comes with io.EOF, and may be empty.
func (r *recordReader) next() error {
	r.text = r.text[:0]
	if err := r.readLine(); err != nil || string(bytes.TrimSpace(r.text)) != "{" {
		return err
	}
	for {
		start, err := r.file.Peek(1)
		if err != nil || start[0] == '{' {
			return err
		}
		closes := start[0] == '}'
		if err := r.readLine(); err != nil || closes {
			return err
		}
	}
}

func (r *recordReader) readLine() error {
	r.lines++
	for {
		piece, err := r.file.ReadSlice('\n')
		if len(r.text) <= maxRecord {
			r.text = append(r.text, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func eachElement(name string, file *bufio.Reader, yield func(Entry) bool) error {
	s := stream.New(stream.FromText(file), partial.Strict(), stream.IdleTimeout(0))
	defer s.Close()
	for record, err := range stream.Each[partial.Value](s, "/*") {
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if !yield(Entry{Place: name + ":" + record.Path(), value: record}) {
			break
		}
	}
	return nil
}
