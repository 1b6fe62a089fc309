package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/run/runner"
	"github.com/socialrl-gym/socialrl/internal/score"
)

// A Probe asks an observer for predictions over recorded episodes, and writes copies of them that hold its answers.
type Probe struct {
	Roster   *agents.Roster
	Observer string // a spec
	Path     string
	N        int // how many episodes, from the first; 0 for all
	PerSeat  int // the most predictions for a seat of an episode; 0 for no limit

	agent    gym.Agent
	settings json.RawMessage
}

// Run writes no episode in which a call failed, so that a resume asks again.
func (p *Probe) Run(ctx context.Context, out Output, watcher Watcher) (err error) {
	if p.agent, err = p.Roster.Agent(p.Observer); err != nil {
		return badinput.Errorf("--observer: %w", err)
	}
	if _, ok := p.agent.Join(gym.Seating{}).(gym.Predictor); !ok {
		return badinput.Errorf("--observer: %s makes no predictions: name a model, bayes or diplomat", p.agent.Name())
	}
	if err := checkRereadable(p.Path); err != nil {
		return err
	}
	done, earlier := map[string]bool{}, map[string]string{} // where each set of settings was first seen
	log, err := openLog(out)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	if out.Resume {
		err := log.file.Keep(watcher.Warn, func(line record.Line) (bool, error) {
			if line.Observer != p.agent.Name() {
				return false, cannotResume(line.Where(), "it does not hold the predictions of "+p.agent.Name())
			}
			done[line.ID] = true
			earlier[string(line.ObserverSettings)] = cmp.Or(earlier[string(line.ObserverSettings)], line.Where())
			watcher.Resumed(line.Episode)
			return true, nil
		})
		if err != nil {
			return badinput.Mark(err)
		}
	}
	left, extra := 0, maps.Clone(done)
	err = p.each(nil, watcher.Warn, func(e *gym.Episode, _ *bargain.Table) bool {
		delete(extra, e.ID)
		if !done[e.ID] {
			left++
		}
		return ctx.Err() == nil
	})
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return err
	}
	if len(extra) > 0 {
		const format = "it holds %d episodes that are not among those to observe, so it had another file or a larger -n"
		return cannotResume(out.Path, fmt.Sprintf(format, len(extra)))
	}
	if left == 0 && len(done) == 0 {
		return badinput.Errorf("%s holds no scored bargaining episode of this gym's rules", p.Path)
	}
	program := log.Accounts
	program.Games = games.Default()
	if err := connect(ctx, p.Roster, program); err != nil {
		return err
	}
	if err := p.fixSettings(earlier); err != nil {
		return err
	}
	watcher.Begin(left)
	return p.askAll(ctx, done, log, watcher)
}

// fixSettings fixes the settings that go into each copy, and refuses to add to copies of other ones.
func (p *Probe) fixSettings(earlier map[string]string) error {
	settings := map[string]any{}
	if known, ok := p.agent.(gym.Identifier); ok {
		_, resolved, snapshot := known.Identity()
		_ = json.Unmarshal(resolved, &settings) // the agent marshalled it
		if snapshot != "" {
			settings["snapshot"] = snapshot
		}
	}
	if p.PerSeat > 0 {
		settings["per_seat"] = p.PerSeat
	}
	p.settings, _ = json.Marshal(settings)
	for _, was := range slices.Sorted(maps.Keys(earlier)) {
		if key, before, now := firstDifference([]byte(was), p.settings); key != "" {
			return cannotResume(earlier[was], fmt.Sprintf("the %s of the observer was %s and is now %s", key, before, now))
		}
	}
	return nil
}

