package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// A recordedRun is what an episode file holds of one run. A file may join any number of them.
type recordedRun struct {
	record.Settings
	seed     uint64
	games    map[string]gym.Game // those of its episodes, by name
	episodes []recordedEpisode
}

// A recordedEpisode is how an episode began. It holds no turns, so that a large file takes little memory.
type recordedEpisode struct {
	game                    gym.Game
	scenario                *recordedScenario
	seats                   []*recordedSeat
	start, meeting, rollout int
	opener, maxTurns        int
	pair                    string
	relabelled              bool
}

// A recordedScenario is kept as JSON, since one that has been played holds its analysis, which is far larger.
type recordedScenario struct {
	id   string
	data []byte
}

type recordedSeat struct {
	seatKey
	where string // the first line that has it
}

type seatKey struct {
	agent, entrant, settings, snapshot string
	tested                             bool
}

// A runReader divides a file's episodes into runs, and keeps one copy of what they repeat.
type runReader struct {
	runs       []*recordedRun
	byKey      map[string]*recordedRun
	scenarios  map[string]*recordedScenario
	seats      map[seatKey]*recordedSeat
	otherBrief map[string]bool // the games whose briefs have been warned of
	warn       func(string)
}

func newRunReader(warn func(string)) *runReader {
	return &runReader{
		byKey: map[string]*recordedRun{}, scenarios: map[string]*recordedScenario{}, seats: map[seatKey]*recordedSeat{},
		otherBrief: map[string]bool{}, warn: warn,
	}
}

// readRuns refuses a file with any episode that cannot be played again, since the rest would be another evaluation.
func readRuns(path string, warn func(string)) ([]*recordedRun, error) {
	r := newRunReader(warn)
	for line, err := range record.Read(warn, path) {
		if err != nil && len(r.runs) == 0 && holdsScenarios(path) {
			return nil, fmt.Errorf("%s is no episode file, so it has no seeds or opponents: %s", path, playScenarios)
		}
		if err != nil {
			return nil, err
		}
		if err := r.add(line); err != nil {
			return nil, fmt.Errorf("%s: %w", line.Where(), err)
		}
	}
	if len(r.runs) == 0 {
		return nil, fmt.Errorf("%s holds no whole episode: give a file with at least one", path)
	}
	return r.runs, nil
}

func holdsScenarios(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe cannot be read again
		return false
	}
	_, err := scenarios.LoadUnder(2, path, nil)
	return err == nil
}

const playScenarios = "play its scenarios with --scenarios, and name the --opponents"

var (
	errEdited       = errors.New("the episode does not agree with its own run.settings, so it was changed after play: " + playScenarios)
	errTwoScenarios = errors.New("two episodes of the same settings and index have different scenarios: give each run a file of its own")
)

func (r *runReader) add(line record.Line) error {
	switch {
	case line.Run.Source != "":
		return errors.New("it is an imported dialogue, which has no seeds and no opponent that could play again: " + playScenarios)
	case line.Branch != nil:
		return errors.New("it is a branch, whose first turns were given: play the file that it came from, or branch it again")
	case line.Run.Settings == nil:
		return errors.New("it was made by another program, and has no run.settings to tell its seeds: " + playScenarios)
	}
	run, err := r.runOf(line.Episode)
	if err != nil {
		return err
	}
	game, err := r.gameOf(line.Episode, run)
	if err != nil {
		return err
	}
	e := recordedEpisode{game: game, opener: line.Opener, maxTurns: line.MaxTurns, pair: line.Pair, relabelled: line.RelabelledFrom != ""}
	e.start, e.meeting, e.rollout = run.Place(line.Index)
	if e.scenario, err = r.scenarioOf(line.Episode, game); err != nil {
		return fmt.Errorf("%w; correct or remove the line", err)
	}
	tested, wantTested := 0, 1
	if run.Tournament == record.RoundRobin {
		wantTested = len(line.Seats)
	}
	for _, seat := range line.Seats {
		key := seatKey{seat.Agent, seat.Entrant, string(seat.Settings), seat.Snapshot, seat.Trainee}
		if r.seats[key] == nil {
			r.seats[key] = &recordedSeat{key, line.Where()}
		}
		e.seats = append(e.seats, r.seats[key])
		if seat.Trainee {
			tested++
		}
	}
	fits := tested == wantTested && len(e.seats) == len(game.Info().Roles) && slices.Contains(run.Games, line.Game)
	if !fits || line.Index < 0 || line.Split != run.Split || e.maxTurns < 1 || e.maxTurns > maxMaxTurns {
		return errEdited
	}
	run.episodes = append(run.episodes, e)
	return nil
}

