package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/record"
)

func (r *Report) warn(format string, values ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, values...))
}

// labels lists the results' distinct keys.
func labels(results []*result, key func(*result) string) string {
	return strings.Join(sortedKeys(distinct(results, key)), ", ")
}

// warnOfOutages says whose calls failed, the worst first.
func (r *Report) warnOfOutages(results []*result) {
	failed := groupBy(where(results, unscored), func(res *result) string {
		if res.failed == nil {
			return ""
		}
		return res.failed.label
	})
	worstFirst := func(a, b string) int { return cmp.Or(len(failed[b])-len(failed[a]), cmp.Compare(a, b)) }
	for _, agent := range slices.SortedFunc(maps.Keys(failed), worstFirst) {
		errors := episodesIn(failed[agent])
		if agent == "" {
			r.warn("%s ended in an error, and no score counts them.", names.Count(errors, "episode"))
			continue
		}
		seated := episodesIn(where(results, func(res *result) bool {
			return res.self.label == agent || res.opponent != nil && res.opponent.label == agent
		}))
		kinds := labels(failed[agent], func(res *result) string { return res.errorKind })
		what := "Calls to " + agent + " failed"
		if kinds == record.KindAbandoned {
			what = "The caller of " + agent + " left"
		}
		r.warn("%s: %d of its %s (%.0f%%) ended in an error (%s). No score counts them.",
			what, errors, names.Count(seated, "episode"), 100*float64(errors)/float64(seated), kinds)
	}
}

// warnOfUnlikeness says where the figures are not like for like.
func (r *Report) warnOfUnlikeness(results []*result) {
	for game, played := range inOrder(groupBy(results, func(res *result) string { return res.rules.game })) {
		if len(distinct(played, byGame)) > len(distinct(played, underSecond)) { // the two rules have their own warning
			r.warn("%s was played under different rules, briefs or judges, which are kept apart: %s.", game, labels(played, byGame))
		}
	}
	for what, some := range inOrder(groupBy(results, func(res *result) string { return res.given })) {
		if what != "" {
			r.warn("%d of the episodes are %s, so their scores are not their agents' own.", episodesIn(some), what)
		}
	}
	r.warnOfVariants(results)
	r.warnOfScaffolds(results)
	r.warnOfReplacedBriefs(results)
	r.warnOfFields(results)

	// What each agent was judged on. Within a tournament that is the same for all.
	conditions := map[string][]string{}
	for agent, own := range inOrder(groupBy(where(results, counts), byAgent)) {
		condition := labels(own, byGame) + "; " + labels(own, func(res *result) string { return res.run.description })
		conditions[condition] = append(conditions[condition], agent)
	}
	if len(conditions) > len(distinct(where(results, counts), underSecond)) {
		var lines []string
		for _, condition := range sortedKeys(conditions) {
			lines = append(lines, fmt.Sprintf("%s (%s)", strings.Join(conditions[condition], ", "), condition))
		}
		r.warn("The agents did not all play the same games against the same opponents, so compare their means with care: %s.",
			strings.Join(lines, " | "))
	}
	generated := where(results, isPlayed)
	if splits := labels(generated, func(res *result) string { return string(res.run.Split) }); strings.Contains(splits, ",") {
		r.warn("The episodes come from more than one split, and are averaged together: %s.", splits)
	}
	counting := distinct(where(results, counts), byGame)
	for _, game := range sortedKeys(distinct(results, byGame)) {
		if !counting[game] {
			r.warn("No episode of %s counts, so the means over all games leave it out.", game)
		}
	}
}

// warnOfVariants says where one name stands for agents of different settings.
func (r *Report) warnOfVariants(results []*result) {
	variants := map[string]map[string]string{} // by name, the label of each set of settings
	for t := range distinct(results, func(res *result) *traits { return res.traits }) {
		for _, p := range []*player{t.self, t.opponent} {
			if p != nil {
				name := strings.TrimPrefix(p.entrant+"/"+p.agent, "/") + p.suffix
				if variants[name] == nil {
					variants[name] = map[string]string{}
				}
				variants[name][p.settings] = p.label
			}
		}
	}
	for _, name := range sortedKeys(variants) {
		labels := slices.Compact(slices.Sorted(maps.Values(variants[name])))
		if len(labels) > 1 {
			r.warn("%s played under different settings, which are kept apart: %s.", name, strings.Join(labels, ", "))
		} else if len(variants[name]) > 1 {
			r.warn("%s played under different settings, each of which counts as a seed.", name)
		}
	}
}

// warnOfScaffolds says where only some agents played with a scaffold.
func (r *Report) warnOfScaffolds(results []*result) {
	scaffolded := groupBy(results, func(res *result) bool { return res.self.scaffold })
	if len(scaffolded) == 2 {
		r.warn("The agents differ in --tom scaffold, which changes how a model plays: on for %s; off for %s.",
			labels(scaffolded[true], byAgent), labels(scaffolded[false], byAgent))
	}
}

