package curricula

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/run/runner"
)

// A loop is one training loop: the steps from one checkpoint to another. Every stage that trains is one, but for the
// cascade, which has one a game.
type loop struct {
	*stage
	from, to checkpoint
	// watched are the games of its validation, whose mean decides which step is kept.
	watched []string
	// mix gives each game's share of the next step, from the latest validation.
	mix func(val map[string]float64) map[string]float64
	// In a cascade, game is the new one and offset counts the steps of the loops before.
	game   string
	offset int

	seed  uint64
	state *runfolder.Leg // the journal's own, which only a commit writes down
	// stepsWithoutAdvantage counts those in a row in which no GRPO group's rewards differed.
	stepsWithoutAdvantage int

	version int     // counts this process's updates that changed the policy
	lineup  *lineup // that of the latest batch
	ahead   *batch  // the next step's, if it was played during an update

	updateTook time.Duration // the latest
}

const warnAfterSteps = 3

// newLoop plays a stage's games evenly: with one it trains a specialist, and with several a plain mixture.
func newLoop(s *stage) *loop {
	mix := func(map[string]float64) map[string]float64 { return evenly(s.games, 1) }
	return &loop{stage: s, from: s.from, to: s.result, watched: s.games, mix: mix}
}

func evenly(games []string, total float64) map[string]float64 {
	shares := map[string]float64{}
	for _, game := range games {
		shares[game] = total / float64(len(games))
	}
	return shares
}

// loopSteps counts the critic's warm-up too.
func (s *stage) loopSteps() int { return s.CriticWarmup + s.Steps }

func (s *stage) steps() int {
	switch {
	case s.Kind == kindCascade:
		return len(s.games) * s.loopSteps()
	case s.trains():
		return s.loopSteps()
	}
	return 0
}

func (s *stage) validatesAt(step int) bool {
	return step == s.loopSteps() || step > s.CriticWarmup && (step-s.CriticWarmup)%s.ValidateEvery == 0
}

func (s *stage) saveEvery() int { return cmp.Or(s.SaveEvery, s.ValidateEvery) }

// savesAt counts from the end of the critic's warm-up, as validations do, so that by default the two fall together.
func (s *stage) savesAt(step int) bool {
	return s.validatesAt(step) || (step-s.CriticWarmup)%s.saveEvery() == 0
}

// dirAt is where the weights after a step are saved while the loop lasts.
func (l *loop) dirAt(step int) string {
	if step == 0 {
		return l.from.dir
	}
	return fmt.Sprintf("%s.step-%d", l.to.dir, step)
}

// train runs what is left of a loop, and adds it to the outcome.
func (t *training) train(ctx context.Context, l *loop, o *outcome) error {
	l.seed = draw.Seed(t.seed, l.to.name)
	l.state = cmp.Or(t.journal.Legs[l.to.name], &runfolder.Leg{Starts: map[string]int{}})
	t.journal.Legs[l.to.name] = l.state
	if l.state.Step < l.loopSteps() || l.state.Unvalidated {
		if err := t.takeSteps(ctx, l); err != nil {
			return err
		}
	}
	t.now.Done = l.offset + l.loopSteps()
	o.run.Steps, o.run.Chosen = t.now.Done, append(o.run.Chosen, l.offset+l.state.Kept)
	o.run.Episodes, o.run.Errors = o.run.Episodes+l.state.Episodes, o.run.Errors+l.state.Errors
	// The state already says that the loop is over, so a kill here leaves only this to do again.
	if !runfolder.Exists(l.to.dir) {
		if err := t.takeKept(l); err != nil {
			return err
		}
	}
	if err := t.trim(l.to.dir); err != nil {
		return err
	}
	return t.deleteSteps(l)
}

// takeKept makes the kept step the loop's checkpoint.
func (t *training) takeKept(l *loop) error {
	kept := l.dirAt(l.state.Kept)
	switch {
	case !runfolder.Exists(kept):
		return fmt.Errorf("the checkpoint %s is gone: restore it, or train again into a new folder", l.to.dir)
	case t.recipe.top.KeepCheckpoints:
		return runfolder.WriteDir(l.to.dir, func(dir string) error { return os.CopyFS(dir, os.DirFS(kept)) })
	}
	return os.Rename(kept, l.to.dir)
}

