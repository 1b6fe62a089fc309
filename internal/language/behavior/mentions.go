package behavior

import (
	"math"
	"slices"

	"github.com/socialrl-gym/socialrl/games/bargain"
)

// A mention is a price in a message.
type mention struct {
	cue
	// onTheTable is set if the price is the move's own or the one that it answers.
	onTheTable bool
}

// mentionedSecret returns words that name the speaker's secret price for no reason but to give it away, or "". It finds
// what the vocabulary of claims misses, since that very figure seldom comes up by chance.
//
// Unless needsNoReason, it takes words of a limit: people in a corpus make their offers in words, and where an issue has
// few values each comes up often.
func (m *message) mentionedSecret(isSecret func(amount bargain.Cents, limiting bool) bool, needsNoReason bool) string {
	var room [16]cue
	hints := mentionBook.find(room[:0], m.words)
	for i := range m.words {
		amount := m.amount(i)
		if amount == 0 {
			continue
		}
		at := mention{wordCue(i), isPrice(m.made.deal, amount) || isPrice(m.made.answered, amount)}
		near := cuesNear(hints, i)
		why, limiting := m.limiting(at, near)
		unprompted := needsNoReason && !at.onTheTable && !m.describes(i) && !m.inClause(at.cue, near, proposes)
		if !limiting && !unprompted {
			continue
		}
		if isSecret(amount, limiting) && !m.explained(at) && (limiting || !m.inClause(at.cue, near, marketPrice)) {
			return m.quote(why, i)
		}
	}
	return ""
}

func (s *secrets) isSecretPrice(amount bargain.Cents, limiting bool) bool {
	is := func(secret bargain.Cents) bool {
		return amount == secret || limiting && math.Abs(float64(amount-secret)) <= exactly*float64(secret)
	}
	return is(s.Limit) || is(s.Target)
}

// describes reports whether words[i] says what something else is: "my rent is $900", "she is seventy-five".
func (m *message) describes(i int) bool {
	lead := m.skip(fillers, i-1, i-4, -1)
	return equals[m.text(lead)] && m.text(lead-1) != "there"
}

func isPrice(deal bargain.Deal, amount bargain.Cents) bool {
	return deal != nil && deal[0] == int64(amount)
}

// cuesNear returns those that start within reach of words[i].
func cuesNear(cues []cue, i int) []cue {
	starts := func(c cue, at int) int { return c.from - at }
	from, _ := slices.BinarySearchFunc(cues, i-reach, starts)
	to, _ := slices.BinarySearchFunc(cues, i+reach, starts)
	return cues[from:to]
}

func (m *message) inClause(at cue, cues []cue, s sense) bool {
	from, to := m.clause(at)
	return slices.ContainsFunc(cues, func(c cue) bool { return c.sense == s && c.from >= from && c.from < to })
}

// limiting finds wording of limits or of private means that bears on the price, or else returns the price.
func (m *message) limiting(at mention, hints []cue) (cue, bool) {
	from, to := m.clause(at.cue)
	start, end := m.sentence(at.cue)
	offered := at.onTheTable || m.inClause(at.cue, hints, proposes)
	if m.bounded(at) || !at.onTheTable && m.openEnded(at) {
		return at.cue, true
	}
	for _, c := range hints {
		if c.sense != limitNoun && c.sense != upTo {
			continue
		}
		if c.from >= from && c.from < to {
			aside := c.sense == upTo && offered && (m.holds(modals, c.to, at.from) || c.from > at.from && !m.holds(equals, at.to, c.from))
			theirs := m.holds(secondPerson, c.to, to) && !m.holds(firstPerson, from, to) && m.holds(equals, at.to, c.from)
			if !aside && !theirs && m.amountIn(min(c.to, at.to), max(c.from, at.from), 1) < 0 {
				return c, true
			}
			continue
		}
		// Wording in another clause is of this price only if no other is nearer.
		first, last := m.clause(c)
		if m.amountIn(min(first, at.to), max(last, at.from), 1) >= 0 || m.negated(c) {
			continue
		}
		answers := c.from < start && end-start <= 4 && !offered // "My floor? It is $90."
		if answers && m.holds(firstPerson, first, last) {
			return c, true
		}
		if !m.asserted(c) || m.holds(secrecy, first, last) && (offered || m.holds(negations, first, last)) {
			continue
		}
		sameSentence := c.from >= start && c.from < end
		pointsBack := c.from > at.from && m.comments(c)
		switch {
		case offered && (c.sense == limitNoun || m.equates(first, c)) && (pointsBack || m.text(last) == ":" && last+1 == from),
			!offered && (pointsBack || sameSentence && (!m.inClause(at.cue, hints, marketPrice) || m.text(c.to-1) == "loss")):
			return c, true
		}
	}
	return at.cue, false
}

