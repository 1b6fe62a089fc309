package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/internal/base/names"
)

// Build reports on episode files. The same episodes give the same report in any order and any files.
func Build(paths []string, o Options) (*Report, error) {
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	var by []string
	for _, name := range o.By {
		part, err := names.Match("breakdown", strings.TrimSpace(name), append([]string{"game"}, sortedKeys(parts)...))
		if err != nil {
			return nil, fmt.Errorf("--by: %w", err)
		}
		if part != "game" { // which the standings always are
			by = append(by, part)
		}
	}
	o.By = by
	files, err := read(paths, o)
	if err != nil {
		return nil, err
	}
	wanted, err := files.keepAgents(o.Agents)
	if err != nil {
		return nil, fmt.Errorf("--agents: %w", err)
	}
	r := build(files, by)
	if o.Published {
		r.Published = published()
		if r.Rules != nil {
			r.warn("The published figures are for games like those of rules 1, and say nothing of rules 2.")
		}
	}
	if o.Detail {
		r.Detail = r.detailOf(groupBy(files.results, byAgent))
		r.Detail.Files = paths
		r.Detail.addSample(files.sampler.draw(wanted))
	}
	return r, nil
}

// keepAgents drops the other agents' results, and in a round-robin the games against them. Of observers' predictions
// it keeps those made from the wanted agents' seats.
func (r *reading) keepAgents(agents []string) (wanted func(*player) bool, err error) {
	present := sortedKeys(distinct(r.results, byAgent))
	var chosen []string
	for _, agent := range agents {
		label, err := names.Match("agent", strings.TrimSpace(agent), present)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, label)
	}
	wanted = func(p *player) bool { return chosen == nil || slices.Contains(chosen, p.label) }
	r.results = where(r.results, func(res *result) bool {
		return wanted(res.self) && (!inRoundRobin(res) || len(chosen) == 1 || wanted(res.opponent))
	})
	r.observed = where(r.observed, func(res *result) bool { return wanted(res.self) })
	return wanted, nil
}

func build(files *reading, by []string) *Report {
	all := files.results
	r := &Report{
		Episodes: episodesIn(all), Errors: episodesIn(where(all, unscored)),
		Games: games.Sorted(maps.Keys(distinct(all, byGame))), Warnings: []string{}, Settings: []Setting{},
	}
	r.warnOfOutages(all)
	r.warnOfTokenLimits(all)
	r.Warnings = append(r.Warnings, keepCommonGames(all)...)
	if files.clashes > 0 {
		r.warn("%s had the id of an earlier one and other content. All are counted.", names.Count(files.clashes, "episode"))
	}
	r.noteRules(all)
	r.warnOfUnlikeness(all)
	r.listSettings(files.sortedPlayers(), all)

	results, rows := groupBy(all, byAgent), map[string][]Row{}
	for agent, own := range results {
		rows[agent] = rowsOf(agent, "", own)
	}
	r.Agents = rank(rows)
	slices.SortStableFunc(r.Agents, func(a, b string) int { // an order across the two rules would mean nothing
		return cmp.Compare(one(underSecond(results[a][0])), one(underSecond(results[b][0])))
	})
	for _, agent := range r.Agents {
		r.Standings = append(r.Standings, rows[agent]...)
	}
	r.setBesideRecordings(all)
	for _, part := range by {
		if r.Breakdowns == nil {
			r.Breakdowns = map[string][]Row{}
		}
		r.Breakdowns[part] = breakDown(part, r.Agents, results)
	}
	if len(r.Agents) > maxCompared {
		r.warn("Only the first %d agents are compared two by two: choose others with --agents.", maxCompared)
	}
	r.Comparisons = compare(r.Agents, results)
	if files.pairsOpponents {
		r.compareOpponents(results)
	}
	r.Ranking = r.ranking()
	r.Ratings, r.HeadToHead = matchups(r.Agents, all, results)
	r.TheoryOfMind, r.Behavior = theoryOfMind(r.Agents, results, files.observed), behaviorOf(r.Agents, results)
	r.Rubrics = rubricsOf(r.Agents, results)
	return r
}

// row returns a row of the standings, which is empty if the agent has none for the game.
func (r *Report) row(agent, game string) Row {
	if i := slices.IndexFunc(r.Standings, func(row Row) bool { return row.Agent == agent && row.Game == game }); i >= 0 {
		return r.Standings[i]
	}
	return Row{Agent: agent, Game: game}
}
