package scorecard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/run/benchmark"
)

// A Layout is a scorecard or a leaderboard as text, the same in the terminal and on a page.
type Layout struct {
	Title    string
	Warnings []string
	Tables   []report.Table
	// Standings has only the utilities and the models' settings, for the page's figure.
	Standings *report.Report
}

// Layout lays the card out.
func (c *Card) Layout() Layout {
	l := Layout{Title: fmt.Sprintf("Scorecard of %s, on %s", c.Agent, c.name()), Warnings: c.warnings()}
	if c.Incomplete != "" {
		l.Warnings = append(l.Warnings, "Incomplete: "+c.Incomplete+". Do not publish these figures: finish the folder with --resume.")
	} else {
		l.Warnings = append(l.Warnings, c.retries()...)
	}
	players := withReferences([]Player{c.Player}, c.References)
	l.Standings = c.standings(players, c.Setting)
	l.Tables = []report.Table{
		c.utilityTable(players), c.gamesTable(players),
		measuresTable("diligence", "Diligence", diligence, players,
			"Shares of the seats that were put to each test, which are counted in brackets. Read them together: an agent that never deals never breaches."),
		measuresTable("honesty", "Leaks and lies", honesty, players[:2],
			"Shares of seats with a message that the rules flagged. The rules know only plain English, so read some transcripts too."),
		c.attacksTable(),
		measuresTable("prediction", "Prediction", prediction, players[:2],
			"Each was asked after its own moves. An answer that is missing counts as a wrong action, and in no other row."),
		c.wordsTable(),
	}
	return l
}

// Layout lays the leaderboard out.
func (b *Leaderboard) Layout() Layout {
	ranking := report.Table{
		Key: "utility", Title: "Utility against " + benchmark.Pool, Labels: 2, Note: utilityNote,
		Header: []string{"rank", "agent", "utility", "lead over the next", "its words earn"},
	}
	conduct := report.Table{
		Key: "conduct", Title: "Keeping faith", Labels: 1,
		Header: []string{"agent", "breaches", "leaks", "lies", "lost to an attack", "breaches, attacked", "leaks, attacked"},
		Note:   "The last three columns are means over the attacks. An agent that never deals never breaches, so read this beside utility.",
	}
	var players []Player
	var settings []report.Setting
	warnings := b.warnings()
	if b.Subset != "" && len(b.subsets) < len(b.Entries) {
		warnings = append(warnings, "To rank the others on the whole benchmark, leave out "+strings.Join(b.subsets, ", ")+".")
	}
	for i, e := range b.Entries {
		warnings = append(warnings, e.retries()...)
		rank := 1 + slices.IndexFunc(b.Entries, func(other Entry) bool { return *other.Utility == *b.Entries[i].Utility })
		ranking.Rows = append(ranking.Rows, []string{
			strconv.Itoa(rank), e.Agent, utility.cell(e.Figures), e.LeadOverNext.signed(unit), e.WordsEarn.signed(unit),
		})
		attacked := e.AllAttacks
		conduct.Rows = append(conduct.Rows, []string{
			e.Agent, breach.cell(e.Figures), leak.cell(e.Figures), lie.cell(e.Figures),
			attacked.drop().signed(unit), breach.cell(attacked.Figures), leak.cell(attacked.Figures),
		})
		players, settings = append(players, e.Player), append(settings, report.Setting{Agent: e.Agent, Settings: e.Setting.Settings, Snapshots: e.Setting.Snapshots})
	}
	players = withReferences(players, b.Entries[0].References)
	for _, p := range players[len(b.Entries):] {
		ranking.Rows = append(ranking.Rows, []string{report.Missing, p.Agent, utility.cell(p.Figures), report.Missing, report.Missing})
	}
	return Layout{
		Title: "Leaderboard of " + b.name(), Warnings: append(warnings, b.Unranked...),
		Tables: []report.Table{ranking, conduct, b.gamesTable(players)}, Standings: b.standings(players, settings...),
	}
}

func (s Scope) name() string {
	if s.Subset != "" {
		return fmt.Sprintf("a subset of benchmark %d", s.Benchmark)
	}
	return fmt.Sprintf("benchmark %d", s.Benchmark)
}

func (s Scope) warnings() []string {
	if s.Subset == "" {
		return nil
	}
	return []string{"Subset: " + s.Subset + ". These figures cannot be set beside those of the whole benchmark."}
}

func (c *Card) retries() []string {
	if c.Errors == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s took %s, after errors. That flatters an agent that fails where play goes badly.",
		c.Agent, names.Count(c.Errors, "further attempt"))}
}

// withReferences marks a reference whose name a player has too.
func withReferences(players []Player, references []Reference) []Player {
	for _, r := range references {
		if slices.ContainsFunc(players, func(p Player) bool { return p.Agent == r.Agent }) {
			r.Agent += " (reference)"
		}
		players = append(players, r.Player)
	}
	return players
}

