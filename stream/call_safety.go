package stream

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/jsondrip/jsondrip/internal/display"
	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/internal/feedback"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A call is run, so it is judged more strictly than text. The method danger is the one rule, and
// it lists what is allowed: a call that meets anything else is not safe.

// CheckSafe waits for the verdict and returns nil if the part is a tool call that the
// caller may run. That takes all of these:
//   - Its arguments are one closed, valid object, with nothing that matters around it.
//     A [Call.FreeText] call needs no object.
//   - Any repair was one that changes no string and has no second reading.
//   - Its name has no white space or markup. Under [OnlyTools], it is that of a declared tool.
//   - The response ended cleanly, or a later call began. A later call is not enough
//     for free text or for empty arguments, since more of those may have been due.
//   - If its arguments are empty, no other call was cut or left in the text.
//   - Its fragments could not have belonged to another call.
//   - If [TextCalls] read it, its tool is declared and its markup has only one reading.
//   - The provider has neither run it nor taken it back.
//   - The stream has no failure, refusal or filter.
func (p *Part) CheckSafe() error {
	p.stream.enter()
	defer p.stream.leave()
	p.stream.checksCalls = true
	return p.checkSafe(p.stream.finish(forCalls))
}

// checkSafe returns why the part must not be run, given how the stream ended.
func (p *Part) checkSafe(result *Result) error {
	switch {
	case p.attempt != p.stream.attempt:
		return errReplaced
	case result.Outcome > partial.Truncated && !errors.Is(result.Err, ErrWithdrawn):
		return result.Err
	case p.Kind != ToolPart || p.Server:
		return p.unsafe("is not a call for the caller to run")
	}
	return p.danger()
}

// counts reports whether the part has a say in the verdict. A call that the provider runs or has
// taken back has none.
func (p *Part) counts() bool { return !p.Server && !p.Retracted }

// isCallersCall reports whether the part is one of the calls that the caller is offered.
func (p *Part) isCallersCall() bool { return p.Kind == ToolPart && p.Choice == 0 && p.counts() }

// safeRepairs are those that change no string and have no second reading. Any other kind
// makes a call unsafe. Where a kept backslash or a missing comma does have a second reading,
// the lexer reports a kind of its own beside it.
var safeRepairs = []lexer.RepairKind{
	lexer.TrailingComma, lexer.MissingComma, lexer.ExtraCloser, lexer.SingleQuotes, lexer.CurlyQuotes,
	lexer.BareKey, lexer.FullWidth, lexer.UnicodeSpace, lexer.PythonLiteral, lexer.LooseNumber,
	lexer.ControlCharacter, lexer.InvalidEscape, lexer.Tuple, lexer.EscapedSpace, lexer.DoubleEncoded,
	lexer.Defaulted, lexer.Coerced,
}

// slipNames gives errors plain words for the common repairs that are not safe.
var slipNames = map[lexer.RepairKind]string{
	lexer.InnerQuote:      "an unescaped quote",
	lexer.Comment:         "a comment",
	lexer.MissingQuote:    "a string with no closing quote",
	lexer.TripleQuotes:    "triple quotes",
	lexer.ForeignEscape:   "an escape that JSON does not define",
	lexer.LaTeX:           "a backslash that may begin a LaTeX command",
	lexer.MixedEscapes:    `a lone backslash beside an escape such as \r`,
	lexer.AdjacentStrings: "two strings with no comma between them",
}

// isToolName reports whether a name holds only letters, digits and the marks that join them.
// A server that misreads a model's template leaves white space or markup in the name.
func isToolName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !strings.ContainsRune("_-.:/@$#+~", r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	})
}

const argumentsInText = "has no arguments, and they may be those that the server left in the text"

