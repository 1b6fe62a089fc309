//go:build unix && long

package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/draw"
	"github.com/socialrl-gym/socialrl/internal/runfolder"
)

func briefRecipe(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("testdata/brief.toml")
	require.NoError(t, err)
	return path
}

// filesOf reads a run's folder, with its own path taken out of the specs that name it.
func filesOf(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(root, path))
		files[path] = draw.ID(bytes.ReplaceAll(text, []byte(root), nil))
		return err
	}))
	return files
}

func TestKilledTrainingEndsWithTheSameFiles(t *testing.T) {
	t.Parallel()
	dir, rng := t.TempDir(), draw.Rand(1)
	train := []string{"train", briefRecipe(t), "--resume", "--out"}
	began := time.Now()
	mustGym(t, dir, nil, append(train, "whole", "--concurrency", "1")...)
	// The waits follow this machine's pace and grow, so that kills fall all over the run and it still ends.
	wait, kills := time.Since(began)/40, 0
	for ; ; kills++ {
		cmd := gymCommand(dir, nil, append(train, "killed", "--concurrency", "5")...)
		var stderr bytes.Buffer
		cmd.Stderr = &stderr
		require.NoError(t, cmd.Start())
		timer := time.AfterFunc(time.Duration(rng.Float64()*float64(kills)*float64(wait)), func() { _ = cmd.Process.Kill() })
		err := cmd.Wait()
		if timer.Stop(); err == nil {
			break
		}
		require.EqualError(t, err, "signal: killed", stderr.String())
	}
	assert.Positive(t, kills)
	assert.Equal(t, filesOf(t, filepath.Join(dir, "whole")), filesOf(t, filepath.Join(dir, "killed")))
}

func TestTheSummaryAgreesWithGymRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	mustGym(t, dir, nil, "train", briefRecipe(t), "--out", "run")
	summary, err := runfolder.ReadSummary(filepath.Join(dir, "run"))
	require.NoError(t, err)
	cascade := summary.Stages[5]
	require.Equal(t, "cascade", cascade.Kind)

	elsewhere := t.TempDir()
	mustGym(t, elsewhere, nil, "run", "--agent", cascade.Checkpoint, "--games", strings.Join(cascade.Games, ","), "-n", "10", "--out", "e.jsonl")
	report, err := gymCommand(elsewhere, nil, "report", "--json", "e.jsonl").Output()
	require.NoError(t, err)
	rows := gjson.GetBytes(report, "standings").Array()
	require.Len(t, rows, 4)
	for _, row := range rows {
		after := cascade.Changes[row.Get("game").Str].After
		assert.InDelta(t, row.Get("utility").Num, after.Mean, 1e-4)
		assert.InDelta(t, row.Get("low").Num, *after.Low, 1e-4)
	}
}
