package main

import (
	"charm.land/fantasy/jsonrepair"
	"github.com/bytedance/sonic"
	jsonv2 "github.com/go-json-experiment/json"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
)

// decodeTrials is job 5: a finished document to a struct.
func (in inputs) decodeTrials() []trial { return trials("5", in.single(), decoding) }

// decoding gives each side the text in the form that it prefers, bytes or a string.
func decoding(w input) match {
	var level target
	if w.Texts()[0].Size() >= 10*kb {
		level.faster = 1
	}
	side := func(name string, unmarshal func(t *workload.Text, dst any) error) timing.Side {
		return byByte(name, w, func(t *workload.Text) (any, error) {
			dst := w.zero()
			return dst, unmarshal(t, dst)
		}, holdsLast)
	}
	return match{w.parsing(w), []peer{
		{side("json/v2", func(t *workload.Text, dst any) error { return jsonv2.Unmarshal(t.Bytes, dst) }), target{faster: 2}},
		{side("sonic", func(t *workload.Text, dst any) error { return sonic.UnmarshalString(t.Raw, dst) }), level},
	}, perByte}
}

// repairTrials is job 6: sloppy text in, valid JSON text out.
func (in inputs) repairTrials() []trial {
	theirs := func(t *workload.Text) (string, error) {
		return jsonrepair.RepairJSON(t.Raw, jsonrepair.WithEnsureASCII(false))
	}
	return trials("6", []input{in.sloppy}, func(w input) match {
		return match{byByte(us, w, rewrite, spellsLast), []peer{{byByte("jsonrepair", w, theirs, spellsLast), target{faster: 10}}}, perByte}
	})
}

func rewrite(t *workload.Text) (string, error) {
	v, err := partial.Parse[partial.Value](t.Raw)
	return v.String(), err
}