// danger returns why a call must not be run, judging by the call alone and by the text
// so far. The verdict, [Part.CheckSafe] and [OnCall] all ask it.
func (p *Part) danger() error {
	args := p.arguments
	switch {
	case p.Retracted:
		return p.unsafe("was taken back by the provider")
	case args.rejected != nil:
		return args.rejected
	case p.fault() != nil && !p.FreeText:
		return p.fault()
	case p.cut != nil && !p.endsAtNextCall():
		return p.cut
	case p.textFlaw() != "":
		return p.unsafe(p.textFlaw())
	case p.Name == "":
		return p.unsafe("has no name")
	case !isToolName(p.Name):
		return p.unsafe("has white space or markup in its name")
	case p.stream.config.rulesOut(p.Name):
		return p.unsafe(feedback.UnknownTool(maps.Keys(p.stream.config.tools)))
	case p.Ambiguous:
		return p.unsafe("has a fragment that may belong to another call")
	case p.attempt.finishOf(p.choice).Class == FinishInvalid:
		return p.unsafe("does not fit its schema, says the provider")
	case p.choice.hidesCut && p.lacksArguments():
		return p.unsafe("has no arguments, and the response was cut inside another call")
	case p.stream.Choice(p.Choice).textCall() != nil && p.lacksArguments():
		return p.unsafe(argumentsInText)
	case p.FreeText:
		return nil
	}

	p.findRoot()
	docs := p.parser.Kept()
	switch {
	case len(docs) != 1:
		return p.unsafe(fmt.Sprintf("has %d documents as its arguments", len(docs)))
	case docs[0].Value.Kind() != partial.Object:
		return p.unsafe("has arguments that are not an object")
	case args.checked < len(p.Raw()):
		return p.unsafe(fmt.Sprintf(`has "%s" after its arguments`, display.Head(p.Raw()[args.checked:], 40)))
	}
	if stray := strayStart(p.Raw()[:docs[0].Start]); stray != "" {
		return p.unsafe(fmt.Sprintf(`has "%s" before its arguments`, display.Head(stray, 40)))
	}
	for _, repair := range docs[0].Repairs {
		if !slices.Contains(safeRepairs, repair.Kind) && !p.askedFor(repair.Kind) {
			slip := cmp.Or(slipNames[repair.Kind], "the slip "+repair.Kind.String())
			return p.unsafe("has " + slip + " in its arguments, so they may be misread")
		}
	}
	return nil
}

// endsAtNextCall reports whether a later call has begun and shows that this one is over.
//
// That takes arguments with a closer of their own. Some servers send the names of all calls
// first, perhaps each with {}, and some mix the fragments of several. So only the end of the
// response shows that empty arguments or free text are whole.
func (p *Part) endsAtNextCall() bool { return p.arguments.followed && p.hasOwnEnd() }

// hasOwnEnd reports whether the call's input is of a kind that shows by itself when it is whole.
func (p *Part) hasOwnEnd() bool { return !p.FreeText && !p.lacksArguments() }

// lacksArguments reports whether the model has given the call no member so far, however it
// has spelled that: as nothing, as null, or as an empty object such as { } or "{}".
func (p *Part) lacksArguments() bool {
	if mayBeNoArguments(p.Raw()) {
		return true
	}
	p.findRoot()
	root := p.arguments.root
	if root == nil {
		return false
	}
	// A schema's defaults may have filled the object. Only a member that was written has a colon.
	written := p.Raw()[root.Start:root.End]
	return root.Value.Len() == 0 || len(written) <= maxHeld && !strings.ContainsAny(written, ":：")
}

// askedFor reports whether the caller has chosen a repair, so that it is no guess.
func (p *Part) askedFor(kind lexer.RepairKind) bool {
	return kind == lexer.LaTeX && engine.SettingsOf(p.parsingOptions()).LaTeX
}

// rulesOut reports whether the caller has declared all of its tools, and none has this name.
func (c *config) rulesOut(name string) bool {
	_, declared := c.tools[name]
	return c.onlyTools && !declared
}

// unsafe returns the error of a call that must not be run. The reason completes a sentence about it.
func (p *Part) unsafe(why string) error {
	subject := fmt.Sprintf(`the call of "%s"`, display.Head(p.Name, 80))
	if p.Kind != ToolPart {
		subject = fmt.Sprintf("the %s part", p.Kind)
	}
	return unsafeError{engine.Invalid(p.snapshot(), subject+" "+why, ErrUnsafe)}
}

// An unsafeError is an invalid call whose JSON may be good, so its message speaks only of the call.
type unsafeError struct{ invalid *partial.InvalidError }

func (e unsafeError) Error() string { return display.Head(e.invalid.Problems[0].Message, 400) }
func (e unsafeError) Unwrap() error { return e.invalid }
