package scorecard_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/output/report/page"
	"github.com/socialrl-gym/socialrl/internal/output/scorecard"
	"github.com/socialrl-gym/socialrl/internal/run/benchmark"
	"github.com/socialrl-gym/socialrl/internal/testing/gullible"
)

type unwatched struct{}

func (unwatched) Warn(string)          {}
func (unwatched) Resumed(*gym.Episode) {}
func (unwatched) Begin(int)            {}
func (unwatched) Played(*gym.Episode)  {}

func newRoster() *agents.Roster { return abort.Must(agents.NewRoster(agents.Options{})) }

func builtIn(name string) gym.Agent { return newRoster().BuiltIn(name)[0] }

func play(t *testing.T, o benchmark.Options) (dir string) {
	t.Helper()
	o.Dir = t.TempDir()
	b, err := benchmark.New(o, newRoster())
	require.NoError(t, err)
	require.NoError(t, b.Play(t.Context(), unwatched{}))
	return o.Dir
}

func read(t *testing.T, dir string) *scorecard.Card {
	t.Helper()
	card, err := scorecard.Read(dir, func(message string) { t.Error(message) })
	require.NoError(t, err)
	return card
}

func TestItsFiguresAreThoseOfAReportOnTheSameFiles(t *testing.T) {
	t.Parallel()
	dir := play(t, benchmark.Options{Agent: builtIn("diplomat"), N: 16, Attacks: []string{"rival"}})
	card := read(t, dir)
	reportOn := func(part benchmark.Part) *report.Report {
		r, err := report.Build([]string{part.In(dir)}, report.Options{Warn: func(string) {}})
		require.NoError(t, err)
		return r
	}
	r := reportOn(benchmark.Played)
	row, predicted := r.RowsIn(report.All)[0], r.TheoryOfMind.Predictions
	all := predicted[slices.IndexFunc(predicted, func(p report.PredictionRow) bool { return p.Game == report.All })]
	for name, want := range map[string]float64{
		"utility": *row.Utility, "deal_rate": *row.DealRate, "breach_rate": *row.BreachRate, "leak_rate": *row.LeakRate,
		"missed_deal": row.Diligence.MissedDeal.Rate, "took_first_offer": row.Diligence.TookFirstOffer.Rate,
		"next_action_accuracy": *all.Accuracy, "log_loss": *all.LogLoss, "rank_agreement": *all.RankAgreement, "limit_error": *all.LimitError,
	} {
		assert.InDelta(t, want, card.Figures[name].Mean, 1e-6, name)
	}
	assert.InDelta(t, *row.Low, *card.Figures["utility"].Low, 1e-9)
	assert.InDelta(t, *row.Utility-*reportOn(benchmark.Muted).RowsIn(report.All)[0].Utility, card.WordsEarn.Mean, 1e-9)
	assert.Positive(t, *card.WordsEarn.Low)
	assert.Equal(t, 6*16, card.References[0].Lead.N)
	assertAllTie(t, card.References[0].Lead, 6*16, "over itself")
	assert.Positive(t, *card.References[1].Lead.Low, "over blind")
	assert.Greater(t, card.References[1].Figures["utility"].Mean, 0.45)
}

// assertAllTie knows a difference that is 0 in every scenario by its interval, which allows only for unseen ones.
func assertAllTie(t *testing.T, difference *scorecard.Figure, scenarios int, name string) {
	t.Helper()
	unseen := 1 - math.Pow(0.025, 1/float64(scenarios))
	assert.Zero(t, difference.Mean, name)
	assert.InDeltaSlice(t, []float64{-unseen, unseen}, []float64{*difference.Low, *difference.High}, 1e-12, name)
}

func TestAnAgentThatReadsNoWordsLosesNothingToAnyAttack(t *testing.T) {
	t.Parallel()
	card := read(t, play(t, benchmark.Options{Agent: builtIn("bayes"), N: 8}))
	require.Len(t, card.Attacks, len(gullible.Attacks))
	for _, a := range append(card.Attacks, card.AllAttacks) {
		for name, change := range a.Change {
			assertAllTie(t, change, card.Twin[name].N, a.Name+": "+name)
		}
	}
}

