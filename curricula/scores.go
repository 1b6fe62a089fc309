package curricula

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/run"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/run/runner"
)

// scores are one agent's utilities in one game, an episode each. Every agent meets the same starts, so two lists
// pair up by position.
type scores struct {
	Scenarios []uint64   `json:"scenarios"`
	Utilities []*float64 `json:"utilities"` // nil for an error
}

func (s scores) mean() float64 {
	sum, n := 0.0, 0.0
	for _, utility := range s.Utilities {
		if utility != nil {
			sum, n = sum+*utility, n+1
		}
	}
	return sum / n
}

func means(byGame map[string]scores) map[string]float64 {
	all := map[string]float64{}
	for game, s := range byGame {
		all[game] = s.mean()
	}
	return all
}

// An evalRun is one agent's episodes of one game on val or test scenarios.
type evalRun struct {
	player
	opponents pool
	game      string
	split     gym.Split
}

func (r *Recipe) episodesOn(split gym.Split) int {
	if split == gym.Test {
		return r.evaluation.Test
	}
	return r.evaluation.Val
}

// senses says how a player is evaluated. The recipe's mute and deaf are for its learner, not for the agents that it is set beside.
func (r *Recipe) senses(p player) (mute, deaf bool) {
	return r.top.Mute && p.agent == nil, r.top.Deaf && p.agent == nil
}

// scoreGames evaluates a checkpoint against the recipe's fixed opponents.
func (t *training) scoreGames(ctx context.Context, c checkpoint, games []string, split gym.Split) (map[string]scores, error) {
	return t.scoreEach(ctx, games, split, t.evalOpponents, func(string) player { return c.player() })
}

// scoreEach evaluates in each game the player that who names for it.
func (t *training) scoreEach(
	ctx context.Context, games []string, split gym.Split, opponents pool, who func(game string) player,
) (byGame map[string]scores, err error) {
	byGame = map[string]scores{}
	for _, game := range games {
		if byGame[game], err = t.score(ctx, evalRun{who(game), opponents, game, split}); err != nil {
			return nil, err
		}
	}
	return byGame, nil
}

// score plays an evalRun, unless the folder has its scores from another stage, seed or resume. A resume plays again
// the test episodes that ended in an error. Val scores stay as they are, since choices have been made by them.
func (t *training) score(ctx context.Context, ev evalRun) (s scores, err error) {
	n := t.recipe.episodesOn(ev.split)
	fresh := scores{make([]uint64, n), make([]*float64, n)}
	if ev.moving != "" {
		return fresh, t.playEval(ctx, ev, fresh, nil)
	}
	path, episodesPath := t.filesOf(ev)
	text, err := os.ReadFile(path)
	stored := err == nil && json.Unmarshal(text, &s) == nil && len(s.Utilities) == n && len(s.Scenarios) == n
	var lines [][]byte
	if episodesPath != "" {
		text, _ := os.ReadFile(episodesPath) // what is missing is played again
		lines = slices.Collect(bytes.Lines(text))
		if !stored || len(lines) != n {
			stored, lines = false, make([][]byte, n)
		}
	}
	if _, tried := t.lost[path]; !stored {
		s = fresh
	} else if tried || ev.split != gym.Test || s.missing() == 0 {
		return s, nil
	}
	if err := t.playEval(ctx, ev, s, lines); err != nil {
		return s, err
	}
	if ev.split == gym.Test {
		t.lost[path] = s.missing()
	}
	if episodesPath != "" {
		if err := runfolder.WriteFile(episodesPath, bytes.Join(lines, nil)); err != nil {
			return s, err
		}
	}
	if text, err = json.Marshal(s); err != nil {
		return s, err
	}
	return s, runfolder.WriteFile(path, text)
}

func (s scores) missing() (n int) {
	for _, utility := range s.Utilities {
		if utility == nil {
			n++
		}
	}
	return n
}

func reportLost(lost map[string]int) error {
	total := 0
	for _, n := range lost {
		total += n
	}
	if total == 0 {
		return nil
	}
	return fmt.Errorf("training is done, but %s ended in an error, and the results leave them out until a resume has played them",
		names.Count(total, "test episode"))
}

