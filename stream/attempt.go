package stream

import (
	"slices"
	"strings"
	"time"

	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
)

// An attempt is one response of the model. It holds everything that a restart
// forgets, so a restart is nothing more than a new attempt.
type attempt struct {
	stream *Stream

	parts   []*Part           // in the order they began
	index   map[partKey]*Part // the parts by their keys; nil while they are few
	recent  *Part             // the part that got the last delta
	first   choice
	others  map[int]*choice // the choices after the first
	usage   Usage
	marked  bool // the format's end marker came
	refused bool // a refusal has begun
	final   bool // a handler has run a call or taken a failure, so no new attempt may follow
	budget  budget
	backlog // what Events has yet to report

	callsSeen    int  // how many of the parts Calls has looked at
	callsOffered bool // Calls has yielded one of them

	sealed  bool       // the parsers have had all of their text
	failure *StopError // the source's error, a limit or the caller's stop, if one ended the reading
	dropped error      // what broke the connection
	halted  error      // the fault, or the error of a handler, for which the reading stopped

	provisional *Result // how the sealed attempt stands before the last calls are handled

	// These are here to save allocations.
	answer content
	room   [2]*Part
}

// A partKey tells the parts of an attempt apart.
type partKey struct {
	kind         PartKind
	choice, call int
}

func (p *Part) key() partKey { return partKey{p.Kind, p.Choice, p.Index} }

// A choice is one of the replies in a response. Most responses have one.
type choice struct {
	begun    bool
	hidesCut bool // one of its calls ended inside its arguments, whatever the finish says
	ending
	finishSize int // the bytes of the longest finish, which the budget counts

	lastCall *Part
}

// An ending works out what the finish reasons of a choice mean.
type ending = sources.Ending[FinishClass]

// restart forgets the response so far, and returns the new attempt. The parts that are
// texts live on, empty, so that a call that is reading one goes on with the new response.
// The others stay with the old attempt.
func (s *Stream) restart() *attempt {
	old := s.attempt
	s.callsReplaced = s.callsReplaced || old.callsOffered || slices.ContainsFunc(old.parts, (*Part).wasDelivered)
	a := &attempt{}
	a.restarted = true
	if s.textRouter != nil {
		s.textRouter.restart()
	}
	s.begin(a)
	return a
}

// begin makes an attempt the current one, and gives each text an empty content in it.
func (s *Stream) begin(a *attempt) {
	s.attempt, a.stream = a, s
	a.parts, a.pending = a.room[0:0:1], a.room[1:1]
	s.answer.restart(&a.answer)
	for _, p := range s.choices {
		p.restart(&content{})
	}
}

// Choice returns the text of a choice, for the typed calls to read in place of
// the answer. The choice need not have begun.
func (s *Stream) Choice(index int) *Part {
	if index == 0 {
		return &s.answer
	}
	p := s.choices[index]
	if p == nil {
		if s.choices == nil {
			s.choices = map[int]*Part{}
		}
		p = &Part{Choice: index, stream: s, content: &content{attempt: s.attempt}}
		s.choices[index] = p
	}
	return p
}

// isPlainlyNext reports whether a delta does no more than add text to this part, as
// nearly all do. It leaves the delta's call to isCalled.
func (p *Part) isPlainlyNext(d *Delta) bool {
	return d.Finish == nil && d.Usage == nil && !d.Restart && !d.Prose && !d.End &&
		d.Text != "" && d.Kind == p.Kind && d.Choice == p.Choice && !p.choice.Finished()
}

// isCalled reports whether a delta's call is this part, and says nothing new of it.
func (p *Part) isCalled(call *Call) bool {
	return p.Kind == ToolPart && call.Index == p.Index && !p.mayLearnFrom(call)
}

// apply takes in one delta. Its error fails the stream.
func (a *attempt) apply(d *Delta) error {
	if d.Text != "" || d.Call != nil {
		p, err := a.partOf(d)
		if err != nil {
			return err
		}
		if p.Kind == ToolPart {
			p.choice.AddCall(p.Index)
		}
		p.choice.AddText(d.Text)
		if err := p.receive(d.Text, d.Prose); err != nil {
			return err
		}
	}
	if d.Finish != nil {
		c, err := a.choice(d.Choice)
		if err != nil {
			return err
		}
		c.AddFinish(*d.Finish)
		size := len(d.Finish.Reason) + len(d.Finish.Message)
		if err := a.hold(max(size-c.finishSize, 0)); err != nil {
			return err
		}
		c.finishSize = max(size, c.finishSize)
	}
	if d.Usage != nil {
		a.usage = *d.Usage
	}
	a.marked = a.marked || d.End
	return nil
}

