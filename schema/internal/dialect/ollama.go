package dialect

// Ollama reads a tool's parameters into Go structs with a few fields, and silently drops every other
// keyword. A property that is a $ref would reach the model as {}. So each reference is replaced by
// what it names, and what Ollama would drop is said in a description.

import (
	"encoding/json"
	"slices"
	"strings"
)

// ollamaKeywords are the fields of ToolProperty in its package api.
var ollamaKeywords = strings.Fields("anyOf type items description enum properties required")

// OllamaTools is the form of a tool's parameters for Ollama.
func OllamaTools(ask Ask) (json.RawMessage, error) {
	c := &converter{}
	if !c.load(ask) {
		return c.result(nil, nil)
	}
	return c.result(c.forOllama(c.source, []string{"#"}), func(*object) {})
}

// forOllama returns a copy of a schema that has only Ollama's keywords. The references that lead
// to the schema are open, and are not replaced a second time.
func (c *converter) forOllama(source *object, open []string) *object {
	c.nesting++
	defer func() { c.nesting-- }()
	o := c.flatten(source)
	for o.has("$ref") {
		ref := lookup[string](o, "$ref")
		if slices.Contains(open, ref) {
			o.remove("$ref")
			if types := c.resolve(ref).types(); types != nil {
				o.set("type", types)
			}
			o.addNote("it has the same shape as a value that holds it")
			break
		}
		o, open = c.flatten(c.expand(o)), append(slices.Clip(open), ref)
	}
	if o.isFalse {
		return objectOf(field{"description", "Leave this out."}) // Ollama refuses a schema that is false.
	}

	if values, limited := o.literals(); limited {
		o.set("enum", values)
	}
	if others := lookup[*object](o, "additionalProperties"); others != nil && others.isFalse {
		o.remove("additionalProperties") // Models do not add keys unless they are told to.
	} else if others != nil {
		o.set("additionalProperties", c.forOllama(others, open))
	}
	o.remove("const", "title")
	o.describe(func(f field) bool { return !slices.Contains(ollamaKeywords, f.key) })
	o.convertChildren(func(child *object) *object { return c.forOllama(child, open) })
	return o
}
