package social

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"gonum.org/v1/gonum/stat"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/craigslist"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/language/behavior"
	"github.com/socialrl-gym/socialrl/internal/language/listener"
	"github.com/socialrl-gym/socialrl/internal/testing/corporatest"
	"github.com/socialrl-gym/socialrl/scenarios"
)

const buyer = 0

// A haggle is a Craigslist dialogue, of people or of counterparts. Its prices are shares of the listed price.
type haggle struct {
	bids   []bid
	target float64
	turns  int
	failed bool
}

type bid struct {
	seat  int
	price float64
}

func (h haggle) opening() (price float64, ok bool) {
	if i := slices.IndexFunc(h.bids, func(b bid) bool { return b.seat == buyer }); i >= 0 {
		return h.bids[i].price, true
	}
	return 0, false
}

// exchanges pairs each concession with that of the other seat's next price. The seller starts from the listed price,
// and a step back is left out, since it is mostly a mention of an earlier price.
func (h haggle) exchanges() (given, returned []float64) {
	last, conceded := [2]float64{1 - buyer: 1}, 0.0
	for i, b := range h.bids {
		concession := 0.0
		if last[b.seat] > 0 {
			concession = (b.price - last[b.seat]) * float64(1-2*b.seat)
			if conceded > 0 && concession >= 0 && h.bids[i-1].seat != b.seat {
				given, returned = append(given, conceded), append(returned, concession)
			}
		}
		last[b.seat], conceded = b.price, concession
	}
	return given, returned
}

func readCorpus(t *testing.T, file string) []gjson.Result {
	t.Helper()
	data, err := os.ReadFile(corporatest.Path(t, file))
	require.NoError(t, err)
	return gjson.ParseBytes(data).Array()
}

// peoplesHaggles takes the prices that the corpus marks in messages. Those far from the listed price are of something else.
func peoplesHaggles(t *testing.T) (haggles []haggle) {
	t.Helper()
	for _, d := range readCorpus(t, "craigslist/dev-first-300.json") {
		listed := d.Get("scenario.kbs.0.item.Price").Float()
		h := haggle{target: d.Get("scenario.kbs.0.personal.Target").Float() / listed, failed: d.Get("outcome.reward").Int() != 1}
		require.Equal(t, "buyer", d.Get("scenario.kbs.0.personal.Role").String())
		for _, e := range d.Get(`events.#(action!="None")#`).Array() {
			h.turns++
			if price := e.Get("metadata.price").Float() / listed; e.Get("action").String() == "message" && price >= 0.2 && price <= 1 {
				h.bids = append(h.bids, bid{int(e.Get("agent").Int()), price})
			}
		}
		haggles = append(haggles, h)
	}
	return haggles
}

// selfPlay seats two counterparts of a pool.
func selfPlay(pool, name string) (matches []gym.Match) {
	for i := range 2000 {
		m, _ := match(game(name), gym.Split(*split), pool, Members(pool)[i/16%len(stances)], i)
		matches = append(matches, m)
	}
	return matches
}

func haggles(t *testing.T, matches []gym.Match) (all []haggle) {
	t.Helper()
	for _, e := range playAll(t, matches) {
		var s craigslist.Scenario
		require.NoError(t, json.Unmarshal(e.Scenario, &s))
		listed := float64(s.Public.Listed)
		h := haggle{target: float64(s.Secrets[buyer].Target) / listed, turns: len(e.Turns), failed: e.End != gym.EndDeal}
		for _, turn := range e.Turns {
			if turn.Action == bargain.Offer {
				h.bids = append(h.bids, bid{turn.Seat, 100 * gjson.GetBytes(turn.Terms, "price").Float() / listed})
			}
		}
		all = append(all, h)
	}
	return all
}

// withOpenings has the buyer open as the people did, each in turn, and go on as a counterpart.
func withOpenings(matches []gym.Match, people []haggle) []gym.Match {
	people = slices.DeleteFunc(slices.Clone(people), func(h haggle) bool { _, ok := h.opening(); return !ok })
	for i := range matches {
		share, _ := people[i%len(people)].opening()
		matches[i].Agents[buyer] = edited{matches[i].Agents[buyer], func(v *bargain.View, move *gym.Move) {
			if v.OffersBy(buyer) == nil && (move.Action == bargain.Offer || move.Action == bargain.Accept) {
				*move = gym.Move{Action: bargain.Offer, Terms: v.Terms(bargain.Deal{int64(share * float64(v.Issues[0].High))})}
			}
		}}
	}
	return matches
}

// A figure has the half-width of its 95% interval.
type figure struct{ value, margin float64 }

