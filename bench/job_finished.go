package main

import (
	"encoding/json"

	"charm.land/fantasy/jsonrepair"
	"github.com/bytedance/sonic"

	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
)

// decodeTrials is job 5: a finished document to a struct. Each side gets the text
// in the form that it prefers, bytes or a string.
func (in inputs) decodeTrials() []trial {
	return trials("5", in.single(), func(w input) match {
		ours := func(t *workload.Text) (any, error) { return w.parse(t.Raw) }
		standard := func(t *workload.Text) (any, error) {
			dst := w.zero()
			return dst, json.Unmarshal(t.JSON, dst)
		}
		fastest := func(t *workload.Text) (any, error) {
			dst := w.zero()
			return dst, sonic.UnmarshalString(t.Raw, dst)
		}
		return match{byByte(us, w, ours, holdsLast), []peer{
			{byByte("encoding/json", w, standard, holdsLast), target{faster: 3}},
			{byByte("sonic", w, fastest, holdsLast), target{}},
		}, perByte}
	})
}

// repairTrials is job 6: sloppy text in, valid JSON text out.
func (in inputs) repairTrials() []trial {
	theirs := func(t *workload.Text) (string, error) {
		return jsonrepair.RepairJSON(t.Raw, jsonrepair.WithEnsureASCII(false))
	}
	return trials("6", []input{in.sloppy}, func(w input) match {
		return match{byByte(us, w, rewrite, spellsLast), []peer{{byByte("jsonrepair", w, theirs, spellsLast), target{faster: 8}}}, perByte}
	})
}

func rewrite(t *workload.Text) (string, error) {
	v, err := partial.Parse[partial.Value](t.Raw)
	return v.String(), err
}
