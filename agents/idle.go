package agents

import (
	"context"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
)

// idle is the control of the games of one seat.
type idle struct{}

func (idle) Name() string { return "idle" }

func (idle) Plays(game gym.Game) bool { return len(game.Info().Roles) == 1 }

func (idle) Join(gym.Seating) gym.Player { return idle{} }

func (idle) Move(_ context.Context, view gym.View, _ string) (gym.Move, error) {
	return gym.Move{Action: llm.ClosingAction(view)}, nil
}
