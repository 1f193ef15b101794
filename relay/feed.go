package relay

import (
	"cmp"
	"context"
	"errors"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// A selection says what of a response the page may see.
type selection struct {
	rules ruleSet
	tools map[string]tool // by name

	prose, reasoning, rawText, errorText bool
	manyDocuments                        bool
}

// A tool says how the calls of a named tool are sent.
type tool struct {
	rules    ruleSet
	isAnswer bool // its arguments go out as a document of the answer, and not as a call
}

// allRules returns the rules of the answer and of every tool together.
func (s *selection) allRules() ruleSet {
	all := s.rules
	for _, t := range s.tools {
		all = all.with(t.rules)
	}
	return all
}

// A relayFeed turns the events of a stream into updates. It is the one place that decides
// what the page may see. It is not safe for concurrent use.
type relayFeed struct {
	selection *selection
	ctx       context.Context
	run       runner
	keepsView bool
	hasRules  bool
	conceals  bool // a rule conceals something, or the page is not sent one of the calls
	jsonSeen  bool // a document or a call has begun, in any attempt

	next update
	attempt
}

// An attempt is what a feed knows of one response. A new attempt forgets it all.
type attempt struct {
	recent   *part // that of the last event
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
	waiting []partial.Event // a call's, until its name comes
	dropped bool            // the provider took the call back
	broken  bool            // it has a malformed document, so what follows may be a piece of that
	answer  engine.Answer   // its good documents, if only one is wanted

	newest   *document // nil if it was withdrawn
	worst    *document // the first with the gravest fault
	rejected *document // the first that a rule ended
}

// documentCost is about how many bytes a document takes besides its text.
const documentCost = 1024

// newFeed returns a feed for the generation that has this context. A receiver that must
// be able to send everything again asks it to keep a view.
func newFeed(ctx context.Context, s *selection, keepView bool, run runner) *relayFeed {
	all := s.allRules()
	f := &relayFeed{selection: s, ctx: ctx, run: run, keepsView: keepView, hasRules: !all.showsAll(), conceals: all.conceals()}
	f.next.prose.trimmed = true
	f.beginAttempt()
	return f
}

func (f *relayFeed) beginAttempt() {
	f.attempt = attempt{words: f.newWordFilter(), thoughts: wordFilter{guards: f.hasRules}}
}

// newWordFilter returns the filter for the prose. It reads that even if the page does not
// get it, to notice a broken object.
func (f *relayFeed) newWordFilter() wordFilter {
	return wordFilter{guards: f.hasRules, closed: !f.selection.prose}
}

// collect returns what has happened since the last call of advance.
func (f *relayFeed) collect() *update {
	if f.keepsView {
		f.next.extendView()
	}
	return &f.next
}

// advance forgets the update that collect returned.
func (f *relayFeed) advance() { f.next.advance() }

// kept returns about how many bytes the feed holds that the stream no longer does.
func (f *relayFeed) kept() int {
	n := len(f.words.held) + len(f.thoughts.held)
	if u := &f.next; f.keepsView {
		n += u.prose.size() + u.reasoning.size() + u.raw.size() + f.keptBytes
	}
	return n
}

// take takes in one event of [stream.Stream.Updates].
func (f *relayFeed) take(event *stream.Event) {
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
		if event.Kind != partial.DocumentGrew && source.Choice == 0 {
			f.thoughts.release(&f.next.reasoning)
			f.words.noteDocument(&event.Event, &f.next.prose)
		}
		f.takeDocument(f.partOf(source), &event.Event)
	case source.Choice == 0:
		f.takeText(event)
	}
}

func (f *relayFeed) partOf(source *stream.Part) *part {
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
		f.recent = &part{source: source, number: -1}
	}
	return f.recent
}

func (f *relayFeed) takeText(event *stream.Event) {
	switch s := f.selection; {
	case s.rawText && event.Kind == stream.Received && event.Part.Kind == stream.TextPart:
		f.next.raw.add(event.Text)
	case s.reasoning && event.Kind == partial.Reasoning:
		f.thoughts.take(event.Text, false, &f.next.reasoning)
	case event.Kind == partial.Prose:
		f.thoughts.release(&f.next.reasoning)
		f.words.take(event.Text, event.Markup, &f.next.prose)
	case event.Kind == partial.WasReasoning:
		f.words, f.hasPiece = f.newWordFilter(), false
		f.next.withdrawProse()
	}
}

