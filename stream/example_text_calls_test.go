package stream_test

import (
	"fmt"
	"strings"

	"github.com/jsondrip/jsondrip/stream"
)

func ExampleTextCalls() {
	reply := `I will look. [TOOL_CALLS]tide[ARGS]{"port": "Brest"}`
	s := stream.New(stream.FromText(strings.NewReader(reply)), stream.TextCalls(), stream.Tool("tide"))
	defer s.Close()

	calls, err := s.SafeCalls()
	for _, call := range calls {
		fmt.Println(call.Name, call.Snapshot())
	}
	fmt.Println(err)
	// Output:
	// tide {"port":"Brest"}
	// <nil>
}
