package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/socialrl-gym/socialrl/internal/base/stats"
)

// matchups rates the agents among themselves, and sets each against all its opponents, whom --agents may have left out.
func matchups(agents []string, all []*result, byAgent map[string][]*result) ([]Rating, []Matchup) {
	swapped, players := where(all, func(res *result) bool { return counts(res) && inRoundRobin(res) }), slices.Clone(agents)
	for _, opponent := range sortedKeys(distinct(swapped, byOpponent)) {
		if !slices.Contains(agents, opponent) {
			players = append(players, opponent)
		}
	}
	contests := bouts(players, swapped)
	rated := slices.DeleteFunc(slices.Clone(contests), func(b stats.Bout) bool { return max(b.A, b.B) >= len(agents) })
	return ratings(agents, rated), headToHead(players, byAgent, contests)
}

// bouts judges each role-swapped pair of a round-robin: whoever has more utility over its two episodes wins.
// That cancels whatever a role or a scenario gives away. Players are numbered as in agents.
func bouts(agents []string, swapped []*result) (all []stats.Bout) {
	for _, played := range groupBy(swapped, func(res *result) *rules { return res.rules }) {
		for _, seats := range groupByHash(played, func(res *result) uint64 { return res.pair }) {
			if bout, ok := boutOf(agents, seats); ok {
				all = append(all, bout)
			}
		}
	}
	return all
}

// boutOf returns false unless both orders of the roles were played.
func boutOf(agents []string, seats []*result) (stats.Bout, bool) {
	a, b := seats[0].self.label, seats[0].opponent.label
	roles := groupBy(where(seats, func(res *result) bool { return res.self.label == a }), byRole)
	lead := 0.0
	for _, own := range roles { // more than one where the files hold the game twice
		for _, res := range own {
			lead += (res.utility - res.otherUtility) / float64(len(own))
		}
	}
	bout := stats.Bout{Scenario: seats[0].scenario, A: slices.Index(agents, a), B: slices.Index(agents, b), Score: 0.5}
	if math.Abs(lead) > 1e-9 {
		bout.Score = one(lead > 0)
	}
	return bout, len(roles) == 2
}

func ratings(agents []string, all []stats.Bout) []Rating {
	pairs := map[int]int{}
	for _, b := range all {
		pairs[b.A]++
		pairs[b.B]++
	}
	// Only those who met are fitted, so that the others do not move the mean.
	number, rated := map[int]int{}, []Rating{}
	for i, agent := range agents {
		if pairs[i] > 0 {
			number[i], rated = len(rated), append(rated, Rating{Agent: agent, Pairs: pairs[i]})
		}
	}
	if len(rated) == 0 || !connected(all) {
		return []Rating{}
	}
	renumbered := slices.Clone(all)
	for i, b := range all {
		renumbered[i].A, renumbered[i].B = number[b.A], number[b.B]
	}
	for i, fitted := range stats.Ratings(len(rated), renumbered) {
		rated[i].Rating = fitted.Points
		if !math.IsNaN(fitted.Low) {
			rated[i].Low, rated[i].High = &fitted.Low, &fitted.High
		}
	}
	slices.SortStableFunc(rated, func(a, b Rating) int { return cmp.Compare(b.Rating, a.Rating) })
	return rated
}

// connected reports whether every player is linked to every other by bouts. If not, they have no common scale.
func connected(all []stats.Bout) bool {
	met := simple.NewUndirectedGraph()
	for _, b := range all {
		if b.A != b.B {
			met.SetEdge(simple.Edge{F: simple.Node(b.A), T: simple.Node(b.B)})
		}
	}
	return len(topo.ConnectedComponents(met)) == 1
}

func headToHead(agents []string, results map[string][]*result, all []stats.Bout) []Matchup {
	type meeting struct{ agent, opponent string }
	pairs, points := map[meeting]int{}, map[meeting]float64{}
	for _, b := range all {
		forward, back := meeting{agents[b.A], agents[b.B]}, meeting{agents[b.B], agents[b.A]}
		pairs[forward], points[forward] = pairs[forward]+1, points[forward]+b.Score
		pairs[back], points[back] = pairs[back]+1, points[back]+1-b.Score
	}
	matchups := []Matchup{}
	for _, agent := range agents {
		met := groupBy(where(results[agent], func(res *result) bool { return counts(res) && opposed(res) }), byOpponent)
		for _, opponent := range sortedKeys(met) {
			key, own := meeting{agent, opponent}, met[opponent]
			m := Matchup{
				Agent: agent, Opponent: opponent, Episodes: episodesIn(own), Pairs: pairs[key], Games: len(distinct(own, byGame)),
				Utility: estimate(own, utilityOf).Mean,
			}
			if m.Pairs > 0 {
				m.WinRate = new(points[key] / float64(m.Pairs))
			}
			matchups = append(matchups, m)
		}
	}
	return matchups
}
