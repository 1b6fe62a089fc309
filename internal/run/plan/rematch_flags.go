package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/score"
)

func (f Flags) gave(name string) bool { return slices.Contains(f.Given, name) }

// chosenRuns reads the file of a rematch, and leaves of it what --games and -n choose.
func (f Flags) chosenRuns(warn func(string)) ([]*recordedRun, error) {
	switch {
	case f.Scenarios != "":
		return nil, badinput.Errorf("--scenarios: --rematch takes the scenarios from its own file: leave one of the two out")
	case f.Preset != "":
		return nil, badinput.Errorf("--preset: --rematch takes the games from its file: leave one of the two out")
	}
	runs, err := readRuns(f.Rematch, warn)
	if err != nil {
		return nil, badinput.Errorf("--rematch: %w", err)
	}
	if runs, err = f.keepGames(runs); err != nil {
		return nil, badinput.Errorf("--games: %w", err)
	}
	most := 0
	for _, run := range runs {
		if err := f.checkAgrees(run); err != nil {
			return nil, badinput.Mark(err)
		}
		if f.N > 0 {
			most = max(most, run.keepFirst(f.N))
		}
	}
	if f.N > most {
		return nil, badinput.Errorf("-n: a rematch plays only the games of its file, and %s has at most %d of each", f.Rematch, most)
	}
	return runs, nil
}

func (f Flags) keepGames(runs []*recordedRun) ([]*recordedRun, error) {
	if len(f.Games) == 0 {
		return runs, nil
	}
	var catalogue Catalogue
	for _, run := range runs {
		catalogue = slices.AppendSeq(catalogue, maps.Values(run.games))
	}
	held := GameNames(sortGames(catalogue))
	chosen, err := catalogue.Choose(f.Games)
	if err != nil {
		return nil, err
	}
	wanted := GameNames(chosen)
	for _, name := range wanted {
		if !slices.Contains(held, name) {
			return nil, fmt.Errorf("%s has no episode of %s, only of %s", f.Rematch, name, strings.Join(held, ", "))
		}
	}
	return slices.DeleteFunc(runs, func(run *recordedRun) bool {
		run.episodes = slices.DeleteFunc(run.episodes, func(e recordedEpisode) bool { return !slices.Contains(wanted, e.game.Info().Name) })
		return len(run.episodes) == 0
	}), nil
}

// checkAgrees accepts a flag that decides the games only where it says what the file says, so that the command that
// made a file can be repeated with --rematch.
func (f Flags) checkAgrees(run *recordedRun) error {
	rules, maxTurns := max(1, run.Rules), f.MaxTurns
	if !slices.ContainsFunc(slices.Collect(maps.Values(run.games)), HasRules2) {
		rules = f.Rules
	}
	if i := slices.IndexFunc(run.episodes, func(e recordedEpisode) bool { return e.maxTurns != f.MaxTurns }); i >= 0 {
		maxTurns = run.episodes[i].maxTurns
	}
	split, _ := ParseSplit(f.Split) // what is no split agrees with none
	for _, flag := range []struct {
		name            string
		given, recorded any
	}{
		{"rules", f.Rules, rules}, {"seed", f.Seed, run.seed}, {"split", split, run.Split}, {"group", f.Group, run.Group},
		{"max-turns", f.MaxTurns, maxTurns}, {"role", strings.ToLower(strings.TrimSpace(f.Role)), cmp.Or(run.Role, "unset")},
	} {
		if f.gave(flag.name) && flag.given != flag.recorded {
			const format = "--%s: it was %v in %s, and a rematch keeps that: leave it out, or change it with --scenarios in place of --rematch"
			return fmt.Errorf(format, flag.name, flag.recorded, f.Rematch)
		}
	}
	switch {
	case run.Tournament == record.RoundRobin && (len(f.Opponents) > 0 || f.EachOpponent):
		return fmt.Errorf("%s is a round-robin, in which the entrants are the opponents: leave out --opponents and --each-opponent, "+
			"or play its scenarios with --scenarios", f.Rematch)
	case f.gave("each-opponent") && f.EachOpponent != run.EachOpponent && len(f.Opponents) == 0:
		return errors.New("--each-opponent: a rematch keeps each game's opponent: leave it out, or name the --opponents too")
	}
	return nil
}

// settingsFor lays the flags that were given, which named holds parsed, over a run's settings. The judge and the user's own
// rewards are left to the caller.
func (f Flags) settingsFor(run *recordedRun, named *Spec) (record.Settings, error) {
	s := run.Settings
	if f.gave("tom") {
		s.Tom = named.Tom
	}
	if f.gave("mute") {
		s.Mute = f.Mute
	}
	if f.gave("deaf") {
		s.Deaf = f.Deaf
	}
	if f.Tournament && len(named.Entrants) > 0 {
		s.Tournament = cmp.Or(s.Tournament, record.AgainstPool)
	}
	if s.Tom == "" && f.Bonuses == nil {
		f.Bonuses = []string{off}
	}
	terms, err := f.TermsOver(run.Reward, named.Terms)
	if err != nil {
		return s, named.Blame("rematch", err)
	}
	s.Reward = terms
	if terms[score.Prediction] > 0 && s.Tom == "" {
		return s, named.Refuse("bonus", "there are no predictions to reward: add --tom probe or --tom scaffold")
	}
	played := gamesOf(run)
	if err := CanMuffle(played); err != nil && (s.Mute || s.Deaf) {
		return s, badinput.Errorf("--mute and --deaf: %w", err)
	}
	return s, nil
}

// gamesOf lists the games that a run has episodes of.
func gamesOf(run *recordedRun) (played []gym.Game) {
	for _, e := range run.episodes {
		played = appendNew(played, e.game)
	}
	return played
}
