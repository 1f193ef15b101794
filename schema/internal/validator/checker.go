package validator

// The invariant of the checker is that no consumer gets a value that has failed the schema. A
// token joins the document only after the evaluator has taken it.

import (
	"bytes"
	"slices"

	"github.com/jsondrip/jsondrip/internal/engine"
	"github.com/jsondrip/jsondrip/lexer"
	"github.com/jsondrip/jsondrip/partial"
)

// A checker stands between one parser's lexer and its documents. It sends each token
// through the rewriter and the evaluator, and adds it to the document if it passes.
//
// The evaluator only says yes or no, which keeps a good document cheap. To say what is
// wrong with a bad one, the checker reads it again with an evaluator that explains.
type checker struct {
	rewriter
	reply      *evaluator // checks the unchanged tokens against the error reply; nil if there is none
	passesRuns bool       // Pass may let runs of tokens into the document as they are

	doc    engine.Draft
	depth  int   // of the open containers
	addErr error // why the document refused a token, which is always a repeated key

	// held is the tokens from a failure on. They stay out of the document while the failure
	// may still be undone, by a later member with the same key or by the error reply.
	held      []heldToken
	heldBytes int

	// reported is the error that the parser already has for this document.
	reported *partial.InvalidError
}

// A heldToken waits to join the document.
type heldToken struct {
	lexer.Token
	use engine.KeyUse // if it is a key
}

// NewChecker returns the checker for one parser.
func (s *Schema) NewChecker() engine.Checker {
	c := &checker{}
	c.schema, c.coerces, c.fillsDefaults, c.out = s, s.options.Coerce, s.options.Defaults, c.add
	return c
}

// Pass checks a run of tokens that need no rewriting, and returns how many passed. The
// token that fails goes to Check next. The evaluator has stopped by then, and ignores it.
func (c *checker) Pass(tokens []lexer.Token) int {
	e := c.evaluator
	if !c.passesRuns || c.depth == 0 || c.mayBeReply() || e.keyUse != engine.AnyField {
		return 0
	}
	for i := range tokens {
		t, depth := &tokens[i], c.depth
		if t.Kind == lexer.StringPiece && e.shortcut.inString {
			continue
		}
		switch t.Kind {
		case lexer.ObjectStart, lexer.ArrayStart:
			depth++
		case lexer.ObjectEnd, lexer.ArrayEnd:
			depth--
		case lexer.Number:
			if len(t.Text) > c.maxDigits || hasExponent(t.Text) {
				return i
			}
		case lexer.Key, lexer.StringPiece, lexer.String, lexer.Scalar, lexer.True, lexer.False, lexer.Null:
		default:
			return i
		}
		if depth == 0 {
			return i
		}
		e.feed(t)
		if e.failed() {
			return i
		}
		c.depth = depth
		if t.Kind == lexer.Key && e.keyUse != engine.AnyField {
			return i + 1 // The key is in the document when Check gets the next token, and marks it.
		}
	}
	return len(tokens)
}

// Check takes one token of a document, and returns the error that it causes, if any.
func (c *checker) Check(doc engine.Draft, t *lexer.Token) error {
	whole := false
	if t.Kind == lexer.Begin {
		c.begin(doc)
		return nil
	}
	if e := c.evaluator; e.keyUse != engine.AnyField && !e.failed() {
		doc.RestrictKey(e.keyUse) // Pass has added the key that this value belongs to.
		e.keyUse = engine.AnyField
	}
	switch t.Kind {
	case lexer.End:
		c.schema.recycle(c.evaluator)
		c.evaluator = nil
		return nil
	case lexer.ObjectStart, lexer.ArrayStart:
		c.depth++
	case lexer.ObjectEnd, lexer.ArrayEnd:
		c.depth--
		whole = c.depth == 0
	case lexer.Key:
		if doc.AllowsDuplicateKeys() && !c.evaluator.failed() {
			c.evaluator.findsAll = true // From here on, a later member may replace one that fails.
		}
	case lexer.String, lexer.Number, lexer.True, lexer.False, lexer.Null:
		whole = c.depth == 0
	}

	if c.reply != nil {
		c.reply.feed(t)
	}
	c.rewrite(t)
	if whole || c.evaluator.failed() || c.addErr != nil {
		return c.verdict(whole, t)
	}
	return nil
}

// begin resets the checker for a new document.
func (c *checker) begin(doc engine.Draft) {
	c.doc, c.maxDigits, c.coercion = doc, doc.MaxDigits(), coercion{}
	c.depth, c.addErr, c.held, c.heldBytes, c.reported = 0, nil, nil, 0, nil
	if c.evaluator != nil {
		c.schema.recycle(c.evaluator)
	}
	// The rewriter needs a frame for every value, and so does the search for all problems that
	// repeated keys start. Under dynamic references, add must see every key.
	c.passesRuns = !c.coerces && !c.fillsDefaults && !doc.AllowsDuplicateKeys() && !c.schema.root.dynamic
	c.evaluator = c.schema.newEvaluator(c.schema.root, mode{shortcuts: c.passesRuns})
	if reply := c.schema.options.Reply; reply != nil {
		if c.reply != nil {
			reply.Schema.recycle(c.reply)
		}
		c.reply = reply.Schema.newEvaluator(reply.Schema.root, mode{})
		c.reply.top().record = true
	}
}

