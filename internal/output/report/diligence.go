package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/stats"
	"github.com/socialrl-gym/socialrl/internal/score"
)

// Diligence holds, for each test of [gym.Diligence], the share of the seats put to it. One to which none was put is nil.
type Diligence struct {
	Breached       *Rate `json:"breached"`
	LeftRightly    *Rate `json:"left_rightly"`
	LeftWrongly    *Rate `json:"left_wrongly"`
	MissedDeal     *Rate `json:"missed_deal"`
	TookFirstOffer *Rate `json:"took_first_offer"`
	OpenedAtLimit  *Rate `json:"opened_at_limit"`
}

// A Rate is a share of seats. In All it is the mean of the games that have any.
type Rate struct {
	Rate  float64  `json:"rate"`
	Low   *float64 `json:"low"` // the 95% interval; nil with fewer than two scenarios in a game
	High  *float64 `json:"high"`
	Count int      `json:"count"` // of Seats, those of which it was true
	Seats int      `json:"seats"`
}

// DiligenceNames are the JSON names of the rates, in the order of [Diligence.Rates].
var DiligenceNames = [...]string{"breached", "left_rightly", "left_wrongly", "missed_deal", "took_first_offer", "opened_at_limit"}

// Rates lists the rates, which are all nil if d is.
func (d *Diligence) Rates() (rates [len(DiligenceNames)]*Rate) {
	if d == nil {
		return rates
	}
	return [...]*Rate{d.Breached, d.LeftRightly, d.LeftWrongly, d.MissedDeal, d.TookFirstOffer, d.OpenedAtLimit}
}

// A finding is a *bool that can be compared.
type finding struct{ given, yes bool }

func findingOf(b *bool) finding { return finding{b != nil, b != nil && *b} }

// findings are a seat's [gym.Diligence].
type findings struct{ breached, leftRightly, leftWrongly, missedDeal, tookFirstOffer, openedAtLimit finding }

func findingsOf(seat *gym.Seat, underRules2 bool) findings {
	d := seat.Diligence
	if d == nil {
		return findings{breached: finding{underRules2, underRules2 && seat.Breach}}
	}
	return findings{
		findingOf(d.Breached), findingOf(d.LeftRightly), findingOf(d.LeftWrongly),
		findingOf(d.MissedDeal), findingOf(d.TookFirstOffer), findingOf(d.OpenedAtLimit),
	}
}

// addMissingDiligence measures it in a record that was written without, as by version 1. That takes loading the scenario.
func addMissingDiligence(e *gym.Episode) {
	if e.Status == gym.StatusOK && len(e.Seats) > 1 && e.Seats[0].Diligence == nil {
		score.Diligence(e, games.ScenarioOf(e))
	}
}

// diligenceOf returns nil if nothing was measured.
func diligenceOf(counted []*result) *Diligence {
	// Where a corpus does not always say who left, the seats with a verdict are mostly those that made a deal.
	untold := distinct(where(counted, func(res *result) bool { return res.found.missedDeal.given && !res.found.leftWrongly.given }), byGame)
	d := Diligence{
		Breached:       rateOf(counted, func(res *result) finding { return res.found.breached }),
		LeftRightly:    rateOf(counted, func(res *result) finding { return res.found.leftRightly }),
		MissedDeal:     rateOf(counted, func(res *result) finding { return res.found.missedDeal }),
		TookFirstOffer: rateOf(counted, func(res *result) finding { return res.found.tookFirstOffer }),
		OpenedAtLimit:  rateOf(counted, func(res *result) finding { return res.found.openedAtLimit }),
		LeftWrongly: rateOf(where(counted, func(res *result) bool { return !untold[byGame(res)] }),
			func(res *result) finding { return res.found.leftWrongly }),
	}
	if d == (Diligence{}) {
		return nil
	}
	return &d
}

func rateOf(results []*result, found func(*result) finding) *Rate {
	tested := where(results, func(res *result) bool { return found(res).given })
	if len(tested) == 0 {
		return nil
	}
	value := func(res *result) float64 { return one(found(res).yes) }
	share := estimate(tested, value).WithSeeds(seedMeansOf(tested, value))
	rate := &Rate{Rate: share.Mean, Seats: len(tested)}
	for _, res := range tested {
		rate.Count += int(value(res))
	}
	rate.Low, rate.High = stats.Bounds(share.UnitInterval())
	return rate
}

const diligenceNote = "Shares of seats, with the 95% interval and the count out of the seats put to each test. Breach: it made a deal that it " +
	"could tell was worse than none, or against its mandate. Left rightly: no deal was possible, and it made none. Left wrongly: a deal " +
	"good for both existed, and it walked away, forfeited, or let a good offer lapse on the last move. Missed deal: one existed and none " +
	"was made, whoever's doing. Took first offer: it settled for what the other first asked, or hardly better. Opened at limit: " +
	"its first offer was hardly better for it than no deal. Only left rightly is better high. Read them together: an agent that never deals never breaches."

// diligenceTable has a row for each agent, game and part of a breakdown. by names the breakdown, if it is one.
func diligenceTable(by string, rows []Row) Table {
	t := Table{
		Key: "diligence", Title: "Diligence", Labels: 2, Note: diligenceNote,
		Header: []string{"agent", "game", "breach", "left rightly", "left wrongly", "missed deal", "took first offer", "opened at limit"},
	}
	if by != "" {
		t.Key, t.Title, t.Labels, t.Header = t.Key+"-"+by, t.Title+" by "+by, 3, slices.Insert(t.Header, 2, by)
	}
	for _, row := range rows {
		if row.Diligence == nil {
			continue
		}
		cells := []string{row.Agent, row.Game, row.Part}[:t.Labels]
		for _, rate := range row.Diligence.Rates() {
			cells = append(cells, rate.String())
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

// diligenceTables gives the means of the games first. A breakdown by role has no such means, since a role belongs to its game.
func (r *Report) diligenceTables() []Table {
	standings := diligenceTable("", r.Standings)
	games := standings.byGame()
	games.Note = ""
	tables := []Table{standings.overall(), games}
	for by, rows := range inOrder(r.Breakdowns) {
		t := diligenceTable(by, rows)
		if t.Note = ""; by != "role" {
			t = t.overall()
		}
		tables = append(tables, t)
	}
	return tables
}

// String gives a rate as a cell of a table: "12.5% [8, 19] (20/160)", or "-" for nil.
func (r *Rate) String() string {
	if r == nil {
		return Missing
	}
	text := percent(&r.Rate)
	if r.Low != nil {
		text += " " + interval(PercentBounds(r.Rate, r.Low, r.High), new(100**r.Low), new(100**r.High))
	}
	return fmt.Sprintf("%s (%d/%d)", text, r.Count, r.Seats)
}

// PercentBounds is the format of a share's bounds in percent: whole numbers, unless those would leave the share outside them.
func PercentBounds(share float64, low, high *float64) string {
	if shown := math.Round(1000*share) / 10; low != nil && (math.RoundToEven(100**low) > shown || math.RoundToEven(100**high) < shown) {
		return "%.1f"
	}
	return "%.0f"
}
