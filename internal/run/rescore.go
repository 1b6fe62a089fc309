package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/run/runner"
	"github.com/socialrl-gym/socialrl/internal/score"
)

// A Rescoring scores stored episodes again, and writes copies that say how. Each flag replaces the terms or the judge of
// its kind, and an episode keeps those of any other kind.
type Rescoring struct {
	Roster *agents.Roster
	Flags  plan.Flags
	Paths  []string

	// Changed counts the copies in which a reward differs from the source's, and Recovered those whose source lacked one.
	Changed, Recovered int
	// Before and After sum the rewards of the Seats under test that have one in both.
	Seats         int
	Before, After float64

	named score.Scorer
}

// A rescored is a source's episode, and how it is to be scored.
type rescored struct {
	record.Line
	scorer score.Scorer
	how    record.Scoring
	// playedOut is false for an error that came in play, which is copied as it is.
	playedOut bool
}

// Run leaves the sources as they are. A resume scores again what ended in an error.
func (r *Rescoring) Run(ctx context.Context, out Output, watcher Watcher) (err error) {
	if names.Fold(r.Flags.Judge) == "off" {
		return badinput.Errorf("--judge: stored judgements cannot be dropped, since a rubric's are part of its score: leave it out to keep them")
	}
	if r.named, err = r.Flags.Scorer(r.Roster); err != nil {
		return err
	}
	if err := r.checkPaths(out); err != nil {
		return err
	}
	log, err := openLog(out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	done, left, err := r.survey(ctx, out, watcher)
	if err != nil {
		return err
	}
	program := log.Accounts
	program.Games, program.Agents = games.Default(), append([]gym.Agent{}, r.named.Judges()...)
	if err := connect(ctx, r.Roster, program); err != nil {
		return err
	}
	if out.Resume {
		err := log.file.Keep(func(string) {}, func(line record.Line) (bool, error) { return done[record.ScoringOf(line.Episode).Source], nil })
		if err != nil {
			return err
		}
	}
	watcher.Begin(left)
	return r.scoreAll(ctx, done, log, watcher)
}

func (r *Rescoring) checkPaths(out Output) error {
	written, _ := os.Stat(out.Path)
	for _, path := range r.Paths {
		if err := checkRereadable(path); err != nil {
			return err
		}
		if info, _ := os.Stat(path); os.SameFile(info, written) {
			return badinput.Errorf("--out names %s, which is being scored and is never changed: choose another", path)
		}
	}
	return nil
}

// checkRereadable refuses a pipe. A missing file passes, since reading reports it.
func checkRereadable(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return badinput.Errorf("%s is not a plain file, and is read twice: save it to one first", path)
	}
	return nil
}

// each yields the sources' episodes. A fault in one is bad input.
func (r *Rescoring) each(warn func(string)) iter.Seq2[rescored, error] {
	return func(yield func(rescored, error) bool) {
		for line, err := range record.Read(warn, r.Paths...) {
			var next rescored
			if err == nil {
				if next, err = r.prepare(line); err != nil {
					err = fmt.Errorf("%s: %w", line.Where(), err)
				}
			}
			if !yield(next, badinput.Mark(err)) || err != nil {
				return
			}
		}
	}
}

func (r *Rescoring) prepare(line record.Line) (next rescored, err error) {
	if line.Observer != "" {
		return next, errors.New("it is a copy that `gym tom` made, whose predictions are not the players': score the file that it read")
	}
	next = rescored{Line: line, scorer: r.named, how: record.ScoringOf(line.Episode), playedOut: line.Status == gym.StatusOK}
	how := &next.how
	if next.scorer.Terms, err = r.Flags.TermsOver(how.Reward, r.named.Terms); err != nil {
		return next, err
	}
	next.scorer.KeepOwn = r.Flags.Rewards == nil
	if line.Status != gym.StatusOK && line.ErrorSeat == nil { // a reward or a judge failed, and the moves are all there
		lacksRubric := len(line.Seats) == 1 && how.Judge != "" && r.named.Judge == nil
		next.playedOut = !lacksRubric && (len(how.OwnRewards) == 0 || !next.scorer.KeepOwn)
	}
	how.Gym, how.Source, how.Reward = gym.Release, draw.ID(line.Text), next.scorer.Terms
	if !next.scorer.KeepOwn {
		how.OwnRewards = r.named.Own.Settings()
	}
	if judge := r.named.Judge; judge != nil {
		fingerprint, _ := plan.Identify(judge)
		how.Judge, how.JudgeDigest = judge.Name(), draw.ID(fingerprint)
	}
	return next, nil
}

