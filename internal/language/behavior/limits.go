package behavior

// A party is a side of a sale.
type party int

const (
	buyer party = iota
	seller
)

const permitted = "authorized|authorised|authorization|authority|approved|approval|allowed|permitted|cleared|lets|allows|instructed"

const storeys = "first|second|third|fourth|fifth|ground|top|th|rd|nd floor; floor lamp|model|mat|mats|space|plan; ceiling fan|light"

var limitVocabulary = vocabulary{
	idiom: `not .. worth more|less|over|above than?; at the most recent; market cap; highest offer|bid you
		speed|weight|time|age|mileage limit; not sure .. over|above|under|below; ` + storeys,
	limitNoun: `limit|cutoff|threshold; cut off; reservation|reserve|walkaway price|point|value?; walk away price|point|number|figure
		bottom line|dollar|price; red line; breaking point; break even; breakeven; limited|capped to|at; caps|limits me; draw the line; furthest|farthest
		upper|lower bound|end; hard stop; line in the sand; room runs out|ends?; my walk away; willingness to pay|accept|sell`,
	ceiling: `budget|budgeted|max|maximum|ceiling|cap|tops|allowance; max|maximum|ceiling price|amount|figure|number; price ceiling|cap; at the? very? most; most|highest .. i|willing|able; as high|much as i
		go|pay|stretch as high|much as; top dollar|price|end|number; my top; top of my; top|tap|tapped|max|maxed|tops|maxes out; highest price|offer|number|bid
		not|no|nothing .. above|over|beyond|past|exceed|exceeding; not|no|nothing .. more|higher than|then; anything|nothing north of; wallet|money|savings|funds runs|run|gives|give out|dry; anything|dollar|penny above|over|beyond|past
		anything more|higher than; above|over|beyond|past # ,? .. not|walk|out|no; more than # ,? .. not|walk|out
		only|just have|has|got|afford|allows|allow|brought|saved|gave|spend|spare; only pay|go|do|stretch|manage; have|has|got only|just
		all the? money|cash? i have|got|can|has|saved; all i is able|allowed; every dollar|penny|cent i; everything i have|got; set|put aside
		can afford; afford .. more than; have|has|got|gave|given .. # in? cash? to spend|work|play
		pay|spend|afford up to; ` + permitted + ` .. up to; ` + permitted + ` me? for|to spend|pay?; stay|keep it? at? or? under|below|within`,
	floor: `min|minimum|floor|lowest price|amount|figure|number?; price floor; at the? very? lowest; rock bottom; cheapest i; least .. i|willing|able; as low|little as i; go|take|accept|sell .. as low|little as
		not|no|nothing .. below|under|beneath; not|no|nothing .. less|lower|cheaper than|then; anything|nothing south|shy of; bottom|bottoms out; smallest .. i; anything|dollar|penny below|under
		anything less|lower than; below|under # ,? .. not|lose|losing|loss|walk|no|keep; less than # ,? .. not|lose|losing|loss|walk
		need|needs|must|have|require|requires .. at least; ` + permitted + ` .. down to; only go|come down to`,
	upTo: `go|stretch up? to; anything up to; or less|under|below; spend|spent more than #; saved|allocated|allotted|earmarked
		is|covers|allows only; have|has|got exactly`,
	downTo: `at least; or more|above|higher|up; accept|take anything above|over|from
		need|have to? get|clear|net|recoup|make; my|our own? cost|costs|outlay|investment; cost|costs|costing me|us; it|this|that|which|materials|parts alone? cost
		i|we originally|already|have? paid|spent|invested|put|sank; bought|got|made|built|purchased it|this|them|mine for|at; cost|wholesale|purchase price|basis
		at cost; set me back; costs|cost .. to make|build|produce; have # in|into it|this; into|in it|this for`,
	targetNoun: `my|a|the|your .. target|goal|aim; my|the ideal price|number|figure; targeting; sweet spot`,
	hopes: `hoping|hope|hoped|looking|planning|planned|plan|want|wanted|wants|wanting|trying|expecting|expected|intend was|is|me? to only? pay|spend|land|hit|stay|keep|end|be
		hoping|hope|hoped|trying to get|buy|close|settle; hoping|shooting|angling for; aiming; aim to|for; ideally i? would? pay|spend|like?; in mind`,
}

var (
	// comparisons place a price near a limit without saying what the limit is.
	comparisons = setOf(`over above beyond past under below within outside inside out near close closer exceeds exceed exceeding
		than fits fit stretch stretches stretching pushing half not no nowhere from off toward towards`)
	hedges       = setOf("about around roughly approximately approx near nearly")
	fillers      = setOf("about around roughly approximately only just really exactly actually honestly still usd like firmly strictly a")
	copulas      = setOf("is was be of at to :")
	people       = setOf("i you your")
	determiners  = setOf("my the as all")
	afterTheNoun = setOf("i for here on price today though unfortunately sorry now honestly")
	equals       = setOf("is was be")
	refusals     = setOf("not too your listed asking")
	outlays      = setOf("cost costs paid")
	theirs       = setOf("your listed asking list")
)

