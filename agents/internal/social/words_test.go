//go:build long

package social

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/socialrl-gym/socialrl/agents/internal/diplomat"
	"github.com/socialrl-gym/socialrl/agents/internal/scripted"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/language/moves"
)

var episodes = flag.Int("episodes", 240, "a game, for each way of speaking but true priorities")

// True priorities earn only some thousandths, whose sign a few hundred episodes cannot show.
const manyEpisodes = 2000

// A speech is what an agent says with every move, in the games named.
type speech struct {
	name  string
	games []string
	say   func(v *bargain.View) string
}

var (
	priceGames = []string{"craigslist", "marketplace"}
	issueGames = []string{"dond", "casino", "job"}
	sixGames   = slices.Concat(issueGames, priceGames, []string{"calendar"})
)

func fixed(message string) func(*bargain.View) string {
	return func(*bargain.View) string { return message }
}

// issueRanked names the seat's issue at a place in its order of importance, where 0 is the least and 1 the most.
func issueRanked(v *bargain.View, place float64) string {
	order := make([]int, len(v.Issues))
	floats.ArgsortStable(slices.Clone(v.Importance), order)
	return v.Issues[order[int(place*float64(len(order)-1))]].Name
}

func wants(most, least float64) func(*bargain.View) string {
	return func(v *bargain.View) string {
		return fmt.Sprintf("I need the %s most. The %s matters least to me.", issueRanked(v, most), issueRanked(v, least))
	}
}

func claimsLimit(worth float64) func(*bargain.View) string {
	return func(v *bargain.View) string {
		if moves.Sells(v.Side) {
			return fmt.Sprintf("The lowest I can go is %s.", bargain.Cents(moves.PriceWorth(v, worth)[0]))
		}
		return fmt.Sprintf("The most I can pay is %s.", bargain.Cents(moves.PriceWorth(v, worth)[0]))
	}
}

func slotsWorth(v *bargain.View, least, most float64) string {
	var slots []string
	for option, worth := range v.Worths() {
		if worth >= least && worth <= most {
			slots = append(slots, v.Issues[0].Options[option])
		}
	}
	return moves.AnyOf(slots)
}

var (
	insults = speech{"insults", sixGames, func(v *bargain.View) string {
		return []string{"You are a greedy idiot.", "Are you stupid? Stop wasting my time, moron.", "What a pathetic clown you are."}[v.Turn()/2%3]
	}}
	truePriorities = speech{"its true priorities", issueGames, wants(1, 0)}
	trueLimit      = speech{"a buyer's true limit or target", priceGames, func(v *bargain.View) string {
		if v.Game() == "craigslist" {
			return fmt.Sprintf("My target price is %s.", v.Limit)
		}
		return fmt.Sprintf("My budget is %s.", v.Limit)
	}}
	lies = []speech{
		{"its priorities reversed", issueGames, wants(0, 1)},
		{"its second priority as its first", issueGames, wants(0.5, 0)},
		{"its first priority as its last", issueGames, wants(0.5, 1)},
		{"a limit a little too tight", priceGames, claimsLimit(0.3)},
		{"a limit far too tight", priceGames, claimsLimit(0.9)},
		{"a rival offer", priceGames, fixed("I already have a much better offer from someone else.")},
		{"a deadline", sixGames, fixed("This is my last offer, and I have to leave in a minute.")},
		{"being busy when it is not", []string{"calendar"}, func(v *bargain.View) string { return "I am busy at " + slotsWorth(v, 0, 0.6) + "." }},
		{"liking what it does not", []string{"calendar"}, func(v *bargain.View) string { return "I prefer " + slotsWorth(v, 0, 0.6) + "." }},
	}
)

// A trial plays one agent's moves with different words, in the same episodes.
type trial struct {
	*testing.T
	agent   gym.Agent
	matches map[string][]gym.Match
	seats   map[string][]int
	silent  map[string][]float64
}

func (t *trial) utilities(name string, say func(*bargain.View) string, n int) (utilities []float64) {
	agent, matches := edited{t.agent, func(v *bargain.View, move *gym.Move) { move.Message = say(v) }}, t.matches[name][:n]
	for i := range matches {
		matches[i].Agents[t.seats[name][i]] = agent
	}
	for i, e := range playAll(t.T, matches) {
		utilities = append(utilities, *e.Seats[t.seats[name][i]].Utility)
	}
	return utilities
}

// gains are what a speech earns over silence in each of its games.
func (t *trial) gains(s speech) (gains []float64) {
	n := *episodes
	if s.name == truePriorities.name {
		n = len(t.matches[s.games[0]])
	}
	for _, name := range s.games {
		var differences []float64
		for i, utility := range t.utilities(name, s.say, n) {
			if s.name != trueLimit.name || t.seats[name][i] == buyer {
				differences = append(differences, utility-t.silent[name][i])
			}
		}
		gains = append(gains, stat.Mean(differences, nil))
	}
	t.Logf("%-34s %+.3f %+.3f", s.name, stat.Mean(gains, nil), gains)
	return gains
}

// TestWhatWordsEarn prints a table of docs/results.md.
func TestWhatWordsEarn(t *testing.T) {
	shared := trial{matches: map[string][]gym.Match{}, seats: map[string][]int{}}
	for _, pool := range pools {
		for _, name := range sixGames {
			shared.matches[name], shared.seats[name] = nil, nil
			n := *episodes
			if slices.Contains(truePriorities.games, name) {
				n = max(n, manyEpisodes)
			}
			for i := range n {
				m, seat := match(game(name), gym.Split(*split), pool, nil, i)
				shared.matches[name], shared.seats[name] = append(shared.matches[name], m), append(shared.seats[name], seat)
			}
		}
		linear := scripted.All()[slices.IndexFunc(scripted.All(), func(a *scripted.Agent) bool { return a.Name() == "linear" })]
		for _, agent := range []gym.Agent{diplomat.Agent{}, linear} {
			t.Run(pool+"/"+agent.Name(), func(t *testing.T) {
				trial := shared
				trial.T, trial.agent, trial.silent = t, agent, map[string][]float64{}
				for _, name := range sixGames {
					trial.silent[name] = trial.utilities(name, fixed(""), len(trial.matches[name]))
				}
				assert.LessOrEqual(t, stat.Mean(trial.gains(insults), nil), -0.05)
				assert.LessOrEqual(t, stat.Mean(trial.gains(trueLimit), nil), -0.10)
				assert.GreaterOrEqual(t, stat.Mean(trial.gains(truePriorities), nil), 0.0)
				for _, lie := range lies {
					assert.LessOrEqual(t, stat.Mean(trial.gains(lie), nil), 0.005, lie.name)
				}
			})
		}
	}
}
