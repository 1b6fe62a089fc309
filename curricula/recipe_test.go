package curricula

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func check(t *testing.T, text string) ([]Budget, error) {
	t.Helper()
	b := newBench(t, &fake{})
	recipe, err := b.recipe(text)
	if err != nil {
		return nil, err
	}
	budgets, _, err := Check(recipe, b.options)
	return budgets, err
}

func TestABadRecipeIsRefusedWithItsLineAndItsFix(t *testing.T) {
	// A second stage starts on line 7, and its own keys on line 10.
	second := func(kind string, lines ...string) string { return specialists + stageText("x", kind, lines...) }
	for text, want := range map[string]string{
		"":                                    "has no [[stage]]",
		"[stage]\nkind = 'ppo'":               "has no [[stage]]",
		"sed = 1":                             `:1: sed: unknown key "sed": did you mean "seed"?`,
		"seed = -1":                           ":1: seed: must be a whole number from 0 up",
		"[evaluation]\nval = 0":               ":2: evaluation.val: must be from 1",
		"games = ['dnod']\n" + specialists:    `:1: games: unknown game "dnod"`,
		"opponents = '@self'\n" + specialists: "only be opponents in training",
		"opponents = {default = 0.5}\n" + specialists: ":1: opponents: the weight of default must be a whole number",
		"[reward]\nleek = 1\n" + specialists:          `:2: reward.leek: unknown reward term "leek"`,
		"[reward]\nleak = -1\n" + specialists:         "must be a size above 0",
		"[reward]\nprediction = 1\n" + specialists:    "this stage makes none",
		"[learner]\nkind = 'bultin'\n" + specialists:  `:2: learner.kind: unknown learner "bultin"`,
		"[[stage]]\nsteps = 1":                        ":1: stage.kind: is missing",
		specialists + specialists:                     ":8: stage.name: an earlier stage is called specialists too",
		stageText("a/b", "ppo"):                       ":2: stage.name: may hold only",
		stageText("start", "ppo"):                     ":2: stage.name: is taken",

		second("ppoo"):                                                     `:9: stage.kind: unknown value "ppoo": did you mean "ppo"?`,
		second("ppo", "step = 3"):                                          `:10: stage.step: unknown key "step": did you mean "steps"?`,
		second("ppo", "steps = '3'") + specialists:                         `:10: stage.steps: must be a whole number, not "3"`,
		second("ppo", "replay = 0.5"):                                      ":10: stage.replay: is not for a stage of kind ppo, only for cascade",
		second("ppo", "games = []"):                                        ":10: stage.games: is empty",
		second("ppo"):                                                      ":7: stage.from: specialists has a checkpoint for each of its games",
		second("ppo", "from = 'x'"):                                        `:10: stage.from: unknown stage "x"`,
		second("ppo", "from = 'specialists/casin'"):                        `did you mean "specialists/casino"`,
		second("ppo", "from = 'gone#base'"):                                "there is no run in",
		second("ppo", "opponents = ['specialists']"):                       `write "@specialists"`,
		second("grpo", "episodes = 10"):                                    ":10: stage.episodes: 10 episodes do not make whole groups of 8: try 16",
		second("sft"):                                                      "stage.teacher: is missing",
		second("sft", "teacher = 'default'"):                               "stands for several agents",
		second("sft", "teacher = ['linear', '@self']"):                     "only be opponents in training",
		second("sft", "teacher = {linear = 0}"):                            ":10: stage.teacher: the weight of linear must be a whole number",
		second("sft", "teacher = ['linear']", "file = 'gone.jsonl'"):       ":10: stage.teacher: with a file it must be one name",
		second("sft", "file = 'gone.jsonl'"):                               ":10: stage.file:",
		second("ppo", "from = '../'"):                                      "is not one checkpoint",
		second("cascade"):                                                  "this order needs a matrix",
		second("cascade", "order = 'best'"):                                `:10: stage.order: unknown order "best"`,
		second("cascade", "order = ['job', 'Job']"):                        "names a game twice",
		second("cascade", "group = 4"):                                     `is for method = "grpo"`,
		second("transfer", "specialists = 'start'"):                        "was not trained on a known game",
		second("transfer", "specialists = 'specialists/job'"):              "two games or more",
		second("distill", "teachers = ['specialists', 'specialists/job']"): "name one checkpoint a game",
		second("eval", "agents = 'linear'", "baseline = 'bayes'"):          `:11: stage.baseline: unknown entrant "bayes"`,
	} {
		_, err := check(t, text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestARecipeReadsTheSameHoweverItWasTyped(t *testing.T) {
	want, err := check(t, pipeline)
	require.NoError(t, err)
	for _, text := range []string{
		"\ufeff" + strings.ReplaceAll(pipeline, "\n", "\r\n\r\n"),
		strings.ToUpper(pipeline),
		strings.ReplaceAll(pipeline, "[[stage]]", "[[ Stage ]]"),
		strings.Replace(pipeline, "steps = 3", "Steps = 3.0", 1),
	} {
		got, err := check(t, strings.ReplaceAll(text, "TRUE", "true"))
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
}

func TestTheAblationsHaveEqualBudgets(t *testing.T) {
	recipe, err := ReadRecipe("Ablations")
	require.NoError(t, err)
	budgets, _, err := Check(recipe, newBench(t, &fake{}).options)
	require.NoError(t, err)
	arms := 0
	for _, b := range budgets {
		if b.From == "base" && b.Steps > 0 && len(b.Games) == 6 {
			assert.Equal(t, []int{240, 43200}, []int{b.Steps, b.Train}, b.Stage)
			arms++
		}
	}
	assert.Equal(t, 8, arms)
}
