package recipes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/jsondrip/jsondrip/tool"
)

func fromMCP(ctx context.Context, session *mcp.ClientSession) (*tool.Set, error) {
	var tools []tool.Tool
	for listed, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		parameters, err := json.Marshal(listed.InputSchema)
		if err != nil {
			return nil, err
		}
		t := tool.FromSchema(listed.Name, listed.Description, parameters, func(ctx context.Context, arguments json.RawMessage) (string, error) {
			return callMCP(ctx, session, listed.Name, arguments)
		})
		if listed.Annotations == nil || !listed.Annotations.ReadOnlyHint {
			t = t.AfterVerdict()
		}
		tools = append(tools, t)
	}
	return tool.NewSet(tools...)
}

func callMCP(ctx context.Context, session *mcp.ClientSession, name string, arguments json.RawMessage) (string, error) {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", err
	}
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		} else {
			texts = append(texts, fmt.Sprintf("(left out: %T)", content))
		}
	}
	if result.IsError {
		return "", errors.New(strings.Join(texts, "\n"))
	}
	return strings.Join(texts, "\n"), nil
}
