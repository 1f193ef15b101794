package validator

// A trial asks what would happen if some checks failed, without failing them. Coercion and
// defaults use it to learn what the next value must be.

// wouldFail reports whether the document would fail if those checks of the top frame
// did for which fails is true. It changes nothing.
func (e *evaluator) wouldFail(fails func(i int32) bool) bool {
	e.epoch++
	for i := e.top().checks; i < e.end(); i++ {
		if e.active(i) && fails(i) && e.reachesRoot(i) {
			return true
		}
	}
	return false
}

// isBinding reports whether the document cannot pass without the check i of the top frame.
func (e *evaluator) isBinding(i int32) bool {
	e.epoch++
	return e.active(i) && e.reachesRoot(i)
}

// reachesRoot reports whether a failure of the check i would fail the document, along
// with those supposed earlier in the same trial. It marks each check that would fail.
func (e *evaluator) reachesRoot(i int32) bool {
	c := &e.checks[i]
	c.binding = c.binding || i == e.root
	if c.binding || c.trial == e.epoch {
		return c.binding
	}
	c.trial = e.epoch
	supposed := func(j int32) bool { return e.checks[j].trial == e.epoch }
	for l := c.link; l != none; l = e.links[l].next {
		link := e.links[l]
		spreads, alone := link.role == must, link.role == must
		switch {
		case link.role != anyBranch && link.role != oneBranch:
		case e.exhausted(link, e.hasFailed):
			spreads = e.exhausted(link, supposed) // It is not known which branch was meant.
		default:
			spreads = e.exhausted(link, func(j int32) bool { return supposed(j) || e.hasFailed(j) })
			alone = spreads && e.exhausted(link, func(j int32) bool { return j == i || e.hasFailed(j) })
		}
		if spreads && e.reachesRoot(link.to) {
			c.binding = alone && e.checks[link.to].binding
			return true
		}
	}
	return false
}
