package dialect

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
	openAI  bool // if not, it is Anthropic's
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

// What each mode takes, what it can be told in words, and what it cannot express.
var (
	structural = strings.Fields("type properties required additionalProperties items enum const anyOf $ref title description")
	valueLimit = strings.Fields(`pattern format minLength maxLength contentEncoding contentMediaType multipleOf minimum maximum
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
	r := &restriction{strictMode: openAI, dropsNulls: ask.DropsNulls}
	root := r.restrict(ask)
	if root != nil && !slices.Equal(root.types(), []string{"object"}) {
		r.lack(root, "a root that is not simply an object (make it a member of one)")
	}
	return r.result(root, r.checkOpenAISize)
}

// Anthropic is the form that its Messages API takes. It has no recursion.
func Anthropic(ask Ask) (json.RawMessage, error) {
	r := &restriction{strictMode: anthropic}
	root := r.restrict(ask)
	if r.lacks == nil && root.has("anyOf") && root.has("$defs") { // The API refuses the two together.
		r = &restriction{strictMode: anthropic, inlines: true}
		root = r.restrict(ask)
	}
	return r.result(root, r.fitAnthropicSize)
}

// A restriction rewrites one schema for a strict mode.
type restriction struct {
	strictMode
	dropsNulls bool
	inlines    bool // each $ref is replaced by what it names

	source      *object  // the bundled root, without its $defs
	named       *object  // its $defs
	definitions object   // those that the result uses; nil while one is being converted
	nesting     int      // of convert
	steps       int      // of flatten
	gaveUp      bool     // one of those two passed its limit
	lacks       []string // what cannot be expressed
}

// Merging can multiply a schema, and never ends if a $ref that leads back to itself has
// keywords beside it.
const (
	maxSteps   = 200_000
	maxNesting = 1000
)

// step reports whether there is room for more work.
func (r *restriction) step(o *object) bool {
	r.steps++
	if !r.gaveUp && (r.steps > maxSteps || r.nesting > maxNesting) {
		r.lacks = nil
		r.lack(o, "a schema that is endless or too large once its allOf and $ref are merged with the keywords beside them")
		r.gaveUp = true
	}
	return !r.gaveUp
}

func (r *restriction) lack(o *object, what string) {
	if o.where != "" {
		what = "at " + o.where + ", " + what
	}
	const shown = 20
	if !slices.Contains(r.lacks, what) && len(r.lacks) < shown && !r.gaveUp {
		r.lacks = append(r.lacks, what)
	}
}

func (r *restriction) result(root *object, checkSize func(root *object)) (json.RawMessage, error) {
	if r.lacks == nil {
		checkSize(root)
	}
	if r.lacks != nil {
		return nil, errors.New(display.Head(strings.Join(r.lacks, "; "), 2000))
	}
	return root.MarshalJSON()
}

// load bundles the schema, and reports whether that could be done.
func (r *restriction) load(ask Ask) bool {
	source, err := bundle(ask.Answer, ask.Reply, nil)
	if err != nil {
		r.lacks = []string{err.Error()}
		return false
	}
	r.source, r.named = source, cmp.Or(lookup[*object](source, "$defs"), &object{})
	source.remove("$defs")
	return true
}

// restrict returns the root to send, or nil if the schema cannot even be bundled.
func (r *restriction) restrict(ask Ask) *object {
	if !r.load(ask) {
		return nil
	}
	root := r.flatten(r.source)
	for root.has("$ref") { // The root must say its own type.
		root = r.flatten(r.expand(root))
	}
	root = r.convertPossible(root, 0)
	if len(r.definitions.fields) > 0 {
		root.set("$defs", &r.definitions)
	}
	return root
}

func (r *restriction) resolve(ref string) *object {
	if ref == "#" {
		return r.source
	}
	return lookup[*object](r.named, strings.TrimPrefix(ref, definitionsPath))
}
