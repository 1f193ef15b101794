package eval

import (
	"cmp"
	"slices"

	"github.com/jsondrip/jsondrip/internal/engine"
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

func (f *Field) count(m match, n int) {
	switch m {
	case right:
		f.Right += n
	case wrong:
		f.Wrong += n
	case missing:
		f.Missing += n
	case extra:
		f.Extra += n
	}
}

func (f *Field) total() int { return f.Right + f.Wrong + f.Missing + f.Extra }

// A match is how one value compared with the one expected.
type match string

const (
	right   match = "right"
	wrong   match = "wrong"
	missing match = "missing"
	extra   match = "extra"
)

type fieldScore struct {
	document int
	path     string
	match    match
	want     partial.Value
}

// compare scores the documents of one output, each against the one expected in
// its position.
func compare(got, want []partial.Value) []fieldScore {
	var scores []fieldScore
	for i := range max(len(got), len(want)) {
		found := leaves(got, i)
		for path, wanted := range leaves(want, i) {
			score := fieldScore{i, path, wrong, wanted}
			switch value, ok := found[path]; {
			case !ok:
				score.match = missing
			// A path does not tell the index 0 from the key "0".
			case engine.EqualByValue(value, wanted) && (path == "" || value.Parent().Kind() == wanted.Parent().Kind()):
				score.match = right
			}
			scores = append(scores, score)
			delete(found, path)
		}
		for path := range found {
			scores = append(scores, fieldScore{document: i, path: path, match: extra})
		}
	}
	slices.SortFunc(scores, func(a, b fieldScore) int { return cmp.Or(a.document-b.document, cmp.Compare(a.path, b.path)) })
	return scores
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
