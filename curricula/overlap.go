package curricula

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/run/runner"
)

// With overlap = N, the next step's episodes are played during this step's update, by frozen weights that are
// replaced only when their episodes would be more than N versions stale. With N = 2:
//
//	playing    1  2  3  4  5
//	updating      1  2  3  4  5  validation, checkpoint
//	staleness     0  1  2  1  2
//
// Nothing is played ahead across a checkpoint. So which weights play a step follows from the recipe and never from
// the clock, a resume plays what the run would have played, and a validation has the learner to itself.

// overlapOf is the recipe's overlap, unless the stage has its own. SFT has none: its episodes are a teacher's.
func (r *Recipe) overlapOf(s *stageKeys) int {
	if !s.trains() || s.method() == SFT {
		return 0
	}
	return *cmp.Or(s.Overlap, &r.top.Overlap)
}

func (c *curriculum) resolveOverlap(s *stage) {
	s.overlap = c.recipe.overlapOf(&s.stageKeys)
	if s.overlap > 0 && min(s.saveEvery(), s.ValidateEvery) == 1 {
		c.warn(fmt.Sprintf("stage %s saves after every step, and nothing is played ahead across a checkpoint, "+
			"so overlap does nothing: raise save_every and validate_every", s.name))
	}
}

// overlaps reports whether any stage asks for overlap. It can be called before the stages are resolved.
func (r *Recipe) overlaps() bool {
	return slices.ContainsFunc(r.stages, func(s stageKeys) bool { return r.overlapOf(&s) > 0 })
}

func (t *training) checkCanOverlap() error {
	if _, can := t.learner.(Overlapper); can || !t.recipe.overlaps() {
		return nil
	}
	return badinput.Errorf("the recipe sets overlap, and the agents of the learner %q cannot play during an update: "+
		"remove overlap, or give the learner the method of curricula.Overlapper", t.kind)
}

// updateAndPlayAhead plays the next step's episodes during an update. A failed update stops the play. A failure in play
// lets the update finish, and is the next step's.
func (t *training) updateAndPlayAhead(ctx context.Context, l *loop, u Update, cutoff *runner.Cutoff) (metrics map[string]float64, err error) {
	staleness := l.version - l.lineup.version
	if u.changesPolicy() {
		staleness++
	}
	if staleness > l.overlap {
		l.lineup = nil
	}
	next := t.planBatch(ctx, l, u.Step+1) // before the update begins, since it may call the learner
	l.ahead = next
	updating, ctx := errgroup.WithContext(ctx)
	updating.Go(func() (err error) {
		metrics, err = t.update(ctx, l, u)
		return err
	})
	t.playBatch(ctx, l, next, cutoff)
	t.doing("%s, updating", l.progress(u.Step))
	err = updating.Wait()
	return metrics, err
}
