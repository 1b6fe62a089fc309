package curricula

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
)

// retiring serves "rival", who takes any offer until it is retired, and "grump", who takes none.
func retiring(t *testing.T) (*modeltest.Server, *atomic.Bool) {
	var retired atomic.Bool
	return modeltest.StartRaw(t, func(c modeltest.Call) {
		switch model := c.Body.Get("model").Str; {
		case model == "rival" && retired.Load():
			c.Send(404, `{"error": {"code": "model_not_found", "message": "it has been deprecated"}}`)
		case model == "grump":
			c.Say(`{"action": "walk_away"}`)
		default:
			takeAnyOffer(c)
		}
	}), &retired
}

func (b *bench) replaced() []runfolder.Replacement {
	summary, err := runfolder.ReadSummary(b.options.Out)
	require.NoError(b, err)
	return summary.Replaced
}

func TestARetiredOpponentIsReplacedOnRequest(t *testing.T) {
	t.Parallel()
	server, retired := retiring(t)
	b := newBench(t, &fake{planted: selfish(0.05)})
	resume := func(recipe string, replace map[string]string, models ...string) error {
		b.useModels(server, models...)
		b.options.Resume, b.options.Replace = true, replace
		return b.try(recipe)
	}
	swap := map[string]string{"Rival": "grump"}
	assert.ErrorContains(t, resume(againstRival, swap, "rival", "grump"), "a run that has a checkpoint")
	b.afterUpdate(4, func() { retired.Store(true) })
	require.ErrorContains(t, resume(againstRival, nil, "rival"), "p.step-4")

	edited := strings.ReplaceAll(againstRival, "rival", "grump")
	assert.ErrorContains(t, resume(againstRival, nil, "rival"), "--replace OLD=NEW")
	assert.ErrorContains(t, resume(edited, nil, "grump"), "--replace OLD=NEW")
	assert.ErrorContains(t, resume(againstRival, map[string]string{"rivel": "grump"}, "rival", "grump"), `did you mean "rival"`)
	assert.ErrorContains(t, resume(strings.Replace(edited, `"grump"`, `["grump", "linear"]`, 1), swap, "grump"), "opponents was")
	assert.ErrorContains(t, resume(strings.Replace(edited, "steps = 6", "steps = 7", 1), swap, "grump"), "steps was 6")

	require.NoError(t, resume(againstRival, swap, "grump"))
	require.Len(t, b.updates, 6)
	last := b.updates[5].Samples[0]
	assert.Equal(t, "grump", last.Episode.Seats[1-last.Seat].Agent)
	want := []runfolder.Replacement{{Old: "rival", New: "grump", Stage: "p", Step: 4}}
	assert.Equal(t, want, b.replaced())
	assert.Positive(t, b.metrics("p", runfolder.Validated)[1].Utility["dond"])
	assert.Zero(t, b.metrics("p", runfolder.Chosen)[0].Utility["dond"], "the step that led against the rival is measured again")

	for _, again := range []map[string]string{swap, nil} {
		for _, recipe := range []string{againstRival, edited} {
			require.NoError(t, resume(recipe, again, "grump"))
			assert.Equal(t, want, b.replaced())
		}
	}
	assert.ErrorContains(t, resume(againstRival, map[string]string{"rival": "linear"}, "grump"), "write grump=linear")
	require.NoError(t, resume(againstRival, map[string]string{"grump": "pushover"}, "grump"))
	assert.Len(t, b.replaced(), 2)
}

func TestAnAgentCanBeReplacedByItsNewSelf(t *testing.T) {
	t.Parallel()
	server, _ := retiring(t)
	b := newBench(t, &fake{})
	b.options.Seeds, b.options.Resume = 1, true
	b.useModels(server, "rival")
	require.Positive(t, b.train(againstRival)["p"].After["dond"])

	b.useModels(server, "rival=grump")
	assert.ErrorContains(t, b.try(againstRival), "add --replace rival")
	b.options.Seeds, b.options.Replace = 2, map[string]string{"rival": "rival"}
	for range 2 {
		b.useModels(server, "rival=grump")
		assert.Zero(t, b.train(againstRival)["p"].After["dond"])
		assert.Equal(t, []runfolder.Replacement{{Old: "rival", New: "rival", Stage: "p", Step: 6}}, b.replaced())
	}
}

func TestAReplacementLeavesEarlierChoicesStanding(t *testing.T) {
	t.Parallel()
	server, _ := retiring(t)
	b := newBench(t, pipelineLearner())
	was := b.train(pipeline)

	// Against the grump every cell of the matrix is 0, and no teacher leads.
	b.useModels(server, "grump")
	b.options.Resume, b.options.Replace, b.updates = true, map[string]string{"pushover": "grump"}, nil
	is := b.train(pipeline)
	assert.Empty(t, b.updates)
	for _, stage := range []string{"cascade", "distill"} {
		assert.Equal(t, was[stage].Runs, is[stage].Runs)
		assert.Zero(t, is[stage].After["dond"])
	}
}

func TestAnotherRunsCheckpointBringsItsConditions(t *testing.T) {
	b := newBench(t, &fake{})
	b.train("rules = 2\nmax_turns = 8\n" + header + stageText("s", "sft", `teacher = "linear"`, "tom = true", "steps = 1", "episodes = 3"))
	b.options.Out, b.warnings = filepath.Join(b.dir, "second"), nil
	b.train(header + stageText("s", "sft", `from = "run/checkpoints/s"`, `teacher = "linear"`, "steps = 1", "episodes = 3"))
	assert.True(t, b.updates[1].Traces)
	require.Len(t, b.warnings, 1)
	assert.Contains(t, b.warnings[0], "was trained as with --rules 2 --max-turns 8, and is played as with --rules 1 --max-turns 20")
}

func TestOneTeacherCanBeReplacedByTheOther(t *testing.T) {
	b := newBench(t, &fake{})
	recipe := header + stageText("base", "sft", `teacher = ["linear", "boulware"]`, "steps = 1", "episodes = 6")
	b.train(recipe)
	b.options.Resume, b.options.Replace = true, map[string]string{"boulware": "linear"}
	require.NoError(t, b.try(recipe))
	assert.Len(t, b.replaced(), 1)
}
