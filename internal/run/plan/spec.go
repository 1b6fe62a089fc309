// Package plan says which episodes are played. Flags, a recipe or a server's request become a [Spec], and that
// becomes a [Plan] of jobs, each of which plays and scores one episode.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/trained"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/score"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// A Spec is what to play, with every name resolved.
type Spec struct {
	Source    Source
	Rules     int            // 1 or 2; 0 for 1
	Games     []gym.Game     // none for the six, or for those of Scenarios
	Scenarios *scenarios.Set // loaded under Rules; nil for generated ones
	Split     gym.Split
	Seed      uint64
	N         int // episodes a game; 0 for the default
	Group     int // episodes that share a start; 0 for 1
	Shard     Shard
	MaxTurns  int // 0 for each game's default

	// Tournament is set for several entrants, who play each other if there are no Opponents.
	Tournament bool
	Preset     string
	Entrants   []agents.Entrant
	// Default is under test where there are no Entrants, and the first game has no reference agent.
	Default   gym.Agent
	Opponents []gym.Agent
	// DefaultOpponents, by rules, play where there are no Opponents, except in a tournament.
	DefaultOpponents map[int][]gym.Agent
	// EachOpponent plays each of the N games against every opponent, and not against one of them.
	EachOpponent bool
	Role         string // of the agent under test; "" for those of the game's Trainees
	Tom          gym.Foresight
	Mute, Deaf   bool // of the agents under test

	score.Scorer
	NoReasoning bool // leaves models' thinking out of the record

	briefReplaced func(gym.Agent) bool // may be nil
}

// A Source is where a spec came from, which decides how errors name its fields.
type Source int

// The sources. A recipe orders its own opponents and divides its own scenarios, so its spec takes them as given.
const (
	FromFlags Source = iota
	FromRequest
	FromRecipe
)

// A Shard is one of Of parts of a plan, counted from 0. The zero value is the whole.
type Shard struct{ Index, Of int }

const (
	maxN        = 100_000_000
	maxMaxTurns = 10_000
)

// Solo is an agent as the only entrant.
func Solo(agent gym.Agent) []agents.Entrant {
	return []agents.Entrant{{Name: agent.Name(), Members: []gym.Agent{agent}}}
}

// name spells a field's key as the user would type it.
func (s *Spec) name(key string) string {
	switch {
	case s.Source != FromFlags:
		return key
	case key == "n":
		return "-n"
	}
	return "--" + strings.ReplaceAll(key, "_", "-")
}

// Blame marks an error, if there is one, as a fault in the field with this key.
func (s *Spec) Blame(key string, err error) error {
	if err == nil {
		return nil
	}
	return badinput.Errorf("%s: %w", s.name(key), err)
}

// Refuse is [Spec.Blame] for a new error.
func (s *Spec) Refuse(key, format string, args ...any) error {
	return s.Blame(key, fmt.Errorf(format, args...))
}

// resolve checks the spec and fills in its defaults. It changes none of the slices that it was given.
func (s *Spec) resolve() error {
	s.Group, s.Shard.Of = cmp.Or(s.Group, 1), cmp.Or(s.Shard.Of, 1)
	switch {
	case s.Rules < 0 || s.Rules > 2:
		return s.Refuse("rules", "must be 1 or 2")
	case s.N < 0 || s.N > maxN:
		return s.Refuse("n", "must be from 1 to %d", maxN)
	case s.Group < 1 || s.Group > maxN:
		return s.Refuse("group", "must be from 1 to %d", maxN)
	case s.N%s.Group != 0:
		return s.Refuse("n", "%d episodes do not make whole groups of %d: try %s %d", s.N, s.Group, s.name("n"), (s.N/s.Group+1)*s.Group)
	case s.MaxTurns != 0 && (s.MaxTurns < 2 || s.MaxTurns > maxMaxTurns):
		return s.Refuse("max_turns", "must be from 2 (an offer and its answer) to %d", maxMaxTurns)
	case s.Terms[score.Prediction] > 0 && s.Tom == "" && s.Source != FromRecipe: // whose teachers make none
		return s.Refuse("bonus", "there are no predictions to reward: add %s probe or %[1]s scaffold", s.name("tom"))
	}
	gamesGiven := len(s.Games) > 0
	if err := s.resolveGames(); err != nil {
		return s.Blame("games", err)
	}
	s.resolveRules()
	if err := s.resolveRole(gamesGiven); err != nil {
		return s.Blame("role", err)
	}
	switch err := CanMuffle(s.Games); {
	case err != nil && s.Mute:
		return s.Blame("mute", err)
	case err != nil && s.Deaf:
		return s.Blame("deaf", err)
	}
	return s.resolveAgents()
}