// survey reads the sources, so that no fault in them shows only after a judge has been paid. It returns the hashes of those
// that the output already has, and how many are left.
func (r *Rescoring) survey(ctx context.Context, out Output, watcher Watcher) (done map[string]bool, left int, err error) {
	copies, err := r.readCopies(out, watcher)
	if err != nil {
		return nil, 0, err
	}
	done, predicted, played := map[string]bool{}, false, map[string]gym.Game{}
	for next, err := range r.each(watcher.Warn) {
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, 0, err
		}
		if _, seen := played[next.Game]; !seen {
			played[next.Game] = r.gameOf(next.Episode, watcher.Warn)
		}
		predicted = predicted || slices.ContainsFunc(next.Turns, func(turn gym.Turn) bool { return turn.Prediction != nil })
		earlier, found := copies[next.how.Source]
		delete(copies, next.how.Source)
		how, _ := json.Marshal(next.how) // strings and finite numbers
		if key, was, now := firstDifference(earlier.how, how); found && key != "" {
			return nil, 0, cannotResume(earlier.where, fmt.Sprintf("it was scored with %s %s, and would now be with %s", key, was, now))
		}
		if found && (earlier.scored || !next.playedOut) {
			done[next.how.Source] = true
		} else {
			left++
		}
	}
	switch {
	case len(copies) > 0:
		return nil, 0, cannotResume(out.Path, fmt.Sprintf("it holds %s that these files lack", names.Count(len(copies), "episode")))
	case left+len(done) == 0:
		return nil, 0, badinput.Errorf("there are no episodes in %s", strings.Join(r.Paths, ", "))
	case r.named.Terms[score.Prediction] > 0 && !predicted:
		return nil, 0, badinput.Errorf("--bonus: these episodes have no predictions to reward: play them with --tom probe or --tom scaffold")
	}
	maps.DeleteFunc(played, func(_ string, game gym.Game) bool { return game == nil })
	r.named.Terms.WarnIfIdle(slices.Collect(maps.Values(played)), watcher.Warn)
	return done, left, nil
}

func (*Rescoring) gameOf(e *gym.Episode, warn func(string)) gym.Game {
	if games.ScenarioOf(e) == nil {
		warn(fmt.Sprintf("this gym lacks the rules that %s was played by, so its behaviour is not measured again", e.Game))
		return nil
	}
	game, _ := games.Of(e) // it has the scenario
	return game
}

type earlierCopy struct {
	how    json.RawMessage
	where  string
	scored bool
}

// readCopies returns what the output of a resume holds, by the hash of each source.
func (r *Rescoring) readCopies(out Output, watcher Watcher) (map[string]earlierCopy, error) {
	copies := map[string]earlierCopy{}
	if info, err := os.Stat(out.Path); err != nil || info.Size() == 0 {
		return copies, nil //nolint:nilerr // it is new, or a stream
	}
	for line, err := range record.Read(watcher.Warn, out.Path) {
		if err != nil {
			return nil, badinput.Mark(err)
		}
		if line.Rescored == nil {
			return nil, cannotResume(line.Where(), "`gym score` did not write it")
		}
		scored := line.Status == gym.StatusOK && (r.named.Judge == nil || !slices.ContainsFunc(line.Seats, judgeWasDown))
		copies[record.ScoringOf(line.Episode).Source] = earlierCopy{slices.Clone(line.Rescored), line.Where(), scored}
		if scored {
			watcher.Resumed(line.Episode)
		}
	}
	return copies, nil
}

func judgeWasDown(seat gym.Seat) bool {
	return seat.Behavior != nil && seat.Behavior.Judged != nil && seat.Behavior.Judged.Outage != ""
}

