package dialect

// In a strict mode, OpenAI and Anthropic take only part of JSON Schema. The converter collects all
// that a mode cannot express, and returns either a schema that the mode takes or that list.

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
)

// A strictMode is the part of JSON Schema that a provider holds a model to.
type strictMode struct {
	limits  []string // the keywords on values that it enforces
	formats []string
	openAI  bool // the mode is OpenAI's, not Anthropic's
}

var (
	openAI = strictMode{
		limits:  strings.Fields("pattern format multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems"),
		formats: strings.Fields("date-time time date duration email hostname ipv4 ipv6 uuid"),
		openAI:  true,
	}
	anthropic = strictMode{
		limits:  strings.Fields("pattern format minItems default"),
		formats: strings.Fields("date-time time date duration email hostname uri ipv4 ipv6 uuid"),
	}
)

// Both modes take the structural keywords. A limit on values can move into the description.
// The inexpressible keywords are an error.
var (
	structural  = strings.Fields("type properties required additionalProperties items enum const anyOf $ref title description")
	valueLimits = strings.Fields(`pattern format minLength maxLength contentEncoding contentMediaType multipleOf minimum maximum
		exclusiveMinimum exclusiveMaximum minItems maxItems uniqueItems minProperties maxProperties default examples`)
	inexpressible = strings.Fields(`not if dependentRequired dependentSchemas dependencies patternProperties propertyNames
		prefixItems contains`)
)

// OpenAI is the strict form of its Chat and Responses APIs. The root is one object, and
// every key is required.
func OpenAI(ask Ask) (json.RawMessage, error) {
	if ask.Reply != nil {
		return nil, errors.New("an error reply, since the root must be one object and no union; use JSONMode")
	}
	c := &converter{strictMode: openAI, dropsNulls: ask.DropsNulls}
	root := c.convertRoot(ask)
	if root != nil && !slices.Equal(root.types(), []string{"object"}) {
		c.refuse(root, "a root that is not simply an object (make it a member of one)")
	}
	return c.result(root, c.checkOpenAISize)
}

// Anthropic is the form that its Messages API takes. It has no recursion.
func Anthropic(ask Ask) (json.RawMessage, error) { return new(anthropicBudget).convert(ask) }

// OpenAITools returns the dialect for the strict tools of one request.
func OpenAITools() Dialect { return OpenAI }

// AnthropicTools returns the dialect for the strict tools of one request, which share its limits.
func AnthropicTools() Dialect { return new(anthropicBudget).convert }

// convert returns a schema in Anthropic's form, if the request has room for it.
func (spent *anthropicBudget) convert(ask Ask) (json.RawMessage, error) {
	c := &converter{strictMode: anthropic}
	root := c.convertRoot(ask)
	if c.refusals == nil && root.has("anyOf") && root.has("$defs") { // The API refuses the two together.
		c = &converter{strictMode: anthropic, inlines: true}
		root = c.convertRoot(ask)
	}
	return c.result(root, func(root *object) { c.fitAnthropicSize(root, spent) })
}

// A converter rewrites one schema for a provider. Gemini uses it with no strict mode.
type converter struct {
	strictMode
	dropsNulls bool
	inlines    bool // each $ref is replaced by what it names

	source      *object  // the bundled root, without its $defs
	named       *object  // its $defs
	definitions object   // the converted $defs; an entry is nil while it is being converted
	nesting     int      // how deep the conversion is
	steps       int      // how many schemas have been flattened
	gaveUp      bool     // nesting or steps has passed its limit
	refusals    []string // what cannot be expressed
}

// Merging can multiply a schema, and never ends if a $ref that leads back to itself has
// keywords beside it.
const (
	maxSteps   = 200_000
	maxNesting = 1000
)

// step reports whether there is room for more work.
func (c *converter) step(o *object) bool {
	c.steps++
	if !c.gaveUp && (c.steps > maxSteps || c.nesting > maxNesting) {
		c.refusals = nil
		c.refuse(o, "a schema that is endless or too large once its allOf and $ref are merged with the keywords beside them")
		c.gaveUp = true
	}
	return !c.gaveUp
}

// refuse records something in a schema that the provider cannot express.
func (c *converter) refuse(o *object, what string) {
	if o.where != "" {
		what = "at " + o.where + ", " + what
	}
	const shown = 20
	if !slices.Contains(c.refusals, what) && len(c.refusals) < shown && !c.gaveUp {
		c.refusals = append(c.refusals, what)
	}
}

// result returns the JSON of the converted root, or an error that lists the refusals.
func (c *converter) result(root *object, checkSize func(root *object)) (json.RawMessage, error) {
	if c.refusals == nil {
		checkSize(root)
	}
	if c.refusals != nil {
		return nil, errors.New(display.Head(strings.Join(c.refusals, "; "), 2000))
	}
	return root.MarshalJSON()
}

// load bundles the schema, and reports whether that could be done.
func (c *converter) load(ask Ask) bool {
	source, err := bundle(ask.Answer, ask.Reply, nil)
	if err != nil {
		c.refusals = []string{err.Error()}
		return false
	}
	c.source, c.named = source, cmp.Or(lookup[*object](source, "$defs"), &object{})
	source.remove("$defs")
	return true
}

// convertRoot returns the root to send, or nil if the schema cannot even be bundled.
func (c *converter) convertRoot(ask Ask) *object {
	if !c.load(ask) {
		return nil
	}
	root := c.flatten(c.source)
	for root.has("$ref") { // The root must say its own type.
		root = c.flatten(c.expand(root))
	}
	root = c.convertPossible(root, 0)
	if len(c.definitions.fields) > 0 {
		root.set("$defs", &c.definitions)
	}
	return root
}

// resolve returns the unconverted schema that a reference names.
func (c *converter) resolve(ref string) *object {
	if ref == "#" {
		return c.source
	}
	return lookup[*object](c.named, strings.TrimPrefix(ref, definitionsPath))
}
