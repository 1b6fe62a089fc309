//go:build unix && long

package main

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/testing/foldertest"
)

// filesOf reads a run's folder, with its own path taken out of the specs that name it.
func filesOf(t *testing.T, root string) map[string]string {
	t.Helper()
	files := foldertest.Reproducible(t, root)
	for path, text := range files {
		files[path] = draw.ID(strings.ReplaceAll(text, root, ""))
	}
	return files
}

func TestKilledTrainingEndsWithTheSameFiles(t *testing.T) {
	t.Parallel()
	dir, rng := t.TempDir(), draw.Rand(1)
	train := []string{"train", briefRecipe(t), "--resume", "--out"}
	began := time.Now()
	mustGym(t, dir, nil, append(train, "whole", "--concurrency", "1")...)
	// The waits follow this machine's pace and grow, so that kills fall all over the run and it still ends.
	pace, whole := time.Since(began)/150, filesOf(t, filepath.Join(dir, "whole"))
	for kills := 0; kills < killsEach; {
		out, finished := filepath.Join(t.TempDir(), "run"), map[string]time.Time{}
		for n := 1; killAfter(t, gymCommand(dir, nil, append(train, out, "--concurrency", "5")...), rng, pace*time.Duration(n)); n++ {
			kills++
			for path := range whole {
				info, err := os.Stat(filepath.Join(out, path))
				if written, was := finished[path]; was {
					require.NoError(t, err, "a checkpoint was lost")
					require.Equal(t, written, info.ModTime(), "%s was written again", path)
				} else if err == nil && strings.HasPrefix(path, "checkpoints/") && !strings.HasPrefix(path, "checkpoints/start/") { // which is made anew until a step is saved
					finished[path] = info.ModTime()
				}
			}
		}
		require.Equal(t, whole, filesOf(t, out))
	}
}

// killsEach makes 100 kills, with those of runs.
const killsEach = 50

// killAfter starts a command and kills it at a random moment within the limit. It returns false if it ended first.
func killAfter(t *testing.T, cmd *exec.Cmd, rng *rand.Rand, limit time.Duration) bool {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	defer time.AfterFunc(time.Duration(rng.Float64()*float64(limit)), func() { _ = cmd.Process.Kill() }).Stop()
	err := cmd.Wait()
	if err != nil {
		require.EqualError(t, err, "signal: killed", stderr.String())
	}
	return err != nil
}

func TestKilledRunsLoseAndRepeatNoEpisode(t *testing.T) {
	t.Parallel()
	dir, rng := t.TempDir(), draw.Rand(2)
	run := []string{"run", "-n", "300", "--resume", "--out"}
	began := time.Now()
	mustGym(t, dir, nil, append(run, "whole.jsonl")...)
	pace, whole := time.Since(began)/30, linesOf(t, filepath.Join(dir, "whole.jsonl"))
	for kills, midway := 0, 0; kills < killsEach || midway < killsEach/5; {
		out := filepath.Join(t.TempDir(), "killed.jsonl")
		var finished []byte
		for n := 1; killAfter(t, gymCommand(dir, nil, append(run, out)...), rng, pace*time.Duration(n)); n++ {
			now, _ := os.ReadFile(out) // it may not be there yet
			require.True(t, bytes.HasPrefix(now, finished), "a finished episode was lost")
			if kills++; len(now) > len(finished) {
				midway++
			}
			finished = now[:bytes.LastIndexByte(now, '\n')+1]
		}
		require.True(t, slices.Equal(whole, linesOf(t, out)))
	}
}
