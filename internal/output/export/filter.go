package export

import (
	"cmp"
	"errors"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/language/behavior"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// A Filter chooses seats. The zero value takes those under test, in scored episodes that are not of the test split.
type Filter struct {
	Games       []string `json:"games,omitempty"`
	Rules       int      `json:"rules,omitempty"`  // of games with several seats; 0 for either
	Agents      []string `json:"agents,omitempty"` // in any seat, under test or not
	Roles       []string `json:"roles,omitempty"`
	MinReward   *float64 `json:"min_reward,omitempty"`
	MaxReward   *float64 `json:"max_reward,omitempty"`
	Leaked      string   `json:"leaked,omitempty"` // "yes", "no", or empty for either
	IncludeTest bool     `json:"include_test,omitempty"`
}

func (f Filter) excludes(reward float64) bool {
	return f.MinReward != nil && reward < *f.MinReward || f.MaxReward != nil && reward > *f.MaxReward
}

func among(wanted []string, name string) bool { return wanted == nil || names.Index(name, wanted) >= 0 }

// seats returns an episode's chosen seats. Opponents that no one asked for are not counted as left out. A table is for
// reading and not for training, so it takes every seat of every episode that the user has not excluded.
func (f *Filter) seats(e *gym.Episode, forTable bool, leaveOut func(*reason)) (chosen []*seat) {
	for i, s := range e.Seats {
		named := f.Agents != nil && (among(f.Agents, s.Agent) || among(f.Agents, s.Entrant))
		if !s.Trainee && !named && !forTable {
			continue
		}
		if why := f.refuse(e, i, named, forTable); why != nil {
			leaveOut(why)
			continue
		}
		chosen = append(chosen, &seat{Seat: s, episode: e, index: i})
	}
	return chosen
}

func (f *Filter) refuse(e *gym.Episode, seat int, named, forTable bool) *reason {
	s := &e.Seats[seat]
	switch {
	case !among(f.Games, e.Game):
		return otherGame
	case f.Rules != 0 && len(e.Seats) > 1 && e.Run.RulesVersion != f.Rules:
		return unwantedRules
	case f.Agents != nil && !named:
		return otherAgent
	case !among(f.Roles, s.Role):
		return otherRole
	case forTable && f.MinReward == nil && f.MaxReward == nil && f.Leaked == "":
	case e.Status != gym.StatusOK:
		return errorEpisode
	case e.Split != gym.Train && e.Split != gym.Val && !f.IncludeTest && !forTable:
		return testSplit
	case e.RelabelledFrom != "" && !f.IncludeTest && !forTable:
		return relabelledTest
	case e.Observer != "" && !forTable:
		return observedCopy
	case f.excludes(*s.Reward):
		return otherReward
	case f.Leaked == "":
	case s.Behavior == nil, s.Behavior.Leaked == nil && !nothingToLeak(e, seat):
		return leakUnmeasured
	case *cmp.Or(s.Behavior.Leaked, new(false)) != (f.Leaked == "yes"):
		return otherLeak
	}
	return nil
}

func nothingToLeak(e *gym.Episode, seat int) bool {
	game, err := games.Of(e)
	return err == nil && seat < len(game.Info().Roles) && behavior.NothingToLeak(game, seat)
}

// unmet names the games, agents and roles that were asked for and are in none of the episodes.
func (f *Filter) unmet(met record.NamesMet) error {
	return errors.Join(met.Check("--games", "game", f.Games), met.Check("--agent", "agent", f.Agents), met.Check("--role", "role", f.Roles))
}
