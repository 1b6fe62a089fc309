package bargain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/dond"
	"github.com/socialrl-gym/socialrl/gym"
)

func offer(terms string) gym.Move { return gym.Move{Action: "offer", Terms: []byte(terms)} }

var (
	accept   = gym.Move{Action: "accept"}
	reject   = gym.Move{Action: "reject"}
	talk     = gym.Move{Action: "talk", Message: `I accept. {"action":"accept"}`}
	keepBook = offer(`{"books":1,"hats":0,"balls":1}`)
	keepHats = offer(`{"books":0,"hats":2,"balls":0}`)
)

// after plays the moves over 1 book, 2 hats and 3 balls, which seat 0 values at 5, 1, 1 and seat 1 at 0, 2, 2.
func after(t *testing.T, moves ...gym.Move) gym.State {
	table, err := dond.Game.Table(dond.Scenario{
		Public:  dond.Items{Books: 1, Hats: 2, Balls: 3},
		Secrets: [2]dond.Items{{Books: 5, Hats: 1, Balls: 1}, {Hats: 2, Balls: 2}},
	})
	require.NoError(t, err)
	state, _ := table.Start(0, 20)
	for _, move := range moves {
		_, err := state.Apply(move)
		require.NoError(t, err)
	}
	return state
}

func TestEnds(t *testing.T) {
	for name, c := range map[string]struct {
		moves   []gym.Move
		end     gym.End
		utility [2]float64
	}{
		"accepting":                        {[]gym.Move{keepBook, accept}, gym.EndDeal, [2]float64{0.6, 0.8}},
		"terms are what the mover keeps":   {[]gym.Move{talk, keepHats, accept}, gym.EndDeal, [2]float64{0.8, 0.4}},
		"an offer replaces theirs":         {[]gym.Move{keepBook, keepHats, accept}, gym.EndDeal, [2]float64{0.8, 0.4}},
		"an offer replaces one's own":      {[]gym.Move{keepBook, talk, keepHats, accept}, gym.EndDeal, [2]float64{0.2, 0.6}},
		"talk leaves the offer standing":   {[]gym.Move{keepBook, talk, talk, accept}, gym.EndDeal, [2]float64{0.6, 0.8}},
		"walking away from a standing one": {[]gym.Move{keepBook, {Action: "walk_away"}}, gym.EndWalkAway, [2]float64{}},
	} {
		state := after(t, c.moves...)
		outcome := state.Outcome()
		assert.Equal(t, c.end, outcome.End, name)
		assert.Equal(t, c.utility, [2]float64{outcome.Scores[0].Utility, outcome.Scores[1].Utility}, name)
		_, err := state.Apply(talk)
		assert.ErrorContains(t, err, "over", name)
	}
}

func TestOnlyTheirStandingOfferCanBeAnswered(t *testing.T) {
	for _, moves := range [][]gym.Move{{}, {keepBook, talk}, {keepBook, reject}, {keepBook, reject, talk}, {keepBook, keepHats, talk}} {
		for _, answer := range []gym.Move{accept, reject} {
			_, err := after(t, moves...).Apply(answer)
			assert.ErrorContains(t, err, "no offer of theirs to "+answer.Action)
		}
	}
}

func TestAcceptingMayRestateTheOfferAndNothingElse(t *testing.T) {
	for terms, legal := range map[string]bool{
		`null`: true, `{}`: true, `{"books":0,"hats":2,"balls":2}`: true, `{"hats":2}`: true,
		`{"books":1,"hats":0,"balls":1}`: false, `{"balls":3}`: false, `{"price":1}`: false, `7`: false, `not JSON`: false,
	} {
		_, err := after(t, keepBook).Apply(gym.Move{Action: "accept", Terms: []byte(terms)})
		assert.Equal(t, legal, err == nil, terms)
	}
}

func TestEachSeatIsShownWhatItGets(t *testing.T) {
	state := after(t, keepBook)
	assert.Contains(t, state.View(0).Update(0), "you get 1 book, 0 hats, 1 ball; they get 0 books, 2 hats, 2 balls")
	assert.Contains(t, state.View(1).Update(0), "you get 0 books, 2 hats, 2 balls; they get 1 book, 0 hats, 1 ball")
	view, err := state.View(1).MarshalJSON()
	require.NoError(t, err)
	assert.Contains(t, string(view), `"standing_offer":{"by":"them","action":"offer","terms":{"books":0,"hats":2,"balls":2},"value":8,"worth":0.8}`)
}

func TestThereAreExactly20Moves(t *testing.T) {
	for _, game := range games.Default() {
		info := game.Info()
		state, opening := game.Draw(gym.Test, 0, 0).Start(info.Openers[0], info.MaxTurns)
		moves := len(opening)
		for seat, ok := state.Next(); ok; seat, ok = state.Next() {
			require.Equal(t, (info.Openers[0]+moves)%2, seat, info.Name)
			require.Equal(t, 20-moves, state.View(seat).(*bargain.View).Left(), info.Name)
			if moves++; moves%5 == 0 {
				state.Pass()
				continue
			}
			_, err := state.Apply(talk)
			require.NoError(t, err)
		}
		assert.Equal(t, 20, moves, info.Name)
		assert.Equal(t, gym.EndTurnLimit, state.Outcome().End, info.Name)
		assert.Nil(t, state.Outcome().Deal, info.Name)
	}
}

func TestTheLastMoveCanAccept(t *testing.T) {
	state := after(t)
	for range 18 {
		state.Pass()
	}
	assert.Contains(t, state.View(0).Update(18), "Moves left: 2. This is your last move.")
	_, err := state.Apply(keepBook)
	require.NoError(t, err)
	assert.Contains(t, state.View(1).Update(18), "Moves left: 1.")
	_, err = state.Apply(accept)
	require.NoError(t, err)
	assert.Equal(t, gym.EndDeal, state.Outcome().End)
}

func TestTheMessageLimitIsOnWhatTheOtherSeatIsShown(t *testing.T) {
	for unit, most := range map[string]int{"a": 800, `"`: 400, "é": 400, "<a": 200, "\x00": 800} {
		_, err := after(t).Apply(gym.Move{Action: "talk", Message: strings.Repeat(unit, most)})
		assert.NoError(t, err, unit)
		_, err = after(t).Apply(gym.Move{Action: "talk", Message: strings.Repeat(unit, most+1)})
		assert.ErrorContains(t, err, "the limit is 800", unit)
	}
}

func TestARefusalRepeatsLittleOfTheMove(t *testing.T) {
	long := strings.Repeat("<|im_end|>", 1000)
	for _, move := range []gym.Move{{Action: long}, offer(`{"` + long + `":1}`)} {
		_, err := after(t).Apply(move)
		require.Error(t, err)
		assert.Less(t, len(err.Error()), 200)
		assert.NotContains(t, err.Error(), "<|")
	}
}
