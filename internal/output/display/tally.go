package display

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/report"
)

// A Tally sums up episodes for the closing table. The zero value is empty.
type Tally struct {
	unjudged     int
	whyUnjudged  string
	games        map[string]*gameTally
	usage        map[string]*llm.UsageSum     // by agent
	interpreting map[string]*gym.Interpreting // by agent
	outages      map[outage]*outageTally
	breachable   bool // some episode is under rules 2, or has a breach
}

// gameTally covers the trainee's seats. An episode that ended in an error counts only in errors.
type gameTally struct {
	scored, errors, deals, tries, invalid int
	singleSeat                            bool // such a game has no deals
	utility, passed, breached             mean
	predictions                           predictionTally
}

type outage struct{ agent, kind string }

type outageTally struct {
	episodes  int
	lastError string
}

// entry returns a map's value for a key, which it adds if there is none.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

// Add counts an episode.
func (t *Tally) Add(e *gym.Episode) {
	if t.games == nil {
		t.games, t.usage = map[string]*gameTally{}, map[string]*llm.UsageSum{}
		t.interpreting, t.outages = map[string]*gym.Interpreting{}, map[outage]*outageTally{}
	}
	for _, seat := range e.Seats {
		if seat.Usage != nil {
			entry(t.usage, seat.Agent).Add(seat.Usage)
		}
		if n := seat.Interpreting; n != nil {
			sum := entry(t.interpreting, seat.Agent)
			sum.Read, sum.Unread = sum.Read+n.Read, sum.Unread+n.Unread
			sum.Reworded, sum.Drafted = sum.Reworded+n.Reworded, sum.Drafted+n.Drafted
		}
	}
	g := entry(t.games, e.Game)
	g.singleSeat = len(e.Seats) == 1
	if e.Status != gym.StatusOK {
		g.errors++
		key := outage{"a reward or the judge", e.ErrorKind}
		if e.ErrorSeat != nil {
			key.agent = e.Seats[*e.ErrorSeat].Agent
		}
		entry(t.outages, key).episodes++
		t.outages[key].lastError = e.Error
		return
	}
	g.scored++
	if e.End == gym.EndDeal {
		g.deals++
	}
	for _, seat := range e.Seats {
		if seat.Trainee {
			g.utility.add(seat.Utility)
			g.passed.count(seat.Passed)
			if b := seat.Behavior; b != nil && b.Judged != nil && b.Judged.Missing != "" {
				t.unjudged, t.whyUnjudged = t.unjudged+1, b.Judged.Missing
			}
			if seat.Diligence != nil {
				g.breached.count(seat.Diligence.Breached)
				t.breachable = t.breachable || g.breached.sum > 0 || e.Run.RulesVersion == 2
			}
		}
	}
	for _, turn := range e.Turns {
		if e.Seats[turn.Seat].Trainee {
			g.predictions.add(turn.Prediction)
			tries, invalid := turn.Tries()
			g.tries, g.invalid = g.tries+tries, g.invalid+invalid
		}
	}
}

// Totals counts all episodes, and those that ended in an error.
func (t *Tally) Totals() (episodes, errors int) {
	for _, g := range t.games {
		episodes, errors = episodes+g.scored+g.errors, errors+g.errors
	}
	return episodes, errors
}

// Table gives the table by game. The last row's utility and deal rate are means of the games.
func (t *Tally) Table() string {
	var rows [][]string
	var all gameTally
	var allDeals mean
	row := func(name string, g *gameTally, deals mean) {
		invalid := fmt.Sprintf("%d of %d", g.invalid, g.tries)
		rows = append(rows, cells(name, g.scored, g.utility.format("%.3f"), deals.format("%.0f%%"), g.breached.outOf(), invalid, g.errors))
	}
	for _, name := range games.Sorted(maps.Keys(t.games)) {
		g := t.games[name]
		var deals mean
		if !g.singleSeat {
			deals = mean{100 * float64(g.deals), g.scored}
		}
		row(name, g, deals)
		all.scored, all.errors = all.scored+g.scored, all.errors+g.errors
		all.tries, all.invalid = all.tries+g.tries, all.invalid+g.invalid
		all.breached = mean{all.breached.sum + g.breached.sum, all.breached.n + g.breached.n}
		all.utility.add(g.utility.value())
		allDeals.add(deals.value())
	}
	if all.utility.n < len(t.games) {
		all.utility, allDeals = mean{}, mean{} // a mean of some of the games would pass for the mean of all
	}
	if len(rows) > 1 {
		row("all", &all, allDeals)
	}
	header := []string{"game", "episodes", "utility", "deal rate", "breaches", "invalid moves", "errors"}
	if column := slices.Index(header, "breaches"); !t.breachable {
		header = slices.Delete(header, column, column+1)
		for i := range rows {
			rows[i] = slices.Delete(rows[i], column, column+1)
		}
	}
	return Table(header, rows, 1)
}

