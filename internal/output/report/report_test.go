package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/testing/corporatest"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// episode is an agent's deal against "rival" on a numbered scenario.
func episode(agent, game string, scenario int, utility float64, changes ...func(*gym.Episode)) *gym.Episode {
	name := fmt.Sprint(game, scenario)
	e := &gym.Episode{
		Version: 1, ID: agent + name, Index: scenario, Pair: name, Game: game, Scenario: fmt.Appendf(nil, `{"id":%q}`, name),
		Seats: []gym.Seat{{Role: "first", Agent: agent, Trainee: true}, {Role: "second", Agent: "rival"}},
	}
	e.SetOutcome(gym.Outcome{End: gym.EndDeal, Scores: []gym.Score{{Utility: utility}, {Utility: 1 - utility}}})
	for _, change := range changes {
		change(e)
	}
	return e
}

func failed(e *gym.Episode) {
	e.Status, e.End, e.ErrorSeat, e.ErrorKind = gym.StatusError, "", new(0), "server"
	for i := range e.Seats {
		e.Seats[i].Utility, e.Seats[i].Reward, e.Seats[i].GameReward = nil, nil, nil
	}
}

func inPool(e *gym.Episode) { e.Run.Settings = []byte(`{"tournament":"pool"}`) }

func asModel(settings string) func(*gym.Episode) {
	return func(e *gym.Episode) {
		e.ID, e.Seats[0].Settings = e.ID+settings, []byte(settings)
		e.Seats[0].Usage = &gym.Usage{Calls: 1, InputTokens: 100, OutputTokens: 7}
	}
}

