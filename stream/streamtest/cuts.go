package streamtest

// This file finds the cuts of a response. Every run that it gives has lost something, so
// its outcome must be truncated.

import (
	"errors"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A cutPoint is where a cut can fall: after some bytes of a part, or of a recording.
type cutPoint struct{ part, bytes int }

// cutPoints lists where the response can be cut: at its start, at the start of each call,
// and after each character.
func (r Response) cutPoints() []cutPoint {
	if r.recording != nil {
		return recordedCutPoints(*r.recording)
	}
	points := []cutPoint{{part: -1}}
	for i, p := range r.parts() {
		sentWhole := p.kind == stream.ToolPart && !wireOf(r.Format).streamsCalls()
		for at := range p.text {
			if !sentWhole && (at > 0 || p.kind == stream.ToolPart) {
				points = append(points, cutPoint{i, at})
			}
		}
		points = append(points, cutPoint{i, len(p.text)})
	}
	return points
}

// cutsAt returns a run for each way that a cut at a point can end. Providers sometimes
// claim a normal finish after a cut. That is tried only inside a document, since nothing
// else can show the claim to be false.
func (r Response) cutsAt(at cutPoint) []Run {
	if r.recording != nil {
		cut := Replay((*r.recording)[:at.bytes])
		cut.Ending, cut.Delay = Drop(), r.Delay
		return []Run{{Response: cut, Cut: true}}
	}
	parts := r.parts()[:at.part+1]
	endings := []Ending{Length(), Drop()}
	if at.part >= 0 {
		last := &parts[at.part]
		last.text, last.signature = last.text[:at.bytes], ""
		// Beside calls to run, an open document in the text does not change the verdict.
		// And where the calls are in the text, its documents are not what the stream reads.
		if _, err := last.parse(nil); errors.Is(err, partial.ErrTruncated) && !last.afterCalls && r.Syntax == (Syntax{}) {
			endings = append(endings, Stop())
		}
	}
	var runs []Run
	for _, r.Ending = range endings {
		runs = append(runs, Run{Response: r.withParts(parts), Cut: true})
	}
	return runs
}

// recordedCutPoints lists where a recording can be cut before it has an ending.
func recordedCutPoints(body string) []cutPoint {
	points, end := []cutPoint{{}}, 0
	for line := range linesOf(body) {
		end += len(line)
		if strings.TrimSpace(line) != "" {
			points = append(points, cutPoint{bytes: end - len(line)/2}, cutPoint{bytes: end})
		}
	}
	// Once a body has an ending, so has every longer one.
	first, _ := slices.BinarySearchFunc(points, Drop(), func(at cutPoint, none Ending) int {
		if Replay(body[:at.bytes]).Ending == none {
			return -1
		}
		return 1
	})
	return points[:max(first, 1)]
}
