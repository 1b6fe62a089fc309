package games_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
)

// A pair holds two utilities in billionths, so that the brute-force versions can compare exactly.
type pair [2]int64

func pairOf(u [2]float64) pair {
	return pair{int64(math.Round(u[0] * 1e9)), int64(math.Round(u[1] * 1e9))}
}

func (a pair) beats(b pair) bool { return a != b && a[0] >= b[0] && a[1] >= b[1] }

func TestAnalysisAgreesWithBruteForce(t *testing.T) {
	for name, scenarios := range map[string]int{"dond": 300, "casino": 36, "calendar": 100, "job": 12} {
		game, err := games.Named(name)
		require.NoError(t, err)
		t.Run(name, func(t *testing.T) {
			for i := range scenarios {
				checkAnalysis(t, game.Draw(gym.Train, 3, i).(*bargain.Table))
			}
		})
	}
}

func checkAnalysis(t *testing.T, table *bargain.Table) {
	deals := []bargain.Deal{nil}
	for n := range table.Side(0).Worths() {
		deals = append(deals, table.Side(0).Deal(n))
	}
	for seat := range 2 {
		checkSearches(t, table.Side(seat))
	}
	var all, want, got []pair
	var bestSum int64
	for _, deal := range deals {
		u := pairOf(table.Utility(deal))
		all, bestSum = append(all, u), max(bestSum, u[0]+u[1])
	}
	distinct := slices.Compact(slices.SortedFunc(slices.Values(all), func(a, b pair) int { return slices.Compare(a[:], b[:]) }))
	for _, u := range distinct {
		if !slices.ContainsFunc(all, func(other pair) bool { return other.beats(u) }) {
			want = append(want, u)
		}
	}
	for _, u := range table.Frontier() {
		got = append(got, pairOf(u))
	}
	require.Equal(t, want, got, table.ID())

	for seat, fair := range fairest(distinct) {
		require.InDelta(t, fair, *table.Score(nil).Scores[seat].Reference, 1e-8, table.ID())
	}
	for i, deal := range deals {
		pareto := table.Score(deal).Pareto
		require.Equal(t, slices.Contains(want, all[i]), pareto.Optimal)
		require.InDelta(t, float64(all[i][0]+all[i][1])/float64(bestSum), pareto.Efficiency, 1e-8)
	}
}

func checkSearches(t *testing.T, side *bargain.Side) {
	worths := side.Worths()
	for n, worth := range worths {
		if deal := side.Deal(n); side.Allows(deal) && worth != side.Worth(deal) {
			require.Fail(t, "the table of worths is wrong", "at %v", deal)
		}
	}
	for _, floor := range []float64{math.Inf(-1), -1, 0, 0.37, 0.9, 1, 2} {
		least := slices.Max(worths)
		for _, worth := range worths {
			if worth >= floor && !math.IsInf(worth, -1) {
				least = min(least, worth)
			}
		}
		var want []bargain.Deal
		for n, worth := range worths {
			if worth >= least && worth <= least+0.05 && !math.IsInf(worth, -1) {
				want = append(want, side.Deal(n))
			}
		}
		require.Equal(t, want, side.Band(floor, 0.05, math.MaxInt))
		thinned := side.Band(floor, 0.05, 7)
		require.Len(t, thinned, min(7, len(want)))
		for i, deal := range thinned {
			require.Equal(t, want[i*len(want)/len(thinned)], deal)
		}
	}
}

// fairest averages the pairs that have the highest lower utility, and then the highest sum.
func fairest(distinct []pair) (mean [2]float64) {
	compare := func(a, b pair) int {
		return cmp.Or(cmp.Compare(min(a[0], a[1]), min(b[0], b[1])), cmp.Compare(a[0]+a[1], b[0]+b[1]))
	}
	best := slices.MaxFunc(distinct, compare)
	tied := slices.DeleteFunc(slices.Clone(distinct), func(u pair) bool { return compare(u, best) != 0 })
	for _, u := range tied {
		for seat := range mean {
			mean[seat] += float64(u[seat]) / 1e9 / float64(len(tied))
		}
	}
	return mean
}