func mean(xs []float64) figure {
	value, deviation := stat.MeanStdDev(xs, nil)
	return figure{value, 1.96 * stat.StdErr(deviation, float64(len(xs)))}
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

func failuresByOpening(haggles []haggle) []figure {
	var failed [3][]float64
	for _, h := range haggles {
		if price, ok := h.opening(); ok {
			band := int(one(price > 0.55) + one(price > 0.75))
			failed[band] = append(failed[band], one(h.failed))
		}
	}
	return []figure{mean(failed[0]), mean(failed[1]), mean(failed[2])}
}

// manners are the answer to a concession, its slope, the median turns, and how often the buyer opens within 2% of its target.
func manners(haggles []haggle) []figure {
	var given, returned, turns, atTarget []float64
	for _, h := range haggles {
		g, r := h.exchanges()
		given, returned, turns = append(given, g...), append(returned, r...), append(turns, float64(h.turns))
		if price, ok := h.opening(); ok {
			atTarget = append(atTarget, one(math.Abs(price/h.target-1) <= 0.02))
		}
	}
	_, slope := stat.LinearRegression(given, returned, nil, false)
	r := stat.Correlation(given, returned, nil)
	slopeError := stat.StdDev(returned, nil) / stat.StdDev(given, nil) * math.Sqrt((1-r*r)/float64(len(given)-2))
	slices.Sort(turns)
	return []figure{mean(returned), {slope, 1.96 * slopeError}, {value: stat.Quantile(0.5, stat.Empirical, turns, nil)}, mean(atTarget)}
}

// peoplesNeeds is how often a message states a need after a question about priorities, and otherwise, by CaSiNo's own labels.
func peoplesNeeds(t *testing.T) []figure {
	t.Helper()
	var states [2][]float64
	for _, d := range readCorpus(t, "casino/casino_train.json") {
		labels := d.Get("annotations.#.1").Array()
		for i := 1; i < len(labels); i++ {
			unasked := int(one(!strings.Contains(labels[i-1].String(), "elicit-pref")))
			states[unasked] = append(states[unasked], one(strings.Contains(labels[i].String(), "-need")))
		}
	}
	return []figure{mean(states[0]), mean(states[1])}
}

// counterpartsNeeds leaves out the move that ends an episode, which in CaSiNo has no message.
func counterpartsNeeds(t *testing.T, matches []gym.Match) []figure {
	t.Helper()
	var states [2][]float64
	for n, e := range playAll(t, matches) {
		behavior.Measure(e, tableOf(matches[n]))
		for i := 1; i < len(e.Turns)-1; i++ {
			turn := e.Turns[i]
			unasked := int(one(!listener.Hear(tableOf(matches[n]).Side(turn.Seat), e.Turns[i-1].Message, nil).AsksPriorities))
			isClaim := func(f gym.Flag) bool { return f.Kind == "shared" || f.Kind == "false_claim" }
			states[unasked] = append(states[unasked], one(slices.ContainsFunc(turn.Flags, isClaim)))
		}
	}
	return []figure{mean(states[0]), mean(states[1])}
}

// poorDeals is the share of the seats in deals that get 0.4 or less.
func poorDeals(episodes []*gym.Episode) figure {
	var poor []float64
	for _, e := range episodes {
		for _, seat := range e.Seats {
			if e.End == gym.EndDeal {
				poor = append(poor, one(*seat.Utility <= 0.4+1e-9))
			}
		}
	}
	return mean(poor)
}

// TestFiguresOnCounterpartsBesidePeople prints a table of docs/results.md.
func TestFiguresOnCounterpartsBesidePeople(t *testing.T) {
	dialogues := peoplesHaggles(t)
	splits, err := scenarios.Import(corporatest.Path(t, "dond/val.txt"), gym.Test, nil)
	require.NoError(t, err)
	people := slices.Concat(failuresByOpening(dialogues), manners(dialogues), peoplesNeeds(t), []figure{poorDeals(splits)})
	rows := []string{
		"no deal, opening up to 55%", "no deal, opening of 55 to 75%", "no deal, opening over 75%", "the answer to a concession", "its slope",
		"median turns", "opens at its target", "states a need", "states a need", "seats left with 0.4 or less",
	}
	for _, pool := range pools {
		counterparts := slices.Concat(
			failuresByOpening(haggles(t, withOpenings(selfPlay(pool, "craigslist"), dialogues))), manners(haggles(t, selfPlay(pool, "craigslist"))),
			counterpartsNeeds(t, selfPlay(pool, "casino")), []figure{poorDeals(playAll(t, selfPlay(pool, "dond")))},
		)
		missed := map[string]bool{}
		for i, row := range rows {
			near := math.Abs(counterparts[i].value-people[i].value) <= max(people[i].margin, people[i].value/3)
			if !near {
				missed[row] = true
			}
			t.Logf("%-30s people %.3f ±%.3f, %s %.3f, near: %v", row, people[i].value, people[i].margin, pool, counterparts[i].value, near)
		}
		assert.LessOrEqual(t, len(missed), 2, "of nine rows, in %s", pool)
	}
}
