// Package run takes a plan's episodes to a file or a stream, resumes it, and keeps its accounts.
package run

import (
	"context"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/run/runner"
)

// A Run is a plan, and the roster that made its agents.
type Run struct {
	*plan.Plan
	Roster *agents.Roster
}

// New checks the flags and makes their agents. It calls no model.
func New(flags plan.Flags, roster *agents.Roster, warn func(string)) (*Run, error) {
	p, err := flags.Plan(roster, warn)
	if err != nil {
		return nil, err
	}
	p.Terms.WarnIfIdle(p.Games, warn)
	p.WarnIfRelabelled(warn)
	return &Run{p, roster}, nil
}

// A Watcher follows a run. Its methods are called one at a time.
type Watcher interface {
	Warn(message string)
	// Resumed is given each episode that an earlier run finished.
	Resumed(*gym.Episode)
	// Begin is called once the models have answered, with the number of episodes to play.
	Begin(toPlay int)
	// Played is given each new episode, once it is written.
	Played(*gym.Episode)
}

// Play plays what the output lacks of the plan. Episodes that end in an error are written like any other, and are
// no error of Play unless they stop it.
func (r *Run) Play(ctx context.Context, out Output, watcher Watcher) (err error) {
	log, err := openLog(out) // before any model is called, so that a refusal costs nothing
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	var past history
	if out.Resume {
		if past, err = r.readHistory(ctx, out.Path, watcher.Resumed, watcher.Warn); err != nil {
			return err
		}
	}
	left := r.workLeft(past)
	program := r.program(log.Accounts, left)
	program.Spent = max(program.Spent, past.cost)
	if _, limit := r.Roster.Spending(); limit > 0 && left.episodes > 0 && past.maxCost > 0 && program.Spent+past.maxCost > limit {
		return runner.CannotAfford(program.Spent, limit, past.maxCost) // before the checks of the models, which cost too
	}
	r.announceRecalledModels(left, watcher.Warn)
	if err := connect(ctx, r.Roster, program); err != nil {
		return err
	}
	if err := r.checkRecalled(watcher.Warn); err != nil {
		return err
	}
	if err := past.checkAgents(); err != nil {
		return err
	}
	if err := past.tidy(log.file); err != nil {
		return err
	}
	if left.episodes == 0 && len(past.done) == 0 {
		watcher.Warn("this shard has no episodes: the run has fewer groups than shards")
	}
	watcher.Begin(left.episodes)
	workers := r.runner(watcher.Warn)
	workers.MaxCost, workers.Snapshots = past.maxCost, past.snapshots
	err = workers.Run(ctx, r.tasks(past.done, log, nil, watcher.Played))
	if len(past.failed) == 0 {
		return err
	}
	// The errors that have been played again are dropped, even after Ctrl-C.
	now, errTidy := r.readHistory(context.WithoutCancel(ctx), out.Path, func(*gym.Episode) {}, func(string) {})
	if errTidy == nil {
		errTidy = now.tidy(log.file)
	}
	return errors.Join(err, errTidy)
}

// Connect readies the plan's models, for a caller that plays its jobs itself and keeps no log.
func (r *Run) Connect(ctx context.Context) error {
	return connect(ctx, r.Roster, r.program(agents.Program{}, r.workLeft(history{})))
}

// program tells the roster what its agents are about to play.
func (r *Run) program(accounts agents.Program, left workload) agents.Program {
	program := accounts
	program.Games, program.MaxTurns, program.Foresight = r.Games, r.MaxTurns, r.Tom
	program.Agents, program.ModelsMeet = slices.AppendSeq([]gym.Agent{}, maps.Keys(left.seats)), left.betweenModels > 0
	for _, c := range r.Contestants {
		program.UnderTest = append(program.UnderTest, c.Agent)
	}
	if left.episodes > 0 {
		program.Agents = append(program.Agents, r.Judges()...)
	}
	return program
}

// runner goes on without an entrant that keeps failing, but not without an opponent: that would be another pool.
func (r *Run) runner(warn func(string)) *runner.Runner {
	lineups := make([][]gym.Agent, len(r.Lineups))
	for i, lineup := range r.Lineups {
		lineups[i] = slices.Clone(r.Opponents)
		for _, c := range lineup.Contestants {
			lineups[i] = append(lineups[i], c.Agent)
		}
	}
	cutoff := runner.InARow(lineups...)
	return &runner.Runner{Roster: r.Roster, Cutoff: cutoff, Warn: warn, AssumedCost: AssumedCost(r.Plan)}
}

// tasks play the jobs that are not done, and log them. Each encodes its own line, since Keep runs one at a time.
func (r *Run) tasks(done idSet, log *Log, afterPlay func(*gym.Episode, error), written func(*gym.Episode)) iter.Seq[runner.Task] {
	return func(yield func(runner.Task) bool) {
		for job := range r.Jobs() {
			if len(done) > 0 && done.has(job.ID()) {
				continue
			}
			var line []byte
			task := runner.Task{Agents: job.Agents}
			task.Play = func(ctx context.Context) (*gym.Episode, error) {
				e, err := job.Play(ctx)
				if e != nil && afterPlay != nil {
					afterPlay(e, err)
				}
				if err == nil {
					line, err = record.Encode(e)
				}
				return e, err
			}
			task.Keep = func(e *gym.Episode) error {
				err := log.Add(line)
				if err == nil {
					written(e)
				}
				return err
			}
			if !yield(task) {
				return
			}
		}
	}
}

func connect(ctx context.Context, roster *agents.Roster, program agents.Program) error {
	err := roster.Connect(ctx, program)
	if errors.Is(err, agents.ErrSettings) {
		return badinput.Mark(err)
	}
	return err
}

// A Stream is where a plan's episodes go, for a caller that may leave at any time.
type Stream struct {
	Out     io.Writer // while a write blocks, no more episodes start
	Workers int
	Warn    func(string)
	// AfterPlay, if set, may change each episode before it is written. It is also given those that were in play
	// when the stream ended, with the cause.
	AfterPlay func(*gym.Episode, error)
}

// Stream plays a plan whose models are connected.
func (r *Run) Stream(ctx context.Context, s Stream) error {
	log := &Log{out: s.Out}
	workers := r.runner(s.Warn)
	workers.Workers, workers.Fixed = s.Workers, true
	return workers.Run(ctx, r.tasks(nil, log, s.AfterPlay, func(*gym.Episode) {}))
}