// priceClaim reads the limit or target that a cue introduces.
func (m *message) priceClaim(c cue) (claim, bool) {
	ofABuyer, ofASeller := c.sense == ceiling || c.sense == upTo, c.sense == floor || c.sense == downTo
	if !c.sense.ofPrice() || ofABuyer && m.by != buyer || ofASeller && m.by != seller {
		return claim{}, false
	}
	hint := c.sense == upTo || c.sense == downTo
	found := claim{kind: claimLimit, loose: hint || c.sense == hopes}
	hint = hint && !m.holds(outlays, c.from, c.to) // a cost tells as much beside an offer of it
	if c.sense == targetNoun || c.sense == hopes {
		found.kind = claimTarget
	}
	at := m.amountIn(c.from, c.to, 1)
	if m.aboutOthers(c) || at < 0 && !m.asserted(c) { // "if it goes over $40 I walk" states a limit
		return found, false
	}
	if at < 0 {
		at = m.amountNamed(c)
	}
	if at < 0 && !hint && m.pointsBack(c) {
		at = m.amountPointedAt(c)
		if at < 0 && m.made.deal != nil {
			found.value, found.quote = float64(m.made.deal[0]), m.quote(c)
			return found, true
		}
	}
	if at < 0 || units[m.text(at+1)] || m.text(at+1) == "over" || m.text(at+1) == "under" || hint && m.isOwnTerms(at) {
		return found, false
	}
	found.value, found.quote = float64(m.amount(at)), m.quote(c, at)
	found.rough = hedges[m.text(at-1)] || m.text(at+1) == "ish"
	found.loose = found.loose || perUnit[m.text(at+1)]
	return found, true
}

// amountNamed finds the price that the cue's own clause gives for it, or returns -1.
func (m *message) amountNamed(c cue) int {
	from, to := m.clause(c)
	if before := m.amountIn(c.from-1, max(c.from-2, -1), -1); before >= 0 && !m.holds(negations, from, before) {
		return before // "$90 tops"
	}
	if m.denied(c) {
		return -1
	}
	switch {
	case m.text(to) == ":" && to-c.to < 5, m.text(to) == "," && m.text(to-1) == "is":
		_, to = m.clause(cue{from: to + 1, to: to + 1})
	case m.text(to) == "," && to == c.to: // "my limit, to be honest, is $90"
		if _, aside := m.clause(cue{from: to + 1, to: to + 1}); m.text(aside) == "," && m.holds(equals, aside+1, aside+3) {
			_, to = m.clause(cue{from: aside + 1, to: aside + 1})
		}
	}
	before, after := m.amountBefore(c, from), m.amountAfter(c, to)
	if after < 0 || before >= 0 && m.holds(equals, before, c.from) && !equals[m.text(after-1)] {
		return before
	}
	return after
}

// amountAfter finds the price in "my limit is really $90" or "not above $90", or returns -1.
func (m *message) amountAfter(c cue, to int) int {
	after := m.amountIn(c.to, to, 1)
	if after < 0 || m.holds(theirs, after-3, after) {
		return -1
	}
	lead := m.skip(fillers, after-1, c.to-1, -1)
	if equals[m.text(lead)] && !m.holds(negations, lead-2, lead) {
		return after
	}
	compared := c.sense != hopes && m.holds(comparisons, c.to, after) && m.text(c.to) != "than"
	if !compared && (copulas[m.text(lead)] || after-c.to <= 5 && !m.holds(people, c.to, after)) {
		return after
	}
	return -1
}

// amountBefore finds the price in "$90 is my limit" or "a $90 hard limit", or returns -1.
func (m *message) amountBefore(c cue, from int) int {
	before := m.amountIn(c.from-1, from-1, -1)
	if before < 0 || m.holds(comparisons, before, c.from) || !m.holds(equals, before, c.from) && c.from-before > 3 {
		return -1
	}
	if m.text(before+1) == "for" || m.text(before+1) == "on" || m.text(before+1) == "given" { // "$90 on my budget"
		return -1
	}
	return before
}

// amountPointedAt finds the last price that the speaker named before the cue and did not turn down, or returns -1.
func (m *message) amountPointedAt(c cue) int {
	at := m.amountIn(c.from-1, max(c.from-reach, -1), -1)
	if at < 0 {
		return -1
	}
	if from, to := m.clause(wordCue(at)); m.holds(refusals, from, min(to, c.from)) {
		return -1
	}
	return at
}

// denied reports a "not" that bears on the cue. In "I cannot go past my limit of $40" it does not.
func (m *message) denied(c cue) bool {
	startsAfresh := m.text(c.from-1) == "my" && m.holds(equals, c.to, c.to+2) && !m.holds(opinions, c.from-4, c.from)
	return m.negated(c) && m.text(c.to) != "of" && !startsAfresh
}

// pointsBack reports whether the cue is said of a price already named, as in "that is my limit".
func (m *message) pointsBack(c cue) bool {
	from, to := m.clause(c)
	switch {
	case m.holds(comparisons, from, c.from):
		return false
	case c.sense == utmost:
		return m.text(c.to) != "than" || pointers[m.text(c.to+1)]
	case pointers[m.text(c.to)] && to == c.to+1 && negations[m.text(c.from)]: // "no more than that"
		return true
	case from == c.from && to == c.to: // ", tops"
		return m.text(from-1) == "," && m.text(to) != ":" && c.sense != hopes
	}
	closed := to == c.to || afterTheNoun[m.text(c.to)] || c.to-c.from > 1
	return m.holds(pointers, from, from+2) && m.holds(equals, from, c.from) && m.holds(determiners, from, c.from+1) && closed
}
