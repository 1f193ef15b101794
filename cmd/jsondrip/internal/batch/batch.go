// Package batch reads many saved outputs of a model, from files and from records,
// on every core. It serves eval, and parse in bulk.
package batch

import (
	"cmp"
	"context"
	"io"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/input"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A Reader says where outputs are, and how each is read.
type Reader struct {
	Stdin io.Reader
	Kind  Kind

	// Field and IDField are the paths of a record's output and its id. If they are
	// empty, the usual members are looked for.
	Field, IDField string

	Finish string // the finish reason of a text that has none; empty means stop
	Stream []stream.Option
	Wire   []sse.Option

	MaxKept int // the bytes of documents that one output may have
}

// A task reads some outputs, and gives each to emit. It may run on any goroutine.
type task func(emit func(*Output))

func unread(place string, err error) task {
	return func(emit func(*Output)) { emit(&Output{Place: place, Unread: err}) }
}

// A taskList takes tasks in the order of their outputs.
type taskList interface {
	// add is told about how many bytes the task holds or will read.
	add(t task, size int)

	// beforeWait says that the next task may be a long time coming.
	beforeWait()
}

// smallFile is the size up to which all of a file's work, from opening it on, is
// one task. The records of a larger file are shared out.
const smallFile = 64 << 10

// listFiles makes the tasks for some files and folders.
func (r *Reader) listFiles(ctx context.Context, names []string, tasks taskList) {
	for name, err := range input.Expand(names) {
		size, regular := input.Size(name, r.Stdin)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			tasks.add(unread(name, err), 0)
		case regular && size <= smallFile && name != input.Stdin:
			tasks.add(func(emit func(*Output)) { r.listFile(ctx, name, runAtOnce(emit)) }, int(size))
		default:
			tasks.beforeWait()
			r.listFile(ctx, name, tasks)
		}
	}
}

// runAtOnce is the taskList inside a task.
type runAtOnce func(*Output)

func (emit runAtOnce) add(t task, _ int) { t(emit) }
func (runAtOnce) beforeWait()            {}

// listFile makes the tasks for one file.
func (r *Reader) listFile(ctx context.Context, name string, tasks taskList) {
	file, err := input.Open(ctx, name, r.Stdin, nil)
	if err != nil {
		tasks.add(unread(name, err), 0)
		return
	}
	kind, text, err := r.kindOf(name, file)
	if err == nil && kind != Lines {
		tasks.add(func(emit func(*Output)) { emit(r.readFile(name, kind, text, file)) }, smallFile)
		return
	}
	defer file.Close()
	if err == nil {
		err = r.listRecords(name, text, tasks)
	}
	if err != nil {
		tasks.add(unread(name, cmp.Or(file.Err(), err)), 0)
	}
}

// readFile reads a file that is one output, and closes it.
func (r *Reader) readFile(name string, kind Kind, text io.Reader, file *input.File) *Output {
	defer file.Close()
	o := &Output{Place: name, Guessed: r.Kind == Auto && kind == Text}
	if kind == Response {
		r.read(o, sse.FromReader(text, r.Wire...))
	} else {
		r.read(o, input.Text(text, cmp.Or(r.Finish, "stop")))
	}
	if file.Err() != nil {
		return &Output{Place: name, Unread: file.Err()}
	}
	return o
}
