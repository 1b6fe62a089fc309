// Package stats puts intervals on utilities and their differences, and fits ratings.
//
// The unit of evidence is the scenario, not the episode: episodes on one scenario are alike, and counting
// them as independent would make every interval too narrow.
package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// negligible is a variance that is only rounding.
const negligible = 1e-24

// A Value is one observation, and the scenario that it was made on.
type Value struct {
	Scenario uint64
	X        float64
	Weight   float64 // 0 stands for 1
}

// An Estimate is a mean with the independent parts of its variance.
type Estimate struct {
	Mean float64
	// Scenarios is how many stand behind the mean, and Fewest how many behind its least-played game.
	Scenarios, Fewest int

	scenarios, seeds []component
}

type component struct{ variance, freedom float64 }

// Mean estimates the mean of one or more values. It resamples by the jackknife, leaving out one of the k
// scenarios at a time:
//
//	variance = (k-1)/k * sum of (mean without scenario i - the mean of those)^2
//
// A percentile bootstrap covers only about 90% with 10 scenarios. The order of values changes nothing, not
// even rounding.
func Mean(values []Value) Estimate {
	values = slices.Clone(values)
	slices.SortFunc(values, func(a, b Value) int {
		if a.Scenario != b.Scenario { // as it mostly is, and cmp.Or would compare the rest too
			return cmp.Compare(a.Scenario, b.Scenario)
		}
		return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Weight, b.Weight))
	})
	sums, counts := make([]float64, 0, len(values)), make([]float64, 0, len(values))
	total, n := 0.0, 0.0
	for i, v := range values {
		if i == 0 || v.Scenario != values[i-1].Scenario {
			sums, counts = append(sums, 0), append(counts, 0)
		}
		weight := cmp.Or(v.Weight, 1)
		sums[len(sums)-1] += weight * v.X
		counts[len(counts)-1] += weight
		total, n = total+weight*v.X, n+weight
	}
	e := Estimate{Mean: total / n, Scenarios: len(sums), Fewest: len(sums)}
	if k := float64(len(sums)); k > 1 {
		without := sums // each sum is read once, and can then be overwritten
		for i := range sums {
			without[i] = (total - sums[i]) / (n - counts[i])
		}
		e.scenarios = []component{{stat.Variance(without, nil) * (k - 1) * (k - 1) / k, k - 1}}
	}
	return e
}

// Average is the mean of estimates from different games, each weighing the same.
func Average(games []Estimate) Estimate {
	n := float64(len(games))
	all := Estimate{Fewest: math.MaxInt}
	for _, e := range games {
		all.Mean += e.Mean
		all.Scenarios, all.Fewest = all.Scenarios+e.Scenarios, min(all.Fewest, e.Fewest)
		for _, c := range e.scenarios {
			all.scenarios = append(all.scenarios, component{c.variance / (n * n), c.freedom})
		}
	}
	all.Mean /= n
	return all
}

// WithSeeds adds the variance that comes from training: that of the seeds' own means, over their number.
// Part of it is noise that the scenarios' variance holds already, so the result errs on the wide side.
func (e Estimate) WithSeeds(means []float64) Estimate {
	if k := float64(len(means)); k > 1 {
		e.seeds = append(slices.Clone(e.seeds), component{stat.Variance(means, nil) / k, k - 1})
	}
	return e
}

// spread gives the variance of some components, and its degrees of freedom after Welch and Satterthwaite.
func spread(parts []component) (variance, freedom float64) {
	weight := 0.0
	for _, c := range parts {
		variance += c.variance
		weight += c.variance * c.variance / c.freedom
	}
	return variance, variance * variance / weight
}

func critical(alpha, freedom float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - alpha/2)
}

// UnitInterval is the 95% interval of a mean of values in [0, 1]. There is none if a game has one scenario.
//
// Utilities pile up at 0 and 1, where mean ± t x error covers too rarely. So this is Wilson's interval for
// the number of coin flips that would have the same variance, m(1-m)/variance, with Student's t. If the k
// scenarios all agree, it allows for the share 1 - 0.025^(1/k) of others that could have gone unseen.
func (e Estimate) UnitInterval() (low, high float64, ok bool) {
	if e.Fewest < 2 {
		return 0, 0, false
	}
	m := e.Mean
	variance, freedom := spread(slices.Concat(e.scenarios, e.seeds))
	if variance < negligible {
		unseen := e.Unseen()
		return m - unseen*m, m + unseen*(1-m), true
	}
	t := critical(0.05, freedom)
	pull := t * t * variance / (m * (1 - m))
	centre := (m + pull/2) / (1 + pull)
	half := math.Sqrt(t*t*variance+pull*pull/4) / (1 + pull)
	return max(0, centre-half), min(1, centre+half), true
}

