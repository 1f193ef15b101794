package stream

import (
	"strings"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/internal/textcall"
	"github.com/jsondrip/jsondrip/partial"
)

// A textCallSource gives the deltas of a response as if the server had taken the calls out of
// its text. It stands below package retry, so nothing above it treats these calls apart.
type textCallSource struct {
	hiddenAbilities
	source     Source
	lender     lender // of that source
	textCalls  *textCalls
	keepsWords bool

	passed Delta // the last that was only more of a call's arguments
	queue  []Delta
	room   [3]Delta // the first room of the queue
	taken  int      // how many of the queue Next has returned
	err    error    // what Next returns after them
	textCallResponse
}

func newTextCallSource(source Source, textCalls *textCalls, keepsWords bool) *textCallSource {
	t := &textCallSource{source: source, lender: sources.Borrow(source), textCalls: textCalls, keepsWords: keepsWords}
	t.hiddenAbilities, t.passed.Kind, t.queue = sources.Hide(t), ToolPart, t.room[:0]
	return t
}

// A textCallResponse is all that a restart makes a [textCallSource] forget.
type textCallResponse struct {
	first    textCallChoice
	others   map[int]*textCallChoice
	order    []*textCallChoice // the others, as they began
	held     int               // bytes that the readers hold
	marked   bool              // the format's end marker came
	words    strings.Builder   // those of the first choice, for the message to send back
	textSize int               // how long its text was, with the calls
	calls    []*numberedCall   // by their index
	recent   *numberedCall
	byIndex  map[partKey]*numberedCall // the provider's own calls, by the source's index
}

// A textCallChoice is the text of one choice.
type textCallChoice struct {
	index  int
	reader *textcall.Reader // nil until there is text, and once it has ended
	ended  bool
	space  int // the bytes of the last deltas that were all white space, which no part may get to see
	held   int // what the reader held after its last write

	ending
	withheld bool // the stream has not been given some finish

	textNames, ownNames nameSet // of the calls in its text, and of the provider's
}

// A nameSet holds the names of tools. Most replies call one, which needs no map.
type nameSet struct {
	first  string
	others map[string]bool
}

func (s *nameSet) has(name string) bool { return name == s.first || s.others[name] }

func (s *nameSet) add(name string) {
	switch {
	case s.first == "", s.first == name:
		s.first = name
	case s.others == nil:
		s.others = map[string]bool{name: true}
	default:
		s.others[name] = true
	}
}

// A numberedCall is a call of either origin. Each gets the next index, so that the two kinds
// never share one.
type numberedCall struct {
	head     *Call // as the stream was last told
	choice   *textCallChoice
	fromText *textcall.Call // nil for one of the provider's
	repeated bool           // an earlier call of the other origin has its name
}

func (t *textCallSource) Unwrap() Source { return t.source }

// Close releases the source. The readers hold nothing but memory.
func (t *textCallSource) Close() error { return t.source.Close() }

func (t *textCallSource) Owner() any { return t }

func (t *textCallSource) Next() (Delta, error) { return sources.Copy(t.Lend()) }

// Lend reads at most one delta of the source, so that the stream can stop between any two. It
// gives an empty delta for one whose text is held back.
func (t *textCallSource) Lend() (*Delta, error) {
	if t.taken == len(t.queue) && t.err == nil {
		d, err := t.lender.Lend()
		if err == nil && t.passes(d) {
			t.passed.Call, t.passed.Text, t.passed.Usage = t.recent.head, d.Text, d.Usage
			return &t.passed, nil
		}
		t.queue, t.taken = t.queue[:0], 0
		switch {
		case err != nil:
		case isOnlyText(d) && d.Usage == nil:
			err = t.takeText(d.Text)
		default:
			err = t.take(*d)
		}
		if err != nil {
			t.err = err
			t.endTexts()
		}
	}
	if t.taken == len(t.queue) {
		return &noDelta, t.err
	}
	t.taken++
	return &t.queue[t.taken-1], nil
}