// trim deletes what only further training from a checkpoint would need.
func (t *training) trim(dir string) error {
	if trimmer, ok := t.learner.(Trimmer); ok {
		return trimmer.Trim(dir)
	}
	return nil
}

func (t *training) takeSteps(ctx context.Context, l *loop) error {
	lastSaved := l.dirAt(l.state.Step)
	if err := t.learner.Load(ctx, lastSaved); err != nil {
		return err
	}
	if l.state.Step == 0 {
		val, err := t.scoreGames(ctx, l.from, l.watched, gym.Val)
		if err != nil {
			return err
		}
		l.state.Val = means(val)
		if err := t.log(l, l.state.Step, runfolder.Metric{Phase: runfolder.Validated, Utility: l.state.Val}); err != nil {
			return err
		}
	}
	if err := t.catchUp(ctx, l); err != nil {
		return err
	}
	cutoff := runner.ByShare(t.recipe.top.MaxErrorShare, l.loopSteps()*l.Episodes)
	for l.state.Step < l.loopSteps() {
		whole := l.snapshot()
		l.state.Step++
		step := l.state.Step
		if err := t.takeStep(ctx, l, cutoff); err != nil {
			lastSaved = t.saveBeforeStopping(ctx, l, whole, err, lastSaved)
			return fmt.Errorf("step %d: %w\nThe last good checkpoint is %s", l.offset+step, err, lastSaved)
		}
		if l.validatesAt(step) {
			whole = l.snapshot()
			whole.Unvalidated = true
			if err := t.validate(ctx, l); err != nil {
				lastSaved = t.saveBeforeStopping(ctx, l, whole, err, lastSaved)
				return fmt.Errorf("%w\nThe last good checkpoint is %s", err, lastSaved)
			}
		}
		if l.savesAt(step) {
			if err := t.commit(ctx, l); err != nil {
				return err
			}
			lastSaved = l.dirAt(step)
		}
	}
	return nil
}

func (t *training) takeStep(ctx context.Context, l *loop, cutoff *runner.Cutoff) (err error) {
	step, began := l.state.Step, time.Now()
	t.now.Done = l.offset + step - 1
	metric := runfolder.Metric{Phase: runfolder.Trained}
	update := Update{Method: l.method(), Settings: l.settings, Step: step, Steps: l.loopSteps(), Seed: draw.Mix(l.seed, step)}
	update.Start, update.CriticWarmup, update.Traces = l.from.dir, l.CriticWarmup, l.to.tom && update.Method == SFT
	update.CriticOnly = step <= l.CriticWarmup
	if update.CriticOnly {
		metric.Phase = runfolder.WarmedUp
	}
	b, err := t.collect(ctx, l, cutoff)
	if err != nil {
		return err
	}
	l.state.Starts, metric.Mix = b.starts, b.mix
	addMeans(&metric, b.played)
	l.state.Episodes, l.state.Errors = l.state.Episodes+metric.Episodes, l.state.Errors+metric.Errors

	if err := t.keepSamples(l, step, b.played); err != nil {
		return err
	}

	update.Samples, update.Staleness = l.prepare(b.played), l.version-b.version
	if l.overlap > 0 {
		metric.Staleness = &update.Staleness
	}
	l.stepsWithoutAdvantage++
	if update.Method != GRPO || slices.ContainsFunc(update.Samples, func(s Sample) bool { return s.Advantage != 0 }) {
		l.stepsWithoutAdvantage = 0
	}
	if l.stepsWithoutAdvantage == warnAfterSteps {
		t.warn(fmt.Sprintf("stage %s: for %d steps no group's rewards have differed, so GRPO learns nothing. "+
			"Unless the policy has settled, give it more SFT, a higher temperature or larger groups", l.name, warnAfterSteps))
	}
	l.state.Samples += len(update.Samples)
	if l.overlap > 0 && !l.savesAt(step) {
		metric.Learner, err = t.updateAndPlayAhead(ctx, l, update, cutoff)
	} else {
		t.doing("%s, updating", l.progress(step))
		metric.Learner, err = t.update(ctx, l, update)
	}
	if err != nil {
		return err
	}
	if update.changesPolicy() {
		l.version++
	}
	if len(metric.Mix) == 1 {
		metric.Mix = nil
	}
	if err := t.log(l, step, metric); err != nil {
		return err
	}
	metric.Stage, metric.Step = l.name, l.offset+step
	return t.journal.LogTiming(timingOf(metric, time.Since(began), b.took, l.updateTook))
}

