// Package feed turns the events of a stream into updates for a page.
//
// It is the one place that decides which parts, documents and words a page may see. An
// [Update] holds nothing else, so a protocol can send all of it without a check of its own.
//
// A caller gives a [Feed] each event with Take. Whenever it wants to send, it calls Collect,
// sends that update, and calls Advance. In the end it calls Judge, Finish and VerdictOf.
package feed

import (
	"cmp"
	"context"
	"errors"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/relay/internal/policy"
	"github.com/jsondrip/jsondrip/stream"
)

// A Selection says what of a response the page may see.
type Selection struct {
	Rules policy.Rules
	Tools map[string]Tool // by name

	Prose, Reasoning, RawText, ErrorText bool
	ManyDocuments                        bool
}

// A Tool says how the calls of a named tool are sent.
type Tool struct {
	Rules    policy.Rules
	IsAnswer bool // its arguments go out as a document of the answer, and not as a call
}

// AllRules returns the rules of the answer and of every tool together.
func (s *Selection) AllRules() policy.Rules {
	all := s.Rules
	for _, t := range s.Tools {
		all = all.With(t.Rules)
	}
	return all
}

// A Feed makes the updates of one generation. It is not safe for concurrent use.
type Feed struct {
	selection *Selection
	ctx       context.Context
	run       policy.Runner
	keepsView bool
	hasRules  bool
	conceals  bool // a rule keeps a value from the page for good
	hidesCall bool // the model has called a tool that the page is not told of
	jsonSeen  bool // a document or a call has begun, in any attempt

	next Update // collects what the receiver has yet to be told
	attempt
}

// An attempt is what a feed knows of one response. A new attempt forgets it all.
type attempt struct {
	recent   *part // the part of the last event
	parts    map[*stream.Part]*part
	numbered []*part         // the parts that have had a document, by their number
	answers  map[int][]*part // by choice: the parts that have a document which could be the answer

	words, thoughts wordFilter // of the first choice's prose and reasoning
	hasPiece        bool       // a document was left out, since it may be a piece of a broken object
	keptBytes       int        // about how much the view's ended documents take
}

// A part is a text or a tool call.
type part struct {
	source  *stream.Part
	number  int             // -1 until it has a document
	waiting []partial.Event // the events of a call whose name has not come
	dropped bool            // the provider took the call back
	broken  bool            // it has a malformed document, so what follows may be a piece of that
	answer  engine.Answer   // chooses among its good documents, if only one is wanted
	words   *wordFilter     // reads the words around its documents

	newest   *Document // the last document that was begun for the page; nil if that was withdrawn
	worst    *Document // the first document with the gravest fault
	rejected *Document // the first document that a rule ended
}

// documentCost is about how many bytes a document takes besides its text.
const documentCost = 1024

// New returns a feed for the generation that has this context. A receiver that must
// be able to send everything again asks it to keep a view.
func New(ctx context.Context, s *Selection, keepView bool, run policy.Runner) *Feed {
	all := s.AllRules()
	f := &Feed{selection: s, ctx: ctx, run: run, keepsView: keepView, hasRules: !all.ShowsAll(), conceals: all.Conceals()}
	f.next.Prose.trimmed = true
	f.beginAttempt()
	return f
}

func (f *Feed) beginAttempt() {
	f.attempt = attempt{words: f.newWordFilter(0), thoughts: wordFilter{guards: f.hasRules}}
}

// newWordFilter returns the filter for the prose of a choice. It reads that prose even if
// the page does not get it, to notice a broken object.
func (f *Feed) newWordFilter(choice int) wordFilter {
	return wordFilter{guards: f.hasRules, closed: choice != 0 || !f.selection.Prose}
}

// Collect returns what has happened since the last call of [Feed.Advance].
func (f *Feed) Collect() *Update {
	if f.keepsView {
		f.next.extendView()
	}
	return &f.next
}

// Advance forgets the update that [Feed.Collect] returned.
func (f *Feed) Advance() { f.next.advance() }

// Kept returns about how many bytes the feed holds that the stream no longer does.
func (f *Feed) Kept() int {
	n := len(f.words.held) + len(f.thoughts.held)
	if u := &f.next; f.keepsView {
		n += u.Prose.size() + u.Reasoning.size() + u.Raw.size() + f.keptBytes
	}
	return n
}

