package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/bytedance/sonic"

	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/internal/page"
)

// A browser is what a page makes of relay's events, or of AG-UI's.
type browser struct {
	value   any // the newest document
	outcome string

	forbidden []string // what no event may hold
}

var exactNumbers = sonic.Config{UseNumber: true}.Froze()

func (b *browser) read(line []byte) error {
	data, ok := bytes.CutPrefix(line, []byte("data:"))
	if !ok {
		return nil
	}
	return b.apply(data)
}

func (b *browser) apply(data []byte) error {
	for _, text := range b.forbidden {
		if bytes.Contains(data, []byte(text)) {
			return fmt.Errorf("%s was sent in %.200s", text, data)
		}
	}
	var event struct {
		Type, Outcome string
		Ops, Delta    json.RawMessage
		Snapshot      any
		Documents     []struct{ Value any }
	}
	if err := exactNumbers.Unmarshal(data, &event); err != nil {
		return err
	}
	switch {
	case len(event.Documents) > 0:
		b.value = event.Documents[len(event.Documents)-1].Value
	case event.Type == "STATE_SNAPSHOT":
		b.value = event.Snapshot
	case event.Type == "STATE_DELTA":
		return b.patch(event.Delta)
	case event.Type == "verdict":
		b.outcome = event.Outcome
	case event.Type == "RUN_FINISHED":
		b.outcome = "complete"
	}
	return b.patch(event.Ops)
}

func (b *browser) patch(ops []byte) (err error) {
	b.value, err = page.Patch(b.value, ops)
	return err
}

func (b *browser) showsLast(t *workload.Text) error {
	var want any
	if err := exactNumbers.Unmarshal(t.Last(), &want); err != nil {
		return err
	}
	return same(asPageReads(b.value), asPageReads(want))
}

// asPageReads makes each integer beyond ±2^53 a string of its digits, which is how relay sends it.
func asPageReads(value any) any {
	return mapNumbers(value, func(number json.Number) any {
		if n, err := number.Int64(); err == nil && max(n, -n) > 1<<53 {
			return string(number)
		}
		return number
	})
}

// relaysLast checks that events lead to the text's last document, and a good verdict.
func relaysLast(t *workload.Text, events []byte) error {
	var b browser
	for line := range bytes.Lines(events) {
		if err := b.read(line); err != nil {
			return fmt.Errorf("event %.200s: %w", line, err)
		}
	}
	return errors.Join(same(b.outcome, "complete"), b.showsLast(t))
}

// chatsLast checks that the last document in a UI message stream is the text's last.
func chatsLast(t *workload.Text, events []byte) error {
	at := bytes.LastIndex(events, []byte(`{"type":"data-document"`))
	if at < 0 {
		return errors.New("no document was sent")
	}
	var part struct{ Data json.RawMessage }
	if err := json.NewDecoder(bytes.NewReader(events[at:])).Decode(&part); err != nil {
		return err
	}
	return spellsLast(t, string(part.Data))
}

// rebuildsLast checks that patches, one a line, lead to the text's last document.
func rebuildsLast(t *workload.Text, lines []byte) error {
	var b browser
	for line := range bytes.Lines(lines) {
		if err := b.patch(line); err != nil {
			return fmt.Errorf("patch %.200s: %w", line, err)
		}
	}
	return b.showsLast(t)
}
