package page

import (
	"fmt"
	"html"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

func renderTraining(t *testing.T, run runfolder.Contents) string {
	t.Helper()
	var page strings.Builder
	require.NoError(t, WriteTraining(&page, run))
	return page.String()
}

// trained makes up a finished run of two seeds that has every section. All its names begin with prefix.
func trained(prefix string, steps int) runfolder.Contents {
	games := []string{prefix + "dond", prefix + "job"}
	e := runfolder.Estimate{Mean: 0.2, Low: new(0.1), High: new(0.3)}
	byGame := map[string]runfolder.Estimate{games[0]: e, games[1]: e, runfolder.All: e}
	change := runfolder.Change{Before: e, After: e, Gain: e}
	changes := map[string]runfolder.Change{games[0]: change, games[1]: change, runfolder.All: change}
	runs := []runfolder.Run{{Order: games, Dropped: games[:1]}, {Order: games}}
	standing := runfolder.Standing{Agent: prefix + "agent", Against: prefix + "pool", Utility: e}
	run := runfolder.Contents{Recipe: prefix + "opponents = 1", Summary: runfolder.Summary{
		Recipe: prefix + "quick", Learner: prefix + "builtin", Seeds: []uint64{3, 4}, Complete: true,
		Stages: []runfolder.Stage{
			{Name: prefix + "matrix", Kind: "transfer", Games: games, Transfer: &runfolder.Transfer{Cells: [][]runfolder.Estimate{{e, e}, {e, e}}, OutTransfer: byGame}},
			{Name: prefix + "chain", Kind: "cascade", Games: games, Runs: runs, Changes: changes, Forgetting: byGame},
			{Name: prefix + "student", Kind: "distill", Games: games, Runs: runs, Changes: changes, Teachers: byGame, Shortfall: byGame},
			{Name: prefix + "final", Kind: "eval", Games: games, Standings: []runfolder.Standing{standing, standing, standing}},
		},
	}}
	var log []runfolder.Metric
	for step := range steps {
		u := 0.5 + 0.4*math.Sin(float64(step))
		shares := map[string]float64{games[0]: u, games[1]: 1 - u}
		for _, phase := range []string{runfolder.Trained, runfolder.Validated} {
			log = append(log,
				runfolder.Metric{Stage: prefix + "chain", Leg: games[2*step/steps], Step: step, Phase: phase, Utility: shares},
				runfolder.Metric{Stage: prefix + "student", Step: step + 1, Phase: phase, Utility: shares, Mix: shares, Learner: map[string]float64{"teacher_kl": u}})
		}
	}
	run.Metrics = [][]runfolder.Metric{log, log}
	return run
}

func TestATrainingPagesPartsComeInOrder(t *testing.T) {
	page := renderTraining(t, trained("", 4))
	rest := page
	for _, part := range []string{
		"<b>quick</b>", "seeds <b>3, 4</b>", "not a language model", `id="stages"`, "Stages by game", `id="learning"`, "KL from the teachers",
		"mean of the seeds", `id="transfer"`, "out-transfer", `id="forgetting"`, "Figure 3.", "change since training",
		`<td class="label">dond</td><td>&#43;0.200 [`, "The order of chain is dond, job.", `id="distillation"`,
		"Share of episodes", "gap closed", `id="evaluation"`, "final: against pool", `id="recipe"`, "opponents = 1",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		require.True(t, found, part)
	}
	for _, absent := range []string{"not complete", "Nothing has been", "NaN", "<script", "style="} {
		assert.NotContains(t, page, absent)
	}
	assert.Contains(t, html.UnescapeString(page), fmt.Sprintf("style-src %s; script-src 'none'", hash(style)))
}

func TestAnEmptyRunHasNoEmptyParts(t *testing.T) {
	page := renderTraining(t, runfolder.Contents{})
	assert.Contains(t, page, "not complete")
	assert.Contains(t, page, "Nothing has been measured yet.")
	for _, absent := range []string{"<section", "<a ", "<b>", "language model"} {
		assert.NotContains(t, page, absent)
	}
}

func TestAnUnfinishedCascadeHasCurvesAndNoTables(t *testing.T) {
	run := trained("", 4)
	run.Summary.Stages, run.Summary.Complete = nil, false
	page := renderTraining(t, run)
	for _, part := range []string{"not complete", "unfinished", `id="learning"`, `id="forgetting"`} {
		assert.Contains(t, page, part)
	}
	assert.NotContains(t, page, "<table")
}

func TestATrainingRunsNamesStayText(t *testing.T) {
	page := renderTraining(t, trained("\u202e"+hostile, 4))
	assert.Contains(t, page, "&lt;img class=planted")
	for _, absent := range []string{"<img", "</script>", "<!--", "\u202e"} {
		assert.NotContains(t, page, absent)
	}
}

func TestALongRunsPageIsNoLarger(t *testing.T) {
	long := renderTraining(t, trained("", 3000))
	assert.Less(t, len(long), len(renderTraining(t, trained("", 120)))*11/10)
	assert.NotContains(t, long, "parts are left out")
}
