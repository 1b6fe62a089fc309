package support

import (
	"context"
	"errors"

	"github.com/socialrl-gym/socialrl/gym"
)

// Oracle plays each task's reference solution, which knows the kind of task and takes all else from the tools.
var Oracle gym.Agent = oracle{}

type oracle struct{}

func (oracle) Name() string { return "oracle" }

func (oracle) Plays(game gym.Game) bool { return game == Game }

func (oracle) Join(gym.Seating) gym.Player { return &solver{} }

type solver struct{ moves []gym.Move }

func (s *solver) Move(_ context.Context, seen gym.View, refused string) (_ gym.Move, err error) {
	v, ok := seen.(*view)
	if !ok {
		return gym.Move{}, errors.New("oracle plays only support")
	}
	if s.moves == nil {
		if s.moves, err = v.task.Solve(0); err != nil {
			return gym.Move{}, err
		}
	}
	if refused != "" || v.Turn() >= len(s.moves) { // as it is under a --max-turns that is too low
		return gym.Move{}, &gym.Invalid{Reason: "the reference solution needs more moves", Final: true}
	}
	return s.moves[v.Turn()], nil
}
