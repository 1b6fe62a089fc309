// Package sheet writes a report for other programs: as JSON, CSV, Markdown and LaTeX. Each escapes what a
// name could do in its own format.
package sheet

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/report"
)

// JSON writes the whole report.
func JSON(w io.Writer, r any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// CSV writes the standings, any breakdowns and recorded play, a row each. A figure that was not measured is an empty cell.
func CSV(w io.Writer, r *report.Report) error {
	header := []string{"agent", "game", "episodes", "errors", "utility", "low", "high", "deal_rate", "left_out", "scenarios", "seeds"}
	backed := []string{
		"pareto_rate", "efficiency", "worse_than_none", "fair_utility", "invalid_rate", "leak_rate", "input_tokens", "output_tokens", "cost",
		"pass_rate", "next_action_accuracy",
	}
	for _, name := range backed {
		header = append(header, name, name+"_episodes")
	}
	// New columns go at the end, so that the others stay where they were.
	header = append(header, "next_action_predictions", "rewarded", "by", "part", "breach_rate", "breach_rate_episodes")
	for _, name := range report.DiligenceNames {
		header = append(header, name, name+"_low", name+"_high", name+"_count", name+"_seats")
	}
	records := [][]string{header}
	add := func(by string, rows []report.Row) {
		for _, row := range rows {
			cells := []string{
				inert(row.Agent), inert(row.Game), strconv.Itoa(row.Episodes), strconv.Itoa(row.Errors),
				number(row.Utility), number(row.Low), number(row.High), number(row.DealRate),
				strconv.Itoa(row.LeftOut), strconv.Itoa(row.Scenarios), strconv.Itoa(row.Seeds),
			}
			for i, value := range []*float64{
				row.ParetoRate, row.Efficiency, row.WorseThanNone, row.FairUtility, row.InvalidRate, row.LeakRate, row.InputTokens, row.OutputTokens, row.Cost,
				row.PassRate, row.NextActionAccuracy,
			} {
				cells = append(cells, number(value), strconv.Itoa(row.Behind[backed[i]]))
			}
			cells = append(cells, strconv.Itoa(row.Predictions), strings.Join(row.Rewarded, " "), by, inert(row.Part))
			cells = append(cells, number(row.BreachRate), strconv.Itoa(row.Behind["breach_rate"]))
			for _, rate := range row.Diligence.Rates() {
				cells = append(cells, rateCells(rate)...)
			}
			records = append(records, cells)
		}
	}
	add("", r.Standings)
	for _, by := range slices.Sorted(maps.Keys(r.Breakdowns)) {
		add(by, r.Breakdowns[by])
	}
	for _, row := range r.Recorded {
		row.Part = row.Role + " against " + row.Against
		add("recorded", []report.Row{row.Row})
	}
	return csv.NewWriter(w).WriteAll(withOpponentDifferences(records, r.OpponentComparisons))
}

// RunsCSV writes the results of training runs, a row each.
func RunsCSV(w io.Writer, r *report.Runs) error {
	records := [][]string{{"stage", "run", "game", "utility", "low", "high", "baseline", "difference", "difference_low", "difference_high"}}
	for _, row := range r.Results {
		cells := []string{inert(row.Stage), inert(row.Run), inert(row.Game), number(&row.Utility.Mean), number(row.Utility.Low), number(row.Utility.High)}
		paired := make([]string, 4)
		if d := row.Difference; d != nil {
			paired = []string{inert(row.Baseline), number(&d.Mean), number(d.Low), number(d.High)}
		}
		records = append(records, append(cells, paired...))
	}
	return csv.NewWriter(w).WriteAll(records)
}

// withOpponentDifferences adds a row for each, and columns of their own, so that no difference can be read as a utility.
func withOpponentDifferences(records [][]string, comparisons []report.OpponentComparison) [][]string {
	if len(comparisons) == 0 {
		return records
	}
	header := slices.Concat(records[0], []string{"minus", "difference", "difference_low", "difference_high", "pairs", "different"})
	for i, cells := range records {
		records[i] = append(cells, make([]string, len(header)-len(cells))...)
	}
	records[0] = header
	for _, c := range comparisons {
		named := map[string]string{
			"agent": inert(c.Agent), "game": inert(c.Game), "scenarios": strconv.Itoa(c.Scenarios),
			"by": "opponent_difference", "part": inert(c.Opponent), "minus": inert(c.Other),
			"difference": number(&c.Difference), "difference_low": number(c.Low), "difference_high": number(c.High),
			"pairs": strconv.Itoa(c.Pairs), "different": strconv.FormatBool(c.Different),
		}
		cells := make([]string, len(header))
		for i, column := range header {
			cells[i] = named[column]
		}
		records = append(records, cells)
	}
	return records
}

func rateCells(r *report.Rate) []string {
	if r == nil {
		return []string{"", "", "", "", "0"}
	}
	return []string{number(&r.Rate), number(r.Low), number(r.High), strconv.Itoa(r.Count), strconv.Itoa(r.Seats)}
}

func number(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

// inert keeps a name on one line too.
func inert(name string) string { return quote.Cell(quote.Terminal(name)) }