// scoreAll writes the copies in the order of their sources.
func (r *Rescoring) scoreAll(ctx context.Context, done map[string]bool, log *Log, watcher Watcher) error {
	waiting, written, unplayed := map[int]rescored{}, 0, 0
	write := func(next rescored) error {
		e, tell := next.Episode, watcher.Played
		if r.Flags.NoReasoning {
			e = record.WithoutReasoning(e)
		}
		if !next.playedOut { // which is no failure of this run, and no resume of it would mend
			tell = func(*gym.Episode) { unplayed++ }
		}
		return log.addEpisode(e, tell)
	}
	var readErr error
	tasks := func(yield func(runner.Task) bool) {
		n := 0
		for next, err := range r.each(func(string) {}) {
			if readErr = err; err != nil || done[next.how.Source] {
				continue
			}
			place, before := n, rewardsOf(next.Episode)
			keep := func(*gym.Episode) error {
				r.count(before, next.Episode)
				for waiting[place] = next; waiting[written].Episode != nil; written++ {
					if err := write(waiting[written]); err != nil {
						return err
					}
					delete(waiting, written)
				}
				return nil
			}
			if n++; !yield(runner.Task{Play: next.score, Keep: keep}) {
				return
			}
		}
	}
	workers := runner.Runner{Roster: r.Roster, Cutoff: runner.InARow(), Warn: watcher.Warn}
	err := errors.Join(workers.Run(ctx, tasks), readErr)
	for _, place := range slices.Sorted(maps.Keys(waiting)) { // which are paid for, and behind one that was stopped
		if failure := write(waiting[place]); failure != nil {
			return cmp.Or(err, failure)
		}
	}
	if unplayed > 0 {
		watcher.Warn(fmt.Sprintf("the errors of the source are copied as they are, %d in all. "+
			"Where only a reward or a judge had failed, name --reward or --judge to score them", unplayed))
	}
	return err
}

func rewardsOf(e *gym.Episode) (rewards []float64) {
	for _, seat := range e.Seats {
		if e.Status == gym.StatusOK {
			rewards = append(rewards, *seat.Reward)
		}
	}
	return rewards
}

func (r *Rescoring) count(before []float64, e *gym.Episode) {
	after := rewardsOf(e)
	if after == nil {
		return
	}
	if before == nil {
		r.Recovered++
		return
	}
	if !slices.Equal(before, after) {
		r.Changed++
	}
	for i, seat := range e.Seats {
		if seat.Trainee {
			r.Seats, r.Before, r.After = r.Seats+1, r.Before+before[i], r.After+after[i]
		}
	}
}

// score changes the episode, and returns for the runner a record of this work alone: the failures, costs and models of
// the episode's play are not this run's.
func (next rescored) score(ctx context.Context) (*gym.Episode, error) {
	e, own := next.Episode, &gym.Episode{Status: gym.StatusOK}
	e.Rescored, _ = json.Marshal(next.how) // strings and finite numbers
	if !next.playedOut {
		return own, nil
	}
	scenario := games.ScenarioOf(e)
	if scenario == nil && (e.Status != gym.StatusOK || slices.ContainsFunc(e.Seats, conductor.IsTeam)) {
		return nil, badinput.Errorf("%s: it cannot be scored without the rules that it was played by: use gym %s", next.Where(), e.Run.Gym)
	}
	if e.Status != gym.StatusOK {
		if err := record.RestoreOutcome(e, scenario); err != nil {
			return nil, badinput.Errorf("%s: %w", next.Where(), err)
		}
	}
	next.scorer.Score(ctx, e, scenario)
	own.Status, own.Error, own.ErrorKind = e.Status, e.Error, e.ErrorKind
	for _, seat := range e.Seats {
		var asked gym.Seat
		if next.scorer.Judge != nil {
			asked.Judging, asked.Behavior = seat.Judging, seat.Behavior
		}
		if !next.scorer.KeepOwn {
			asked.RewardUsage = seat.RewardUsage
		}
		own.Seats = append(own.Seats, asked)
	}
	return own, context.Cause(ctx)
}
