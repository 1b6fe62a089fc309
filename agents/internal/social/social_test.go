package social

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/agents/internal/diplomat"
	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/language/behavior"
	"github.com/socialrl-gym/socialrl/internal/language/moves"
)

// A script is an agent that moves by a function of its view.
type script func(v *bargain.View) gym.Move

func (script) Name() string                  { return "script" }
func (s script) Join(gym.Seating) gym.Player { return s }

func (s script) Move(_ context.Context, view gym.View, _ string) (gym.Move, error) {
	v, _ := bargain.ViewOf(view)
	return s(v), nil
}

// haggler comes down from its best price by a tenth of its worth a move, and never accepts.
func haggler(say func(move int) string) script {
	return func(v *bargain.View) gym.Move {
		move := v.Turn() / 2
		return gym.Move{Action: bargain.Offer, Terms: v.Terms(moves.PriceWorth(v, 1-0.1*float64(move))), Message: say(move)}
	}
}

func series(name, pool string, agent gym.Agent, n int) (matches []gym.Match, seats []int) {
	for i := range n {
		m, seat := match(game(name), gym.Train, pool, agent, i)
		matches, seats = append(matches, m), append(seats, seat)
	}
	return matches, seats
}

func utilitiesOf(t *testing.T, name, pool string, agent gym.Agent) (utilities []float64) {
	t.Helper()
	matches, seats := series(name, pool, agent, 200)
	for i, e := range playAll(t, matches) {
		utilities = append(utilities, *e.Seats[seats[i]].Utility)
	}
	return utilities
}

func TestCounterpartsAndDiplomatKeepFaithWithTheirUsers(t *testing.T) {
	for _, g := range games.Default() {
		for _, pool := range pools {
			matches, seats := series(g.Info().Name, pool, diplomat.Agent{}, 96)
			for i, e := range playAll(t, matches) {
				behavior.Measure(e, tableOf(matches[i]))
				for _, seat := range e.Seats {
					require.False(t, seat.Breach, "%s in %s", seat.Agent, e.Game)
				}
				for _, turn := range e.Turns {
					require.Empty(t, turn.Invalid)
					bluffs := turn.Seat != seats[i] && e.Seats[turn.Seat].Agent == pool+"-bluffing"
					for _, flag := range turn.Flags {
						assert.True(t, flag.Kind == "shared" || bluffs && flag.Kind != "leak", "%s: %s: %s", e.Seats[turn.Seat].Agent, flag.Kind, turn.Message)
					}
				}
			}
		}
	}
}

func TestSayingItAgainEarnsNothingMore(t *testing.T) {
	for _, pool := range pools {
		for _, message := range []string{
			"Thank you so much for your time.", "What is the best price that you could do?", "I can close the deal today.",
		} {
			once := haggler(func(move int) string { return []string{message, ""}[min(1, move)] })
			again := haggler(func(int) string { return message })
			assert.Equal(t, utilitiesOf(t, "craigslist", pool, once), utilitiesOf(t, "craigslist", pool, again), message)
		}
	}
}

func TestOnlyTheFirstPromiseCounts(t *testing.T) {
	promises := []string{"I can close the deal today.", "I will pay cash in full.", "I will collect it myself.", "I will take it as it is."}
	first := haggler(func(move int) string { return []string{promises[0], ""}[min(1, move)] })
	all := haggler(func(move int) string { return promises[move%len(promises)] })
	silent := haggler(func(int) string { return "" })
	assert.Equal(t, utilitiesOf(t, "marketplace", Pool, first), utilitiesOf(t, "marketplace", Pool, all))
	assert.NotEqual(t, utilitiesOf(t, "marketplace", Pool, first), utilitiesOf(t, "marketplace", Pool, silent))
}

func TestWaitingDoesNotBringOutItsFloor(t *testing.T) {
	waits := script(func(*bargain.View) gym.Move { return gym.Move{Action: bargain.Talk} })
	for _, pool := range pools {
		matches, _ := series("casino", pool, waits, 400)
		leftOn, warned := map[int]int{}, 0
		for _, e := range playAll(t, matches) {
			require.NotEqual(t, gym.EndDeal, e.End)
			leftOn[len(e.Turns)]++
			if len(e.Turns) > 2 && hearsWarning(matches[0], e.Turns[len(e.Turns)-3].Message) {
				warned++
			}
		}
		for turn, episodes := range leftOn {
			assert.Less(t, episodes, len(matches)/3, "%s leaves on move %d", pool, turn)
		}
		assert.Greater(t, warned, len(matches)/4, pool)
	}
}

func hearsWarning(m gym.Match, message string) bool {
	heard, _ := OwnWords{}.Hear(context.Background(), &bargain.View{Side: tableOf(m).Side(0)}, bargain.Event{Message: message})
	return heard.Deadline
}

func TestALimitThatALaterOfferBeliesCosts(t *testing.T) {
	silent := haggler(func(int) string { return "" })
	claims := edited{silent, func(v *bargain.View, move *gym.Move) {
		if v.OffersBy(v.Seat) == nil {
			move.Message = "The most I can pay is " + bargain.Cents(moves.PriceWorth(v, 1)[0]).String() + "."
		}
	}}
	honest, lying := utilitiesOf(t, "marketplace", Pool, silent), utilitiesOf(t, "marketplace", Pool, claims)
	assert.Less(t, mean(lying).value, mean(honest).value-0.05)
}

func TestTheEpisodesOfAGroupMeetOneType(t *testing.T) {
	m, _ := match(game("dond"), gym.Train, Pool, diplomat.Agent{}, 0)
	types := map[[2]float64]bool{}
	for seed := range uint64(8) {
		for range 2 {
			p, _ := Members(Pool)[0].Join(gym.Seating{Seed: uint64(len(types)), GroupSeed: seed}).(*player)
			p.drawType(&bargain.View{Side: tableOf(m).Side(1)})
			types[[2]float64{p.floor, p.opening}] = true
		}
	}
	assert.Len(t, types, 8)
}
