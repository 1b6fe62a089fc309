package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/names"
)

// Missing stands for a figure that was not measured.
const Missing = "-"

// Tables lays the report out as text. A table that would be empty, or would divide a single game by game, is left out.
func (r *Report) Tables() []Table {
	tables := slices.Concat(
		[]Table{r.standingsTable(), r.gamesTable(), r.recordedTable()}, r.Rubrics.tables(),
		[]Table{r.comparisonsTable(), r.ratingsTable(), r.headToHeadTable(), r.conductTable(), r.causesTable()},
		r.diligenceTables(), []Table{r.usageTable()}, r.TheoryOfMind.tables(), r.Behavior.tables())
	for _, by := range sortedKeys(r.Breakdowns) {
		table := utilityTable("by-"+by, "By "+by, by, r.Breakdowns[by])
		if by == "opponent" {
			tables = append(tables, r.opponentTables(table)...)
		} else {
			tables = append(tables, table)
		}
	}
	return slices.DeleteFunc(append(tables, r.publishedTable()), func(t Table) bool {
		return len(t.Rows) == 0 || len(r.Games) < 2 && strings.HasSuffix(t.Key, "-games")
	})
}

// Text is a report as the formats that show tables take it. Ranking follows the standings.
type Text struct {
	Warnings, Ranking []string
	Tables            []Table
}

// Text lays the report out.
func (r *Report) Text() Text { return Text{r.Warnings, r.Ranking, r.Tables()} }

// add appends a row, whose cells are text or whole numbers.
func (t *Table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = fmt.Sprint(cell)
	}
	t.Rows = append(t.Rows, row)
}

// RowsIn returns the standings of one game, or of All.
func (r *Report) RowsIn(game string) []Row {
	return slices.DeleteFunc(slices.Clone(r.Standings), func(row Row) bool { return row.Game != game })
}

func (r *Report) standingsTable() Table {
	t := Table{
		Key: "standings", Title: "Standings", Labels: 1,
		Note: "Utility is the mean of the games. Intervals are 95%, and resample scenarios; those of differences are widened to hold " +
			"for all comparisons together. Episodes are those scored; errors count in no score.",
		Header: []string{"agent", "utility", "interval", "deal rate", "games", "scenarios", "episodes", "errors"},
	}
	if r.Rules != nil {
		t.Title += " under " + r.RulesName()
	}
	for _, row := range r.RowsIn(All) {
		name := row.Agent
		if row.Seeds > 1 {
			name += " (" + names.Count(row.Seeds, "seed") + ")"
		}
		t.add(name, decimal(row.Utility), interval("%.3f", row.Low, row.High), percent(row.DealRate),
			row.Games, row.Scenarios, row.Episodes, row.Errors)
	}
	return t
}

func (r *Report) gamesTable() Table {
	var rows []Row
	for _, game := range r.Games {
		rows = append(rows, r.RowsIn(game)...)
	}
	return utilityTable("games", "By game", "", rows)
}

// LeadersTable says who leads in each game that several agents played. It has no rows if there is only one game.
func (r *Report) LeadersTable() Table {
	t := Table{
		Key: "leaders", Labels: 2, Header: []string{"game", "highest", "utility", "next", "utility", "significant"},
		Note: "Who leads in each game. Significant is by the paired difference of those two, corrected for all the report's comparisons.",
	}
	for _, game := range r.Games {
		rows := slices.DeleteFunc(r.RowsIn(game), func(row Row) bool { return row.Utility == nil })
		if len(rows) < 2 || len(r.Games) < 2 {
			continue
		}
		slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(*b.Utility, *a.Utility) })
		first, next, verdict := rows[0], rows[1], Missing
		for _, c := range r.Comparisons {
			if ahead := c.Agent == first.Agent && c.Other == next.Agent; c.Game == game && (ahead || c.Agent == next.Agent && c.Other == first.Agent) {
				verdict = yesOrNo(c.Different && ahead == (c.Difference > 0))
			}
		}
		if *first.Utility == *next.Utility {
			verdict = "a tie"
		}
		t.add(game, first.Agent, decimal(first.Utility), next.Agent, decimal(next.Utility), verdict)
	}
	return t
}

