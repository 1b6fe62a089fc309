// Package page writes a report of episodes or of a training run, or a scorecard, as one HTML file that needs no network.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/output/report/figures"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

var (
	//go:embed page.html
	markup string
	//go:embed transcript.js
	transcriptScript string
	//go:embed list.js
	listScript string
	//go:embed training.html
	trainingMarkup string
	//go:embed parts.html
	parts string
	//go:embed page.css
	style string

	script         = transcriptScript + listScript
	layout         = withParts(markup)
	trainingLayout = withParts(trainingMarkup)
)

// A view is what the template shows. Its strings are escaped there.
type view struct {
	frame
	Script template.JS

	Episodes, Errors, Agents, Games int
	Rules                           string
	Ranking                         []string
	Figures                         map[string]*figure
	Tables                          map[string][]*table
	Leaders, Settings               *table
	Sample                          sample
}

// Write writes the page, which is under 10 MB whatever the report holds, and says where it left something out.
func Write(w io.Writer, r *report.Report) error {
	v := view{
		frame: newFrame(hash(script), sentences(r.Warnings)), Script: template.JS(script),

		Episodes: r.Episodes, Errors: r.Errors, Agents: len(r.Agents), Games: len(r.Games),
		Rules: r.RulesName(), Ranking: sentences(r.Ranking),
		Figures: inlineFigures(figures.Of(r)), Settings: settingsTable(r.Settings),
		Tables: bySection(r.Tables(), "standings", "recorded", "passes", "criteria", "diligence", "published", "tom", "behavior"),
	}
	if slices.Contains(r.Games, report.All) {
		v.Games--
	}
	if leaders := r.LeadersTable(); leaders.Rows != nil {
		v.Leaders = fitTable(leaders)
	}
	if r.Detail != nil {
		var err error
		if v.Sample, err = takeSample(r.Detail); err != nil {
			return err
		}
	}
	return layout.Execute(w, v)
}

// A frame is what every page has around its content.
type frame struct {
	Policy   string
	Style    template.CSS
	Warnings []string
}

// newFrame allows the scripts of a Content-Security-Policy source: a hash, or 'none'.
func newFrame(scripts string, warnings []string) frame {
	// Were markup to get past the escaping, it could still neither run nor fetch anything.
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", hash(style), scripts)
	return frame{policy, template.CSS(style), warnings}
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// withParts parses a page's markup, which may use the templates of parts.html.
func withParts(markup string) *template.Template {
	page := template.Must(template.New("page").Funcs(template.FuncMap{"count": figures.Count}).Parse(markup))
	template.Must(page.New("parts").Parse(parts))
	return page
}

// recipeLimit is the most bytes shown of a recipe.
const recipeLimit = 100_000

// A trainingView is what training.html shows. Its strings are escaped there.
type trainingView struct {
	frame
	Name, Learner, Seeds, Recipe string
	SeveralSeeds, Builtin        bool
	SeedFolders                  []string // each has a page of its own
	Figures                      map[string]*figure
	Tables                       map[string][]*table
}

// WriteTraining writes a training run's page, which has no script. The run need not have finished.
func WriteTraining(w io.Writer, run runfolder.Contents) error {
	summary := run.Summary
	var warnings []string
	if !summary.Complete {
		warnings = []string{"This run is not complete: stages or seeds remain. " +
			"The tables hold only what has finished, and curves may stop short."}
	}
	v := trainingView{
		frame: newFrame("'none'", warnings),
		Name:  line(summary.Recipe, nameLimit), Learner: line(summary.Learner, nameLimit), Builtin: summary.Learner == "builtin",
		Seeds: line(figures.ListSeeds(summary.Seeds), nameLimit), SeveralSeeds: len(summary.Seeds) > 1,
		Recipe: lines(strings.TrimSpace(run.Recipe), recipeLimit), Figures: inlineFigures(figures.OfTraining(run)),
		Tables: bySection(report.TrainingTables(summary), "stages", "forgetting", "distillation", "transfer", "eval"),
	}
	if run.HasSeeds {
		for _, dir := range run.Dirs {
			v.SeedFolders = append(v.SeedFolders, filepath.Base(dir))
		}
	}
	return trainingLayout.Execute(w, v)
}
