package retry_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/retry"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

const (
	badCount  = `{"n":"one"}`
	goodCount = `{"n":1}`
)

// repair makes a scripted model the cheaper one.
func (m *model) repair(ctx context.Context, messages []retry.Message) (stream.Source, error) {
	return m.ask(ctx, retry.Request{Messages: messages})
}

func compile(t *testing.T, source string, opts ...schema.Option) partial.Option {
	t.Helper()
	s, err := schema.Compile([]byte(source), opts...)
	if err != nil {
		t.Fatal(err)
	}
	return partial.Validate(s)
}

func TestTheSameBadOutputIsRepairedOnce(t *testing.T) {
	const source = `{"properties":{"n":{"type":"integer"}}}`
	cheap := script(whole(goodCount))
	repairer := retry.NewRepairer(cheap.repair, 1<<20)
	for _, requests := range []int{2, 1} {
		s := retry.New(t.Context(), script(whole(badCount)).ask, compile(t, source), retry.Repair(repairer), retry.Attempts(1))
		got, err := stream.Decode[count](s)
		if err != nil || got.N != 1 || len(cheap.requests) != 1 || s.Wait().Attempts != requests || !s.Wait().Mended {
			t.Fatalf("got %v, %v after %d requests, %d of them repairs", got, err, s.Wait().Attempts, len(cheap.requests))
		}
	}
	messages := cheap.requests[0].Messages
	for _, want := range []string{source, `"{\"n\":\"one\"}"`, "\n- /n: "} {
		if len(messages) != 1 || !strings.Contains(messages[0].Content, want) {
			t.Errorf("the cheaper model was not shown %s in %v", want, messages)
		}
	}
}

func TestWhatIsRepaired(t *testing.T) {
	tests := []struct {
		name     string
		first    *reply
		repaired bool
	}{
		{"invalid", whole(badCount), true},
		{"malformed", whole(`{"n":one}`), true},
		{"no JSON", whole("One."), false},
		{"invalid only by the provider's word", says(goodCount, stream.FinishInvalid), false},
		{"left open", whole(`{"n":`), false},
		{"malformed and cut", cut(`{"n":one,"m`), false},
		{"a call", of(stream.Delta{Text: goodCount}, call(`{"n":one}`), finish(stream.FinishComplete)), false},
		{"too long to show whole", whole(`{"n":"` + strings.Repeat("x", 40<<10) + `"}`), false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			m, cheap := script(test.first, whole(goodCount)), script(whole(goodCount))
			got, err := stream.Decode[count](retry.New(t.Context(), m.ask, retry.Repair(retry.NewRepairer(cheap.repair, 0))))
			if err != nil || got.N != 1 || (len(cheap.requests) == 1) != test.repaired || len(m.requests)+len(cheap.requests) != 2 {
				t.Errorf("got %v, %v after %d requests and %d repairs", got, err, len(m.requests), len(cheap.requests))
			}
		})
	}
}

func TestAFailedRepairLeadsToACorrectionAndNeitherIsCached(t *testing.T) {
	for name, failed := range map[string]func() *reply{
		"still bad":   func() *reply { return whole(`{"n":"two"}`) },
		"words":       func() *reply { return whole("I cannot know.") },
		"cut":         func() *reply { return cut(`{"n":2`) },
		"a wrong key": func() *reply { return fails("", busyError{}) },
	} {
		t.Run(name, func(t *testing.T) {
			cheap := script(failed(), failed())
			repairer := retry.NewRepairer(cheap.repair, 1<<20)
			for round := 1; round <= 2; round++ {
				m := script(whole(badCount), whole(goodCount))
				got, err := stream.Decode[count](retry.New(t.Context(), m.ask, retry.Repair(repairer), retry.Attempts(2)))
				if err != nil || got.N != 1 || len(cheap.requests) != round || !strings.Contains(m.requests[1].Quoted, "one") {
					t.Fatalf("round %d: got %v, %v after %d repairs and %+v", round, got, err, len(cheap.requests), m.requests)
				}
			}
		})
	}
}

