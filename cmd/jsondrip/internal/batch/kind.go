package batch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/input"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// A Kind says what a file holds.
type Kind string

// The kinds of file.
const (
	Auto     Kind = "auto"     // its first bytes tell
	Text     Kind = "text"     // one output, as the model wrote it
	Response Kind = "response" // one provider's response body
	Lines    Kind = "lines"    // records, as JSON Lines or as one array
)

// To tell a file's kind, this many bytes and lines are read, and this many of its
// objects are looked at.
const (
	headSize    = 16 << 10
	headLines   = 16
	headObjects = 16
)

var (
	errUnclearKind = errors.New("this may be records or one model's JSON: " +
		"name the kind with --input lines or --input text, or the member that has the output with --field")

	errTable = errors.New(`this is a table, and not one model's text: ` +
		`convert each row to a line of JSON, such as {"id": 1, "text": "…"}, in a file named .jsonl`)
)

// kindOf returns a file's kind, and a reader of the whole file.
func (r *Reader) kindOf(name string, file io.Reader) (Kind, io.Reader, error) {
	if r.Kind != Auto {
		return r.Kind, file, nil
	}
	head, err := readHead(file)
	if err != nil {
		return "", nil, err
	}
	kind, ok := r.kindOfHead(head)
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case kind != Response && (extension == ".jsonl" || extension == ".ndjson"):
		kind = Lines
	case name == input.Stdin && len(head) == 0:
		kind = Lines // An empty pipe is no outputs, where an empty file is a model that said nothing.
	case kind == Text && (slices.Contains(tableExtensions, extension) || isTable(head)):
		return "", nil, fmt.Errorf("%s: %w", name, errTable)
	case !ok:
		return "", nil, fmt.Errorf("%s: %w", name, errUnclearKind)
	}
	return kind, io.MultiReader(bytes.NewReader(head), file), nil
}

func readHead(file io.Reader) ([]byte, error) {
	var head bytes.Buffer
	for head.Len() < maxRecord && bytes.Count(head.Bytes(), []byte("\n")) < headLines {
		size := int64(max(head.Len(), headSize))
		if n, err := head.ReadFrom(io.LimitReader(file, size)); err != nil || n < size {
			return head.Bytes(), err
		}
	}
	return head.Bytes(), nil
}

// kindOfHead reports false where records cannot be told from a model's own JSON. To
// take records for one text would count them as one complete output.
func (r *Reader) kindOfHead(head []byte) (kind Kind, ok bool) {
	head = bytes.TrimSpace(head)
	objects, inArray := objectsIn(head)
	opensWithJSON := bytes.IndexAny(head, "{[") == 0
	isResponse := input.IsResponse(head[:min(len(head), 16*headSize)])
	records := 0
	for _, object := range objects {
		if isRecord(object) {
			records++
		}
	}
	switch {
	case opensWithJSON && len(objects) == 1 && onlyMentionsJSON(objects[0]):
		return Text, false
	case opensWithJSON && records > 0:
		return Lines, true
	case isResponse && opensWithJSON && len(objects) > 1 && r.isWholeResponse(objects[0]):
		return Lines, true // A log of responses, and not the payloads of one.
	case isResponse:
		return Response, true
	case areQuotedOutputs(head):
		return Lines, !opensWithJSON // One array may as well be a model's own.
	case !opensWithJSON && records > 1, wrapsRecords(head):
		return Text, false
	case !opensWithJSON:
		return Text, true
	case slices.ContainsFunc(objects, hasText):
		return Text, false
	}
	return Text, len(objects) < 2 && !inArray || !slices.ContainsFunc(objects, holdsJSON)
}