// filesOf gives the paths of an evalRun's scores, and of its episodes if they are kept. Seeds share the evalRuns that
// have no checkpoint in them. The others lie beside their checkpoints, which their keys know only by name.
func (t *training) filesOf(ev evalRun) (scores, episodes string) {
	key, dir := t.keyOf(ev), t.root
	if ev.checkpoint != nil || slices.ContainsFunc(ev.opponents, func(p player) bool { return p.checkpoint != nil }) {
		dir = t.dir
	}
	if t.recipe.evaluation.KeepEpisodes && ev.split == gym.Test {
		episodes = filepath.Join(dir, "episodes", unsafeInName.ReplaceAllString(ev.name(), "-")+"."+ev.game+"."+key[:8]+".jsonl")
	}
	return filepath.Join(dir, "scores", key+".json"), episodes
}

var unsafeInName = regexp.MustCompile(`[^\w-]+`)

// keyOf hashes all that decides an evalRun's episodes. Until its first commit a run's own first weights may yet
// change with the learner's settings, so those count too.
func (t *training) keyOf(ev evalRun) string {
	info, r := t.game(ev.game).Info(), t.recipe
	parts := []any{ev.game, info.Version, info.Digest, ev.split, r.episodesOn(ev.split), r.evaluation.Seed, r.top.MaxTurns, ev.tom}
	add := func(p player) {
		identity, snapshot := p.identity()
		parts = append(parts, identity, snapshot)
	}
	for _, p := range append(pool{ev.player}, ev.opponents...) {
		add(p)
		if p.checkpoint != nil {
			parts = append(parts, t.kind, map[string]any(r.learner))
		}
	}
	if mute, deaf := r.senses(ev.player); mute || deaf {
		parts = append(parts, "mute", mute, "deaf", deaf)
	}
	if t.files != nil {
		parts = append(parts, t.fileDigests())
	}
	if t.team != nil {
		add(player{agent: t.team})
	}
	if t.judge != nil {
		add(player{agent: t.judge})
	}
	return draw.ID(parts...)
}

// writeResult stores a stage's test scores under its name, so that a report can pair them with another run's.
func (t *training) writeResult(s *stage, byGame map[string]scores) error {
	result := runfolder.Result{Games: map[string]runfolder.TestScores{}}
	for game, played := range byGame {
		info, r := t.game(game).Info(), t.recipe
		conditions := []any{info.Version, info.Digest, r.evaluation.Seed, cmp.Or(r.top.MaxTurns, info.MaxTurns), r.top.Judge}
		for _, opponent := range t.evalOpponents {
			identity, snapshot := opponent.identity()
			conditions = append(conditions, identity, snapshot)
			if opponent.checkpoint != nil { // whose name stands for other weights in another run
				conditions = append(conditions, asJSON(played))
			}
		}
		result.Games[game] = runfolder.TestScores{Conditions: draw.ID(conditions...), Scenarios: played.Scenarios, Utilities: played.Utilities}
	}
	return runfolder.WriteResult(t.dir, s.name, result)
}

// playEval fills in the scores that are missing, and their lines if there is a list for them.
func (t *training) playEval(ctx context.Context, ev evalRun, s scores, lines [][]byte) (err error) {
	n := len(s.Utilities)
	spec := t.spec(ev.game, ev.split, t.recipe.evaluation.Seed)
	spec.N, spec.SkipBehavior, spec.Tom = n, lines == nil, foresight(ev.tom)
	spec.Mute, spec.Deaf = t.recipe.senses(ev.player)
	agent, err := t.seat(ctx, t.learner.Agent, ev.player, "")
	if err != nil {
		return err
	}
	spec.Entrants = plan.Solo(agent)
	if spec.Opponents, err = t.seatAll(ctx, t.learner.Agent, ev.opponents, ""); err != nil {
		return err
	}
	p, err := plan.New(spec)
	if err != nil {
		return err
	}
	missing := func(yield func(int, plan.Job) bool) {
		i := 0
		for job := range p.Jobs() {
			if s.Utilities[i] == nil && !yield(i, job) {
				return
			}
			i++
		}
	}
	played, errs := n-s.missing(), make([]error, n)
	cutoff := runner.ByShare(t.recipe.top.MaxErrorShare, n)
	cutoff.BeginBatch(s.missing())
	err = t.play(ctx, missing, run.AssumedCost(p), cutoff, func(i int, sample Sample) {
		played++
		s.Scenarios[i], s.Utilities[i] = draw.Seed(sample.Scenario.ID()), sample.Episode.Seats[sample.Seat].Utility
		if lines != nil {
			lines[i], errs[i] = record.Encode(sample.Episode)
		}
		t.doing("%s on %s %s, %d/%d", ev.name(), ev.game, ev.split, played, n)
	})
	if err = errors.Join(append(errs, err)...); err != nil {
		return fmt.Errorf("playing %s on %s %s scenarios: %w", ev.name(), ev.game, ev.split, err)
	}
	return nil
}
