package main

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bytedance/sonic"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/patch"
)

// patching makes a patch after every token, and writes them one a line.
func patching(w input, c consumer) timing.Side {
	type patched struct {
		lines  []byte
		viewer viewer
	}
	var ops, lines []byte
	return byToken(us, w, func(t *workload.Text) (patched, error) {
		var encoder patch.Encoder
		p, v := partial.NewParser(), viewer{consumer: c}
		lines = lines[:0]
		for i := range t.Ends {
			if _, err := p.WriteString(t.Token(i)); err != nil {
				return patched{}, err
			}
			v.see(p.Snapshot())
			if ops = encoder.Extend(ops[:0], v.last); len(ops) > 0 {
				lines = append(append(lines, ops...), '\n')
			}
		}
		return patched{lines, v}, p.Close()
	}, func(t *workload.Text, got patched) error {
		return errors.Join(rebuildsLast(t, got.lines), checkViewer(t, got.viewer))
	})
}

type operation struct {
	Op, Path string
	Value    any
}

// rebuildsLast checks that patches, one a line, lead to the text's last document.
func rebuildsLast(t *workload.Text, lines []byte) error {
	var doc replica
	for line := range bytes.Lines(lines) {
		var ops []operation
		err := sonic.Unmarshal(line, &ops)
		if err = errors.Join(err, doc.patch(ops)); err != nil {
			return fmt.Errorf("patch %.200s: %w", line, err)
		}
	}
	return holdsLast(t, &doc.value)
}

// A replica is a document at the receiving end. JSON Patch libraries lack append,
// and parse the document anew for each patch.
type replica struct{ value any }

func (r *replica) patch(ops []operation) (err error) {
	for i := 0; i < len(ops) && err == nil; i++ {
		r.value, err = ops[i].apply(r.value, strings.Split(ops[i].Path, "/")[1:])
	}
	return err
}

// apply returns the value with the operation done at some steps below it. No
// generated key needs escaping.
func (o operation) apply(value any, steps []string) (_ any, err error) {
	if len(steps) == 0 {
		if o.Op == "append" {
			return fmt.Sprint(value, o.Value), nil
		}
		return o.Value, nil
	}
	switch parent := value.(type) {
	case map[string]any:
		parent[steps[0]], err = o.apply(parent[steps[0]], steps[1:])
		return parent, err
	case []any:
		if len(steps) == 1 && o.Op == "add" && (steps[0] == "-" || steps[0] == strconv.Itoa(len(parent))) {
			return append(parent, o.Value), nil
		}
		if i, err := strconv.Atoi(steps[0]); err == nil && i >= 0 && i < len(parent) {
			parent[i], err = o.apply(parent[i], steps[1:])
			return parent, err
		}
	}
	return nil, fmt.Errorf("nothing is at the step %q", steps[0])
}
