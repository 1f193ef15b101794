package recipes

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
	"github.com/jsondrip/jsondrip/tool"
)

// startMCP returns the tools of a server in this process, and the names of the calls that reach it.
func startMCP(t *testing.T) (*tool.Set, *[]string) {
	t.Helper()
	type pair struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	type quotient struct {
		Value int `json:"value"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ServerOptions{PageSize: 1})
	mcp.AddTool(server, &mcp.Tool{Name: "divide", Description: "Divide a by b.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}},
		func(_ context.Context, _ *mcp.CallToolRequest, p pair) (*mcp.CallToolResult, quotient, error) {
			if p.B == 0 {
				return nil, quotient{}, errors.New("b is zero")
			}
			return nil, quotient{p.A / p.B}, nil
		})
	server.AddTool(&mcp.Tool{Name: "print", InputSchema: json.RawMessage(`{"type": "object", "properties": null, "required": null}`)},
		func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Printed."}, &mcp.ImageContent{MIMEType: "image/png"}}}, nil
		})
	var reached []string
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if call, ok := request.(*mcp.CallToolRequest); ok {
				reached = append(reached, call.Params.Name)
			}
			return next(ctx, method, request)
		}
	})

	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := server.Connect(t.Context(), serverEnd, nil)
	check(t, err)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil).Connect(t.Context(), clientEnd, nil)
	check(t, err)
	t.Cleanup(func() { check(t, session.Close()) })
	tools, err := fromMCP(t.Context(), session)
	check(t, err)
	return tools, &reached
}

func TestTheToolsOfAnMCPServerAreDeclared(t *testing.T) {
	tools, _ := startMCP(t)
	got, err := tools.Declare(schema.Anthropic)
	check(t, err)
	const want = `[{"name":"divide","description":"Divide a by b.","input_schema":{"additionalProperties":false,` +
		`"properties":{"a":{"type":"integer"},"b":{"type":"integer"}},"required":["a","b"],"type":"object"},"strict":true},` +
		`{"name":"print","input_schema":{"type":"object","properties":{}}}]`
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestOnlyGoodCallsReachAnMCPServer(t *testing.T) {
	tools, reached := startMCP(t)
	response := streamtest.Response{Ending: streamtest.Length(), Calls: []streamtest.Call{
		{Name: "divide", Arguments: `{a: 6, b: 3}`},
		{Name: "divide", Arguments: `{"a": 6, "b": 0}`},
		{Name: "divide", Arguments: `{"a": 6}`},
		{Name: "print", Arguments: `{"copies": 1}`},
		{Name: "divide", Arguments: `{"a": 6, "b": 1`},
	}}
	turn, err := tools.Run(t.Context(), stream.New(response.Source()))
	check(t, err)
	var told []string
	for _, result := range turn.Results {
		sentence, _, _ := strings.Cut(result.Text, ". ")
		told = append(told, strings.SplitN(sentence, ":\n", 2)[0])
	}
	want := []string{
		`{"value":2}`, "The tool failed: b is zero", "This call was not run", "Printed.\n(left out: *mcp.ImageContent)",
		"This call was not run, because it was not finished",
	}
	if diff := cmp.Diff([][]string{want, {"divide", "divide", "print"}}, [][]string{told, *reached}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnMCPToolThatMayWriteWaitsForTheVerdict(t *testing.T) {
	tools, reached := startMCP(t)
	divide := streamtest.Call{Name: "divide", Arguments: `{"a": 6, "b": 3}`}
	response := streamtest.Response{Ending: streamtest.Finish("content_filter"), Calls: []streamtest.Call{
		divide, {Name: "print", Arguments: `{"copies": 1}`}, divide,
	}}
	_, err := tools.Run(t.Context(), stream.New(response.Source()))
	if diff := cmp.Diff([]string{"divide"}, *reached); diff != "" || !errors.Is(err, partial.ErrFiltered) {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}
