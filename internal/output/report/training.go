package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// TrainingTables lays a training run's summary out as text. The keys are stages, games, forgetting and
// distillation, and for a stage of its own transfer-STAGE or eval-STAGE.
func TrainingTables(summary runfolder.Summary) []Table {
	over := "Intervals are 95%, over scenarios; one seed says nothing about how much another would differ."
	if len(summary.Seeds) > 1 {
		over = "Intervals are 95%, over scenarios and " + names.Count(len(summary.Seeds), "training seed") + "."
	}
	if summary.Rules == 2 {
		over += " The games are under rules 2."
	}
	if summary.Mute {
		over += " The learner is mute."
	}
	if summary.Deaf {
		over += " The learner is deaf."
	}
	for _, replacement := range summary.Replaced {
		over += " On a resume, " + replacement.String() + "."
	}
	stages := summary.Stages
	tables := []Table{stagesTable(stages, over), trainedGamesTable(stages), forgettingTable(stages), distillationTable(stages)}
	for _, s := range stages {
		if s.Transfer != nil {
			tables = append(tables, transferTable(s))
		}
		tables = append(tables, evaluationTables(s)...)
	}
	return slices.DeleteFunc(tables, func(t Table) bool { return len(t.Rows) == 0 })
}

// shownEstimate gives a mean and its interval, in a format such as "%+.3f".
func shownEstimate(format string, e runfolder.Estimate) string {
	if e.Low == nil {
		return fmt.Sprintf(format, e.Mean)
	}
	return fmt.Sprintf(format, e.Mean) + " " + interval(format, e.Low, e.High)
}

const plain, signed = "%.3f", "%+.3f"

func stagesTable(stages []runfolder.Stage, over string) Table {
	t := Table{
		Key: "stages", Title: "Stages", Labels: 2, Header: []string{"stage", "kind", "episodes", "errors", "before", "after", "gain"},
		Note: "Utility on test scenarios, as the mean of the games that the stage trains on. Episodes are those played for training, by one seed. " + over,
	}
	for _, s := range stages {
		if s.Runs == nil {
			continue
		}
		all, errors := s.Changes[runfolder.All], 0
		for _, run := range s.Runs {
			errors += run.Errors
		}
		t.add(s.Name, s.Kind, s.Runs[0].Episodes, errors+all.Before.Errors+all.After.Errors,
			fmt.Sprintf(plain, all.Before.Mean), shownEstimate(plain, all.After), shownEstimate(signed, all.Gain))
	}
	return t
}

func trainedGamesTable(stages []runfolder.Stage) Table {
	t := Table{Key: "games", Title: "Stages by game", Labels: 2, Header: []string{"stage", "game", "before", "after", "gain"}}
	for _, s := range stages {
		if s.Runs == nil || len(s.Games) == 1 {
			continue
		}
		for _, game := range s.Games {
			c := s.Changes[game]
			t.add(s.Name, game, fmt.Sprintf(plain, c.Before.Mean), shownEstimate(plain, c.After), shownEstimate(signed, c.Gain))
		}
	}
	return t
}

func forgettingTable(stages []runfolder.Stage) Table {
	t := Table{
		Key: "forgetting", Title: "Forgetting", Labels: 2, Header: []string{"cascade", "game", "change since training"},
		Note: "Test utility at the end of a cascade less that just after the game's own leg. Below 0 is forgetting. " +
			"All is the mean of every game but the last.",
	}
	for _, s := range stages {
		if s.Forgetting == nil {
			continue
		}
		order := s.Runs[0].Order
		if slices.ContainsFunc(s.Runs, func(run runfolder.Run) bool { return !slices.Equal(run.Order, order) }) {
			t.Note += " The order of " + s.Name + " differs by seed."
		} else {
			t.Note += " The order of " + s.Name + " is " + strings.Join(order, ", ") + "."
		}
		for _, game := range append(slices.Clone(order), runfolder.All) {
			if change, measured := s.Forgetting[game]; measured {
				t.add(s.Name, game, shownEstimate(signed, change))
			}
		}
	}
	return t
}

func distillationTable(stages []runfolder.Stage) Table {
	t := Table{
		Key: "distillation", Title: "Distillation", Labels: 2,
		Header: []string{"stage", "games dropped", "steps", "teachers", "student less teachers", "gap closed"},
		Note: "The gap closed is (after - before) / (teachers - before), on test scenarios of the games that were taught. " +
			"It is given only where the teachers' lead is clear of 0.",
	}
	for _, s := range stages {
		if s.Teachers == nil {
			continue
		}
		dropped := slices.DeleteFunc(slices.Clone(s.Games), func(game string) bool {
			_, taught := s.Teachers[game]
			return taught
		})
		t.add(s.Name, cmp.Or(strings.Join(dropped, ", "), "none"), s.Runs[0].Steps,
			shownEstimate(plain, s.Teachers[runfolder.All]), shownEstimate(signed, s.Shortfall[runfolder.All]), percent(s.GapClosed))
	}
	return t
}

func transferTable(s runfolder.Stage) Table {
	t := Table{
		Key: "transfer-" + s.Name, Title: "Matrix of the stage " + s.Name, Labels: 1,
		Header: slices.Concat([]string{"donor"}, s.Games, []string{"out-transfer"}),
		Note: "The utility of the row's specialist in the column's game, less the base's, on test scenarios. A star marks a cell whose " +
			"95% interval excludes 0. Out-transfer is the mean of a row's other games. A cascade's order comes from the matrix on val scenarios.",
	}
	for i, donor := range s.Games {
		row := []string{donor}
		for _, cell := range s.Transfer.Cells[i] {
			mark := " "
			if cell.Clear() {
				mark = "*"
			}
			row = append(row, fmt.Sprintf(signed, cell.Mean)+mark)
		}
		t.Rows = append(t.Rows, append(row, shownEstimate(signed, s.Transfer.OutTransfer[donor])))
	}
	return t
}

// evaluationTables has a table for each pool. A row's standings come game by game, and end with that of all.
func evaluationTables(s runfolder.Stage) (tables []Table) {
	for standings := range slices.Chunk(s.Standings, len(s.Games)+1) {
		all := standings[len(s.Games)]
		if title := s.Name + ": against " + all.Against; len(tables) == 0 || tables[len(tables)-1].Title != title {
			t := Table{Key: "eval-" + s.Name, Title: title, Labels: 1, Header: slices.Concat([]string{"agent"}, s.Games, []string{"all"})}
			if s.Baseline != "" {
				t.Header = append(t.Header, "lead over "+s.Baseline)
			}
			tables = append(tables, t)
		}
		t, row := &tables[len(tables)-1], []string{all.Agent}
		for _, standing := range standings[:len(s.Games)] {
			row = append(row, fmt.Sprintf(plain, standing.Utility.Mean))
		}
		row = append(row, shownEstimate(plain, all.Utility))
		switch {
		case all.Lead != nil:
			row = append(row, shownEstimate(signed, *all.Lead))
		case s.Baseline != "":
			row = append(row, Missing)
		}
		t.Rows = append(t.Rows, row)
		if all.Utility.Errors > 0 {
			t.Note += fmt.Sprintf("%s of %s ended in an error, and count in no score. ", names.Count(all.Utility.Errors, "episode"), all.Agent)
		}
	}
	return tables
}
