package policy

// Text that a filter has written is never taken back, because the page may have it already.
// So a value is written only when nothing that can still arrive would forbid it: as it grows
// if its action is show, and otherwise once it has closed.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/jsonwrite"
	"github.com/jsondrip/jsondrip/partial"
)

// verbatim reads JSON that this package wrote. The stream has applied the limits.
var verbatim = []partial.Option{
	partial.Strict(), partial.AllowDuplicateKeys(), partial.MaxDepth(math.MaxInt32), partial.MaxSize(math.MaxInt32),
}

// A Runner calls a converter. It is how the owner of a filter gives the converter its
// context, and lets other work go on while it waits.
type Runner func(Converter, partial.Value) (partial.Value, error)

// A Filter applies rules to one growing document. It writes what the page may see as
// JSON, and parses that into a second document. The protocols and the log get only the
// second document, so none of them can leak the first.
type Filter struct {
	Rules  Rules
	run    Runner
	parser *partial.Parser
	writer jsonwrite.Incremental
	out    unparsed
	event  partial.Event // the last one of the model's document, whose Value is the snapshot to go on from

	conceals       bool
	doubtfulQuotes bool // a repair may have moved the end of a string

	hidJSON bool // a string that was not sent holds JSON, whose members may have slipped out of it

	// Once a value may have been moved by a brace, only the first sendable bytes of out are
	// parsed. The rest waits for Settle.
	waits    bool
	sendable int

	open    []level // the open values that are shown as they grow, outermost first
	skipped int     // how many values that are not shown as they grow are open inside the last level
	waiting scope   // the scope of the outermost of those, which is dealt with when it closes
}

// A level is an open value that is shown as it grows.
type level struct {
	scope
	elements int // how many have begun, or -1 if the value is not a list
}

// unparsed is the text that a filter has written and not yet parsed.
type unparsed struct {
	jsonwrite.Compact
	key string // how to spell the next key
}

// Key implements [jsonwrite.Layout], and writes u.key in place of the model's spelling.
func (u *unparsed) Key([]byte) { u.Compact = append(display.AppendJSON(u.Compact, u.key), ':') }

// NewFilter returns the filter for one document.
func NewFilter(rules Rules, run Runner) *Filter {
	return &Filter{Rules: rules, run: run, conceals: rules.Conceals(), parser: partial.NewParser(verbatim...)}
}

// Extend takes the next snapshot of the model's document, and returns the snapshot of
// the page's. After an error it must not be called again.
func (f *Filter) Extend(doc *partial.Document, snapshot partial.Value) (shown partial.Value, err error) {
	f.doubtfulQuotes = f.conceals && engine.HasDoubtfulQuotes(doc)
	for err == nil && engine.Advance(f.event.Value, snapshot, nil, &f.event) {
		err = f.take(&f.event)
	}
	parseErr := f.parseReady()
	return f.parser.Snapshot(), cmp.Or(parseErr, err)
}

// parseReady adds to the page's document all that has been written and need not wait.
func (f *Filter) parseReady() error {
	ready := len(f.out.Compact)
	if f.waits {
		ready = f.sendable
	}
	if ready == 0 {
		return nil
	}
	_, err := f.parser.Write(f.out.Compact[:ready])
	f.out.Compact, f.sendable = append(f.out.Compact[:0], f.out.Compact[ready:]...), 0
	return err
}

// Waits reports whether the page's document lacks values that wait for [Filter.Settle].
func (f *Filter) Waits() bool { return f.waits }

// Settle returns the page's document with the values that waited. It is for a document that
// closed without a fault, once the text after it has proved to hold no further closer.
func (f *Filter) Settle(root partial.Value) (shown partial.Value, err error) {
	if wrapper := f.Rules.findWrapper(root); wrapper.Kind() != 0 {
		return f.parser.Snapshot(), engine.Invalid(wrapper, "the answer seems to be wrapped in this member; if so, write it without the wrapper", nil)
	}
	f.waits = false
	err = f.parseReady()
	return f.parser.Snapshot(), err
}

// Release frees the filter's buffers. The snapshots that it has returned stay valid.
func (f *Filter) Release() {
	_ = f.parser.Close() // The model's document has the verdict, not this copy.
}

// take takes in one event of [partial.Value.Since].
func (f *Filter) take(event *partial.Event) error {
	v := event.Value
	opens := event.Kind == partial.ValueOpened
	closes := event.Kind == partial.ValueClosed && v.Kind() >= partial.String
	if closes && len(f.open)+f.skipped == 1 {
		if err := f.checkFit(v); err != nil {
			return err
		}
	}
	if f.skipped > 0 {
		switch {
		case opens:
			f.skipped++
		case closes && f.skipped > 1:
			f.skipped--
		case closes:
			f.skipped = 0
			return f.writeClosed(v, f.waiting)
		}
		return nil
	}

	switch {
	case event.Kind == partial.StringGrew:
		if f.doubtfulQuotes && endsKey(v.Text(), len(event.Text)) {
			return errUnclearQuote
		}
		if err := f.heed(f.open[len(f.open)-1].doubtOf(v, len(event.Text)), v); err != nil {
			return err
		}
	case closes:
		f.open = f.open[:len(f.open)-1]
	default:
		s := f.scopeOf(v)
		switch {
		case f.doubtfulQuotes && f.hidJSON:
			return errUnclearQuote
		case !opens || s.action == refuse:
			return f.writeClosed(v, s)
		case s.action != show:
			f.skipped, f.waiting = 1, s
			return nil
		}
		if err := f.heed(s.doubt, v); err != nil {
			return err
		}
		f.open, f.out.key = append(f.open, level{s, -1}), s.key
		if v.Kind() == partial.Array {
			f.open[len(f.open)-1].elements = 0
		}
	}
	f.writer.Write(&f.out, *event)
	return nil
}