func yesOrNo(holds bool) string {
	if holds {
		return "yes"
	}
	return "no"
}

func utilityTable(key, title, part string, rows []Row) Table {
	header := []string{"game", "agent", "utility", "interval", "deal rate", "scenarios", "episodes", "errors"}
	t := Table{Key: key, Title: title, Labels: 2, Header: header}
	if part != "" {
		t.Labels, t.Header = 3, slices.Insert(t.Header, 2, part)
	}
	for _, row := range rows {
		labels := []any{row.Game, row.Agent, row.Part}[:t.Labels]
		t.add(append(labels, decimal(row.Utility), interval("%.3f", row.Low, row.High), percent(row.DealRate),
			row.Scenarios, row.Episodes, row.Errors)...)
	}
	return t
}

// comparisonsTable gives a line to each two agents; the JSON has every game's interval.
func (r *Report) comparisonsTable() Table {
	t := Table{
		Key: "comparisons", Title: "Paired differences", Labels: 3,
		Note: fmt.Sprintf("The first agent's utility minus the second's, on the games that both played. Intervals hold together at 95%% over all %s "+
			"(Bonferroni). A single game is listed only where its difference is significant. \"Could show\" is the smallest true gap that these "+
			"games would show four times in five.", names.Count(len(r.Comparisons), "comparison")),
		Header: []string{"agent", "minus", "game", "difference", "interval", "pairs", "significant", "could show"},
	}
	t.addDifferences(r.Comparisons, func(i int) []string { return []string{r.Comparisons[i].Agent} })
	return t
}

// addDifferences adds each difference over all games, and after it those in single games that are significant.
// whose gives the first cells of a row.
func (t *Table) addDifferences(comparisons []Comparison, whose func(i int) []string) {
	var inGames [][]string
	for i, c := range comparisons {
		gap, bounds := fmt.Sprintf("%+.3f", c.Difference), interval("%+.3f", c.Low, c.High)
		cells := append(whose(i), c.Other, c.Game, gap, bounds, strconv.Itoa(c.Pairs), yesOrNo(c.Different), decimal(c.SmallestGap))
		if c.Game == All {
			t.Rows, inGames = append(append(t.Rows, cells), inGames...), nil
		} else if c.Different {
			inGames = append(inGames, cells)
		}
	}
	t.Rows = append(t.Rows, inGames...)
}

func (r *Report) ratingsTable() Table {
	t := Table{
		Key: "ratings", Title: "Ratings", Labels: 1, Header: []string{"agent", "rating", "interval", "pairs"},
		Note: "Bradley-Terry, in Elo points about 0. A pair is one game played twice with the roles swapped, won by more utility over the two. " +
			"It rewards taking more than the opponent, which is not the same as taking much.",
	}
	for _, rating := range r.Ratings {
		t.add(rating.Agent, fmt.Sprintf("%+.0f", rating.Rating), interval("%+.0f", rating.Low, rating.High), rating.Pairs)
	}
	return t
}

