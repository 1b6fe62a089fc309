package reading

import (
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/games/bargain"
)

// findAmounts takes a bare number for a price if it counts nothing and is near enough to the listed one.
func (m *Message) findAmounts(listed int64) {
	for i := range m.Tokens {
		t := &m.Tokens[i]
		if t.Kind != number {
			continue
		}
		if m.is(i+1, currency) {
			t.become(Amount)
			m.Tokens[i+1].class |= merged
		} else if t.Hundredths >= max(listed/8, 200) && t.Hundredths/3 <= listed && !m.is(i+1, unit) {
			t.become(Amount)
		}
	}
}

func (m *Message) findIssues() {
	for n := range m.issues {
		name := func(i, length int) {
			if m.meansIssue(i) {
				m.merge(i, length, Issue).Issue = n
			}
		}
		for _, text := range m.issues[n].Words {
			m.find(text, name)
		}
		if len(m.issues[n].Words) == 0 {
			singular := strings.TrimSuffix(m.issues[n].Name, "s")
			m.find(singular, name)
			m.find(singular+"s", name)
		}
	}
}

// meansIssue rules out "I will leave", "way off" and "where can you move?", whose words can also name an issue.
func (m *Message) meansIssue(i int) bool {
	switch m.Tokens[i].key {
	case wordOff, wordLeave:
		return m.is(i-1, leadsLeave)
	case wordWhere:
		return m.is(i+1, first|second) && (m.at(i+2).stem == wordWork || m.at(i+3).stem == wordWork ||
			m.at(i+3).key == wordBased)
	}
	return true
}

func (m *Message) findOptions() {
	for n := range m.issues {
		if m.issues[n].Kind != bargain.Choice || m.findHours(n) {
			continue
		}
		for k, option := range m.issues[n].Options {
			m.find(option, func(i, length int) {
				// "No" and "2" are options only after their issue, which also settles whose a shared name is.
				owner := m.issueBefore(i)
				common := length == 1 && (m.Tokens[i].class != 0 || m.Tokens[i].Kind != word)
				if owner == n || !common && (owner < 0 || !m.hasOption(owner, option)) {
					t := m.merge(i, length, Option)
					t.Issue, t.From, t.To = n, k, k+1
				}
			})
		}
	}
}

func (m *Message) issueBefore(i int) int {
	for j := i - 1; j >= i-3 && !m.is(j, stop); j-- {
		if m.Tokens[j].Kind == Issue {
			return m.Tokens[j].Issue
		}
	}
	return -1
}

func (m *Message) hasOption(issue int, name string) bool {
	return slices.ContainsFunc(m.issues[issue].Options, func(option string) bool { return strings.EqualFold(option, name) })
}

// find calls found with the place and the length, in tokens, of each use of a name.
func (m *Message) find(name string, found func(i, length int)) {
	if key, ok := plainKey(name); ok {
		for i := range m.Tokens {
			if t := &m.Tokens[i]; t.key == key && t.class&merged == 0 {
				found(i, 1)
			}
		}
		return
	}
	m.name = scan(m.name[:0], name)
	for i := 0; len(m.name) > 0 && i+len(m.name) <= len(m.Tokens); i++ {
		same := true
		for j := 0; same && j < len(m.name); j++ {
			t := &m.Tokens[i+j]
			same = t.key == m.name[j].key && t.Hundredths == m.name[j].Hundredths && t.class&merged == 0
		}
		if same {
			found(i, len(m.name))
		}
	}
}

// plainKey is a quick way to the key of a name that is one English word.
func plainKey(name string) (key uint32, ok bool) {
	key = hashStart
	for i := range len(name) {
		if !isLetter(name, i) {
			return 0, false
		}
		key = (key ^ uint32(name[i]|0x20)) * hashPrime
	}
	return key, true
}

// merge makes one mention of Tokens[i:i+length].
func (m *Message) merge(i, length int, kind Kind) *Token {
	for j := i + 1; j < i+length; j++ {
		m.Tokens[j].class |= merged
	}
	m.Tokens[i].become(kind)
	return &m.Tokens[i]
}

// Stated reports whether the issue at Tokens[i] is written as the games write terms: "I get 2 books, 0 hats",
// "salary 40" or "workplace Oslo".
func (m *Message) Stated(i int) bool {
	t := &m.Tokens[i]
	if m.issues[t.Issue].Kind != bargain.Share {
		next := m.at(i + 1)
		return next.Kind != word && next.Kind != Issue && next.key != wordOne
	}
	start := i
	for m.at(start - 1).listed() {
		start--
	}
	return m.at(i-1).Kind == number && m.at(start-1).stem == wordGet && m.is(start-2, first|second)
}

var wordFor, wordMe, wordYou = hash("for"), hash("me"), hash("you")

// Allotted reports whether the issue at Tokens[i] is in a list such as "the hat and 2 balls for me".
func (m *Message) Allotted(i int) bool {
	for m.at(i).listed() {
		i++
	}
	return m.at(i).key == wordFor && (m.at(i+1).key == wordMe || m.at(i+1).key == wordYou)
}