// heed acts on the doubt about a value, before more of it is written.
func (f *Filter) heed(d doubt, v partial.Value) error {
	switch {
	case d == wrapped:
		return engine.Invalid(v, "this list may stand around a map; if so, write the map without it", nil)
	case d == moved && !f.waits:
		f.waits, f.sendable = true, len(f.out.Compact)
	}
	return nil
}

// errUnclearQuote ends a document in which one quote too many may have turned concealed
// members into the text of a string, or the text of a concealed string into members.
var errUnclearQuote = fmt.Errorf("%w: a repaired quote leaves it unclear which text is a string and which is a key", partial.ErrMalformed)

// endsKey reports whether the last n bytes of a text have a colon that follows a quote.
func endsKey(text string, n int) bool {
	for i := len(text) - n; i < len(text); i++ {
		if text[i] != ':' {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(text[:i], unicode.IsSpace))
		if strings.ContainsRune(`"'“”`, before) {
			return true
		}
	}
	return false
}

// scopeOf returns the scope of a value that has just begun.
func (f *Filter) scopeOf(v partial.Value) scope {
	if len(f.open) == 0 {
		return f.Rules.rootScope(v)
	}
	parent := &f.open[len(f.open)-1]
	index := parent.elements
	if index >= 0 {
		parent.elements++
	}
	return parent.enter(v, index)
}

// checkFit returns the error that decoding a closed root into the type of the rules would
// give. It leaves out the problems of values that another rule replaces or hides.
func (f *Filter) checkFit(root partial.Value) error {
	if f.Rules.only == nil {
		return nil
	}
	err := f.Rules.only.decode(root)
	if invalid, ok := errors.AsType[*partial.InvalidError](err); ok {
		invalid.Problems = slices.DeleteFunc(invalid.Problems, func(p partial.Problem) bool { return f.Rules.overrides(root, p.Path) })
		if len(invalid.Problems) == 0 {
			return nil
		}
	}
	return err
}

// writeClosed deals with a value of which nothing has been written, and which has closed
// or is refused.
func (f *Filter) writeClosed(v partial.Value, s scope) (err error) {
	written, waited := len(f.out.Compact), f.waits
	if last := len(f.open) - 1; last >= 0 && f.open[last].chooseCase(v) {
		// The members of a union were left out until now, since its tag decides on them.
		err = f.writeChildren(v.Parent(), &f.open[last].scope)
	} else {
		err = f.writeWhole(v, s)
	}

	// A held value comes whole or not at all.
	if f.waits && !waited {
		f.sendable = written
	}
	if err != nil {
		f.out.Compact = f.out.Compact[:written]
	}
	return err
}

// writeWhole writes what the page may see of a closed value.
func (f *Filter) writeWhole(v partial.Value, s scope) error {
	f.out.key = s.key
	if s.action > hold && strings.IndexAny(v.Text(), "{[") == 0 {
		f.hidJSON = true
	}
	d := s.doubtOf(v, len(v.Text()))
	if s.action >= replace && f.Rules.only == nil && mayHaveClosedEarly(v) {
		d = moved
	}
	if err := f.heed(d, v); err != nil {
		return err
	}
	switch {
	case s.omits(v):
		return nil
	case s.action == refuse:
		return engine.Invalid(v, fmt.Sprintf("this %v does not fit %v", v.Kind(), s.shape.typ), nil)
	case s.action == replace:
		return f.writeReplacement(v, s)
	case f.doubtfulQuotes && endsKey(v.Text(), len(v.Text())):
		return errUnclearQuote
	case s.shape != nil && s.shape.converts && v.Kind() < partial.Array:
		if err := engine.Fits(v, s.shape.typ); err != nil {
			return err
		}
	}
	if v.Kind() < partial.String {
		f.writer.Write(&f.out, partial.Event{Kind: partial.ValueClosed, Value: v})
		f.out.Compact = append(f.out.Compact, ' ') // A parser holds a number until it sees where that ends.
		return nil
	}
	f.writer.Write(&f.out, partial.Event{Kind: partial.ValueOpened, Value: v})
	if v.Kind() == partial.String {
		f.writer.Write(&f.out, partial.Event{Kind: partial.StringGrew, Value: v, Text: v.Text()})
	}
	s.restrict(s.shape, v) // The tag of a union may have come since the value began.
	if err := f.writeChildren(v, &s); err != nil {
		return err
	}
	f.writer.Write(&f.out, partial.Event{Kind: partial.ValueClosed, Value: v})
	return nil
}

func (f *Filter) writeChildren(v partial.Value, s *scope) error {
	for i, element := range v.Elements() {
		if err := f.writeWhole(element, s.enter(element, i)); err != nil {
			return err
		}
	}
	for _, member := range v.Members() {
		if err := f.writeWhole(member, s.enter(member, -1)); err != nil {
			return err
		}
	}
	return nil
}

func (f *Filter) writeReplacement(v partial.Value, s scope) error {
	result, err := f.run(s.convert, v)
	if err != nil {
		return err
	}
	inside := s.ofResult(result)
	if inside.omits(result) {
		return nil
	}
	f.writer.Introduce(&f.out, v)
	inner := Filter{out: f.out} // The result is a root, so it needs a writer of its own.
	err = inner.writeWhole(result, inside)
	f.out = inner.out
	return err
}
