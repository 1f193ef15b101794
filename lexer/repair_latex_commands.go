package lexer

import "strings"

// This file lists the LaTeX commands that the lexer knows.

// The names of LaTeX commands are grouped by their first two letters. groupOf gives the
// index of a group, or 0 for the empty one. The low six bits tell letters apart.
var commandGroups, groupOf = indexCommands()

func indexCommands() (groups [][]string, index [128][64]uint8) {
	groups = [][]string{nil}
	for command := range strings.FieldsSeq(escapeLikeCommands + otherCommands) {
		group := &index[command[0]][command[1]%64]
		if *group == 0 {
			*group, groups = uint8(len(groups)), append(groups, nil)
		}
		groups[*group] = append(groups[*group], command)
	}
	return groups, index
}

// isStem reports whether a command counts though more letters touch it, as in
// \triangleABC. Without its first letter, it is the start of no word.
func isStem(command string) bool {
	switch command {
	case "begin", "beta", "binom", "bmod", "boxed", "floor", "frac", "rceil", "rfloor", "right", "tfrac", "theta", "times", "triangle":
		return true
	}
	return false
}

// lookAlike reports whether a command is also an escape and a common word or name, as
// \nu is a line break and u. If so, it says whether the command needs something after it.
func lookAlike(command []byte) (listed, needsOperand bool) {
	switch string(command) {
	case "nu", "top":
		return true, false
	case "ne", "neg", "nexists", "nless", "nmid", "nparallel", "tag", "text", "to", "tr":
		return true, true
	}
	return false, false
}

// escapeLikeCommands begin with the letter of an escape, so one that is missing
// here loses its backslash. \ni and \tt are left out on purpose: a line or an
// indented name that begins with "i" or "t" is far more common.
const escapeLikeCommands = `
	backepsilon backprime backsim backsimeq backslash bar barwedge baselineskip bbox bcancel
	because begin begingroup beta beth between bf bfseries bibitem bibliography big bigcap
	bigcirc bigcup bigg biggl biggm biggr bigl bigm bigodot bigoplus bigotimes bigr bigskip
	bigsqcap bigsqcup bigstar bigtriangledown bigtriangleup biguplus bigvee bigwedge binom blacklozenge
	blacksquare blacktriangle blacktriangledown blacktriangleleft blacktriangleright bm bmatrix
	bmod bold boldmath boldsymbol bot bottomrule bowtie box boxdot boxed boxminus boxplus
	boxtimes bra brace brack braket breve bullet bumpeq

	fallingdotseq fbox fcolorbox flat floor flushleft flushright footnote footnotesize forall
	frac frak framebox frown

	nabla natural ncong ne nearrow neg negmedspace negthickspace negthinspace neq newcommand
	newenvironment newline newpage newtheorem nexists ngeq ngeqq ngeqslant ngtr nicefrac
	nleftarrow nLeftarrow nleftrightarrow nLeftrightarrow nleq nleqq nleqslant nless nmid
	nobreak noindent nolimits nonumber norm normalfont normalsize not notag notin nparallel
	nprec npreceq nrightarrow nRightarrow nsim nsubset nsubseteq nsubseteqq nsucc nsucceq nsupset nsupseteq
	ntriangleleft ntriangleright nu nvdash nvDash nwarrow

	raggedleft raggedright raisebox rang rangle rank rarr rbrace rbrack rceil ref relax
	renewcommand restriction rfloor rgroup rhd rho right rightarrow rightarrowtail
	rightharpoondown rightharpoonup rightleftarrows rightleftharpoons rightrightarrows
	rightsquigarrow rightthreetimes risingdotseq rlap rm rmfamily rmoustache root rparen
	rrbracket rtimes rule rvert rVert

	tableofcontents tabular tag tan tanh tau tbinom text textasciicircum textasciitilde
	textbackslash textbf textbullet textcelsius textcircled textcolor textdegree textdollar
	textemdash textendash texteuro textgreater textit textless textmd textmu textnormal
	textpercent textquotedbl textquotesingle textrm textsc textsf textsl textsterling textstyle textsubscript textsuperscript texttimes
	texttt textunderscore textup textwidth textyen tfrac therefore theta thickapprox thicksim thickspace
	thinspace tilde times tiny title to today top toprule tr triangle triangledown triangleleft
	trianglelefteq triangleq triangleright trianglerighteq ttfamily twoheadleftarrow
	twoheadrightarrow
`

// otherCommands keep their backslash in any case. They are listed because they show
// that a string is LaTeX. A word before a '{' shows that too, and need not be here.
const otherCommands = `
	alpha chi delta epsilon eta gamma iota kappa lambda mu omega phi pi psi sigma upsilon
	varepsilon varphi varrho vartheta xi zeta Delta Gamma Lambda Omega Phi Pi Psi Sigma Theta Xi

	arccos arcsin arctan arg cos cosh cot csc deg det dim exp gcd inf ker lcm lg lim ln log max
	min mod pmod sec sin sinh sup

	angle approx ast cap cdot cdots checkmark choose circ cong cup ddots degree div dots dotsb
	dotsc dotsm downarrow ell emptyset equiv exists ge geq geqslant gets gg gt hbar iff iint
	implies in infty int land langle lceil ldots le left leftarrow leftrightarrow leq leqslant
	lfloor ll lnot longrightarrow lor lt lvert mapsto mid mp odot oint oplus otimes over parallel
	partial perp pm prime prod propto setminus sim simeq square star subset subseteq sum supset
	supseteq uparrow varnothing vdots vee vert wedge Leftarrow Leftrightarrow Longrightarrow
	Rightarrow

	dfrac displaystyle end hat hline item limits mathbb mathbf mathcal mathrm overline qquad quad
	sqrt underline vec
`
