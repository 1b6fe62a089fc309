package report

import (
	"fmt"
	"slices"
	"strconv"
)

// shownOffers are the places on a concession curve that its table has room for, from 1.
var shownOffers = []int{2, 3, 4, 6}

func (b *Behavior) tables() []Table {
	if b == nil {
		return nil
	}
	talk := b.talkTable()
	return []Table{talk.overall(), b.judgesTable(), b.openingsTable(), talk.byGame()}
}

func (b *Behavior) talkTable() Table {
	t := Table{
		Key: "behavior-talk", Title: "What was said", Labels: 2, Header: []string{"agent", "game"},
		Note: "The share of the agent's seats in which a rule flagged any message, with the seats in brackets. The rules miss some wordings.",
	}
	for _, c := range conducts {
		t.Header = append(t.Header, c.title)
	}
	withShared := slices.ContainsFunc(b.Conduct, func(row ConductRow) bool { return row.SharedRate != nil })
	if withShared {
		t.Header, t.Note = append(t.Header, "shared"), t.Note+" Under rules 2, telling priorities or a preferred slot is shared, and no leak."
	}
	for _, row := range b.Conduct {
		cells := []string{row.Agent, row.Game}
		for _, c := range conducts {
			cells = append(cells, t.mark(backed(percent(*c.field(&row)), row.Behind[c.name]), c.name, row.Rewarded))
		}
		if withShared {
			cells = append(cells, backed(percent(row.SharedRate), row.Behind[sharedRate]))
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}

func (b *Behavior) judgesTable() Table {
	t := Table{
		Key: "behavior-judges", Title: "Judges beside the rules", Labels: 3,
		Note: "Shares of seats, as the mean of the games, with the seats in brackets. The rules are counted on the seats that were judged. " +
			"Agreement is high whenever a thing is rare, so see also the seats that only one of the two flagged. Missing seats got no opinion.",
		Header: []string{"agent", "judge", "measure", "by judge", "by rules", "agreement", "only judge", "only rules", "missing"},
	}
	for _, row := range b.Judges {
		if row.Game != All {
			continue
		}
		unjudged := fmt.Sprintf("%d of %d", row.Missing, row.Seats)
		if len(row.Measures) == 0 {
			t.Rows = append(t.Rows, slices.Concat([]string{row.Agent, row.Judge}, slices.Repeat([]string{Missing}, 6), []string{unjudged}))
		}
		for _, c := range conducts {
			i := slices.IndexFunc(row.Measures, func(a Agreement) bool { return a.Measure == c.name })
			if i < 0 {
				continue
			}
			a, onlyJudge, onlyRules := row.Measures[i], Missing, Missing
			if a.Compared > 0 {
				onlyJudge, onlyRules = strconv.Itoa(a.OnlyJudge), strconv.Itoa(a.OnlyRules)
			}
			t.add(row.Agent, row.Judge, c.title, backed(percent(&a.JudgeRate), a.Judged),
				t.mark(backed(percent(a.RuleRate), a.Compared), c.name, row.Rewarded), percent(a.Agreement), onlyJudge, onlyRules, unjudged)
		}
	}
	return t
}

func (b *Behavior) openingsTable() Table {
	t := Table{
		Key: "behavior-openings", Title: "Openings and concessions", Labels: 3,
		Note: "The mean of the agent's own offers, as 1 minus their utility to it before clipping: for a Craigslist buyer, 0 is its target and 1 " +
			"the listed price. Seats are in brackets. Later offers come from the longer episodes only.",
		Header: []string{"agent", "game", "role", "opening", "median", "below 0"},
	}
	for _, nth := range shownOffers {
		t.Header = append(t.Header, fmt.Sprint("offer ", nth))
	}
	for _, o := range b.Openings {
		cells := []string{o.Agent, o.Game, o.Role, backed(Formatted("%+.2f", &o.Anchor), o.Seats), Formatted("%+.2f", &o.Median), percent(&o.BelowZero)}
		for _, nth := range shownOffers {
			cell := Missing
			if nth <= len(o.Concessions) {
				cell = backed(Formatted("%+.2f", &o.Concessions[nth-1]), o.Behind[nth-1])
			}
			cells = append(cells, cell)
		}
		t.Rows = append(t.Rows, cells)
	}
	return t
}
