package stats_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/stats"
)

const simulations = 2000

func valuesOf(xs ...float64) (values []stats.Value) {
	for i, x := range xs {
		values = append(values, stats.Value{Scenario: uint64(i), X: x})
	}
	return values
}

func TestADifferenceHasStudentsInterval(t *testing.T) {
	// The mean is 0.3, its error sqrt(0.025/5), and t(4) is 2.776445.
	low, high, ok := stats.Mean(valuesOf(0.1, 0.2, 0.3, 0.4, 0.5)).DifferenceInterval(0.05)
	require.True(t, ok)
	assert.InDeltaSlice(t, []float64{0.103676, 0.496324}, []float64{low, high}, 1e-6)
}

func TestRepeatingEpisodesAddsNoEvidence(t *testing.T) {
	once := valuesOf(0.1, 0.9, 0.4, 0.5)
	low, high, _ := stats.Mean(once).UnitInterval()
	againLow, againHigh, _ := stats.Mean(append(once, once...)).UnitInterval()
	assert.InDeltaSlice(t, []float64{low, high}, []float64{againLow, againHigh}, 1e-12)

	_, _, ok := stats.Mean([]stats.Value{{Scenario: 1, X: 0.2}, {Scenario: 1, X: 0.8}}).UnitInterval()
	assert.False(t, ok, "one scenario")
}

func TestScenariosThatAllAgreeStillLeaveDoubt(t *testing.T) {
	low, high, _ := stats.Mean(valuesOf(make([]float64, 10)...)).UnitInterval()
	assert.InDeltaSlice(t, []float64{0, 0.308497}, []float64{low, high}, 1e-6) // Clopper and Pearson's, for 0 of 10
	_, _, ok := stats.Mean(valuesOf(0.1, 0.1, 0.1)).DifferenceInterval(0.05)
	assert.False(t, ok)
}

func TestEqualScoresOnFewGamesRuleOutNoGap(t *testing.T) {
	low, high, ok := stats.Mean(valuesOf(0, 0)).DifferenceInterval(0.05)
	require.True(t, ok)
	assert.InDeltaSlice(t, []float64{-0.8419, 0.8419}, []float64{low, high}, 1e-4)
	_, _, ok = stats.Mean(valuesOf(0, 0)).Interval(0.05)
	assert.False(t, ok)
}

func TestTheSmallestGapIsSteadyAndIsShownFourTimesInFive(t *testing.T) {
	t.Parallel()
	rng := draw.Rand(1)
	sample := func(gap float64) stats.Estimate {
		xs := make([]float64, 100)
		for i := range xs {
			xs[i] = gap + 0.2*rng.NormFloat64()
		}
		return stats.Mean(valuesOf(xs...))
	}
	found := 0
	for range simulations {
		gap := sample(0.01).SmallestGap(0.05)
		require.InEpsilon(t, 0.0566, gap, 0.35)
		if low, _, _ := sample(gap).DifferenceInterval(0.05); low > 0 {
			found++
		}
	}
	assert.InDelta(t, 0.8, float64(found)/simulations, 0.03)
}

func TestTheScenariosNeededGiveFourChancesInFive(t *testing.T) {
	t.Parallel()
	needed, ok := stats.Mean(valuesOf(-0.16, -0.06, 0.04, 0.14, 0.24)).ScenariosNeeded(0.05)
	require.True(t, ok)
	rng, found := draw.Rand(1), 0
	for range simulations {
		xs := make([]float64, needed)
		for i := range xs {
			xs[i] = 0.04 + math.Sqrt(0.025)*rng.NormFloat64()
		}
		if low, _, _ := stats.Mean(valuesOf(xs...)).DifferenceInterval(0.05); low > 0 {
			found++
		}
	}
	assert.InDelta(t, 0.8, float64(found)/simulations, 0.03)

	_, ok = stats.Mean(valuesOf(-0.16, -0.06, 0.04, 0.14, 0.24)).WithSeeds([]float64{0.3, 0.5, 0.7}).ScenariosNeeded(0.05)
	assert.False(t, ok, "no number of scenarios makes up for too few seeds")
}
