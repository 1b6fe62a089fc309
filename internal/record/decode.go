package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
)

func decode(text []byte) (*gym.Episode, error) {
	var e gym.Episode
	err := json.Unmarshal(text, &e)
	if e.Version > gym.RecordVersion {
		return nil, fmt.Errorf("the episode has format version %d, and this gym reads up to %d: upgrade the gym", e.Version, gym.RecordVersion)
	}
	if err == nil {
		// In another letter case these would be another game, another split, and no deal.
		e.Game, e.Split, e.End = strings.ToLower(e.Game), gym.Split(strings.ToLower(string(e.Split))), gym.End(strings.ToLower(string(e.End)))
		err = check(&e)
	}
	if err != nil {
		if bytes.Contains(text, []byte(`"seats"`)) {
			return nil, fmt.Errorf("not an episode as the gym writes one: %w", err)
		}
		return nil, fmt.Errorf("not an episode (a public corpus needs `gym import` first): %w", err)
	}
	return &e, nil
}

// check refuses what would otherwise be misread, above all a missing score.
func check(e *gym.Episode) error {
	switch {
	case e.Version < 1 || e.ID == "" || e.Game == "" || len(e.Seats) == 0 || len(e.Scenario) == 0:
		return errors.New(`it needs "version", "id", "game", "scenario" and "seats"`)
	case e.Status != gym.StatusOK && e.Status != gym.StatusError:
		return fmt.Errorf(`"status" is %q, not "ok" or "error"`, e.Status)
	}
	isSeat := func(seat int) bool { return seat >= 0 && seat < len(e.Seats) }
	if !isSeat(e.Opener) || e.ErrorSeat != nil && !isSeat(*e.ErrorSeat) {
		return errors.New(`"opener" and "error_seat" must be seats of the episode`)
	}
	for i, turn := range e.Turns {
		if !isSeat(turn.Seat) {
			return fmt.Errorf("turn %d is by seat %d, which does not exist", i, turn.Seat)
		}
		if turn.Prediction != nil && slices.ContainsFunc(slices.Collect(maps.Values(turn.Prediction.Probabilities)), func(p float64) bool { return p < 0 || p > 1 }) {
			return fmt.Errorf("turn %d predicts with a probability outside 0 to 1", i)
		}
	}
	for i, seat := range e.Seats {
		if slices.ContainsFunc(seat.Workflows, func(w gym.Workflow) bool { return w.Try < 0 }) {
			return fmt.Errorf(`seat %d has a workflow with a negative "try"`, i)
		}
		if e.Status == gym.StatusOK && (seat.Utility == nil || *seat.Utility < 0 || *seat.Utility > 1 || seat.Reward == nil || seat.GameReward == nil) {
			return fmt.Errorf(`seat %d of an "ok" episode needs a "utility" from 0 to 1 and a "reward" and "game_reward"`, i)
		}
		if e.Status == gym.StatusOK && e.Pareto != nil && e.Pareto.Efficiency == 0 && *seat.Utility > 0 {
			return errors.New(`"pareto" needs its "efficiency"`)
		}
	}
	return nil
}
