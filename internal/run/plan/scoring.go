package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/score"
)

// off is the value of a flag that drops the judge or the terms that a file names.
const off = "off"

// Scorer reads the flags that say how episodes are scored. It calls no model.
func (f Flags) Scorer(roster *agents.Roster) (s score.Scorer, err error) {
	s.Terms, s.Own = score.Terms{}, score.OwnTerms{}
	penalty := func(name string, size float64) error { return s.Terms.Set(name, size, score.Penalties) }
	bonus := func(name string, size float64) error { return s.Terms.Set(name, size, score.Bonuses) }
	reward := func(name string, weight float64) error { return s.Own.Set(roster.Reward, name, weight) }
	if s.Judge, err = JudgeNamed(roster, f.Judge); err != nil {
		return s, badinput.Errorf("--judge: %w", err)
	}
	return s, cmp.Or(setEach("penalty", f.Penalties, "", penalty), setEach("bonus", f.Bonuses, "", bonus), setEach("reward", f.Rewards, "1", reward))
}

// setEach reads a flag's values, each of which is name=number.
func setEach(flag string, given []string, byDefault string, set func(name string, number float64) error) error {
	if len(given) == 1 && names.Fold(given[0]) == off {
		return nil
	}
	for _, term := range given {
		name, text, found := strings.Cut(term, "=")
		if !found {
			text = byDefault
		}
		number, _ := strconv.ParseFloat(strings.TrimSpace(text), 64) // what is no number is refused as 0
		if err := set(name, number); err != nil {
			return badinput.Errorf("--%s: %w", flag, err)
		}
	}
	return nil
}

// JudgeNamed refuses an agent that is not one model. It returns nil for "".
func JudgeNamed(roster *agents.Roster, spec string) (score.Judge, error) {
	if spec == "" {
		return nil, nil
	}
	agent, err := roster.Agent(spec)
	judge, isModel := agent.(score.Judge)
	if err == nil && !isModel {
		err = errors.New(agent.Name() + " is not a model")
	}
	return judge, err
}

// TermsOver returns a file's terms, with those of the flags, which named holds parsed, in place of their kind.
func (f Flags) TermsOver(stored map[string]float64, named score.Terms) (score.Terms, error) {
	terms := maps.Clone(named)
	for name, size := range stored {
		replacing := f.Penalties
		if slices.Contains(score.Bonuses, name) {
			replacing = f.Bonuses
		}
		if len(replacing) > 0 {
			continue
		}
		if err := terms.Set(name, size, score.AllTerms); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

// recallRewards finds a file's own rewards in gym.toml, and refuses one that has changed since.
func recallRewards(roster *agents.Roster, stored map[string]record.OwnReward) (score.OwnTerms, error) {
	own := score.OwnTerms{}
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		err := own.Set(roster.Reward, name, stored[name].Weight)
		if err == nil && own.Settings()[name] != stored[name] {
			err = errors.New("its program, its question or its judge has changed")
		}
		if err != nil {
			return nil, fmt.Errorf("the file had the reward %s, which cannot be made here. Name the rewards to use, or %s (%w)", name, off, err)
		}
	}
	return own, nil
}
