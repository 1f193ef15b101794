// Package kept holds the documents of one text until its verdict. It keeps them as
// compact JSON, which for small ones is many times smaller than their values.
package kept

import (
	"bytes"
	"iter"
	"math"

	"github.com/jsondrip/jsondrip/partial"
)

// Documents are those of a text that have closed and not been withdrawn. The zero
// value has none.
type Documents struct {
	json    Blocks // each document, after a line break
	indexes []int  // of those documents
	repairs []Repair
	size    int
}

// A Repair is one that a document needed.
type Repair struct {
	partial.Repair
	Failed   bool // the document did not close
	document int
}

// Take takes in the next event of the text. It must come from stream.Stream.Updates, which
// leaves out the events of documents that are already withdrawn.
func (d *Documents) Take(e *partial.Event) {
	if e.Document == nil {
		return
	}
	switch e.Kind {
	case partial.DocumentClosed:
		d.Add(e.Document)
		d.addRepairs(e.Document, e.Document.Repairs...)
	case partial.DocumentFailed:
		d.addRepairs(e.Document, e.Document.Repairs...)
	case partial.Repaired:
		d.addRepairs(e.Document, e.Repair)
	case partial.Withdrawn:
		d.withdraw(e.Document.Index)
	}
}

// Add keeps a document, without its repairs.
func (d *Documents) Add(doc *partial.Document) {
	written := int(max(doc.End-doc.Start, 0)) // Few documents grow when they are made compact.
	d.json.makeRoom(written + written/16 + 1)
	last := &d.json[len(d.json)-1]
	before := len(*last)
	*last = doc.Value.AppendJSON(append(*last, '\n'))
	d.indexes = append(d.indexes, doc.Index)
	d.size += len(*last) - before + indexSize
}

// The bytes that an element of Documents.indexes and of Documents.repairs takes.
const indexSize, repairSize = 8, 32

func (d *Documents) addRepairs(doc *partial.Document, repairs ...partial.Repair) {
	for _, repair := range repairs {
		d.repairs = append(d.repairs, Repair{Repair: repair, Failed: doc.Err != nil, document: doc.Index})
		d.size += repairSize
	}
}

// withdraw forgets every document from the first on.
func (d *Documents) withdraw(first int) {
	for n := len(d.indexes) - 1; n >= 0 && d.indexes[n] >= first; n-- {
		d.json.dropLine()
		d.indexes = d.indexes[:n]
	}
	for n := len(d.repairs) - 1; n >= 0 && d.repairs[n].document >= first; n-- {
		d.repairs = d.repairs[:n]
	}
}

// Len returns the number of documents.
func (d *Documents) Len() int { return len(d.indexes) }

// Size returns about how many bytes were ever kept.
func (d *Documents) Size() int { return d.size }

// Repairs returns the repairs, by document.
func (d *Documents) Repairs() []Repair { return d.repairs }

// JSON yields each document.
func (d *Documents) JSON() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, block := range d.json {
			for line := range bytes.SplitSeq(block[1:], []byte("\n")) {
				if !yield(line) {
					return
				}
			}
		}
	}
}

// Values yields each document, parsed again.
func (d *Documents) Values() iter.Seq[partial.Value] {
	return func(yield func(partial.Value) bool) {
		for text := range d.JSON() {
			value, _ := Parse(text) // It was written from a value.
			if !yield(value) {
				return
			}
		}
	}
}

// Parse reads JSON that the library wrote, so the limits have been applied already.
func Parse(text []byte) (partial.Value, error) {
	return partial.Parse[partial.Value](string(text),
		partial.Strict(), partial.AllowDuplicateKeys(), partial.MaxSize(math.MaxInt), partial.MaxDepth(len(text)))
}
