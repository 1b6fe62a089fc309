package score

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// OwnTerms are the user's own rewards that are on, by name.
type OwnTerms map[string]ownTerm

type ownTerm struct {
	*agents.Reward
	weight float64
}

// Set turns on the reward that find has under a name.
func (o OwnTerms) Set(find func(name string) (*agents.Reward, error), name string, weight float64) error {
	reward, err := find(strings.TrimSpace(name))
	if err != nil {
		return err
	}
	if _, twice := o[reward.Name]; twice || weight == 0 || !isFinite(weight) {
		return fmt.Errorf("give %s once, with a weight that is a number other than 0, such as 0.2 or -1", reward.Name)
	}
	o[reward.Name] = ownTerm{reward, weight}
	return nil
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Settings are what an episode stores of them.
func (o OwnTerms) Settings() map[string]record.OwnReward {
	settings := map[string]record.OwnReward{}
	for name, term := range o {
		settings[name] = record.OwnReward{Weight: term.weight, Digest: term.Digest}
	}
	return settings
}

// Judges has the model that answers each question.
func (o OwnTerms) Judges() (judges []gym.Agent) {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		if judge := o[name].Judge; judge != nil {
			judges = append(judges, judge)
		}
	}
	return judges
}

// addOwnTerms sets each seat's reward to its game reward plus the user's own terms. Each is shown the episode with no
// term at all, so that none depends on which others are on.
func (s Scorer) addOwnTerms(ctx context.Context, e *gym.Episode, scenario gym.Scenario) {
	terms := map[string][]*float64{}
	for i := range e.Seats {
		seat := &e.Seats[i]
		for name, value := range seat.RewardTerms {
			if s.KeepOwn && !slices.Contains(record.BuiltInTerms, name) {
				if terms[name] == nil {
					terms[name] = make([]*float64, len(e.Seats))
				}
				terms[name][i] = &value
			}
		}
		seat.Reward, seat.RewardTerms = new(*seat.GameReward), nil
		for round := range seat.Workflows {
			seat.Workflows[round].Reward = nil
		}
		if !s.KeepOwn {
			seat.RewardUsage = nil
		}
	}
	if len(terms)+len(s.Own) == 0 { // as in most episodes, which sorting nothing would slow
		return
	}
	for _, name := range slices.Sorted(maps.Keys(s.Own)) {
		var err error
		if terms[name], err = s.Own[name].Terms(ctx, e, scenario, s.Own[name].weight); err != nil {
			fail(e, record.KindReward, "the reward "+name, err)
			return
		}
	}
	for _, name := range slices.Sorted(maps.Keys(terms)) {
		for i, value := range terms[name] {
			if value == nil {
				continue
			}
			addTerm(&e.Seats[i], name, *value)
			if !isFinite(*e.Seats[i].Reward) {
				fail(e, record.KindReward, "the reward "+name, errors.New("its number, times its weight, is too large to add"))
				return
			}
		}
	}
}
