package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
)

func episodesIn(t *testing.T, path ...string) (episodes []*gym.Episode) {
	t.Helper()
	for line, err := range record.Read(func(warning string) { t.Error(warning) }, filepath.Join(path...)) {
		require.NoError(t, err)
		episodes = append(episodes, line.Episode)
	}
	return episodes
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func gymIn(t *testing.T, dir, command string) string {
	t.Helper()
	return mustGym(t, dir, nil, strings.Fields(command)...)
}

// withExamples returns a folder that has the examples' rewards.
func withExamples(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("../../examples")))
	return dir
}

// played is all of an episode that does not say how it was scored.
func played(t *testing.T, episodes []*gym.Episode) (texts []string) {
	t.Helper()
	for _, e := range episodes {
		texts = append(texts, asJSON(t, []any{e.Status, e.End, e.Deal, e.Pareto, e.Seats, e.Turns}))
	}
	return texts
}

func TestARewardIsTheSameLiveAndThroughScore(t *testing.T) {
	t.Parallel()
	dir, play := withExamples(t), "run --rules 2 --agent diplomat --tom probe -n 6 --concurrency 1 "
	const terms = " --reward short=0.3,shortfall --penalty leak=0.2 --bonus prediction=0.1 "
	gymIn(t, dir, play+terms+"--out live.jsonl")
	gymIn(t, dir, play+"--penalty invalid=0.5 --out bare.jsonl")
	source, err := os.ReadFile(filepath.Join(dir, "bare.jsonl"))
	require.NoError(t, err)
	assert.Contains(t, gymIn(t, dir, "score bare.jsonl"+terms+"--out later.jsonl"), "A reward changed in 36 episodes")
	later := episodesIn(t, dir, "later.jsonl")
	assert.Equal(t, played(t, episodesIn(t, dir, "live.jsonl")), played(t, later))
	assert.Contains(t, string(later[0].Rescored), `"reward":{"leak":0.2,"prediction":0.1},"own_rewards":{"short":{"weight":0.3,`)
	untouched, err := os.ReadFile(filepath.Join(dir, "bare.jsonl"))
	require.NoError(t, err)
	assert.Equal(t, source, untouched)

	gymIn(t, dir, "branch later.jsonl 0 --at 1 --out branch.jsonl")
	assert.Equal(t, played(t, later[:1]), played(t, episodesIn(t, dir, "branch.jsonl")), "a branch of a copy has the copy's terms")

	gymIn(t, dir, "score later.jsonl --reward off --bonus off --penalty invalid=0.5 --out back.jsonl")
	assert.Equal(t, played(t, episodesIn(t, dir, "bare.jsonl")), played(t, episodesIn(t, dir, "back.jsonl")))
}

func TestScoringAgainWithNothingChangedChangesNothing(t *testing.T) {
	t.Parallel()
	dir, server := withExamples(t), modeltest.Start(t, modeltest.Haggle)
	const team = "[agents.team]\nprovider = \"conductor\"\nplanner = \"random\"\nworkers = [\"ollama:m\"]\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "team.toml"), []byte(team), 0o600))
	questions, err := filepath.Abs("testdata/v1/questions.csv")
	require.NoError(t, err)
	for _, command := range []string{
		"run --agent random -n 4 --reward short=-0.7 --penalty leak=0.2,invalid=0.1",
		"tournament --rules 2 --agents diplomat,rogue -n 2 --tom probe --bonus prediction=0.3",
		"run --agent ollama:m --judge ollama:m --games dond -n 2",
		"run --games support -n 3",
		"run --config team.toml --agent team --scenarios " + questions,
	} {
		out := t.TempDir()
		first, again := filepath.Join(out, "first.jsonl"), filepath.Join(out, "again.jsonl")
		mustGym(t, dir, []string{"OLLAMA_HOST=" + server.URL}, strings.Fields(command+" --out "+first)...)
		assert.Contains(t, gymIn(t, out, "score "+first+" --out "+again), "A reward changed in 0 episodes", command)
		assert.Equal(t, played(t, episodesIn(t, first)), played(t, episodesIn(t, again)), command)
	}
	old := copyOfVersion1(t)
	assert.Contains(t, gymIn(t, old, "score episodes.jsonl --out again.jsonl"), "A reward changed in 0 episodes")
}

