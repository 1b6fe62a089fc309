package sheet

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/output/report"
)

func written(t *testing.T, write func(io.Writer, *report.Report) error, name string) string {
	t.Helper()
	row := report.Row{Agent: name, Game: report.All, Part: name, Episodes: 3, Utility: new(0.25), Cost: new(1.5), Behind: map[string]int{"cost": 2}}
	var b strings.Builder
	require.NoError(t, write(&b, &report.Report{
		Warnings: []string{name}, Ranking: []string{name}, Agents: []string{name},
		Standings: []report.Row{row}, Breakdowns: map[string][]report.Row{"opponent": {row}},
	}))
	assert.NotContains(t, b.String(), "\x1b")
	return b.String()
}

func TestCSVHasEmptyCellsForMissingFiguresAndNoFormulas(t *testing.T) {
	for _, name := range []string{"=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "=a,\"b\"\n\x1b[2J"} {
		table, err := csv.NewReader(strings.NewReader(written(t, CSV, name))).ReadAll()
		require.NoError(t, err)
		require.Len(t, table, 3)
		cell := func(column string) string { return table[2][slices.Index(table[0], column)] }
		assert.Equal(t, []string{"0.25", "", "1.5", "2", "opponent"}, []string{cell("utility"), cell("low"), cell("cost"), cell("cost_episodes"), cell("by")})
		assert.Equal(t, "''", cell("agent")[:1]+cell("part")[:1], name)
	}
}

func TestCSVHasAccuracyWithItsCounts(t *testing.T) {
	var b strings.Builder
	require.NoError(t, CSV(&b, &report.Report{Standings: []report.Row{{
		NextActionAccuracy: new(0.75), Predictions: 8, Behind: map[string]int{"next_action_accuracy": 2}, Rewarded: []string{"invalid_rate", "leak_rate"},
	}}}))
	assert.Contains(t, b.String(), ",next_action_accuracy,next_action_accuracy_episodes,next_action_predictions,rewarded,by,part,")
	assert.Contains(t, b.String(), ",0.75,2,8,invalid_rate leak_rate,,,")
}

func TestJSONHasNullForMissingFigures(t *testing.T) {
	row := gjson.Get(written(t, func(w io.Writer, r *report.Report) error { return JSON(w, r) }, "a\x1b"), "standings.0")
	assert.Equal(t, `["a\u001b",0.25,null]`, row.Get("[agent,utility,low,leak_rate,next_action_accuracy]").Raw)
}

func TestMarkupStaysText(t *testing.T) {
	markdown := written(t, asText(Markdown), "<b>|![x](http://y)\n\x1b")
	assert.Contains(t, markdown, `| \<b\>\|\![x]\(http\://y)\\n\\u001b | 0.250 | - |`)
	assert.NotContains(t, markdown, "<b>")

	latex := written(t, asText(LaTeX), `[a]\input{x}_50%&$`)
	assert.Contains(t, latex, `{[}a]\textbackslash{}input\{x\}\_50\%\&\$ & 0.250 & - &`)
	assert.NotContains(t, latex, `\input`)
}

func asText(write func(io.Writer, report.Text) error) func(io.Writer, *report.Report) error {
	return func(w io.Writer, r *report.Report) error { return write(w, r.Text()) }
}