func (s *Spec) resolveGames() error {
	available := DefaultGames(s.Scenarios)
	if len(s.Games) == 0 {
		s.Games = available
		return nil
	}
	for _, game := range s.Games {
		if name := game.Info().Name; s.Scenarios != nil && s.Scenarios.Len(name) == 0 {
			held := strings.Join(GameNames(available), ", ")
			return fmt.Errorf("--scenarios holds no %s scenario, only %s: leave %s out", name, held, s.name("games"))
		}
	}
	s.Games = sortGames(s.Games)
	return nil
}

// resolveRules puts the games under the spec's rules. If none has rules 2, the spec is the same as under rules 1.
func (s *Spec) resolveRules() {
	asked := s.Rules
	s.Games, s.Rules = slices.Clone(s.Games), 1
	for i, game := range s.Games {
		s.Games[i] = games.Under(game, asked)
		if asked == 2 && HasRules2(game) {
			s.Rules = 2
		}
	}
}

// HasRules2 reports whether a game is played otherwise under rules 2.
func HasRules2(game gym.Game) bool { return trained.RulesOf(game) > 0 }

// DefaultPool names the built-in opponents of some rules.
func DefaultPool(rules int) string {
	if rules == 2 {
		return "social"
	}
	return "default"
}

// CanMuffle refuses to make an agent mute or deaf in a game that it plays alone.
func CanMuffle(list []gym.Game) error {
	if i := slices.IndexFunc(list, OneSeat); i >= 0 {
		return fmt.Errorf("%s has one seat, so nobody to talk to: leave it out, or play other games", list[i].Info().Name)
	}
	return nil
}

// resolveRole refuses a game that lacks the role if the user named it, and otherwise drops it.
func (s *Spec) resolveRole(gamesGiven bool) (err error) {
	if s.Role == "" {
		return nil
	}
	var roles []string
	for _, game := range s.Games {
		roles = appendNew(roles, game.Info().Roles...)
	}
	if s.Role, err = names.Match("role", strings.TrimSpace(s.Role), roles); err != nil {
		return err
	}
	lacks := func(game gym.Game) bool { return !slices.Contains(game.Info().Roles, s.Role) }
	if i := slices.IndexFunc(s.Games, lacks); i >= 0 && gamesGiven {
		info := s.Games[i].Info()
		itsRoles := strings.Join(info.Roles, " and ")
		return fmt.Errorf("%s has no %s, only %s: take it out of %s", info.Name, s.Role, itsRoles, s.name("games"))
	}
	s.Games = slices.DeleteFunc(slices.Clone(s.Games), lacks)
	return nil
}

func (s *Spec) resolveAgents() error {
	withOpponents := slices.DeleteFunc(slices.Clone(s.Games), OneSeat)
	if !s.Tournament && len(s.Entrants) == 0 {
		agent := s.Default
		if solvable, ok := s.Games[0].(gym.Solvable); ok {
			agent = solvable.ReferenceAgent()
		}
		s.Entrants = Solo(agent)
	}
	if !s.Tournament && len(s.Opponents) == 0 {
		s.Opponents = s.DefaultOpponents[s.Rules]
	}
	if s.Source != FromRecipe {
		// Sorted, so that the order in which they were named changes nothing.
		s.Opponents = slices.SortedStableFunc(slices.Values(s.Opponents), ByName)
		if len(withOpponents) == 0 {
			s.Opponents = nil
		}
	}
	if err := s.resolveEachOpponent(len(withOpponents) > 0); err != nil {
		return s.Blame("each_opponent", err)
	}
	key, roundRobin := "agent", s.kind() == record.RoundRobin
	if s.Tournament {
		key = "agents"
	}
	switch {
	case roundRobin && len(withOpponents) < len(s.Games):
		const fix = "give it a tournament of its own, or add --opponents"
		return s.Refuse("games", "agents cannot play each other in a game of one seat: %s", fix)
	case len(s.Entrants) == 0 || roundRobin && len(s.Entrants) == 1:
		return s.Refuse(key, "name two or more agents to play each other, or add --opponents for them to play")
	case roundRobin && s.Role != "":
		return s.Refuse("role", "in a round-robin every entrant plays both roles: leave it out, or add --opponents")
	case !roundRobin && len(withOpponents) > 0 && len(s.Opponents) == 0:
		return s.Refuse("opponents", "name at least one agent or pool")
	}
	for i, entrant := range s.Entrants {
		if slices.ContainsFunc(s.Entrants[:i], func(e agents.Entrant) bool { return e.Name == entrant.Name }) {
			return s.Refuse(key, "%s is named twice: to enter a copy, give it another name in gym.toml", entrant.Name)
		}
		if err := CanPlay(entrant.Members, s.Games); err != nil {
			return s.Blame(key, err)
		}
	}
	return s.Blame("opponents", CanPlay(s.Opponents, withOpponents))
}

