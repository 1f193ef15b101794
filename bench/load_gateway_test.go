package main

import (
	"io"
	"slices"
	"testing"

	"github.com/jsondrip/jsondrip/partial"
)

func TestGatewayLoadJudgesEachVerdict(t *testing.T) {
	actors := newActors(1, 50)
	wronged := slices.IndexFunc(actors, func(a actor) bool { return a.wantFromGateway() == partial.Truncated })
	actors[wronged].want = partial.Refused
	if gatewayLoad(io.Discard, actors) == nil {
		t.Error("a wrong verdict went unnoticed")
	}
	for i, a := range actors {
		if (a.err != nil) != (i == wronged) {
			t.Errorf("stream %d (%s): %v", i, a.name, a.err)
		}
	}
}
