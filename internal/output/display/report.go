package display

import (
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/output/scorecard"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// Report shows the warnings, the ranking and the tables with the given keys, or all of them if none is given.
func Report(r report.Text, keys ...string) string {
	var b strings.Builder
	for _, warning := range r.Warnings {
		b.WriteString(quote.Paragraphs("", "Warning: "+warning) + "\n")
	}
	for _, t := range r.Tables {
		if keys != nil && !slices.Contains(keys, t.Key) {
			continue
		}
		b.WriteString(titled(t))
		if t.Key == "standings" && len(r.Ranking) > 0 {
			b.WriteString(quote.Paragraphs(" ", strings.Join(r.Ranking, "\n")) + "\n")
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func titled(t report.Table) string {
	text := quote.Terminal(t.Title) + "\n\n" + Table(t.Header, t.Rows, t.Labels) + "\n"
	if t.Note != "" {
		text += quote.Paragraphs(" ", t.Note) + "\n"
	}
	return text
}

// Scorecard shows a scorecard or a leaderboard.
func Scorecard(l scorecard.Layout) string {
	var b strings.Builder
	b.WriteString(quote.Paragraphs("", l.Title) + "\n")
	for _, warning := range l.Warnings {
		b.WriteString(quote.Paragraphs("", warning) + "\n")
	}
	for _, t := range l.Tables {
		b.WriteString(titled(t))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// Training shows a run's results, except the table by stage and game.
func Training(summary runfolder.Summary) string {
	var b strings.Builder
	for _, t := range report.TrainingTables(summary) {
		if t.Key != "games" {
			b.WriteString(titled(t))
		}
	}
	return strings.TrimSuffix(b.String(), "\n")
}
