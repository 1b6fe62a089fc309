package report

import (
	"math"
	"strconv"

	"github.com/socialrl-gym/socialrl/internal/base/stats"
)

// TheoryOfMind is how well each predictor foresaw the other seat.
type TheoryOfMind struct {
	Predictions  []PredictionRow `json:"predictions"`
	Calibration  []Calibration   `json:"calibration"`
	Correlations []Correlation   `json:"correlations"`
}

// A Predictor is an agent that predicted as it played, or an observer that was asked afterwards.
type Predictor struct {
	Name     string `json:"predictor"`
	Observer bool   `json:"observer"`
}

// String marks an observer, which may share its name with an agent.
func (p Predictor) String() string {
	if p.Observer {
		return p.Name + " (observer)"
	}
	return p.Name
}

// A PredictionRow holds a predictor's means over its predictions in one game. In All they are the means of
// the games that have the figure.
type PredictionRow struct {
	Predictor
	Game     string `json:"game"`
	Episodes int    `json:"episodes"`
	Scored   int    `json:"scored"`  // predictions that an action followed; they are behind accuracy and macro-F1
	Missing  int    `json:"missing"` // of those, the ones that named no action, which count as wrong
	Outages  int    `json:"outages"` // predictions that a server's failure cost; they count in no score

	// The baselines guess the commonest action, overall or at that move of the episode. They are fitted on the
	// moves that they are scored on, which flatters them.
	Accuracy          *float64 `json:"next_action_accuracy"`
	AccuracyCommonest *float64 `json:"accuracy_commonest"`
	AccuracyByMove    *float64 `json:"accuracy_by_move"`
	MacroF1           *float64 `json:"macro_f1"`
	MacroF1Commonest  *float64 `json:"macro_f1_commonest"`
	MacroF1ByMove     *float64 `json:"macro_f1_by_move"`
	LogLoss           *float64 `json:"log_loss"`
	LogLossByMove     *float64 `json:"log_loss_by_move"` // on the same predictions

	Brier         *float64 `json:"brier"`
	TermsDistance *float64 `json:"terms_distance"`
	RankAgreement *float64 `json:"rank_agreement"`
	LimitError    *float64 `json:"limit_error"`

	// Behind counts the predictions behind each figure from LogLoss on, by its JSON name.
	Behind   map[string]int `json:"predictions_behind"`
	Rewarded Rewarded       `json:"rewarded,omitempty"`
}

// A Correlation is Pearson's r between an episode's mean of a skill and the predicting seat's utility. In All
// the games are pooled, each centred on its own means.
type Correlation struct {
	Agent string   `json:"agent"`
	Game  string   `json:"game"`
	Skill string   `json:"skill"`
	R     *float64 `json:"r"` // nil where the skill or utility does not vary
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
	// Games, Scenarios and Seats count what stands behind R.
	Games     int      `json:"games"`
	Scenarios int      `json:"scenarios"`
	Seats     int      `json:"seats"`
	Rewarded  Rewarded `json:"rewarded,omitempty"`
}

// theoryOfMind returns nil if nothing was predicted.
func theoryOfMind(agents []string, results map[string][]*result, observed []*result) *TheoryOfMind {
	t := &TheoryOfMind{Calibration: []Calibration{}, Correlations: []Correlation{}}
	add := func(p Predictor, made []*result) {
		for game, played := range gamesAndAll(made) {
			row := predictionRow(p, game, played)
			if !p.Observer {
				row.Rewarded = rewardedIn(played)
				t.Correlations = append(t.Correlations, correlations(p.Name, game, played)...)
			}
			t.Predictions = append(t.Predictions, row)
		}
		if c, ok := calibrate(p, callsOf(made)); ok {
			t.Calibration = append(t.Calibration, c)
		}
	}
	for _, agent := range agents {
		add(Predictor{Name: agent}, where(where(results[agent], counts), predicts))
	}
	bothRules := hasBothRules(observed)
	byObserver := func(res *result) string {
		if bothRules {
			return res.forecast.observer + rulesSuffix(underSecond(res))
		}
		return res.forecast.observer
	}
	for observer, made := range inOrder(groupBy(observed, byObserver)) {
		variants := groupBy(made, func(res *result) string { return res.forecast.settings })
		for i, settings := range sortedKeys(variants) {
			name := observer
			if i > 0 {
				name += "#" + strconv.Itoa(i+1)
			}
			add(Predictor{name, true}, variants[settings])
		}
	}
	if t.Predictions == nil {
		return nil
	}
	return t
}

