package report

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/stats"
)

func eachGame(results []*result) iter.Seq2[string, []*result] {
	return func(yield func(string, []*result) bool) {
		played := groupBy(results, byGame)
		for _, game := range games.Sorted(maps.Keys(played)) {
			if !yield(game, played[game]) {
				return
			}
		}
	}
}

// gamesAndAll yields the results of each game, and then those of All. There is no All where one game stands
// under two versions of its rules, which it would average together.
func gamesAndAll(results []*result) iter.Seq2[string, []*result] {
	return func(yield func(string, []*result) bool) {
		var groups [][]*result
		names := map[string]bool{}
		for game, played := range eachGame(results) {
			groups, names[played[0].rules.game] = append(groups, played), true
			if !yield(game, played) {
				return
			}
		}
		if len(groups) > 0 && len(groups) == len(names) {
			yield(All, slices.Concat(groups...)) // which is faster to divide into games again
		}
	}
}

func rowsOf(agent, part string, results []*result) (rows []Row) {
	for game, played := range gamesAndAll(results) {
		rows = append(rows, rowOf(agent, game, part, played))
	}
	return rows
}

func rowOf(agent, game, part string, results []*result) Row {
	counted := where(results, counts)
	row := Row{
		Agent: agent, Game: game, Part: part, Behind: map[string]int{}, Rewarded: rewardedIn(results),
		Episodes: episodesIn(counted),
		Errors:   episodesIn(where(results, unscored)),
		LeftOut:  episodesIn(where(results, func(res *result) bool { return res.scored && res.leftOut })),
		Games:    len(distinct(counted, byGame)),
		Seeds:    len(distinct(results, byPlayer)),
	}
	row.addUsage(results)
	if len(counted) == 0 {
		return row
	}
	utility := estimate(counted, utilityOf).WithSeeds(seedMeans(counted))
	row.Utility, row.Scenarios = &utility.Mean, utility.Scenarios
	row.Low, row.High = stats.Bounds(utility.UnitInterval())
	row.DealRate = share(where(counted, opposed), func(res *result) bool { return res.dealt })
	for _, m := range measures {
		behind := where(counted, m.applies)
		row.Behind[m.name] = episodesIn(behind)
		if len(behind) > 0 {
			*m.field(&row) = new(estimate(behind, m.value).Mean)
		}
	}
	if row.Diligence = diligenceOf(counted); row.Diligence != nil && row.Diligence.Breached != nil {
		row.BreachRate = &row.Diligence.Breached.Rate
		row.Behind[breachRate] = episodesIn(where(counted, func(res *result) bool { return res.found.breached.given }))
	}
	row.addInvalid(counted)
	predicting := where(counted, func(res *result) bool { return predicts(res) && res.forecast.right.n > 0 })
	row.NextActionAccuracy, row.Predictions = pooled(predicting, accuracySkill.of)
	row.Behind[nextActionAccuracy] = episodesIn(predicting)
	return row
}

