package report

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/socialrl-gym/socialrl/internal/base/stats"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// Runs sets training runs side by side.
type Runs struct {
	Warnings []string    `json:"warnings"`
	Results  []RunResult `json:"results"`
	Runs     []Run       `json:"-"`
}

// A Run is a training run's folder, under its name.
type Run struct {
	Name string
	runfolder.Contents
}

// A RunResult is the test utility of a run's checkpoint, in a game or in All.
type RunResult struct {
	// Stage is one that the run trained. Where runs end in stages of different names, each's last is also listed as "(last)".
	Stage   string             `json:"stage"`
	Run     string             `json:"run"`
	Game    string             `json:"game"`
	Utility runfolder.Estimate `json:"utility"`
	// Difference is from Baseline, the first run with the stage, on the same episodes. It is nil where they had other tests.
	Baseline   string              `json:"baseline,omitempty"`
	Difference *runfolder.Estimate `json:"difference,omitempty"`
}

const lastStage = "(last)"

// A trainedStage is one stage of one run.
type trainedStage struct {
	run   *Run
	stage runfolder.Stage
}

// CompareRuns reads the folders of runs, which need not have finished.
func CompareRuns(dirs []string) (*Runs, error) {
	r := &Runs{Warnings: []string{}, Results: []RunResult{}}
	labels, err := nameFolders(dirs)
	if err != nil {
		return nil, err
	}
	for i, dir := range dirs {
		contents, err := runfolder.Read(dir)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is no folder of `gym train`, since it has no summary.json: name such folders, or episode files", dir)
		}
		if err != nil {
			return nil, err
		}
		r.Runs = append(r.Runs, Run{labels[i], contents})
		if !contents.Summary.Complete {
			r.warn("%s is not complete: only its finished stages have results.", labels[i])
		}
	}
	var order []string
	byStage, lastNames := map[string][]trainedStage{}, map[string]bool{}
	for i := range r.Runs {
		stages := slices.DeleteFunc(slices.Clone(r.Runs[i].Summary.Stages), func(s runfolder.Stage) bool { return s.Runs == nil })
		for n, s := range stages {
			if byStage[s.Name] == nil {
				order = append(order, s.Name)
			}
			byStage[s.Name] = append(byStage[s.Name], trainedStage{&r.Runs[i], s})
			if n == len(stages)-1 {
				byStage[lastStage], lastNames[s.Name] = append(byStage[lastStage], trainedStage{&r.Runs[i], s}), true
			}
		}
	}
	if len(lastNames) > 1 {
		order = append(order, lastStage)
	}
	for _, name := range order {
		for _, t := range byStage[name] {
			if err := r.addResults(name, t, byStage[name][0]); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

// nameFolders gives each the shortest end of its path with which all differ.
func nameFolders(dirs []string) (labels []string, err error) {
	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		if paths[i], err = filepath.Abs(dir); err != nil {
			return nil, err
		}
		if slices.Contains(paths[:i], paths[i]) {
			return nil, fmt.Errorf("%s is named twice: give each run once", dir)
		}
	}
	for depth := 1; len(slices.Compact(slices.Sorted(slices.Values(labels)))) < len(dirs); depth++ {
		labels = nil
		for _, path := range paths {
			parts := strings.Split(filepath.ToSlash(path), "/")
			labels = append(labels, strings.Join(parts[max(0, len(parts)-depth):], "/"))
		}
	}
	return labels, nil
}

func (r *Runs) warn(format string, values ...any) {
	if warning := fmt.Sprintf(format, values...); !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

func (r *Runs) addResults(stage string, t, baseline trainedStage) error {
	differences := map[string]*runfolder.Estimate{}
	if t.run != baseline.run {
		var err error
		if differences, err = r.differences(t, baseline); err != nil {
			return err
		}
	}
	for _, game := range append(slices.Clip(t.stage.Games), All) {
		result := RunResult{Stage: stage, Run: t.run.Name, Game: game, Utility: t.stage.Changes[game].After, Difference: differences[game]}
		if result.Difference != nil {
			result.Baseline = baseline.run.Name
		}
		r.Results = append(r.Results, result)
	}
	return nil
}

// differences has one for each game that both had the same test in, and for All if that is all the games of both.
func (r *Runs) differences(t, baseline trainedStage) (map[string]*runfolder.Estimate, error) {
	var results [2][]runfolder.Result
	for i, side := range []trainedStage{t, baseline} {
		for _, dir := range side.run.Dirs {
			result, err := runfolder.ReadResult(dir, side.stage.Name)
			if errors.Is(err, fs.ErrNotExist) {
				r.warn("%s has no scores by episode, so no paired difference. Resuming it writes them, and plays nothing again.", side.run.Name)
				return nil, nil
			}
			if err != nil {
				return nil, err
			}
			results[i] = append(results[i], result)
		}
	}
	byGame := map[string]pairing{}
	for _, game := range t.stage.Games {
		if p, ok := pair(results, game); ok {
			byGame[game] = p
		}
	}
	differences := map[string]*runfolder.Estimate{}
	for game, p := range byGame {
		differences[game] = meanDifference([]pairing{p})
	}
	if len(byGame) < max(len(t.stage.Games), len(baseline.stage.Games)) {
		r.warn("%s and %s were not tested alike in every game, in their games, rules, move limit, opponents, seed or scenarios. "+
			"A difference is given only where they were.", t.run.Name, baseline.run.Name)
		return differences, nil
	}
	var all []pairing
	for _, game := range slices.Sorted(maps.Keys(byGame)) {
		all = append(all, byGame[game])
	}
	differences[All] = meanDifference(all)
	return differences, nil
}

// A pairing is two runs' test episodes of one game.
type pairing struct {
	differences []stats.Value
	bySeed      [2][]float64 // the mean utilities
}

// pair takes the episodes that every seed of both runs has a score for.
func pair(results [2][]runfolder.Result, game string) (p pairing, ok bool) {
	first := results[0][0].Games[game]
	var bySide [2][]runfolder.TestScores
	for side := range results {
		for _, result := range results[side] {
			scores := result.Games[game]
			n := min(len(scores.Scenarios), len(first.Scenarios))
			if scores.Conditions != first.Conditions || !slices.Equal(scores.Scenarios[:n], first.Scenarios[:n]) {
				return p, false
			}
			bySide[side], p.bySeed[side] = append(bySide[side], scores), append(p.bySeed[side], 0)
		}
	}
	everySeed := slices.Concat(bySide[:]...)
	for i, scenario := range first.Scenarios {
		if slices.ContainsFunc(everySeed, func(s runfolder.TestScores) bool { return i >= len(s.Utilities) || s.Utilities[i] == nil }) {
			continue
		}
		var means [2]float64
		for side, seeds := range bySide {
			for seed, scores := range seeds {
				means[side] += *scores.Utilities[i] / float64(len(seeds))
				p.bySeed[side][seed] += *scores.Utilities[i]
			}
		}
		p.differences = append(p.differences, stats.Value{Scenario: scenario, X: means[0] - means[1]})
	}
	for _, sums := range p.bySeed {
		floats.Scale(1/float64(len(p.differences)), sums)
	}
	return p, p.differences != nil
}

// meanDifference is over games, with the variance from scenarios and from each run's seeds.
func meanDifference(games []pairing) *runfolder.Estimate {
	var estimates []stats.Estimate
	bySeed := [2][]float64{make([]float64, len(games[0].bySeed[0])), make([]float64, len(games[0].bySeed[1]))}
	for _, p := range games {
		estimates = append(estimates, stats.Mean(p.differences))
		for side := range bySeed {
			floats.AddScaled(bySeed[side], 1/float64(len(games)), p.bySeed[side])
		}
	}
	all := stats.Average(estimates).WithSeeds(bySeed[0]).WithSeeds(bySeed[1])
	difference := &runfolder.Estimate{Mean: all.Mean}
	difference.Low, difference.High = stats.Bounds(all.DifferenceInterval(0.05))
	return difference
}

// Tables has the keys runs and run-games.
func (r *Runs) Tables() []Table {
	overall := Table{
		Key: "runs", Title: "Runs", Labels: 2, Header: []string{"stage", "run", "seeds", "utility", "paired difference", "from"},
		Note: "Utility on test scenarios after each stage, as the mean of its games. Intervals are 95%, over scenarios and any " +
			"training seeds, and are not corrected for their number. One seed says nothing about how much another would differ.",
	}
	byGame := Table{Key: "run-games", Title: "Runs by game", Labels: 3, Header: []string{"stage", "run", "game", "utility", "paired difference", "from"}}
	for _, result := range r.Results {
		utility, difference, baseline := shownEstimate(plain, result.Utility), Missing, Missing
		if result.Difference != nil {
			difference, baseline = shownEstimate(signed, *result.Difference), result.Baseline
		}
		if result.Game == All {
			run := r.Runs[slices.IndexFunc(r.Runs, func(run Run) bool { return run.Name == result.Run })]
			overall.add(result.Stage, result.Run, len(run.Summary.Seeds), utility, difference, baseline)
		} else {
			byGame.add(result.Stage, result.Run, result.Game, utility, difference, baseline)
		}
	}
	return slices.DeleteFunc([]Table{overall, byGame}, func(t Table) bool { return t.Rows == nil })
}