func (r *Report) headToHeadTable() Table {
	t := Table{Key: "head-to-head", Title: "Head to head", Labels: 1, Note: "The row's utility against the column, with the episodes in brackets."}
	cells, met := map[[2]string]string{}, map[string]bool{}
	for _, m := range r.HeadToHead {
		behind := strconv.Itoa(m.Episodes)
		if m.Games < len(r.Games) {
			behind += " in " + names.Count(m.Games, "game")
		}
		cells[[2]string{m.Agent, m.Opponent}], met[m.Opponent] = fmt.Sprintf("%.3f (%s)", m.Utility, behind), true
	}
	if len(met) == 0 {
		return t
	}
	opponents := sortedKeys(met)
	slices.SortStableFunc(opponents, func(a, b string) int {
		return cmp.Compare(uint(slices.Index(r.Agents, a)), uint(slices.Index(r.Agents, b)))
	})
	t.Header = append([]string{"agent"}, opponents...)
	for _, agent := range r.Agents {
		row := []string{agent}
		for _, opponent := range opponents {
			row = append(row, cmp.Or(cells[[2]string{agent, opponent}], Missing))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (r *Report) conductTable() Table {
	t := Table{
		Key: "conduct", Title: "Deals and moves", Labels: 1,
		Note: "Pareto-optimal and worse than none are shares of the agent's deals. Efficiency is joint utility over the best possible. " +
			"Fair utility leaves out the deals that were worse than none for the opponent. Invalid is a share of its tries. Episodes are in brackets.",
		Header: []string{"agent", "Pareto-optimal", "efficiency", "worse than none", "fair utility", "invalid"},
	}
	for _, row := range r.RowsIn(All) {
		t.add(row.Agent, row.backed("pareto_rate", percent(row.ParetoRate)), row.backed("efficiency", decimal(row.Efficiency)),
			row.backed("worse_than_none", percent(row.WorseThanNone)), row.backed("fair_utility", decimal(row.FairUtility)),
			t.mark(row.backed(invalidRate, percent(row.InvalidRate)), invalidRate, row.Rewarded))
	}
	return t
}

func (r *Report) usageTable() Table {
	t := Table{
		Key: "usage", Title: "Tokens and cost", Labels: 1, Header: []string{"agent", "tokens in", "tokens out", "cost"},
		Note: "The agent's own totals, failed episodes included and its opponents not. Episodes are in brackets.",
	}
	for _, row := range r.RowsIn(All) {
		if row.InputTokens != nil || row.Cost != nil {
			t.add(row.Agent, row.backed("input_tokens", Formatted("%.0f", row.InputTokens)),
				row.backed("output_tokens", Formatted("%.0f", row.OutputTokens)), row.backed("cost", Formatted("$%.4f", row.Cost)))
		}
	}
	return t
}

func (r *Report) publishedTable() Table {
	if r.Published == nil {
		return Table{}
	}
	header := append([]string{"model"}, r.Published.Games...)
	t := Table{Key: "published", Title: "Published, not comparable", Note: r.Published.Note, Labels: 1, Header: header}
	for _, row := range r.Published.Rows {
		cells := []string{row.Model}
		for _, utility := range row.Utilities {
			cells = append(cells, decimal(&utility))
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// gameColumn is where a table that overall and byGame divide has the game.
const gameColumn = 1

// overall keeps a table's rows for All.
func (t Table) overall() Table {
	withoutGame := func(cells []string) []string { return slices.Delete(slices.Clone(cells), gameColumn, gameColumn+1) }
	rows := t.Rows
	t.Note, t.Header, t.Labels, t.Rows = "Means of the games. "+t.Note, withoutGame(t.Header), t.Labels-1, nil
	for _, cells := range rows {
		if cells[gameColumn] == All {
			t.Rows = append(t.Rows, withoutGame(cells))
		}
	}
	return t
}

// byGame keeps a table's other rows.
func (t Table) byGame() Table {
	t.Key, t.Title = t.Key+"-games", t.Title+", by game"
	t.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(cells []string) bool { return cells[gameColumn] == All })
	return t
}

func (row Row) backed(name, text string) string { return backed(text, row.Behind[name]) }

// backed adds to a figure how many stand behind it.
func backed(text string, behind int) string {
	if text == Missing {
		return text
	}
	return fmt.Sprintf("%s (%d)", text, behind)
}

// Formatted gives a figure in a format of package fmt, or [Missing].
func Formatted[T int | float64](format string, value *T) string {
	if value == nil {
		return Missing
	}
	return fmt.Sprintf(format, *value)
}

func decimal(value *float64) string { return Formatted("%.3f", value) }

func percent(share *float64) string {
	if share == nil {
		return Missing
	}
	return fmt.Sprintf("%.1f%%", 100**share)
}

func interval(format string, low, high *float64) string {
	if low == nil {
		return Missing
	}
	return "[" + Formatted(format, low) + ", " + Formatted(format, high) + "]"
}
