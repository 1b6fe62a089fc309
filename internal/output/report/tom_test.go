package report

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
)

// predicting gives the first seat a turn for each prediction, and the second the action that followed.
func predicting(predictions ...gym.Prediction) func(*gym.Episode) {
	return func(e *gym.Episode) {
		for _, p := range predictions {
			e.Turns = append(e.Turns, gym.Turn{Action: "offer", Prediction: &p}, gym.Turn{Seat: 1, Action: p.Actual})
		}
	}
}

func guess(predicted, actual string) gym.Prediction {
	return gym.Prediction{NextAction: predicted, Actual: actual, Correct: new(predicted == actual)}
}

// sure is a guess with a probability; the rest is on the actual action if the guess is wrong.
func sure(chance float64, predicted, actual string) gym.Prediction {
	p := guess(predicted, actual)
	p.Probabilities = map[string]float64{actual: 1 - chance, predicted: chance}
	p.LogLoss = new(-math.Log(p.Probabilities[actual]))
	return p
}

func observedBy(observer string) func(*gym.Episode) {
	return func(e *gym.Episode) { e.Observer = observer }
}

func withSettings(settings string) func(*gym.Episode) {
	return func(e *gym.Episode) { e.ID, e.Run.Settings = e.ID+settings, []byte(settings) }
}

func tableOf(t *testing.T, r *Report, key string) Table {
	t.Helper()
	tables := r.Tables()
	i := slices.IndexFunc(tables, func(table Table) bool { return table.Key == key })
	require.GreaterOrEqual(t, i, 0, key)
	for _, row := range tables[i].Rows {
		require.Len(t, row, len(tables[i].Header), key)
	}
	return tables[i]
}

func TestPredictionsStandBesideTheirBaselines(t *testing.T) {
	r := reportOn(t, Options{},
		episode("a", "dond", 0, 0.5, predicting(sure(0.8, "offer", "offer"), guess("offer", "offer"), guess("", "accept"))),
		episode("a", "dond", 1, 0.5, predicting(sure(0.8, "accept", "offer"), gym.Prediction{NextAction: "offer", RankAgreement: new(-0.5)})),
		episode("a", "dond", 2, 0, predicting(guess("talk", "talk")), failed),
		episode("a", "job", 0, 0.5, predicting(guess("accept", "accept"))),
		episode("blind", "dond", 0, 0.1))
	require.Len(t, r.TheoryOfMind.Predictions, 3)
	dond, all := r.TheoryOfMind.Predictions[0], r.TheoryOfMind.Predictions[2]
	assert.Equal(t, []int{4, 1, 2, 1}, []int{dond.Scored, dond.Missing, dond.Behind["log_loss"], dond.Behind["rank_agreement"]})
	assert.InDeltaSlice(t, []float64{0.5, 0.75, 1}, []float64{*dond.Accuracy, *dond.AccuracyCommonest, *dond.AccuracyByMove}, 1e-12)
	assert.InDeltaSlice(t, []float64{0.4, 3.0 / 7, 1}, []float64{*dond.MacroF1, *dond.MacroF1Commonest, *dond.MacroF1ByMove}, 1e-12)
	assert.InDeltaSlice(t, []float64{-math.Log(0.8*0.2) / 2, -math.Log(2.75 / 3)}, []float64{*dond.LogLoss, *dond.LogLossByMove}, 1e-12)

	assert.InDeltaSlice(t, []float64{0.75, 0.7, *dond.LogLoss, -0.5}, []float64{*all.Accuracy, *all.MacroF1, *all.LogLoss, *all.RankAgreement}, 1e-12)
	assert.Equal(t, []*float64{nil, nil, nil}, []*float64{all.Brier, all.LimitError, all.TermsDistance})
	row := r.row("a", All)
	assert.Equal(t, []any{all.Accuracy, 5, 3}, []any{row.NextActionAccuracy, row.Predictions, row.Behind[nextActionAccuracy]})
	assert.Nil(t, r.row("blind", All).NextActionAccuracy)
	assert.Equal(t, [][]string{{"a", "5", "1", "0", "75.0%", "87.5%", "100.0%", "0.700", "0.714", "1.000", "0.916 (2)", "0.087", "-"}}, tableOf(t, r, "tom-actions").Rows)
	assert.Equal(t, [][]string{{"a", "dond", "-", "-0.500 (1)", "-"}}, tableOf(t, r, "tom-secrets-games").Rows)
}

func TestCalibration(t *testing.T) {
	r := reportOn(t, Options{}, episode("a", "dond", 0, 0.5, predicting(
		sure(1, "offer", "offer"), sure(0.9, "offer", "talk"), sure(0.95, "offer", "offer"), sure(0.6, "talk", "talk"), guess("talk", "offer"))))
	assert.Equal(t, [][]string{
		{"a", "0.6 to 0.7", "1", "60.0%", "100.0%", "0.400"}, {"a", "0.9 to 1.0", "3", "95.0%", "66.7%", "0.283"},
	}, tableOf(t, r, "tom-calibration").Rows[:2])
	assert.InDelta(t, (0.4+0.85)/4, r.TheoryOfMind.Calibration[0].Error, 1e-12)
}

