package partial

import (
	"reflect"
	"sync"

	"github.com/jsondrip/jsondrip/lexer"
)

// Parse reads the one document in a finished text as a T, which may be [Value].
//
// Every outcome but [Complete] is an error, a cut text included. So are several
// documents that differ, unless [First] or [Last] chooses among them.
func Parse[T any](text string, opts ...Option) (T, error) {
	var zero T
	plan := planOf(reflect.TypeFor[T]())
	p := pooledParser(plan.roots(), omitRepairs, opts)
	var unreachable *Document
	defer func() { p.recycle(unreachable) }()
	p.keep, p.wantsOne = false, true
	if err := p.readAll(text); err != nil {
		return zero, err
	}
	chosen, err := p.answer.Chosen()
	if err != nil {
		return zero, err
	}
	var d Decoder
	value, err := decodeWith[T](&d, plan, chosen.Value)
	if !d.sharesTape && p.checker == nil {
		unreachable = chosen
	}
	return value, err
}

// ParseAll reads each document in a finished text as a T. It returns the good
// ones even with an error, which is that of the gravest fault.
func ParseAll[T any](text string, opts ...Option) ([]T, error) {
	p := pooledParser(planOf(reflect.TypeFor[T]()).roots(), omitRepairs, opts)
	defer p.recycle(nil)
	_ = p.readAll(text) // Err returns the same error.
	values := make([]T, 0, len(p.kept))
	for _, doc := range p.kept {
		if value, err := Decode[T](doc.Value); err != nil {
			p.Reject(doc, err)
		} else {
			values = append(values, value)
		}
	}
	return values, p.Err()
}

// Documents is like [ParseAll], and tells where each document stood and how it
// was repaired.
func Documents(text string, opts ...Option) ([]*Document, error) {
	p := pooledParser(0, keepRepairs, opts)
	defer p.recycle(nil)
	err := p.readAll(text)
	if len(p.kept) == 0 {
		return nil, err
	}
	return p.kept, err
}

// parsers holds the parsers that have read a finished text. Each is zero, but for memory
// that no Value can reach.
var parsers = sync.Pool{New: func() any { return new(parser) }}

// Only a caller who gets documents can ask for their repairs.
const omitRepairs, keepRepairs = true, false

// pooledParser returns a parser that keeps the documents of a finished text.
func pooledParser(roots lexer.Roots, omitsRepairs bool, opts []Option) *parser {
	p := parsers.Get().(*parser)
	p.config.OmitRepairs = omitsRepairs
	p.start(finishedLexers, opts)
	p.expect(roots)
	p.keep = true
	return p
}

// readAll reads a whole text and closes the parser.
func (p *parser) readAll(text string) error {
	p.builder.reserve(min(len(text), 1<<20))
	_, _ = p.WriteString(text) // Close returns the same error.
	return p.Close()
}

// recycle puts the parser back in the pool. The argument is nil if the caller can still reach
// a document. Otherwise it is one of the documents, and the next text reuses it, the batch and
// the nodes. The text is never reused, because decoded strings share it.
func (p *parser) recycle(doc *Document) {
	all, nodes := p.batch, p.builder.nodeRoom
	*p = parser{}
	if doc != nil {
		*doc = Document{}
		*all = batch{}
		p.spareDoc, p.batch, p.builder.nodeRoom = doc, all, nodes
	}
	parsers.Put(p)
}