// areQuotedOutputs reports whether a text starts with two or more JSON strings, each
// on a line or all in an array, and one holds JSON. That is how jq prints a field.
func areQuotedOutputs(head []byte) bool {
	var texts []partial.Value
	for _, element := range firstArray(head).Elements() {
		texts = append(texts, element)
	}
	for line := range bytes.Lines(head) {
		if line[0] != '"' || !json.Valid(line) || len(texts) == headObjects {
			break
		}
		texts = append(texts, input.FirstValue(line))
	}
	// A model's own list of strings may have code or a [1] in it, but seldom an object.
	holdsObject := func(v partial.Value) bool { return holdsJSON(v) && strings.Contains(v.Text(), `{"`) }
	return len(texts) > 1 && slices.ContainsFunc(texts, holdsObject) &&
		!slices.ContainsFunc(texts, func(v partial.Value) bool { return v.Kind() != partial.String })
}

// recordText matches the member text of a record, if that opens with an object or a fence around one.
var recordText = regexp.MustCompile(`"text":\s*"(?:` + "```" + `\w*|\\n|\s)*\{(?:\\n|\s)*\\"`)

// wrapsRecords reports whether records stand where none is read, as they do after
// the time on a log's lines, or in a member of a larger object.
func wrapsRecords(head []byte) bool { return len(recordText.FindAllIndex(head, 2)) == 2 }

// firstArray returns as much as there is of the array that a text starts with, if it does.
func firstArray(head []byte) partial.Value {
	if !bytes.HasPrefix(head, []byte("[")) {
		return partial.Value{}
	}
	return input.FirstValue(head)
}

// objectsIn returns as much as there is of the first objects that would be records,
// if the text were records.
func objectsIn(head []byte) (objects []partial.Value, inArray bool) {
	keep := func(v partial.Value) bool {
		if v.Kind() == partial.Object {
			objects = append(objects, v)
		}
		return len(objects) < headObjects
	}
	for _, element := range firstArray(head).Elements() {
		if !keep(element) {
			break
		}
	}
	if objects != nil {
		return objects, true
	}
	_ = eachLine("", bufio.NewReader(bytes.NewReader(head)), func(e Entry) bool { // Reading from memory cannot fail.
		return !strings.HasPrefix(e.text, "{") || keep(input.FirstValue([]byte(e.text)))
	})
	return objects, false
}

// isRecord reports whether an object is surely a record.
func isRecord(object partial.Value) bool {
	if hasText(object) {
		return holdsJSON(object.Member("text")) || hasRecordMembers(object)
	}
	body := object.Member("response")
	return isBatchResult(object) || given(body) && input.IsResponse([]byte(TextOf(body))) && !isPayload(object)
}

func hasRecordMembers(object partial.Value) bool {
	return given(object.Member("expected")) || given(object.Get("/want/docs")) || finishNear(object.Member("text")) != ""
}

// onlyMentionsJSON reports whether an object's text could be a model's own sentence,
// such as "[1] says so", and nothing else shows that the object is a record.
func onlyMentionsJSON(object partial.Value) bool {
	return hasText(object) && !hasRecordMembers(object) && !strings.HasPrefix(object.Member("text").Text(), "{")
}

// isPayload reports whether an object is itself a provider's payload.
func isPayload(object partial.Value) bool { return input.IsResponse(object.AppendJSON(nil)) }

func hasText(object partial.Value) bool { return isText(object.Member("text")) }

// holdsJSON reports whether some string in a value looks like a model's output.
func holdsJSON(v partial.Value) bool {
	text := strings.TrimSpace(v.Text())
	for _, opener := range []string{"{", "[", "```"} {
		if strings.HasPrefix(text, opener) || strings.Contains(text, "\n"+opener) {
			return true
		}
	}
	for _, element := range v.Elements() {
		if holdsJSON(element) {
			return true
		}
	}
	for _, member := range v.Members() {
		if holdsJSON(member) {
			return true
		}
	}
	return strings.Contains(text, `{"`)
}

// isWholeResponse tells the first of many responses from the first payload of one
// that was streamed, which is whole JSON and has no finish reason.
func (r *Reader) isWholeResponse(object partial.Value) bool {
	result := stream.New(sse.FromReader(strings.NewReader(object.String()), r.Wire...)).Wait()
	_, reported := errors.AsType[*sse.Error](result.Err)
	return result.Finish.Class != 0 || reported || object.State("") != partial.Closed
}
