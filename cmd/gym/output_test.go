//go:build linux

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onSmallDisk runs gym with a limit on the size of files, in blocks of 512 bytes. Past it a write fails as on a full disk.
func onSmallDisk(t *testing.T, dir, blocks string, args ...string) {
	t.Helper()
	cmd := exec.Command("sh", append([]string{"-c", `ulimit -f ` + blocks + ` && exec gym "$@"`, "sh"}, args...)...)
	cmd.Dir, cmd.Env = dir, gymCommand(dir, nil).Env
	output, err := cmd.CombinedOutput()
	require.EqualError(t, err, "exit status 1", "%v: %s", args, output)
	assert.Contains(t, string(output), "file too large")
}

func TestAFullDiskLeavesWholeFilesAndARunThatResumes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	mustGym(t, dir, nil, "run", "--split", "train", "--out", "whole.jsonl")
	onSmallDisk(t, dir, "200", "run", "--split", "train", "--out", "cut.jsonl")
	assert.Subset(t, linesOf(t, filepath.Join(dir, "whole.jsonl")), linesOf(t, filepath.Join(dir, "cut.jsonl")))
	mustGym(t, dir, nil, "run", "--split", "train", "--out", "cut.jsonl", "--resume")
	assert.Equal(t, linesOf(t, filepath.Join(dir, "whole.jsonl")), linesOf(t, filepath.Join(dir, "cut.jsonl")))

	onSmallDisk(t, dir, "20", "export", "whole.jsonl", "--format", "sft", "--out", "rows.jsonl")
	onSmallDisk(t, dir, "20", "report", "whole.jsonl", "--html", "page.html")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 2, "no part of a file is left")

	onSmallDisk(t, dir, "1", "train", briefRecipe(t), "--out", "run")
	onSmallDisk(t, dir, "30", "train", briefRecipe(t), "--out", "run", "--resume")
	mustGym(t, dir, nil, "train", briefRecipe(t), "--out", "run", "--resume")
}

func TestStandardOutputThatIsClosedOrFull(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gone, closed, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, gone.Close())
	defer closed.Close()
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	require.NoError(t, err)
	defer full.Close()

	unwatched := gymCommand(dir, nil, "run", "--split", "train", "-n", "2", "--out", "e.jsonl")
	unwatched.Stderr = closed
	require.NoError(t, unwatched.Run(), "a run outlives the reader of its progress")
	for _, args := range [][]string{{"run", "-n", "1000000", "--games", "dond", "--out", "-"}, {"--help"}, {"report", "e.jsonl"}, {"show", "e.jsonl"}, {"export", "e.jsonl", "--format", "sft"}} {
		for out, want := range map[*os.File]string{closed: "exit status 141", full: "exit status 1"} {
			var stderr bytes.Buffer
			cmd := gymCommand(dir, nil, args...)
			cmd.Stdout, cmd.Stderr = out, &stderr
			assert.EqualError(t, cmd.Run(), want, args)
			assert.Equal(t, out == full, bytes.Contains(stderr.Bytes(), []byte("gym: ")), "%v: %s", args, &stderr)
		}
	}
}
