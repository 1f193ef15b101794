package feed

// A page gets one answer for each choice, unless it asked for many documents. Within a
// part, the rule of Decode picks it. But the text and each call of an answer tool are parts
// of their own, and may grow in turns. So each part offers its pick, one offer is sent, and
// the others are kept in reserve in case that one is withdrawn.

import (
	"slices"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
)

// prefersLast reports whether doc was read with partial.Last, which a tool may have as
// an option of its own. Only then is a document chosen when one has been chosen already.
func prefersLast(doc *partial.Document) bool {
	answer := engine.NewAnswer()
	answer.Add(doc)
	return answer.WouldChoose(doc)
}

// offerAnswer takes in the part's newest document, which has just begun as doc.
func (f *Feed) offerAnswer(p *part, doc *partial.Document) {
	if p.answer == nil {
		p.answer = engine.NewAnswer()
	}
	if f.answers == nil {
		f.answers = map[int][]*part{}
	}
	d, offers := p.newest, f.answers[p.source.Choice]
	d.Provisional = prefersLast(doc)
	switch {
	case len(offers) == 0:
	case d.Provisional:
		f.moveToReserve(offers[len(offers)-1])
	default:
		d.inReserve = true
	}
	f.answers[d.Choice] = append(offers, p)
}

// moveToReserve takes a part's offer back from the page. The part goes on with a copy of the
// document that no receiver knows.
func (f *Feed) moveToReserve(p *part) {
	if p.newest.inReserve {
		return
	}
	f.next.withdraw(p.newest.Place)
	p.newest = new(*p.newest)
	p.newest.inReserve, p.newest.delivery = true, delivery{}
}

// retractAnswer drops the part's offer, if it has made one, and sends the next best.
func (f *Feed) retractAnswer(p *part) {
	offers := f.answers[p.source.Choice]
	i := slices.Index(offers, p)
	if i < 0 {
		return
	}
	offers = slices.Delete(offers, i, i+1)
	f.answers[p.source.Choice] = offers
	if len(offers) == 0 || p.newest.inReserve {
		return
	}
	next := offers[0].newest
	if p.newest.Provisional {
		next = offers[len(offers)-1].newest
	}
	next.inReserve = false
	f.next.add(next)
}

// checkOneAnswer returns the error of a choice whose documents differ, or nil.
func (f *Feed) checkOneAnswer() error {
	for _, offers := range f.answers {
		all := engine.NewAnswer()
		for _, p := range offers {
			doc, err := p.answer.Chosen()
			if err != nil {
				return err
			}
			if doc != nil {
				all.Add(doc)
			}
		}
		if _, err := all.Chosen(); err != nil {
			return err
		}
	}
	return nil
}
