package main

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
)

// A steady side claims a time per unit, so that no test depends on a clock.
type steady struct {
	nanos time.Duration
	err   error
}

func (steady) Name() string    { return "steady" }
func (steady) Close()          {}
func (s steady) Verify() error { return s.err }

func (s steady) Work(time.Duration) (timing.Effort, error) {
	return timing.Effort{Units: 1, Time: s.nanos}, nil
}

func TestCheckFails(t *testing.T) {
	type verdict struct {
		Status            status
		Fails, FailsCheck bool
	}
	absent := errors.New("not installed")
	for name, tt := range map[string]struct {
		ours, theirs steady
		target       target
		want         verdict
	}{
		"fast enough":     {steady{nanos: 10}, steady{nanos: 20}, target{faster: 2}, verdict{met, false, false}},
		"not fast enough": {steady{nanos: 10}, steady{nanos: 19}, target{faster: 2}, verdict{missed, false, true}},
		"near enough":     {steady{nanos: 14}, steady{nanos: 10}, target{within: 1.5}, verdict{met, false, false}},
		"too slow":        {steady{nanos: 16}, steady{nanos: 10}, target{within: 1.5}, verdict{missed, false, true}},
		"no target":       {steady{nanos: 90}, steady{nanos: 10}, target{}, verdict{reported, false, false}},
		"peer cannot run": {steady{nanos: 10}, steady{err: absent}, target{}, verdict{peerFailed, false, true}},
		"we are wrong":    {steady{err: timing.ErrWrong}, steady{nanos: 90}, target{faster: 2}, verdict{broken, true, true}},
	} {
		t.Run(name, func(t *testing.T) {
			list := []trial{{match: func() match { return match{tt.ours, []peer{{tt.theirs, tt.target}}, perToken} }}}
			plan := timing.Plan{Rounds: 3}
			got := verdict{
				Status:     list[0].run(plan)[0].status,
				Fails:      config{plan: plan}.compare(io.Discard, list) != nil,
				FailsCheck: config{plan: plan, check: true}.compare(io.Discard, list) != nil,
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

// Each side must pass on an honest text, and fail on one that does not mean what
// it says: otherwise its output is not really checked.
func TestWrongOutputIsCaught(t *testing.T) {
	honest := input{workload.New(1, "records", workload.Records, kb, 1), typeOf[[]workload.Record]{}, workload.RecordsSchema}
	text := *honest.Texts()[0]
	text.JSON = []byte(strings.Replace(text.Raw, `"note":"`, `"note":"more `, 1))
	lying := honest
	lying.Texts = func() []*workload.Text { return []*workload.Text{&text} }

	probes := func(w input) []probe {
		return append(libraryProbes[[]workload.Record, workload.Record](w, shape{elements: "/*", strings: "/*/note"}),
			probe{name: "lexer", side: func() timing.Side { return lexing(w) }},
			newProbe("jx", w, 0, newJX().walk, checkTally),
			probe{name: "job 4", side: func() timing.Side { return reading(w, chatFormat.bodies(w)) }},
			probe{name: "job 7", side: func() timing.Side { return validatingOnce(w) }})
	}
	lied := probes(lying)
	for i, p := range probes(honest) {
		if p.fit&manyDocuments != 0 {
			continue
		}
		if err := p.side().Verify(); err != nil {
			t.Errorf("%s on an honest text: %v", p.name, err)
		}
		if err := lied[i].side().Verify(); !errors.Is(err, timing.ErrWrong) {
			t.Errorf("%s on a lying text: got %v, want a wrong output", p.name, err)
		}
	}
}

func TestEveryRowOfTheSurveyGivesTheRightOutput(t *testing.T) {
	var jsondrip command
	defer jsondrip.remove()
	for _, trial := range surveyTrials(1, &jsondrip) {
		if !strings.HasSuffix(trial.workload, "-1KB") {
			continue
		}
		ours := trial.match().ours
		if err := ours.Verify(); err != nil {
			t.Errorf("%s, %s: %v", trial.job, trial.workload, err)
		}
		ours.Close()
	}
}

func TestSeedDecidesTheInputs(t *testing.T) {
	first := func(seed uint64) *workload.Text { return newInputs(seed).sloppy.Texts()[0] }
	if diff := cmp.Diff(first(1), first(1)); diff != "" {
		t.Errorf("one seed gave two texts:\n%s", diff)
	}
	if first(1).Raw == first(2).Raw {
		t.Error("two seeds gave one text")
	}
}

func TestLoadJudgesEachVerdict(t *testing.T) {
	for name, run := range map[string]func([]actor) (before, during weight){"in process": inProcess, "relay": throughRelay, "hub": throughHub} {
		t.Run(name, func(t *testing.T) {
			actors := newActors(1, 50)
			wronged := slices.IndexFunc(actors, func(a actor) bool { return a.want == partial.Truncated })
			actors[wronged].want = partial.Refused
			run(actors)
			for i, a := range actors {
				if (a.err != nil) != (i == wronged) {
					t.Errorf("stream %d (%s): %v", i, a.name, a.err)
				}
			}
		})
	}
}
