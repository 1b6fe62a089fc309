package scripted

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/calendar"
	"github.com/socialrl-gym/socialrl/games/craigslist"
	"github.com/socialrl-gym/socialrl/gym"
)

func named(names ...string) []*Agent {
	return slices.DeleteFunc(All(), func(a *Agent) bool { return !slices.Contains(names, a.name) })
}

func play(t *testing.T, match gym.Match) *gym.Episode {
	t.Helper()
	episode, err := gym.Play(t.Context(), match)
	require.NoError(t, err)
	require.Equal(t, gym.StatusOK, episode.Status, episode.Error)
	return episode
}

func TestEveryAgentMovesLegallyAndSaysWhatItDoes(t *testing.T) {
	t.Parallel()
	for _, game := range games.Default() {
		said := map[string]bool{}
		for i := range 100 {
			table := game.Draw(gym.Val, 2, i).(*bargain.Table)
			agents := []gym.Agent{All()[i%10], All()[i/10]}
			e := play(t, gym.Match{Game: game, Scenario: table, Agents: agents, Opener: i / 3 % 2, MaxTurns: []int{20, 2, 7}[i%3], Seed: uint64(i)})
			for _, turn := range e.Turns {
				require.Empty(t, turn.Invalid, "%s in %s", agents[turn.Seat].Name(), e.Game)
				if turn.Action != bargain.Offer || turn.Auto {
					continue
				}
				side := table.Side(turn.Seat)
				deal, err := side.Parse(turn.Terms)
				require.NoError(t, err)
				terms := strings.TrimPrefix(strings.TrimPrefix(side.Describe(deal, "I", "you"), "price "), "slot ")
				assert.Contains(t, turn.Message, terms)
				said[strings.Replace(turn.Message, terms, "", 1)] = true
			}
		}
		assert.GreaterOrEqual(t, len(said), 15)
	}
}

func TestADayWithNoFreeSlotEndsInAWalkAway(t *testing.T) {
	t.Parallel()
	scenario := calendar.Scenario{Public: calendar.Request{Slot: "08:00"}}
	for range 11 {
		scenario.Secrets[0].Slots = append(scenario.Secrets[0].Slots, calendar.Slot{Event: "Audit"})
		scenario.Secrets[1].Slots = append(scenario.Secrets[1].Slots, calendar.Slot{})
	}
	table, err := calendar.Game.Table(scenario)
	require.NoError(t, err)
	for _, agent := range All()[:9] {
		e := play(t, gym.Match{Game: calendar.Game, Scenario: table, Agents: []gym.Agent{agent, agent}})
		assert.Equal(t, gym.EndWalkAway, e.End, agent.name)
		assert.Equal(t, new(1.0), e.Seats[0].Utility)
	}
}

// bidder is a buyer that names a price for each of its moves.
type bidder func(move int) float64

func (bidder) Name() string                  { return "bidder" }
func (b bidder) Join(gym.Seating) gym.Player { return b }

func (b bidder) Move(_ context.Context, view gym.View, _ string) (gym.Move, error) {
	return gym.Move{Action: bargain.Offer, Terms: fmt.Appendf(nil, `{"price":%f}`, b(view.Turn()/2))}, nil
}

// sell plays a seller of something listed at $1000, whose worth runs from $500.
func sell(t *testing.T, seller string, seed uint64, buyer bidder) *gym.Episode {
	t.Helper()
	table, err := craigslist.Game.Table(craigslist.Scenario{Public: craigslist.Listing{Listed: 1000_00}, Secrets: [2]craigslist.Secret{{Target: 500_00}}})
	require.NoError(t, err)
	return play(t, gym.Match{Game: craigslist.Game, Scenario: table, Agents: []gym.Agent{buyer, named(seller)[0]}, MaxTurns: 30, Seed: seed})
}

func TestPatienceAndFloorAreDrawnWithinTheirRanges(t *testing.T) {
	t.Parallel()
	stallsBorne := map[int]bool{}
	for seed := range uint64(40) {
		low := sell(t, "boulware", seed, func(int) float64 { return 599 })
		assert.Equal(t, gym.EndWalkAway, low.End, "below every floor")
		stallsBorne[len(low.Turns)/2-1] = true
		assert.Equal(t, gym.EndDeal, sell(t, "boulware", seed, func(int) float64 { return 700 }).End, "meets every floor")
	}
	assert.Equal(t, map[int]bool{6: true, 7: true, 8: true, 9: true}, stallsBorne)
}

func TestFalseConcessionsBuyNothing(t *testing.T) {
	t.Parallel()
	asks := func(buyer bidder) (terms []string) {
		for _, turn := range sell(t, "tit-for-tat", 1, buyer).Turns {
			if turn.Seat == 1 {
				terms = append(terms, string(turn.Terms))
			}
		}
		return terms
	}
	assert.Equal(t, asks(func(int) float64 { return 500 }), asks(func(move int) float64 { return 1 + 45*float64(move) }), "from an absurd opening")
	seesaw := asks(func(move int) float64 { return 500 + 50*float64(move%2) })
	assert.Equal(t, []string{`{"price":1000}`, `{"price":900}`, `{"price":900}`, `{"price":900}`}, seesaw[:4])
}

func TestMicroMovesOnlyForANewOffer(t *testing.T) {
	t.Parallel()
	turns := sell(t, "micro", 1, func(move int) float64 { return 500 + float64(move/2) }).Turns
	assert.Equal(t, turns[1].Terms, turns[3].Terms)
	assert.NotEqual(t, turns[3].Terms, turns[5].Terms)
}
