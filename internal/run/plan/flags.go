package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// Flags are a [Spec] as it was typed on the command line.
type Flags struct {
	Rules               int // 0 for 1
	Games               []string
	Scenarios, Split    string
	Columns             []string // of a file of questions, each field=name
	Seed                uint64
	N, Group, MaxTurns  int
	Shard               string
	Tournament          bool
	Preset              string
	Entrants, Opponents []string // outside a tournament, one entrant or none
	Role, Tom, Judge    string
	Mute, Deaf          bool
	EachOpponent        bool
	Penalties, Bonuses  []string // each name=size
	Rewards             []string // each name, or name=weight
	NoReasoning         bool

	// Rematch is an episode file whose games are played again. It decides all that is not among the flags Given.
	Rematch string
	Given   []string // by name, without dashes in front
}

// Plan checks the flags and makes their agents. It calls no model.
func (f Flags) Plan(roster *agents.Roster, warn func(string)) (*Plan, error) {
	if f.Rematch != "" {
		return f.rematch(roster, warn)
	}
	spec, err := f.Spec(roster, warn)
	if err != nil {
		return nil, err
	}
	return New(spec)
}

// Spec reads the files and makes the agents that the flags name. It calls no model.
func (f Flags) Spec(roster *agents.Roster, warn func(string)) (s Spec, err error) {
	s = Spec{Seed: f.Seed, N: f.N, Group: f.Group, MaxTurns: f.MaxTurns, Tournament: f.Tournament, Role: f.Role}
	s.Rules, s.Mute, s.Deaf, s.EachOpponent, s.NoReasoning = f.Rules, f.Mute, f.Deaf, f.EachOpponent, f.NoReasoning
	if s.Split, err = ParseSplit(f.Split); err != nil {
		return s, s.Blame("split", err)
	}
	if s.Shard, err = ParseShard(f.Shard); err != nil {
		return s, s.Blame("shard", err)
	}
	if s.Tom, err = ParseTom(f.Tom); err != nil {
		return s, s.Blame("tom", err)
	}
	if err := f.applyPreset(&s, roster); err != nil {
		return s, s.Blame("preset", err)
	}
	if f.Scenarios == "" && f.Columns != nil {
		return s, s.Refuse("columns", "they are those of a file of questions: name it with --scenarios")
	}
	if f.Scenarios != "" {
		if s.Scenarios, err = scenarios.LoadColumns(f.Rules, f.Scenarios, f.Columns, warn); err != nil {
			return s, s.Blame("scenarios", err)
		}
		if CountTests(s.Scenarios, s.Scenarios.Games()) == 0 { // or else there is more to say
			WarnIfNamedTest(f.Scenarios, s.Split, warn)
		}
	}
	catalogue := Catalogue(DefaultGames(s.Scenarios))
	if s.Games, err = catalogue.Choose(f.Games); err != nil {
		return s, s.Blame("games", err)
	}
	if s.Scorer, err = f.Scorer(roster); err != nil {
		return s, err
	}
	if err := f.makeAgents(&s, roster); err != nil {
		return s, err
	}
	s.briefReplaced = roster.BriefReplaced
	s.WarnOfReplacedBriefs(warn)
	return s, s.briefEntrants(roster)
}

func (f Flags) makeAgents(s *Spec, roster *agents.Roster) (err error) {
	s.Default, _ = roster.Agent("boulware") // it is built in
	if f.Tournament {
		if s.Entrants, err = roster.Entrants(f.Entrants...); err != nil {
			return s.Blame("agents", err)
		}
	} else if len(f.Entrants) > 0 && f.Entrants[0] != "" {
		agent, err := roster.Agent(f.Entrants[0])
		if err != nil {
			return s.Blame("agent", err)
		}
		s.Entrants = Solo(agent)
	}
	if s.Opponents, err = roster.Pool(f.Opponents...); err != nil {
		return s.Blame("opponents", err)
	}
	s.DefaultOpponents = map[int][]gym.Agent{1: roster.BuiltIn(DefaultPool(1)), 2: roster.BuiltIn(DefaultPool(2))}
	if s.Preset == presetPaper && s.Opponents == nil {
		s.Opponents = s.DefaultOpponents[2][:paperOpponents]
	}
	return nil
}

// The paper's evaluation, for each game.
const (
	presetPaper    = "paper"
	paperScenarios = 10
	paperOpponents = 3
	paperTrials    = 5
)

// applyPreset fills in what the paper's evaluation fixes. The paper does not name its opponents, so they
// are those of --opponents, or of a pool called "paper", or three unlike scripted ones: under rules 2, of its default pool.
func (f *Flags) applyPreset(s *Spec, roster *agents.Roster) (err error) {
	if f.Preset == "" {
		return nil
	}
	if s.Preset, err = names.Match("preset", f.Preset, []string{presetPaper}); err != nil {
		return err
	}
	if s.N != 0 || s.Group > 1 || s.Split != gym.Test {
		return errors.New("it fixes the episodes and their split: leave out -n, --group and --split")
	}
	s.N = paperScenarios * paperOpponents * paperTrials
	switch {
	case len(f.Opponents) > 0:
	case slices.ContainsFunc(roster.List(), func(e agents.Entry) bool { return names.Fold(e.Name) == presetPaper }):
		f.Opponents = []string{presetPaper}
	case f.Rules != 2:
		f.Opponents = []string{"boulware", "tit-for-tat", "bayes"}
	}
	return nil
}

// ParseSplit reads the name of a split.
func ParseSplit(name string) (gym.Split, error) {
	split, err := names.Match("split", name, []string{string(gym.Train), string(gym.Val), string(gym.Test)})
	return gym.Split(split), err
}

// ParseTom reads off, probe or scaffold. "" is off.
func ParseTom(name string) (gym.Foresight, error) {
	tom, err := names.Match("tom", cmp.Or(name, "off"), []string{"off", string(gym.Probe), string(gym.Scaffold)})
	if tom == "off" {
		return "", nil
	}
	return gym.Foresight(tom), err
}

// ParseShard reads I/N, with I from 1. "" is the whole.
func ParseShard(text string) (Shard, error) {
	if text == "" {
		return Shard{}, nil
	}
	first, second, _ := strings.Cut(text, "/")
	i, errFirst := strconv.Atoi(strings.TrimSpace(first))
	n, errSecond := strconv.Atoi(strings.TrimSpace(second))
	if errFirst != nil || errSecond != nil || i < 1 || i > n {
		return Shard{}, fmt.Errorf("%q must be I/N with I from 1 to N, such as 1/4", text)
	}
	return Shard{i - 1, n}, nil
}
