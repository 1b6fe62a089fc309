package curricula

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/testing/foldertest"
)

var pipeline = strings.NewReplacer("val = 20", "val = 4", "test = 8", "test = 3").Replace(header) +
	stageText("base", "sft", `teacher = "conceder"`, "steps = 1", "episodes = 3") + specialists +
	stageText("transfer", "transfer", `specialists = "specialists"`) +
	stageText("cascade", "cascade", `from = "base"`, "steps = 3", "episodes = 4", "validate_every = 2", "save_every = 1", "replay = 0.5") +
	stageText("distill", "distill", `from = "base"`, `teachers = "specialists"`, "steps = 4", "episodes = 6", "validate_every = 2") +
	stageText("final", "eval", `agents = ["@specialists", "@distill", "linear"]`, `against = ["pushover", "conceder"]`, `baseline = "linear"`)

func pipelineLearner() *fake {
	return &fake{planted: lopsided, pace: map[string]float64{"dond": 1, "casino": 1, "craigslist": 1}}
}

var contents = foldertest.Reproducible

func TestARunThatKeepsFailingEndsAsOneThatNeverDid(t *testing.T) {
	t.Parallel()
	whole := newBench(t, pipelineLearner())
	whole.train(pipeline)

	// The learner dies at its nth call of each try, for an n that slowly grows.
	b := newBench(t, pipelineLearner())
	assert.Greater(t, b.trainThroughDeaths(t, pipeline), 20)
	assert.Equal(t, contents(t, whole.options.Out), contents(t, b.options.Out))

	b.before = func(call string) error { return errors.New("a finished run called " + call) }
	b.train(pipeline)
}

func TestAResumeNamesWhatChanged(t *testing.T) {
	t.Parallel()
	b := newBench(t, pipelineLearner())
	b.train(pipeline)
	before := contents(t, b.options.Out)
	assert.ErrorContains(t, b.try(pipeline), "add --resume")

	b.options.Resume = true
	for change, want := range map[[2]string]string{
		{"replay = 0.5", "replay = 0.25"}:                    "in the stage cascade, replay was 0.5, and is now 0.25",
		{"[evaluation]", "seed = 1\n[evaluation]"}:           "its seed was 0, and is now 1",
		{"[evaluation]", "[learner]\nx = 1\n[evaluation]"}:   "learner.x was unset, and is now 1",
		{"episodes = 3", "episodes = 3\nmin_reward = 0"}:     "min_reward was unset, and is now 0",
		{"val = 4", "val = 5"}:                               "evaluation.val was 4",
		{`teacher = "conceder"`, `teacher = "linear"`}:       `teacher was "conceder"`,
		{`opponents = "pushover"`, `opponents = "conceder"`}: "opponents was",
		{`name = "cascade"`, `name = "other"`}:               "no longer has the stage cascade",
	} {
		assert.ErrorContains(t, b.try(strings.Replace(pipeline, change[0], change[1], 1)), want)
	}
	b.options.Seeds = 2
	assert.ErrorContains(t, b.try(pipeline), "was trained without --seeds")
	assert.Equal(t, before, contents(t, b.options.Out), "a refusal changes nothing")

	b.options.Seeds, b.updates = 0, nil
	stages := b.train("# a comment\n" + strings.Replace(pipeline, `"@distill", `, "", 1) + stageText("more", "ppo", "steps = 1", "episodes = 3"))
	assert.Len(t, b.updates, 1, "only the new stage trains")
	assert.Equal(t, stages["distill"].After, stages["more"].Before)
}

func TestAFolderOfOtherFilesIsRefused(t *testing.T) {
	b := newBench(t, &fake{})
	b.options.Out, b.options.Resume = b.dir, true
	assert.ErrorContains(t, b.try(pipeline), "holds files that are no training run")
}