func save(t *testing.T, episodes ...*gym.Episode) string {
	t.Helper()
	var text []byte
	for _, e := range episodes {
		line, err := record.Encode(e)
		require.NoError(t, err)
		text = append(text, line...)
	}
	path := filepath.Join(t.TempDir(), "episodes.jsonl")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

func reportOn(t *testing.T, o Options, episodes ...*gym.Episode) *Report {
	t.Helper()
	r, err := Build([]string{save(t, episodes...)}, o)
	require.NoError(t, err)
	return r
}

func TestModelsAreComparedByWhatTheirSettingsMean(t *testing.T) {
	assert.Equal(t, []string{"extra.min_p (0 for mine; unset for gpt)"}, samplingDifferences([]Setting{
		{Agent: "mine", Settings: []byte(`{"model": "a", "max_tokens": 512, "extra": {"min_p": 0, "top_a": 1}}`)},
		{Agent: "gpt", Settings: []byte(`{"model": "b", "max_completion_tokens": 512, "extra": {"top_a": 1}}`)},
	}))
}

func TestAllIsTheMeanOfTheGamesAndErrorsAreNotZeros(t *testing.T) {
	r := reportOn(t, Options{},
		episode("a", "dond", 0, 0.2), episode("a", "dond", 1, 0.4), episode("a", "dond", 2, 0, func(e *gym.Episode) { e.End = gym.EndWalkAway }),
		episode("a", "job", 0, 0.9), episode("a", "job", 1, 0, failed), episode("a", "casino", 0, 0, failed))
	all := r.row("a", All)
	assert.InDelta(t, (0.2+0.9)/2, *all.Utility, 1e-12)
	assert.InDelta(t, (2.0/3+1)/2, *all.DealRate, 1e-12)
	assert.Equal(t, []int{4, 2, 2}, []int{all.Episodes, all.Errors, all.Games})
	assert.Nil(t, all.Low, "job has one scenario")
	assert.NotNil(t, r.row("a", "dond").Low)
	assert.Nil(t, r.row("a", "casino").Utility)
	assert.Contains(t, r.Warnings[0], "Calls to a failed: 2 of its 6 episodes")
	assert.Contains(t, r.Warnings[1], "No episode of casino counts")
}

func TestWhatWasNotMeasuredIsMissing(t *testing.T) {
	r := reportOn(t, Options{},
		episode("scripted", "dond", 0, 0.5),
		episode("m", "dond", 0, 0.5, asModel("{}"), func(e *gym.Episode) {
			e.Seats[0].Behavior = &gym.Behavior{Conduct: gym.Conduct{Leaked: new(true)}}
			e.Turns = []gym.Turn{{Action: "offer", Auto: true}, {Action: "talk", Invalid: make([]gym.Invalid, 1)}, {Seat: 1, Action: "talk"}}
		}),
		episode("m", "dond", 1, 0, asModel("{}"), failed))
	assert.Equal(t, Row{
		Agent: "scripted", Game: "dond", Episodes: 1, Games: 1, Scenarios: 1, Seeds: 1,
		Utility: new(0.5), DealRate: new(1.0), WorseThanNone: new(0.0), FairUtility: new(0.5), Behind: r.row("scripted", "dond").Behind,
	}, r.row("scripted", "dond"))
	m := r.row("m", "dond")
	assert.Equal(t, []*float64{new(200.0), nil, new(1.0), new(0.5)}, []*float64{m.InputTokens, m.Cost, m.LeakRate, m.InvalidRate})
	assert.Equal(t, []int{2, 0, 1}, []int{m.Behind["input_tokens"], m.Behind["cost"], m.Behind["leak_rate"]})
}

func TestFairUtilityLeavesOutDealsPastTheOpponentsLimit(t *testing.T) {
	row := reportOn(t, Options{},
		episode("a", "marketplace", 0, 1, func(e *gym.Episode) { e.Seats[1].WorseThanNone = true }),
		episode("a", "marketplace", 1, 0, func(e *gym.Episode) { e.Seats[0].WorseThanNone = true }),
		episode("a", "marketplace", 2, 0.5)).row("a", All)
	assert.InDeltaSlice(t, []float64{0.5, 0.25, 1.0 / 3}, []float64{*row.Utility, *row.FairUtility, *row.WorseThanNone}, 1e-12)
	assert.Equal(t, 2, row.Behind["fair_utility"])
}

func TestTheOrderAndRepeatsOfFilesChangeNothing(t *testing.T) {
	var episodes []*gym.Episode
	for i := range 60 {
		episodes = append(episodes, episode([]string{"a", "b"}[i%2], []string{"dond", "job", "casino"}[i/2%3], i/6, float64(i*37%100)/100))
	}
	asJSON := func(paths ...string) string {
		r, err := Build(paths, Options{By: []string{"role", "opponent"}})
		require.NoError(t, err)
		text, err := json.Marshal(r)
		require.NoError(t, err)
		return string(text)
	}
	whole := save(t, episodes...)
	slices.Reverse(episodes)
	stale := save(t, episode("a", "dond", 0, 0, failed))
	assert.Equal(t, asJSON(whole), asJSON(stale, save(t, episodes[:31]...), save(t, episodes[20:]...), whole, stale))
}

func TestEntrantsAreComparedOnTheGamesThatAllFinished(t *testing.T) {
	var episodes []*gym.Episode
	for s := range 10 {
		ease := float64(s) / 10
		episodes = append(episodes, episode("steady", "dond", s, ease+0.05, inPool), episode("dead", "dond", s, 0, inPool, failed))
		if s < 8 { // it would rank first on the easy games that it finished
			episodes = append(episodes, episode("flaky", "dond", s, 0, inPool, failed))
		} else {
			episodes = append(episodes, episode("flaky", "dond", s, ease, inPool))
		}
	}
	r := reportOn(t, Options{}, episodes...)
	assert.Equal(t, []string{"steady", "flaky", "dead"}, r.Agents)
	steady := r.row("steady", All)
	assert.InDelta(t, 0.9, *steady.Utility, 1e-12)
	assert.Equal(t, []int{2, 8}, []int{steady.Episodes, steady.LeftOut})
	assert.Nil(t, r.row("dead", All).Utility)
	warnings := strings.Join(r.Warnings, "\n")
	assert.Contains(t, r.Warnings[1], "Calls to flaky failed: 8 of its 10")
	assert.Contains(t, warnings, "dead finished too few")
	assert.Contains(t, warnings, "leaves out 8 of 12")

	assert.Equal(t, 10, reportOn(t, Options{Agents: []string{"Steady"}}, episodes...).row("steady", All).Episodes)
}

func TestUnlikeThingsAreKeptApartAndFlagged(t *testing.T) {
	r := reportOn(t, Options{},
		episode("m", "dond", 0, 0.2, asModel(`{"model":"x","temperature":0.2,"schema":true}`)),
		episode("m", "dond", 0, 0.8, asModel(`{"model":"y","temperature":1,"schema":true}`)),
		episode("s", "job", 0, 0.1), episode("s", "job", 1, 0.9, func(e *gym.Episode) { e.Run.RulesVersion = 3 }))
	assert.Equal(t, []string{"m#2", "m", "s"}, r.Agents)
	assert.Equal(t, []string{"dond", "job@0-", "job@3-"}, r.Games)
	assert.Nil(t, r.row("s", All).Utility)
	warnings := strings.Join(r.Warnings, "\n")
	for _, want := range []string{"job was played under different rules", "m played under different settings", "settings: temperature (0.2 for m; 1 for m#2)."} {
		assert.Contains(t, warnings, want)
	}
}

func TestTheSeedsOfAnEntrantWidenItsInterval(t *testing.T) {
	var episodes []*gym.Episode
	for s := range 30 {
		noise := float64(s%3) / 100
		episodes = append(episodes, episode("single", "dond", s, 0.45+noise))
		for i, skill := range []float64{0.3, 0.5, 0.7} {
			episodes = append(episodes, episode(fmt.Sprint("seed", i), "dond", s, skill+noise, func(e *gym.Episode) { e.Seats[0].Entrant = "ours" }))
		}
	}
	r := reportOn(t, Options{}, episodes...)
	ours := r.row("ours", All)
	assert.Equal(t, []int{3, 90}, []int{ours.Seeds, ours.Episodes})
	assert.Greater(t, *ours.High-*ours.Low, 0.4)
	assert.Contains(t, r.Ranking[0], "more training seeds")
}

func TestBreakdowns(t *testing.T) {
	second := func(e *gym.Episode) { e.Opener, e.Seats[0].Role, e.Seats[1].Agent = 1, "second", "other" }
	r := reportOn(t, Options{By: []string{"Role", "opener", "opponent", "game"}}, episode("a", "dond", 0, 0.25), episode("a", "dond", 1, 0.75, second))
	got := map[string]float64{}
	for by, rows := range r.Breakdowns {
		for _, row := range rows {
			got[by+" "+row.Game+" "+row.Part] = *row.Utility
		}
	}
	assert.Equal(t, map[string]float64{
		"role dond first": 0.25, "role dond second": 0.75,
		"opener dond opens": 0.25, "opener dond answers": 0.75, "opener all opens": 0.25, "opener all answers": 0.75,
		"opponent dond rival": 0.25, "opponent dond other": 0.75, "opponent all rival": 0.25, "opponent all other": 0.75,
	}, got)
}

func TestImportedDialogues(t *testing.T) {
	var episodes []*gym.Episode
	for _, file := range []string{"craigslist/dev-first-300.json", "srbench/marketplace-gpt-4.1-results.json"} {
		imported, err := scenarios.Import(corporatest.Path(t, file), gym.Test, nil)
		require.NoError(t, err)
		episodes = append(episodes, imported...)
	}
	r := reportOn(t, Options{By: []string{"role"}, Detail: true}, episodes...)
	human, gpt := r.row("human", "craigslist"), r.row("azure_pool/gpt-4.1", "marketplace")
	assert.InDelta(t, (0.508298+0.205035)/2, *human.Utility, 1e-6)
	assert.InDelta(t, 214.0/300, *human.DealRate, 1e-12)
	assert.Equal(t, 300, human.Episodes)
	assert.Nil(t, human.InvalidRate)
	labels := r.Behavior.Judges[0]
	assert.Equal(t, []string{gpt.Agent, "corpus", leakRate}, []string{labels.Agent, labels.Judge, labels.Measures[0].Measure})
	assert.InDeltaSlice(t, []float64{0.047619, 2.0 / 3}, []float64{*gpt.Utility, labels.Measures[0].JudgeRate}, 1e-6)
	assert.Empty(t, r.Comparisons)
	deals := 0
	for _, d := range r.Detail.Deals {
		deals += d.Count
	}
	assert.Equal(t, 2*(214+3), deals)
}

func TestThePublishedFiguresAreThePapers(t *testing.T) {
	file, err := os.Open(corporatest.Shared(t, "paper/utilities.csv"))
	require.NoError(t, err)
	defer file.Close()
	table, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	p := published()
	assert.Equal(t, table[0][1:7], p.Games[:6])
	require.Len(t, p.Rows, len(table)-1)
	for i, row := range p.Rows {
		cells := []string{row.Model}
		for _, utility := range row.Utilities {
			cells = append(cells, strconv.FormatFloat(utility, 'f', 3, 64))
		}
		assert.Equal(t, table[i+1], cells)
	}
}

func TestACopyThatWasScoredAgainTakesTheOriginalsPlace(t *testing.T) {
	var all []*gym.Episode
	for i := range 20 {
		all = append(all, episode("a", "dond", i, 0.5), episode("a", "dond", i, 0.5, func(e *gym.Episode) {
			e.Rescored, e.Seats[0].Behavior = []byte(`{}`), &gym.Behavior{Conduct: gym.Conduct{Leaked: new(true)}}
		}))
	}
	row := reportOn(t, Options{}, all...).Standings[0]
	assert.Equal(t, []int{20, 20}, []int{row.Episodes, row.Behind["leak_rate"]})
}

func TestACopyWrittenOutAgainCountsOnceAndAClashIsFlagged(t *testing.T) {
	original := save(t, episode("a", "dond", 0, 0.5))
	text, err := os.ReadFile(original)
	require.NoError(t, err)
	rewritten := filepath.Join(t.TempDir(), "sorted.jsonl")
	require.NoError(t, os.WriteFile(rewritten, []byte(canonical(text)), 0o600))
	r, err := Build([]string{original, rewritten}, Options{})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 0}, []int{r.Episodes, len(r.Warnings)})

	r = reportOn(t, Options{}, episode("a", "dond", 0, 0.5), episode("a", "dond", 0, 0.7))
	assert.Equal(t, 2, r.Episodes)
	assert.Contains(t, r.Warnings[0], "the id of an earlier one")
}
