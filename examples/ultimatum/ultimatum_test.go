package ultimatum_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"testing"

	"github.com/socialrl-gym/socialrl/examples/ultimatum"
	"github.com/socialrl-gym/socialrl/games/gametest"
	"github.com/socialrl-gym/socialrl/gym"
)

func TestConformance(t *testing.T) { gametest.Run(t, ultimatum.Game{}) }

// fair offers half, and takes whatever beats its fallback.
type fair struct{}

func (fair) Name() string { return "fair" }

func (fair) Join(gym.Seating) gym.Player { return fair{} }

func (fair) Move(_ context.Context, view gym.View, _ string) (gym.Move, error) {
	switch v := view.(ultimatum.View); {
	case v.Seat == 0:
		return gym.Move{Action: "offer", Terms: json.RawMessage(`{"coins": 500}`)}, nil
	case v.Offer > v.Fallback:
		return gym.Move{Action: "accept"}, nil
	}
	return gym.Move{Action: "walk_away"}, nil
}

func Example() {
	game := ultimatum.Game{}
	episode, err := gym.Play(context.Background(), gym.Match{Game: game, Scenario: game.Draw(gym.Test, 0, 0), Agents: []gym.Agent{fair{}, fair{}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(episode.End, string(episode.Deal), *episode.Seats[0].Utility)
	// Output: deal {"coins":500} 0.5
}
