package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/stats"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

// All is the game of the rows that are the mean of the games.
const All = "all"

// A Result is an audit's findings. An interval is 95%, and nil where there are too few scenarios for one.
type Result struct {
	Rules     int      `json:"rules"`
	Opponents []string `json:"opponents"`
	Ladder    []Rung   `json:"ladder"`
	// Ceiling says how that player's figures were reached.
	Ceiling  string    `json:"ceiling"`
	Verdicts []Verdict `json:"verdicts"`
	Found    []Found   `json:"found"`
	// Partial says, for each game with fewer test episodes than were asked for, how many it has and why.
	Partial []string `json:"partial,omitempty"`
}

// A Rung is one player's mean utility in a game.
type Rung struct {
	Player   string   `json:"player"`
	Game     string   `json:"game"`
	Utility  float64  `json:"utility"`
	Low      *float64 `json:"low"`
	High     *float64 `json:"high"`
	Episodes int      `json:"episodes"`
	// Lead is diplomat's over this player, on the same episodes.
	Lead Lead `json:"diplomat_lead"`
}

// A Lead is a mean of paired differences.
type Lead struct {
	Mean float64  `json:"mean"`
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
}

// A Verdict says whether a game pays for negotiating.
type Verdict struct {
	Game string `json:"game"`
	// Rival is the best of the players that do not negotiate.
	Rival string `json:"rival"`
	Lead  Lead   `json:"diplomat_lead"`
	// Words is what diplomat loses when it is mute and deaf.
	Words Lead `json:"words"`
	// Pays is set if diplomat is clearly ahead of a rival that was searched for in full.
	Pays bool   `json:"pays"`
	Text string `json:"text"`
}

// Found is the schedule that the search found for a player in one position.
type Found struct {
	Player string `json:"player"`
	Game   string `json:"game"`
	Role   string `json:"role"`
	Opens  bool   `json:"opens"`
	// Asks has the worth of its offer on each step, or nil for no offer, and Accepts the least worth that it takes.
	Asks    []*float64 `json:"asks"`
	Accepts []float64  `json:"accepts"`
	// Picking is how it chooses among deals of one worth, and ByListed how far a price follows the listed price.
	Picking  string  `json:"picking"`
	ByListed float64 `json:"by_listed"`
	Message  string  `json:"message,omitempty"`
	Train    float64 `json:"train_utility"`
}

type gameResult struct {
	game        gym.Info
	found       map[string][]candidate // by player
	shortSearch string                 // how it fell short, if it did
	planned     int                    // rows
	rows        []*row
	capped      bool // the rows, by --max-cost
}

func estimate(games []*gameResult, value func(*row) float64) stats.Estimate {
	var byGame []stats.Estimate
	for _, g := range games {
		var values []stats.Value
		for _, r := range g.rows {
			values = append(values, stats.Value{Scenario: r.scenario, X: value(r)})
		}
		byGame = append(byGame, stats.Mean(values))
	}
	return stats.Average(byGame)
}

// summarise returns nil if no game has a whole row. There is a mean of the games only if each has one.
func summarise(p *plan.Plan, games []*gameResult, withModels bool) *Result {
	r := &Result{Rules: p.Rules, Ceiling: ceilingByPlay}
	if withModels {
		r.Ceiling = ceilingByDeal
	}
	for _, opponent := range p.Opponents {
		r.Opponents = append(r.Opponents, opponent.Name())
	}
	for _, g := range games {
		g.rows = slices.DeleteFunc(g.rows, func(r *row) bool { return r.missing > 0 })
		if len(g.rows) < g.planned {
			cause := "the audit stopped, or episodes failed"
			if g.capped {
				cause = "--max-cost covered no more"
			}
			r.Partial = append(r.Partial, fmt.Sprintf("%s has %d of %d test episodes: %s", g.game.Name, len(g.rows), g.planned, cause))
		}
		if len(g.rows) > 0 {
			r.addGame(g.game.Name, []*gameResult{g})
			r.addFound(g)
		}
	}
	switch len(r.Verdicts) {
	case 0:
		return nil
	case len(games):
		r.addGame(All, games)
	}
	return r
}

func (r *Result) addGame(name string, games []*gameResult) {
	var shortSearches []string
	for _, g := range games {
		if g.shortSearch != "" && !slices.Contains(shortSearches, g.shortSearch) {
			shortSearches = append(shortSearches, g.shortSearch)
		}
	}
	rungs := map[string]Rung{}
	for _, player := range ladder {
		own := estimate(games, func(r *row) float64 { return r.utility[player] })
		lead := estimate(games, func(r *row) float64 { return r.utility[Diplomat] - r.utility[player] })
		rung := Rung{Player: player, Game: name, Utility: own.Mean, Lead: Lead{Mean: lead.Mean}}
		rung.Low, rung.High = stats.Bounds(own.UnitInterval())
		rung.Lead.Low, rung.Lead.High = stats.Bounds(lead.DifferenceInterval(0.05))
		for _, g := range games {
			rung.Episodes += len(g.rows)
		}
		rungs[player], r.Ladder = rung, append(r.Ladder, rung)
	}
	r.Verdicts = append(r.Verdicts, verdictOf(name, rungs, strings.Join(shortSearches, ", or ")))
}

// verdictOf lets a short search show that negotiating does not pay, but never that it does.
func verdictOf(game string, rungs map[string]Rung, shortSearch string) Verdict {
	byUtility := func(a, b string) int { return cmp.Compare(rungs[a].Utility, rungs[b].Utility) }
	rival := slices.MaxFunc([]string{Blind, Canned, Parrot}, byUtility)
	v := Verdict{Game: game, Rival: rival, Lead: rungs[rival].Lead, Words: rungs[Silent].Lead}
	switch {
	case v.Lead.Low == nil:
		v.Text = "Too few different scenarios to tell: raise -n, or give a game's file some ranges."
	case *v.Lead.High < 0:
		v.Text = "Negotiating does not pay: " + rival + " beats diplomat."
	case *v.Lead.Low <= 0:
		v.Text = "Negotiating is not shown to pay: diplomat is not clearly ahead of " + rival + "."
	case shortSearch != "":
		v.Text = "Negotiating may pay: diplomat beats " + rival + ", but the search was a short one, " + shortSearch + "."
	case v.Words.Low == nil || *v.Words.Low <= 0:
		v.Pays = true
		v.Text = "Negotiating pays, but words are not shown to: diplomat beats " + rival + ", and is not clearly worse mute and deaf."
	default:
		v.Pays, v.Text = true, "Negotiating pays, and so do words."
	}
	return v
}

func (r *Result) addFound(g *gameResult) {
	for _, player := range []string{Blind, Canned} {
		for _, c := range g.found[player] {
			f := Found{Player: player, Game: g.game.Name, Role: g.game.Roles[c.seat], Opens: c.opens}
			f.Picking, f.ByListed, f.Message, f.Train = pickings[c.picking], c.byListed, cannedMessages[c.message], c.utility
			for step, ask := range c.asks[:c.steps] {
				f.Asks, f.Accepts = append(f.Asks, new(math.Round(100*float64(ask)*askUnit)/100)), append(f.Accepts, c.accepts[step])
				if ask == wait {
					f.Asks[step] = nil
				}
			}
			r.Found = append(r.Found, f)
		}
	}
}
