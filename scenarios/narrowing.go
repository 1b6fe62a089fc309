package scenarios

import (
	"cmp"
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/custom"
)

// scenarioOfAFile reads a written scenario of a game from a file. The secrets narrow a copy of the game's definition, which
// is then checked as any other, and the scenario takes the middle of every range that is left.
func scenarioOfAFile(p place, path string, secrets any, rules int) (gym.Game, gym.Scenario) {
	d, err := definitionIn(path)
	p.at("game").check(err)
	narrowed, err := definitionIn(path)
	p.at("game").check(err)
	for seat, table := range secretsBySeat(p.at("secrets"), secrets, d) {
		narrowRole(p.at("secrets"), table, narrowed, seat)
	}
	if fault := narrowed.Check(); fault != nil {
		p.at("secrets").refuseIf(true, "%s: %w", subjectOf(fault, narrowed), fault)
	}
	game := games.Under(d.Game(), rules)
	scenario, err := game.Load(narrowed.Middle())
	p.check(err)
	return game, scenario
}

func secretsBySeat(p place, secrets any, d *custom.Definition) []map[string]any {
	tables, _ := secrets.([]map[string]any)
	list, _ := secrets.([]any)
	for _, element := range list {
		table, _ := element.(map[string]any)
		tables = append(tables, table)
	}
	p.refuseIf(len(tables) != len(d.Roles) || slices.ContainsFunc(tables, func(table map[string]any) bool { return table == nil }),
		"must be a list of two tables, the %s's and then the %s's, as in [{ no_deal = 0.5 }, {}]", d.Roles[0].Name, d.Roles[1].Name)
	return tables
}

// subjectOf says what a fault is in, since its place in the game's file is not where it was written.
func subjectOf(fault *custom.Fault, d *custom.Definition) string {
	switch fault.Table {
	case "role":
		return "the " + d.Roles[fault.Index].Name
	case "mandate":
		return "the " + d.Mandates[fault.Index].Role + "'s " + d.Mandates[fault.Index].Issue
	}
	return d.Issues[fault.Index].Name
}

func narrowRole(p place, table map[string]any, d *custom.Definition, seat int) {
	keys := []string{"no_deal"}
	for _, is := range d.Issues {
		keys = append(keys, is.Name)
	}
	seen := map[string]bool{}
	for _, given := range slices.Sorted(maps.Keys(table)) {
		key, err := names.Match("key", tidyName(given), keys)
		p.at(given).check(err)
		p.at(given).refuseIf(seen[key], "gives %s a second time", key)
		seen[key] = true
		interest, isTable := table[given].(map[string]any)
		switch issue := slices.Index(keys[1:], key); {
		case isTable && issue >= 0:
			narrowIssue(p.at(given), interest, d, seat, &d.Issues[issue])
		case key == "no_deal":
			d.Roles[seat].NoDeal = *numberOf(p.at(given), table[given])
		default:
			p.at(given).refuseIf(true, "must be a table, as in %s = { weight = 30 }", key)
		}
	}
}

func narrowIssue(p place, table map[string]any, d *custom.Definition, seat int, is *custom.Issue) {
	var keys struct {
		Weight  any      `json:"weight"`
		Values  any      `json:"values"`
		AtLeast any      `json:"at_least"`
		AtMost  any      `json:"at_most"`
		Never   []string `json:"never"`
	}
	p.fill(&keys, table)
	in := &is.Interests[seat]
	in.Weight = *cmp.Or(numberOf(p.at("weight"), keys.Weight), &in.Weight)
	if keys.Values != nil {
		values, isList := keys.Values.([]any)
		p.at("values").refuseIf(!isList, "must be a list, with a number for each option")
		in.Values = []custom.Range{}
		for _, value := range values {
			in.Values = append(in.Values, *numberOf(p.at("values"), value))
		}
	}
	if keys.AtLeast == nil && keys.AtMost == nil && keys.Never == nil {
		return
	}
	role := d.Roles[seat].Name
	at := slices.IndexFunc(d.Mandates, func(m custom.Mandate) bool { return m.Role == role && m.Issue == is.Name })
	if at < 0 {
		at, d.Mandates = len(d.Mandates), append(d.Mandates, custom.Mandate{Role: role, Issue: is.Name})
	}
	m := &d.Mandates[at]
	m.AtLeast = cmp.Or(numberOf(p.at("at_least"), keys.AtLeast), m.AtLeast)
	m.AtMost = cmp.Or(numberOf(p.at("at_most"), keys.AtMost), m.AtMost)
	if keys.Never != nil {
		respellOptions(keys.Never, is.Options)
		m.Never = keys.Never
	}
}

// numberOf returns the range of one number, or nil if none is given.
func numberOf(p place, value any) *custom.Range {
	switch value.(type) {
	case nil:
		return nil
	case int64, float64:
	default:
		p.refuseIf(true, "must be one number, since a written scenario draws nothing")
	}
	return new(rangeOf(p, value))
}
