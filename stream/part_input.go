package stream

import (
	"errors"
	"slices"
	"time"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/sources"
	"github.com/jsondrip/jsondrip/partial"
)

// This is the way from a delta's text into a part's parser. No text reaches the parser before it
// has been counted against the limits, and every parser is closed or cut exactly once, when the
// attempt is sealed.

// receive takes in the text of one delta. Its error is a limit that was passed.
func (p *Part) receive(text string, prose bool) error {
	s, c := p.stream, p.content
	last := &c.attempt.received
	last.due, last.reasoned, last.text = true, false, text
	s.bytes += int64(len(text))
	p.enqueue()
	if s.textRouter != nil {
		s.textRouter.queueDelta(p, text, prose)
	}

	// Most deltas are a few bytes for the parser, far from any limit.
	w, args := &c.weight, c.arguments
	if len(text) >= w.room || prose || text == "" || args != nil && !p.staysInArguments(text) {
		return p.receiveChecked(text, prose)
	}
	w.room -= len(text)
	w.unweighed += len(text)
	if text[len(text)-1] > ' ' {
		w.space = 0
	} else {
		p.allowSpace(text)
	}
	if s.config.keepMessages {
		c.attempt.budget.other += len(text)
	}
	if args == nil && !s.config.keep {
		c.countUnread(len(text))
	} else {
		c.attempt.budget.text += len(text)
		c.appendRaw(text)
	}
	if args != nil {
		args.fed += len(text)
	}
	_, err := c.parser.WriteString(text)
	if err != nil || s.firstValue == 0 {
		return p.afterWrite(err)
	}
	return nil
}

// receiveChecked takes in any text, and checks every limit.
func (p *Part) receiveChecked(text string, prose bool) error {
	allowed := p.allowSpace(text)
	if err := p.keep(text[:allowed]); err != nil {
		return err
	}
	var err error
	switch {
	case p.Kind == ToolPart:
		err = p.parseArguments()
		p.findRoom()
	case p.Kind != TextPart:
	case prose:
		p.startParser()
		p.parser.WriteProse(text[:allowed])
		err = p.checkMemory()
	default:
		err = p.parse(text[:allowed])
		p.findRoom()
	}
	if err == nil && allowed < len(text) {
		return &partial.LimitError{Limit: LimitSpace, Max: p.stream.config.maxSpace}
	}
	return err
}

// parse gives the parser some text, and counts the parser's memory now and then.
func (p *Part) parse(text string) error {
	if p.parser == nil {
		p.startParser()
	}
	p.cursor.exhausted = false
	for len(text) > 0 {
		piece := text[:min(len(text), weighEvery)]
		text = text[len(piece):]
		_, err := p.parser.WriteString(piece)
		if err != nil || p.stream.firstValue == 0 {
			err = p.afterWrite(err)
		}
		p.weight.unweighed += len(piece)
		if err == nil && p.weight.unweighed >= weighEvery {
			err = p.checkMemory()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// afterWrite notes the time of the first value, and returns the parser's error if that
// fails the stream. Any other error is a fault of this part alone.
func (p *Part) afterWrite(err error) error {
	if !p.counts() {
		return nil
	}
	if p.stream.firstValue == 0 {
		if root := p.parser.Snapshot(); root.Last().Kind() != 0 || root.State("") == partial.Closed {
			p.stream.firstValue = max(time.Since(p.stream.started), 1)
		}
	}
	if errors.Is(err, partial.ErrFailed) {
		return err
	}
	return nil
}

// startParser gives the part its parser, if it has none yet.
func (p *Part) startParser() {
	if p.parser != nil {
		return
	}
	c := &p.stream.config
	p.parser = engine.NewParser(p.parsingOptions()...)
	if p.Kind == ToolPart {
		p.parser.ReadArguments()
	}
	p.parser.Listen()
	if c.keep || p.Kind == ToolPart {
		p.parser.Keep()
	}
	if router := p.stream.textRouter; router != nil && router.part == p {
		p.parser.Overhear(router.queueToken)
	}
	if p.root != nil {
		p.tellRoot()
	}
}

// parsingOptions returns the options of the part's parser. The schema of the answer does not apply
// to the provider's own calls, nor to any call once a tool has options of its own.
func (p *Part) parsingOptions() []partial.Option {
	c := &p.stream.config
	switch {
	case p.Kind != ToolPart:
		return c.parsing
	case p.Server:
		return append(slices.Clip(c.parsing), partial.Validate(nil))
	case c.tools != nil:
		return slices.Concat(c.parsing, []partial.Option{partial.Validate(nil)}, c.tools[p.Name])
	}
	return c.parsing
}

// haltIfFaulty stops the reading if the part has a fault that is sure to spoil the
// verdict. A fault in the text may not spoil it, as long as tool calls may still come.
func (p *Part) haltIfFaulty() {
	a := p.attempt
	if a.sealed || a.halted != nil || p.parser == nil || !p.counts() {
		return
	}
	err := p.parser.Err()
	if err == nil || errors.Is(err, partial.ErrRefused) {
		return
	}
	mayHaveCalls := p.stream.goal != forDocuments || p.stream.config.tools != nil || p.choice.lastCall != nil
	if p.Kind != TextPart || !mayHaveCalls || p.wanted() {
		a.halted = err
	}
}

// seal ends the text of every part.
func (a *attempt) seal() {
	a.sealed = true
	for _, p := range a.parts {
		if p.Kind == TextPart || p.Kind == ToolPart {
			p.seal(a.cutBy(a.finishOf(p.choice)))
		}
		if p.Kind == ToolPart && p.counts() && !p.FreeText && p.Raw() != "" && errors.Is(p.fault(), ErrTruncated) {
			p.choice.hidesCut = true
		}
	}
}

// cutBy names what stopped a choice before the model had finished, if anything did.
func (a *attempt) cutBy(finish Finish) string {
	switch {
	case a.halted != nil && partial.OutcomeOf(a.halted) < partial.Failed:
		return "a fault in a document"
	case a.halted != nil, a.failure != nil && a.failure.Outcome == partial.Stopped:
		return "the caller"
	case a.failure != nil:
		return "a failure"
	}
	return sources.CutBy(finish.Class, a.dropped)
}

// seal ends the part's text. It is given what cut the text, or "" if the model had finished.
func (p *Part) seal(cutBy string) {
	p.enqueue()
	p.startParser()
	if p.Kind == ToolPart {
		cutBy = p.endArguments(cutBy)
	}
	switch {
	case cutBy == "" && p.Kind == TextPart && p.stream.goal != forDocuments && !p.wanted():
		_ = p.parser.CloseAsWords() // The parser keeps the error.
		return
	case cutBy == "":
		_ = p.parser.Close()
		return
	}
	p.cut = p.parser.Cut(cutBy)
	p.cut.Err = p.attempt.dropped
	if p.Kind == ToolPart && errors.Is(p.parser.Err(), partial.ErrNoJSON) {
		p.err = p.cut
	}
}
