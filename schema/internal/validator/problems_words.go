package validator

// A problem goes back to a model, so its words say what is allowed as well as what came. Every
// quoted value and every list is cut to a bounded length.

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
)

// Encode returns untyped JSON as text. Unlike json.Marshal, it leaves < and & alone.
func Encode(untyped any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(untyped) // What was read from JSON can be written as JSON.
	return strings.TrimSuffix(text.String(), "\n")
}

// show returns the start of a value, as JSON.
func show(untyped any) string { return display.Head(Encode(untyped), 60) }

// plural returns a count with its noun, as in "2 items".
func plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// list joins the first few of some words, as in "a, b or c".
func list(words []string, last string) string {
	const shown = 20
	if len(words) > shown {
		words = append(words[:shown:shown], fmt.Sprintf("%d more", len(words)-shown))
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + last + " " + words[len(words)-1]
}

// options names the values, or else the types, that some nodes take.
func options(nodes ...*node) string {
	var words []string
	seen := map[string]bool{}
	add := func(word string) {
		if !seen[word] {
			words, seen[word] = append(words, word), true
		}
	}
	for _, n := range nodes {
		if n.enum != nil {
			for _, value := range n.enum.values {
				if n.kinds.has(kindOf(value)) {
					add(show(value))
				}
			}
			continue
		}
		for _, name := range n.Types {
			add(noun(name))
		}
	}
	return list(words, "or")
}

// expectation returns the rule and the message for a value that none of the wanted nodes takes.
func expectation(wanted []*node, got string) (rule, message string) {
	allowed := options(wanted...)
	if allowed == "" {
		rule = "is not allowed; leave it out"
		return rule, rule
	}
	if start, cut := strings.CutSuffix(got, `"…`); cut {
		got = start + `…"`
	}
	rule = "must be " + allowed
	return rule, rule + ", not " + got
}

// unknownKey returns the message for a key that a closed object does not take.
func (n *node) unknownKey() string {
	var keys []string
	for _, m := range n.keys {
		if m.node != nil && m.node.kinds != 0 {
			keys = append(keys, show(m.key))
		}
	}
	for _, p := range n.patterns {
		keys = append(keys, "any that matches "+p.pattern.String())
	}
	if keys == nil {
		return "is not allowed; the object must be empty"
	}
	return "is not an allowed key; the object takes " + list(keys, "and")
}

// forbidden returns the message of a not keyword that holds this node.
func (n *node) forbidden() string {
	var keys []string
	for _, key := range n.Required {
		keys = append(keys, show(key))
	}
	switch {
	case n.enum != nil:
		return "must not be " + options(n)
	case len(keys) > 0 && len(n.below()) == 0:
		return "must not have " + list(keys, "along with")
	case n.pattern != nil:
		return "must not match the pattern " + n.pattern.String()
	}
	return "must not fit the schema at " + n.where
}

// describe says which items fit the node, for the messages of contains.
func (n *node) describe() string {
	if n.enum != nil {
		return " equal to " + options(n)
	}
	return " fitting the schema at " + n.where
}
