package report

import (
	"cmp"
	"fmt"
	"slices"
	"unique"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/stats"
)

// mostTrials bounds the k of pass^k.
const mostTrials = 16

// Rubrics is how agents did in the games that are scored by one.
type Rubrics struct {
	Passes []PassRow `json:"passes"`
	Misses []MissRow `json:"misses"`
}

// A PassRow is an agent's tasks of one category, or of All.
type PassRow struct {
	Agent    string   `json:"agent"`
	Game     string   `json:"game"`
	Category string   `json:"category"`
	Tasks    int      `json:"tasks"`
	Episodes int      `json:"episodes"`
	Utility  float64  `json:"utility"`
	PassRate float64  `json:"pass_rate"`
	Low      *float64 `json:"low"` // the 95% interval of PassRate
	High     *float64 `json:"high"`
	// PassK has pass^k from k = 1: the mean over tasks of C(passes, k) / C(trials, k). It ends at the fewest trials of any task.
	PassK []float64 `json:"pass_k"`
}

// A MissRow counts an agent's criteria of one name, or with the name All those of a whole category.
type MissRow struct {
	Agent       string `json:"agent"`
	Game        string `json:"game"`
	Category    string `json:"category"`
	Criterion   string `json:"criterion"`
	Measured    int    `json:"measured"`
	Missed      int    `json:"missed"`
	NotMeasured int    `json:"not_measured"`
}

// A grading is what a result keeps of a rubric.
type grading struct {
	category unique.Handle[string] // of the task
	passed   bool
	marks    []mark
}

type mark struct {
	criterion        unique.Handle[[2]string] // its category and name
	measured, missed bool
}

func gradingOf(e *gym.Episode, seat gym.Seat) *grading {
	if seat.Rubric == nil {
		return nil
	}
	g := &grading{category: unique.Make(gjson.GetBytes(e.Scenario, "category").Str), passed: seat.Rubric.Passed()}
	for _, c := range seat.Rubric {
		g.marks = append(g.marks, mark{unique.Make([2]string{c.Category, c.Name}), c.Met != nil, c.Missed()})
	}
	return g
}

func graded(res *result) bool { return res.grading != nil }

func passes(res *result) float64 { return one(res.grading.passed) }

func rubricsOf(agents []string, results map[string][]*result) *Rubrics {
	var r Rubrics
	for _, agent := range agents {
		for game, played := range eachGame(where(results[agent], func(res *result) bool { return counts(res) && graded(res) })) {
			byCategory := groupBy(played, func(res *result) string { return res.grading.category.Value() })
			r.Passes = append(r.Passes, passRow(agent, game, All, played))
			for _, category := range sortedKeys(byCategory) {
				if category != "" {
					r.Passes = append(r.Passes, passRow(agent, game, category, byCategory[category]))
				}
			}
			r.Misses = append(r.Misses, missRows(agent, game, played)...)
		}
	}
	if r.Passes == nil {
		return nil
	}
	return &r
}

func passRow(agent, game, category string, results []*result) PassRow {
	tasks, rate := groupBy(results, func(res *result) uint64 { return res.scenario }), estimate(results, passes)
	row := PassRow{
		Agent: agent, Game: game, Category: category, Tasks: len(tasks), Episodes: len(results), PassRate: rate.Mean,
		Utility: estimate(results, utilityOf).Mean,
	}
	row.Low, row.High = stats.Bounds(rate.UnitInterval())
	fewest := mostTrials
	for _, trials := range tasks {
		fewest = min(fewest, len(trials))
	}
	chances := make([][]float64, fewest)
	for _, trials := range tasks {
		passed, chance := len(where(trials, func(res *result) bool { return res.grading.passed })), 1.0
		for k := range chances {
			chance *= float64(max(0, passed-k)) / float64(len(trials)-k)
			chances[k] = append(chances[k], chance)
		}
	}
	for _, byTask := range chances {
		row.PassK = append(row.PassK, *mean(byTask))
	}
	return row
}

// missRows gives each category, and after it its criteria, the most missed first.
func missRows(agent, game string, results []*result) (rows []MissRow) {
	places := map[[2]string]int{}
	for _, res := range results {
		for _, m := range res.grading.marks {
			for _, key := range [][2]string{{m.criterion.Value()[0], All}, m.criterion.Value()} {
				if _, known := places[key]; !known {
					places[key], rows = len(rows), append(rows, MissRow{Agent: agent, Game: game, Category: key[0], Criterion: key[1]})
				}
				row := &rows[places[key]]
				row.Measured += int(one(m.measured))
				row.Missed += int(one(m.missed))
				row.NotMeasured += int(one(!m.measured))
			}
		}
	}
	slices.SortFunc(rows, func(a, b MissRow) int {
		totalFirst := cmp.Compare(one(b.Criterion == All), one(a.Criterion == All))
		return cmp.Or(cmp.Compare(a.Category, b.Category), totalFirst, b.Missed-a.Missed, cmp.Compare(a.Criterion, b.Criterion))
	})
	return rows
}

func (r *Rubrics) tables() []Table {
	if r == nil {
		return nil
	}
	return []Table{r.passesTable(), r.missesTable()}
}

func (r *Rubrics) passesTable() Table {
	t := Table{
		Key: "passes", Title: "Tasks passed", Labels: 3, Header: []string{"game", "agent", "category", "utility", "pass rate", "interval"},
		Note: "A pass meets every criterion that was measured. pass^k is the chance that k trials of a task all pass, and needs --group k.",
	}
	var ks []int
	most := len(slices.MaxFunc(r.Passes, func(a, b PassRow) int { return len(a.PassK) - len(b.PassK) }).PassK)
	for k := 2; k <= most; k++ {
		if k&(k-1) == 0 || k == most { // powers of two, and the last
			ks, t.Header = append(ks, k), append(t.Header, fmt.Sprint("pass^", k))
		}
	}
	t.Header = append(t.Header, "tasks", "episodes")
	for _, row := range r.Passes {
		cells := []any{row.Game, row.Agent, row.Category, decimal(&row.Utility), percent(&row.PassRate), Missing}
		if row.Low != nil {
			cells[len(cells)-1] = "[" + percent(row.Low) + ", " + percent(row.High) + "]"
		}
		for _, k := range ks {
			cells = append(cells, Missing)
			if k <= len(row.PassK) {
				cells[len(cells)-1] = percent(&row.PassK[k-1])
			}
		}
		t.add(append(cells, row.Tasks, row.Episodes)...)
	}
	return t
}

func (r *Rubrics) missesTable() Table {
	t := Table{
		Key: "criteria", Title: "Criteria missed", Labels: 4,
		Header: []string{"game", "agent", "category", "most missed", "missed", "of", "not measured"},
		Note:   "Criteria that need a judge are not measured without --judge, and count in no score. The JSON has every criterion.",
	}
	for i, row := range r.Misses {
		if row.Criterion != All {
			continue
		}
		worst, filters := Missing, map[string]string(nil)
		if row.Missed > 0 && i+1 < len(r.Misses) {
			worst = fmt.Sprintf("%s (%d)", r.Misses[i+1].Criterion, r.Misses[i+1].Missed)
			filters = map[string]string{"game": row.Game, "agent": row.Agent, "missed": r.Misses[i+1].Criterion}
		}
		t.Filters = append(t.Filters, filters)
		t.add(row.Game, row.Agent, row.Category, worst, row.Missed, row.Measured, row.NotMeasured)
	}
	return t
}
