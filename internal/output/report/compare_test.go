package report

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
)

func TestPairingShowsWhatIntervalsAloneWouldHide(t *testing.T) {
	var episodes []*gym.Episode
	for s := range 20 {
		ease, wobble := float64(s)/25, float64(s%2*2-1)
		episodes = append(episodes, episode("a", "dond", s, ease+0.14+wobble/100), episode("b", "dond", s, ease+0.1),
			episode("c", "dond", s, ease+0.09+wobble/20), episode("apart", "dond", 100+s, 0.01))
	}
	r := reportOn(t, Options{}, episodes...)
	assert.Less(t, *r.row("a", All).Low, *r.row("b", All).Utility)
	require.Len(t, r.Ranking, 3)
	assert.Contains(t, r.Ranking[0], "a is above b: +0.040")
	assert.Regexp(t, `cannot rank b above c: \+0.010 .* could show a gap of 0.040 or more`, r.Ranking[1])
	assert.Contains(t, r.Ranking[2], "no game in common")
}

// swapped is one game of a round-robin, played from both sides. The first seat has an advantage.
func swapped(a, b string, scenario int, edge float64) (episodes []*gym.Episode) {
	for i, seated := range [][2]string{{a, b}, {b, a}} {
		episodes = append(episodes, episode(seated[0], "dond", scenario, 0.7+edge*float64(1-2*i), func(e *gym.Episode) {
			e.ID, e.Pair, e.Run.Settings = e.ID+seated[1], e.Pair+a+b, []byte(`{"tournament":"round_robin"}`)
			e.Seats[1].Agent, e.Seats[1].Trainee = seated[1], true
		}))
	}
	return episodes
}

func TestARoundRobinIsRatedByRoleSwappedPairs(t *testing.T) {
	var episodes []*gym.Episode
	for s := range 10 {
		episodes = slices.Concat(episodes, swapped("best", "middle", s, 0.05), swapped("best", "worst", s, 0.1), swapped("middle", "worst", s, float64(s%2)/20))
	}
	r := reportOn(t, Options{}, episodes...)
	require.Len(t, r.Ratings, 3)
	assert.Equal(t, []string{"best", "middle", "worst"}, []string{r.Ratings[0].Agent, r.Ratings[1].Agent, r.Ratings[2].Agent})
	assert.Equal(t, 20, r.Ratings[0].Pairs)
	assert.Less(t, r.Ratings[0].Rating, 1000.0)
	m := r.HeadToHead[3]
	assert.Equal(t, []any{"middle", "worst", 20, 0.75}, []any{m.Agent, m.Opponent, m.Episodes, *m.WinRate})

	failed(episodes[0])
	r = reportOn(t, Options{}, episodes...)
	assert.Equal(t, 18, r.Ratings[2].Pairs, "one failed episode takes its scenario from every entrant")
	assert.Equal(t, 36, r.row("worst", All).Episodes)
	assert.Equal(t, 20, reportOn(t, Options{Agents: []string{"middle", "worst"}}, episodes...).row("worst", All).Episodes)
}

func TestAnEntrantOfSeveralSeedsTiesWithACopyOfItself(t *testing.T) {
	var episodes []*gym.Episode
	for s := range 5 {
		episodes = slices.Concat(episodes, swapped("copy", "weak", s, 0.2))
		for _, seed := range []string{"s1", "s2", "s3"} {
			episodes = slices.Concat(episodes, swapped(seed, "weak", s, 0.2), swapped(seed, "copy", s, 0))
		}
	}
	for _, e := range episodes {
		for i, seat := range e.Seats {
			if seat.Agent[0] == 's' {
				e.Seats[i].Entrant = "ours"
			}
		}
	}
	r := reportOn(t, Options{}, episodes...)
	assert.InDelta(t, 0.6, *r.row("ours", All).Utility, 1e-12)
	assert.InDelta(t, 0.6, *r.row("copy", All).Utility, 1e-12)
	assert.False(t, r.Comparisons[0].Different)
}

func TestSeparateRoundRobinsAreNotCompared(t *testing.T) {
	var episodes []*gym.Episode
	for s := range 10 {
		episodes = slices.Concat(episodes, swapped("a", "b", s, 0.2), swapped("c", "d", s, 0.1))
	}
	r := reportOn(t, Options{}, episodes...)
	assert.Len(t, r.Comparisons, 2)
	assert.Empty(t, r.Ratings)
	assert.Contains(t, r.Warnings[0], "Not every two entrants")
}
