package relay

import (
	"bytes"
	"net/http"
	"slices"
)

// A Run names a run of the AG-UI protocol. Its fields are in the body of the
// client's request, so embed it in the struct that you decode that into.
type Run struct {
	ThreadID string `json:"threadId"`
	RunID    string `json:"runId"`
}

// ServeAGUI is like [Serve], in the AG-UI protocol: RUN_STARTED, STATE_SNAPSHOT,
// STATE_DELTA with standard operations, then RUN_FINISHED, or RUN_ERROR with the
// outcome as its code.
//
// The state is the first choice's document, from its text or a tool call. Several
// are the state in turn. One that is taken back leaves an empty object.
func ServeAGUI(w http.ResponseWriter, r *http.Request, run Run, model Model, opts ...Option) error {
	config := newConfig(opts)
	c, err := upgrade(w, r, config.heartbeat)
	if err != nil {
		return err
	}
	to := &agui{conn: c, writer: writer{config: config}, run: run}
	if _, err := c.sendEvents(to.runEvent("RUN_STARTED")); err != nil {
		return err
	}
	return forward(r.Context(), model, config, to)
}

type agui struct {
	*conn
	writer
	run Run

	state   *document
	waiting []*document // those that began before the state's had ended
	banned  bool        // the client would refuse a patch of the state
}

func (a *agui) update(c *changes) (bool, error) {
	var events []string
	if c.restarted || len(c.withdrawals) > 0 {
		a.waiting = slices.DeleteFunc(a.waiting, c.takeBack)
	}
	if a.state != nil && c.takeBack(a.state) {
		a.state, events = nil, append(events, `{"type":"STATE_SNAPSHOT","snapshot":{}}`)
	}
	for _, d := range c.documents {
		if d.choice == 0 && !d.told && d.value.Kind() != 0 {
			d.told, d.patches.Standard, a.waiting = true, true, append(a.waiting, d)
		}
	}

	if a.state != nil && a.state.listed {
		events = a.appendDelta(events)
	}
	for len(a.waiting) > 0 && (a.state == nil || a.state.ended) {
		a.state, a.waiting, a.banned = a.waiting[0], a.waiting[1:], false
		a.ops = a.state.nextPatch(a.ops) // Later patches start from this snapshot.
		events = append(events, a.stateEvent())
	}
	return a.sendEvents(events...)
}

func (a *agui) appendDelta(events []string) []string {
	a.ops = a.state.nextPatch(a.ops)
	// The client drops a patch with such a path, and takes such keys in a snapshot.
	a.banned = a.banned || bytes.Contains(a.ops, []byte("/__proto__")) || bytes.Contains(a.ops, []byte("/constructor/prototype"))
	switch {
	case a.banned && a.state.ended:
		return append(events, a.stateEvent())
	case a.banned || len(a.ops) == 0:
		return events
	}
	return append(events, `{"type":"STATE_DELTA","delta":`+string(a.ops)+"}")
}

func (a *agui) stateEvent() string {
	return string(append(a.state.value.AppendJSON(appendKey(a.begin("STATE_SNAPSHOT"), "snapshot")), '}'))
}

func (a *agui) runEvent(kind string) string {
	return string(append(appendString(appendString(a.begin(kind), "threadId", a.run.ThreadID), "runId", a.run.RunID), '}'))
}

func (a *agui) end(verdict error) error {
	if verdict == nil {
		return a.send(message("", a.runEvent("RUN_FINISHED")))
	}
	told := a.describe(verdict)
	event := appendString(appendString(a.begin("RUN_ERROR"), "message", told.message), "code", told.outcome.String())
	return a.send(message("", string(append(event, '}'))))
}
