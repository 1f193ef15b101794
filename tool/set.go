package tool

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/schema"
)

// A Set is all the tools that a model has. Make it once: any number of turns may share it, and
// may run at the same time if its functions allow that.
type Set struct {
	tools  []Tool
	byName map[string]sources.Tool
}

// validName matches the names that MCP or a provider allows, in any script. A call of such a
// name passes the stream's own test of names.
var validName = regexp.MustCompile(`^[\pL\pN_.:/-]+$`)

// NewSet returns a set of tools. Its error names each tool that cannot be used, and says why.
func NewSet(tools ...Tool) (*Set, error) {
	set := &Set{tools: slices.Clone(tools), byName: map[string]sources.Tool{}}
	var errs []error
	for _, t := range tools {
		if err := set.add(t); err != nil {
			errs = append(errs, fmt.Errorf(`the tool "%s": %w`, display.Head(t.Name(), 80), err))
		}
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	return set, nil
}

func (set *Set) add(t Tool) error {
	_, taken := set.byName[t.Name()]
	switch {
	case !validName.MatchString(t.Name()):
		return errors.New("a name is made of letters, digits and the marks _ - . : /")
	case taken:
		return errors.New("another tool has the same name")
	}
	set.byName[t.Name()] = sources.Tool{Schema: t.declared.Parameters, AfterVerdict: t.afterVerdict}
	return t.err
}

// Declare returns the tools array of a request, in an API's own shape. A tool is declared in strict
// form where the API has one that can express it. See [schema.Declare].
func (set *Set) Declare(api schema.API) (json.RawMessage, error) {
	functions := make([]schema.Function, len(set.tools))
	for i, t := range set.tools {
		functions[i] = t.declared
	}
	return schema.Declare(api, functions...)
}