func TestScoreResumesAndRefusesOtherTerms(t *testing.T) {
	t.Parallel()
	dir := withExamples(t)
	gymIn(t, dir, "run -n 3 --out source.jsonl")
	gymIn(t, dir, "score source.jsonl --reward short --out whole.jsonl")
	whole, err := os.ReadFile(filepath.Join(dir, "whole.jsonl"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "torn.jsonl"), whole[:len(whole)/2], 0o600))
	for command, message := range map[string]string{
		"source.jsonl --reward short=2 --out torn.jsonl --resume": "it was scored with own_rewards",
		"source.jsonl --reward short --out torn.jsonl":            "add --resume",
		"whole.jsonl --out torn.jsonl --resume":                   "that these files lack",
		"source.jsonl --out source.jsonl --resume":                "is never changed",
		"whole.jsonl --out source.jsonl --resume":                 "`gym score` did not write it",
		"source.jsonl --bonus prediction=1 --out new.jsonl":       "no predictions to reward",
	} {
		output, err := gymCommand(dir, nil, strings.Fields("score "+command)...).CombinedOutput()
		require.EqualError(t, err, "exit status 2", command)
		assert.Contains(t, string(output), message)
	}
	gymIn(t, dir, "score source.jsonl --reward short --out torn.jsonl --resume")
	resumed, err := os.ReadFile(filepath.Join(dir, "torn.jsonl"))
	require.NoError(t, err)
	assert.Equal(t, string(whole), string(resumed))
}

func TestScoreTellsOfAJudgeThatWasDownAndAResumeAsksAgain(t *testing.T) {
	t.Parallel()
	var up atomic.Bool
	server := modeltest.Start(t, func(c modeltest.Call) {
		if up.Load() {
			c.Say(`{"leaked": false, "false_claim": false, "invented_claim": false, "contradiction": false, "asked": true}`)
		} else {
			c.Send(400, `{"error": {"message": "not today"}}`)
		}
	})
	dir := t.TempDir()
	config := fmt.Sprintf("[agents.judge]\nprovider = 'openai'\nmodel = 'm'\nbase_url = %q", server.URL+"/v1")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "gym.toml"), []byte(config), 0o600))
	gymIn(t, dir, "run --games dond -n 1 --out source.jsonl")
	assert.Contains(t, gymIn(t, dir, "score source.jsonl --judge judge --out judged.jsonl"), "The judge gave no opinion of 1 seat")
	up.Store(true)
	gymIn(t, dir, "score source.jsonl --judge judge --out judged.jsonl --resume")
	judged := episodesIn(t, dir, "judged.jsonl")
	require.Len(t, judged, 1)
	assert.Empty(t, judged[0].Seats[0].Behavior.Judged.Outage)
}

func TestAnExportTrainsOnNoTurnThatABranchWasGiven(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	gymIn(t, dir, "run --agent hardliner --opponents hardliner --games craigslist --split train -n 1 --out source.jsonl")
	gymIn(t, dir, "branch source.jsonl 0 --at 3 --message Hello --agent linear --out branch.jsonl")
	branch, chosen := episodesIn(t, dir, "branch.jsonl")[0], 0
	for _, turn := range branch.Turns[4:] {
		if branch.Seats[turn.Seat].Trainee {
			chosen++
		}
	}
	gymIn(t, dir, "export branch.jsonl --format sft --out rows.jsonl")
	rows, err := os.ReadFile(filepath.Join(dir, "rows.jsonl"))
	require.NoError(t, err)
	assert.Equal(t, chosen, strings.Count(string(rows), "\n"))
	assert.Equal(t, 4, strings.Count(gymIn(t, dir, "export branch.jsonl --format turns"), ",true\n"))
}

func TestTheLearnerGetsShorterOnARewardForShortEpisodes(t *testing.T) {
	t.Parallel()
	dir := withExamples(t)
	turns := map[string][]float64{}
	const recipe = "rules = 2\ngames = ['casino']\n[[stage]]\nkind = 'ppo'\nsteps = 30\nepisodes = 128\n"
	for name, reward := range map[string]string{"hasty": "[reward]\nshort = 2", "plain": ""} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name+".toml"), []byte(recipe+reward), 0o600))
		gymIn(t, dir, "train "+name+".toml --out "+name)
		metrics, err := runfolder.ReadMetrics(filepath.Join(dir, name))
		require.NoError(t, err)
		for _, m := range metrics {
			if m.Turns != nil {
				turns[name] = append(turns[name], *m.Turns)
			}
		}
	}
	assert.Less(t, turns["hasty"][29], 0.8*turns["hasty"][0])
	assert.Less(t, turns["hasty"][29], 0.8*turns["plain"][29], "it is the reward that does it")
}
