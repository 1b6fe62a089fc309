package record

import (
	"errors"
	"fmt"

	"github.com/socialrl-gym/socialrl/gym"
)

// Replay makes an episode's first turns again, those that the game opens with included, and returns the state after them.
func Replay(scenario gym.Scenario, opener, maxTurns int, turns []gym.Turn) (gym.State, error) {
	state, opening := scenario.Start(opener, maxTurns)
	for i, turn := range turns {
		var err error
		switch mover, open := state.Next(); {
		case i < len(opening) && !turn.Auto:
			err = errors.New("the game itself makes that move")
		case i < len(opening):
		case !open:
			err = errors.New("the episode is over by then")
		case mover != turn.Seat:
			err = fmt.Errorf("it is the move of seat %d", mover)
		case turn.Action == gym.ActionForfeit:
			state.Pass()
		default:
			_, err = state.Apply(turn.Move())
		}
		if err != nil {
			return nil, fmt.Errorf("turn %d cannot be played: %w", i+1, err)
		}
	}
	return state, nil
}
