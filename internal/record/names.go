package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/names"
)

// NamesMet holds the games, agents and roles of some episodes, so as to say which of a filter's were misspelt.
type NamesMet map[[2]string]bool

// Note adds an episode's.
func (n NamesMet) Note(e *gym.Episode) {
	n[[2]string{"game", e.Game}] = true
	for _, s := range e.Seats {
		n[[2]string{"agent", s.Agent}], n[[2]string{"agent", cmp.Or(s.Entrant, s.Agent)}], n[[2]string{"role", s.Role}] = true, true, true
	}
}

// Check names those of a flag's values that are in none of the episodes. kind is game, agent or role.
func (n NamesMet) Check(flag, kind string, wanted []string) (err error) {
	var met []string
	for key := range n {
		if key[0] == kind {
			met = append(met, key[1])
		}
	}
	slices.Sort(met)
	for _, name := range wanted {
		if _, unknown := names.Match(kind, name, met); unknown != nil && met != nil {
			err = errors.Join(err, fmt.Errorf("%s: in these episodes, %w", flag, unknown))
		}
	}
	return err
}