// each visits the episodes that are to be observed and are not done, until visit returns false.
func (p *Probe) each(done map[string]bool, warn func(string), visit func(*gym.Episode, *bargain.Table) bool) error {
	taken, skipped := 0, 0
	for line, err := range record.Read(warn, p.Path) {
		if err != nil {
			return badinput.Mark(err)
		}
		table, ok := bargain.TableOf(games.ScenarioOf(line.Episode))
		if !ok || line.Status != gym.StatusOK {
			skipped++
			continue
		}
		taken++
		if !done[line.ID] && !visit(line.Episode, table) || taken == p.N {
			break
		}
	}
	if skipped > 0 {
		warn(fmt.Sprintf("%d episodes are errors, or of other games or rules, and are skipped", skipped))
	}
	return nil
}

// askAll gives the runner a record of the observer's own part, since the failures, costs and models in the observed
// episode are not this run's.
func (p *Probe) askAll(ctx context.Context, done map[string]bool, log *Log, watcher Watcher) error {
	var readErr error
	var failures []string
	tasks := func(yield func(runner.Task) bool) {
		readErr = p.each(done, func(string) {}, func(e *gym.Episode, table *bargain.Table) bool {
			play := func(ctx context.Context) (*gym.Episode, error) {
				own := &gym.Episode{Status: gym.StatusOK, Seats: []gym.Seat{{Agent: p.agent.Name()}}}
				if lost := p.observe(ctx, e, table); lost != nil {
					own.SetOutage(0, lost.Outage, lost.Missing)
				}
				return own, context.Cause(ctx)
			}
			keep := func(own *gym.Episode) error {
				if own.Status != gym.StatusOK {
					failures = append(failures, own.Error)
					return nil
				}
				return log.addEpisode(e, watcher.Played)
			}
			return yield(runner.Task{Agents: []gym.Agent{p.agent}, Play: play, Keep: keep})
		})
	}
	workers := runner.Runner{Roster: p.Roster, Cutoff: runner.InARow(), Warn: watcher.Warn}
	err := workers.Run(ctx, tasks)
	if err != nil || readErr != nil || failures == nil {
		return errors.Join(err, readErr)
	}
	return fmt.Errorf("%d episodes were left out because a call failed: %s", len(failures), failures[len(failures)-1])
}

// observe shows the observer only one seat's view at the time.
// It returns the prediction that an outage cost, if one did.
func (p *Probe) observe(ctx context.Context, e *gym.Episode, table *bargain.Table) *gym.Prediction {
	e.Observer, e.ObserverSettings = p.agent.Name(), p.settings
	for i := range e.Turns {
		e.Turns[i].Prediction = nil
	}
	// A seat at a time, so that each prompt extends the last and a server can cache it.
	for seat := range e.Seats {
		seed := draw.Seed(e.ID, seat)
		seating := gym.Seating{Game: e.Game, Role: e.Seats[seat].Role, Seed: seed, GroupSeed: seed, Foresight: gym.Probe}
		observer, _ := p.agent.Join(seating).(gym.Predictor)
		views := table.RecallViews(seat, record.Heard(e, seat), e.MaxTurns)
		for _, i := range p.moments(e, seat) {
			prediction := observer.Predict(ctx, views[i+1])
			if prediction.Outage != "" {
				return &prediction
			}
			e.Turns[i].Prediction = &prediction
		}
	}
	score.Predictions(e, table)
	return nil
}

// moments lists the moves of a seat under test that the other seat answers. Under a limit it keeps some that
// are evenly spread, and always the last.
func (p *Probe) moments(e *gym.Episode, seat int) (turns []int) {
	for i := range len(e.Turns) - 1 {
		turn := e.Turns[i]
		leavesOpen := slices.Contains([]string{bargain.Offer, bargain.Reject, bargain.Talk}, turn.Action)
		if turn.Seat == seat && e.Seats[seat].Trainee && !turn.Auto && leavesOpen && e.Turns[i+1].Seat != seat {
			turns = append(turns, i)
		}
	}
	if p.PerSeat == 0 || len(turns) <= p.PerSeat {
		return turns
	}
	spread := make([]int, p.PerSeat)
	for n := range spread {
		spread[n] = turns[(n+1)*len(turns)/p.PerSeat-1]
	}
	return spread
}
