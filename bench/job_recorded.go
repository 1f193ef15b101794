package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/stream"
)

// leastEvents is the length from which a recording is timed.
const leastEvents = 50

// recordedTrials is job 4r: Chat streams as providers sent them. They hold reasoning, calls
// and cuts as well as answers, and have no Go type, so our side takes every snapshot of
// every part. The target is for all of them together.
func recordedTrials() []trial {
	folder := filepath.Join(cmp.Or(os.Getenv("RECORDINGS"), "../sse/testdata"), "openai-chat")
	names, _ := filepath.Glob(filepath.Join(folder, "*.sse")) // Only a bad pattern fails.
	var all []workload.Body
	var list []trial
	for _, name := range names {
		wire, err := os.ReadFile(name)
		if err != nil {
			return []trial{{job: "4r", bound: func() row { return row{status: broken, err: err} }}}
		}
		if body := workload.Recorded(string(wire)); len(body.EventEnds) >= leastEvents {
			all = append(all, body)
			list = append(list, recordedTrial(strings.TrimSuffix(filepath.Base(name), ".sse"), all[len(all)-1:], target{}))
		}
	}
	if len(all) == 0 {
		err := fmt.Errorf("%s has no stream of %d events", folder, leastEvents)
		return []trial{{job: "4r", bound: func() row { return row{status: broken, err: err} }}}
	}
	return append(list, recordedTrial("recordings", all, target{faster: 10}))
}

// recordedTrial checks each side against the other: both must find as many bytes of text.
// A recording may end in a cut or a provider's error, so neither side's error counts.
func recordedTrial(name string, bodies []workload.Body, goal target) trial {
	side := func(title string, textSize, othersTextSize func(workload.Body) int) timing.Side {
		return &timing.Func[workload.Body, int]{
			Title: title, Inputs: bodies,
			Units: func(b workload.Body) int { return len(b.EventEnds) },
			Run:   func(b workload.Body) (int, error) { return textSize(b), nil },
			Check: func(b workload.Body, size int) error { return same(size, othersTextSize(b)) },
		}
	}
	return trial{job: "4r", workload: name, match: func() match {
		return match{side(us, ourTextSize, theirTextSize), []peer{{side(chatFormat.sdk.name, theirTextSize, ourTextSize), goal}}, perEvent}
	}}
}

func ourTextSize(b workload.Body) (size int) {
	s := open(b)
	defer s.Close()
	for event, err := range s.Updates() {
		if err != nil {
			break
		}
		if event.Kind == stream.Received && event.Part.Kind != stream.ReasoningPart {
			size += len(event.Text)
		}
	}
	return size
}

func theirTextSize(b workload.Body) int {
	text, _ := readGoOpenAI(respond(b)) //nolint:bodyclose // The SDK closes it.
	return len(text)
}
