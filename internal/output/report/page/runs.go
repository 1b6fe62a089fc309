package page

import (
	_ "embed"
	"io"

	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/output/report/figures"
)

var (
	//go:embed runs.html
	runsMarkup string
	runsLayout = withParts(runsMarkup)
)

// A runsView is what runs.html shows. Its strings are escaped there.
type runsView struct {
	frame
	Names   []string
	Builtin bool
	Figures map[string]*figure
	Tables  []*table
}

// WriteRuns writes the page that sets training runs side by side, which has no script.
func WriteRuns(w io.Writer, r *report.Runs) error {
	v := runsView{frame: newFrame("'none'", sentences(r.Warnings)), Figures: inlineFigures(figures.OfRuns(r.Runs))}
	for _, run := range r.Runs {
		v.Names, v.Builtin = append(v.Names, line(run.Name, nameLimit)), v.Builtin || run.Summary.Learner == "builtin"
	}
	for _, t := range r.Tables() {
		v.Tables = append(v.Tables, fitTable(t))
	}
	return runsLayout.Execute(w, v)
}
