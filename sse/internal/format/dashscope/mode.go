package dashscope

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/sse/internal/emit"
	"github.com/jsondrip/jsondrip/sse/internal/payload"
	"github.com/jsondrip/jsondrip/stream"
)

// A modeFinder finds out whether each event holds only the new text, or all the text
// so far. The request chooses that. Where it is not at hand, the events must show it.
//
// An event that does not begin with the last one's text proves the mode incremental, and
// nearly always the second event does. Nothing proves it cumulative, since "[" and then
// "[[" may be either. So such events wait until chance is no longer a likely reason. A
// response that finishes before then has two readings. Unless only one is JSON, it is refused.
type modeFinder struct {
	mode   textMode
	last   textTable // each text as the last event had it: the cumulative reading
	joined textTable // each text with all of its pieces joined: the incremental reading

	texts   int // events that had text
	waiting int // events that are held back
	tokens  int // output tokens, as of the last event

	grew     int // events that went on from the last one's text
	overlap  int // bytes that they repeated, where that was more than one character over and over
	repeated int // events that had the last one's text again, although it cost new tokens
}

type textMode uint8

const (
	undecided textMode = iota
	incremental
	cumulative
	unknowable // the response has finished, and either mode fits it
)

const (
	convincingOverlap = 24       // bytes of overlap that settle the mode, over two events or more
	finalOverlap      = 8        // bytes of overlap that settle it once no more events will come
	maxRequest        = 16 << 20 // bytes of a request that are searched for its mode
	maxWaiting        = 16       // events that may be held back
)

// requestedMode returns the mode that a request asks for, if its body can be read again. One
// without incremental_output shows nothing, since the default depends on the model.
func requestedMode(request *http.Request) textMode {
	if request == nil || request.GetBody == nil {
		return undecided
	}
	body, err := request.GetBody()
	if err != nil {
		return undecided
	}
	defer body.Close()
	var sent struct {
		Parameters struct {
			Incremental *bool `json:"incremental_output"`
		} `json:"parameters"`
	}
	switch err := json.NewDecoder(io.LimitReader(body, maxRequest)).Decode(&sent); {
	case err != nil || sent.Parameters.Incremental == nil:
		return undecided
	case *sent.Parameters.Incremental:
		return incremental
	}
	return cumulative
}

// mustWait reports whether the event last observed reads differently in the two modes.
func (m *modeFinder) mustWait() bool { return m.mode == undecided && m.waiting > 0 }

// observe weighs the output of one more event.
func (m *modeFinder) observe(result payload.Value, tokens int, out *emit.Output) {
	var hasText, grew, same, differs, finished, unstable bool
	for index, choice := range choicesOf(result) {
		finished = finished || emit.ReasonOf(choice.Get("finish_reason")) != ""
		eachText(index, choice, func(t eventText) {
			text := t.text.Text()
			if text == "" {
				return
			}
			last := m.last.of(t.textID, out)
			before := string(*last)
			hasText, unstable = true, unstable || text != stablePart(text)
			differs = differs || !strings.HasPrefix(text, before)
			grows := len(text) > len(before) && before != ""
			grew, same = grew || grows, same || text == before
			if grows || finished && text == before {
				m.overlap += significantLength(before)
			}
			last.set(stablePart(text), out)
			m.joined.of(t.textID, out).add(text, out)
		})
	}
	m.count(hasText, grew, same, finished, tokens)
	if m.texts > 1 || m.waiting > 0 || unstable {
		m.waiting++
	}

	switch {
	case differs:
		m.mode = incremental
	case m.grew >= 2 && m.overlap >= convincingOverlap:
		m.mode = cumulative
	case finished && m.waiting > 0:
		m.mode = m.atFinish(hasText)
	case m.waiting >= maxWaiting && m.mostlyRepeats():
		m.mode = incremental
	case m.waiting >= maxWaiting:
		m.mode = cumulative
	}
	if m.mode != undecided {
		m.last, m.joined = nil, nil
	}
}

// count adds one event to the tallies.
func (m *modeFinder) count(hasText, grew, same, finished bool, tokens int) {
	// A cumulative response repeats its text at the finish, and may count a token for that.
	costsTokens := tokens > m.tokens && (!finished || tokens >= 2*m.tokens || m.repeated > 0)
	switch {
	case !hasText:
		return
	case grew:
		m.grew++
	case same && costsTokens:
		m.repeated++
	}
	m.texts++
	m.tokens = tokens
}

// mostlyRepeats reports whether the model has paid for the same piece again and again.
func (m *modeFinder) mostlyRepeats() bool {
	return m.repeated >= 2 && m.repeated >= m.grew && m.overlap < convincingOverlap
}

// atFinish returns the mode of a response that has finished before its events proved one.
func (m *modeFinder) atFinish(lastHasText bool) textMode {
	differs, joinedIsJSON, lastIsJSON := false, true, true
	for id, joined := range m.joined {
		if last := *m.last[id]; string(last) != string(*joined) {
			isAnswer := id.kind != stream.ReasoningPart
			differs = true
			joinedIsJSON = joinedIsJSON && isAnswer && json.Valid(*joined)
			lastIsJSON = lastIsJSON && isAnswer && json.Valid(last)
		}
	}
	switch {
	case !differs, joinedIsJSON && !lastIsJSON:
		return incremental
	case lastIsJSON && !joinedIsJSON, m.overlap >= finalOverlap && m.repeated == 0:
		return cumulative
	case m.mostlyRepeats(), !lastHasText && m.overlap == 0: // A cumulative response has its text in the last event too.
		return incremental
	}
	return unknowable
}

// settleAtCut reports whether the mode is known, or so likely that it now counts as known.
func (m *modeFinder) settleAtCut() bool {
	if m.mode == undecided && m.overlap >= finalOverlap && m.repeated == 0 {
		m.mode = cumulative
	}
	return m.mode == incremental || m.mode == cumulative
}

// significantLength returns the length of a text, or 0 if it is only one character over and over,
// as padding and brackets are. Those repeat by chance, but in JSON a { never does.
func significantLength(text string) int {
	_, size := utf8.DecodeRuneInString(text)
	if text != "{" && strings.Trim(text, text[:size]) == "" {
		return 0
	}
	return len(text)
}
