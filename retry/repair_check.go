package retry

// A repair is used only if every value that had no problem is still there, unchanged and at
// the same path, and nothing is added where no problem was. A malformed answer has no values
// to compare after its fault, so it is first patched until it reads. The patched text serves
// only for this comparison: no value of it reaches the caller.

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/feedback"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
	"github.com/jsondrip/jsondrip/stream"
)

// An original is a bad answer, as its repair is compared with it.
type original struct {
	reader reader
	text   string
	docs   []*partial.Document

	// problems counts, for each path, the documents that have a problem there. An error does
	// not name its document, but a repair that spends its count on a good one leaves a bad
	// one unmended, and the stream rejects that.
	problems map[string]int
}

// newOriginal returns nil if no repair of the text could be shown to keep its good values.
func newOriginal(r reader, text string, result *stream.Result) *original {
	var faults []error
	for _, p := range result.Parts {
		faults = append(faults, p.Faults()...)
	}
	if len(faults) == 0 {
		return nil // The objection is to the response, not to any value in it.
	}
	o := &original{reader: r, text: text, problems: map[string]int{}}
	for _, fault := range faults {
		if errors.Is(fault, partial.ErrExtraDocument) {
			return nil // Only the caller's model knows which document it meant.
		}
		if invalid, ok := errors.AsType[*partial.InvalidError](fault); ok {
			paths := map[string]bool{}
			for _, problem := range invalid.Problems {
				paths[problem.Path] = true
			}
			for path := range paths {
				o.problems[path]++
			}
		}
	}
	got := r.read(text)
	if result.Outcome == partial.Malformed {
		got = readPatched(r, text)
	}
	if got.malformed || len(got.docs) == 0 {
		return nil
	}
	o.docs = got.docs
	return o
}

// unreadable is the string that stands for a word which is no JSON value.
const unreadable = "\uFDD0" // Unicode reserves this noncharacter for a program's own use.

// readPatched reads a text once each syntax error is patched. The reading has no documents
// if an error cannot be.
func readPatched(r reader, text string) reading {
	got := r.read(text)
	for range feedback.MaxProblems {
		if got.syntax == nil || got.syntax.Kind == lexer.RepeatedKey {
			break
		}
		// Of the patches for one error, the best leaves the least text unread.
		at := min(int(got.syntax.Offset), len(text))
		best, least := "", len(text)-at
		for _, patched := range patchesAt(text, at) {
			switch next := r.read(patched); {
			case readsWhole(r, patched, next):
				return next
			case next.syntax != nil && len(patched)-int(next.syntax.Offset) < least:
				best, least = patched, len(patched)-int(next.syntax.Offset)
			}
		}
		text, got = best, r.read(best)
	}
	return reading{}
}

// readsWhole reports whether all the JSON in a text is in good documents. A closer outside
// them shows that a patch has ended one early, or has turned it into prose.
func readsWhole(r reader, text string, got reading) bool {
	for _, doc := range slices.Backward(got.docs) {
		text = text[:doc.Start] + text[doc.End:]
	}
	return !got.malformed && !got.open && !strings.ContainsAny(r.afterReasoning(text), "]}")
}

// patchesAt returns the text with each small change that may cure a syntax error at an offset:
// a bare word becomes the unreadable string, or one mark is added, dropped or exchanged.
func patchesAt(text string, at int) (patched []string) {
	const marks, wordEnds = ":,]}", "{}[],:\"\n"
	start := strings.LastIndexAny(text[:at], wordEnds) + 1
	end := at + strings.IndexAny(text[at:]+"\n", wordEnds)
	// An ellipsis or a comment stands for data that the text lacks, and no repair can know it.
	if word := text[start:end]; trimEnd(word) != "" && !standsForData.MatchString(word) {
		patched = append(patched, text[:start]+`"`+unreadable+`"`+text[end:])
	}
	isMark := at < len(text) && strings.Contains(marks, text[at:at+1])
	if isMark {
		patched = append(patched, text[:at]+text[at+1:])
	}
	for mark := range strings.SplitSeq(marks, "") {
		patched = append(patched, text[:at]+mark+text[at:])
		if isMark {
			patched = append(patched, text[:at]+mark+text[at+1:])
		}
	}
	return patched
}

