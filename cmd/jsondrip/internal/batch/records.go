package batch

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

func (r *Reader) readRecord(entry Entry) *Output {
	record, err := entry.Value()
	o := &Output{Place: entry.Place, ID: r.IDOf(record), Record: record}
	var source stream.Source
	if err == nil {
		source, err = r.sourceOf(record)
	}
	if err != nil {
		o.Unread = fmt.Errorf("%s: %w", o.Place, err)
		return o
	}
	r.read(o, source)
	return o
}

// IDOf returns a record's id, which is absent if it has none.
func (r *Reader) IDOf(record partial.Value) partial.Value {
	id := record.Member("custom_id")
	if r.IDField != "" {
		id = record.Get(r.IDField)
	} else if !given(id) {
		id = record.Member("id")
	}
	if !given(id) || id.State("") != partial.Closed {
		return partial.Value{}
	}
	return id
}

// sourceOf finds the output in a record.
func (r *Reader) sourceOf(record partial.Value) (stream.Source, error) {
	switch {
	case r.Field != "" && record.Get(r.Field).Kind() == 0:
		return nil, missingOutput(record, r.Field, "the record has nothing at "+r.Field)
	case r.Field != "":
		return r.fieldSource(record.Get(r.Field))
	case record.Kind() == partial.String:
		return r.fieldSource(record)
	case hasText(record):
		return r.fieldSource(record.Member("text"))
	case isBatchResult(record):
		return r.batchSource(record)
	case isPayload(record):
		return r.bodySource(record), nil
	case given(record.Member("response")):
		return r.bodySource(record.Member("response")), nil
	case isText(record.Member("response")):
		return r.fieldSource(record.Member("response"))
	}
	return nil, missingOutput(record, "",
		`the record needs "text", a string with the model's output, or "response", a provider's body; --field names another member`)
}

// A MissingOutputError says that a record lacks the member that should have its output.
type MissingOutputError struct{ message string }

func (e *MissingOutputError) Error() string { return e.message }

// missingOutput adds to a message the keys that a record has, as far along the path as it goes.
func missingOutput(record partial.Value, path, message string) error {
	for record.Get(path).Kind() == 0 {
		path = path[:strings.LastIndexByte(path, '/')]
	}
	var keys []string
	for key := range record.Get(path).Members() {
		keys = append(keys, key)
	}
	if len(keys) > 0 {
		message += fmt.Sprintf("; %s has the keys %s", cmp.Or(path, "it"), display.Head(strings.Join(keys, ", "), 300))
	}
	return &MissingOutputError{message}
}

// fieldSource reads a model's text, or an object as a provider's body.
func (r *Reader) fieldSource(field partial.Value) (stream.Source, error) {
	switch {
	case isText(field):
		finish := sse.Finish(cmp.Or(finishNear(field), r.Finish, "stop"))
		return stream.FromDeltas(stream.Delta{Text: field.Text(), Finish: &finish}), nil
	case field.Kind() == partial.Object:
		return r.bodySource(field), nil
	}
	return nil, fmt.Errorf("%s must be a string or a provider's body, and its type is %s", r.Field, field.Kind())
}

// isText reports whether a member is a model's text. A null is an empty text if a finish
// reason shows that the model did reply, as it does when a filter has removed the reply.
func isText(member partial.Value) bool {
	return member.Kind() == partial.String || member.Kind() == partial.Null && finishNear(member) != ""
}

// finishNear returns the finish reason in the nearest object around a text, if any has one.
func finishNear(text partial.Value) string {
	for around := text.Parent(); around.Kind() != 0; around = around.Parent() {
		for _, key := range []string{"finish", "finish_reason", "stop_reason", "finishReason", "done_reason"} {
			if reason := TextOf(around.Member(key)); reason != "" {
				return reason
			}
		}
	}
	return ""
}

func (r *Reader) bodySource(body partial.Value) stream.Source {
	return sse.FromReader(strings.NewReader(TextOf(body)), r.Wire...)
}

// given reports whether a value is there, and is not null.
func given(v partial.Value) bool { return v.Kind() > partial.Null }

// TextOf returns the content of a string, and the JSON of any other value but null.
func TextOf(v partial.Value) string {
	if given(v) && v.Kind() != partial.String {
		return v.String()
	}
	return v.Text()
}