// runOf takes the terms and the judge of a copy from `gym score` in place of those that it was played with.
func (r *runReader) runOf(e *gym.Episode) (*recordedRun, error) {
	of := e.Run
	key := fmt.Sprint(of.Seed, " ", of.SharedHash, string(of.Settings), gjson.GetBytes(e.Rescored, "{reward,own_rewards,judge}").Raw)
	if known := r.byKey[key]; known != nil {
		return known, nil
	}
	run := &recordedRun{seed: of.Seed, games: map[string]gym.Game{}}
	if err := json.Unmarshal(of.Settings, &run.Settings); err != nil {
		return nil, fmt.Errorf("run.settings: %w", err)
	}
	how := record.ScoringOf(e)
	run.Reward, run.OwnRewards, run.Judge = how.Reward, how.OwnRewards, how.Judge
	split, errSplit := ParseSplit(string(run.Split))
	tom, errTom := ParseTom(string(run.Tom))
	if err := cmp.Or(errSplit, errTom); err != nil {
		return nil, fmt.Errorf("run.settings: %w", err)
	}
	run.Split, run.Tom = split, tom
	if run.Group < 1 || run.Group > maxN {
		return nil, errEdited
	}
	r.byKey[key], r.runs = run, append(r.runs, run)
	return run, nil
}

func (r *runReader) gameOf(e *gym.Episode, run *recordedRun) (gym.Game, error) {
	game, err := games.Of(e)
	if err != nil {
		return nil, err
	}
	info := game.Info()
	if info.Version != e.Run.RulesVersion {
		const format = "it was played by version %d of the rules of %s, and this gym has version %d: use gym %s, or %s"
		return nil, fmt.Errorf(format, e.Run.RulesVersion, e.Game, info.Version, e.Run.Gym, playScenarios)
	}
	if info.Digest != e.Run.RulesHash && !r.otherBrief[e.Game] {
		r.otherBrief[e.Game] = true
		r.warn(fmt.Sprintf("the briefs or the catalogue of %s have changed since the file was written. The games are the same, "+
			"but a model may be told them in other words, and a report keeps the two apart", e.Game))
	}
	run.games[e.Game] = game
	return game, nil
}

func (r *runReader) scenarioOf(e *gym.Episode, game gym.Game) (*recordedScenario, error) {
	key := fmt.Sprint(e.Game, e.Run.RulesVersion, string(e.Scenario))
	if r.scenarios[key] == nil {
		scenario, err := game.Load(e.Scenario)
		if err != nil {
			return nil, err
		}
		r.scenarios[key] = &recordedScenario{scenario.ID(), slices.Clone(e.Scenario)}
	}
	return r.scenarios[key], nil
}

func (e *recordedEpisode) load() gym.Scenario {
	scenario, _ := e.game.Load(e.scenario.data) // it has been loaded once
	return scenario
}

// keepFirst leaves of each game the episodes that a run with -n would have had, and returns the most that a game has.
func (run *recordedRun) keepFirst(n int) (most int) {
	slices.SortStableFunc(run.episodes, func(a, b recordedEpisode) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.rollout, b.rollout))
	})
	counts, last := map[string]int{}, map[string][2]int{}
	run.episodes = slices.DeleteFunc(run.episodes, func(e recordedEpisode) bool {
		name, place := e.game.Info().Name, [2]int{e.start, e.rollout}
		if counts[name] == 0 || last[name] != place {
			counts[name], last[name] = counts[name]+1, place
		}
		most = max(most, counts[name])
		return counts[name] > n
	})
	return most
}