// standsForData matches an ellipsis or the start of a comment.
var standsForData = regexp.MustCompile(`\.\.\.|…|//|/\*|^\s*#`)

// checkRepair returns an error unless a repair keeps every value that had no problem.
func (o *original) checkRepair(text string) error {
	repaired := o.reader.read(text)
	if repaired.malformed || repaired.open || len(repaired.docs) != len(o.docs) {
		return fmt.Errorf("%w: it does not hold the answer's %d JSON documents", errBadRepair, len(o.docs))
	}
	c := comparison{problems: maps.Clone(o.problems)}
	for i, doc := range o.docs {
		if !c.keeps(doc.Value, repaired.docs[i].Value) {
			return fmt.Errorf(`%w: it changes "%s", which had no problem`, errBadRepair, display.Head(c.path, 80))
		}
	}
	return nil
}

var errBadRepair = fmt.Errorf("%w: the cheaper model's repair was refused", partial.ErrInvalid)

// A comparison walks an original and its repair together.
type comparison struct {
	problems map[string]int // the problems that no change has used yet
	path     string         // the last path that differed
}

// keeps reports whether after is an allowed repair of before. An absent after means that the
// repair dropped the value.
func (c *comparison) keeps(before, after partial.Value) bool {
	switch {
	case isContainer(before) && after.Kind() == before.Kind():
		return c.keepsChildren(before, after)
	case isContainer(before):
		// A container of the wrong kind may change its shape, but not what it holds.
		return c.hadProblem(before) && slices.EqualFunc(scalarsOf(before), scalarsOf(after), engine.EqualByValue)
	case before.Text() == unreadable:
		c.path = before.Path()
		return after.Kind() != 0 && after.Text() != unreadable
	}
	return engine.EqualByValue(before, after) || c.hadProblem(before)
}

// keepsChildren compares two containers of one kind. A problem with the container itself,
// such as too few elements, allows additions. It allows no change to what was there.
func (c *comparison) keepsChildren(before, after partial.Value) bool {
	var added []partial.Value
	for key, member := range after.Members() {
		if before.Member(key).Kind() == 0 {
			added = append(added, member)
		}
	}
	for key, member := range before.Members() {
		kept := after.Member(key)
		isCopy := func(v partial.Value) bool { return engine.EqualByValue(v, member) }
		renamed := kept.Kind() == 0 && slices.ContainsFunc(added, isCopy) && c.hadProblem(member)
		if !renamed && !c.keeps(member, kept) {
			return false
		}
	}
	for i, element := range before.Elements() {
		if !c.keeps(element, after.Index(i)) {
			return false
		}
	}
	for i, element := range after.Elements() {
		if i >= before.Len() {
			added = append(added, element)
		}
	}
	return !slices.ContainsFunc(added, func(v partial.Value) bool { return !c.hadProblem(v) }) || c.hadProblem(before)
}

// hadProblem reports whether a problem at a value's path is left to excuse a change, and uses it.
func (c *comparison) hadProblem(v partial.Value) bool {
	c.path = v.Path()
	c.problems[c.path]--
	return c.problems[c.path] >= 0
}

func isContainer(v partial.Value) bool {
	return v.Kind() == partial.Object || v.Kind() == partial.Array
}

// scalarsOf returns the strings, numbers and literals in a value, in the order of the text.
func scalarsOf(v partial.Value) (scalars []partial.Value) {
	if v.Kind() != 0 && !isContainer(v) {
		return []partial.Value{v}
	}
	for _, member := range v.Members() {
		scalars = append(scalars, scalarsOf(member)...)
	}
	for _, element := range v.Elements() {
		scalars = append(scalars, scalarsOf(element)...)
	}
	return scalars
}
