package main

import (
	"encoding/json"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/jsondrip/jsondrip/bench/internal/timing"
	"github.com/jsondrip/jsondrip/bench/internal/workload"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
)

// schemaTrials is job 7: job 4 with a schema, against an SDK and one validation at the end.
// Schemas are compiled outside the timer.
func (in inputs) schemaTrials() []trial {
	list := trials("7", in.onWire(), func(w input) match {
		return match{validating(w), []peer{{validatingOnce(w), target{faster: 15}}}, perToken}
	})
	return append(list, growth("7", "growth", in.records10K, in.records1M, validating))
}

func validating(w input) timing.Side {
	s, err := schema.Compile([]byte(w.schema))
	if err != nil {
		return unusable{us, err}
	}
	return reading(w, chatFormat.bodies(w), partial.Validate(s))
}

func validatingOnce(w input) timing.Side {
	const name = "go-openai + v5"
	s, err := jsonschema.CompileString("mem:///schema.json", w.schema)
	if err != nil {
		return unusable{name, err}
	}
	return byBody(name, chatFormat.bodies(w), func(b workload.Body) (any, error) {
		text, err := readGoOpenAI(respond(b)) //nolint:bodyclose // The SDK closes it.
		if err != nil {
			return nil, err
		}
		value := new(any)
		if err := json.Unmarshal([]byte(text), value); err != nil {
			return nil, err
		}
		return value, s.Validate(*value)
	}, holdsLast)
}
