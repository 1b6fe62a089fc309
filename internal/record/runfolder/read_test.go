package runfolder

import (
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/internal/testing/foldertest"
)

func TestASummaryReadsBackWithItsVersion(t *testing.T) {
	dir := t.TempDir()
	_, err := ReadSummary(dir)
	require.ErrorIs(t, err, fs.ErrNotExist)

	gain := Estimate{Mean: 0.1, Low: new(0.0), High: new(0.2)}
	stage := Stage{Name: "ppo", Changes: map[string]Change{All: {Gain: gain}}, GapClosed: new(0.0)}
	summary := Summary{Seeds: []uint64{1 << 63}, Stages: []Stage{stage}}
	require.NoError(t, WriteSummary(dir, summary))
	got, err := ReadSummary(dir)
	require.NoError(t, err)
	summary.Version = 1
	assert.Equal(t, summary, got, "a measured 0 stays apart from what was not measured")

	_, err = ReadSummary(folderWith(t, map[string]string{summaryFile: `{"version": 2}`}))
	assert.ErrorContains(t, err, "upgrade it")
}

func TestAnEstimateIsClearIfItsIntervalExcludesZero(t *testing.T) {
	for bounds, want := range map[[2]float64]bool{{0.1, 0.2}: true, {-0.2, -0.1}: true, {0, 0.2}: false, {-0.1, 0.1}: false} {
		assert.Equal(t, want, Estimate{Low: &bounds[0], High: &bounds[1]}.Clear(), bounds)
	}
	assert.False(t, Estimate{Mean: 9}.Clear(), "it has no interval")
}

func TestReadCoversTheFinishedSeedsOrElseTheFirst(t *testing.T) {
	root := folderWith(t, map[string]string{
		"seed-3/summary.json":  `{"version": 1, "seeds": [3], "complete": true}`,
		"seed-3/recipe.toml":   "seed = 3",
		"seed-3/metrics.jsonl": `{"step": 3}` + "\n",
		"seed-4/metrics.jsonl": `{"step": 4}` + "\n",
		"seed-5/metrics.jsonl": `{"step": 5}` + "\n",
	})
	run, err := Read(root)
	require.NoError(t, err)
	assert.Equal(t, Contents{Summary{Version: 1, Seeds: []uint64{3}}, [][]Metric{{{Step: 3}}}, "seed = 3", []string{SeedDir(root, 3)}, true}, run)

	require.NoError(t, WriteSummary(root, Summary{Seeds: []uint64{3, 4}}))
	run, err = Read(root)
	require.NoError(t, err)
	assert.Equal(t, [][]Metric{{{Step: 3}}, {{Step: 4}}}, run.Metrics)
}

func TestAFolderOfVersion1OpensWhole(t *testing.T) {
	stored := filesIn(t, "../../../cmd/gym/testdata/v1/run")
	dir := folderWith(t, stored)
	require.NoError(t, CheckRoot(dir, true, 0, 0))
	require.NoError(t, CheckCheckpoint(filepath.Join(dir, "checkpoints", "ppo")))
	run, err := Read(dir)
	require.NoError(t, err)
	assert.True(t, run.Summary.Complete)
	assert.Equal(t, stored[RecipeFile], run.Recipe)

	// Writing back all that was read gives the same bytes, so no stored key is dropped or renamed.
	j := openJournal(t, dir)
	assert.Equal(t, 2, j.Legs["ppo"].Kept)
	require.NoError(t, j.Commit())
	require.NoError(t, WriteSummary(dir, run.Summary))
	stored[timingsFile] = "" // which version 1 lacks, as it does TensorBoard's files
	assert.Equal(t, stored, foldertest.Reproducible(t, dir))

	fresh := t.TempDir()
	j = openJournal(t, fresh)
	for _, metric := range run.Metrics[0] {
		require.NoError(t, j.Log(metric))
	}
	assert.Equal(t, stored[metricsFile], filesIn(t, fresh)[metricsFile])
}
