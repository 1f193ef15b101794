package eval

import (
	"math/big"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
)

// A Field is how the values at one path compared with those expected.
type Field struct {
	Path     string  `json:"path"` // * stands for each index
	Right    int     `json:"right"`
	Wrong    int     `json:"wrong"`
	Missing  int     `json:"missing"`
	Extra    int     `json:"extra"`
	Accuracy float64 `json:"accuracy"` // Right as a share of all four
}

// compare scores the documents of one output, each against the one expected in
// its position.
func (e *Evaluator) compare(got, want []partial.Value) {
	exact := true
	for i := range max(len(got), len(want)) {
		found := leaves(got, i)
		for path, wanted := range leaves(want, i) {
			field := e.field(path)
			switch value, ok := found[path]; {
			case !ok:
				field.Missing, exact = field.Missing+1, false
			// A path does not tell the index 0 from the key "0".
			case same(value, wanted) && (path == "" || value.Parent().Kind() == wanted.Parent().Kind()):
				field.Right++
			default:
				field.Wrong, exact = field.Wrong+1, false
			}
			delete(found, path)
		}
		for path := range found {
			e.field(path).Extra++
			exact = false
		}
	}
	if e.expected++; exact {
		e.exact++
	}
}

func (e *Evaluator) field(path string) *Field {
	path = fieldOf(path)
	if e.fields[path] == nil {
		e.fields[path] = &Field{Path: display.Line(path)}
	}
	return e.fields[path]
}

// leaves returns, by path, the values of document i that have none inside them.
func leaves(docs []partial.Value, i int) map[string]partial.Value {
	found := map[string]partial.Value{}
	if i >= len(docs) {
		return found
	}
	root := len(docs[i].Path()) // An expected document stands inside its record.
	var walk func(partial.Value)
	walk = func(v partial.Value) {
		if v.Last().Kind() == 0 {
			found[v.Path()[root:]] = v
		}
		for _, element := range v.Elements() {
			walk(element)
		}
		for _, member := range v.Members() {
			walk(member)
		}
	}
	walk(docs[i])
	return found
}

// same compares two leaves at one path. Numbers are compared by value, so 1.50 is 1.5.
func same(a, b partial.Value) bool {
	if a.Equal(b) {
		return true
	}
	x, y := valueOf(a), valueOf(b)
	return x != nil && y != nil && x.Cmp(y) == 0
}

// valueOf returns nil for anything but a number of a sensible size.
func valueOf(v partial.Value) *big.Float {
	const precision = 4 * partial.DefaultMaxDigits // bits; a digit takes fewer than four
	if v.Kind() != partial.Number || len(v.Number()) > partial.DefaultMaxDigits {
		return nil
	}
	if f, _, err := big.ParseFloat(string(v.Number()), 10, precision, big.ToNearestEven); err == nil && !f.IsInf() {
		return f
	}
	return nil
}