// noDelta is the empty delta, for lending.
var noDelta Delta

// isOnlyText reports whether a delta is text of the first choice, and at most its usage besides.
func isOnlyText(d *Delta) bool {
	return d.Kind == TextPart && d.Choice == 0 && d.Text != "" && d.Call == nil && d.Finish == nil && !d.Restart && !d.Prose && !d.End
}

// passes reads a delta that is only more of the last call's arguments, as most are. It reports
// false for any other.
func (t *textCallSource) passes(d *Delta) bool {
	c := &t.first
	if !isOnlyText(d) || t.recent == nil || t.recent.choice != c || c.reader == nil || c.Finished() || !c.reader.Pass(d.Text) {
		return false
	}
	t.textSize += len(d.Text)
	c.space = 0 // The call's own part counts any that is passed.
	return true
}

// takeText queues what some text of the first choice becomes.
func (t *textCallSource) takeText(text string) error {
	t.read(&t.first, text)
	return t.checkLimits(&t.first)
}

// take queues what any delta becomes.
func (t *textCallSource) take(d Delta) error {
	config := t.textCalls.config
	if d.Restart {
		t.textCallResponse = textCallResponse{}
		t.queue, d.Restart = append(t.queue, Delta{Restart: true}), false
	}
	c := t.choice(d.Choice)
	if len(t.others) > config.maxParts {
		return &partial.LimitError{Limit: LimitChoices, Max: config.maxParts}
	}
	if d.Call != nil || d.Kind == ToolPart {
		d.Call = t.renumber(c, d.Call)
		c.AddCall(d.Call.Index)
	}
	if d.Kind == TextPart && d.Call == nil && !d.Prose && d.Text != "" {
		t.read(c, d.Text)
		d.Text = ""
	}
	c.AddText(d.Text)

	// A finish lets the last call run, so it waits while the end of the text could change that call.
	if d.Finish != nil {
		c.AddFinish(*d.Finish)
		if c.reader != nil && !c.reader.IsSettled() {
			c.withheld, d.Finish = true, nil
		}
	}
	end := d.End
	if d.Text != "" || d.Call != nil || d.Finish != nil || d.Usage != nil {
		d.End = false
		t.queue = append(t.queue, d)
	}
	if end {
		t.marked = true
		t.endTexts()
		t.queue = append(t.queue, Delta{End: true})
	}
	return t.checkLimits(c)
}

// checkLimits returns the limit that the last delta has passed, if any. The choice is that delta's.
func (t *textCallSource) checkLimits(c *textCallChoice) error {
	switch config := t.textCalls.config; {
	case t.held > config.maxText:
		return &partial.LimitError{Limit: LimitText, Max: config.maxText}
	case t.held > config.maxMemory:
		return &partial.LimitError{Limit: LimitMemory, Max: config.maxMemory}
	case c.space > config.maxSpace:
		return &partial.LimitError{Limit: LimitSpace, Max: config.maxSpace}
	}
	return nil
}

func (t *textCallSource) choice(index int) *textCallChoice {
	if index == 0 {
		return &t.first
	}
	if t.others[index] == nil {
		if t.others == nil {
			t.others = map[int]*textCallChoice{}
		}
		t.others[index] = &textCallChoice{index: index}
		t.order = append(t.order, t.others[index])
	}
	return t.others[index]
}

// read gives some text to the reader of its choice. Text that comes after the end marker stays words.
func (t *textCallSource) read(c *textCallChoice, text string) {
	c.AddText(text)
	if c.reader == nil && !c.ended {
		c.reader = textcall.NewReader(t.textCalls, t.textCalls.config.textSettings().Options)
		text = t.textCalls.prefix + text
	}
	if c.index == 0 {
		t.textSize += len(text)
	}
	c.space += len(text)
	if !isBlank(text) {
		c.space = 0
	}
	if c.ended {
		t.enqueue(c, []textcall.Piece{{Text: text}})
		return
	}
	t.enqueue(c, c.reader.Write(text))
	held := c.reader.Held()
	t.held, c.held = t.held-c.held+held, held
}

