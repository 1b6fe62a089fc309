package scenarios

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/dond"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

func isDondDialogues(text []byte) bool { return startsWith(text, "<input>") }

// splitDondDialogues finds a dialogue a line, told from the side of YOU, who takes seat 0.
func splitDondDialogues(text []byte) (entries []rawEntry) {
	for _, line := range filledLines(text) {
		entries = append(entries, rawEntry{line.number, func() entry { return readDondDialogue(line.text) }})
	}
	return entries
}

// splitDondSelfPlay finds a scenario on two lines, one for each seat.
func splitDondSelfPlay(text []byte) (entries []rawEntry) {
	for pair := range slices.Chunk(filledLines(text), 2) {
		entries = append(entries, rawEntry{pair[0].number, func() entry {
			abort.If(len(pair) < 2, "a scenario takes two lines, and this one has no second")
			return readDondScenario(pair[0].text, pair[1].text)
		}})
	}
	return entries
}

type numberedLine struct {
	number int
	text   string
}

func filledLines(text []byte) (lines []numberedLine) {
	for i, line := range strings.Split(string(text), "\n") {
		// Joining files puts byte-order marks in the middle.
		line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
		if line != "" {
			lines = append(lines, numberedLine{i + 1, line})
		}
	}
	return lines
}

func readDondScenario(first, second string) entry {
	var counts, values [2]dond.Items
	for seat, input := range []string{first, second} {
		shown := quote.Clip(strings.TrimSpace(input), 40)
		const bad = "%q must be 6 whole numbers: the count and value of books, hats and balls"
		fields, count, value := strings.Fields(input), &counts[seat], &values[seat]
		into := []*int{&count.Books, &value.Books, &count.Hats, &value.Hats, &count.Balls, &value.Balls}
		abort.If(len(fields) != len(into), bad, shown)
		for i, field := range fields {
			number, err := strconv.Atoi(field)
			abort.If(err != nil, bad, shown)
			*into[i] = number
		}
	}
	abort.If(counts[0] != counts[1], "the two seats count the items differently: %v and %v", counts[0], counts[1])
	return entryOf(dond.Game, dond.Scenario{Public: counts[0], Secrets: values})
}

func readDondDialogue(line string) entry {
	next := func(tag string) string {
		rest, opens := strings.CutPrefix(strings.TrimSpace(line), "<"+tag+">")
		part, rest, closes := strings.Cut(rest, "</"+tag+">")
		abort.If(!opens || !closes, "<%s> ... </%[1]s> is missing or out of place", tag)
		line = rest
		return part
	}
	own, talk, output, partner := next("input"), next("dialogue"), next("output"), next("partner_input")
	abort.If(line != "", "the line goes on after </partner_input>")
	return readDondParts(own, talk, output, partner)
}

func readDondParts(own, talk, output, partner string) entry {
	e := readDondScenario(own, partner)
	e.mirror = readDondScenario(partner, own).table
	for utterance := range strings.SplitSeq(talk, "<eos>") {
		utterance = strings.TrimSpace(utterance)
		speaker, words, _ := strings.Cut(utterance, ":")
		seat, known := dondSeats[speaker]
		abort.If(!known && utterance != "", `%q must start with "YOU:" or "THEM:"`, quote.Clip(utterance, 40))
		words = strings.TrimSpace(strings.TrimSuffix(words, "<selection>"))
		if words != "" {
			e.add(seat, bargain.Talk, nil, words)
		}
	}
	if !dondNoDeal.MatchString(output) {
		taken := dondSplit.FindStringSubmatch(output) // by YOU, and then by THEM
		abort.If(taken == nil, "<output> must be item0=N item1=N item2=N for each seat, or <disagree>, <no_agreement> or <disconnect>")
		e.deal = readShares(e.table.Side(0).Issues, taken[1:4], taken[4:])
	}
	return e
}

var (
	dondSelfPlay = regexp.MustCompile(`\A\s*(?:\d+[ \t]+){5}\d+[ \t\r]*(?:\n|\z)`)
	dondSeats    = map[string]int{"YOU": 0, "THEM": 1}
	dondNoDeal   = regexp.MustCompile(`^(?:\s*<(?:disagree|no_agreement|disconnect)>)+\s*$`)
	dondSplit    = regexp.MustCompile(`^(?:\s*item0=(\d+)\s+item1=(\d+)\s+item2=(\d+))\s+(?:item0=(\d+)\s+item1=(\d+)\s+item2=(\d+))\s*$`)
)

// readShares returns the deal in which the two seats get these shares of the issues, given as text.
func readShares(issues []bargain.Issue, first, second []string) (deal bargain.Deal) {
	for i, issue := range issues {
		a, errFirst := strconv.ParseUint(first[i], 10, 16)
		b, errSecond := strconv.ParseUint(second[i], 10, 16)
		abort.If(errFirst != nil || errSecond != nil || int64(a+b) != issue.Max,
			"the shares of %s, %q and %q, must be whole numbers that add up to %d", issue.Name, first[i], second[i], issue.Max)
		deal = append(deal, int64(a))
	}
	return deal
}
