// Package runner plays episodes at once, and decides when to stop: for failures, for cost, or for a model that has changed.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
)

// A Task is one episode to play.
type Task struct {
	Agents []gym.Agent // in seat order
	// Play runs beside other tasks. An error ends the work at once.
	Play func(context.Context) (*gym.Episode, error)
	// Keep is given each episode that counts, errors included, one at a time. While it blocks no more start.
	Keep func(*gym.Episode) error
}

// A Runner plays one series of tasks.
type Runner struct {
	Roster *agents.Roster
	// Workers is the fewest that play at once. Unless Fixed, as many do as the roster's concurrency, which moves.
	Workers int
	Fixed   bool
	Cutoff  *Cutoff
	Warn    func(string)
	// Snapshots has the version of each of the roster's models that has played, by agent, and is added to.
	Snapshots map[string]string
	// MaxCost is that of the costliest episode so far. The first to finish are the short ones, so AssumedCost is that of a long one.
	MaxCost, AssumedCost float64

	mu       sync.Mutex
	finished sync.Cond // signalled when inPlay falls
	inPlay   int
	working  int   // workers
	warned   bool  // of a failed probe or judge
	stopped  error // why no more tasks may start
}

// Run plays the tasks in order. Its error says why it did not play them all.
func (r *Runner) Run(ctx context.Context, tasks iter.Seq[Task]) error {
	r.finished.L = &r.mu
	if r.Snapshots == nil {
		r.Snapshots = map[string]string{}
	}
	next, stop := iter.Pull(tasks)
	defer stop()
	workers, ctx := errgroup.WithContext(ctx)
	var work func() error
	work = func() error {
		for {
			task, ok, err := r.claim(ctx, next)
			if !ok {
				return err
			}
			if r.addWorker() {
				workers.Go(work)
			}
			e, err := task.Play(ctx)
			if err := r.finish(task, e, err); err != nil {
				return err
			}
		}
	}
	r.working = 1
	workers.Go(work)
	err := workers.Wait()
	return errors.Join(err, r.stopped, r.Cutoff.err())
}

// addWorker counts one more, if it is wanted.
func (r *Runner) addWorker() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.working >= r.wanted() {
		return false
	}
	r.working++
	return true
}

// wanted is how many workers there should be just now.
func (r *Runner) wanted() int {
	if r.Fixed {
		return r.Workers
	}
	return max(r.Workers, r.Roster.Concurrency())
}

// claim returns the next task that may start, or false if there is none, or if its worker is one too many.
func (r *Runner) claim(ctx context.Context, next func() (Task, bool)) (Task, bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.working > r.wanted() {
		r.working--
		return Task{}, false, nil
	}
	task, ok := next()
	for ok && r.stopped == nil && !r.Cutoff.over() {
		switch spent, limit := r.Roster.Spending(); {
		case ctx.Err() != nil:
			return Task{}, false, context.Cause(ctx)
		case slices.ContainsFunc(task.Agents, r.Cutoff.gaveUp):
			task, ok = next()
		case r.affordsOneMore(spent, limit):
			r.inPlay++
			return task, true, nil
		case r.inPlay == 0:
			r.stopped = CannotAfford(spent, limit, r.MaxCost)
		default:
			r.finished.Wait()
		}
	}
	return Task{}, false, nil
}

// affordsOneMore keeps episodes from being cut short by the cap, which would be paid for and lost. Near the cap fewer
// play at once. The last one starts only if the rest of the money would cover the costliest episode so far.
func (r *Runner) affordsOneMore(spent, limit float64) bool {
	each := max(r.MaxCost, r.AssumedCost)
	if r.inPlay == 0 {
		each = r.MaxCost
	}
	return limit == 0 || each == 0 || spent+float64(r.inPlay+1)*each <= limit
}

// CannotAfford is the error of work that the cap on cost has stopped.
func CannotAfford(spent, limit, episode float64) error {
	const format = "stopped: $%.4f of --max-cost $%g is spent, and an episode can cost $%.4f. Raise --max-cost to go on"
	return fmt.Errorf(format, spent, limit, episode)
}

func (r *Runner) finish(task Task, e *gym.Episode, err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inPlay--
	r.finished.Broadcast()
	if err != nil {
		return err
	}
	if reason := r.reasonToStop(task, e); reason != nil {
		r.stopped = reason
		return nil
	}
	for _, cause := range sideOutages(e) {
		if !r.warned {
			r.warned = true
			r.Warn("a probe or a judge failed, which costs the episode only that measure: " + cause)
		}
	}
	r.MaxCost = max(r.MaxCost, CostOf(e))
	if err := task.Keep(e); err != nil {
		return err
	}
	return r.Cutoff.observe(e)
}

// reasonToStop finds what ends the work without this episode, which a resume then plays again.
func (r *Runner) reasonToStop(task Task, e *gym.Episode) error {
	if e.ErrorKind == model.KindCapped { // no outage: it is simply not played yet
		return errors.New("stopped: " + e.Error)
	}
	for kind, cause := range sideOutages(e) {
		if model.Lasting(kind) {
			return errors.New("stopped: " + cause)
		}
	}
	// Two models must not share a name in one run, as they would if a server swapped one. A learner's weights do change.
	for i, seat := range e.Seats {
		if seat.Snapshot == "" || !r.Roster.IsModel(task.Agents[i]) {
			continue
		}
		first := cmp.Or(r.Snapshots[seat.Agent], seat.Snapshot)
		if seat.Snapshot != first {
			return fmt.Errorf("stopped: the model of agent %s was %s, and its server now reports %s. "+
				"Name one version of it, or choose a new --out", seat.Agent, first, seat.Snapshot)
		}
		r.Snapshots[seat.Agent] = first
	}
	return nil
}

// sideOutages yields the kind and the cause of each failed probe or judge in an episode, which is scored all the same.
func sideOutages(e *gym.Episode) iter.Seq2[string, string] {
	return func(yield func(kind, cause string) bool) {
		for _, turn := range e.Turns {
			if p := turn.Prediction; p != nil && p.Outage != "" && !yield(p.Outage, p.Missing) {
				return
			}
		}
		for _, seat := range e.Seats {
			if b := seat.Behavior; b != nil && b.Judged != nil && b.Judged.Outage != "" && !yield(b.Judged.Outage, b.Judged.Missing) {
				return
			}
		}
	}
}

// CostOf is what an episode's priced models cost in dollars, its judge included.
func CostOf(e *gym.Episode) (dollars float64) {
	for _, seat := range e.Seats {
		uses := []*gym.Usage{seat.Usage, seat.Judging, seat.RewardUsage}
		if seat.Behavior != nil && seat.Behavior.Judged != nil {
			uses = append(uses, seat.Behavior.Judged.Usage)
		}
		for _, use := range uses {
			if use != nil && use.Cost != nil {
				dollars += *use.Cost
			}
		}
	}
	return dollars
}
