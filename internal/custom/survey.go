package custom

import (
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
)

// surveyed is how many train scenarios a survey looks at.
const surveyed = 200

// A Survey says whether a game is worth playing.
type Survey struct {
	Deals, Scenarios int
	Distinct         int     // among the scenarios
	Feasible         float64 // the share of scenarios in which some deal beats no deal for both
	// Gain is the mean, over those, of how far the best such deal's joint utility is above that of meeting halfway on every issue.
	Gain float64
}

// Take surveys a game that a definition made.
func Take(game gym.Game) Survey {
	s, seen, feasible := Survey{Scenarios: surveyed}, map[string]bool{}, 0.0
	for i := range surveyed {
		table := game.Draw(gym.Train, 0, i).(*bargain.Table)
		if seen[table.ID()] = true; i == 0 {
			s.Deals = len(table.Side(0).Worths())
		}
		none, best := table.Utility(nil), -1.0
		for _, u := range table.Frontier() {
			if u[0] > none[0]+1e-9 && u[1] > none[1]+1e-9 {
				best = max(best, u[0]+u[1])
			}
		}
		if best >= 0 {
			feasible, s.Gain = feasible+1, s.Gain+max(0, best-halfway(table))
		}
	}
	s.Distinct, s.Feasible, s.Gain = len(seen), feasible/surveyed, s.Gain/max(1, feasible)
	return s
}

// halfway is the joint utility of a coin tossed on each issue between the roles' favourites. Utilities add up over
// the issues, so that is the mean of the two deals that each role would dictate.
func halfway(table *bargain.Table) float64 {
	frontier := table.Frontier()
	first, last := frontier[0], frontier[len(frontier)-1]
	return (first[0] + first[1] + last[0] + last[1]) / 2
}
