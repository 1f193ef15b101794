package serve

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/shared"

	"github.com/jsondrip/jsondrip/e2e/internal/rig"
)

// jsondrip is the path of the command, which is built once.
var jsondrip string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "jsondrip-serve")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	jsondrip = filepath.Join(folder, "jsondrip")
	if out, err := exec.Command("go", "build", "-C", "../..", "-o", jsondrip, "./cmd/jsondrip").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	m.Run()
}

// A gateway is a running jsondrip serve. It is killed when its test ends.
type gateway struct {
	url     string // the base URL
	process *exec.Cmd
	notes   *bufio.Reader // its standard error
}

func startGateway(t *testing.T, upstream string, flags ...string) gateway {
	t.Helper()
	process := exec.CommandContext(t.Context(), jsondrip, append([]string{"serve", "--listen", "127.0.0.1:0", "--upstream", upstream}, flags...)...)
	stderr, err := process.StderrPipe()
	rig.Must(t, errors.Join(err, process.Start()))
	t.Cleanup(func() { _ = process.Wait() }) // It reports the kill.
	notes := bufio.NewReader(stderr)
	line, err := notes.ReadString('\n')
	rig.Must(t, err)
	return gateway{strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:]), process, notes}
}

// A call is a request for a trip, as a document or as the arguments of a tool.
type call struct {
	Model  string         `json:"model"`
	Tools  bool           `json:"tools"`
	Stream bool           `json:"stream"`
	Extra  map[string]int `json:"extra"` // more members of the request
}

// A reply is what an SDK made of the answer to a call.
type reply struct {
	Content string
	Calls   []string // each one's name, a space and its arguments
	Finish  string

	Status int // of an error; 0 for an error event
	Code   string
}

// sdks are the clients. Each makes some calls at once, with its default rules for retrying.
var sdks = map[string]func(t *testing.T, url string, calls []call) []reply{"node": askFromNode, "go": askFromGo}

func askFromNode(t *testing.T, url string, calls []call) (replies []reply) {
	t.Helper()
	args := []string{"client.js", url}
	for _, c := range calls {
		text, err := json.Marshal(c)
		rig.Must(t, err)
		args = append(args, string(text))
	}
	rig.Must(t, json.Unmarshal(rig.Node(t, args...), &replies))
	return replies
}

func askFromGo(t *testing.T, url string, calls []call) []reply {
	client := openai.NewClient(option.WithBaseURL(url), option.WithAPIKey("sk-test-0123456789"))
	replies := make([]reply, len(calls))
	var running sync.WaitGroup
	for i, c := range calls {
		running.Go(func() { replies[i] = replyOf(complete(t, client, c)) })
	}
	running.Wait()
	return replies
}

const tripSchema = `{"type":"object","required":["city","days"],"additionalProperties":false,
	"properties":{"city":{"enum":["Oslo","Rio de Janeiro","苏州"]},"days":{"type":"integer","minimum":1,"maximum":30}}}`

func complete(t *testing.T, client openai.Client, c call) (*openai.ChatCompletion, error) {
	var schema shared.FunctionParameters
	if err := json.Unmarshal([]byte(tripSchema), &schema); err != nil {
		return nil, err
	}
	request := openai.ChatCompletionNewParams{Model: c.Model, Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Plan a trip.")}}
	if c.Tools {
		request.Tools = append(request.Tools, openai.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{Name: "book", Parameters: schema}))
	} else {
		request.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "trip", Schema: schema},
		}
	}
	var extra []option.RequestOption
	for key, value := range c.Extra {
		extra = append(extra, option.WithJSONSet(key, value))
	}
	if !c.Stream {
		return client.Chat.Completions.New(t.Context(), request, extra...)
	}

	chunks := client.Chat.Completions.NewStreaming(t.Context(), request, extra...)
	defer chunks.Close()
	var whole openai.ChatCompletionAccumulator
	for chunks.Next() {
		if !whole.AddChunk(chunks.Current()) {
			return nil, errors.New("the accumulator refused a chunk")
		}
	}
	return &whole.ChatCompletion, chunks.Err()
}

func replyOf(completion *openai.ChatCompletion, err error) (r reply) {
	if refused, ok := errors.AsType[*openai.Error](err); ok {
		return reply{Status: refused.StatusCode, Code: refused.Code}
	}
	if broken, ok := errors.AsType[*ssestream.StreamError](err); ok {
		var event struct{ Error reply }
		err = json.Unmarshal(broken.Event.Data, &event)
		r = event.Error
	}
	if err != nil {
		r.Code = err.Error()
	}
	if r.Code != "" {
		return r
	}
	choice := completion.Choices[0]
	for _, c := range choice.Message.ToolCalls {
		r.Calls = append(r.Calls, c.Function.Name+" "+c.Function.Arguments)
	}
	r.Content, r.Finish = choice.Message.Content, choice.FinishReason
	return r
}
