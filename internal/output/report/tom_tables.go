package report

import (
	"fmt"
	"math"
	"slices"
)

func (m *TheoryOfMind) tables() []Table {
	if m == nil {
		return nil
	}
	actions, secrets := m.actionsTable(), m.secretsTable()
	return []Table{actions.overall(), secrets.overall(), m.calibrationTable(), m.correlationsTable(), actions.byGame(), secrets.byGame()}
}

func (m *TheoryOfMind) actionsTable() Table {
	t := Table{
		Key: "tom-actions", Title: "Predicting the next action", Labels: 2,
		Note: "A missing prediction counts as wrong, and one lost to an outage not at all. After each score come its baselines: \"commonest\" " +
			"always guesses the commonest action, and " +
			"\"by move\" goes by the move number alone. Both are fitted on the very moves that they are scored on, which flatters them. " +
			"Lower log loss and Brier scores are better; the predictions behind them are in brackets.",
		Header: []string{"predictor", "game", "scored", "missing", "outages", "accuracy", "commonest", "by move",
			"macro-F1", "commonest", "by move", "log loss", "by move", "Brier"},
	}
	for _, row := range m.Predictions {
		t.add(row.String(), row.Game, row.Scored, row.Missing, row.Outages,
			t.mark(percent(row.Accuracy), nextActionAccuracy, row.Rewarded), percent(row.AccuracyCommonest), percent(row.AccuracyByMove),
			t.mark(decimal(row.MacroF1), nextActionAccuracy, row.Rewarded), decimal(row.MacroF1Commonest), decimal(row.MacroF1ByMove),
			backed(decimal(row.LogLoss), row.Behind["log_loss"]), decimal(row.LogLossByMove), backed(decimal(row.Brier), row.Behind["brier"]))
	}
	return t
}

func (m *TheoryOfMind) secretsTable() Table {
	t := Table{
		Key: "tom-secrets", Title: "Predicting terms and secrets", Labels: 2,
		Note: "Terms distance and limit error run from 0, the best, to 1. Rank agreement runs from -1 to 1, and is 0 by chance. " +
			"Each is over the predictions that gave it, which are in brackets.",
		Header: []string{"predictor", "game", termsSkill.title, rankingSkill.title, limitSkill.title},
	}
	for _, row := range m.Predictions {
		if row.TermsDistance != nil || row.RankAgreement != nil || row.LimitError != nil {
			t.add(row.String(), row.Game, backed(decimal(row.TermsDistance), row.Behind[termsSkill.name]),
				backed(Formatted("%+.3f", row.RankAgreement), row.Behind[rankingSkill.name]), backed(decimal(row.LimitError), row.Behind[limitSkill.name]))
		}
	}
	return t
}

func (m *TheoryOfMind) calibrationTable() Table {
	t := Table{
		Key: "tom-calibration", Title: "Calibration", Labels: 2,
		Note: "The probability given to the predicted action against how often it came, in all games together. " +
			"The gap over all bins is the expected calibration error: the mean of theirs, weighted by predictions.",
		Header: []string{"predictor", "bin", "predictions", "probability", "right", "gap"},
	}
	for _, c := range m.Calibration {
		for _, bin := range c.Bins {
			t.add(c.String(), fmt.Sprintf("%.1f to %.1f", bin.From, bin.To), bin.Predictions,
				percent(&bin.Probability), percent(&bin.Accuracy), decimal(new(math.Abs(bin.Accuracy-bin.Probability))))
		}
		t.add(c.String(), All, c.Predictions, "", "", fmt.Sprintf("%.3f", c.Error))
	}
	return t
}

func (m *TheoryOfMind) correlationsTable() Table {
	t := Table{
		Key: "tom-correlations", Title: "Skill against utility", Labels: 2,
		Note: "Pearson's r between a seat's mean score in an episode and its utility, within games; there is none where either does not vary. " +
			"For an error or a distance, a negative r means that skill goes with utility. Intervals are 95% each, and resample scenarios. " +
			"It shows no cause: how an episode ends decides both its utility and how easy it was to predict.",
		Header: []string{"agent", "skill", "r", "interval", "games", "scenarios", "seats"},
	}
	for _, c := range m.Correlations {
		if c.Game == All {
			title := skills[slices.IndexFunc(skills, func(s skill) bool { return s.name == c.Skill })].title
			t.add(c.Agent, title, t.mark(Formatted("%+.2f", c.R), c.Skill, c.Rewarded), interval("%+.2f", c.Low, c.High),
				c.Games, c.Scenarios, c.Seats)
		}
	}
	return t
}
