package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// A headline is a row of the short table, which docs/performance.md shows.
type headline struct {
	job, title, peer string
	prefix           string // of its workloads' names
}

var headlines = []headline{
	{job: "4", title: "Chat events to a growing struct", peer: "go-openai", prefix: "chat-"},
	{job: "4", title: "Responses events to the same", peer: "go-openai", prefix: "responses-"},
	{job: "4", title: "Anthropic events to the same", peer: "anthropic-sdk-go", prefix: "anthropic-"},
	{job: "4", title: "Ollama lines to the same", peer: "ollama/api", prefix: "ollama-"},
	{job: "4a", title: "A call's arguments, with the turn kept", peer: "go-openai"},
	{job: "4b", title: "Chat events to a growing struct", peer: "AI SDK"},
	{job: "4c", title: "Chat events to patches", peer: "go-openai"},
	{job: "7", title: "Chat events, with a schema", peer: "go-openai + v5"},
	{job: "1", title: "Tokens", peer: "jx"},
	{job: "2b", title: "An `any` tree after every token", peer: "jsonriver"},
	{job: "3", title: "A struct after every token", peer: "sonic"},
	{job: "5", title: "A finished text to a struct", peer: "json/v2"},
	{job: "5", title: "The same", peer: "sonic"},
}

var headlineWorkloads = []string{"call", "labs-1KB", "records-10KB", "chinese", "tweets-15KB", "string"}

// summarize prints how many times as fast we are in the main rows, ready to paste.
func summarize(out io.Writer, rows []row) {
	columns := []column{{"Job", -42}, {"Peer", -17}}
	for _, name := range headlineWorkloads {
		columns = append(columns, column{name, 12})
	}
	fmt.Fprintln(out)
	summary := newTable(out, columns...)
	for _, h := range headlines {
		cells := []string{h.job + ". " + h.title, h.peer}
		for _, name := range headlineWorkloads {
			cells = append(cells, h.cell(rows, name))
		}
		summary.print(cells...)
	}
}

func (h headline) cell(rows []row, workload string) string {
	i := slices.IndexFunc(rows, func(r row) bool { return r.job == h.job && r.peer == h.peer && r.workload == h.prefix+workload })
	if i < 0 {
		return ""
	}
	return strings.TrimSuffix(rows[i].ratio, " as fast")
}
