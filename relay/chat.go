package relay

// A chat client keeps a message of ordered parts. It can replace a data part, but it cannot
// remove one or shorten a text. So a withdrawn document leaves an empty part, and withdrawn
// words reset the step, after which the whole view is sent again.

import (
	"bytes"
	"crypto/rand"
	"net/http"
	"slices"
	"strconv"
	"unicode"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/feed"
)

// ServeChat is like [Serve], for the useChat hook of Vercel's AI SDK. It sends one
// assistant message as a UI message stream:
//
//   - the assistant's words are text parts, as with [Prose];
//   - the answer's document is a part of the type "data-document";
//   - each call of a [Tool] is a tool part, whose input becomes available, and so
//     reaches onToolCall, only if the answer is complete;
//   - the verdict is in the message's metadata. Unless it is complete or stopped, it
//     is the hook's error too.
//
// To take back text or a call, after a new attempt or a lone </think>, it sends
// reset-step. Clients older than version 7 of the SDK report that as an error.
func ServeChat(w http.ResponseWriter, r *http.Request, model Model, opts ...Option) error {
	config := newConfig(opts)
	config.Prose, config.RawText = true, false
	c, err := newEventStream(w, config.heartbeat)
	if err != nil {
		return err
	}
	keepBody(w, r)
	w.Header().Set("X-Vercel-Ai-Ui-Message-Stream", "v1")
	to := &chat{eventStream: c, idPrefix: rand.Text()[:10] + "-"}
	to.emit(to.of("start"))
	if err := sendNow(c, "", to.of("start-step")); err != nil {
		return err
	}
	return newGeneration(r.Context(), config, to).run(model)
}

// A chat is the receiver of [ServeChat].
type chat struct {
	*eventStream
	event
	view *feed.View
	step chatStep

	// A later response may add to the same message, so ids must differ between them.
	idPrefix string
	ids      int
}

// A chatStep is what the client has of the message.
type chatStep struct {
	textKind, textID string // name the text or reasoning part that is open
	reasoning, prose int    // how many bytes of each have been sent

	data    map[*feed.Document]*dataPart
	emptied []string // the ids of data parts whose documents were taken back, the last part first

	calls   []*toolPart
	callOf  map[int]*toolPart // by the number of the stream's part
	callIDs map[string]bool
}

// A dataPart can only be replaced whole. To keep the bytes linear, it is sent at
// every change while it is small, and then when it has grown by a share.
type dataPart struct {
	id          string
	text        jsonText // is written only to measure the document
	size, grown int      // its bytes in all, and those since it was last sent
}

const (
	smallData = 512 // bytes
	dataShare = 16  // the share is one in this many bytes
)

// A toolPart is a call, whose input is sent as pieces of JSON text.
type toolPart struct {
	id, name string
	document *feed.Document // nil if it was taken back
	text     jsonText
}

func (ch *chat) newID() string {
	ch.ids++
	return ch.idPrefix + strconv.Itoa(ch.ids)
}

func (ch *chat) update(u *feed.Update) (bool, error) {
	ch.view = &u.View
	documents := u.Documents
	if u.ProseWithdrawn || u.Restarted && (ch.step.reasoning > 0 || ch.step.prose > 0 || len(ch.step.calls) > 0) {
		ch.emit(ch.of("reset-step"))
		ch.step, documents = chatStep{}, ch.view.Documents
	}
	for _, d := range u.TakenBack {
		ch.empty(d)
	}

	ch.emitText("reasoning", &ch.step.reasoning, ch.view.Reasoning)
	for _, d := range documents {
		switch {
		case d.Choice != 0 || d.Value.Kind() == 0:
		case d.Call != nil:
			ch.emitCall(d)
		default:
			ch.emitData(d)
		}
	}
	ch.emitText("text", &ch.step.prose, ch.view.Prose)
	return ch.send()
}

// empty empties the part of a document that no longer stands. All versions of the client
// understand that, and the next document fills such a part again.
func (ch *chat) empty(d *feed.Document) {
	if call := ch.step.callOf[d.Part]; call != nil && call.document == d {
		call.document = nil
		ch.startInput(call)
	}
	part := ch.step.data[d]
	if part == nil {
		return
	}
	delete(ch.step.data, d)
	ch.step.emptied = append(ch.step.emptied, part.id)
	nothing := "{}"
	if d.Value.Kind() == partial.Array {
		nothing = "[]"
	}
	ch.begin("data-document")
	ch.String("id", part.id)
	ch.Raw("data", []byte(nothing))
	ch.emit(ch.done())
}

// emitText sends what the client lacks of some reasoning or prose.
func (ch *chat) emitText(kind string, sent *int, text []byte) {
	if len(text) <= *sent {
		return
	}
	delta := text[*sent:]
	*sent = len(text)
	if ch.step.textKind != kind {
		delta = bytes.TrimLeftFunc(delta, unicode.IsSpace)
		if len(delta) == 0 {
			return
		}
		ch.endText()
		ch.step.textKind, ch.step.textID = kind, ch.newID()
		ch.emit(ch.of(kind+"-start", "id", ch.step.textID))
	}
	ch.emit(ch.of(kind+"-delta", "id", ch.step.textID, "delta", string(delta)))
}

