package curricula

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// defaultOutageWait outlasts a restart, and most incidents at a provider.
const defaultOutageWait = 30 * time.Minute

// A playError stopped the episodes and not the learner, whose weights are still those of its last update.
type playError struct{ error }

func (e playError) Unwrap() error { return e.error }

// snapshot copies the loop's state, for [training.saveBeforeStopping].
func (l *loop) snapshot() runfolder.Leg {
	state := *l.state
	state.Starts = maps.Clone(state.Starts)
	return state
}

// saveBeforeStopping keeps the steps since the last save, if it is play that failed. whole is the state after the learner's
// last update, which must not be under way. It returns the last good checkpoint.
func (t *training) saveBeforeStopping(ctx context.Context, l *loop, whole runfolder.Leg, cause error, lastSaved string) string {
	if _, inPlay := errors.AsType[playError](cause); !inPlay || ctx.Err() != nil || l.dirAt(whole.Step) == lastSaved {
		return lastSaved
	}
	*l.state = whole
	if err := t.commit(ctx, l); err != nil {
		t.warn("the steps since the last checkpoint could not be saved: " + err.Error())
		return lastSaved
	}
	return l.dirAt(whole.Step)
}

// catchUp makes the validations that a resumed loop owes. The learner has the weights of its last step.
func (t *training) catchUp(ctx context.Context, l *loop) error {
	if l.state.Stale {
		if err := t.revalidate(ctx, l); err != nil {
			return err
		}
	}
	if !l.state.Unvalidated {
		return nil
	}
	if err := t.validate(ctx, l); err != nil {
		return err
	}
	l.state.Unvalidated = false
	if err := t.journal.Commit(); err != nil {
		return err
	}
	return t.deleteSteps(l, l.dirAt(l.state.Step), l.dirAt(l.state.Kept))
}
