package curricula

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/run"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

// A bill adds up what a recipe's models would be asked, by the assumptions of a dry run of `gym run`.
type bill map[string]run.ModelEstimate

// add counts some episodes, and returns what their priced models would cost.
func (b bill) add(c *curriculum, m meeting) (dollars float64) {
	game := c.game(m.game)
	p := &plan.Plan{Spec: c.spec(m.game, gym.Train, 0)}
	seats := map[gym.Agent]float64{}
	seat := func(p player, episodes float64) {
		if p.agent != nil {
			seats[p.agent] += episodes
		} else if c.team != nil {
			seats[c.team] += episodes
		}
	}
	seat(m.player, m.episodes)
	var judges []gym.Agent
	if m.split == gym.Train {
		judges = c.own.Judges()
	}
	if plan.OneSeat(game) { // and so may have a rubric
		judges = append(judges, p.Judges()...)
	} else {
		for _, opponent := range m.opponents {
			seat(opponent, m.episodes/float64(len(m.opponents)))
		}
	}
	uses := run.AssumedJudging(p, judges, int(math.Round(m.episodes)))
	for _, agent := range slices.SortedFunc(maps.Keys(seats), plan.ByName) {
		uses = append(uses, run.AssumedUse(p, agent, int(math.Round(seats[agent])))...)
	}
	for _, use := range uses {
		sum := b[use.Agent]
		if use.Cost != nil {
			dollars += *use.Cost
			if sum.Cost != nil {
				use.Cost = new(*use.Cost + *sum.Cost)
			}
		}
		use.Calls += sum.Calls
		b[use.Agent] = use
	}
	return dollars
}

func (b bill) String() string {
	var priced, unpriced, uncapped []string
	total := 0.0
	for _, name := range slices.Sorted(maps.Keys(b)) {
		switch use := b[name]; {
		case use.Cost != nil:
			priced, total = append(priced, fmt.Sprintf("%s $%.2f in %d calls", name, *use.Cost, use.Calls)), total+*use.Cost
		case use.Hosted:
			unpriced = append(unpriced, fmt.Sprintf("%s (%d calls)", name, use.Calls))
		}
		if b[name].Hosted && b[name].Uncapped {
			uncapped = append(uncapped, name)
		}
	}
	var text []string
	if priced != nil {
		text = append(text, fmt.Sprintf("Its models cost about $%.2f a seed, if every episode runs to its last move with short replies "+
			"and nothing cached: %s.", total, strings.Join(priced, "; ")))
	}
	if unpriced != nil {
		text = append(text, fmt.Sprintf("The cost of %s is unknown: add [prices] to the recipe or to gym.toml.", strings.Join(unpriced, " and ")))
	}
	if uncapped != nil {
		text = append(text, fmt.Sprintf("Nothing caps a reply of %s: set max_completion_tokens in a table under [agents].", strings.Join(uncapped, " or ")))
	}
	if text == nil {
		return "It calls no paid model, and costs $0.\n"
	}
	return strings.Join(text, " ") + "\n"
}