// warnOfReplacedBriefs says where an opponent was not the one that its name suggests.
func (r *Report) warnOfReplacedBriefs(results []*result) {
	if met := where(results, func(res *result) bool { return res.opponent != nil && res.opponent.rebriefed }); len(met) > 0 {
		r.warn("--brief replaced these opponents' own briefs, so they did not play as configured: %s. "+
			"To brief only the agent under test, use --agent-brief.", labels(met, byOpponent))
	}
}

// warnOfFields says where the files overlap, or join round-robins of different entrants.
func (r *Report) warnOfFields(results []*result) {
	if len(distinct(results, byRun)) > 1 && playedInSeveralRuns(where(results, paired)) {
		r.warn("Some games were played by one agent in more than one run, and count once for each. " +
			"That adds to their weight, though it narrows no interval.")
	}
	league := groupBy(where(results, inRoundRobin), byAgent)
	for _, own := range league {
		if len(distinct(own, byOpponent)) < len(league)-1 {
			r.warn("Not every two entrants of the round-robins met, so their means are against different fields. Only those with " +
				"the same field are compared, and there are ratings only if games link them all.")
			return
		}
	}
}

// playedInSeveralRuns reports whether an agent had the same seat of the same game in two runs.
func playedInSeveralRuns(results []*result) bool {
	type seat struct {
		self  *player
		rules *rules
		role  string
	}
	for _, game := range groupByHash(results, func(res *result) uint64 { return res.pair }) {
		runs := map[seat]*run{}
		for _, res := range game {
			at := seat{res.self, res.rules, res.role}
			if earlier := runs[at]; earlier != nil && earlier != res.run {
				return true
			}
			runs[at] = res.run
		}
	}
	return false
}

func (r *run) describe() string {
	if r.imported {
		return "imported"
	}
	text := "against " + cmp.Or(strings.Join(r.Opponents, "+"), "each other")
	if r.Role != "" {
		text += " as " + r.Role
	}
	if r.MaxTurns != 0 {
		text += fmt.Sprintf(" in %d moves", r.MaxTurns)
	}
	if r.Scenarios != "" {
		text += fmt.Sprintf(" on scenario file %.6s", r.Scenarios)
	}
	return text
}

// listSettings lists how each model under test was run, and warns of every difference between them.
func (r *Report) listSettings(players []*player, results []*result) {
	tested := distinct(results, byPlayer)
	var samplers []Setting
	for _, p := range players {
		if !p.isModel || !tested[p] {
			continue
		}
		name := p.label
		if p.entrant != "" {
			name += "/" + p.agent
		}
		slices.Sort(p.snapshots)
		r.Settings = append(r.Settings, Setting{name, json.RawMessage(p.settings), append([]string{}, p.snapshots...)})
		if len(p.snapshots) > 1 {
			r.warn("%s was served by more than one model: %s.", name, strings.Join(p.snapshots, ", "))
		}
		if gjson.Get(p.settings, "provider").Str == conductor.Provider { // which samples nothing itself
			continue
		}
		samplers = append(samplers, r.Settings[len(r.Settings)-1])
	}
	if differences := samplingDifferences(samplers); differences != nil {
		r.warn("The models differ in their sampling or schema settings: %s.", strings.Join(differences, ", "))
	}
}

// samplingDifferences describes each setting on which some models differ.
func samplingDifferences(models []Setting) (differences []string) {
	keys, settings := map[string]bool{}, make([]map[string]gjson.Result, len(models))
	for i, m := range models {
		settings[i] = samplingSettings(m.Settings)
		for key := range settings[i] {
			keys[key] = true
		}
	}
	for _, key := range sortedKeys(keys) {
		holders := map[string][]string{}
		for i, m := range models {
			value := cmp.Or(settings[i][key].Raw, "unset")
			holders[value] = append(holders[value], m.Agent)
		}
		if len(holders) > 1 {
			var values []string
			for value, agents := range inOrder(holders) {
				values = append(values, quote.Clip(strings.Trim(value, `"`), 80)+" for "+strings.Join(agents, ", "))
			}
			differences = append(differences, key+" ("+strings.Join(values, "; ")+")")
		}
	}
	return differences
}

// samplingSettings leaves out which model it is, and gives the cap one name and each key of extra its own.
func samplingSettings(recorded []byte) map[string]gjson.Result {
	settings := gjson.ParseBytes(recorded).Map()
	for key, value := range settings["extra"].Map() {
		settings["extra."+key] = value
	}
	if limit, ok := settings["max_completion_tokens"]; ok {
		settings["max_tokens"] = limit
	}
	for _, key := range []string{"provider", "model", "send_seed", "token_ids", "extra", "max_completion_tokens"} {
		delete(settings, key)
	}
	return settings
}
