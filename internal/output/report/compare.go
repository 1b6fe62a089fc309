package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/stats"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

const (
	// familyAlpha is the chance that a report calls any two equal agents different, in any game.
	familyAlpha = 0.05
	// maxCompared bounds the agents that are compared two by two, since the pairs grow with its square.
	maxCompared = 50
)

// A showing is an agent's results in one unit.
type showing struct {
	unit    uint64
	results []*result
	utility float64
	field   []string // whom it met, in a round-robin
}

// showings divides results into units, in rising order.
func showings(results []*result, unitOf func(*result) uint64) (all []showing) {
	for unit, own := range groupByHash(where(results, paired), unitOf) {
		utilities := valuesOf(own, func(res *result) stats.Value { return stats.Value{X: res.utility, Weight: res.weight()} })
		all = append(all, showing{unit: unit, results: own, utility: stats.Mean(utilities).Mean})
	}
	return all
}

// agentShowings are those by which an agent is compared with another.
func agentShowings(results []*result) []showing {
	all := showings(results, byUnit)
	for i, s := range all {
		if inRoundRobin(s.results[0]) {
			all[i].field = sortedKeys(distinct(s.results, byOpponent))
		}
	}
	return all
}

// sameGame reports whether two showings of a unit were under the same rules and, but for each other,
// against the same field.
func sameGame(a, b showing) bool {
	others := func(s, rival showing) []string {
		return slices.DeleteFunc(slices.Clone(s.field), func(agent string) bool { return agent == rival.results[0].self.label })
	}
	return a.results[0].rules == b.results[0].rules && slices.Equal(others(a, b), others(b, a))
}

type difference struct {
	Comparison
	estimate stats.Estimate
}

// compare gives every paired difference between the agents, which are in order of rank.
func compare(agents []string, results map[string][]*result) []Comparison {
	agents = agents[:min(len(agents), maxCompared)]
	if len(agents) < 2 {
		return []Comparison{}
	}
	shown := make([][]showing, len(agents))
	for i, agent := range agents {
		shown[i] = agentShowings(results[agent])
	}
	var differences []difference
	for i, agent := range agents {
		for j := i + 1; j < len(agents); j++ {
			for _, d := range differencesOf(shown[i], shown[j], withEachAgentsSeeds) {
				d.Agent, d.Other = agent, agents[j]
				differences = append(differences, d)
			}
		}
	}
	return holdTogether(differences)
}

// holdTogether puts intervals on a family of differences.
//
// Bonferroni's correction gives half of familyAlpha to the differences over all games and half to those in
// single games, so that the many of the latter do not drown the few that decide the ranking.
func holdTogether(differences []difference) []Comparison {
	family := map[bool]float64{} // by whether the game is All
	for _, d := range differences {
		family[d.Game == All]++
	}
	comparisons := make([]Comparison, len(differences))
	for i, d := range differences {
		alpha := familyAlpha / float64(len(family)) / family[d.Game == All]
		c := d.Comparison
		c.Difference, c.Scenarios = d.estimate.Mean, d.estimate.Scenarios
		if low, high, ok := d.estimate.DifferenceInterval(alpha); ok {
			c.Low, c.High, c.Different = &low, &high, low > 0 || high < 0
			c.SmallestGap = new(d.estimate.SmallestGap(alpha))
		}
		if !c.Different {
			if needed, ok := d.estimate.ScenariosNeeded(alpha); ok {
				c.ScenariosNeeded = &needed
			}
		}
		comparisons[i] = c
	}
	return comparisons
}

// A seedVariance adds to a difference what comes from training, where an entrant is several checkpoints.
type seedVariance func(e stats.Estimate, ours, their []*result) stats.Estimate

func withEachAgentsSeeds(e stats.Estimate, ours, their []*result) stats.Estimate {
	return e.WithSeeds(seedMeans(ours)).WithSeeds(seedMeans(their))
}

// differencesOf gives a - b in each game that they share, if that is more than one, and then in All.
func differencesOf(a, b []showing, withSeeds seedVariance) (differences []difference) {
	type shared struct {
		values      []stats.Value
		ours, their []*result
	}
	differenceIn := func(game string, s shared, e stats.Estimate) difference {
		return difference{Comparison{Game: game, Pairs: len(s.values)}, withSeeds(e, s.ours, s.their)}
	}
	byLabel, names := map[string]*shared{}, map[string]bool{}
	for _, own := range a {
		first := own.results[0]
		for len(b) > 0 && b[0].unit < own.unit {
			b = b[1:]
		}
		if len(b) == 0 || b[0].unit != own.unit || !sameGame(own, b[0]) {
			continue
		}
		other := b[0]
		if byLabel[first.rules.label] == nil {
			byLabel[first.rules.label], names[first.rules.game] = &shared{}, true
		}
		s := byLabel[first.rules.label]
		s.values = append(s.values, stats.Value{Scenario: first.scenario, X: own.utility - other.utility})
		s.ours, s.their = append(s.ours, own.results...), append(s.their, other.results...)
	}
	var all shared
	var estimates []stats.Estimate
	for _, game := range games.Sorted(maps.Keys(byLabel)) {
		s := byLabel[game]
		mean := stats.Mean(s.values)
		estimates = append(estimates, mean)
		all = shared{append(all.values, s.values...), append(all.ours, s.ours...), append(all.their, s.their...)}
		if len(byLabel) > 1 {
			differences = append(differences, differenceIn(game, *s, mean))
		}
	}
	if len(estimates) == 0 || len(names) < len(byLabel) {
		return differences
	}
	return append(differences, differenceIn(All, all, stats.Average(estimates)))
}

// ranking judges the order of each two neighbours that have a utility.
func (r *Report) ranking() []string {
	sentences := []string{}
	ranked := slices.DeleteFunc(slices.Clone(r.Agents), func(agent string) bool { return r.row(agent, All).Utility == nil })
	for i := 1; i < min(len(ranked), maxCompared); i++ {
		sentences = append(sentences, r.judgeOrder(ranked[i-1], ranked[i]))
	}
	return sentences
}

func (r *Report) judgeOrder(a, b string) string {
	found := slices.IndexFunc(r.Comparisons, func(c Comparison) bool { return c.Agent == a && c.Other == b && c.Game == All })
	if found < 0 {
		return fmt.Sprintf("%s and %s played no game in common, so their order says nothing.", a, b)
	}
	c := r.Comparisons[found]
	figures := shownEstimate(signed, runfolder.Estimate{Mean: c.Difference, Low: c.Low, High: c.High}) + " on " + names.Count(c.Pairs, "paired game")
	unsupported := fmt.Sprintf("The data cannot rank %s above %s: %s.", a, b, figures)
	switch {
	case c.Different && c.Difference > 0:
		return fmt.Sprintf("%s is above %s: %s.", a, b, figures)
	case c.Different:
		return fmt.Sprintf("%s is listed above %s, but is below it on the games that both played: %s.", a, b, figures)
	case c.SmallestGap == nil:
		return unsupported + " There are too few scenarios for an interval."
	case max(r.row(a, All).Seeds, r.row(b, All).Seeds) > 1 && c.Difference != 0 && c.ScenariosNeeded == nil:
		return fmt.Sprintf("%s These games could show a gap of %.3f or more. A smaller one takes more training seeds.", unsupported, *c.SmallestGap)
	default:
		return fmt.Sprintf("%s These games could show a gap of %.3f or more.", unsupported, *c.SmallestGap)
	}
}
