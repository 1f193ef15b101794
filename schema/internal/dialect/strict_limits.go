package dialect

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// The limits of OpenAI's strict form.
const (
	maxOpenAIDepth      = 10
	maxOpenAIProperties = 5000
	maxOpenAIEnumValues = 1000
	maxOpenAIText       = 120_000 // characters of keys, names of definitions, and enum and const values
	longEnum            = 250     // an enum of more values may have only maxLongEnumText characters
	maxLongEnumText     = 15_000
)

// The limits of Anthropic's form, for a whole request. It may refuse a schema within them as
// too complex, by a measure that it does not publish.
const (
	maxAnthropicUnions   = 16
	maxAnthropicOptional = 24
	maxAnthropicSchemas  = 20
)

// An anthropicBudget is how much of each limit the schemas of a request have used so far.
type anthropicBudget struct{ unions, optional, schemas int }

// walk calls visit with a converted schema and with each one in it.
func walk(o *object, visit func(*object)) {
	visit(o)
	for _, f := range slices.Concat(o.properties(), definitionsOf(o)) {
		walk(f.value.(*object), visit)
	}
	for _, branch := range o.branches() {
		walk(branch, visit)
	}
	if items := lookup[*object](o, "items"); items != nil {
		walk(items, visit)
	}
}

func definitionsOf(o *object) []field {
	if definitions := lookup[*object](o, "$defs"); definitions != nil {
		return definitions.fields
	}
	return nil
}

// limit records a refusal if a count is over its limit.
func (c *converter) limit(o *object, n, most int, what string) {
	if n > most {
		c.refuse(o, fmt.Sprintf("more than %d %s (it has %d)", most, what, n))
	}
}

func (c *converter) checkOpenAISize(root *object) {
	properties, enumValues, text := 0, 0, 0
	walk(root, func(o *object) {
		properties += len(o.properties())
		for _, f := range slices.Concat(o.properties(), definitionsOf(o)) {
			text += utf8.RuneCountInString(f.key)
		}
		values, _ := o.literals()
		characters := 0
		for _, value := range values {
			characters += utf8.RuneCountInString(value.Text())
		}
		if len(values) > longEnum {
			c.limit(o, characters, maxLongEnumText, "characters in a long enum")
		}
		enumValues, text = enumValues+len(values), text+characters
	})
	c.limit(root, properties, maxOpenAIProperties, "properties")
	c.limit(root, enumValues, maxOpenAIEnumValues, "enum values")
	c.limit(root, text, maxOpenAIText, "characters of keys and enum values")
}

// fitAnthropicSize brings a schema within the limits if it can. A key that is optional
// and may also be null has two ways to say "nothing". It can give up either one, and
// then counts toward only one of the limits.
func (c *converter) fitAnthropicSize(root *object, spent *anthropicBudget) {
	unions, optional := spent.unions, spent.optional
	walk(root, func(o *object) {
		if o.has("anyOf") || len(o.types()) > 1 {
			unions++
		}
		optional += len(o.properties()) - len(lookup[[]string](o, "required"))
	})
	walk(root, func(o *object) {
		for _, f := range o.properties() {
			property, required := f.value.(*object), lookup[[]string](o, "required")
			switch {
			case slices.Contains(required, f.key):
			case unions > maxAnthropicUnions && c.dropNullBranch(property):
				unions--
			case optional > maxAnthropicOptional && nullBranch(property) >= 0:
				o.set("required", append(required, f.key))
				optional--
			}
		}
	})
	c.limit(root, unions, maxAnthropicUnions, "unions, counting values that may be null")
	c.limit(root, optional, maxAnthropicOptional, "optional keys")
	c.limit(root, spent.schemas+1, maxAnthropicSchemas, "strict tools")
	if c.refusals == nil {
		*spent = anthropicBudget{unions, optional, spent.schemas + 1}
	}
}

// nullBranch returns the index of null among a schema's branches or types, or -1.
func nullBranch(o *object) int {
	if o.has("anyOf") {
		return slices.IndexFunc(o.branches(), func(b *object) bool { return slices.Equal(b.types(), []string{"null"}) })
	}
	return slices.Index(o.types(), "null")
}

// dropNullBranch turns "this or null" into "this", and reports whether it did.
func (c *converter) dropNullBranch(o *object) bool {
	switch null := nullBranch(o); {
	case null < 0:
		return false
	case len(o.types()) == 2:
		o.set("type", []string{o.types()[1-null]})
		o.describeKeys("default")
	case len(o.branches()) == 2 && !o.branches()[1-null].has("anyOf"):
		c.setBranches(o, []*object{o.branches()[1-null]})
	default:
		return false
	}
	return true
}
