package relay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/jsondrip/jsondrip/internal/proptest"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay"
	"github.com/jsondrip/jsondrip/stream"
)

// A plan is a random policy, in a form that a test can follow by itself.
type plan struct {
	hide, hold, replace []string
	only                bool
}

// tree is the type for Only. It has no field for the key d, and c may hold anything.
type tree struct {
	A *tree  `json:"a"`
	B []tree `json:"b"`
	C any    `json:"c"`
}

func drawPlan(t *rapid.T) plan {
	steps := rapid.SliceOfN(rapid.SampledFrom([]string{"/a", "/b", "/c", "/d", "/0", "/1", "/*", "/*"}), 1, 3)
	paths := rapid.SliceOfN(rapid.Map(steps, func(steps []string) string { return strings.Join(steps, "") }), 0, 2)
	return plan{paths.Draw(t, "hide"), paths.Draw(t, "hold"), paths.Draw(t, "replace"), rapid.Bool().Draw(t, "only")}
}

func (p plan) options() []relay.Option {
	opts := []relay.Option{relay.Hide(p.hide...), relay.Hold(p.hold...), relay.ErrorText(), relay.Interval(0)}
	for _, path := range p.replace {
		opts = append(opts, relay.Replace(path, func(_ context.Context, v partial.Value) (string, error) { return v.Kind().String(), nil }))
	}
	if p.only {
		opts = append(opts, relay.Only[tree]())
	}
	return opts
}

// A reach says how a path of a rule bears on a value. Of several ways, the greatest counts.
type reach int

const (
	misses   reach = iota
	mayEnter       // the path goes on into a string whose key a star has matched
	enters         // the path goes on into a string
	names
)

// reachOf tries every way to read some paths, with lists added and left out.
func reachOf(patterns []string, path string, kind partial.Kind) (r reach) {
	for _, pattern := range patterns {
		r = max(r, leadsTo(strings.Split(pattern, "/")[1:], strings.Split(path, "/")[1:], kind, enters))
	}
	return r
}

func leadsTo(want, got []string, leaf partial.Kind, inString reach) (r reach) {
	isKey := func(step string) bool { return step[0] >= 'a' }
	isObject := len(got) == 0 && leaf == partial.Object || len(got) > 0 && isKey(got[0])
	isNumber := len(got) == 0 && leaf == partial.Number
	switch {
	case len(want) == 0 && len(got) == 0:
		return names
	case len(want) == 0:
		return misses
	case len(got) == 0 && leaf == partial.String:
		return inString
	case want[0] == "0" && (isObject || isNumber), want[0] == "*" && (isNumber || isObject && slices.ContainsFunc(want, isKey)):
		r = leadsTo(want[1:], got, leaf, inString) // A list was left out.
	}
	switch {
	case len(got) == 0:
		return r
	case want[0] == "*" && isObject:
		return max(r, leadsTo(want[1:], got[1:], leaf, mayEnter))
	case want[0] == "*" || want[0] == got[0]:
		return max(r, leadsTo(want[1:], got[1:], leaf, enters))
	case isKey(want[0]) && !isObject:
		return max(r, leadsTo(want, got[1:], leaf, enters)) // A list was added.
	}
	return r
}

// conceals reports whether the page gets none of the model's text in a value.
func (p plan) conceals(path string, kind partial.Kind) bool {
	return reachOf(slices.Concat(p.hide, p.replace), path, kind) >= enters
}

