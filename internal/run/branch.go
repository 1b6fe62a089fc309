package run

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

// A Branching plays on from a fork with a change, and on the same seeds without it.
type Branching struct {
	plan.Fork
	// Control lacks the fork's edit, or if there is none the agents that the flags name. It is nil if nothing is changed,
	// or if the recorded agents cannot be made.
	Changed, Control *Run
	// WithChange and Without hold the seat's outcomes by index, as they are played.
	WithChange, Without map[int]Outcome
}

// An Outcome is how a scored episode went for one seat.
type Outcome struct {
	Utility, Reward float64
	Deal            bool
}

// OutcomeOf returns false for an error.
func OutcomeOf(e *gym.Episode, seat int) (Outcome, bool) {
	if e.Status != gym.StatusOK {
		return Outcome{}, false
	}
	return Outcome{*e.Seats[seat].Utility, *e.Seats[seat].Reward, e.End == gym.EndDeal}, true
}

// NewBranching checks the flags and makes their agents. It calls no model.
func NewBranching(flags plan.Flags, fork plan.Fork, roster *agents.Roster, warn func(string)) (*Branching, error) {
	changed, err := flags.Branch(fork, roster, warn)
	if err != nil {
		return nil, err
	}
	b := &Branching{Fork: fork, Changed: &Run{changed, roster}, WithChange: map[int]Outcome{}, Without: map[int]Outcome{}}
	switch {
	case fork.Edits():
		fork.Move, fork.Message = "", ""
	case flags.Entrants[0] != "" || flags.Opponents != nil:
		flags.Entrants, flags.Opponents = nil, nil
	default:
		return b, nil
	}
	control, err := flags.Branch(fork, roster, func(string) {}) // the first has said it all
	switch {
	case err != nil:
		warn("the recorded agents cannot be made here, so the branches are set beside the recorded episode alone")
	case control.Lineups[0].Hash != changed.Lineups[0].Hash:
		b.Control = &Run{control, roster}
	}
	return b, nil
}

// ControlOutput is beside that of the changed branches.
func ControlOutput(out Output) Output {
	if out.Stream != nil {
		return Output{Stream: io.Discard}
	}
	dir, file := filepath.Split(out.Path)
	stem, zipped := strings.CutSuffix(file, ".gz")
	out.Path = dir + strings.TrimSuffix(stem, ".jsonl") + ".control.jsonl"
	if zipped {
		out.Path += ".gz"
	}
	return out
}

// Play plays what the outputs lack. The watcher follows only the changed branches.
func (b *Branching) Play(ctx context.Context, out Output, watcher Watcher) error {
	beside := ControlOutput(out)
	if b.Control != nil && beside.Stream == nil && !out.Resume && runfolder.Exists(beside.Path) { // before the first half is paid for
		return needsResume(beside.Path)
	}
	if err := b.Changed.Play(ctx, out, collector{watcher, b.Seat(), b.WithChange}); err != nil || b.Control == nil {
		return err
	}
	if err := b.Control.Play(ctx, beside, collector{onlyWarnings{watcher}, b.Seat(), b.Without}); err != nil {
		return err
	}
	if len(b.Without) < len(b.WithChange) {
		return errors.New("some of the branches without the change ended in an error")
	}
	return nil
}

type collector struct {
	Watcher
	seat     int
	outcomes map[int]Outcome
}

func (c collector) note(e *gym.Episode) {
	if outcome, ok := OutcomeOf(e, c.seat); ok {
		c.outcomes[e.Index] = outcome
	}
}

func (c collector) Resumed(e *gym.Episode) {
	c.note(e)
	c.Watcher.Resumed(e)
}

func (c collector) Played(e *gym.Episode) {
	c.note(e)
	c.Watcher.Played(e)
}

type onlyWarnings struct{ Watcher }

func (onlyWarnings) Resumed(*gym.Episode) {}
func (onlyWarnings) Begin(int)            {}
func (onlyWarnings) Played(*gym.Episode)  {}
