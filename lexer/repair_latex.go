package lexer

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

// This file keeps LaTeX commands whole. JSON reads \frac as a form feed and "rac", and \times
// as a tab and "imes". In a string that is valid JSON, that reading stands. In any other
// string the writer was not escaping, so a whole command keeps its backslash.

// A validity says whether a string is valid JSON from its first quote to its last.
type validity uint8

const (
	unknown validity = iota
	valid
	invalid
)

// escapeOrCommand reads a two-character escape that may begin a LaTeX command.
func (l *Lexer) escapeOrCommand() bool {
	s, p := &l.str, l.peekAt(l.pos+1)
	if l.opts.LaTeX || s.reported != 0 {
		s.validity = invalid
	}
	word := p.takeWhile(isLetter)
	next := p.char()
	command := isCommand(word) && !beginsLine(l.behind(l.pos), word, &p)
	if l.mustWait(&p) || p.outOfText && s.validity == invalid {
		return l.waitInString()
	}
	if command && s.validity == unknown {
		s.validity = l.restOfValidity()
	}
	switch {
	case !command || s.validity == valid:
		return l.shortEscape()
	case s.validity == unknown:
		return l.waitInString()
	}
	if l.mayBeEscape(word, next) {
		s.keptBackslash = true // If other escapes come with it, only other LaTeX can tell them apart.
	} else {
		l.noteLaTeX(word, next)
	}
	l.keepAsText(LaTeX, 1+len(word))
	return true
}

// beginsLine reports whether a command is more likely an escape and a short word, as
// in "\ne.g.", "\nmid = 0" or "\n\tr := 1". The peek is after the word.
func beginsLine(before, word []byte, p *peek) bool {
	listed, needsOperand := lookAlike(word)
	if !listed {
		return false
	}
	if needsOperand && (strings.ContainsRune(".,:)", p.char()) || p.takeAll(" =") || p.takeAll(" :=")) {
		return true
	}
	if word[0] == 't' {
		return p.char() != '{' && !p.takeAll(" {") && (endsInEscape(before, 'n') || endsInEscape(before, 't'))
	}
	return endsInEscape(before, 'n') || endsInEscape(before, 'r') || strings.IndexByte(".:;", before[len(before)-1]) >= 0
}

func endsInEscape(text []byte, letter byte) bool { return bytes.HasSuffix(text, []byte{'\\', letter}) }

// mayBeEscape reports whether a command at the position has nothing about it that
// shows it to be LaTeX: no space before it, no brace after it, and no formula near.
func (l *Lexer) mayBeEscape(word []byte, next rune) bool {
	listed, _ := lookAlike(word)
	before := l.behind(l.pos)
	return listed && !l.opts.LaTeX && next != '{' && before[len(before)-1] != ' ' && !bytes.ContainsAny(before, "$")
}

// restOfValidity decides whether a string that has been valid JSON so far stays so to its end.
// That end can be at any distance, so the search goes on from where it last stopped. If the
// text ends first, JSON's reading stands.
func (l *Lexer) restOfValidity() validity {
	b, i := l.buf, max(l.pos, int(l.repairs.validTo-l.base))
	for size := 1; i < len(b) && size > 0; i += size {
		switch c := b[i]; {
		case c < ' ':
			return invalid
		case c == '\\':
			_, size = anyEscape(b[i:])
			if size < 0 {
				return invalid
			}
		case c == '"' && l.state == inKey:
			return valid
		case c == '"':
			p := l.peekAt(i + 1)
			verdict := l.readQuote('"', l.behind(i), &p)
			switch {
			case l.mustWait(&p):
				size = 0
			case verdict == closing || p.undecided():
				return valid
			default:
				return invalid
			}
		default:
			size = 1
		}
	}
	if l.ended {
		return valid
	}
	l.repairs.validTo = l.base + int64(i)
	return unknown
}

// noteLaTeX records what a kept backslash at the position says about its string.
// The word follows the backslash, and may be empty; next follows the word.
func (l *Lexer) noteLaTeX(word []byte, next rune) {
	s := &l.str
	switch {
	case string(word) == "begin" && next == '{' && s.environments < math.MaxUint8:
		s.environments++
	case string(word) == "end" && s.environments > 0:
		s.environments--
	}
	switch {
	case s.latex:
	case len(word) == 0 && (next == ')' || next == ']'), len(word) > 1 && next == '{':
		s.latex = true
	case len(word) == 0 && strings.ContainsRune("([{}$%&#_,;!", next), isCommand(word):
		s.latex = !inPath(l.behind(l.pos), next)
	}
}

// inPath reports whether a backslash and its word may be one step of a path, as
// \log is in C:\temp\log and in src\log\new.
func inPath(before []byte, next rune) bool {
	if endsInEscape(before, 'n') {
		return false
	}
	rest := bytes.TrimRightFunc(before, func(r rune) bool { return inWord(r) && r != '$' })
	return bytes.HasSuffix(rest, []byte(`\`)) || bytes.HasSuffix(before, []byte(":")) || len(rest) < len(before) && next == '\\'
}

// rowBreak reads two backslashes between an unescaped \begin and its \end. There
// they end a row, and both stay, unless the writer escaped them after all.
func (l *Lexer) rowBreak() bool {
	p := l.peekAt(l.pos + 2)
	doubled := p.takeAll(`\\`)
	command := !doubled && isCommand(p.takeWhile(isLetter))
	switch {
	case p.outOfText:
		return l.waitInString()
	case doubled:
		l.shortEscape()
		return l.shortEscape()
	case command:
		return l.shortEscape()
	}
	l.keepAsText(LaTeX, 2)
	return true
}

// isCommand reports whether a word is the name of a LaTeX command, or begins with a stem.
func isCommand(word []byte) bool {
	return slices.ContainsFunc(commandsLike(word), func(command string) bool {
		return command == string(word) || hasPrefix(word, command) && isStem(command)
	})
}

// mayBeCommand reports whether text, which follows a backslash, could be read as a
// LaTeX command: it begins with one, or is all the start of one.
func (l *Lexer) mayBeCommand(text []byte) bool {
	if l.opts.Strict || l.str.validity == valid {
		return false
	}
	for _, command := range commandsLike(text) {
		n := 1
		for n < len(text) && n < len(command) && text[n] == command[n] {
			n++
		}
		if n == len(text) || n == len(command) && (!isLetter(rune(text[n])) || isStem(command)) {
			return true
		}
	}
	return len(text) == 1
}

// commandsLike returns the commands that may share their first two letters with text.
func commandsLike(text []byte) []string {
	if len(text) < 2 {
		return nil
	}
	return commandGroups[groupOf[text[0]%128][text[1]%64]]
}

// startsLikeCommand is a quick test of the first two bytes, which spares nearly
// every real escape the search in mayBeCommand.
func startsLikeCommand(text []byte) bool {
	if len(text) == 1 {
		return text[0] >= 'a'
	}
	return groupOf[text[0]%128][text[1]%64] != 0 && text[1] >= 'A'
}
