package report

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/stats"
)

// maxOpponentPairs bounds the comparisons between opponents, which in a round-robin grow with the cube of its size.
const maxOpponentPairs = 5000

// startOf hashes all that decides a seat's episode but its opponent. Only a run's settings tell an episode's seeds.
func startOf(e *gym.Episode, seat int, in *run, scenario uint64) uint64 {
	if len(in.Games) == 0 || len(e.Seats) != 2 {
		return 0
	}
	start, _, rollout := in.Place(e.Index)
	return draw.Seed(scenario, e.Run.RulesVersion, e.Run.RulesHash, e.Seats[seat].Agent, seat, e.Opener, e.MaxTurns,
		e.Run.Seed, string(in.Split), start, rollout)
}

// compareOpponents gives, for each agent, the paired difference between each two opponents that it met on the same games.
func (r *Report) compareOpponents(results map[string][]*result) {
	var differences []difference
	var firsts []string
	room := maxOpponentPairs
	for _, agent := range r.Agents {
		against := groupBy(onSharedStarts(results[agent]), byOpponent)
		opponents := sortedKeys(against)
		if room -= len(opponents) * (len(opponents) - 1) / 2; room < 0 {
			r.warn("There are too many pairs of opponents to compare them for %s and the agents below it: choose fewer with --agents.", agent)
			break
		}
		shown := make([][]showing, len(opponents))
		for i, opponent := range opponents {
			shown[i] = showings(against[opponent], byStart)
		}
		for i, opponent := range opponents {
			for j := i + 1; j < len(opponents); j++ {
				for _, d := range differencesOf(shown[i], shown[j], withOneAgentsSeeds) {
					d.Agent, d.Other = agent, opponents[j]
					differences, firsts = append(differences, d), append(firsts, opponent)
				}
			}
		}
	}
	for i, c := range holdTogether(differences) {
		r.OpponentComparisons = append(r.OpponentComparisons, OpponentComparison{firsts[i], c})
	}
}

func byStart(res *result) uint64 { return res.start }

// onSharedStarts keeps the results of the games that were played against more than one opponent.
func onSharedStarts(results []*result) (shared []*result) {
	for start, played := range groupByHash(where(results, paired), byStart) {
		if start != 0 && len(played) > 1 && len(distinct(played, byOpponent)) > 1 {
			shared = append(shared, played...)
		}
	}
	return shared
}

// withOneAgentsSeeds is for two sides on which the same checkpoints played, so that what varies is each one's own
// difference. In a round-robin the opponents can be several checkpoints too.
func withOneAgentsSeeds(e stats.Estimate, ours, their []*result) stats.Estimate {
	if first, second := seedMeans(ours), seedMeans(their); len(first) == len(second) {
		e = e.WithSeeds(floats.SubTo(first, first, second))
	} else {
		e = e.WithSeeds(first).WithSeeds(second)
	}
	for _, side := range [][]*result{ours, their} {
		if side[0].opponent.seeds < 2 {
			continue
		}
		var means []float64
		for _, played := range inOrder(groupBy(side, func(res *result) string { return res.opponent.agent })) {
			means = append(means, estimate(played, utilityOf).Mean)
		}
		e = e.WithSeeds(means)
	}
	return e
}

// opponentTables follows the breakdown by opponent with the differences, or says why there are none.
func (r *Report) opponentTables(breakdown Table) []Table {
	if len(r.OpponentComparisons) == 0 {
		if rows := r.Breakdowns["opponent"]; len(rows) > len(r.Standings) { // some agent met several
			breakdown.Note = "No two opponents are compared here, and a gap between rows may come from the games that each got. " +
				"For paired differences, play with --each-opponent."
		}
		return []Table{breakdown}
	}
	t := Table{
		Key: "opponent-differences", Title: "Paired differences between opponents", Labels: 4,
		Note: fmt.Sprintf("The agent's utility against the first opponent minus that against the second, on the games in which it met both: "+
			"the same scenario, role, opener and seeds. Intervals hold together at 95%% over all %s (Bonferroni). "+
			"A single game is listed only where its difference is significant.", names.Count(len(r.OpponentComparisons), "comparison")),
		Header: []string{"agent", "against", "minus", "game", "difference", "interval", "pairs", "significant", "could show"},
	}
	comparisons := make([]Comparison, len(r.OpponentComparisons))
	for i, c := range r.OpponentComparisons {
		comparisons[i] = c.Comparison
	}
	t.addDifferences(comparisons, func(i int) []string { return []string{comparisons[i].Agent, r.OpponentComparisons[i].Opponent} })
	return []Table{breakdown, t}
}
