package page

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/tom"
)

func embedded(t *testing.T, page string) []episode {
	t.Helper()
	_, rest, found := strings.Cut(page, `type="application/json">`)
	require.True(t, found)
	data, _, _ := strings.Cut(rest, "</script>")
	var sample struct{ Episodes []episode }
	require.NoError(t, json.Unmarshal([]byte(data), &sample))
	return sample.Episodes
}

func TestThePartsComeInOrder(t *testing.T) {
	r := madeUp([]string{"a", "b"}, []string{"dond", "job"}, sale(t, "a", "b", ""))
	r.Published = &report.Published{Note: "Other rules.", Games: []string{report.All}, Rows: []report.PublishedRow{{Model: "theirs", Utilities: []float64{0.5}}}}
	rest := render(t, r)
	for _, part := range []string{
		"a had an outage.", "<h1>", "Mean of the games", "a is ahead.", "Pairs won", "one sampled scenario", "longer episodes only",
		"Predicting the next action", "overconfident", "What was said", "rewarded on this measure", "Model settings", "not comparable", "theirs", "Other rules.", "from all episodes", "a sample of 1 of 100,000",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		require.True(t, found, part)
	}
}

func TestAnEmptyReportHasNoEmptyParts(t *testing.T) {
	page := render(t, &report.Report{})
	assert.Contains(t, page, "No episode was scored.")
	for _, part := range []string{"<aside", "<figure", "<script", `id="published"`, `id="settings"`, `id="theory-of-mind"`, `id="behavior"`} {
		assert.NotContains(t, page, part)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, writer := io.Pipe()
	require.NoError(t, reader.Close())
	assert.ErrorIs(t, Write(writer, &report.Report{}), io.ErrClosedPipe)
}

func TestAnEpisodeOfOtherRulesKeepsItsRawTerms(t *testing.T) {
	e := sale(t, "a", "b", "right\u202eleft\nnext")
	e.Run.RulesVersion = 3
	shown := embedded(t, render(t, madeUp(nil, nil, e)))[0]
	assert.Contains(t, shown.Scenario, `"limit": 80`)
	assert.Equal(t, turn{Action: "offer", Offer: `{"price":70}`, Message: `right\u202eleft` + "\nnext"}, shown.Turns[1])
	assert.False(t, shown.Cut)
}

func TestATeamsReasoningStaysOutOfThePage(t *testing.T) {
	e := sale(t, "a", "b", "")
	e.Seats[e.Turns[1].Seat].Workflows = []gym.Workflow{{Turn: 1, Steps: []gym.Step{{Reply: "What it said.", Reasoning: "What it thought."}}}}
	page := render(t, madeUp(nil, nil, e))
	assert.True(t, strings.Contains(page, "What it said."))
	assert.False(t, strings.Contains(page, "What it thought."))
}

func TestTheTrueRankingShowsTies(t *testing.T) {
	asked := tom.Question{Rank: []string{"9:00", "10:00", "11:00", "12:00"}, Places: 2}
	assert.Equal(t, "11:00 > 9:00 = 12:00", trueRanking(asked, []float64{0.5, 0, 1, 0.5}))
}

func TestThePageStaysUnderTenMegabytes(t *testing.T) {
	var agents, games []string
	for i := range 100 {
		agents = append(agents, fmt.Sprint(i, strings.Repeat("&", 300)))
	}
	for i := range 16 {
		games = append(games, fmt.Sprint("game", i))
	}
	r := madeUp(agents, games)
	for i := range r.Detail.Curves {
		r.Detail.Curves[i].Utility, r.Detail.Curves[i].Episodes = slices.Repeat([]float64{0.123}, 100), slices.Repeat([]int{9}, 100)
	}
	r.Breakdowns = map[string][]report.Row{"role": r.Standings, "opener": r.Standings, "opponent": r.Standings}
	endless := sale(t, agents[0], agents[1], "")
	endless.ID, endless.Turns = "0", slices.Repeat(endless.Turns, 5000)
	r.Detail.Sample = []report.Sampled{endless}
	for i := 1; i < report.MaxSample; i++ {
		e := sale(t, agents[0], agents[1], strings.Repeat("<", 50_000))
		e.ID, e.Turns[1].Invalid = fmt.Sprint(i), []gym.Invalid{{Reason: "unreadable", Reply: e.Turns[1].Message}}
		e.Turns[1].Prediction, e.Turns[1].Flags = &gym.Prediction{Trace: e.Turns[1].Message}, []gym.Flag{{Quote: e.Turns[1].Message}}
		r.Detail.Sample = append(r.Detail.Sample, e)
	}

	page := render(t, r)
	assert.Less(t, len(page), 10_000_000)
	episodes := embedded(t, page)
	require.Greater(t, len(episodes), 20, "long episodes are cut, so that several fit")
	for i, e := range episodes {
		assert.Equal(t, r.Detail.Sample[i].ID, e.ID)
		assert.True(t, e.Cut)
	}
	for _, admission := range []string{
		fmt.Sprintf("a sample of %d of 100,000", len(episodes)), "more, which the JSON report holds", "rows fit here", "of its parts are left out",
	} {
		assert.True(t, strings.Contains(page, admission), admission)
	}
}