// update may run beside play, so it leaves the progress alone, and of the loop all but its own time.
func (t *training) update(ctx context.Context, l *loop, u Update) (map[string]float64, error) {
	l.updateTook = 0
	if len(u.Samples) == 0 {
		return nil, nil
	}
	began := time.Now()
	metrics, err := t.learner.Update(ctx, u)
	if err != nil {
		return nil, err
	}
	l.updateTook = time.Since(began)
	t.stopwatch.add(string(u.Method), len(u.Samples), l.updateTook)
	for _, name := range slices.Sorted(maps.Keys(metrics)) {
		if value := metrics[name]; math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, errors.New("the learner's " + name + " is not finite, so training has stopped. " +
				"Try a lower learning_rate, in a new run whose stage starts from the checkpoint below")
		}
	}
	return metrics, nil
}

func (l *loop) progress(step int) string {
	val := meanOver(l.watched, l.state.Val)
	return strings.TrimLeft(fmt.Sprintf("%s step %d/%d, val %.3f", l.game, step, l.loopSteps(), val), " ")
}

// validate keeps the step if its mean is the best so far. The start is no candidate: a loop that only does
// harm should show it.
func (t *training) validate(ctx context.Context, l *loop) error {
	trainee := func(string) player { return player{moving: self, tom: l.to.tom} }
	val, err := t.scoreEach(ctx, l.watched, gym.Val, t.evalOpponents, trainee)
	if err != nil {
		return err
	}
	l.state.Val = means(val)
	if l.state.Kept == 0 || l.Keep == "last" || meanOver(l.watched, l.state.Val) > meanOver(l.watched, l.state.KeptVal) {
		l.state.Kept, l.state.KeptVal = l.state.Step, l.state.Val
	}
	err = t.log(l, l.state.Step, runfolder.Metric{Phase: runfolder.Validated, Utility: l.state.Val})
	if err != nil || l.state.Step < l.loopSteps() {
		return err
	}
	return t.log(l, l.state.Kept, runfolder.Metric{Phase: runfolder.Chosen, Utility: l.state.KeptVal})
}

func meanOver(games []string, byGame map[string]float64) (sum float64) {
	for _, game := range games {
		sum += byGame[game]
	}
	return sum / float64(len(games))
}

func (t *training) log(l *loop, step int, metric runfolder.Metric) error {
	metric.Stage, metric.Kind, metric.Leg, metric.Step = l.name, l.Kind, l.game, l.offset+step
	return t.journal.Log(metric)
}

// commit saves the weights before the state that names them, and only then deletes those that it replaces.
func (t *training) commit(ctx context.Context, l *loop) error {
	if l.state.Samples == 0 {
		return fmt.Errorf("none of %d episodes was fit to learn from: lower min_reward", l.state.Episodes)
	}
	if err := t.save(ctx, l, l.dirAt(l.state.Step)); err != nil {
		return err
	}
	if err := t.journal.Commit(); err != nil {
		return err
	}
	return t.deleteSteps(l, l.dirAt(l.state.Step), l.dirAt(l.state.Kept))
}

// deleteSteps deletes the weights of the loop's steps, except the spared folders and any that the recipe keeps.
func (t *training) deleteSteps(l *loop, spare ...string) error {
	parent := filepath.Dir(l.to.dir)
	entries, err := os.ReadDir(parent)
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		number, isStep := strings.CutPrefix(path, l.to.dir+".step-")
		switch step, _ := strconv.Atoi(number); {
		case !isStep || slices.Contains(spare, path):
		case t.recipe.top.KeepCheckpoints && l.validatesAt(step) && step <= l.state.Step:
			err = errors.Join(err, t.trim(path))
		default:
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
