// Package train runs a recipe with the gym's own learners, and keeps its report up to date.
package train

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/internal/output/report/page"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/train/learner/builtin"
	"github.com/socialrl-gym/socialrl/internal/train/learner/hf"
)

// ReportFile is the page in a run's folder.
const ReportFile = "report.html"

// refreshEvery is how old the page may get while a run lasts.
const refreshEvery = time.Minute

// Backends returns the learners that a recipe can name.
func Backends() map[string]curricula.Backend {
	return map[string]curricula.Backend{"builtin": builtin.Backend{}, "hf": hf.Backend{}}
}

// Run trains, and leaves a report of what was done even if the run stops early. o needs Progress and Warn.
func Run(ctx context.Context, recipe *curricula.Recipe, o curricula.Options) error {
	var refreshed time.Time
	show := o.Progress
	o.Progress = func(now curricula.Progress) {
		if refreshed.IsZero() {
			refreshed = time.Now()
		}
		show(now)
		if time.Since(refreshed) > refreshEvery {
			_ = writeReport(o.Out) // the last one's error is reported
			refreshed = time.Now()
		}
	}
	err := curricula.Train(ctx, recipe, o)
	if refreshed.IsZero() { // it was refused, and the folder may be another run's
		return err
	}
	return errors.Join(err, writeReport(o.Out))
}

// writeReport writes the run's page, and one for each seed that has a folder.
func writeReport(root string) error {
	run, err := runfolder.Read(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if run.HasSeeds {
		for _, dir := range run.Dirs {
			if err := writeReport(dir); err != nil {
				return err
			}
		}
	}
	var content bytes.Buffer
	if err := page.WriteTraining(&content, run); err != nil {
		return err
	}
	return runfolder.WriteFile(filepath.Join(root, ReportFile), content.Bytes())
}