// forBrowser returns untyped JSON with each integer beyond ±2^53 as a string.
func forBrowser(value any) any {
	switch value := value.(type) {
	case json.Number:
		if n, ok := new(big.Int).SetString(string(value), 10); ok && n.CmpAbs(big.NewInt(1<<53)) > 0 {
			return string(value)
		}
	case []any:
		for i := range value {
			value[i] = forBrowser(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = forBrowser(value[key])
		}
	}
	return value
}

// A slot is what tree has in some place: "tree", "list", "any" or, for nothing, "".
type slot string

func (s slot) child(key string) slot {
	switch s {
	case "tree":
		return map[string]slot{"a": "tree", "b": "list", "c": "any"}[key]
	case "list":
		return "tree"
	}
	return s
}

func (p plan) root() slot {
	if p.only {
		return "tree"
	}
	return "any"
}

// shown returns what the page should have of a value, if anything.
func (p plan) shown(v partial.Value, in slot) (value any, ok bool) {
	path, kind := v.Path(), v.Kind()
	strongest := reachOf(slices.Concat(p.hide, p.replace, p.hold), path, kind)
	switch {
	case kind == 0, in == "", reachOf(p.hide, path, kind) == names:
		return nil, false
	case strongest > misses && v.State("") == partial.Open:
		return nil, false
	case reachOf(p.replace, path, kind) == names:
		return kind.String(), true
	case p.conceals(path, kind):
		return nil, false
	case kind < partial.Array:
		return forBrowser(v.Untyped()), true
	case v.Kind() == partial.Array:
		elements := []any{}
		for _, element := range v.Elements() {
			if value, ok := p.shown(element, in.child("")); ok {
				elements = append(elements, value)
			}
		}
		return elements, true
	}
	members := map[string]any{}
	for key, member := range v.Members() {
		if value, ok := p.shown(member, in.child(key)); ok {
			members[key] = value
		}
	}
	return members, true
}

// draw returns a random value. Each string that the plan conceals has a § in it, and
// so does each key inside a concealed value, and some that a rule hides.
func (p plan) draw(t *rapid.T, path string, in slot, concealed bool) string {
	kind := partial.Object
	if depth := strings.Count(path, "/"); depth > 3 {
		kind = partial.String
	} else if depth > 0 {
		kind = rapid.SampledFrom([]partial.Kind{partial.Object, partial.Array, partial.String, partial.Number}).Draw(t, "kind")
	}
	if fitting, ok := map[slot]partial.Kind{"tree": partial.Object, "list": partial.Array}[in]; ok {
		if kind == partial.String {
			return "null"
		}
		kind = fitting
	}
	concealed = concealed || in == "" || p.conceals(path, kind)
	mark := ""
	if concealed {
		mark = "§"
	}

	var children []string
	switch kind {
	case partial.Number:
		return proptest.Number().Draw(t, "number")
	case partial.String:
		quoted, _ := json.Marshal(mark + strings.Map(withoutBrackets, proptest.Text().Draw(t, "text")))
		return string(quoted)
	case partial.Array:
		for i := range rapid.IntRange(0, 3).Draw(t, "elements") {
			children = append(children, p.draw(t, path+"/"+strconv.Itoa(i), in.child(""), concealed))
		}
		return "[" + strings.Join(children, ",") + "]"
	}
	keys := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d"}), 1, 4, rapid.ID).Draw(t, "keys")
	if path == "" && !slices.Contains(keys, "c") {
		keys = append(keys, "c") // A root with no key of the type would be invalid.
	}
	for _, key := range keys {
		if concealed || in.child(key) == "" || in == "any" && reachOf(p.hide, path+"/§"+key, partial.Null) == names {
			key = "§" + key
		}
		children = append(children, fmt.Sprintf("%q:%s", key, p.draw(t, path+"/"+key, in.child(key), concealed)))
	}
	return "{" + strings.Join(children, ",") + "}"
}

// withoutBrackets keeps a string from looking like JSON, which TestRules has cases for.
func withoutBrackets(r rune) rune {
	if r == '{' || r == '[' {
		return -1
	}
	return r
}

// drawAnswer returns the pieces of a document, which may be cut or broken at any byte.
func (p plan) drawAnswer(t *rapid.T) (pieces []string) {
	answer := p.draw(t, "", p.root(), false)
	if rapid.Bool().Draw(t, "cut") {
		answer = answer[:rapid.IntRange(1, len(answer)-1).Draw(t, "at")] + rapid.SampledFrom([]string{"", "\x01"}).Draw(t, "damage")
	}
	for answer != "" {
		n := rapid.IntRange(1, min(len(answer), 20)).Draw(t, "size")
		pieces, answer = append(pieces, answer[:n]), answer[n:]
	}
	return pieces
}

func TestThePageHasExactlyTheFilteredDocument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t)
		pieces := p.drawAnswer(t)
		rapid.SyncTest(t, func(t *rapid.T) {
			var hub relay.Hub
			defer hub.Close()
			tokens, oracle := make(chan string), partial.NewParser(partial.Strict())
			id := start(t, &hub, reading(stream.FromChan(tokens), partial.Strict()), p.options()...)
			stayer := subscribe(&hub, id, "")
			var read string
			earlier := map[string]bool{} // what the page should have had after each byte so far
			for _, piece := range pieces {
				var broken error
				var wanted []byte
				for i := 0; i < len(piece) && broken == nil; i++ {
					_, broken = oracle.WriteString(piece[i : i+1])
					want, _ := p.shown(oracle.Snapshot(), p.root())
					wanted, _ = json.Marshal(want)
					earlier[string(wanted)] = true
				}
				read += piece
				newcomer := subscribe(&hub, id, "")
				feed(tokens, piece)
				for _, c := range []*client{stayer, newcomer} {
					got := []byte("null")
					for _, d := range viewOf(t, c.data()...).Documents {
						got, _ = json.Marshal(d.Value)
					}
					// Once objects are nested, a value may be in doubt, and the page stops before it.
					if strings.Count(read, "{") < 2 || !earlier[string(got)] && string(got) != "null" {
						check(t, string(wanted), string(got))
					}
				}
				newcomer.leave()
				if broken != nil {
					break
				}
			}
			close(tokens)
			if view := viewOf(t, stayer.finished().data()...); view.Verdict.Outcome == "complete" {
				want, _ := p.shown(oracle.Snapshot(), p.root())
				wanted, _ := json.Marshal(want)
				got, _ := json.Marshal(view.Documents[0].Value)
				check(t, string(wanted), string(got))
			}
		})
	})
}

// A tappedLog keeps all that was ever written to it.
type tappedLog struct {
	relay.MemoryLog
	mu      sync.Mutex
	written strings.Builder
}

func (l *tappedLog) Append(ctx context.Context, id string, batch relay.Batch) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprint(&l.written, batch.Entries)
	return l.MemoryLog.Append(ctx, id, batch)
}

func TestNothingHiddenIsInAnyProtocol(t *testing.T) {
	marked := 0
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlan(t)
		pieces, tool := p.drawAnswer(t), rapid.SampledFrom([]string{"", "f", "answer"}).Draw(t, "tool")
		marked += strings.Count(strings.Join(pieces, ""), "§")
		var deltas []stream.Delta
		for _, piece := range pieces {
			if tool == "" {
				deltas = append(deltas, text(piece))
			} else {
				deltas = append(deltas, call(0, tool, piece))
			}
		}
		deltas = append(deltas, rapid.SampledFrom([]stream.Delta{stop, length}).Draw(t, "end"))
		model := func() relay.Model { return reading(stream.FromDeltas(deltas...), partial.Strict()) }
		opts := withTools(append(p.options(), relay.Prose())...)

		for protocol, bytes := range everyByteSent(t, model, opts...) {
			if strings.Contains(bytes, "§") {
				t.Fatalf("%s has %s", protocol, bytes)
			}
		}
	})
	if marked == 0 {
		t.Error("no document had anything to hide")
	}
}