func (ch *chat) endText() {
	if ch.step.textKind != "" {
		ch.emit(ch.of(ch.step.textKind+"-end", "id", ch.step.textID))
		ch.step.textKind = ""
	}
}

// beginPart sends the prose that came before a document, so that parts are in order.
func (ch *chat) beginPart(d *feed.Document) {
	before, _ := display.WholeCharacters(ch.view.Prose[:min(d.ProseBefore, len(ch.view.Prose))])
	ch.emitText("text", &ch.step.prose, before)
	ch.endText()
}

func (ch *chat) emitData(d *feed.Document) {
	part := ch.step.data[d]
	if part == nil {
		part = ch.newDataPart(d)
	}
	added := len(part.text.extend(d.Value))
	first := part.size == 0
	part.size, part.grown = part.size+added, part.grown+added
	if part.grown == 0 || !first && !d.Ended && part.grown < (part.size-smallData)/dataShare {
		return
	}
	part.grown = 0
	ch.begin("data-document")
	ch.String("id", part.id)
	ch.Value("data", d.Value)
	ch.emit(ch.done())
}

func (ch *chat) newDataPart(d *feed.Document) *dataPart {
	ch.beginPart(d)
	step, part := &ch.step, &dataPart{}
	if last := len(step.emptied) - 1; last >= 0 {
		part.id, step.emptied = step.emptied[last], step.emptied[:last]
	} else {
		part.id = ch.newID()
	}
	if step.data == nil {
		step.data = map[*feed.Document]*dataPart{}
	}
	step.data[d] = part
	return part
}

func (ch *chat) emitCall(d *feed.Document) {
	call := ch.step.callOf[d.Part]
	if call == nil {
		call = ch.newToolPart(d)
	}
	call.document = d
	if piece := call.text.extend(d.Value); len(piece) > 0 {
		ch.emit(ch.of("tool-input-delta", "toolCallId", call.id, "inputTextDelta", string(piece)))
	}
}

func (ch *chat) newToolPart(d *feed.Document) *toolPart {
	ch.beginPart(d)
	step, call := &ch.step, &toolPart{id: d.Call.ID, name: d.Call.Name}
	if step.callOf == nil {
		step.callOf, step.callIDs = map[int]*toolPart{}, map[string]bool{}
	}
	if call.id == "" || step.callIDs[call.id] { // Some providers give no id, or one for all calls.
		call.id = ch.newID()
	}
	step.calls, step.callOf[d.Part], step.callIDs[call.id] = append(step.calls, call), call, true
	ch.startInput(call)
	return call
}

// startInput begins a call's input, or empties it if it has begun.
func (ch *chat) startInput(call *toolPart) {
	call.text = jsonText{}
	ch.emit(ch.of("tool-input-start", "toolCallId", call.id, "toolName", call.name))
}

// endCall gives the client a call's whole input, which it runs unless there is an error.
func (ch *chat) endCall(call *toolPart, v feed.Verdict) {
	problem := v.Message
	var input partial.Value
	if call.document == nil {
		problem = "the call was withdrawn"
	} else {
		input = call.document.Value
	}
	if problem == "" {
		ch.begin("tool-input-available")
	} else {
		ch.begin("tool-input-error")
		ch.String("errorText", problem)
	}
	ch.String("toolCallId", call.id)
	ch.String("toolName", call.name)
	ch.Value("input", input)
	ch.emit(ch.done())
}

func (ch *chat) end(v feed.Verdict) error {
	ch.endText()
	for _, call := range ch.step.calls {
		ch.endCall(call, v)
	}
	ch.emit(ch.of("finish-step"))

	ch.begin("finish")
	ch.String("finishReason", ch.finishReason(v))
	ch.Open("messageMetadata", '{')
	ch.Open("verdict", '{')
	ch.addVerdict(v)
	ch.Close('}')
	ch.Close('}')
	ch.emit(ch.done())

	if v.Outcome != partial.Complete && v.Outcome != partial.Stopped { // The client reads nothing after this.
		ch.emit(ch.of("error", "errorText", v.Message))
	}
	return sendNow(ch, "", []byte("[DONE]"))
}

func (ch *chat) finishReason(v feed.Verdict) string {
	switch outcome := v.Outcome; {
	case outcome == partial.Stopped:
		return "other"
	case outcome == partial.Complete && slices.ContainsFunc(ch.step.calls, func(call *toolPart) bool { return call.document != nil }):
		return "tool-calls"
	case outcome == partial.Complete:
		return "stop"
	case outcome == partial.Truncated:
		return "length"
	case outcome == partial.Filtered:
		return "content-filter"
	default:
		return "error"
	}
}
