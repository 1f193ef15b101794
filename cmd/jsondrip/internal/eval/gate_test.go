package eval

import "testing"

func TestGateMisses(t *testing.T) {
	report := Report{
		Outputs: 4, Complete: 3, Success: 0.75,
		Expected: &Accuracy{Accuracy: 0.8, Fields: []Field{{Path: "/a", Accuracy: 0.5}}},
	}
	for _, c := range []struct {
		gate       Gate
		misses     int
		unmeasured bool
	}{
		{gate: Gate{}},
		{gate: Gate{Success: 0.75, Accuracy: []MinAccuracy{{Share: 0.8}, {"/a", 0.5}}}},
		{gate: Gate{Success: 0.76, Accuracy: []MinAccuracy{{Share: 0.81}, {"/a", 0.51}}}, misses: 3},
		{gate: Gate{Accuracy: []MinAccuracy{{"/b", 0.1}}}, unmeasured: true},
	} {
		misses, err := c.gate.Misses(report)
		if len(misses) != c.misses || (err != nil) != c.unmeasured {
			t.Errorf("%+v: got %q and %v", c.gate, misses, err)
		}
	}
}

func TestPercentNeverRoundsToAllOrNone(t *testing.T) {
	for share, want := range map[float64]string{0: "0.0%", 0.00001: "0.1%", 0.5: "50.0%", 0.99999: "99.9%", 1: "100.0%"} {
		if got := percent(share); got != want {
			t.Errorf("%v: got %s, want %s", share, got, want)
		}
	}
}
