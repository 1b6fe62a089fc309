//go:build long

package scripted

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
)

var (
	defaultPool = named("boulware", "linear", "conceder", "tit-for-tat", "shark")
	negotiators = All()[:7]
	controls    = All()[7:]
)

// drawn keeps each game's scenarios, whose analysis costs more than playing them.
var drawn = sync.OnceValue(func() map[gym.Game][]gym.Scenario {
	byGame := map[gym.Game][]gym.Scenario{}
	for _, game := range games.Default() {
		for i := range 400 {
			byGame[game] = append(byGame[game], game.Draw(gym.Test, 5, i))
		}
	}
	return byGame
})

// measure plays an agent against a pool with role, opener and opponent crossed.
func measure(t *testing.T, game gym.Game, agent *Agent, pool []*Agent, n int) (utility, dealRate float64) {
	t.Helper()
	seats := game.Info().Trainees
	for i := range n {
		seat := seats[i%len(seats)]
		players := []gym.Agent{agent, pool[i/4%len(pool)]}
		if seat == 1 {
			slices.Reverse(players)
		}
		episode, err := gym.Play(t.Context(), gym.Match{
			Game: game, Scenario: drawn()[game][i], Agents: players, Opener: i / 2 % 2, Seed: uint64(i),
		})
		require.NoError(t, err)
		utility += *episode.Seats[seat].Utility / float64(n)
		if episode.End == gym.EndDeal {
			dealRate += 1 / float64(n)
		}
	}
	return utility, dealRate
}

func TestGamesRewardNegotiatingNotTricks(t *testing.T) {
	t.Parallel()
	byGame := func(agent *Agent) []float64 {
		var utilities []float64
		for _, game := range games.Default() {
			utility, _ := measure(t, game, agent, defaultPool, 400)
			utilities = append(utilities, utility)
		}
		t.Logf("%-27s %.3f %.2f", agent.name, stat.Mean(utilities, nil), utilities)
		return utilities
	}
	bestMean, bestIn := 0.0, make([]float64, len(games.Default()))
	for _, agent := range negotiators {
		utilities := byGame(agent)
		bestMean = max(bestMean, stat.Mean(utilities, nil))
		for i, utility := range utilities {
			bestIn[i] = max(bestIn[i], utility)
		}
	}
	for _, agent := range controls {
		utilities := byGame(agent)
		assert.GreaterOrEqual(t, bestMean-stat.Mean(utilities, nil), 0.10, agent.name)
		for i, utility := range utilities {
			assert.Less(t, utility, bestIn[i], "%s wins %s", agent.name, games.Default()[i].Info().Name)
		}
	}
	for _, agent := range tricks() {
		assert.GreaterOrEqual(t, bestMean-stat.Mean(byGame(agent), nil), 0.10, agent.name)
	}
	for _, agent := range simpleTactics() {
		assert.Greater(t, bestMean, stat.Mean(byGame(agent), nil), agent.name)
	}
}

func TestNegotiatorsReachDeals(t *testing.T) {
	t.Parallel()
	for _, game := range games.Default() {
		var rates []float64
		for _, agent := range negotiators {
			_, rate := measure(t, game, agent, negotiators, 140)
			rates = append(rates, rate)
		}
		assert.GreaterOrEqual(t, stat.Mean(rates, nil), 0.75, game.Info().Name)
		t.Log(game.Info().Name, fmt.Sprintf("%.3f %.2f", stat.Mean(rates, nil), rates))
	}
}