// mayBeReply reports whether the document so far fits the error reply.
func (c *checker) mayBeReply() bool { return c.reply != nil && !c.reply.failed() }

// add checks a token, and adds it to the document or holds it back.
func (c *checker) add(t *lexer.Token) {
	c.evaluator.feed(t)
	use := engine.AnyField
	if t.Kind == lexer.Key {
		use = c.takeKeyUse(t.Text)
	}
	if c.evaluator.failed() && c.reported == nil {
		c.held = append(c.held, heldToken{lexer.Token{Kind: t.Kind, Repair: t.Repair, Offset: t.Offset, Text: bytes.Clone(t.Text)}, use})
		c.heldBytes += bytesPerToken + len(t.Text)
	} else if c.addErr == nil {
		c.addErr = c.doc.Add(t)
		c.restrictKey(use)
	}
}

// takeKeyUse returns the use of the key that the evaluator has just seen, and forgets it.
func (c *checker) takeKeyUse(key []byte) engine.KeyUse {
	use := c.evaluator.keyUse
	c.evaluator.keyUse = engine.AnyField
	if c.schema.root.dynamic {
		return max(use, c.schema.useOfKeyAnywhere(key))
	}
	return use
}

// restrictKey says which field the key that has just joined the document may fill.
func (c *checker) restrictKey(use engine.KeyUse) {
	if use != engine.AnyField && c.addErr == nil {
		c.doc.RestrictKey(use)
	}
}

// verdict returns what the parser is told after the token t. That token has either failed the
// document or closed its root, and whole says whether the root has closed.
func (c *checker) verdict(whole bool, t *lexer.Token) error {
	e := c.evaluator
	switch {
	case c.addErr != nil:
		return c.addErr
	case c.reported != nil:
		if whole {
			c.appendLaterProblems()
		}
		return nil
	case e.err != nil:
		return e.err
	case !whole && (c.mayBeReply() || e.findsAll):
		return nil
	}

	var first error
	if e.failed() && !c.mayBeReply() && !e.findsAll {
		first = c.firstProblems(t)
	}
	c.releaseHeld(t.Offset)
	switch {
	case c.addErr != nil:
		return c.addErr
	case c.mayBeReply():
		return c.schema.options.Reply.Decode(Encode(c.reply.result))
	case e.findsAll:
		return c.schema.Check(c.doc.Snapshot())
	case first == nil:
		return c.schema.finish(c.doc.Snapshot())
	case whole && c.reported != nil:
		c.appendLaterProblems()
	}
	return first
}

// firstProblems reads the document again, up to the token that failed it, and returns
// the error that says why. The parser is at the token t.
func (c *checker) firstProblems(t *lexer.Token) error {
	e := c.schema.newEvaluator(c.schema.root, mode{explains: true})
	defer c.schema.recycle(e)
	replay(c.doc.Snapshot(), e.feed)
	if key, waits := c.doc.WaitingKey(); waits {
		e.feed(&lexer.Token{Kind: lexer.Key, Text: []byte(key)})
	}
	for i := range c.held {
		e.feed(&c.held[i].Token)
	}
	if e.err != nil {
		return e.err
	}
	c.reported = &partial.InvalidError{Problems: e.problems()}
	if isString(t) { // For other tokens the parser quotes the text itself.
		c.reported.Excerpt = e.excerpt
	}
	return c.reported
}

// appendLaterProblems completes the reported error, once the bad document is whole.
func (c *checker) appendLaterProblems() {
	// If the rest of the document passes a limit, the error keeps the problems that it has.
	all, _ := c.schema.allProblems(c.doc.Snapshot(), c.schema.options, c.maxDigits)
	first := c.reported.Problems
	for _, problem := range all {
		known := slices.ContainsFunc(first, func(p partial.Problem) bool { return sameRule(p, problem) })
		if !known && len(c.reported.Problems) < maxProblems {
			c.reported.Problems = append(c.reported.Problems, problem)
		}
	}
}

// releaseHeld adds the held tokens to the document. A repeated key among them is reported at
// the given offset, because the lexer cannot quote text that is long past.
func (c *checker) releaseHeld(offset int64) {
	for i := 0; i < len(c.held) && c.addErr == nil; i++ {
		if c.held[i].Kind == lexer.Key {
			c.held[i].Offset = offset
		}
		c.addErr = c.doc.Add(&c.held[i].Token)
		c.restrictKey(c.held[i].use)
	}
	c.held, c.heldBytes = nil, 0
}
