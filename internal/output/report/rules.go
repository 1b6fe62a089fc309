package report

import (
	"slices"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/trained"
)

// The JSON names of what came with rules 2.
const (
	breachRate = "breach_rate"
	sharedRate = "shared_rate"
)

// underRules2 tells the gym's rules 2 from a game that numbers its own rules.
func underRules2(e *gym.Episode) bool {
	if e.Run.RulesVersion != 2 {
		return false
	}
	game, err := games.Of(e)
	return err == nil && trained.RulesOf(game) == 2
}

// rulesSuffix goes on every agent's name where a report has both rules, so that no mean is over the two.
func rulesSuffix(second bool) string {
	if second {
		return "@rules2"
	}
	return "@rules1"
}

// hasBothRules reports whether some of the results are under rules 1, and some under rules 2.
func hasBothRules(results []*result) bool { return len(distinct(results, underSecond)) == 2 }

func underSecond(res *result) bool { return res.self.second }

// noteRules says which rules the report has, unless that is rules 1 alone.
func (r *Report) noteRules(results []*result) {
	switch {
	case hasBothRules(results):
		r.Rules = []int{1, 2}
		r.warn("The episodes are under both rules 1 and rules 2, whose scores cannot be compared. " +
			"Each agent is listed once for each, and no mean is over both.")
	case slices.ContainsFunc(results, underSecond):
		r.Rules = []int{2}
	}
}

// RulesName says "rules 2" or "rules 1 and 2", and nothing for rules 1 alone.
func (r *Report) RulesName() string { return []string{"", "rules 2", "rules 1 and 2"}[len(r.Rules)] }
