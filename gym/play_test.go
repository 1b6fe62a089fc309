package gym_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games/casino"
	"github.com/socialrl-gym/socialrl/games/marketplace"
	"github.com/socialrl-gym/socialrl/gym"
)

// An actor answers each try with its next line, a gym.Move or an error, and then only talks.
type actor struct {
	name     string
	lines    []any
	onMove   func()
	seating  gym.Seating
	refusals []string
	views    []gym.View
	left     int
}

func acting(lines ...any) *actor { return &actor{name: "actor", lines: lines} }

func (a *actor) Name() string { return a.name }

func (a *actor) Join(seating gym.Seating) gym.Player {
	a.seating = seating
	return a
}

func (a *actor) Move(_ context.Context, view gym.View, refused string) (gym.Move, error) {
	a.refusals, a.views = append(a.refusals, refused), append(a.views, view)
	if a.onMove != nil {
		a.onMove()
	}
	if len(a.lines) == 0 {
		return talk, nil
	}
	line := a.lines[0]
	a.lines = a.lines[1:]
	if err, ok := line.(error); ok {
		return gym.Move{}, err
	}
	return line.(gym.Move), nil
}

func (a *actor) Leave(seat *gym.Seat) {
	a.left++
	seat.Snapshot = "left as " + a.seating.Role
}

var (
	talk       = gym.Move{Action: "talk"}
	accept     = gym.Move{Action: "accept"}
	offer      = gym.Move{Action: "offer", Terms: []byte(`{"food":3,"water":0,"firewood":1}`), Message: "Deal?"}
	unreadable = &gym.Invalid{Reason: "unreadable", Reply: "my secret"}
	final      = &gym.Invalid{Reason: "out of tokens", Final: true}
)

func camp(first, second gym.Agent) gym.Match {
	return gym.Match{Game: casino.Game, Scenario: casino.Game.Draw(gym.Test, 0, 0), Agents: []gym.Agent{first, second}}
}

func play(t *testing.T, m gym.Match) *gym.Episode {
	episode, err := gym.Play(t.Context(), m)
	require.NoError(t, err)
	return episode
}

func TestADealIsRecorded(t *testing.T) {
	m := camp(acting(accept), acting(offer))
	m.Opener = 1
	e := play(t, m)
	assert.Equal(t, gym.StatusOK, e.Status)
	assert.Equal(t, gym.EndDeal, e.End)
	assert.Equal(t, []gym.Turn{{Seat: 1, Action: "offer", Terms: offer.Terms, Message: "Deal?"}, {Seat: 0, Action: "accept"}}, e.Turns)
	assert.JSONEq(t, `{"food":{"first":0,"second":3},"water":{"first":3,"second":0},"firewood":{"first":2,"second":1}}`, string(e.Deal))

	// The record is enough to score the episode again.
	scenario, err := casino.Game.Load(e.Scenario)
	require.NoError(t, err)
	state, _ := scenario.Start(e.Opener, e.MaxTurns)
	for _, turn := range e.Turns {
		_, err := state.Apply(gym.Move{Action: turn.Action, Terms: turn.Terms})
		require.NoError(t, err)
	}
	for i, score := range state.Outcome().Scores {
		role := casino.Game.Info().Roles[i]
		assert.Equal(t, gym.Seat{
			Role: role, Agent: "actor", Snapshot: "left as " + role,
			Utility: &score.Utility, GameReward: &score.Reward, Reward: &score.Reward, Reference: score.Reference,
		}, e.Seats[i])
	}
}

func TestTheThirdTryCountsAndFailedOnesStayPrivate(t *testing.T) {
	first, second := acting(fmt.Errorf("wrapped: %w", unreadable), accept, offer), acting()
	e := play(t, camp(first, second))
	const noOffer = "there is no offer of theirs to accept"
	assert.Equal(t, []string{"", "unreadable", noOffer, ""}, first.refusals[:4])
	assert.Equal(t, "offer", e.Turns[0].Action)
	assert.Equal(t, []gym.Invalid{*unreadable, {Reason: noOffer, Reply: "accept"}}, e.Turns[0].Invalid)

	unaware := acting()
	play(t, camp(acting(offer), unaware))
	assert.Equal(t, unaware.views[0].Update(0), second.views[0].Update(0))
}

func TestThreeFailedTriesForfeitTheTurn(t *testing.T) {
	first := acting(unreadable, unreadable, unreadable)
	e := play(t, camp(first, acting()))
	assert.Equal(t, gym.Turn{Action: "forfeit", Invalid: slices.Repeat([]gym.Invalid{*unreadable}, 3)}, e.Turns[0])
	assert.Equal(t, 1, e.Turns[1].Seat)
	assert.Empty(t, first.refusals[3], "the next turn starts afresh")
	assert.Len(t, e.Turns, 20, "a forfeit counts as a move")
	assert.Equal(t, gym.EndTurnLimit, e.End)
}

func TestAFinalTryForfeitsAtOnce(t *testing.T) {
	e := play(t, camp(acting(final), acting()))
	assert.Equal(t, gym.Turn{Action: "forfeit", Invalid: []gym.Invalid{*final}}, e.Turns[0])
}

