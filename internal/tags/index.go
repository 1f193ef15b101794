package tags

// This file spares most patterns the matcher, by a look at the first few bytes of a text. It
// changes no result: a pattern that it leaves out could neither match nor be undecided.

// An entry is one pattern of the table.
type entry struct {
	words, pattern string // as in a strippedHeader
	role           Role
	family         *Family

	// These are to the pattern what a lead is to a text.
	form     form
	prefixed bool // a * follows the form's marks
	first    byte // the byte after all of those
}

func newEntry(words, pattern string, role Role, family *Family) *entry {
	form, at := formOf(pattern)
	prefixed := pattern[at] == '*'
	if prefixed {
		at++
	}
	return &entry{words, pattern, role, family, form, prefixed, pattern[at]}
}

// An index holds patterns by how a text that matches them begins. Each list is in the table's order.
type index struct {
	byFirstByte [256][]*entry
	angled      [forms][256][]*entry // those that begin with <, as most do, by a lead's form and first byte
}

// add lists an entry after those that the index has.
func (x *index) add(e *entry) {
	x.byFirstByte[e.pattern[0]] = append(x.byFirstByte[e.pattern[0]], e)
	if e.pattern[0] != '<' {
		return
	}
	lists := &x.angled[e.form]
	for first := range lists {
		if (lead{known: true, form: e.form, first: byte(first)}).mayMatch(e) {
			lists[first] = append(lists[first], e)
		}
	}
}

// candidates returns the entries that are worth a look, for a text with this first byte and lead.
func (x *index) candidates(firstByte byte, l lead) []*entry {
	if firstByte == '<' && l.known {
		return x.angled[l.form][l.first]
	}
	return x.byFirstByte[firstByte]
}

// A form says which marks follow the first byte of a text or a pattern.
type form uint8

const (
	slashed form = 1 << iota
	barred
	forms = 1 << iota // how many there are
)

// formOf returns the form of a text, and the offset that follows its marks.
func formOf[T Text](text T) (f form, end int) {
	end = 1
	if end < len(text) && text[end] == '/' {
		f, end = slashed, end+1
	}
	for end < min(len(text), MaxSize) {
		switch {
		case text[end] == '|':
			end++
		case end+len(wideBar) <= len(text) && string(text[end:end+len(wideBar)]) == wideBar:
			end += len(wideBar)
		default:
			return f, end
		}
		f |= barred
	}
	return f, end
}

const wideBar = "｜"

// A lead is what follows the first byte of a text.
type lead struct {
	known   bool // enough of the text has come
	form    form
	first   byte // the byte after the form's marks
	unfixed byte // the byte after a prefix such as "seed:", or else first; 0 if a prefix may be arriving
}

func leadOf[T Text](text T) lead {
	form, at := formOf(text)
	if at >= min(len(text), MaxSize) || text[at] == wideBar[0] {
		return lead{}
	}
	l := lead{known: true, form: form, first: text[at], unfixed: text[at]}
	if form&barred != 0 {
		return l
	}
	end := at
	for end < min(len(text), MaxSize) && inName(text[end]) {
		end++
	}
	switch {
	case end == len(text) || text[end] == ':' && end+1 == len(text):
		l.unfixed = 0
	case text[end] == ':' && end > at:
		l.unfixed = text[end+1]
	}
	return l
}

// mayMatch reports whether an entry may match a text with this lead, if their first bytes agree.
func (l lead) mayMatch(e *entry) bool {
	switch {
	case !l.known:
		return true
	case l.form != e.form:
		return false
	case e.prefixed:
		return l.unfixed == 0 || standsFor(e.first, l.unfixed)
	}
	return standsFor(e.first, l.first) || e.first == '%' || e.first == "…"[0]
}
