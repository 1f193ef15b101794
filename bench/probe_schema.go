package main

import (
	"testing/fstest"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/schema/registry"
	"github.com/jsondrip/jsondrip/stream"
)

// newProbe returns a probe that runs a function on each text.
func newProbe[Out any](name string, w input, f fit, run func(*workload.Text) (Out, error), check func(*workload.Text, Out) error) probe {
	return probe{name, func() timing.Side { return byToken(us, w, run, check) }, f}
}

// schemaProbes covers schemas and their versions.
func schemaProbes(w input) []probe {
	return []probe{
		{"partial.Validate", func() timing.Side { return validatingTokens(w) }, 0},
		{"Schema.Check", func() timing.Side { return checking(w) }, oneDocument | finished},
		{"Registry.Migrate", func() timing.Side { return migrating(w) }, oneDocument | finished},
	}
}

// migrating parses a text, and takes it through a step that changes nothing.
func migrating(w input) timing.Side {
	schemas, err := registry.Load(fstest.MapFS{
		"text/v1.json":             {Data: []byte(w.schema)},
		"text/v2.json":             {Data: []byte(w.schema)},
		"text/v1-to-v2.patch.json": {Data: []byte("[]")},
	})
	if err != nil {
		return unusable{us, err}
	}
	return byToken(us, w, func(t *workload.Text) (partial.Value, error) {
		doc, err := partial.Parse[partial.Value](t.Raw)
		if err != nil {
			return doc, err
		}
		return schemas.Migrate(doc, "text/v1", "text/v2")
	}, showsLast)
}

func checking(w input) timing.Side {
	s, err := schema.Compile([]byte(w.schema))
	if err != nil {
		return unusable{us, err}
	}
	return byToken(us, w, func(t *workload.Text) (partial.Value, error) {
		v, err := partial.Parse[partial.Value](t.Raw)
		if err != nil {
			return v, err
		}
		return v, s.Check(v)
	}, showsLast)
}

func validatingTokens(w input) timing.Side {
	compiled, err := schema.Compile([]byte(w.schema))
	if err != nil {
		return unusable{us, err}
	}
	return byToken(us, w, func(t *workload.Text) (viewer, error) {
		s := stream.New(tokensOf(t), partial.Validate(compiled))
		defer s.Close()
		return glanceAt(s)
	}, checkViewer)
}
