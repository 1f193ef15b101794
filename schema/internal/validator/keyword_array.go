package validator

// The keywords of arrays are decided as early as they can be: maxItems when an element starts,
// uniqueItems and maxContains when one closes, and the lower limits when the array closes.

import (
	"fmt"
	"slices"
	"strconv"
)

// A tally is what uniqueItems, contains and the unevaluated keywords remember of a
// container's children.
type tally struct {
	unique         map[string]int // the index of each element, by its canonical form
	contained      []int          // the elements that passed contains
	failedChildren []failedChild
}

// tally returns the tally of the check i, and makes it the first time.
func (e *evaluator) tally(i int32) *tally {
	if e.checks[i].tally == nil {
		e.checks[i].tally = &tally{}
	}
	return e.checks[i].tally
}

// element opens the frame of the top array's next element.
func (e *evaluator) element() {
	array := e.top()
	first, end, index, record := array.checks, e.end(), array.count, array.record
	array.count++
	if i := e.soleCheck(array); i != none && index != e.checks[i].node.MaxItems {
		e.enterChild(e.checks[i].node.element(index), i)
		return
	}
	e.push()
	for i := first; i < end; i++ {
		if !e.active(i) {
			continue
		}
		n := e.checks[i].node
		record = record || n.unique
		if child := n.element(index); child != nil {
			e.apply(child, i, must)
		} else if n.unevaluatedItems != nil {
			e.applyUnevaluated(n.unevaluatedItems, i)
		}
		if n.contains != nil {
			e.apply(n.contains, i, counted)
		}
		if index == n.MaxItems {
			e.fail(i, e.outer(), func() string { return "must have at most " + plural(n.MaxItems, "item") })
		}
	}
	e.top().record = record
}

// checkUnique compares the element that has just closed with those before it.
func (e *evaluator) checkUnique() {
	array, form := &e.frames[len(e.frames)-2], ""
	for i := array.checks; i < e.top().checks; i++ {
		if !e.checks[i].node.unique || !e.active(i) {
			continue
		}
		t := e.tally(i)
		if t.unique == nil {
			t.unique = map[string]int{}
		}
		if form == "" {
			form = e.form()
		}
		if earlier, ok := t.unique[form]; ok {
			e.fail(i, e.here(), func() string { return fmt.Sprintf(repeatedItem, earlier) })
		} else {
			t.unique[form] = array.count - 1
			e.chargeContainer(bytesPerEntry + len(form))
		}
	}
}

const repeatedItem = "repeats item %d, but the items must all differ"

// noteContained notes that the element that has just closed passed contains of the check i.
func (e *evaluator) noteContained(i int32) {
	t, n := e.tally(i), e.checks[i].node
	t.contained = append(t.contained, e.frames[len(e.frames)-2].count-1)
	e.chargeContainer(strconv.IntSize / 8)
	if len(t.contained)-1 == n.MaxContains && !n.contains.dynamic {
		e.fail(i, e.outer(), func() string { return "must have at most " + plural(n.MaxContains, "item") + n.contains.describe() })
	}
}

// contained reports whether an element passed contains of the check i.
func (e *evaluator) contained(i int32, index int) bool {
	_, found := slices.BinarySearch(e.tally(i).contained, index)
	return found
}

// closeArray checks the keywords that need the whole array.
func (e *evaluator) closeArray() {
	count := e.top().count
	for i := e.top().checks; i < e.end(); i++ {
		if !e.active(i) {
			continue
		}
		n := e.checks[i].node
		if count < n.MinItems {
			e.failCount(i, n.MinItems, "item", count)
		}
		if n.contains != nil && len(e.tally(i).contained) < n.MinContains {
			e.fail(i, e.here(), func() string { return "must have at least " + plural(n.MinContains, "item") + n.contains.describe() })
		}
	}
}