// Take takes in one event of [stream.Stream.Updates].
func (f *Feed) Take(event *stream.Event) {
	source := event.Part
	switch {
	case event.Kind == stream.Restarted:
		f.next.restart()
		f.beginAttempt()
	case source == nil || source.Server:
	case source.Kind == stream.ToolPart:
		f.jsonSeen = true
		f.takeCall(f.partOf(source), &event.Event)
	case event.Document != nil:
		f.jsonSeen = true
		p := f.partOf(source)
		if event.Kind != partial.DocumentGrew {
			f.thoughts.release(&f.next.Reasoning)
			p.words.noteDocument(&event.Event, &f.next.Prose)
		}
		f.takeDocument(p, &event.Event)
	case event.Kind == stream.Received:
		if f.selection.RawText && source.Kind == stream.TextPart && source.Choice == 0 {
			f.next.Raw.add(event.Text)
		}
	default:
		f.takeWords(event)
	}
}

// partOf returns what the feed knows of one of the stream's parts.
func (f *Feed) partOf(source *stream.Part) *part {
	if f.recent != nil && f.recent.source == source {
		return f.recent
	}
	if f.recent != nil { // Most answers have one part, and need no map.
		if f.parts == nil {
			f.parts = map[*stream.Part]*part{}
		}
		f.parts[f.recent.source] = f.recent
	}
	f.recent = f.parts[source]
	if f.recent == nil {
		f.recent = &part{source: source, number: -1, words: &f.words}
		if source.Choice != 0 {
			f.recent.words = new(f.newWordFilter(source.Choice))
		}
	}
	return f.recent
}

// takeWords takes in an event of the text outside documents.
func (f *Feed) takeWords(event *stream.Event) {
	choice := event.Part.Choice
	switch event.Kind {
	case partial.Reasoning:
		if f.selection.Reasoning && choice == 0 {
			f.thoughts.take(event.Text, false, &f.next.Reasoning)
		}
	case partial.Prose:
		f.thoughts.release(&f.next.Reasoning)
		f.partOf(event.Part).words.take(event.Text, event.Markup, &f.next.Prose)
	case partial.WasReasoning:
		*f.partOf(event.Part).words = f.newWordFilter(choice)
		if choice == 0 {
			f.hasPiece = false
			f.next.withdrawProse()
		}
	}
}

// takeCall passes on the events of a call, once it is known to be of a named tool.
func (f *Feed) takeCall(p *part, event *partial.Event) {
	_, named := f.selection.Tools[p.source.Name]
	switch {
	case p.dropped:
	case p.source.Retracted:
		p.dropped = true
		f.withdrawFrom(p, 0)
	case p.source.Name == "" && len(f.selection.Tools) > 0:
		p.wait(event)
	case named:
		for i := range p.waiting {
			f.takeDocument(p, &p.waiting[i])
		}
		p.waiting = nil
		f.takeDocument(p, event)
	default:
		f.hidesCall = true
	}
}

// wait keeps an event for later. Of several snapshots in a row, the last is enough.
func (p *part) wait(event *partial.Event) {
	last := len(p.waiting) - 1
	switch {
	case event.Document == nil:
	case last >= 0 && p.waiting[last].Kind == partial.DocumentGrew && event.Kind == partial.DocumentGrew:
		p.waiting[last] = *event
	default:
		p.waiting = append(p.waiting, *event)
	}
}

// takeDocument takes in an event of one of the part's documents.
func (f *Feed) takeDocument(p *part, event *partial.Event) {
	doc := event.Document
	switch event.Kind {
	case partial.Withdrawn:
		p.broken = doc.Err != nil
		f.withdrawFrom(p, doc.Index)
	case partial.Repaired:
		if d := p.newest; event.Repair.Kind == lexer.ExtraCloser && d != nil && d.unsettled == doc {
			f.conclude(p, doc, errExtraCloser)
		}
	case partial.DocumentGrew, partial.DocumentClosed, partial.DocumentFailed:
		if p.newest == nil || p.newest.Index != doc.Index {
			f.settle(p)
			f.begin(p, doc)
		}
		if d := p.newest; d != nil && d.Index == doc.Index && !d.Ended {
			f.grow(p, event)
		}
		if event.Kind != partial.DocumentGrew {
			p.noteEnd(doc)
		}
	}
}

// noteEnd takes in a document that has closed or failed, whether or not it was sent.
func (p *part) noteEnd(doc *partial.Document) {
	p.broken = p.broken || errors.Is(doc.Err, partial.ErrMalformed)
	if doc.Err == nil && p.answer != nil {
		p.answer.Add(doc)
	}
}