func TestARepairKeepsEveryDocument(t *testing.T) {
	repairer := retry.NewRepairer(script(whole(goodCount)).repair, 1<<20)
	m := script(whole(`{"n":0}`+"\n"+badCount), whole(`{"n":0}`+"\n"+goodCount))
	got, err := watch(retry.New(t.Context(), m.ask, compile(t, `{"additionalProperties":{"type":"integer"}}`), retry.Repair(repairer)))
	if err != nil || len(got.Docs) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestACachedRepairIsValidatedAgain(t *testing.T) {
	taken := map[int]bool{}
	validate := compile(t, `{"properties":{"n":{"type":"integer"}}}`, schema.Rule(func(c count) error {
		if taken[c.N] {
			return errors.New("it is taken")
		}
		return nil
	}))
	repairer := retry.NewRepairer(script(whole(`{"n":1}`), whole(`{"n":2}`)).repair, 1<<20)
	for want := 1; want <= 2; want++ {
		got, err := stream.Decode[count](retry.New(t.Context(), script(whole(badCount)).ask, validate, retry.Repair(repairer)))
		if err != nil || got.N != want {
			t.Fatalf("got %v, %v; want %d", got, err, want)
		}
		taken[got.N] = true
	}
}

func TestTheCacheDropsWhatWasUnusedForLongest(t *testing.T) {
	var asked bool
	repairer := retry.NewRepairer(func(context.Context, []retry.Message) (stream.Source, error) {
		asked = true
		return whole(goodCount + strings.Repeat(" ", 1000)), nil
	}, 2500)
	var paidFor string
	for word := range strings.SplitSeq("abacab", "") {
		asked = false
		m := script(whole(`{"n":"` + word + `"}`))
		if _, err := stream.Decode[count](retry.New(t.Context(), m.ask, retry.Repair(repairer))); err != nil {
			t.Fatal(err)
		}
		if asked {
			paidFor += word
		}
	}
	if paidFor != "abcb" {
		t.Errorf("paid for %s, want abcb", paidFor)
	}
}

func TestARepairerIsSafeToShare(t *testing.T) {
	repairer := retry.NewRepairer(func(context.Context, []retry.Message) (stream.Source, error) { return whole(goodCount), nil }, 600)
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			m := script(whole(fmt.Sprintf(`{"n":"%d"}`, i%4)))
			if got, err := stream.Decode[count](retry.New(t.Context(), m.ask, retry.Repair(repairer))); err != nil || got.N != 1 {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
	group.Wait()
}

func TestARepairIsReadWithoutTheFirstModelsPrefixOrReasoning(t *testing.T) {
	for first, option := range map[string]partial.Option{`"one"}`: partial.Prefix(`{"n":`), "Hm.</think>" + badCount: partial.InReasoning()} {
		repairer := retry.NewRepairer(script(whole(goodCount)).repair, 1<<20)
		for range 2 {
			got, err := stream.Decode[count](retry.New(t.Context(), script(whole(first)).ask, option, retry.Repair(repairer)))
			if err != nil || got.N != 1 {
				t.Errorf("%s: got %v, %v", first, got, err)
			}
		}
	}
}

func TestTheCheaperModelsWordsAreNeverTheAnswer(t *testing.T) {
	m, repairer := script(whole(badCount), whole(goodCount)), retry.NewRepairer(script(whole("I cannot know.")).repair, 0)
	s := retry.New(t.Context(), m.ask, compile(t, `{"properties":{"n":{"type":"integer"}}}`), retry.Repair(repairer))
	if _, err := s.SafeCalls(); err != nil || len(m.requests) != 2 {
		t.Errorf("got %v after %d requests", err, len(m.requests))
	}
}

func TestOwnersShareNoCachedRepair(t *testing.T) {
	cheap := script(whole(`{"n":1}`), whole(`{"n":2}`), whole(`{"n":3}`))
	repairer := retry.NewRepairer(cheap.repair, 1<<20)
	var got []int
	for _, r := range []*retry.Repairer{repairer.For("a"), repairer.For("b"), repairer, repairer.For("a"), repairer.For("b")} {
		c, err := stream.Decode[count](retry.New(t.Context(), script(whole(badCount)).ask, retry.Repair(r)))
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, c.N)
	}
	if diff := cmp.Diff([]int{1, 2, 3, 1, 2}, got); diff != "" {
		t.Error(diff)
	}
}

func TestARefusedRepairIsPaidForAndNeverSeen(t *testing.T) {
	bad, repaired := whole(`[100,200,"three",400]`), whole(`[10]`)
	for _, r := range []*reply{bad, repaired} {
		r.deltas = append(r.deltas, stream.Delta{Usage: &stream.Usage{Output: 5}})
	}
	s := retry.New(t.Context(), script(bad).ask, retry.Attempts(1), retry.Repair(retry.NewRepairer(script(repaired).repair, 0)))
	var got []int
	for n, err := range stream.Each[int](s, "/*") {
		if err == nil {
			got = append(got, n)
		}
	}
	result := s.Wait()
	if !cmp.Equal(got, []int{100, 200}) || result.Outcome != partial.Invalid || result.Mended || result.Usage.Output != 10 {
		t.Errorf("got %v and %+v", got, result)
	}
	failure, _ := errors.AsType[*retry.Error](result.Err)
	if last := failure.Attempts[1]; !last.Repair || !strings.Contains(last.Err.Error(), `it changes "/0"`) {
		t.Errorf("the repair is listed as %+v", last)
	}
}