// takeCall passes on the events of a call, once it is known to be of a named tool.
func (f *relayFeed) takeCall(p *part, event *partial.Event) {
	_, named := f.selection.tools[p.source.Name]
	switch {
	case p.dropped:
	case p.source.Retracted:
		p.dropped = true
		f.withdrawFrom(p, 0)
	case p.source.Name == "" && len(f.selection.tools) > 0:
		p.wait(event)
	case named:
		for i := range p.waiting {
			f.takeDocument(p, &p.waiting[i])
		}
		p.waiting = nil
		f.takeDocument(p, event)
	default:
		f.conceals = true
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

func (f *relayFeed) takeDocument(p *part, event *partial.Event) {
	doc := event.Document
	switch event.Kind {
	case partial.Withdrawn:
		p.broken = doc.Err != nil
		f.withdrawFrom(p, doc.Index)
	case partial.DocumentGrew, partial.DocumentClosed, partial.DocumentFailed:
		if doc.Withdrawn() {
			return // The same delta took it back.
		}
		if p.newest == nil || p.newest.index != doc.Index {
			f.begin(p, doc)
		}
		if d := p.newest; d != nil && d.index == doc.Index && !d.ended {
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
func (f *relayFeed) begin(p *part, doc *partial.Document) {
	isCall := p.source.Kind == stream.ToolPart
	onlyOne := !f.selection.manyDocuments
	switch {
	case p.broken && (onlyOne || f.hasRules):
		return
	case !isCall && f.conceals && p.source.Choice == 0 && f.words.mayBePiece(doc):
		f.hasPiece = true
		return
	case isCall: // A call has one document, so an earlier one was a placeholder.
		p.answer = nil
		f.withdrawFrom(p, 0)
	case onlyOne && p.newest != nil && p.newest.provisional:
		f.withdrawFrom(p, 0)
	case onlyOne && p.newest != nil:
		return
	}

	if p.number < 0 {
		p.number, f.numbered = len(f.numbered), append(f.numbered, p)
	}
	d := &document{place: place{p.number, doc.Index}, choice: p.source.Choice, proseBefore: f.next.prose.length()}
	rules := f.selection.rules
	if isCall {
		t := f.selection.tools[p.source.Name]
		rules = rules.with(t.rules)
		if !t.isAnswer {
			d.call = new(p.source.Call)
		}
	}
	if !rules.showsAll() {
		d.filter = newFilter(rules, f.run)
	}
	p.newest = d
	if onlyOne && d.call == nil {
		f.offerAnswer(p, doc)
	}
}

// grow brings the part's newest document up to an event.
func (f *relayFeed) grow(p *part, event *partial.Event) {
	d := p.newest
	shown := event.Value
	var ruleErr error
	if d.filter != nil {
		shown, ruleErr = d.filter.extend(event.Document, event.Value)
		if d.ended {
			return // The generation ended while a converter was running.
		}
	}
	d.source, d.value = event.Value, shown
	if d.call != nil {
		*d.call = p.source.Call // Its id may come late.
	}
	f.next.add(d)
	if event.Kind == partial.DocumentGrew && ruleErr == nil {
		return
	}

	f.end(p, cmp.Or(ruleErr, event.Document.Err))
	if errors.Is(ruleErr, partial.ErrMalformed) {
		p.broken, f.words.closed = true, true
	}
	if ruleErr != nil && p.rejected == nil {
		p.rejected = d
	}
	if d.filter != nil {
		d.filter.release()
		d.filter = nil
	}
	if f.keepsView && f.selection.manyDocuments {
		f.keptBytes += documentCost + int(max(event.Document.End-event.Document.Start, 0))
	}
}

// end gives the part's newest document its verdict.
func (f *relayFeed) end(p *part, err error) {
	if err != nil && f.ctx.Err() != nil {
		if cause := cancelledBy(f.ctx); partial.OutcomeOf(cause) == partial.Stopped {
			err = cause
		}
	}
	d := p.newest
	d.ended, d.verdict = true, f.describe(err)
	d.verdict.path, d.verdict.located = pathOf(err)
	if d.filter != nil {
		d.verdict.path = d.filter.rules.shownPath(d.source, d.verdict.path)
	}
	if err != nil && (p.worst == nil || d.verdict.outcome > p.worst.verdict.outcome) {
		p.worst = d
	}
	f.next.add(d)
}

// withdrawFrom takes back the part's documents from an index on.
func (f *relayFeed) withdrawFrom(p *part, index int) {
	from := place{p.number, index}
	if p.number < 0 || p.newest == nil && !f.selection.manyDocuments {
		return
	}
	if from.covers(p.worst) {
		p.worst = nil
	}
	if from.covers(p.rejected) {
		p.rejected = nil
	}
	if d := p.newest; d == nil || from.covers(d) {
		if d == nil || !d.inStock {
			f.next.withdraw(from)
		}
		f.retractAnswer(p)
		p.newest = nil
	}
}