func (s *Spec) resolveEachOpponent(hasOpponents bool) error {
	switch {
	case !s.EachOpponent:
		return nil
	case !hasOpponents:
		return errors.New("these games have one seat, so no opponent: leave it out")
	case s.Preset != "":
		return fmt.Errorf("%s already has every opponent on every scenario: leave one of the two out", s.name("preset"))
	case len(s.Opponents) == 0:
		return fmt.Errorf("in a round-robin the entrants already share their games: leave it out, or add %s", s.name("opponents"))
	}
	// A pool may name an agent twice to meet it more often, which here would only repeat its episodes.
	s.Opponents = distinctAgents(s.Opponents)
	return nil
}

func distinctAgents(sorted []gym.Agent) []gym.Agent {
	return slices.CompactFunc(slices.Clone(sorted), func(a, b gym.Agent) bool { return a.Name() == b.Name() })
}

// ByName orders agents.
func ByName(a, b gym.Agent) int { return cmp.Compare(a.Name(), b.Name()) }

// kind is the kind of tournament, or "" for a plain run.
func (s *Spec) kind() string {
	switch {
	case !s.Tournament:
		return ""
	case len(s.Opponents) == 0 && slices.ContainsFunc(s.Games, func(game gym.Game) bool { return !OneSeat(game) }):
		return record.RoundRobin
	}
	return record.AgainstPool
}

// CanPlay refuses a [gym.Specialist] that cannot play one of the games.
func CanPlay(agents []gym.Agent, games []gym.Game) error {
	for _, agent := range agents {
		specialist, ok := agent.(gym.Specialist)
		for _, game := range games {
			if !ok || specialist.Plays(game) {
				continue
			}
			fix := "name other games, or another agent"
			if OneSeat(game) {
				fix = "name a model, or one of the agents that `gym agents` lists for it"
			}
			return fmt.Errorf("%s cannot play %s: %s", agent.Name(), game.Info().Name, fix)
		}
	}
	return nil
}

// A Catalogue holds the games that a user has brought or named, which come before the built-in ones.
type Catalogue []gym.Game

// Find takes a name, or the path of a game's file. From then on that game can be called by its name.
func (c *Catalogue) Find(nameOrPath string) (gym.Game, error) {
	game, err := scenarios.Game(nameOrPath, *c...)
	if err != nil {
		return nil, err
	}
	name := game.Info().Name
	switch i := slices.Index(GameNames(*c), name); {
	case i < 0:
		*c = append(*c, game)
	case games.Under((*c)[i], 1).Info().Digest != games.Under(game, 1).Info().Digest:
		return nil, fmt.Errorf("two files define a game named %s: give one of them another name", name)
	}
	return game, nil
}

// Choose finds several games, and sorts them so that their order changes nothing.
func (c *Catalogue) Choose(namesOrPaths []string) (chosen []gym.Game, err error) {
	for _, name := range namesOrPaths {
		game, err := c.Find(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, game)
	}
	return sortGames(chosen), nil
}

// sortGames returns each game once, in the built-in order.
func sortGames(list []gym.Game) (sorted []gym.Game) {
	named := GameNames(list)
	for _, name := range slices.Compact(games.Sorted(slices.Values(named))) {
		sorted = append(sorted, list[slices.Index(named, name)])
	}
	return sorted
}

// DefaultGames are played unless others are named: those of a file of scenarios, or without one the six.
func DefaultGames(file *scenarios.Set) []gym.Game {
	if file != nil {
		return file.Games()
	}
	return games.Default()
}

// GameNames lists the names of games.
func GameNames(list []gym.Game) []string {
	named := make([]string, len(list))
	for i, game := range list {
		named[i] = game.Info().Name
	}
	return named
}

// OneSeat reports whether a game is played alone.
func OneSeat(game gym.Game) bool { return len(game.Info().Roles) == 1 }