func isBlank(text string) bool {
	for i := range len(text) {
		if !isSpace(text[i]) {
			return false
		}
	}
	return true
}

// endTexts ends the text of each choice, and then gives the stream any finish that had to wait.
func (t *textCallSource) endTexts() {
	t.endText(&t.first)
	for _, c := range t.order {
		t.endText(c)
	}
	t.held = 0
}

func (t *textCallSource) endText(c *textCallChoice) {
	if c.reader != nil {
		t.enqueue(c, c.reader.End(!sources.ChoseToStop(c.Final(t.marked).Class)))
		c.reader, c.ended = nil, true
	}
	if c.withheld && c.Reason().Class != 0 {
		t.queue = append(t.queue, Delta{Choice: c.index, Finish: new(Finish(c.Reason()))})
	}
	c.withheld = false
}

// enqueue queues a delta for each piece.
func (t *textCallSource) enqueue(c *textCallChoice, pieces []textcall.Piece) {
	for _, piece := range pieces {
		t.queue = append(t.queue, Delta{Choice: c.index, Text: piece.Text})
		switch d := &t.queue[len(t.queue)-1]; {
		case piece.Call != nil:
			d.Kind, d.Call = ToolPart, t.headOf(c, piece.Call)
		case t.keepsWords && c.index == 0:
			t.words.WriteString(piece.Text)
		}
	}
}

// headOf returns what to tell the stream about a call in the text.
func (t *textCallSource) headOf(c *textCallChoice, found *textcall.Call) *Call {
	if found.Number == 0 {
		t.add(c, found)
		found.Number = len(t.calls)
	}
	call := t.calls[found.Number-1]
	t.recent = call
	if head := call.head; head.ID == "" || head.Name != found.Name || head.Retracted != found.Retracted {
		call.describe(Call{ID: found.ID, Name: found.Name, Retracted: found.Retracted})
	}
	return call.head
}

// renumber returns what to tell the stream about one of the provider's own calls.
func (t *textCallSource) renumber(c *textCallChoice, head *Call) *Call {
	if head == nil {
		head = &Call{}
	}
	key := partKey{choice: c.index, call: head.Index}
	call := t.byIndex[key]
	if call == nil {
		call = t.add(c, nil)
		if t.byIndex == nil {
			t.byIndex = map[partKey]*numberedCall{}
		}
		t.byIndex[key] = call
	}
	call.describe(*head)
	return call.head
}

func (t *textCallSource) add(c *textCallChoice, fromText *textcall.Call) *numberedCall {
	call := &numberedCall{head: &Call{Index: len(t.calls)}, choice: c, fromText: fromText}
	t.calls = append(t.calls, call)
	return call
}

// describe changes what is known of a call, and keeps its index. Some servers send a call and
// leave it in the text too, so a new name is looked for among the calls of the other origin.
func (call *numberedCall) describe(head Call) {
	head.Index = call.head.Index
	if head == *call.head {
		return
	}
	if head.Name != "" && head.Name != call.head.Name {
		names, otherNames := &call.choice.ownNames, &call.choice.textNames
		if call.fromText != nil {
			names, otherNames = otherNames, names
		}
		names.add(head.Name)
		call.repeated = otherNames.has(head.Name)
	}
	call.head = new(head) // The queued deltas point to the old one.
}

// flawOf is [Part.textFlaw].
func (t *textCallSource) flawOf(p *Part) string {
	if p.Index >= len(t.calls) {
		return ""
	}
	switch call := t.calls[p.Index]; {
	case call.fromText != nil && call.fromText.Flaw != "":
		return call.fromText.Flaw
	case call.repeated:
		return "may be an earlier call once more, which the server both sent and left in the text"
	case call.fromText == nil && call.choice.textNames.first != "" && p.lacksArguments():
		return argumentsInText
	}
	return ""
}
