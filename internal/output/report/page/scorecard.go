package page

import (
	_ "embed"
	"io"

	"github.com/socialrl-gym/socialrl/internal/output/report/figures"
	"github.com/socialrl-gym/socialrl/internal/output/scorecard"
)

var (
	//go:embed scorecard.html
	scorecardMarkup string
	scorecardLayout = withParts(scorecardMarkup)
)

// A scorecardView is what scorecard.html shows. Its strings are escaped there.
type scorecardView struct {
	frame
	Title   string
	Figures map[string]*figure
	Tables  []*table
}

// WriteScorecard writes a scorecard's or a leaderboard's page, which has no script.
func WriteScorecard(w io.Writer, l scorecard.Layout) error {
	v := scorecardView{
		frame: newFrame("'none'", sentences(l.Warnings)), Title: line(l.Title, sentenceLimit), Figures: inlineFigures(figures.Of(l.Standings)),
	}
	for _, t := range l.Tables {
		v.Tables = append(v.Tables, fitTable(t))
	}
	if settings := settingsTable(l.Standings.Settings); settings != nil {
		settings.Title = "Model settings"
		v.Tables = append(v.Tables, settings)
	}
	return scorecardLayout.Execute(w, v)
}
