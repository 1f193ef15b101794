package relay

// An AG-UI client has one state. Patches are sent only for the document that is the state,
// so any other waits until that one has ended.

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/feed"
)

// A Run names a run of the AG-UI protocol. Its fields are in the body of the
// client's request, so embed it in the struct that you decode that into.
type Run struct {
	ThreadID string `json:"threadId"`
	RunID    string `json:"runId"`
}

// ServeAGUI is like [Serve], in the AG-UI protocol: RUN_STARTED, STATE_SNAPSHOT,
// STATE_DELTA with standard operations, then RUN_FINISHED, or RUN_ERROR with the
// outcome as its code. A run that is stopped finishes with the outcome "cancelled".
//
// The state is the answer's document, and one that is taken back leaves an empty object.
// With [ManyDocuments], each is the state in turn. The protocol cannot take back a
// message, so [Prose] comes at the end. So do the calls of a [Tool], if the answer is
// complete.
func ServeAGUI(w http.ResponseWriter, r *http.Request, run Run, model Model, opts ...Option) error {
	config := newConfig(opts)
	config.Reasoning, config.RawText = false, false
	c, err := newEventStream(w, config.heartbeat)
	if err != nil {
		return err
	}
	to := &agui{eventStream: c, run: run, view: &feed.View{}}
	to.beginRunEvent("RUN_STARTED")
	if err := sendNow(c, "", to.done()); err != nil {
		return err
	}
	return newGeneration(r.Context(), config, to).run(model)
}

// An agui is the receiver of [ServeAGUI].
type agui struct {
	*eventStream
	event
	run  Run
	view *feed.View
	ops  []byte

	state   *feed.Document
	waiting []*feed.Document // the documents that began before the state had ended
	refused bool             // the client would refuse a patch of the state
}

func (a *agui) update(u *feed.Update) (bool, error) {
	a.view = &u.View
	if len(u.TakenBack) > 0 {
		a.waiting = slices.DeleteFunc(a.waiting, func(d *feed.Document) bool { return d.Withdrawn })
	}
	if a.state != nil && a.state.Withdrawn {
		a.state = nil
		a.emit([]byte(`{"type":"STATE_SNAPSHOT","snapshot":{}}`))
	}
	for _, d := range u.Documents {
		if d == a.state {
			a.emitDelta()
		} else if d.IsAnswer() && !d.Told && d.Value.Kind() != 0 {
			d.Told, d.Patches.Standard, a.waiting = true, true, append(a.waiting, d)
		}
	}
	for len(a.waiting) > 0 && (a.state == nil || a.state.Ended) {
		a.state, a.waiting, a.refused = a.waiting[0], a.waiting[1:], false
		a.ops = a.state.NextPatch(emptied(a.ops)) // Later patches start from this snapshot.
		a.emitState()
	}
	return a.send()
}

func (a *agui) emitDelta() {
	a.ops = a.state.NextPatch(emptied(a.ops))
	// The client drops a patch with such a path, and takes such keys in a snapshot.
	a.refused = a.refused || bytes.Contains(a.ops, []byte("/__proto__")) || bytes.Contains(a.ops, []byte("/constructor/prototype"))
	switch {
	case a.refused && a.state.Ended:
		a.emitState()
	case !a.refused && len(a.ops) > 0:
		a.begin("STATE_DELTA")
		a.Raw("delta", a.ops)
		a.emit(a.done())
	}
}

func (a *agui) emitState() {
	a.begin("STATE_SNAPSHOT")
	a.Value("snapshot", a.state.Value)
	a.emit(a.done())
}

func (a *agui) beginRunEvent(kind string) {
	a.begin(kind)
	a.String("threadId", a.run.ThreadID)
	a.String("runId", a.run.RunID)
}

func (a *agui) end(v feed.Verdict) error {
	messageID := a.run.RunID + "-answer"
	if len(a.view.Prose) > 0 {
		a.emit(a.of("TEXT_MESSAGE_START", "messageId", messageID, "role", "assistant"))
		a.emit(a.of("TEXT_MESSAGE_CONTENT", "messageId", messageID, "delta", string(a.view.Prose)))
		a.emit(a.of("TEXT_MESSAGE_END", "messageId", messageID))
	}
	if v.Outcome == partial.Stopped {
		a.beginRunEvent("RUN_FINISHED")
		a.Raw("outcome", []byte(`{"type":"cancelled"}`))
		return sendNow(a, "", a.done())
	}
	if v.Outcome != partial.Complete {
		return sendNow(a, "", a.of("RUN_ERROR", "message", v.Message, "code", v.Outcome.String()))
	}
	for _, d := range a.view.Documents {
		if d.Choice == 0 && d.Call != nil {
			id := cmp.Or(d.Call.ID, messageID+"-"+strconv.Itoa(d.Part))
			a.emit(a.of("TOOL_CALL_START", "toolCallId", id, "toolCallName", d.Call.Name, "parentMessageId", messageID))
			a.emit(a.of("TOOL_CALL_ARGS", "toolCallId", id, "delta", string(new(jsonText).extend(d.Value))))
			a.emit(a.of("TOOL_CALL_END", "toolCallId", id))
		}
	}
	a.beginRunEvent("RUN_FINISHED")
	return sendNow(a, "", a.done())
}
