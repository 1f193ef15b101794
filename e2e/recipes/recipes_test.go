package recipes

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/google/go-cmp/cmp"
	"github.com/openai/openai-go/v3"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/sse/bedrock"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// The answer is whole under every ending, so only the ending can make it anything but complete.
const answer = `{"cities": ["苏州", "Lima"]}`

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard) // genai logs every broken connection.
	os.Exit(m.Run())
}

// A verdict is what must be the same through a recipe as through sse.Read.
type verdict struct {
	Outcome partial.Outcome
	Finish  stream.FinishClass
	Parts   []string

	// Only of a recipe that uses package sse:
	Usage    stream.Usage
	Messages string
}

func (r recipe) verdictOf(t *testing.T, source stream.Source) (verdict, error) {
	t.Helper()
	s := stream.New(source, stream.Keep(), stream.KeepMessages())
	result := s.Wait()
	v := verdict{Outcome: result.Outcome, Finish: result.Finish.Class}
	for _, p := range result.Parts {
		v.Parts = append(v.Parts, fmt.Sprintf("%v %s %s %s", p.Kind, p.ID, p.Name, p.Raw()))
	}
	if !r.textOnly {
		messages, err := s.Messages()
		check(t, err)
		v.Usage, v.Messages = result.Usage, sorted(t, messages)
	}
	return v, result.Err
}

// sorted writes JSON with its keys in order, and without the empty reasoning that eino's chunks add.
func sorted(t *testing.T, messages []json.RawMessage) string {
	text, err := json.Marshal(messages)
	check(t, err)
	var value any
	check(t, json.Unmarshal(text, &value))
	text, err = json.Marshal(value)
	check(t, err)
	return strings.ReplaceAll(string(text), `"reasoning_content":"",`, "")
}

// both reads a response through the recipe and through sse.Read.
func (r recipe) both(t *testing.T, response streamtest.Response) (got, want verdict, gotErr, wantErr error) {
	t.Helper()
	response.Format = r.format
	url := streamtest.NewServer(t, response).URL
	resp, err := direct.Post(url, "application/json", http.NoBody) //nolint:bodyclose // The source closes it.
	check(t, err)
	want, wantErr = r.verdictOf(t, sse.Read(resp, bedrock.Frames()))
	got, gotErr = r.verdictOf(t, r.open(t, url))
	return got, want, gotErr, wantErr
}

func eachRecipe(t *testing.T, test func(*testing.T, recipe)) {
	for _, r := range recipes {
		t.Run(r.name, func(t *testing.T) { test(t, r) })
	}
}

func (r recipe) endings() map[string]streamtest.Ending {
	return map[string]streamtest.Ending{
		"complete": streamtest.Stop(), "limit": streamtest.Length(), "filter": streamtest.Finish(r.filter),
		"drop": streamtest.Drop(), "error": streamtest.Error("the model fell over"),
	}
}

func TestFiveEndings(t *testing.T) {
	eachRecipe(t, func(t *testing.T, r recipe) {
		for name, ending := range r.endings() {
			got, want, gotErr, wantErr := r.both(t, streamtest.Response{Text: answer, Ending: ending})
			if (want.Outcome == partial.Complete) != (name == "complete") {
				t.Fatalf("%s: sse.Read gives %v", name, wantErr)
			}
			if name == "error" && r.name == "langchaingo" { // The page says so.
				want.Outcome = partial.Truncated
			} else if name == "error" && !strings.Contains(fmt.Sprint(gotErr), "the model fell over") {
				t.Errorf("the verdict %q lacks the provider's words", gotErr)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %v (-sse.Read +recipe):\n%s", name, gotErr, diff)
			}
		}
	})
}

func TestFiveEndingsOfATurnWithCalls(t *testing.T) {
	eachRecipe(t, func(t *testing.T, r recipe) {
		if r.textOnly {
			return
		}
		for name, ending := range r.endings() {
			got, want, gotErr, _ := r.both(t, streamtest.Response{
				Reasoning: "想一想", Text: "I will look.", Ending: ending,
				Calls: []streamtest.Call{{Name: "find", Arguments: `{"city":"苏州"}`}, {Name: "count", Arguments: `{"n":2}`}},
			})
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s: %v (-sse.Read +recipe):\n%s", name, gotErr, diff)
			}
		}
	})
}

func TestErrorsAreClassed(t *testing.T) {
	type class struct {
		Status    int
		Message   string
		Temporary bool
	}
	classOf := func(err error) class {
		reported, ok := errors.AsType[*sse.Error](err)
		if !ok {
			return class{Message: fmt.Sprint("not an *sse.Error: ", err)}
		}
		return class{reported.Status, reported.Message, reported.Temporary()}
	}
	eachRecipe(t, func(t *testing.T, r recipe) {
		endings := []streamtest.Ending{streamtest.Status(400, "no such thing"), streamtest.Status(429, "slow down"), streamtest.Status(503, "busy")}
		if r.name != "ollama" { // Its error inside a stream has no type. The page says so.
			endings = append(endings, streamtest.Error("the model fell over"))
		}
		for _, ending := range endings {
			if r.textOnly {
				continue
			}
			_, _, got, want := r.both(t, streamtest.Response{Text: answer, Ending: ending})
			if diff := cmp.Diff(classOf(want), classOf(got)); diff != "" {
				t.Errorf("%v (-sse.Read +recipe):\n%s", ending, diff)
			}
		}
	})
}

