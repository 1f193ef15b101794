package partial

import "reflect"

// Sizes in bytes.
var (
	documentSize = int(reflect.TypeFor[Document]().Size())
	eventSize    = int(reflect.TypeFor[Event]().Size())
	repairSize   = int(reflect.TypeFor[Repair]().Size())
)

func (p *parser) Held() int {
	size := p.builder.held()
	if p.checker != nil {
		size += p.checker.Held()
	}
	c := p.cursor
	if c != nil {
		size += cap(c.queue) * eventSize
	}
	switch {
	case p.keep:
		size += p.builder.heldEarlier
	case c != nil:
		size += p.builder.heldEarlier - c.passed
	}
	return size
}

// held returns the bytes that the newest document takes, spare room aside.
func (b *builder) held() int {
	if b.tape == nil {
		return 0
	}
	size := documentSize + int(b.nodes)*nodeSize + int(b.used) + (len(b.repairs)+b.repairsTaken)*repairSize
	if b.restricted != nil {
		size += len(*b.restricted) * restrictionSize
	}
	if b.index != nil {
		size += len(b.index.slots) * slotSize
	}
	return size
}
