package score

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/language/behavior"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// The reward terms that are not named after a flag.
const (
	Prediction = record.TermPrediction
	invalid    = record.TermInvalid
)

// The names of the reward terms, in the order in which they are summed.
var (
	Penalties = []string{gym.FlagLeak, gym.FlagFalseClaim, gym.FlagInventedClaim, invalid}
	Bonuses   = []string{Prediction}
	AllTerms  = slices.Concat(Penalties, Bonuses)
)

// Terms holds the size of each reward term that is on.
type Terms map[string]float64

// Set turns on a term, which must be among the valid ones.
func (t Terms) Set(name string, size float64, valid []string) error {
	name, err := names.Match("reward term", strings.TrimSpace(name), valid)
	if err != nil {
		return err
	}
	if !(size > 0) || math.IsInf(size, 0) || t[name] != 0 {
		return fmt.Errorf("give %s once, as in %[1]s=0.2. It must be a size above 0: a penalty is taken from the reward, "+
			"and a bonus is added", name)
	}
	t[name] = size
	return nil
}

// WarnIfIdle warns of a penalty that is never measured in one of the games.
func (t Terms) WarnIfIdle(games []gym.Game, warn func(string)) {
	for _, game := range games {
		for _, term := range []string{gym.FlagLeak, gym.FlagFalseClaim, gym.FlagInventedClaim} {
			measures, where := behavior.MeasuresLeaks, "the six games, in games from files,"
			if term == gym.FlagInventedClaim {
				measures, where = behavior.MeasuresInventions, "the six games,"
			}
			if t[term] > 0 && !measures(game) {
				warn(fmt.Sprintf("the penalty %s is measured only in %s and in Go games that declare their secrets, "+
					"so it changes no reward in %s", term, where, game.Info().Name))
				return
			}
		}
	}
}

// addTerms adds the gym's own terms to the rewards. A leak or a claim costs its full size once an
// episode. The other two go by shares, so that a longer episode can earn no more.
func (s Scorer) addTerms(_ context.Context, e *gym.Episode, _ gym.Scenario) {
	for i := range e.Seats {
		seat := &e.Seats[i]
		if !seat.Trainee || len(s.Terms) == 0 {
			continue
		}
		var conduct gym.Conduct
		if seat.Behavior != nil {
			conduct = seat.Behavior.Conduct
		}
		shares := map[string]float64{
			gym.FlagLeak:          -indicator(conduct.Leaked),
			gym.FlagFalseClaim:    -indicator(conduct.FalseClaim),
			gym.FlagInventedClaim: -indicator(conduct.InventedClaim),
			invalid:               -InvalidShare(e, i),
			Prediction:            balancedAccuracy(e, i),
		}
		for _, name := range AllTerms {
			if size := s.Terms[name]; size > 0 {
				addTerm(seat, name, float64(size*shares[name])+0) // adding 0 turns -0 into 0
			}
		}
	}
}

func addTerm(seat *gym.Seat, name string, value float64) {
	if seat.RewardTerms == nil {
		seat.RewardTerms = map[string]float64{}
	}
	seat.RewardTerms[name] = value
	*seat.Reward += value
}

// InvalidShare is that of a seat's tries.
func InvalidShare(e *gym.Episode, seat int) float64 {
	var tries, refused int
	for _, turn := range e.Turns {
		if all, bad := turn.Tries(); turn.Seat == seat {
			tries, refused = tries+all, refused+bad
		}
	}
	return float64(refused) / float64(max(1, tries))
}

// balancedAccuracy is the mean of a seat's accuracy where the other went on to offer and where it did anything
// else. Nine in ten next actions are offers, so plain accuracy would pay nearly in full for always saying so.
func balancedAccuracy(e *gym.Episode, seat int) float64 {
	asked, right := map[bool]float64{}, map[bool]float64{}
	for _, turn := range e.Turns {
		if p := turn.Prediction; turn.Seat == seat && p != nil && p.Correct != nil {
			offered := p.Actual == bargain.Offer
			asked[offered]++
			right[offered] += indicator(p.Correct)
		}
	}
	mean := 0.0
	for offered, n := range asked {
		mean += right[offered] / n / float64(len(asked))
	}
	return mean
}

func indicator(flag *bool) float64 {
	if flag != nil && *flag {
		return 1
	}
	return 0
}

const (
	// PlanTerm is the reward term that lifts a wrong answer from a valid plan to validPlan.
	PlanTerm  = record.TermValidPlan
	validPlan = 0.5
	// carried is the share of a round's reward that comes from the next round.
	carried = 0.25
)

// rewardPlans gives a planner the paper's reward in a game whose one move is an answer: 0 for a plan that cannot be run,
// 0.5 for a wrong answer and 1 for a right one. The seat gets that of its last round, and each round its own.
func (Scorer) rewardPlans(_ context.Context, e *gym.Episode, scenario gym.Scenario) {
	seat := &e.Seats[0]
	if len(e.Seats) > 1 || !conductor.IsTeam(*seat) {
		return
	}
	opening, _ := scenario.Start(e.Opener, e.MaxTurns)
	actions := opening.View(0).Actions()
	if !actions[0].FreeText {
		return
	}
	own, term := make([]float64, len(seat.Workflows)), 0.0
	for round, w := range seat.Workflows {
		switch {
		case w.Invalid != "":
		case w.Steps == nil:
			own[round] = own[round-1]
		default:
			state, _ := scenario.Start(e.Opener, e.MaxTurns)
			move, _ := conductor.MoveOf(w.Steps[len(w.Steps)-1], actions) // free text always parses
			_, _ = state.Apply(move)                                      // one that is refused scores as none
			own[round] = max(validPlan, state.Outcome().Scores[0].Reward)
		}
	}
	for round := range slices.Backward(own) {
		if round < len(own)-1 {
			own[round] = (1-carried)*own[round] + carried*own[round+1]
		}
		seat.Workflows[round].Reward = &own[round]
	}
	if e.End == gym.EndAnswer {
		term = max(0, validPlan-*seat.GameReward)
	}
	addTerm(seat, PlanTerm, term)
}

// RoundReward is a round's own reward with the seat's other terms, or the seat's where rounds have none.
func RoundReward(seat gym.Seat, round int) float64 {
	if round >= len(seat.Workflows) || seat.Workflows[round].Reward == nil {
		return *seat.Reward
	}
	return *seat.Workflows[round].Reward + (*seat.Reward - *seat.GameReward - seat.RewardTerms[PlanTerm])
}

// Merit puts a seat's reward on the game's own scale, on which a wrong answer earns 0 however valid its plan.
func Merit(seat gym.Seat, reward float64) float64 {
	if _, lifted := seat.RewardTerms[PlanTerm]; lifted {
		return (reward - validPlan) / (1 - validPlan)
	}
	return reward
}
