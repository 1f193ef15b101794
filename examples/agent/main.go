// Agent has the model write three small documents, and acts on each as it closes:
// the intent, then the parameters, then the reply, which is shown as it grows.
package main

import (
	"fmt"

	"github.com/jsondrip/jsondrip/examples/internal/model"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

type intent struct {
	Name string `json:"name"`
}

type params struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Seats int    `json:"seats"`
}

type reply struct {
	Text string `json:"text"`
}

func main() {
	answer := model.Say(`{"type": "intent", "name": "book_train"}
{"type": "params", "from": "上海", "to": "苏州", "seats": 2}
{"type": "reply", "text": "好的，正在为您查询车票。"}`)
	s := stream.New(answer)
	defer s.Close()

	var intentAt, paramsAt int
	err := stream.Route(s, "/type",
		stream.On("intent", func(i intent) error {
			intentAt = answer.Tokens
			fmt.Printf("load the tools for %q\n", i.Name)
			return nil
		}),
		stream.On("params", func(p params) error {
			paramsAt = answer.Tokens
			fmt.Printf("look for %d seats from %q to %q\n", p.Seats, p.From, p.To)
			return nil
		}),
		stream.Watch("reply", func(r *reply, snap partial.Value) error {
			if r.Text != "" {
				fmt.Printf("show %q (%s)\n", r.Text, snap.State("/text"))
			}
			return nil
		}),
	)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("acted %d and %d tokens before a parser that waits\n", answer.Tokens-intentAt, answer.Tokens-paramsAt)
}
