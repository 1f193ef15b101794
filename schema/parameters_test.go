package schema_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jsondrip/jsondrip/schema"
)

func TestCompileParametersMendsSlips(t *testing.T) {
	const open = `{"type":"object","properties":{}}`
	with := func(property string) string { return `{"type":"object","properties":{"a":` + property + `}}` }
	for sloppy, want := range map[string]string{
		``: open, `null`: open, `{}`: open, `[]`: open, "\ufeff{}": open,
		`{"type":"object","properties":null,"required":null}`:    open,
		`{"type":"OBJECT","properties":[],"required":{}}`:        open,
		`{"type":"dict","description":null,"required":[]}`:       open,
		`{"properties":{"b":true,"a":{}},"required":"a"}`:        `{"type":"object","properties":{"b":true,"a":{}},"required":["a"]}`,
		`{"properties":{"a":{}},"required":["a","a"]}`:           `{"type":"object","properties":{"a":{}},"required":["a"]}`,
		`{"properties":{"a":{"required":true}}}`:                 `{"type":"object","properties":{"a":{}},"required":["a"]}`,
		`{"$ref":"#/$defs/a","$defs":{"a":{"required":null}}}`:   `{"$ref":"#/$defs/a","$defs":{"a":{}}}`,
		with(`{"type":"int","required":false}`):                  with(`{"type":"integer"}`),
		with(`"string"`):                                         with(`{"type":"string"}`),
		with(`null`):                                             with(`{}`),
		with(`{"type":"any"}`):                                   with(`{}`),
		with(`{"type":["str","string"],"examples":"x"}`):         with(`{"type":"string","examples":["x"]}`),
		with(`{"type":"string","enum":["x"],"nullable":true}`):   with(`{"type":["string","null"],"enum":["x",null]}`),
		with(`{"minimum":0,"exclusiveMinimum":true}`):            with(`{"exclusiveMinimum":0}`),
		with(`{"items":[{"type":"float"}]}`):                     with(`{"prefixItems":[{"type":"number"}]}`),
		with(`{"anyOf":[{"enum":null},false],"items":null}`):     with(`{"anyOf":[{},false]}`),
		with(`{"const":null,"default":{"required":null}}`):       with(`{"const":null,"default":{"required":null}}`),
		with(`{"properties":{"required":{},"type":{"not":{}}}}`): with(`{"properties":{"required":{},"type":{"not":{}}}}`),
	} {
		s, err := schema.CompileParameters([]byte(sloppy))
		if err != nil {
			t.Errorf("%s: %v", sloppy, err)
			continue
		}
		got, _ := s.MarshalJSON()
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", sloppy, diff)
		}
	}
}

func TestCompileParametersRefusesWhatIsUnclear(t *testing.T) {
	for text, want := range map[string]string{
		`{"type":"string"}`:                     "the arguments of a tool are an object",
		`false`:                                 "the arguments of a tool are an object",
		`{"properties":{"a":{"type":"thing"}}}`: "/properties/a/type",
		`{"properties":{"a":"the city"}}`:       "/properties/a",
		`{"required":[1]}`:                      "/required",
		`{"type":`:                              "bad schema",
	} {
		if _, err := schema.CompileParameters([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
}