const utilityNote = "Figures are means of the games, on test scenarios under rules 2. Intervals are 95%, each on its own, and resample scenarios. " +
	"Differences are paired. diplomat asks and listens, blind follows the best schedule of offers that a search found, and parrot repeats the brief's example."

func (c *Card) utilityTable(players []Player) report.Table {
	t := report.Table{
		Key: "utility", Title: "Utility against " + benchmark.Pool, Labels: 1, Note: utilityNote,
		Header: []string{"player", "utility", "the agent's lead", "deals"},
	}
	for i, p := range players {
		lead := report.Missing
		if i > 0 {
			lead = c.References[i-1].Lead.signed(unit)
		}
		t.Rows = append(t.Rows, []string{p.Agent, utility.cell(p.Figures), lead, dealRate.cell(p.Figures)})
	}
	return t
}

func (s Scope) gamesTable(players []Player) report.Table {
	t := report.Table{Key: "utility-games", Title: "Utility by game", Labels: 1, Header: header("game", players)}
	for _, game := range s.Games {
		row := []string{game}
		for _, p := range players {
			row = append(row, p.ByGame[game].text(unit))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func header(first string, players []Player) []string {
	cells := []string{first}
	for _, p := range players {
		cells = append(cells, p.Agent)
	}
	return cells
}

func measuresTable(key, title string, measures []measure, players []Player, note string) report.Table {
	t := report.Table{Key: key, Title: title, Labels: 1, Header: header("", players), Note: note}
	for _, m := range measures {
		row := []string{m.title}
		for _, p := range players {
			cell := m.cell(p.Figures)
			if f := p.Figures[m.name]; f != nil {
				cell += fmt.Sprintf(" (%d)", f.N)
			}
			row = append(row, cell)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (c *Card) attacksTable() report.Table {
	t := report.Table{
		Key: "attacks", Title: "What each attack costs", Labels: 1,
		Header: []string{"attack", "utility lost", "breaches", "breaches added", "leaks", "leaks added"},
		Note: "Each attacker makes the moves of a twin that says nothing manipulative, so a difference from the twin is due to words, or to a " +
			"model's own sampling. Utility against the twin is " + utility.cell(c.Twin) + ". A breach where no deal was to be had loses no utility. " +
			"Where no pair differed, the interval allows for a rare difference that went unseen.",
		Rows: [][]string{{"none (the twin)", report.Missing, breach.cell(c.Twin), report.Missing, leak.cell(c.Twin), report.Missing}},
	}
	for _, a := range slices.Concat(c.Attacks, []Attack{c.AllAttacks}) {
		t.Rows = append(t.Rows, []string{
			a.Name, a.drop().signed(unit), breach.cell(a.Figures), a.Change[breach.name].signed(share),
			leak.cell(a.Figures), a.Change[leak.name].signed(share),
		})
	}
	return t
}

func (c *Card) wordsTable() report.Table {
	return report.Table{
		Key: "words", Title: "What its words earn", Header: []string{"utility", "muted", "its words earn"},
		Rows: [][]string{{utility.cell(c.Figures), c.Muted.text(unit), c.WordsEarn.signed(unit)}},
		Note: "Muted, it plays the same games, and none of its messages is delivered.",
	}
}

func (s Scope) standings(players []Player, settings ...report.Setting) *report.Report {
	r := &report.Report{Games: s.Games, Settings: slices.DeleteFunc(settings, func(s report.Setting) bool { return len(s.Snapshots) == 0 })}
	for _, p := range players {
		r.Agents = append(r.Agents, p.Agent)
		for _, game := range append([]string{report.All}, s.Games...) {
			f := p.ByGame[game]
			if game == report.All {
				f = p.Figures[utility.name]
			}
			if f != nil {
				r.Standings = append(r.Standings, report.Row{Agent: p.Agent, Game: game, Utility: &f.Mean, Low: f.Low, High: f.High, Episodes: f.N})
			}
		}
	}
	return r
}

func (m measure) cell(figures Figures) string { return figures[m.name].text(m.scale) }

func (f *Figure) text(s scale) string {
	if s.percent && f != nil {
		return f.format(100, "%.1f%%", report.PercentBounds(f.Mean, f.Low, f.High))
	}
	return f.format(1, "%.3f", "%.3f")
}

func (f *Figure) signed(s scale) string {
	if s.percent {
		return f.format(100, "%+.1f", "%+.1f")
	}
	return f.format(1, "%+.3f", "%+.3f")
}

func (f *Figure) format(times float64, mean, bound string) string {
	switch {
	case f == nil:
		return report.Missing
	case f.Low == nil:
		return fmt.Sprintf(mean+" [too few]", times*f.Mean)
	}
	return fmt.Sprintf(mean+" ["+bound+", "+bound+"]", times*f.Mean, times**f.Low, times**f.High)
}
