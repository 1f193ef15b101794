package fault

// This file reads the errors of other clients by their methods and by the names of their
// fields. To name their types would make every user of package sse link them.

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
)

var (
	// statusFields hold the HTTP status. It is 0 for an error inside a stream.
	statusFields = []string{
		"HTTPStatusCode", // go-openai
		"StatusCode",     // Ollama
	}

	// errorFields hold the members of the provider's error.
	errorFields = map[string]string{
		"Message":      "message",
		"ErrorMessage": "message", // Ollama
		"Code":         "code",    // in genai, the HTTP status
		"Type":         "type",
		"Details":      "details", // genai
	}

	// cutEndings are the last words in the error of a client that took a cut event for a whole one.
	cutEndings = []string{
		"unexpected end of JSON input",
		"invalid stream chunk: d:", "invalid stream chunk: da:", "invalid stream chunk: dat:", // genai
	}
)

// streamingError is how both official SDKs introduce an error event that they have no type for.
const streamingError = "received error while streaming: "

// FromClient sorts the error with which another client ended a response: the provider's
// error, a broken connection, or any other failure. If the source has hung up, the client's
// error may be in any transport's words, and counts as a broken connection.
func FromClient(err error, hungUp bool) error {
	if reported := reportIn(err); reported != nil {
		return reported
	}
	switch {
	case hungUp, sources.Broke(err):
		return Dropped(err)
	case isCutEvent(err):
		return ErrCutEvent
	}
	return &clientFailure{withoutURL(err)}
}

// reportIn returns the provider's error that a client's error holds, or nil.
func reportIn(err error) *Report {
	if reported, ok := errors.AsType[officialError](err); ok {
		return officialReport(reported)
	}
	if _, text, ok := strings.Cut(err.Error(), streamingError); ok {
		return fromHTTP(0, nil, text)
	}
	if reported, ok := errors.AsType[awsError](err); ok {
		e := FromAWS(reported.ErrorCode(), payload.Value{}, reported.ErrorMessage())
		if response, ok := errors.AsType[awsResponseError](err); ok && response.HTTPStatusCode()/100 != 2 {
			e.Status = response.HTTPStatusCode()
		}
		return e
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if e := errorInFields(err); e != nil {
			return e
		}
	}
	return nil
}

type (
	// An officialError is one of openai-go or anthropic-sdk-go.
	officialError interface {
		error
		RawJSON() string
	}
	awsError interface {
		error
		ErrorCode() string
		ErrorMessage() string
	}
	awsResponseError interface {
		error
		HTTPStatusCode() int
	}
)

// officialReport reads the error of an official SDK, which holds the whole response.
func officialReport(err officialError) *Report {
	text := err.RawJSON()
	resp, _ := fieldOf(err, "Response").(*http.Response)
	if resp == nil {
		return fromHTTP(0, nil, text)
	}
	if text == "" && resp.Body != nil {
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // The SDKs leave a copy of the body in the response.
		text = string(body)
	}
	e := fromHTTP(resp.StatusCode, resp.Header, text)
	e.Request = resp.Request
	return e
}

// errorInFields returns the provider's error that a struct spells out, or nil. It takes
// only the fields that it knows, since others may hold the request.
func errorInFields(err error) *Report {
	status, hasStatus := fieldOf(err, "Code").(int)
	hasStatus = hasStatus && 400 <= status && status < 600
	for _, name := range statusFields {
		if number, ok := fieldOf(err, name).(int); ok {
			status, hasStatus = number, true
		}
	}
	// An error with no failing status of its own is left to the error that it wraps.
	if !hasStatus || status < 300 && errors.Unwrap(err) != nil {
		return nil
	}
	if body, ok := fieldOf(err, "Body").([]byte); ok { // go-openai has it for a body of another shape.
		return fromHTTP(status, nil, string(body))
	}
	members := map[string]any{"message": err.Error()}
	for name, key := range errorFields {
		if field := fieldOf(err, name); field != nil && field != "" {
			members[key] = field
		}
	}
	text, _ := json.Marshal(members) // The fields came from JSON, so they can be written.
	return fromHTTP(status, nil, string(text))
}

// fieldOf returns an exported field of an error that is a struct, or nil.
func fieldOf(err error, name string) any {
	v := reflect.Indirect(reflect.ValueOf(err))
	if v.Kind() != reflect.Struct {
		return nil
	}
	field, found := v.Type().FieldByName(name)
	if !found || len(field.Index) > 1 { // An embedded struct's field could be behind a nil pointer.
		return nil
	}
	return v.Field(field.Index[0]).Interface()
}

// isCutEvent reports whether a client failed on the start of an event, whose rest never came.
// Ollama's client gives that start as the whole text of its error.
func isCutEvent(err error) bool {
	text := err.Error()
	for _, ending := range cutEndings {
		if strings.HasSuffix(text, ending) {
			return true
		}
	}
	return strings.HasPrefix(text, "{") && errors.Is(new(payload.Index).Parse(text), payload.ErrUnfinished)
}

// A clientFailure hides an io.EOF in its cause, which would read as a normal end.
type clientFailure struct{ cause error }

func (e *clientFailure) Error() string { return "the client failed: " + e.cause.Error() }

func (e *clientFailure) Unwrap() error {
	if errors.Is(e.cause, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return e.cause
}
