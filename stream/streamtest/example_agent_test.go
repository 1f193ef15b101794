package streamtest_test

import (
	"fmt"
	"testing"

	"github.com/jsondrip/jsondrip/stream"
	"github.com/jsondrip/jsondrip/stream/streamtest"
)

// An agent reads a response, and returns the calls that it ran.
type agent func(stream.Source) (ran []string)

// hastyAgent runs every call, with whatever arguments arrived.
func hastyAgent(source stream.Source) (ran []string) {
	for _, part := range stream.New(source).Wait().Parts {
		if part.Kind == stream.ToolPart && part.Snapshot().Get("/path").Text() != "" {
			ran = append(ran, part.Name+" "+part.Snapshot().String())
		}
	}
	return ran
}

// carefulAgent runs only the safe ones.
func carefulAgent(source stream.Source) (ran []string) {
	calls, _ := stream.New(source).SafeCalls() // A real agent would tell the model of the error.
	for _, call := range calls {
		ran = append(ran, call.Name+" "+call.Snapshot().String())
	}
	return ran
}

var cleanUp = streamtest.Response{Calls: []streamtest.Call{{Name: "erase", Arguments: `{"path":"/tmp/cache"}`}}}

// runsFinishedCalls checks that the agent runs the finished calls, and no other.
func (a agent) runsFinishedCalls(run streamtest.Run) (got, want []string) {
	for _, call := range run.FinishedCalls() {
		want = append(want, call.Name+" "+call.Arguments)
	}
	return a(run.Source()), want
}

func FuzzCarefulAgent(f *testing.F) {
	streamtest.Fuzz(f, cleanUp, agent(carefulAgent).runsFinishedCalls)
}

// An agent that runs a cut call would erase the root directory.
func ExampleEveryCut() {
	t := &recorder{} // In a test, this is its *testing.T.
	streamtest.EveryCut(t, cleanUp, agent(hastyAgent).runsFinishedCalls)
	fmt.Println(t.heading())
	// Output:
	// the response was cut by the token limit
	// tool erase: {"path":"/
	// closed: []
}

func ExampleAnyCut() {
	t := &recorder{} // In a fuzz target, this and the choice are the arguments of f.Fuzz's function.
	for choice := range byte(100) {
		streamtest.AnyCut(t, cleanUp, []byte{choice}, agent(hastyAgent).runsFinishedCalls)
	}
	fmt.Println("caught:", t.Failed())
	// Output: caught: true
}

func ExampleEverySplit() {
	// The mistake: a delta need not hold a whole word.
	findsWord := func(run streamtest.Run) (got, want bool) {
		for piece, err := range stream.Text(stream.New(run.Source()), "/say") {
			got = got || err == nil && piece == "stop"
		}
		return got, true
	}
	t := &recorder{} // In a test, this is its *testing.T.
	streamtest.EverySplit(t, streamtest.Response{Text: `{"say": "stop"}`}, findsWord)
	fmt.Println(t.heading())
	// Output:
	// the response was whole, ending with a normal finish, in deltas of [1] characters
	// text: {"say": "stop"}
	// closed: ["/say" ""]
}

func ExampleFuzz() {
	// Declare it as func FuzzAgent(f *testing.F), and run go test -fuzz=FuzzAgent.
	_ = func(f *testing.F) {
		streamtest.Fuzz(f, cleanUp, agent(carefulAgent).runsFinishedCalls)
	}
}
