package gateway

// A client sends the same schema with each request, and to compile it costs more than to check
// most answers. So the rules that a schema gives are cached, by a hash of its text.

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/jsondrip/jsondrip/cmd/jsondrip/internal/tools"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/schema"
	"github.com/jsondrip/jsondrip/stream"
)

// The ways to hold the upstream to a schema that are not a [schema.API].
const (
	asIs     = "as-is"  // response_format goes on as the client wrote it
	byPrompt = "prompt" // instructions take its place
)

// Constraints are the ways to hold the upstream to a schema. The first is the default.
var Constraints = []string{asIs, string(schema.OpenAIChat), string(schema.LlamaCPP), string(schema.VLLM), string(schema.JSONMode), byPrompt}

// anyObject is the schema of JSON mode.
const anyObject = `{"type":"object"}`

// rules are what a request's schema, or its list of tools, stands for.
type rules struct {
	options []stream.Option // they check the answer or the calls

	// The rest says how the upstream is held to an answer's schema.
	asIs         bool   // the client's response_format does that
	fields       object // these take its place
	instructions string // these go in the prompt; may be empty
}

// findAnswerRules gives a request the rules of its answer, if it asks for JSON. The id is that
// of a schema in the registry, or empty.
func (g *Gateway) findAnswerRules(r *request, id string) (refused *apiError) {
	const param = "response_format"
	format := r.members.object(param)
	kind, source := format.text("type"), format["schema"] // llama.cpp takes a schema beside JSON mode.
	if kind == "json_schema" {
		source = format.object(kind)["schema"]
	}

	switch hasSchema := source != nil && string(source) != "null"; {
	case id != "" && hasSchema:
		return badRequest(param, "the request has a schema in response_format and names one in "+schemaHeader+"; give only one")
	case id != "":
		entry, err := g.findSchema(id)
		if err != nil {
			return refusal(http.StatusBadRequest, "unknown_schema", "", err.Error())
		}
		// There is no response_format to leave as it is. The dialect of llama.cpp is the nearest
		// thing: the whole structure, with whatever it refers to, in no strict form.
		constraint := g.config.Constrain
		if constraint == asIs {
			constraint = string(schema.LlamaCPP)
		}
		r.schemaName = entry.String()
		r.answer, refused = g.rulesOf(schemaHeader, []byte(r.schemaName), func() (*rules, error) { return answerRules(entry.Schema, constraint) })
	case kind != "json_schema" && kind != "json_object":
	case hasSchema:
		r.schemaName = cmp.Or(format.object("json_schema").text("name"), "unnamed")
		r.answer, refused = g.rulesOf(param, source, func() (*rules, error) { return g.compileAnswer(source, g.config.Constrain) })
	default:
		constraint := asIs // A dialect has nothing to add to JSON mode.
		if g.config.Constrain == byPrompt {
			constraint = byPrompt
		}
		r.schemaName = "json_object"
		r.answer, refused = g.rulesOf("json_object", nil, func() (*rules, error) { return g.compileAnswer([]byte(anyObject), constraint) })
	}
	return refused
}

func (g *Gateway) compileAnswer(source []byte, constraint string) (*rules, error) {
	s, err := schema.Compile(source, g.config.Schema...)
	if err != nil {
		return nil, err
	}
	return answerRules(s, constraint)
}

func answerRules(s *schema.Schema, constraint string) (r *rules, err error) {
	r = &rules{options: []stream.Option{partial.Validate(s)}, asIs: constraint == asIs}
	if constraint != asIs && constraint != byPrompt {
		r.fields, err = s.Request(schema.API(constraint))
	}
	if err == nil && (constraint == byPrompt || constraint == string(schema.JSONMode)) {
		r.instructions, err = s.Instructions(schema.Prompt{})
	}
	return r, err
}

// findToolRules gives a request the rules of its calls, if it has tools.
func (g *Gateway) findToolRules(r *request) (refused *apiError) {
	const param = "tools"
	if r.members.has(param) {
		r.tools, refused = g.rulesOf(param, r.members[param], func() (*rules, error) { return g.compileTools(r.members[param]) })
	}
	return refused
}

func (g *Gateway) compileTools(source []byte) (*rules, error) {
	options, err := tools.Options(source, g.config.Schema...)
	return &rules{options: options}, err
}

// rulesOf returns the cached rules of one member or header of a request, or else compiles them.
func (g *Gateway) rulesOf(param string, source []byte, compile func() (*rules, error)) (*rules, *apiError) {
	if len(source) > g.config.MaxSchema {
		return nil, tooLargeError(param, "the JSON in "+param, g.config.MaxSchema, "--max-schema")
	}
	key := ruleKey{param, sha256.Sum256(source)}
	if cached, ok := g.rules.get(key); ok {
		return cached, nil
	}
	compiled, err := compile()
	if err != nil {
		return nil, refusal(http.StatusBadRequest, "invalid_schema", param, fmt.Sprintf("%s cannot be used: %v", param, err))
	}
	g.rules.add(key, compiled, len(source))
	return compiled, nil
}

// The bounds of the cache. Its size is that of the schemas' text.
const (
	maxCachedRules = 1000
	maxCachedSize  = 4 << 20
)

// A ruleCache drops the rules that have gone unused for longest.
type ruleCache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[ruleKey, cachedRules]
	size    int
}

type ruleKey struct {
	param string
	hash  [sha256.Size]byte
}

type cachedRules struct {
	rules *rules
	size  int
}

func newRuleCache() *ruleCache {
	c := &ruleCache{}
	// The only error is for a count that is not positive.
	c.entries, _ = simplelru.NewLRU(maxCachedRules, func(_ ruleKey, dropped cachedRules) { c.size -= dropped.size })
	return c
}

func (c *ruleCache) get(key ruleKey) (*rules, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached, ok := c.entries.Get(key)
	return cached.rules, ok
}

func (c *ruleCache) add(key ruleKey, r *rules, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key) // Two requests may have compiled the same text at once.
	c.entries.Add(key, cachedRules{r, size})
	c.size += size
	for c.size > maxCachedSize {
		c.entries.RemoveOldest()
	}
}
