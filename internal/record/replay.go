package record

import (
	"errors"
	"fmt"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/referee"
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

// RestoreOutcome has the game score an episode again that was played out, and then lost its scores.
func RestoreOutcome(e *gym.Episode, scenario gym.Scenario) error {
	state, err := Replay(scenario, e.Opener, e.MaxTurns, e.Turns)
	if err != nil {
		return err
	}
	outcome, forfeits := state.Outcome(), 0
	for _, turn := range e.Turns {
		if turn.Action == gym.ActionForfeit && turn.Seat == e.Turns[len(e.Turns)-1].Seat {
			forfeits++
		}
	}
	if forfeits == referee.ForfeitsPerSeat {
		outcome.End = gym.EndForfeit
	} else if _, open := state.Next(); open {
		return errors.New("its turns stop before the game's end, and it names no error_seat: correct or remove the line")
	}
	e.Error, e.ErrorKind = "", ""
	e.SetOutcome(outcome)
	return nil
}
