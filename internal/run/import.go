package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/score"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// Import writes the dialogues of corpus files as episodes, in order, and passes each to written. A file is written whole or not at all.
func Import(paths []string, rules int, splitName string, out Output, written func(*gym.Episode), warn func(string)) (err error) {
	split, err := plan.ParseSplit(splitName)
	if err != nil {
		return badinput.Errorf("--split: %w", err)
	}
	var episodes []*gym.Episode
	for _, path := range paths {
		imported, err := scenarios.ImportUnder(rules, path, split, warn)
		if err != nil {
			return badinput.Mark(err)
		}
		plan.WarnIfNamedTest(path, split, warn)
		episodes = append(episodes, imported...)
	}
	log, err := openLog(out)
	if errors.Is(err, record.ErrExists) {
		return badinput.Errorf("%s %w: remove it, or choose another --out", out.Path, record.ErrExists)
	}
	if err != nil {
		return err
	}
	if out.Stream != nil {
		return writeScored(episodes, log, written)
	}
	scratch := filepath.Join(filepath.Dir(out.Path), ".unfinished-"+filepath.Base(out.Path))
	defer os.Remove(scratch)
	_ = os.Remove(scratch)             // that of an import that was killed
	if err = log.Close(); err == nil { // it was opened to check the name, and goes since it is empty
		log, err = openLog(Output{Path: scratch})
	}
	if err == nil {
		err = writeScored(episodes, log, written)
	}
	if err != nil {
		return err
	}
	return os.Rename(scratch, out.Path)
}

func writeScored(episodes []*gym.Episode, log *Log, written func(*gym.Episode)) (err error) {
	defer func() { err = errors.Join(err, log.Close()) }()
	for _, e := range episodes {
		score.Scorer{}.Score(context.Background(), e, games.ScenarioOf(e))
		if err := log.addEpisode(e, written); err != nil {
			return err
		}
	}
	return nil
}
