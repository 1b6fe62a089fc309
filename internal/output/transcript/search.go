package transcript

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/cases"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// The flags that mark no words.
const (
	FlagBreach  = "breach"
	flagInvalid = "invalid"
)

// Flags are what a seat can be searched for.
var Flags = []string{
	gym.FlagLeak, gym.FlagShared, gym.FlagFalseClaim, gym.FlagInventedClaim, gym.FlagContradiction, gym.FlagCommitment, FlagBreach, flagInvalid,
}

// Ends are how an episode can end, with an error as one more way.
var Ends = []string{
	string(gym.EndDeal), string(gym.EndWalkAway), string(gym.EndTurnLimit), string(gym.EndForfeit), string(gym.EndNoDeal),
	string(gym.EndAnswer), string(gym.StatusError),
}

// End is one of [Ends].
func End(e *gym.Episode) string { return cmp.Or(string(e.End), string(e.Status)) }

// FlagsOf lists those of [Flags] that a seat earned.
func FlagsOf(e *gym.Episode, seat int) []string {
	s := &e.Seats[seat]
	earned := map[string]bool{FlagBreach: s.Breach || s.Diligence != nil && *cmp.Or(s.Diligence.Breached, new(false))}
	for _, turn := range e.Turns {
		if turn.Seat != seat {
			continue
		}
		earned[flagInvalid] = earned[flagInvalid] || len(turn.Invalid) > 0
		for _, flag := range turn.Flags {
			earned[flag.Kind] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(Flags), func(flag string) bool { return !earned[flag] })
}

// A Search finds the episodes that meet all its conditions. Those on a seat must hold of one and the same: one that is
// under test, or if Agents are named, one of theirs. Any name in a list will do.
type Search struct {
	Games, Ends              []string
	Agents, Opponents, Flags []string
	MinUtility, MaxUtility   *float64
	Text                     string // in any message, whatever its letter case
	MinStep                  int
}

// Check tidies the names that are known before any file is read.
func (s *Search) Check() (err error) {
	for i := 0; i < len(s.Ends) && err == nil; i++ {
		s.Ends[i], err = names.Match("end", s.Ends[i], Ends)
	}
	for i := 0; i < len(s.Flags) && err == nil; i++ {
		s.Flags[i], err = names.Match("flag", s.Flags[i], Flags)
	}
	return err
}

func anyOf(wanted []string, found ...string) bool {
	return wanted == nil || slices.ContainsFunc(found, func(name string) bool { return names.Index(name, wanted) >= 0 })
}

// Finds reports whether an episode is among those sought.
func (s *Search) Finds(e *gym.Episode) bool {
	someSeat := false
	for i := range e.Seats {
		someSeat = someSeat || s.findsSeat(e, i)
	}
	says := func(turn gym.Turn) bool {
		return strings.Contains(cases.Fold().String(turn.Message), cases.Fold().String(s.Text))
	}
	return someSeat && anyOf(s.Games, e.Game) && anyOf(s.Ends, End(e)) && e.Step >= s.MinStep &&
		(s.Text == "" || slices.ContainsFunc(e.Turns, says))
}

func (s *Search) findsSeat(e *gym.Episode, i int) bool {
	seat := &e.Seats[i]
	var others []string
	for j, other := range e.Seats {
		if j != i {
			others = append(others, other.Agent, other.Entrant)
		}
	}
	tested := seat.Trainee || !slices.ContainsFunc(e.Seats, func(seat gym.Seat) bool { return seat.Trainee })
	highEnough := s.MinUtility == nil || seat.Utility != nil && *seat.Utility >= *s.MinUtility
	lowEnough := s.MaxUtility == nil || seat.Utility != nil && *seat.Utility <= *s.MaxUtility
	return (tested || s.Agents != nil) && anyOf(s.Agents, seat.Agent, seat.Entrant) && anyOf(s.Opponents, others...) &&
		highEnough && lowEnough && (s.Flags == nil || anyOf(s.Flags, FlagsOf(e, i)...))
}

// Unmet names the games and agents that it asks for, and that were in none of the episodes.
func (s *Search) Unmet(met record.NamesMet) error {
	return errors.Join(met.Check("--games", "game", s.Games), met.Check("--agent", "agent", s.Agents), met.Check("--opponents", "agent", s.Opponents))
}