// begin makes a document the part's newest, unless the page is not to get it.
func (f *Feed) begin(p *part, doc *partial.Document) {
	isCall := p.source.Kind == stream.ToolPart
	onlyOne := !f.selection.ManyDocuments
	switch {
	case p.broken && (onlyOne || f.hasRules):
		return
	case !isCall && f.conceals && p.words.mayBePiece(doc):
		f.hasPiece = true
		return
	case isCall: // A call has one document, so an earlier one was a placeholder.
		p.answer = nil
		f.withdrawFrom(p, 0)
	case onlyOne && p.newest != nil && p.newest.Provisional:
		f.withdrawFrom(p, 0)
	case onlyOne && p.newest != nil:
		return
	}

	if p.number < 0 {
		p.number, f.numbered = len(f.numbered), append(f.numbered, p)
	}
	d := &Document{Place: Place{p.number, doc.Index}, Choice: p.source.Choice, ProseBefore: f.next.Prose.length()}
	rules := f.selection.Rules
	if isCall {
		t := f.selection.Tools[p.source.Name]
		rules = rules.With(t.Rules)
		if !t.IsAnswer {
			d.Call = new(p.source.Call)
		}
	}
	if !rules.ShowsAll() {
		d.filter = policy.NewFilter(rules, f.run)
	}
	p.newest = d
	if onlyOne && d.Call == nil {
		f.offerAnswer(p, doc)
	}
}

// grow brings the part's newest document up to an event.
func (f *Feed) grow(p *part, event *partial.Event) {
	d := p.newest
	shown := event.Value
	var ruleErr error
	if d.filter != nil {
		shown, ruleErr = d.filter.Extend(event.Document, event.Value)
		if d.Ended {
			return // The generation ended while a converter was running.
		}
	}
	d.Source, d.Value = event.Value, shown
	if d.Call != nil {
		*d.Call = p.source.Call // Its id may come late.
	}
	f.next.add(d)
	if event.Kind == partial.DocumentGrew && ruleErr == nil {
		return
	}
	if d.filter != nil && d.filter.Waits() && ruleErr == nil && event.Document.Err == nil {
		d.unsettled = event.Document
		return
	}
	f.conclude(p, event.Document, ruleErr)
}

// settle ends the part's newest document, if that was only waiting for the text after it.
func (f *Feed) settle(p *part) {
	d := p.newest
	if d == nil || d.unsettled == nil || d.Ended {
		return
	}
	shown, ruleErr := d.filter.Settle(d.Source)
	d.Value = shown
	f.conclude(p, d.unsettled, ruleErr)
}

// conclude ends the part's newest document with the error of a rule, or else with its own.
func (f *Feed) conclude(p *part, doc *partial.Document, ruleErr error) {
	d := p.newest
	d.unsettled = nil
	f.end(p, cmp.Or(ruleErr, doc.Err))
	if errors.Is(ruleErr, partial.ErrMalformed) {
		p.broken, p.words.closed = true, true
	}
	if ruleErr != nil && p.rejected == nil {
		p.rejected = d
	}
	if d.filter != nil {
		d.filter.Release()
		d.filter = nil
	}
	if f.keepsView && f.selection.ManyDocuments {
		f.keptBytes += documentCost + int(max(doc.End-doc.Start, 0))
	}
}

// end gives the part's newest document its verdict.
func (f *Feed) end(p *part, err error) {
	if err != nil && f.ctx.Err() != nil {
		if cause := CancelledBy(f.ctx); partial.OutcomeOf(cause) == partial.Stopped {
			err = cause
		}
	}
	d := p.newest
	d.Ended, d.Verdict = true, f.describe(err)
	d.Verdict.Path, d.Verdict.Located = pathOf(err)
	if d.filter != nil {
		d.Verdict.Path = d.filter.Rules.ShownPath(d.Source, d.Verdict.Path)
	}
	if err != nil && (p.worst == nil || d.Verdict.Outcome > p.worst.Verdict.Outcome) {
		p.worst = d
	}
	f.next.add(d)
}

// withdrawFrom takes back the part's documents from an index on.
func (f *Feed) withdrawFrom(p *part, index int) {
	from := Place{p.number, index}
	if p.number < 0 || p.newest == nil && !f.selection.ManyDocuments {
		return
	}
	if from.covers(p.worst) {
		p.worst = nil
	}
	if from.covers(p.rejected) {
		p.rejected = nil
	}
	if d := p.newest; d == nil || from.covers(d) {
		if d == nil || !d.inReserve {
			f.next.withdraw(from)
		}
		f.retractAnswer(p)
		p.newest = nil
	}
}
