package eval

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A Kind says what a file holds.
type Kind string

// The kinds of file.
const (
	Auto     Kind = "auto"     // the name and the first bytes tell
	Text     Kind = "text"     // one output, as the model wrote it
	Response Kind = "response" // one provider's response body
	Lines    Kind = "lines"    // records, as JSON Lines or as one array
)

// headSize is how much of a file is looked at to tell its kind.
const headSize = 16 << 10

// Read adds the outputs in a file of UTF-8. A line that cannot be understood is
// given to skipped, and the others still count. An error ends the file.
func (e *Evaluator) Read(name string, file io.Reader, kind Kind, skipped func(error)) error {
	r := bufio.NewReaderSize(fileReader{file}, headSize)
	size := headSize
	if kind != Auto {
		size = 1 // Records may be arriving slowly.
	}
	head, err := r.Peek(size)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if kind == Auto {
		kind = e.kindOf(name, head)
	}
	switch kind {
	case Lines:
		if head, _ = r.Peek(r.Buffered()); bytes.HasPrefix(bytes.TrimSpace(head), []byte("[")) {
			return e.readArray(name, r, skipped)
		}
		return e.readLines(name, r, skipped)
	case Response:
		err := e.add(sample{name: name, source: sse.FromReader(r, e.Wire...)})
		if errors.Is(err, sse.ErrNotResponse) {
			return fmt.Errorf("%s: %w", name, err)
		}
		return err
	default:
		return e.add(sample{name: name, source: stream.FromText(r)})
	}
}

func (e *Evaluator) kindOf(name string, head []byte) Kind {
	extension := strings.ToLower(filepath.Ext(name))
	lines := extension == ".jsonl" || extension == ".ndjson"
	switch {
	case sse.IsResponse(head) && (!lines || !e.startsWithOutput(head)):
		return Response
	case lines || startsWithLabelledRecord(head):
		return Lines
	}
	return Text
}

// startsWithLabelledRecord knows records in a file of any name. A model's own JSON
// may well have "text", so they must have expected values too.
func startsWithLabelledRecord(head []byte) bool {
	first := firstValue(head)
	if first.Kind() == partial.Array {
		first = first.Index(0)
	}
	return first.Member("text").Kind() == partial.String && (given(first.Member("expected")) || given(first.Get("/want/docs")))
}

// firstValue returns as much as there is of the JSON that a text starts with.
func firstValue(head []byte) partial.Value {
	p := partial.NewParser(partial.Strict())
	p.Keep()
	_, _ = p.Write(head) // What came before an error is enough.
	if docs := p.Kept(); len(docs) > 0 {
		return docs[0].Value
	}
	return p.Snapshot()
}

// startsWithOutput tells JSON Lines of outputs from the lines of one streamed
// response, whose first is short and has neither "text" nor a finish reason.
func (e *Evaluator) startsWithOutput(head []byte) bool {
	first, _, whole := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	if !bytes.HasPrefix(first, []byte("{")) {
		return false
	}
	if firstValue(first).Member("text").Kind() == partial.String {
		return true
	}
	result := stream.New(sse.FromReader(bytes.NewReader(first), e.Wire...)).Wait()
	_, reported := errors.AsType[*sse.Error](result.Err)
	return result.Finish.Class != 0 || reported || !whole && len(head) == headSize
}

// A readError is a failure to read a file, which says nothing about the model.
type readError struct{ error }

type fileReader struct{ io.Reader }

func (r fileReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = readError{err}
	}
	return n, err
}

func (e readError) Unwrap() error { return e.error }
