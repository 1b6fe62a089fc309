package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/output/display"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/output/report/figures"
	"github.com/socialrl-gym/socialrl/internal/output/report/page"
	"github.com/socialrl-gym/socialrl/internal/output/report/sheet"
)

// A shown is a report, of episodes or of training runs, in each form that it can take.
type shown struct {
	data      any
	text      report.Text
	lead      string // the key of the table that is printed beside a page or figures
	csv, page func(io.Writer) error
	figures   func() []figures.Figure
}

type reportFlags struct {
	report.Options
	html, figures string
}

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report FILE... | RUN...",
		Short: "Rank the agents in episode files, or compare training runs, with intervals",
		Example: `  gym report league.jsonl
  gym report shard-*.jsonl --by role --csv > by-role.csv
  gym report league.jsonl humans.jsonl --paper --html report.html --figures figures
  gym report runs/a runs/b --html runs.html`,
		Args: arguments(cobra.MinimumNArgs(1)),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.By, "by", nil, "also break the standings down by `role`, opener or opponent; the last also compares opponents")
	flags.StringSliceVar(&f.Agents, "agents", nil, "report on these `agents` only")
	flags.BoolVar(&f.Published, "paper", false, "add the utilities that the SocialRL paper published")
	flags.Bool("json", false, "print the whole report as JSON")
	flags.Bool("csv", false, "print the standings as CSV")
	flags.Bool("markdown", false, "print the tables as Markdown")
	flags.Bool("latex", false, "print the tables as LaTeX")
	flags.StringVar(&f.html, "html", "", "write one self-contained page, with figures and transcripts, to this `file`")
	flags.StringVar(&f.figures, "figures", "", "write the figures as SVG and PDF into this `folder`")
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, paths []string) error {
	formats := slices.DeleteFunc([]string{"json", "csv", "markdown", "latex"}, func(name string) bool {
		on, _ := cmd.Flags().GetBool(name)
		return !on
	})
	if len(formats) > 1 {
		return badinput.Mark(errors.New("choose one of --json, --csv, --markdown and --latex"))
	}
	f.Warn, f.Detail = warner(cmd), f.html != "" || f.figures != ""
	if err := checkReplaceable(f.html); err != nil {
		return badinput.Mark(err)
	}
	build := f.ofEpisodes
	if slices.ContainsFunc(paths, isFolder) {
		build = f.ofRuns
	}
	r, err := build(paths)
	if err != nil {
		return badinput.Mark(err)
	}
	if err := abort.Catch(func() { f.writeFiles(cmd, r) }); err != nil {
		return err
	}
	switch out := cmd.OutOrStdout(); strings.Join(formats, "") {
	case "json":
		return sheet.JSON(out, r.data)
	case "markdown":
		return sheet.Markdown(out, r.text)
	case "latex":
		return sheet.LaTeX(out, r.text)
	case "csv":
		for _, warning := range r.text.Warnings { // for which it has no place
			f.Warn(warning)
		}
		return r.csv(out)
	}
	if f.Detail {
		return printOut(cmd, display.Report(r.text, r.lead))
	}
	return printOut(cmd, display.Report(r.text))
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (f *reportFlags) ofEpisodes(paths []string) (shown, error) {
	o := f.Options
	if f.html != "" {
		o.By = append(slices.Clip(o.By), "role", "opener", "opponent")
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		go limitGarbage()
	}
	whole, err := report.Build(paths, o)
	if err != nil {
		return shown{}, err
	}
	asked := *whole // without the page's own breakdowns
	asked.Breakdowns = maps.Clone(whole.Breakdowns)
	maps.DeleteFunc(asked.Breakdowns, func(by string, _ []report.Row) bool { return names.Index(by, f.By) < 0 })
	if asked.Breakdowns["opponent"] == nil {
		asked.OpponentComparisons = nil
	}
	return shown{
		data: &asked, text: asked.Text(), lead: "standings",
		csv:     func(w io.Writer) error { return sheet.CSV(w, &asked) },
		page:    func(w io.Writer) error { return page.Write(w, whole) },
		figures: func() []figures.Figure { return figures.Of(whole) },
	}, nil
}

func (f *reportFlags) ofRuns(paths []string) (shown, error) {
	if i := slices.IndexFunc(paths, func(path string) bool { return !isFolder(path) }); i >= 0 {
		return shown{}, fmt.Errorf("%s is no folder: name either the folders of training runs, or episode files", paths[i])
	}
	if f.By != nil || f.Agents != nil || f.Published {
		return shown{}, errors.New("--by, --agents and --paper are for episode files: leave them out for training runs")
	}
	r, err := report.CompareRuns(paths)
	if err != nil {
		return shown{}, err
	}
	return shown{
		data: r, text: report.Text{Warnings: r.Warnings, Tables: r.Tables()}, lead: "runs",
		csv:     func(w io.Writer) error { return sheet.RunsCSV(w, r) },
		page:    func(w io.Writer) error { return page.WriteRuns(w, r) },
		figures: func() []figures.Figure { return figures.OfRuns(r.Runs) },
	}, nil
}

// limitGarbage keeps a large report's memory near what it holds, which by default the garbage would double. The limit
// is soft, and rises with the live heap, so that no size of report makes the collector run all the time.
func limitGarbage() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for range time.Tick(50 * time.Millisecond) {
		metrics.Read(live)
		debug.SetMemoryLimit(max(360<<20, int64(live[0].Value.Uint64())*5/4))
	}
}

// checkReplaceable guards against `gym report --html a.jsonl b.jsonl`, where the page's name was forgotten.
func checkReplaceable(path string) error {
	if path == "-" {
		return errors.New("--html: name a file, such as report.html")
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--html: %s is not a plain file: name one, such as report.html", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to lose, and writing will report any other fault
	}
	defer file.Close()
	start := make([]byte, 64)
	n, _ := file.Read(start)
	if text := bytes.TrimSpace(start[:n]); len(text) > 0 && text[0] != '<' && filepath.Ext(path) != ".html" {
		return fmt.Errorf("--html: %s exists and is not a web page: name the page to write, such as report.html", path)
	}
	return nil
}

func (f *reportFlags) writeFiles(cmd *cobra.Command, r shown) {
	if f.figures != "" {
		written := abort.Must(figures.Write(f.figures, r.figures()))
		cmd.PrintErrf("Wrote %s in %s\n", names.Count(len(written), "file"), f.figures)
	}
	if f.html != "" {
		abort.On(writePage(cmd, f.html, r.page))
	}
}