func predictionRow(p Predictor, game string, results []*result) PredictionRow {
	row := PredictionRow{Predictor: p, Game: game, Episodes: episodesIn(results), Behind: map[string]int{"log_loss": 0}}
	row.Accuracy, row.Scored = pooled(results, accuracySkill.of)
	row.Brier, row.Behind["brier"] = pooled(results, func(f *forecast) tally { return f.brier })
	row.TermsDistance, row.Behind[termsSkill.name] = pooled(results, termsSkill.of)
	row.RankAgreement, row.Behind[rankingSkill.name] = pooled(results, rankingSkill.of)
	row.LimitError, row.Behind[limitSkill.name] = pooled(results, limitSkill.of)

	for _, res := range results {
		row.Outages += res.forecast.outages
	}

	inGames := map[**float64][]float64{}
	for _, played := range groupBy(results, byGame) {
		for field, value := range row.addActions(callsOf(played)) {
			inGames[field] = append(inGames[field], value)
		}
	}
	for field, values := range inGames {
		*field = mean(values)
	}
	return row
}

// addActions counts one game's calls, and returns that game's value for each field that needs the baselines.
func (row *PredictionRow) addActions(calls []call) map[**float64]float64 {
	if len(calls) == 0 {
		return nil
	}
	var overall, byMove stats.Frequencies
	for _, c := range calls {
		overall.Add(0, c.actual.Value())
		byMove.Add(int(c.move), c.actual.Value())
	}
	var own, guess, guessByMove stats.Confusion
	var losses, lossesByMove []float64
	commonest, commonestAt := overall.Commonest(0), map[int32]string{}
	for _, c := range calls {
		actual := c.actual.Value()
		if _, known := commonestAt[c.move]; !known {
			commonestAt[c.move] = byMove.Commonest(int(c.move))
		}
		own.Add(c.predicted.Value(), actual)
		guess.Add(commonest, actual)
		guessByMove.Add(commonestAt[c.move], actual)
		if c.predicted.Value() == "" {
			row.Missing++
		}
		if c.hasLoss {
			losses, lossesByMove = append(losses, c.loss), append(lossesByMove, math.Log(1/byMove.Chance(int(c.move), actual)))
		}
	}
	values := map[**float64]float64{
		&row.AccuracyCommonest: guess.Accuracy(), &row.AccuracyByMove: guessByMove.Accuracy(),
		&row.MacroF1: own.MacroF1(), &row.MacroF1Commonest: guess.MacroF1(), &row.MacroF1ByMove: guessByMove.MacroF1(),
	}
	row.Behind["log_loss"] += len(losses)
	if losses != nil {
		values[&row.LogLoss], values[&row.LogLossByMove] = *mean(losses), *mean(lossesByMove)
	}
	return values
}

// correlations gives one for each skill that was measured.
func correlations(agent, game string, results []*result) (rows []Correlation) {
	for _, s := range skills {
		played := groupBy(where(results, func(res *result) bool { return s.of(res.forecast).n > 0 }), byGame)
		if len(played) == 0 {
			continue
		}
		var points [][]stats.Point
		for _, name := range sortedKeys(played) {
			points = append(points, valuesOf(played[name], func(res *result) stats.Point {
				t := s.of(res.forecast)
				return stats.Point{Scenario: res.scenario, X: t.sum / float64(t.n), Y: res.utility}
			}))
		}
		row := Correlation{Agent: agent, Game: game, Skill: s.name, Rewarded: rewardedIn(results)}
		if c, ok := stats.Correlate(points...); ok {
			row.R, row.Games, row.Scenarios, row.Seats = &c.R, c.Games, c.Scenarios, c.Points
			row.Low, row.High = stats.Bounds(c.Interval())
		}
		rows = append(rows, row)
	}
	return rows
}