// finishOf returns how a choice ended.
func (a *attempt) finishOf(c *choice) Finish { return c.Final(a.marked) }

// choice returns a choice, which begins if it is new.
func (a *attempt) choice(index int) (*choice, error) {
	c := &a.first
	if index != 0 {
		c = a.others[index]
	}
	if c != nil && c.begun {
		return c, nil
	}

	count := len(a.others)
	if a.first.begun {
		count++
	}
	if limit := a.stream.config.maxParts; count >= limit {
		return nil, &partial.LimitError{Limit: LimitChoices, Max: limit}
	}
	if c == nil {
		if a.others == nil {
			a.others = map[int]*choice{}
		}
		c = &choice{}
		a.others[index] = c
	}
	c.begun = true
	return c, nil
}

// partOf returns the part that a delta adds to, beginning it if need be.
func (a *attempt) partOf(d *Delta) (*Part, error) {
	key := partKey{kind: d.Kind, choice: d.Choice}
	if d.Call != nil {
		key.kind, key.call = ToolPart, d.Call.Index
	}
	p := a.recent
	if p == nil || key != p.key() {
		if p != nil {
			p.weigh()
		}
		p = a.lookup(key)
		if p.choice == nil {
			if err := a.begin(p); err != nil {
				return nil, err
			}
		}
		a.recent = p
	}
	if d.Call != nil && p.mayLearnFrom(d.Call) {
		if size := p.merge(d.Call); size > 0 {
			return p, a.hold(size)
		}
	}
	return p, nil
}

// lookup returns the part with this key. A new one has not begun yet.
func (a *attempt) lookup(key partKey) *Part {
	if key.kind == TextPart {
		return a.stream.Choice(key.choice)
	}
	if p := a.find(key); p != nil {
		return p
	}
	both := &struct {
		part    Part
		content content
	}{}
	p := &both.part
	p.Kind, p.Choice, p.Index, p.stream, p.content = key.kind, key.choice, key.call, a.stream, &both.content
	p.attempt = a
	return p
}

// fewParts is the most parts that are searched one by one, which saves making a map.
const fewParts = 8

// find returns the part with this key, or nil if it has not begun.
func (a *attempt) find(key partKey) *Part {
	if len(a.parts) > fewParts {
		return a.index[key]
	}
	for _, p := range a.parts {
		if p.key() == key {
			return p
		}
	}
	return nil
}

// list adds a part to those that have begun.
func (a *attempt) list(p *Part) {
	a.parts = append(a.parts, p)
	if len(a.parts) <= fewParts {
		return
	}
	if a.index == nil {
		a.index = map[partKey]*Part{}
	}
	for _, p := range a.parts[len(a.index):] {
		a.index[p.key()] = p
	}
}

// begin lists a part that has got its first delta.
func (a *attempt) begin(p *Part) error {
	if limit := a.stream.config.maxParts; len(a.parts) >= limit {
		return &partial.LimitError{Limit: LimitParts, Max: limit}
	}
	c, err := a.choice(p.Choice)
	if err != nil {
		return err
	}
	if p.Kind == ToolPart {
		p.arguments = &arguments{}
		if c.lastCall != nil {
			c.lastCall.arguments.followed = true
		}
		c.lastCall = p
	}
	if s := a.stream; s.firstDelta == 0 {
		s.firstDelta = max(time.Since(s.started), 1)
	}
	p.choice = c
	a.refused = a.refused || p.Kind == RefusalPart
	a.list(p)
	return nil
}

// mayLearnFrom reports whether a later delta has anything for merge to add. Most have not.
func (c *Call) mayLearnFrom(later *Call) bool {
	return c.ID == "" && later.ID != "" || c.Name == "" && later.Name != "" || c.Namespace == "" && later.Namespace != "" ||
		later.Server || later.FreeText || later.Ambiguous || later.Retracted
}

// merge adds what a later delta says about the same call, and returns how many bytes that is.
func (c *Call) merge(later *Call) (size int) {
	size = fill(&c.ID, later.ID) + fill(&c.Name, later.Name) + fill(&c.Namespace, later.Namespace)
	c.Server = c.Server || later.Server
	c.FreeText = c.FreeText || later.FreeText
	c.Ambiguous = c.Ambiguous || later.Ambiguous
	c.Retracted = c.Retracted || later.Retracted
	return size
}

// fill sets a string that is still empty, and returns the bytes that it added. It makes a
// copy, since the value may be a small piece of a large event.
func fill(field *string, value string) int {
	if *field != "" || value == "" {
		return 0
	}
	*field = strings.Clone(value)
	return len(value)
}
