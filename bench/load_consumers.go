package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// readSnapshots reads until the stream ends or the consumer leaves.
func (a *actor) readSnapshots(s *stream.Stream, leaves func() bool) error {
	var last partial.Value
	for snapshot, err := range stream.Snapshots(s) {
		if err != nil {
			break
		}
		last = snapshot
		if leaves() {
			break
		}
	}
	return a.judgeSnapshot(last)
}

var errLeft = fmt.Errorf("the consumer has left: %w", partial.ErrStopped)

// readByHandlers does the same through handlers, and checks what each was given.
func (a *actor) readByHandlers(s *stream.Stream, leaves func() bool) error {
	var words strings.Builder
	var records []workload.Record
	_ = stream.Handle(s, // The caller judges the verdict.
		stream.OnValue("/*", func(_ *stream.Part, record workload.Record) error {
			records = append(records, record)
			return nil
		}),
		stream.OnWords(func(text string) error {
			words.WriteString(text)
			if leaves() {
				return errLeft
			}
			return nil
		}))

	arrived := a.response.Text
	if (a.stalls || a.leaves) && strings.HasPrefix(arrived, words.String()) { // How much was read is a matter of timing.
		arrived = words.String()
	}
	if words.String() != arrived {
		return fmt.Errorf("the words are not the text that arrived: %s", &words)
	}
	closed := closedRecords(arrived)
	if a.leaves { // It may have left before those of the last delta were handled.
		closed = closed[:min(len(closed), len(records))]
	}
	return same(records, closed)
}

// closedRecords returns those that end within the start of an array.
func closedRecords(text string) (records []workload.Record) {
	decoder := json.NewDecoder(strings.NewReader(text))
	_, err := decoder.Token()
	for err == nil {
		var record workload.Record
		err = decoder.Decode(&record)
		if err == nil {
			records = append(records, record)
		}
	}
	return records
}