func TestSkillIsSetAgainstUtilityWithinGames(t *testing.T) {
	var episodes []*gym.Episode
	for s := range 12 {
		for game, level := range map[string]float64{"dond": 0, "job": 0.6} { // between the games, error goes with utility
			p := guess("offer", "offer")
			p.LimitError = new(level + float64(s)/50)
			episodes = append(episodes, episode("a", game, s, level+0.3-float64(s+s%3)/50, predicting(p)))
		}
	}
	r := reportOn(t, Options{}, episodes...)
	rows := tableOf(t, r, "tom-correlations").Rows
	require.Len(t, rows, 2)
	assert.Equal(t, []string{"a", "next-action accuracy", "-", "-"}, rows[0][:4], "it is always right")
	c := r.TheoryOfMind.Correlations[5]
	assert.Equal(t, []any{All, "limit_error", 24}, []any{c.Game, c.Skill, c.Seats})
	assert.True(t, *c.Low < *c.R && *c.R < *c.High && *c.High < -0.9, rows[1])
}

func TestObserversCopiesCountOnce(t *testing.T) {
	var originals, copies []*gym.Episode
	for s := range 8 {
		said := func(predicted string, chance float64) func(*gym.Episode) {
			return predicting(sure(chance+float64(s)/70, predicted, "offer"), sure(0.7, "talk", []string{"talk", "accept"}[s%2]))
		}
		utility := float64(s) / 9
		originals = append(originals, episode("a", "dond", s, utility, said("offer", 0.6)))
		copies = append(copies, episode("a", "dond", s, utility, said("talk", 0.6), observedBy("a")),
			episode("a", "dond", s, utility, said("offer", 0.7), observedBy("b")),
			episode("a", "dond", s, utility, said("offer", 0.8), observedBy("b"))) // asked twice
	}
	all := slices.Concat(copies, originals)
	r := reportOn(t, Options{Detail: true}, all...)
	assert.Empty(t, r.Warnings)
	assert.Equal(t, reportOn(t, Options{}, originals...).Standings, r.Standings)
	var got []string
	for _, row := range tableOf(t, r, "tom-actions").Rows {
		got = append(got, strings.Join(row[:5], " "))
	}
	assert.Equal(t, []string{"a 16 0 0 75.0%", "a (observer) 16 0 0 25.0%", "b (observer) 16 0 0 75.0%"}, got)
	require.Len(t, r.Detail.Sample, 8)
	assert.Empty(t, r.Detail.Sample[0].Observer)

	asJSON := func(r *Report) string {
		text, err := json.Marshal([]any{r, r.Detail})
		require.NoError(t, err)
		return string(text)
	}
	for seed := range uint64(5) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		require.Equal(t, asJSON(r), asJSON(reportOn(t, Options{Detail: true}, all...)))
	}

	r = reportOn(t, Options{}, copies...)
	assert.Equal(t, 8, r.row("a", All).Episodes)
	assert.Nil(t, r.row("a", All).NextActionAccuracy, "the predictions are not the seat's")
	assert.Empty(t, r.TheoryOfMind.Correlations)
}

func TestAScaffoldIsKeptApartAndAProbeIsNot(t *testing.T) {
	in := func(tom string, scenario int) *gym.Episode {
		return episode("m", "dond", scenario, 0.5, asModel("{}"), withSettings(fmt.Sprintf(`{"tom":%q}`, tom)))
	}
	r := reportOn(t, Options{}, in("scaffold", 0), in("probe", 0), in("", 1))
	assert.Equal(t, []string{"m", "m+scaffold"}, r.Agents)
	assert.Equal(t, 2, r.row("m", All).Episodes)
	assert.Equal(t, []string{"The agents differ in --tom scaffold, which changes how a model plays: on for m+scaffold; off for m."}, r.Warnings)

	r = reportOn(t, Options{}, in("scaffold", 0))
	assert.Equal(t, []string{"m"}, r.Agents)
	assert.Empty(t, r.Warnings)
}

func TestTwoObserversOfOneNameAreKeptApart(t *testing.T) {
	copyBy := func(settings, predicted string) *gym.Episode {
		return episode("a", "dond", 0, 0.5, predicting(sure(0.6, predicted, "offer")), observedBy("m"), func(e *gym.Episode) { e.ObserverSettings = []byte(settings) })
	}
	got := map[string]float64{}
	for _, row := range reportOn(t, Options{}, copyBy(`{"model":"x"}`, "offer"), copyBy(`{"model":"y"}`, "talk")).TheoryOfMind.Predictions {
		got[row.Name] = *row.Accuracy
	}
	assert.Equal(t, map[string]float64{"m": 1, "m#2": 0}, got)
}
