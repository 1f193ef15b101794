// Router starts a skill as soon as the model has named it and its arguments, and
// cancels the work if the rest of the answer turns out to be cut.
package main

import (
	"context"
	"fmt"

	"github.com/jsondrip/jsondrip/examples/internal/model"
	"github.com/jsondrip/jsondrip/stream"
)

type plan struct {
	Skill string            `json:"skill"`
	Args  map[string]string `json:"args"`
	Why   string            `json:"why"`
}

const answer = `{"skill": "search_code", "args": {"query": "retry budget"},
"why": "The user asks where retries are bounded, and the quickest way to find that is to search the repository."}`

func main() {
	route(model.Say(answer))
	route(model.SayUpTo(25, answer))
}

func route(answer *model.Answer) {
	s := stream.New(answer)
	defer s.Close()

	early, err := stream.Until[plan](s, "/skill", "/args")
	if err != nil {
		fmt.Println("nothing to start:", err)
		return
	}
	started := answer.Tokens
	fmt.Printf("start %q with %q at token %d\n", early.Skill, early.Args, started)

	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	confirmed, result := make(chan struct{}), make(chan string)
	go func() { result <- work(ctx, early, confirmed) }()

	if _, err := stream.Decode[plan](s); err != nil {
		cancel(err)
	} else {
		fmt.Printf("  that was %d tokens before a parser that waits\n", answer.Tokens-started)
		close(confirmed)
	}
	fmt.Println(" ", <-result)
}

// work does what can be undone at once, and the rest only when it is confirmed.
func work(ctx context.Context, p plan, confirmed <-chan struct{}) string {
	found := fmt.Sprintf("3 matches for %q", p.Args["query"])
	select {
	case <-confirmed:
		return "done: " + found
	case <-ctx.Done():
		return "cancelled: " + context.Cause(ctx).Error()
	}
}
