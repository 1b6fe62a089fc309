package curricula

import (
	"fmt"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
)

// A Budget is the work of one stage, or of one of its specialists, under one seed.
type Budget struct {
	Stage, Kind, From string
	Games             []string
	Steps             int
	// Train, Val and Test count episodes. Those that an earlier stage has played are not played or counted again.
	Train, Val, Test int
	// Dollars is what its priced models may cost. Hours is how long it takes, or 0 where no rate is known.
	Dollars, Hours float64
}

// A meeting is some episodes of one player against a pool.
type meeting struct {
	evalRun
	episodes float64
}

// Check finds what is wrong with a recipe and its options without playing or writing anything, and returns
// what it would take, with its cost, its hours and what the learner has to add in words. Out may be empty.
func Check(recipe *Recipe, o Options) (budgets []Budget, notes string, err error) {
	curricula, err := o.curricula(recipe)
	if err != nil {
		return nil, "", badinput.Mark(err)
	}
	c, counted := curricula[0], map[string]bool{}
	bill, forecast, hours := bill{}, c.newForecast(o.Out), 0.0
	for _, s := range c.stages {
		b, meetings := c.budget(s, counted)
		for _, m := range meetings {
			b.Dollars += bill.add(c, m)
		}
		b.Hours = forecast.hours(s, meetings)
		budgets, hours = append(budgets, b), hours+b.Hours
	}
	if forecast.lacking {
		for i := range budgets {
			budgets[i].Hours = 0
		}
	}
	if estimator, ok := c.backend.(Estimator); ok {
		notes, err = estimator.Estimate(c.setup(), budgets)
	}
	return budgets, bill.String() + forecast.inWords(hours) + c.uncounted() + notes, badinput.Mark(err)
}

// uncounted names the work that is in no budget.
func (c *curriculum) uncounted() (text string) {
	for _, s := range c.stages {
		if s.Benchmark {
			text += fmt.Sprintf("The benchmark of %s comes on top, and is played as `gym eval` would, without the learner's sampler.\n", s.name)
		}
	}
	return text
}

// budgets has no dollars or hours.
func (c *curriculum) budgets() (budgets []Budget) {
	counted := map[string]bool{}
	for _, s := range c.stages {
		b, _ := c.budget(s, counted)
		budgets = append(budgets, b)
	}
	return budgets
}

// budget counts a stage's episodes. It leaves out the evaluations in counted, and adds its own to them.
func (c *curriculum) budget(s *stage, counted map[string]bool) (b Budget, meetings []meeting) {
	b = Budget{Stage: s.name, Kind: s.Kind, From: s.from.name, Games: s.games, Steps: s.steps(), Train: s.steps() * s.Episodes}
	totals := map[gym.Split]*int{gym.Val: &b.Val, gym.Test: &b.Test}
	count := func(p player, opponents pool, game string, split gym.Split) {
		if key := fmt.Sprintf("%s %q %s %s", p.name(), opponents.names(), split, game); !counted[key] {
			counted[key] = true
			*totals[split] += c.recipe.episodesOn(split)
			meetings = append(meetings, meeting{evalRun{p, opponents, game, split}, float64(c.recipe.episodesOn(split))})
		}
	}
	spread := func(p player, opponents pool, split gym.Split, episodes float64) {
		for _, game := range s.games {
			meetings = append(meetings, meeting{evalRun{p, opponents, game, split}, episodes / float64(len(s.games))})
		}
	}
	countTrainee := func(split gym.Split, episodes int) {
		*totals[split] += episodes
		spread(player{moving: self}, c.evalOpponents, split, float64(episodes))
	}
	countCheckpoint := func(weights checkpoint, games []string, splits ...gym.Split) {
		for _, split := range splits {
			for _, game := range games {
				count(weights.player(), c.evalOpponents, game, split)
			}
		}
	}
	n, val := len(s.games), c.recipe.evaluation.Val
	validations := (s.Steps + s.ValidateEvery - 1) / s.ValidateEvery
	switch s.Kind {
	case kindEval:
		for _, against := range s.comparison.pools {
			for _, e := range s.comparison.entrants {
				for game, p := range e.byGame {
					count(p, against.pool, game, gym.Test)
				}
			}
		}
		return b, meetings
	case kindTransfer:
		countCheckpoint(s.from, s.games, gym.Val, gym.Test)
		for _, game := range s.games {
			countCheckpoint(s.teachers[game], s.games, gym.Val, gym.Test)
		}
		return b, meetings
	case kindCascade: // the order may not be known yet, and changes the count by at most one validation of a game
		countCheckpoint(s.from, s.games[:1], gym.Val)
		countTrainee(gym.Val, ((validations+1)*n*(n+1)/2-1)*val)
		countTrainee(gym.Test, (n-1)*c.recipe.evaluation.Test)
	default:
		countCheckpoint(s.from, s.games, gym.Val)
		countTrainee(gym.Val, validations*n*val)
	}
	if s.Kind != kindSFT {
		spread(player{moving: self}, s.opponents, gym.Train, float64(b.Train))
	}
	for _, teacher := range s.demos.teachers {
		spread(teacher, s.opponents, gym.Train, float64(b.Train)/float64(len(s.demos.teachers)))
	}
	for _, game := range s.games {
		if teacher, ok := s.teachers[game]; ok {
			countCheckpoint(teacher, []string{game}, gym.Val, gym.Test)
		}
	}
	countCheckpoint(s.from, s.games, gym.Test)
	countCheckpoint(s.result, s.games, gym.Test)
	return b, meetings
}
