// Package figures draws a report's charts, as whole files for a paper and as single panels for a page.
package figures

import (
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// A Figure is one chart, in panels that a file or a page lays out as it likes.
type Figure struct {
	// Name is standings, head-to-head, pareto, concessions or calibration; of a training run, learning, transfer,
	// forgetting or mix; of several, learning or conduct.
	Name    string
	Caption string
	Lead    *Panel // goes above the others, if there is one
	Panels  []Panel
	Legend  []Panel // a swatch for each agent, game or mark, titled with its name
}

// A Panel is a drawing of a fixed size.
type Panel struct {
	Title         string // not escaped
	Width, Height vg.Length
	draw          func(draw.Canvas)
}

// Of returns the figures for which the report has data.
func Of(r *report.Report) []Figure {
	all := []Figure{standings(r), headToHead(r)}
	if r.Detail != nil {
		all = append(all, pareto(r), concessions(r))
	}
	return slices.DeleteFunc(append(all, calibration(r)), Figure.empty)
}

func (f Figure) empty() bool { return f.Lead == nil && len(f.Panels) == 0 }

// Write saves each figure in dir, which it creates, as NAME.svg and NAME.pdf.
func Write(dir string, figures []Figure) (paths []string, err error) {
	err = abort.Catch(func() {
		abort.On(os.MkdirAll(dir, 0o777))
		for _, figure := range figures {
			whole, path := figure.sheet(), filepath.Join(dir, figure.Name)
			pdf, err := whole.pdf()
			abort.If(err != nil, "drawing %s: %w", figure.Name, err)
			abort.On(runfolder.WriteFile(path+".svg", []byte(whole.SVG(screenScale))))
			abort.On(runfolder.WriteFile(path+".pdf", pdf))
			paths = append(paths, path+".svg", path+".pdf")
		}
	})
	return paths, err
}
