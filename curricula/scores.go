package curricula

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/rollout"
	"github.com/socialrl-gym/socialrl/internal/runfolder"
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

// A trial is one agent's episodes of one game on val or test scenarios.
type trial struct {
	player
	tom       bool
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

// scoreGames tries a checkpoint against the recipe's fixed opponents.
func (t *training) scoreGames(ctx context.Context, c checkpoint, games []string, split gym.Split) (map[string]scores, error) {
	return t.scorePlayer(ctx, trial{player: player{checkpoint: &c}, tom: c.tom, opponents: t.judges, split: split}, games)
}

func (t *training) scorePlayer(ctx context.Context, tr trial, games []string) (byGame map[string]scores, err error) {
	byGame = map[string]scores{}
	for _, tr.game = range games {
		if byGame[tr.game], err = t.score(ctx, tr); err != nil {
			return nil, err
		}
	}
	return byGame, nil
}

// score plays a trial, unless the folder has its scores from another stage, seed or resume.
func (t *training) score(ctx context.Context, tr trial) (s scores, err error) {
	if tr.moving != "" {
		return t.playTrial(ctx, tr, "")
	}
	key, keeps := t.keyOf(tr), ""
	if t.recipe.evaluation.KeepEpisodes && tr.split == gym.Test {
		keeps = filepath.Join(t.root, "episodes", unsafeInName.ReplaceAllString(tr.name(), "-")+"."+tr.game+"."+key[:8]+".jsonl")
	}
	path := filepath.Join(t.root, "scores", key+".json")
	text, err := os.ReadFile(path)
	n := t.recipe.episodesOn(tr.split)
	if err == nil && json.Unmarshal(text, &s) == nil && len(s.Utilities) == n && len(s.Scenarios) == n && (keeps == "" || runfolder.Exists(keeps)) {
		return s, nil
	}
	if s, err = t.playTrial(ctx, tr, keeps); err != nil {
		return s, err
	}
	if text, err = json.Marshal(s); err != nil {
		return s, err
	}
	return s, runfolder.WriteFile(path, text)
}

var unsafeInName = regexp.MustCompile(`[^\w-]+`)

// keyOf hashes all that decides a trial's episodes. Until its first commit a run's own first weights may yet
// change with the learner's settings, so those count too.
func (t *training) keyOf(tr trial) string {
	info, r := t.game(tr.game).Info(), t.recipe
	parts := []any{tr.game, info.Version, info.Digest, tr.split, r.episodesOn(tr.split), r.evaluation.Seed, r.top.MaxTurns, tr.tom}
	for _, p := range append(pool{tr.player}, tr.opponents...) {
		identity, snapshot := p.identity()
		if parts = append(parts, identity, snapshot); p.checkpoint != nil {
			parts = append(parts, t.kind, map[string]any(r.learner))
		}
	}
	return draw.ID(parts...)
}

// playTrial writes the episodes to keeps, if that is set.
func (t *training) playTrial(ctx context.Context, tr trial, keeps string) (s scores, err error) {
	series := rollout.Series{
		Game: t.game(tr.game), Seed: t.recipe.evaluation.Seed, Behavior: keeps != "",
		Settings: rollout.Settings{Split: tr.split, Group: 1, MaxTurns: t.recipe.top.MaxTurns, Tom: foresight(tr.tom)},
	}
	if series.Agent, err = t.seat(ctx, tr.player, ""); err != nil {
		return s, err
	}
	if series.Opponents, err = t.seatAll(ctx, tr.opponents, ""); err != nil {
		return s, err
	}
	n, played := t.recipe.episodesOn(tr.split), 0
	s = scores{make([]uint64, n), make([]*float64, n)}
	lines, errs := make([][]byte, n), make([]error, n)
	err = t.play(ctx, series.Starts(0, n), &errorGuard{limit: t.recipe.top.MaxErrorShare, planned: n}, func(i int, sample Sample) {
		s.Scenarios[i] = draw.Seed(sample.Scenario.ID())
		if s.Utilities[i] = sample.Episode.Seats[sample.Seat].Utility; keeps != "" {
			lines[i], errs[i] = record.Encode(sample.Episode)
		}
		played++
		t.doing("%s on %s %s, %d/%d", tr.name(), tr.game, tr.split, played, n)
	})
	if err = errors.Join(append(errs, err)...); err != nil {
		return s, fmt.Errorf("playing %s on %s %s scenarios: %w", tr.name(), tr.game, tr.split, err)
	}
	if keeps != "" {
		err = runfolder.WriteFile(keeps, bytes.Join(lines, nil))
	}
	return s, err
}
