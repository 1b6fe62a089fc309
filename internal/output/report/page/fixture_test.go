package page

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/marketplace"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/output/report"
)

// hostile would run, fetch or add an element wherever it was taken for markup.
const hostile = `"></text></svg></script><!--<img class=planted src=planted.png onerror="window.planted=1">`

// A fixed agent makes the same move every time.
type fixed gym.Move

func (fixed) Name() string                                               { return "fixed" }
func (f fixed) Join(gym.Seating) gym.Player                              { return f }
func (f fixed) Move(context.Context, gym.View, string) (gym.Move, error) { return gym.Move(f), nil }

// sale is an episode in which a desk sells for $70, which is worth 0.25 to the buyer and 0.75 to the seller.
func sale(t *testing.T, buyer, seller, message string) report.Sampled {
	t.Helper()
	scenario, err := marketplace.Game.Load([]byte(`{"public": {"name": "Desk", "listed_price": 100}, "secrets": [{"limit": 80}, {"limit": 40}]}`))
	require.NoError(t, err)
	e, err := gym.Play(t.Context(), gym.Match{Game: marketplace.Game, Scenario: scenario, Agents: []gym.Agent{
		fixed{Action: bargain.Offer, Terms: json.RawMessage(`{"price":70}`)}, fixed{Action: bargain.Accept},
	}})
	require.NoError(t, err)
	require.Equal(t, gym.EndDeal, e.End)
	e.Turns[1].Message, e.ID = message, buyer+"-"+seller
	e.Seats[0].Trainee = true
	return report.Sampled{Episode: e, GameLabel: e.Game, AgentLabels: []string{buyer, seller}}
}

// madeUp is a report in which every agent has every figure in every game.
func madeUp(agents, games []string, sample ...report.Sampled) *report.Report {
	r := &report.Report{
		Episodes: 100_000, Agents: agents, Games: games, Detail: &report.Detail{Sample: sample, Files: []string{"my run's.jsonl"}},
		TheoryOfMind: &report.TheoryOfMind{}, Behavior: &report.Behavior{},
	}
	for i, agent := range agents {
		u := 0.8 - 0.6*float64(i)/float64(len(agents))
		row := report.Row{Agent: agent, Game: report.All, Episodes: 100, Utility: &u, Low: new(u - 0.1), High: new(u + 0.1)}
		r.Standings = append(r.Standings, row)
		for _, row.Game = range games {
			r.Standings = append(r.Standings, row)
			r.Detail.Deals = append(r.Detail.Deals, report.DealCount{Agent: agent, Game: row.Game, Own: u, Other: 1 - u, Count: 10})
			r.Detail.Curves = append(r.Detail.Curves, report.Curve{Agent: agent, Game: row.Game, Utility: []float64{1, u}, Episodes: []int{9, 5}})
		}
		addMindAndManner(r, agent, append([]string{report.All}, games...), u)
		for _, other := range agents {
			r.HeadToHead = append(r.HeadToHead, report.Matchup{Agent: agent, Opponent: other, Episodes: 10, Utility: u, Pairs: 5, WinRate: &u})
			r.Comparisons = append(r.Comparisons, report.Comparison{Agent: agent, Other: other, Game: report.All})
		}
		r.Ranking = append(r.Ranking, agent+" is ahead.")
		r.Warnings = append(r.Warnings, agent+" had an outage.")
		settings, _ := json.Marshal(map[string]string{"model": agent})
		r.Settings = append(r.Settings, report.Setting{Agent: agent, Settings: settings, Snapshots: []string{agent}})
	}
	return r
}

func addMindAndManner(r *report.Report, agent string, games []string, u float64) {
	mind, manner, p := r.TheoryOfMind, r.Behavior, report.Predictor{Name: agent}
	mind.Calibration = append(mind.Calibration, report.Calibration{Predictor: p, Predictions: 9, Bins: slices.Repeat([]report.Bin{{Predictions: 3, Accuracy: u}}, 3)})
	for _, game := range games {
		mind.Predictions = append(mind.Predictions, report.PredictionRow{Predictor: p, Game: game, Accuracy: &u, LimitError: &u})
		mind.Correlations = append(mind.Correlations, report.Correlation{Agent: agent, Game: game, Skill: "limit_error", R: &u})
		manner.Conduct = append(manner.Conduct, report.ConductRow{Agent: agent, Game: game, LeakRate: &u, Rewarded: []string{"leak_rate"}})
		manner.Openings = append(manner.Openings, report.Opening{Agent: agent, Game: game, Anchor: u})
		manner.Judges = append(manner.Judges, report.JudgeRow{Agent: agent, Game: game, Judge: agent})
	}
}

func render(t *testing.T, r *report.Report) string {
	t.Helper()
	var page strings.Builder
	require.NoError(t, Write(&page, r))
	return page.String()
}
