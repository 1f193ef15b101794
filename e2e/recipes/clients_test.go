package recipes

import (
	"context"
	"net/http"
	"net/url"
	"testing"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/anthropic"
	"charm.land/fantasy/providers/google"
	fantasyopenai "charm.land/fantasy/providers/openai"
	"charm.land/fantasy/providers/openaicompat"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	einoopenai "github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/schema"
	"github.com/ollama/ollama/api"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	goopenai "github.com/sashabaranov/go-openai"
	"github.com/tmc/langchaingo/llms"
	langchainopenai "github.com/tmc/langchaingo/llms/openai"
	"google.golang.org/genai"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
)

// Every client is given its server, a key and an HTTP client with no proxy, so that none
// looks for credentials or for a real host.
const key, modelName, question = "not-a-key", "fake", "Which cities?"

var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// A recipe is one of the page's functions, with a client for it.
type recipe struct {
	name   string
	format sse.Format
	filter string // the format's finish reason for a filter
	open   func(t *testing.T, url string) stream.Source

	textOnly bool // it refuses calls, and has no usage, message or typed error
}

var recipes = []recipe{
	{name: "go-openai", format: sse.OpenAIChat, filter: "content_filter", open: openGoOpenAI},
	{name: "genai", format: sse.Gemini, filter: "SAFETY", open: openGenAI},
	{name: "ollama", format: sse.Ollama, filter: "content_filter", open: openOllama},
	{name: "aws", format: sse.Bedrock, filter: "guardrail_intervened", open: openAWS},
	{name: "eino", format: sse.OpenAIChat, filter: "content_filter", open: openEino},
	{name: "openai-go", format: sse.OpenAIChat, filter: "content_filter", open: openOpenAI},
	{name: "langchaingo", format: sse.OpenAIChat, filter: "content_filter", open: openLangChain, textOnly: true},
	{name: "fantasy", format: sse.OpenAIChat, filter: "content_filter", open: openFantasy(fantasyChat)},
	{name: "fantasy on Responses", format: sse.OpenAIResponses, filter: "content_filter", open: openFantasy(fantasyResponses)},
	{name: "fantasy on Anthropic", format: sse.Anthropic, filter: "refusal", open: openFantasy(fantasyAnthropic)},
	{name: "fantasy on Google", format: sse.Gemini, filter: "SAFETY", open: openFantasy(fantasyGoogle)},
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openGoOpenAI(t *testing.T, url string) stream.Source {
	config := goopenai.DefaultConfig(key)
	config.BaseURL, config.HTTPClient = url, direct
	return fromGoOpenAI(t.Context(), goopenai.NewClientWithConfig(config), goopenai.ChatCompletionRequest{Model: modelName})
}

func openGenAI(t *testing.T, url string) stream.Source {
	client, err := genai.NewClient(t.Context(), &genai.ClientConfig{
		APIKey: key, Backend: genai.BackendGeminiAPI, HTTPClient: direct, HTTPOptions: genai.HTTPOptions{BaseURL: url},
	})
	check(t, err)
	return fromGenAI(t.Context(), client, modelName, genai.Text(question))
}

func openOllama(t *testing.T, address string) stream.Source {
	t.Setenv("OLLAMA_AUTH", "false")
	base, err := url.Parse(address)
	check(t, err)
	return fromOllama(t.Context(), api.NewClient(base, direct), &api.ChatRequest{Model: modelName})
}

func awsClient(t *testing.T, url string) *bedrockruntime.Client {
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", "")
	return bedrockruntime.New(bedrockruntime.Options{
		Region: "us-east-1", BaseEndpoint: &url, HTTPClient: direct, Retryer: aws.NopRetryer{},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: key, SecretAccessKey: key}, nil
		}),
	})
}

func openAWS(t *testing.T, url string) stream.Source {
	return fromAWS(t.Context(), awsClient(t, url), &bedrockruntime.ConverseStreamInput{ModelId: new(modelName)})
}

func openEino(t *testing.T, url string) stream.Source {
	chat, err := einoopenai.NewChatModel(t.Context(), &einoopenai.ChatModelConfig{APIKey: key, BaseURL: url, Model: modelName, HTTPClient: direct})
	check(t, err)
	return fromEino(t.Context(), chat, []*schema.Message{schema.UserMessage(question)})
}

func openLangChain(t *testing.T, url string) stream.Source {
	model, err := langchainopenai.New(langchainopenai.WithToken(key), langchainopenai.WithBaseURL(url), langchainopenai.WithHTTPClient(direct))
	check(t, err)
	return fromLangChain(t.Context(), model, []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, question)})
}

// forFantasy is the HTTP client that the page tells a user of fantasy to set.
var forFantasy = &http.Client{Transport: fantasyTransport{direct.Transport}}

func fantasyChat(url string) (fantasy.Provider, error) {
	return openaicompat.New(openaicompat.WithAPIKey(key), openaicompat.WithBaseURL(url), openaicompat.WithHTTPClient(forFantasy))
}

func fantasyResponses(url string) (fantasy.Provider, error) {
	return fantasyopenai.New(
		fantasyopenai.WithAPIKey(key), fantasyopenai.WithBaseURL(url), fantasyopenai.WithHTTPClient(forFantasy),
		fantasyopenai.WithUseResponsesAPI(), fantasyopenai.WithResponsesAPIFunc(func(string) bool { return true }))
}

func fantasyAnthropic(url string) (fantasy.Provider, error) {
	return anthropic.New(anthropic.WithAPIKey(key), anthropic.WithBaseURL(url), anthropic.WithHTTPClient(forFantasy))
}

func fantasyGoogle(url string) (fantasy.Provider, error) {
	return google.New(google.WithGeminiAPIKey(key), google.WithBaseURL(url), google.WithHTTPClient(forFantasy))
}

func askFantasy(t *testing.T, provider fantasy.Provider) (stream.Source, error) {
	model, err := provider.LanguageModel(t.Context(), modelName)
	check(t, err)
	return fromFantasy(t.Context(), model, fantasy.Call{Prompt: fantasy.Prompt{fantasy.NewUserMessage(question)}})
}

// openFantasy returns the opener for one of fantasy's providers.
func openFantasy(newProvider func(url string) (fantasy.Provider, error)) func(*testing.T, string) stream.Source {
	return func(t *testing.T, url string) stream.Source {
		provider, err := newProvider(url)
		check(t, err)
		source, err := askFantasy(t, provider)
		check(t, err)
		return source
	}
}

func openAIClient(url string) openai.Client {
	return openai.NewClient(option.WithAPIKey(key), option.WithBaseURL(url), option.WithHTTPClient(direct), option.WithMaxRetries(0))
}

func openOpenAI(t *testing.T, url string) stream.Source {
	return fromOpenAI(t.Context(), openAIClient(url), openai.ChatCompletionNewParams{Model: modelName}, new(openai.ChatCompletionAccumulator))
}
