package display

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/run"
)

// Estimate shows what a run would play and cost.
func Estimate(e run.Estimate) string {
	var rows [][]string
	calls, cost, unpriced := 0, 0.0, 0
	for _, m := range e.Models {
		price, basis := "no price", "assumed"
		calls += m.Calls
		if m.Cost != nil {
			price = fmt.Sprintf("$%.2f", *m.Cost)
			cost += *m.Cost
		} else {
			unpriced++
		}
		if m.Measured > 0 {
			basis = names.Count(m.Measured, "episode")
		}
		rows = append(rows, cells(m.Agent, m.Episodes, m.Calls, m.InputTokens, m.OutputTokens, price, basis))
	}
	text := fmt.Sprintf("%s to play, %s, ", names.Count(e.Episodes, "episode"), names.Count(calls, "call"))
	switch {
	case unpriced == 0:
		text += fmt.Sprintf("estimated cost $%.2f.\n", cost)
	case unpriced == len(e.Models):
		text += "cost unknown: gym.toml gives no prices.\n"
	default:
		text += fmt.Sprintf("estimated cost $%.2f without %s that gym.toml gives no price.\n", cost, names.Count(unpriced, "model"))
	}
	if e.Finished > 0 || e.Spent > 0 {
		text += fmt.Sprintf("%s finished already, and $%.2f spent.\n", names.Count(e.Finished, "episode"), e.Spent)
	}
	if rows == nil {
		return text
	}
	return text + "\n" + Table([]string{"model", "episodes", "calls", "tokens in", "tokens out", "cost", "basis"}, rows, 1) + "\n" +
		quote.Paragraphs("", "Assumed figures have every episode run to its last move, with short replies and nothing cached. "+
			"For measured ones, play a few episodes and give --dry-run again with --resume.")
}

// Budgets shows what a recipe would take.
func Budgets(budgets []curricula.Budget, notes string, seeds int) string {
	var (
		rows  [][]string
		total curricula.Budget
	)
	count := func(n int) string {
		if n == 0 {
			return report.Missing
		}
		return strconv.Itoa(n)
	}
	header := []string{"stage", "kind", "from", "games", "steps", "train", "val", "test"}
	paid := slices.ContainsFunc(budgets, func(b curricula.Budget) bool { return b.Dollars > 0 })
	if paid {
		header = append(header, "cost")
	}
	timed := slices.ContainsFunc(budgets, func(b curricula.Budget) bool { return b.Hours > 0 })
	if timed {
		header = append(header, "hours")
	}
	add := func(b curricula.Budget, games string) {
		row := []string{b.Stage, b.Kind, b.From, games, count(b.Steps), count(b.Train), count(b.Val), count(b.Test)}
		if paid {
			row = append(row, fmt.Sprintf("$%.2f", b.Dollars))
		}
		if timed {
			row = append(row, fmt.Sprintf("%.2f", b.Hours))
		}
		rows = append(rows, row)
	}
	for _, b := range budgets {
		if len(b.Games) > 2 {
			add(b, fmt.Sprint(len(b.Games), " games"))
		} else {
			add(b, strings.Join(b.Games, ", "))
		}
		total.Steps, total.Train, total.Val, total.Test = total.Steps+b.Steps, total.Train+b.Train, total.Val+b.Val, total.Test+b.Test
		total.Dollars, total.Hours = total.Dollars+b.Dollars, total.Hours+b.Hours
	}
	total.Stage = "all"
	add(total, "")
	text := Table(header, rows, 4)
	episodes := total.Train + total.Val + total.Test
	if seeds > 1 {
		notes = fmt.Sprintf("It takes %d episodes a seed, and at most %d for %d seeds.\n%s", episodes, episodes*seeds, seeds, notes)
	} else {
		notes = fmt.Sprintf("It takes %d episodes.\n%s", episodes, notes)
	}
	return text + "\n" + quote.Paragraphs("", "The recipe is sound. "+strings.TrimSpace(notes))
}