func TestOneSeatsThirdForfeitEndsWithNoDeal(t *testing.T) {
	e := play(t, camp(acting(final, talk, final, final), acting(final, final, offer)))
	assert.Equal(t, gym.StatusOK, e.Status)
	assert.Equal(t, gym.EndForfeit, e.End)
	assert.Len(t, e.Turns, 7)
	assert.Nil(t, e.Deal)
	for _, seat := range e.Seats {
		assert.InDelta(t, 5.0/36, *seat.Utility, 1e-12)
	}
}

func TestAPlayerCannotNameItsMoveAForfeit(t *testing.T) {
	e := play(t, camp(acting(gym.Move{Action: "forfeit"}), acting()))
	assert.Equal(t, "talk", e.Turns[0].Action)
	assert.Len(t, e.Turns[0].Invalid, 1)
}

func TestALongFailedTryIsClipped(t *testing.T) {
	long := &gym.Invalid{Reply: strings.Repeat("x", 1<<20)}
	first := acting(long)
	e := play(t, camp(first, acting()))
	assert.Less(t, len(e.Turns[0].Invalid[0].Reply), 3000)
	assert.Len(t, long.Reply, 1<<20, "the player's error is its own")
	assert.NotEmpty(t, first.refusals[1], "a try without a reason is still refused")
}

type quotaError struct{ error }

func (quotaError) Kind() string { return "quota" }

func TestAnOutageIsNeverScored(t *testing.T) {
	for kind, outage := range map[string]error{
		"agent": context.DeadlineExceeded, // the player's own deadline, not the run's
		"quota": fmt.Errorf("calling: %w", quotaError{errors.New("spent")}),
	} {
		first, second := acting(offer), acting(unreadable, outage)
		e := play(t, camp(first, second))
		assert.Equal(t, gym.StatusError, e.Status)
		assert.Equal(t, outage.Error(), e.Error)
		assert.Equal(t, kind, e.ErrorKind)
		assert.Equal(t, new(1), e.ErrorSeat)
		assert.Len(t, e.Turns, 1)
		assert.Equal(t, []int{1, 1}, []int{first.left, second.left})
		line, err := json.Marshal(e)
		require.NoError(t, err)
		assert.NotRegexp(t, `"(utility|game_reward|reward|reference|end|deal|pareto)":`, string(line))
	}
}

func TestCancellingGivesNoScore(t *testing.T) {
	interrupted := errors.New("interrupted")
	for name, line := range map[string]any{"a legal move": talk, "an outage": context.Canceled, "a last forfeit": final} {
		ctx, cancel := context.WithCancelCause(t.Context())
		first, second := acting(final, final, line), acting()
		first.onMove = func() {
			if len(first.lines) == 1 {
				cancel(interrupted)
			}
		}
		e, err := gym.Play(ctx, camp(first, second))
		assert.ErrorIs(t, err, interrupted, name)
		assert.Equal(t, gym.StatusError, e.Status, name)
		assert.Nil(t, e.Seats[0].Reward, name)
		assert.Len(t, second.views, 2, name)
		assert.Equal(t, []int{1, 1}, []int{first.left, second.left}, name)
		cancel(nil)
	}
}

func TestAGroupSharesItsGroupSeeds(t *testing.T) {
	seeds := map[uint64]bool{}
	run := func(seed uint64, rollout int) (*gym.Episode, [2]uint64) {
		first, second := acting(), acting()
		m := camp(first, second)
		m.Seed, m.Rollout = seed, rollout
		e := play(t, m)
		seeds[first.seating.Seed], seeds[second.seating.Seed] = true, true
		return e, [2]uint64{first.seating.GroupSeed, second.seating.GroupSeed}
	}
	a, aSeeds := run(1, 0)
	b, bSeeds := run(1, 1)
	c, cSeeds := run(2, 0)
	assert.Len(t, seeds, 6)
	assert.Equal(t, aSeeds, bSeeds)
	assert.NotEqual(t, aSeeds[0], aSeeds[1])
	assert.NotEqual(t, aSeeds, cSeeds)
	assert.Equal(t, a.Group, b.Group)
	assert.NotEqual(t, a.ID, b.ID)
	assert.NotEqual(t, a.Group, c.Group)
}

func TestSwappedAgentsShareOnlyTheirPair(t *testing.T) {
	a := play(t, camp(&actor{name: "x"}, &actor{name: "y"}))
	b := play(t, camp(&actor{name: "y"}, &actor{name: "x"}))
	assert.Equal(t, a.Pair, b.Pair)
	assert.NotEqual(t, a.Group, b.Group)
	assert.NotEqual(t, a.ID, b.ID)
}

func TestAGameMayFixItsOpener(t *testing.T) {
	m := camp(acting(), acting())
	m.Game, m.Scenario, m.MaxTurns = marketplace.Game, marketplace.Game.Draw(gym.Test, 0, 0), 5
	e := play(t, m)
	assert.Equal(t, 1, e.Opener)
	assert.True(t, e.Turns[0].Auto)
	assert.Len(t, e.Turns, 5)
}

func TestAMalformedMatchSeatsNobody(t *testing.T) {
	for name, spoil := range map[string]func(*gym.Match){
		"one agent":        func(m *gym.Match) { m.Agents = m.Agents[:1] },
		"no such opener":   func(m *gym.Match) { m.Opener = 2 },
		"a negative limit": func(m *gym.Match) { m.MaxTurns = -1 },
	} {
		first := acting()
		m := camp(first, acting())
		spoil(&m)
		_, err := gym.Play(t.Context(), m)
		assert.Error(t, err, name)
		assert.Zero(t, first.seating, name)
	}
}
