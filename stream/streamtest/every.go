package streamtest

import (
	"crypto/sha256"
	"math/rand/v2"
	"reflect"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// EveryCut calls check with the whole response, and then with it cut after each
// character: by the token limit, by a dropped connection and, inside a document,
// under a finish reason that claims all is well.
//
// It stops at the first run that fails the test, panics or has a got that is not
// its want, and prints that run. Values are compared by go-cmp, with unexported
// fields; a nil slice or map equals an empty one, and errors match by [errors.Is].
func EveryCut[T any](t testing.TB, r Response, check func(Run) (got, want T)) {
	t.Helper()
	if !passes(t, Run{Response: r}, check) {
		return
	}
	for _, at := range r.cutPoints() {
		for _, run := range r.cutsAt(at) {
			if !passes(t, run, check) {
				return
			}
		}
	}
}

// EverySplit calls check with the whole response: a character at a time, in two
// deltas that meet at each place, and in one. It judges as [EveryCut] does.
func EverySplit[T any](t testing.TB, r Response, check func(Run) (got, want T)) {
	t.Helper()
	if r.recording != nil {
		passes(t, Run{Response: r}, check)
		return
	}
	total := 0
	for _, p := range r.parts() {
		total += utf8.RuneCountInString(p.text)
	}
	r.Sizes = []int{1}
	for first := 1; passes(t, Run{Response: r}, check) && first <= total; first++ {
		r.Sizes = []int{first, total - first}
	}
}

// Fuzz makes f a fuzz target that calls [AnyCut], and gives it seeds.
func Fuzz[T any](f *testing.F, r Response, check func(Run) (got, want T)) {
	f.Helper()
	for seed := range byte(100) {
		f.Add([]byte{seed})
	}
	f.Fuzz(func(t *testing.T, choice []byte) { AnyCut(t, r, choice, check) })
}

// AnyCut calls check with one of the runs of [EveryCut], in deltas of uneven
// sizes. The same choice gives the same run, so take it from the fuzzer.
func AnyCut[T any](t testing.TB, r Response, choice []byte, check func(Run) (got, want T)) {
	t.Helper()
	random := rand.New(rand.NewChaCha8(sha256.Sum256(choice)))
	r.Sizes = []int{1 + random.IntN(3), 1 + random.IntN(8), 1 + random.IntN(30)}
	run := Run{Response: r}
	if points := r.cutPoints(); random.IntN(8) > 0 {
		runs := r.cutsAt(points[random.IntN(len(points))])
		run = runs[random.IntN(len(runs))]
	}
	passes(t, run, check)
}

// comparing is how got is compared with want.
var comparing = cmp.Options{cmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.EquateEmpty(), cmpopts.EquateErrors()}

// passes reports whether the check holds for a run. If it does not, even by a panic or by
// failing the test itself, the run is printed.
func passes[T any](t testing.TB, run Run, check func(Run) (got, want T)) bool {
	t.Helper()
	failedBefore, explained := t.Failed(), false
	defer func() {
		t.Helper()
		if !explained {
			t.Logf("the response was %v", run)
		}
	}()

	got, want := check(run)
	if diff := cmp.Diff(want, got, comparing); diff != "" {
		explained = true
		t.Errorf("the response was %v\n(-want +got):\n%s", run, diff)
		return false
	}
	explained = t.Failed() == failedBefore
	return explained
}