// Unseen is the largest share of scenarios that could, at 95%, be unlike all those behind the estimate.
func (e Estimate) Unseen() float64 { return e.unseenAt(0.05) }

func (e Estimate) unseenAt(alpha float64) float64 {
	return 1 - math.Pow(alpha/2, 1/float64(e.Scenarios))
}

// DifferenceInterval is [Estimate.Interval] for paired differences of values in [0, 1]. If all are 0, it allows for
// the share of scenarios that could differ by 1 and have gone unseen.
func (e Estimate) DifferenceInterval(alpha float64) (low, high float64, ok bool) {
	low, high, ok = e.Interval(alpha)
	if e.Fewest > 1 && low == 0 && high == 0 {
		return -e.unseenAt(alpha), e.unseenAt(alpha), true
	}
	return max(-1, low), min(1, high), ok
}

// Interval is the 1-alpha interval of a mean on any scale: mean ± t x error. There is none if a game has one
// scenario, or if the scenarios all show one value but are so few that their signs could agree by chance.
func (e Estimate) Interval(alpha float64) (low, high float64, ok bool) {
	if e.Fewest < 2 {
		return 0, 0, false
	}
	variance, freedom := spread(slices.Concat(e.scenarios, e.seeds))
	if variance < negligible {
		if e.Mean*e.Mean < negligible {
			return 0, 0, signsCannotAgree(e.Scenarios, alpha)
		}
		return e.Mean, e.Mean, signsCannotAgree(e.Scenarios, alpha)
	}
	half := critical(alpha, freedom) * math.Sqrt(variance)
	return e.Mean - half, e.Mean + half, true
}

const (
	power        = 0.8
	maxScenarios = 10_000_000 // where ScenariosNeeded gives up
)

// SmallestGap is the least true difference of values in [0, 1] that this much data would show at level alpha four times
// in five. It rests on the variance alone. The estimate must have a [Estimate.DifferenceInterval].
func (e Estimate) SmallestGap(alpha float64) float64 {
	variance, freedom := spread(slices.Concat(e.scenarios, e.seeds))
	if variance < negligible {
		return e.unseenAt(alpha)
	}
	return min(1, (critical(alpha, freedom)+critical(2*(1-power), freedom))*math.Sqrt(variance))
}

// ScenariosNeeded is how many scenarios a game would show a true difference of this size at level alpha four
// times in five. It fails if no number would: the difference is 0, or the seeds' variance alone hides it.
func (e Estimate) ScenariosNeeded(alpha float64) (n int, ok bool) {
	if e.Fewest < 2 || e.Mean*e.Mean < negligible {
		return 0, false
	}
	enough := func(n int) bool {
		parts := slices.Clone(e.seeds)
		for _, c := range e.scenarios {
			growth := max(1, float64(n)/(c.freedom+1))
			parts = append(parts, component{c.variance / growth, (c.freedom+1)*growth - 1})
		}
		variance, freedom := spread(parts)
		if variance < negligible {
			return signsCannotAgree(n*len(e.scenarios), alpha)
		}
		return math.Abs(e.Mean) >= (critical(alpha, freedom)+critical(2*(1-power), freedom))*math.Sqrt(variance)
	}
	// Quantiles of t are slow, so the search starts from the normal approximation, which is a little too low.
	z := distuv.UnitNormal.Quantile(1-alpha/2) + distuv.UnitNormal.Quantile(power)
	least := 0.0
	for _, c := range e.scenarios {
		least += (c.freedom + 1) * c.variance * z * z / (e.Mean * e.Mean)
	}
	if least > maxScenarios || len(e.seeds) > 0 && !enough(maxScenarios) {
		return 0, false
	}
	n = max(e.Fewest+1, int(least))
	for !enough(n) {
		n += 1 + n/50
	}
	return n, true
}

// signsCannotAgree reports whether n differences of one sign are too many to be chance.
func signsCannotAgree(n int, alpha float64) bool { return math.Pow(2, float64(1-n)) <= alpha }

// Bounds takes what an interval's method returns, and gives nil where there is none.
func Bounds(low, high float64, ok bool) (_, _ *float64) {
	if !ok {
		return nil, nil
	}
	return &low, &high
}