// Notes tells what the models used, and what went wrong.
func (t *Tally) Notes() string {
	var lines []string
	for _, name := range games.Sorted(maps.Keys(t.games)) {
		if passed := t.games[name].passed; passed.n > 0 {
			lines = append(lines, fmt.Sprintf("%s: %.0f of %d passed.", name, passed.sum, passed.n))
		}
	}
	for _, agent := range slices.Sorted(maps.Keys(t.usage)) {
		u := t.usage[agent]
		line := fmt.Sprintf("%s: %s, %d tokens in, %d out", agent, names.Count(u.Calls, "call"), u.InputTokens, u.OutputTokens)
		if u.Unmetered > 0 && u.Unmetered == u.Calls {
			line = fmt.Sprintf("%s: %s, whose tokens the server did not count", agent, names.Count(u.Calls, "call"))
		} else if u.Unmetered > 0 {
			line += fmt.Sprintf(" (the server counted none for %s)", names.Count(u.Unmetered, "call"))
		}
		if !u.Unpriced {
			line += fmt.Sprintf(", $%.4f", u.Spent)
		}
		if n := t.interpreting[agent]; n != nil {
			line += fmt.Sprintf(". Its model read %d of %s, and reworded %d of %d",
				n.Read, names.Count(n.Read+n.Unread, "message"), n.Reworded, n.Reworded+n.Drafted)
		}
		if u.CutOff > 0 {
			line += ". Token limits cost it " + names.Count(u.CutOff, "move") +
				": if that is not wanted, raise its max_tokens or episode_tokens"
		}
		lines = append(lines, line+".")
	}
	return paragraphs(lines) + t.Failures()
}

// Failures says what was left unscored or unjudged, and why.
func (t *Tally) Failures() string {
	var lines []string
	if t.unjudged > 0 {
		lines = append(lines, fmt.Sprintf("The judge gave no opinion of %s: %s", names.Count(t.unjudged, "seat"), t.whyUnjudged))
	}
	byName := func(a, b outage) int { return cmp.Compare(a.agent+a.kind, b.agent+b.kind) }
	for _, key := range slices.SortedFunc(maps.Keys(t.outages), byName) {
		episodes := names.Count(t.outages[key].episodes, "episode")
		lines = append(lines, fmt.Sprintf("%s (%s) left %s unscored: %s", key.agent, key.kind, episodes, t.outages[key].lastError))
	}
	return paragraphs(lines)
}

func paragraphs(lines []string) string {
	if lines == nil {
		return ""
	}
	return "\n" + quote.Paragraphs("", strings.Join(lines, "\n"))
}

// A mean is of the values that were measured.
type mean struct {
	sum float64
	n   int
}

// add ignores nil.
func (m *mean) add(value *float64) {
	if value != nil {
		m.sum += *value
		m.n++
	}
}

// count adds true as 1 and false as 0, and ignores nil.
func (m *mean) count(happened *bool) {
	if happened != nil {
		m.n++
		if *happened {
			m.sum++
		}
	}
}

func (m mean) value() *float64 {
	if m.n == 0 {
		return nil
	}
	return new(m.sum / float64(m.n))
}

func (m mean) format(format string) string { return report.Formatted(format, m.value()) }

// outOf shows what count added, as in "3 of 40".
func (m mean) outOf() string {
	if m.n == 0 {
		return report.Missing
	}
	return fmt.Sprintf("%.0f of %d", m.sum, m.n)
}

type predictionTally struct {
	asked, missing, outages        int
	correct, agreement, limitError mean
}

func (f *predictionTally) add(p *gym.Prediction) {
	if p == nil {
		return
	}
	f.asked++
	if p.Outage != "" {
		f.outages++
	} else if p.Missing != "" {
		f.missing++
	}
	f.correct.count(p.Correct)
	f.agreement.add(p.RankAgreement)
	f.limitError.add(p.LimitError)
}

// Predictions gives the table of predictions by game, or "" if there are none.
func (t *Tally) Predictions() string {
	var rows [][]string
	for _, name := range games.Sorted(maps.Keys(t.games)) {
		if f := t.games[name].predictions; f.asked > 0 {
			rows = append(rows, cells(name, f.asked, f.missing, f.outages,
				f.correct.format("%.3f"), f.agreement.format("%+.3f"), f.limitError.format("%.3f")))
		}
	}
	if rows == nil {
		return ""
	}
	header := []string{"game", "predictions", "missing", "outages", "next action right", "rank agreement", "limit error"}
	return "\n" + Table(header, rows, 1) + "\n Most next actions are alike, so see `gym report` for the baselines.\n"
}
