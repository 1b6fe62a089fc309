package hf

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/internal/agent/pyservice"
	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
)

const qwen = "Qwen/Qwen3-4B-Instruct-2507"

func TestPaper4BFitsTheGPUsThatItNames(t *testing.T) {
	recipe, err := curricula.ReadRecipe("paper-4b")
	require.NoError(t, err)
	dryRun := func(replacements ...string) (string, error) {
		_, notes, err := curricula.Check(recipeOf(t, strings.NewReplacer(replacements...).Replace(recipe.String())), options(t))
		return notes, err
	}
	notes, err := dryRun()
	require.NoError(t, err)
	assert.Regexp(t, `4\.02 billion weights, with the longest allowed episode of 16384 tokens, need about [2-6]\d\.\d GB on each of 8 GPUs`, notes)
	assert.Contains(t, notes, "take up to 413.5 GB of disk, and a stage under way 206.7 GB more")
	_, err = dryRun("\nprocesses = 8", "\nprocesses = 1")
	assert.ErrorContains(t, err, "does not fit in memory")
	_, err = dryRun("\nprocesses = 8", "\nprocesses = 1", "# lora_rank", "lora_rank")
	assert.NoError(t, err)
	_, err = dryRun("\nprocesses = 8", "\nprocesses = 6", "# vllm_url", "vllm_url")
	assert.NoError(t, err)
}

// fourB is a recipe for the 4B model. Each setting goes into the table that it belongs to.
func fourB(t *testing.T, settings ...string) *curricula.Recipe {
	var top, learner, machine string
	for _, setting := range settings {
		switch {
		case strings.HasPrefix(setting, "max_turns"), strings.HasPrefix(setting, "opponents"), strings.HasPrefix(setting, "overlap"):
			top += setting + "\n"
		case strings.HasPrefix(setting, "lora_rank"):
			learner += setting + "\n"
		default:
			machine += setting + "\n"
		}
	}
	const text = "games = 'marketplace'\n%s[learner]\nkind = 'hf'\nmodel = %q\n%s[learner.machine]\ndevice = 'cuda'\n%s[[stage]]\nkind = 'ppo'"
	return recipeOf(t, fmt.Sprintf(text, top, qwen, learner, machine))
}

func TestEverySettingThatARefusalOffersFitsAndIsNeeded(t *testing.T) {
	for given, want := range map[string]string{
		"device_memory_gb = 80":  `processes = \d.*; or lora_rank = 32`,
		"device_memory_gb = 141": `^resident = 1|^gradient_checkpointing = true \(`,
		"device_memory_gb = 24":  `^lora_rank = 32 and sample_batch = 4 and gradient_checkpointing = true`,
	} {
		_, _, err := curricula.Check(fourB(t, given), options(t))
		require.ErrorContains(t, err, "does not fit in memory")
		fix := regexp.MustCompile(`Fix: set (.*)\.\n`).FindStringSubmatch(err.Error())[1]
		assert.Regexp(t, want, fix)
		for way := range strings.SplitSeq(fix, "; or ") {
			settings := append([]string{given}, regexp.MustCompile(`\w+ = \w+`).FindAllString(way, -1)...)
			_, _, err := curricula.Check(fourB(t, settings...), options(t))
			assert.NoError(t, err, way)
			_, _, err = curricula.Check(fourB(t, settings[:len(settings)-1]...), options(t))
			assert.Error(t, err, way)
		}
	}
	_, _, err := curricula.Check(fourB(t, "device_memory_gb = 8"), options(t))
	assert.ErrorContains(t, err, "choose a smaller model")
	_, _, err = curricula.Check(fourB(t), options(t))
	assert.ErrorContains(t, err, "the 80 GB that a dry run assumes")
}

func TestARefusalOffersNoProcessesWhereTheyWouldBeRefused(t *testing.T) {
	_, _, err := curricula.Check(fourB(t, "overlap = 1"), options(t))
	require.ErrorContains(t, err, "lora_rank = 32")
	assert.NotContains(t, err.Error(), "processes =")
	_, _, err = curricula.Check(fourB(t, "overlap = 1", "vllm_url = 'http://sampler:8000/v1'"), options(t))
	assert.ErrorContains(t, err, "processes =")
}

func TestWithTheCheckOffARecipeThatDoesNotFitGetsAWarning(t *testing.T) {
	o, warnings := options(t), ""
	o.Warn = func(warning string) { warnings += warning }
	_, _, err := curricula.Check(fourB(t, "check_memory = false"), o)
	require.NoError(t, err)
	assert.Contains(t, warnings, "does not fit in memory")
}

func TestARunThatDoesNotFitItsRealDeviceCallsNoModel(t *testing.T) {
	t.Setenv(pyservice.TokenEnv, "the-secret")
	server := modeltest.Start(t, func(c modeltest.Call) { c.Send(400, "no model should be called") })
	server.Routes.HandleFunc("POST /learner/describe", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"gpu": "Small GPU", "gpus": 2, "bfloat16": true, "processes": 2, "memory": 40e9}`)
	})
	o, config := options(t), filepath.Join(t.TempDir(), "gym.toml")
	paid := fmt.Sprintf("[agents.paid]\nprovider = 'openai'\nmodel = 'm'\nbase_url = '%s/v1'", server.URL)
	require.NoError(t, os.WriteFile(config, []byte(paid), 0o600))
	var err error
	o.Roster, err = agents.NewRoster(agents.Options{Config: config})
	require.NoError(t, err)

	err = curricula.Train(t.Context(), fourB(t, "opponents = 'paid'", "device_memory_gb = 500", fmt.Sprintf("url = %q", server.URL)), o)
	require.Error(t, err)
	assert.Regexp(t, `on each of 2 GPUs, and 36.0 GB can be used, which is 90% of what is free on the Small GPU`, err.Error())
	assert.NotContains(t, err.Error(), "processes =", "a learner at a url has those that it was launched with")
	assert.Empty(t, server.Calls())
	assert.NoDirExists(t, o.Out)
}

func TestTheEstimateKnowsTheServicesLimits(t *testing.T) {
	for file, line := range map[string]string{
		"forward.py": fmt.Sprint("CHUNK_LOGITS = 2**", math.Log2(chunkLogits)), "model_cache.py": fmt.Sprint("MAX_ADAPTERS = ", maxAdapters),
		"sampler_check.py": fmt.Sprint("MAX_SAMPLER_KL = ", maxSamplerKL),
	} {
		source, err := os.ReadFile("../../../../python/socialrl/learner/" + file)
		require.NoError(t, err)
		assert.Contains(t, string(source), line+"\n")
	}
}
