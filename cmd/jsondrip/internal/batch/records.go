package batch

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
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

// The providers' batch APIs write one line for each request. OpenAI's has either
//
//	{"custom_id": "a", "response": {"status_code": 200, "body": {…}}, "error": null}
//	{"custom_id": "a", "response": null, "error": {"code": "batch_expired", "message": "…"}}
//
// and Anthropic's has one of these, or the type canceled or expired:
//
//	{"custom_id": "a", "result": {"type": "succeeded", "message": {…}}}
//	{"custom_id": "a", "result": {"type": "errored", "error": {"type": "error", "error": {…}}}}

func isBatchResult(record partial.Value) bool {
	return given(record.Member("custom_id")) &&
		(given(record.Get("/result/type")) || given(record.Member("error")) ||
			given(record.Get("/response/status_code")) || given(record.Get("/response/body")))
}

// batchSource reads a batch result. A request that did not succeed is a failed output.
func (r *Reader) batchSource(record partial.Value) (stream.Source, error) {
	result, body := record.Member("result"), record.Get("/response/body")
	number, _ := strconv.ParseFloat(TextOf(record.Get("/response/status_code")), 64) // 0 if there is none
	status := int(number)
	switch kind := result.Member("type").Text(); {
	case kind == "succeeded":
		body = result.Member("message")
	case kind != "":
		return failed(0, kind, result.Get("/error/error")), nil
	case given(record.Member("error")):
		return failed(status, "", record.Member("error")), nil
	case status >= http.StatusBadRequest:
		return failed(status, "", body.Member("error")), nil
	}
	if !given(body) {
		return nil, errors.New("the batch result has neither a response's body nor an error")
	}
	return r.bodySource(body), nil
}

// failed returns a source with only a provider's error. The detail may be absent.
func failed(status int, code string, detail partial.Value) stream.Source {
	return failedSource{&sse.Error{
		Status:  status,
		Code:    display.Head(cmp.Or(TextOf(detail.Member("code")), detail.Member("type").Text(), code), 100),
		Message: display.Head(cmp.Or(detail.Member("message").Text(), detail.Text()), 2000),
	}}
}

type failedSource struct{ err error }

func (s failedSource) Next() (stream.Delta, error) { return stream.Delta{}, s.err }
func (failedSource) Close() error                  { return nil }