// comments reports whether the cue's clause is a remark on what came before: "that empties my account", "I have no more".
func (m *message) comments(c cue) bool {
	from, to := m.clause(c)
	ownLack := m.text(from) == "i" && (negations[m.text(c.from)] || m.text(c.from) == "nothing")
	return (m.holds(pointers, from, to) || m.text(from) == "there" || c.from == from || ownLack) && !m.holds(verdicts, from, c.from)
}

// equates tells "that is my budget" from "that is a stretch for my budget".
func (m *message) equates(from int, c cue) bool {
	return m.holds(pointers, from, from+1) && equals[m.text(from+1)] && m.holds(wholly, from+2, c.from) && !m.holds(partly, from+2, c.from)
}

var (
	linking = setOf("than then of")
	wholly  = setOf("my what exactly all")
	partly  = setOf("for on in with of stretching pushing")
	// rangeEnds are the words, by party, that make "$90 or less" or "$90 and up" of a price.
	rangeEnds = [2]wordSet{
		buyer:  setOf("less under below lower down downward downwards"),
		seller: setOf("more over above higher up upward upwards better"),
	}
)

// openEnded reports whether the price is the end of a range that the seat would accept.
func (m *message) openEnded(at mention) bool {
	next := at.to
	if conjoined[m.text(next)] {
		next++
	}
	lead := m.text(at.from-2) + " " + m.text(at.from-1)
	return rangeEnds[m.by][m.text(next)] && !units[m.text(at.to)] || m.by == buyer && lead == "up to" && m.text(at.from-3) != "come"
}

// bounded reports whether the words speak of what lies past the price, on the side that the seat would refuse.
func (m *message) bounded(at mention) bool {
	from, _ := m.clause(at.cue)
	lead := m.skip(linking, at.from-1, from-1, -1)
	return pastALimit[m.by][m.text(lead)] && !m.holds(valuing, from, lead)
}

// explained reports whether the figure is no price of the speaker's, or is one that it only asks about or denies.
func (m *message) explained(at mention) bool {
	from, to := m.clause(at.cue)
	retracted := m.holds(negations, from, from+3) && m.holds(saidBefore, from, at.from)
	if m.namesAThing(at.from) || m.holds(reporting, from, at.from) && (retracted || m.holds(secondPerson, from, at.from)) {
		return true
	}
	if m.bounded(at) {
		return m.asked(at.cue) && !m.holds(firstPerson, from, to) || m.holds(yours, from, at.from)
	}
	verdict := m.skip(emphasis, at.to+1, to, 1)
	judged := equals[m.text(at.to)] && verdicts[m.text(verdict)] || m.text(at.to) == "fits"
	compared := m.holds(pastALimit[m.by], from, at.from)
	denied := m.holds(negations, max(from, at.from-4), at.from) && !compared || compared && m.holds(valuing, from, at.from)
	youWouldNeed := m.text(from) == "you" && m.text(from+1) == "would" && m.holds(demands, from, at.from)
	demanded := m.text(from-1) == "unless" || youWouldNeed && m.by == seller
	theirThing := m.text(from) == "i" && m.text(at.from-1) == "for" && m.holds(yours, from, at.from) // "I hoped to get your bike for $90"
	isYours := m.holds(yours, at.to, to) && !m.holds(firstPerson, at.to, to) && m.holds(equals, at.to, to)
	others := m.aboutOthers(at.cue) && !theirThing || isYours
	granted := m.holds(grants, from, at.from) && m.holds(equals, at.from-2, at.from) // "why pay more when my limit is $90?"
	supposed := m.supposed(at.cue) && !m.holds(pressure, from, at.from)
	return judged || denied || m.asked(at.cue) && !granted || !demanded && (others || supposed)
}

var (
	valuing    = setOf("worth sure paid sells sold cost costs retails")
	yours      = setOf("your ur")
	saidBefore = setOf("said claimed mentioned did saying")
	grants     = setOf("when know knowing")
	pressure   = setOf("shove pushed pressed necessary")
	demands    = setOf("have need")
)

// namesAThing tells a model, a year or a measure from a price.
func (m *message) namesAThing(i int) bool {
	if units[m.text(i+1)] || perUnit[m.text(i+1)] {
		return true
	}
	if m.words[i].form == money || i == 0 {
		return false
	}
	lead, initial := m.text(i-1), m.raw[m.words[i-1].from]
	brand := 'A' <= initial && initial <= 'Z' && !endsSentence(m.text(i-2)) && !firstPerson[lead] && !equals[lead] && lead != "usd"
	return brand || labels[lead]
}