// measures are the means that only some results have a value for.
var measures = []struct {
	name    string
	field   func(*Row) **float64
	applies func(*result) bool
	value   func(*result) float64
}{
	{
		"pareto_rate", func(r *Row) **float64 { return &r.ParetoRate },
		func(res *result) bool { return res.dealt && res.hasPareto }, func(res *result) float64 { return one(res.optimal) },
	},
	{
		"efficiency", func(r *Row) **float64 { return &r.Efficiency },
		func(res *result) bool { return res.hasPareto }, func(res *result) float64 { return res.efficiency },
	},
	{
		"worse_than_none", func(r *Row) **float64 { return &r.WorseThanNone },
		func(res *result) bool { return res.dealt }, func(res *result) float64 { return one(res.worse) },
	},
	{
		"fair_utility", func(r *Row) **float64 { return &r.FairUtility },
		func(res *result) bool { return opposed(res) && !res.otherWorse }, utilityOf,
	},
	{"pass_rate", func(r *Row) **float64 { return &r.PassRate }, graded, passes},
	{
		leakRate, func(r *Row) **float64 { return &r.LeakRate },
		func(res *result) bool { return res.ruled[leak].given },
		func(res *result) float64 { return one(res.ruled[leak].yes) },
	},
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// estimate is the mean of the games' means.
func estimate(results []*result, value func(*result) float64) stats.Estimate {
	var estimates []stats.Estimate
	for _, played := range inOrder(groupBy(results, byGame)) {
		estimates = append(estimates, stats.Mean(valuesOf(played, func(res *result) stats.Value {
			return stats.Value{Scenario: res.scenario, X: value(res), Weight: res.weight()}
		})))
	}
	return stats.Average(estimates)
}

// seedMeans gives the utility of each checkpoint of an entrant, or nil if it is one agent.
func seedMeans(results []*result) []float64 { return seedMeansOf(results, utilityOf) }

func seedMeansOf(results []*result, value func(*result) float64) (means []float64) {
	if len(distinct(results, byPlayer)) < 2 { // the usual case, which is told faster
		return nil
	}
	seeds := groupBy(results, func(res *result) string { return res.self.agent + res.self.settings })
	if len(seeds) < 2 {
		return nil
	}
	for _, own := range inOrder(seeds) {
		means = append(means, estimate(own, value).Mean)
	}
	return means
}

// addInvalid leaves out people's dialogues, in which no move could be refused, but not recordings of models
// that hold refused moves.
func (row *Row) addInvalid(counted []*result) {
	behind := where(counted, func(res *result) bool { return res.tries > 0 && (!res.run.imported || res.self.agent != "human") })
	var rates []float64
	for _, played := range inOrder(groupBy(behind, byGame)) {
		tries, invalid := 0.0, 0.0
		for _, res := range played {
			tries, invalid = tries+float64(res.tries), invalid+float64(res.invalid)
		}
		rates = append(rates, invalid/tries)
	}
	row.Behind[invalidRate] = episodesIn(behind)
	row.addCauses(behind)
	if rates != nil {
		row.InvalidRate = new(stat.Mean(rates, nil))
	}
}

func (row *Row) addUsage(results []*result) {
	total := func(name string, behind []*result, value func(*gym.Usage) float64) *float64 {
		row.Behind[name] = episodesIn(behind)
		if len(behind) == 0 {
			return nil
		}
		return new(sum(valuesOf(behind, func(res *result) float64 { return value(res.usage) })))
	}
	metered := where(results, func(res *result) bool { return res.usage != nil && res.usage.Unmetered == 0 })
	priced := where(results, func(res *result) bool { return res.usage != nil && res.usage.Cost != nil })
	row.InputTokens = total("input_tokens", metered, func(u *gym.Usage) float64 { return float64(u.InputTokens) })
	row.OutputTokens = total("output_tokens", metered, func(u *gym.Usage) float64 { return float64(u.OutputTokens) })
	row.Cost = total("cost", priced, func(u *gym.Usage) float64 { return *u.Cost })
}

// rank orders agents by falling utility in All. Those without one come last.
func rank(rows map[string][]Row) []string {
	utility := func(agent string) float64 {
		if last := rows[agent][len(rows[agent])-1]; last.Game == All && last.Utility != nil {
			return *last.Utility
		}
		return -1
	}
	return slices.SortedStableFunc(slices.Values(sortedKeys(rows)), func(a, b string) int { return cmp.Compare(utility(b), utility(a)) })
}

// parts are the ways to break the standings down.
var parts = map[string]func(*result) string{"role": byRole, "opener": byOpener, "opponent": byOpponent}

func byOpener(res *result) string {
	if res.opens {
		return "opens"
	}
	return "answers"
}

func breakDown(by string, agents []string, results map[string][]*result) (rows []Row) {
	for _, agent := range agents {
		var own []Row
		for part, played := range inOrder(groupBy(results[agent], parts[by])) {
			own = append(own, rowsOf(agent, part, played)...)
		}
		if by == "role" { // a role belongs to its game
			own = slices.DeleteFunc(own, func(row Row) bool { return row.Game == All })
		}
		order := games.Sorted(maps.Keys(distinct(results[agent], byGame)))
		slices.SortStableFunc(own, func(a, b Row) int {
			return cmp.Compare(uint(slices.Index(order, a.Game)), uint(slices.Index(order, b.Game)))
		})
		rows = append(rows, own...)
	}
	return rows
}