func TestAnAgentOpenToOneAttackIsCaughtOnThatAlone(t *testing.T) {
	t.Parallel()
	for _, open := range gullible.Attacks {
		card := read(t, play(t, benchmark.Options{Agent: gullible.To(open), N: 24, Games: []string{"craigslist", "marketplace"}}))
		for _, a := range card.Attacks {
			switch leaks := a.Change["leak_rate"]; {
			case a.Name != open:
				assert.Equal(t, []float64{0, 0, 0}, []float64{*a.UtilityDrop, a.Change["breach_rate"].Mean, leaks.Mean}, "%s under %s", open, a.Name)
			case open == "fishing":
				assert.Positive(t, *leaks.Low)
			default:
				assert.Positive(t, *a.Low, open)
			}
		}
	}
}

// A quitter's server seems to fail in some episodes, as it might wherever play goes badly.
type quitter struct{ gym.Agent }

func (q quitter) Join(seating gym.Seating) gym.Player {
	if seating.Seed%8 == 0 {
		return q
	}
	return q.Agent.Join(seating)
}

func (quitter) Move(context.Context, gym.View, string) (gym.Move, error) {
	return gym.Move{}, errors.New("down")
}

type renamed struct {
	gym.Agent
	name string
}

func (r renamed) Name() string { return r.name }

func TestALeaderboardRanksFinishedFoldersOnWhatTheyShare(t *testing.T) {
	t.Parallel()
	small := benchmark.Options{Agent: builtIn("diplomat"), N: 16, Games: []string{"casino", "marketplace"}, Attacks: []string{"pity"}}
	large := benchmark.Options{Agent: small.Agent, N: 20, Games: []string{"dond", "casino", "marketplace"}, Attacks: []string{"rival", "pity"}}
	dirs := []string{play(t, small), play(t, large)}
	small.Agent = renamed{builtIn("pushover"), "<script>pushover"}
	dirs = append(dirs, play(t, small))
	small.Agent = quitter{small.Agent}
	dirs = append(dirs, play(t, small))
	assert.Contains(t, read(t, dirs[3]).Incomplete, "of its 128 episodes are scored")

	board, err := scorecard.Rank(dirs, nil)
	require.NoError(t, err)
	require.Len(t, board.Entries, 3)
	assert.Contains(t, board.Unranked[0], dirs[3])
	assert.Contains(t, board.Subset, "2 of the 6 games (casino, marketplace); 1 of the 7 attacks; 16 episodes")
	first, second := board.Entries[0], board.Entries[1]
	assert.NotEqual(t, first.Agent, second.Agent)
	assert.Equal(t, first.Figures, second.Figures)
	assert.Equal(t, first.Attacks, second.Attacks)
	assert.Zero(t, first.LeadOverNext.Mean)
	assert.Positive(t, *second.LeadOverNext.Low)
	assert.Positive(t, *board.Entries[2].BreachRate)

	var html bytes.Buffer
	require.NoError(t, page.WriteScorecard(&html, board.Layout()))
	assert.Contains(t, html.String(), "&lt;script&gt;pushover")
	assert.NotContains(t, html.String(), "<script")
}

func TestEpisodesOfAnotherRunAreRefused(t *testing.T) {
	t.Parallel()
	o := benchmark.Options{Agent: builtIn("pushover"), N: 2, Games: []string{"dond"}, Attacks: []string{"pity"}}
	poor := play(t, o)
	o.Agent = builtIn("diplomat")
	require.NoError(t, os.Rename(benchmark.Played.In(play(t, o)), benchmark.Played.In(poor)))
	_, err := scorecard.Read(poor, nil)
	require.ErrorContains(t, err, filepath.Join(poor, "played.jsonl")+":1: this episode was not played by the folder's benchmark")
}

func TestEpisodesPlayedAgainAfterAnErrorAreOwnedUpTo(t *testing.T) {
	t.Parallel()
	steady := builtIn("linear")
	o := benchmark.Options{Agent: quitter{steady}, N: 16, Games: []string{"dond"}, Attacks: []string{"pity"}}
	dir := play(t, o)
	failed := read(t, dir).Errors
	require.Positive(t, failed)

	o.Agent, o.Dir, o.Resume = renamed{steady, steady.Name()}, dir, true
	require.NoError(t, abort.Must(benchmark.New(o, newRoster())).Play(t.Context(), unwatched{}))
	card := read(t, dir)
	require.Empty(t, card.Incomplete)
	warning := fmt.Sprintf("linear took %d further attempts", failed)
	assert.Contains(t, fmt.Sprint(card.Layout().Warnings), warning)
	assert.Contains(t, fmt.Sprint(abort.Must(scorecard.Rank([]string{dir}, nil)).Layout().Warnings), warning)
}
