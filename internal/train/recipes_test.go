package train_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/internal/train"
)

func shippedText(t *testing.T, name string) string {
	t.Helper()
	recipe, err := curricula.ReadRecipe(name)
	require.NoError(t, err)
	return recipe.String()
}

// dryRun returns its notes, which must have a price and a cap for every paid model.
func dryRun(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	var questions []byte
	for n := range 41 {
		questions = fmt.Appendf(questions, `{"question": "What is %d + 1?", "answer": "#### %d"}`+"\n", n, n+1)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "gsm8k-train.jsonl"), questions, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "recipe.toml"), []byte(text), 0o600))
	recipe, err := curricula.ReadRecipe(filepath.Join(dir, "recipe.toml"))
	require.NoError(t, err)
	_, notes, err := curricula.Check(recipe, curricula.Options{Backends: train.Backends()})
	require.NoError(t, err)
	assert.NotRegexp(t, `is unknown: add \[prices|Nothing caps`, notes)
	return notes
}

func TestShippedRecipesPriceAndCapTheirPaidModels(t *testing.T) {
	for _, name := range curricula.Shipped() {
		t.Run(name, func(t *testing.T) {
			text := shippedText(t, name)
			assert.NotRegexp(t, `gpt-4|gpt-5-`, text, "those are retired, or about to be")
			assert.Regexp(t, `costs? (about )?\$\d`, dryRun(t, text))
		})
	}
}

func TestTheAdviceInShippedRecipesWorksAsWritten(t *testing.T) {
	edit := func(text string, changes ...string) string {
		for i := 0; i < len(changes); i += 2 {
			pattern := regexp.MustCompile("(?m)" + changes[i])
			require.Regexp(t, pattern, text)
			text = pattern.ReplaceAllString(text, changes[i+1])
		}
		return text
	}
	const commentedOut = `^# ([\w."-]+ = )`
	corecraft := shippedText(t, "corecraft")
	assert.Contains(t, dryRun(t, edit(corecraft, commentedOut, "$1")), "grader (judge) $")
	pretrained := edit(corecraft, `^[^#].* # tiny.*\n`, "", `model = "scratch"`, "model = 'Qwen/Qwen3-1.7B'\nlora_rank = 16",
		`^\[learner.machine]`, "$0\ndevice = 'cuda'\ngradient_checkpointing = true")
	dryRun(t, pretrained)
	dryRun(t, edit(pretrained, `^\[\[stage]]\nname = "\w+"\nkind = "sft"\n(.+\n)+`, "", `"@tools"|"@bargaining"`, `"@start"`))

	dryRun(t, edit(shippedText(t, "social-4b"), `^(vllm_url|overlap) = .*\n`, ""))
	dryRun(t, edit(shippedText(t, "conductor"), commentedOut, "$1"))
	dryRun(t, edit(shippedText(t, "paper-4b"), `^order = "computed" # the paper's own: `, "order = "))
}

func TestADryRunSaysThatItLeavesTheBenchmarkOut(t *testing.T) {
	const recipe = "games = 'dond'\n[[stage]]\nkind = 'ppo'\n"
	assert.NotContains(t, dryRun(t, recipe), "benchmark")
	assert.Contains(t, dryRun(t, recipe+"benchmark = true"), "The benchmark of ppo comes on top")
}

func TestEachSeedHasItsPage(t *testing.T) {
	dir := t.TempDir()
	text := "games = 'dond'\nevaluation = {val = 2, test = 2}\n[[stage]]\nkind = 'ppo'\nsteps = 1\nepisodes = 4"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "recipe.toml"), []byte(text), 0o600))
	recipe, err := curricula.ReadRecipe(filepath.Join(dir, "recipe.toml"))
	require.NoError(t, err)
	o := curricula.Options{Out: filepath.Join(dir, "run"), Seeds: 2, Backends: train.Backends(), Progress: func(curricula.Progress) {}}
	require.NoError(t, train.Run(t.Context(), recipe, o))
	for folder, want := range map[string]string{".": `href="seed-1/report.html"`, "seed-0": "seed <b>0</b>", "seed-1": "seed <b>1</b>"} {
		page, err := os.ReadFile(filepath.Join(o.Out, folder, train.ReportFile))
		require.NoError(t, err)
		assert.Contains(t, string(page), want)
	}
}
