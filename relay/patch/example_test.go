package patch_test

import (
	"fmt"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/patch"
)

func ExampleEncoder() {
	parser := partial.NewParser()
	var encoder patch.Encoder
	for _, token := range []string{`{"title": "麻婆`, `豆腐", "serves": 2`, `, "tags": []}`} {
		fmt.Fprint(parser, token)
		fmt.Printf("%s\n", encoder.Extend(nil, parser.Snapshot()))
	}
	// Output:
	// [{"op":"add","path":"","value":{"title":"麻婆"}}]
	// [{"op":"append","path":"/title","value":"豆腐"}]
	// [{"op":"add","path":"/serves","value":2},{"op":"add","path":"/tags","value":[]}]
}