// A connection can break at any byte, and some clients then fail on the half of an event.
func TestADropAtAnyByteIsACut(t *testing.T) {
	eachRecipe(t, func(t *testing.T, r recipe) {
		body := streamtest.Response{Format: r.format, Text: "[1]", Sizes: []int{2}, Ending: streamtest.Drop()}.Body()
		sizes := make(chan int, 1)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			_, _ = io.Copy(io.Discard, request.Body)
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = io.WriteString(w, body[:<-sizes])
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}))
		defer server.Close()
		for size := len(body) / 2; size <= len(body); size++ {
			sizes <- size
			if result := stream.New(r.open(t, server.URL)).Wait(); result.Outcome != partial.Truncated {
				t.Errorf("after %q: %v", body[max(size-20, 0):size], result.Err)
			}
		}
	})
}

func TestATimeoutHangsUp(t *testing.T) {
	eachRecipe(t, func(t *testing.T, r recipe) {
		left := make(chan struct{})
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			defer close(left)
			streamtest.Response{Format: r.format, Text: `{"a": [1, `, Ending: streamtest.Stall()}.ServeHTTP(w, request)
		}))
		defer server.Close()
		defer server.CloseClientConnections()
		if result := stream.New(r.open(t, server.URL), stream.IdleTimeout(300*time.Millisecond)).Wait(); result.Outcome == partial.Complete {
			t.Error("a stall is complete")
		}
		select {
		case <-left:
		case <-time.After(10 * time.Second):
			t.Error("the connection is still open")
		}
	})
}

func TestAccumulatorIsKept(t *testing.T) {
	url := streamtest.NewServer(t, streamtest.Response{Text: answer}).URL
	var total openai.ChatCompletionAccumulator
	check(t, stream.New(fromOpenAI(t.Context(), openAIClient(url), openai.ChatCompletionNewParams{Model: modelName}, &total)).Wait().Err)
	if choice := total.Choices[0]; choice.Message.Content != answer || choice.FinishReason != "stop" || total.Usage.PromptTokens != 1 {
		t.Errorf("the accumulator holds %+v", total.ChatCompletion)
	}
}

func TestAWSInvokesClaude(t *testing.T) {
	claude := streamtest.Response{Format: sse.Anthropic, Reasoning: "hm", Signature: "signed", Text: answer}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, event := range regexp.MustCompile(`data: (.*)`).FindAllStringSubmatch(claude.Body(), -1) {
			message := eventstream.Message{Payload: fmt.Appendf(nil, `{"bytes":%q}`, base64.StdEncoding.EncodeToString([]byte(event[1])))}
			for name, value := range map[string]string{":message-type": "event", ":event-type": "chunk", ":content-type": "application/json"} {
				message.Headers.Set(name, eventstream.StringValue(value))
			}
			_ = eventstream.NewEncoder().Encode(w, message)
		}
	}))
	defer server.Close()

	client, r := awsClient(t, server.URL), recipe{}
	got, err := r.verdictOf(t, sse.FromChunks(t.Context(), func(ctx context.Context) iter.Seq2[json.RawMessage, error] {
		return bedrock.Events(client.InvokeModelWithResponseStream(ctx, &bedrockruntime.InvokeModelWithResponseStreamInput{ModelId: new(modelName)}))
	}))
	check(t, err)
	want, _ := r.verdictOf(t, claude.Source())
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-Anthropic +Bedrock):\n%s", diff)
	}
}

// The page's blocks are marked golang, since the root module compiles those marked go.
func TestThePageShowsTheseFunctions(t *testing.T) {
	page, err := os.ReadFile("../../docs/sdks.md")
	check(t, err)
	shown := map[string]bool{}
	for _, block := range regexp.MustCompile("(?s)```golang\n(.*?\n)```").FindAllStringSubmatch(string(page), -1) {
		for declaration := range strings.SplitSeq(block[1], "\n\n") {
			shown[strings.TrimSpace(declaration)] = true
		}
	}

	tested := map[string]bool{}
	files, _ := filepath.Glob("*.go") // Only a bad pattern fails.
	for _, file := range files {
		code, err := os.ReadFile(file)
		check(t, err)
		if _, declarations, found := strings.Cut(string(code), "\n)\n\n"); found && !strings.HasSuffix(file, "_test.go") {
			for declaration := range strings.SplitSeq(declarations, "\n\n") {
				tested[strings.TrimSpace(declaration)] = true
			}
		}
	}
	if diff := cmp.Diff(tested, shown); diff != "" || len(tested) < len(recipes) {
		t.Errorf("(-tested +shown):\n%s", diff)
	}
}
