package streamtest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/jsondrip/jsondrip/sse"
	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// One answer, with three endings.
func Example() {
	for _, ending := range []streamtest.Ending{streamtest.Stop(), streamtest.Length(), streamtest.Error("overloaded")} {
		response := streamtest.Response{Text: `["Oslo"]`, Ending: ending}
		fmt.Println(stream.New(response.Source()).Wait().Outcome)
	}
	// Output:
	// complete
	// truncated
	// failed
}

func ExampleResponse_Source() {
	for _, ending := range []streamtest.Ending{streamtest.Stop(), streamtest.Length(), streamtest.Finish("SAFETY"), streamtest.Drop()} {
		response := streamtest.Response{Format: sse.Gemini, Text: `{"city": "Suzhou"}`, Ending: ending}
		fmt.Println(stream.New(response.Source()).Wait().Outcome)
	}
	// Output:
	// complete
	// truncated
	// filtered
	// truncated
}

func ExampleResponse_Body() {
	fmt.Print(streamtest.Response{Format: sse.Ollama, Text: `[1, 2`, Ending: streamtest.Error("out of memory")}.Body())
	// Output:
	// {"model":"fake","created_at":"2026-01-01T00:00:00Z","message":{"role":"assistant","content":"[1, "},"done":false}
	// {"model":"fake","created_at":"2026-01-01T00:00:00Z","message":{"role":"assistant","content":"2"},"done":false}
	// {"error":"out of memory"}
}

func ExampleResponse_ServeHTTP() {
	server := httptest.NewServer(streamtest.Response{Format: sse.Anthropic, Text: `{"city": "Suzhou"}`})
	defer server.Close()

	resp, err := http.Post(server.URL+"/v1/messages", "application/json", nil) //nolint:bodyclose // The stream closes it.
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(stream.Decode[struct{ City string }](stream.New(sse.Read(resp))))
	// Output: {Suzhou} <nil>
}