func TestSeedsCanGrowAndWidenTheIntervals(t *testing.T) {
	t.Parallel()
	recipe := header + stageText("p", "ppo", `games = "craigslist"`, "steps = 1", "episodes = 2")
	b := newBench(t, &fake{planted: selfish(0.1)})
	b.options.Seeds, b.options.Seed = 1, new(uint64(4))
	one := b.train(recipe)["p"]

	b.options.Seeds, b.options.Resume, b.updates = 4, true, nil
	four := b.train(recipe)["p"]
	assert.Len(t, b.updates, 3)
	a, all := one.Changes[runfolder.All].After, four.Changes[runfolder.All].After
	require.Len(t, all.BySeed, 4)
	assert.Equal(t, a.Mean, all.BySeed[0])
	assert.InDelta(t, (all.BySeed[0]+all.BySeed[1]+all.BySeed[2]+all.BySeed[3])/4, four.After["craigslist"], 1e-8)
	assert.Greater(t, *all.High-*all.Low, *a.High-*a.Low)
	assert.Equal(t, uint64(7), four.Runs[3].Seed)
	assert.FileExists(t, filepath.Join(runfolder.SeedDir(b.options.Out, 7), "summary.json"))

	b.options.Seeds = 3
	assert.ErrorContains(t, b.try(recipe), "has seed 7, which this run would leave out")
}

func TestASeedThatIsTrainedAgainIsScoredAgain(t *testing.T) {
	recipe := header + stageText("p", "ppo", `games = "dond"`, "episodes = 2")
	b := newBench(t, &fake{planted: selfish(0.1)})
	b.options.Seeds, b.options.Resume = 2, true
	first := b.train(recipe + "steps = 1")["p"]
	require.NoError(t, os.RemoveAll(runfolder.SeedDir(b.options.Out, 0)))
	assert.ErrorContains(t, b.try(recipe+"steps = 5"), "steps was 1", "the other seed still binds the recipe")
	require.NoError(t, os.RemoveAll(runfolder.SeedDir(b.options.Out, 1)))
	require.NoError(t, os.Mkdir(runfolder.SeedDir(b.options.Out, 0), 0o777))
	assert.Greater(t, b.train(recipe + "steps = 5")["p"].After["dond"], first.After["dond"]+0.2)
}

func TestAResumePlaysTheTestEpisodesThatAnOutageCost(t *testing.T) {
	recipe := "max_error_share = 0.9\n" + header + "keep_episodes = true\n" + stageText("e", "eval", `agents = "@start"`)
	want := newBench(t, &fake{})
	want.train(recipe)

	b := newBench(t, &fake{outage: oneIn(3), outageInTests: true})
	assert.ErrorContains(t, b.try(recipe), "test episodes ended in an error")
	b.outage, b.options.Resume = nil, true
	b.train(recipe)
	assert.Equal(t, contents(t, want.options.Out), contents(t, b.options.Out))
}

func TestTheBudgetCountsWhatIsPlayed(t *testing.T) {
	t.Parallel()
	b, played := newBench(t, pipelineLearner()), map[string]int{}
	recipe, err := b.recipe(pipeline)
	require.NoError(t, err)
	budgets, _, err := Check(recipe, b.options)
	require.NoError(t, err)
	assert.NoDirExists(t, b.options.Out)

	b.options.Progress = func(now Progress) {
		for _, work := range []string{", episode ", " val, ", " test, "} {
			played[now.Stage+work] += strings.Count(now.Doing, work)
		}
	}
	b.train(pipeline)
	for _, budget := range budgets {
		got := []int{played[budget.Stage+", episode "], played[budget.Stage+" val, "], played[budget.Stage+" test, "]}
		assert.Equal(t, []int{budget.Train, budget.Val, budget.Test}, got, budget.Stage)
	}
}

// trainThroughDeaths resumes a recipe until it is done, with a learner that dies ever later, and counts the tries.
func (b *bench) trainThroughDeaths(t *testing.T, recipe string) (failures int) {
	t.Helper()
	b.options.Resume = true
	for finished := false; !finished; failures++ {
		calls, died := 0, errors.New("the learner died")
		b.before = func(string) error {
			if calls++; calls > failures/2 {
				return died
			}
			return nil
		}
		err := b.try(recipe)
		if finished = err == nil; !finished {
			require.ErrorIs(t, err, died)
		}
	}
	return failures
}
