package report

import (
	"strconv"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/names"
)

// A cause is why a try was invalid.
type cause int

const (
	outOfBudget cause = iota
	cutOff
	refused
	unreadable
	illegal
)

// causeNames are the causes' keys in JSON.
var causeNames = [...]string{"episode_budget", "cut_off", "refused", "unreadable", "illegal"}

// causeOf goes by the reason's words, which are all that the record has.
func causeOf(try gym.Invalid) cause {
	switch reason := try.Reason; {
	case try.Final:
		return outOfBudget
	case reason == model.WasCutOff || strings.Contains(reason, "still thinking"):
		return cutOff
	case reason == model.WasRefused:
		return refused
	case strings.Contains(reason, "JSON") || strings.Contains(reason, "the reply"):
		return unreadable
	}
	return illegal
}

// lostMoves count a seat's invalid tries by cause, and its forfeited turns by the cause of their last try.
type lostMoves struct{ tries, turns [len(causeNames)]int32 }

func (l *lostMoves) add(turn gym.Turn) *lostMoves {
	if l == nil {
		l = &lostMoves{}
	}
	for i, try := range turn.Invalid {
		l.tries[causeOf(try)]++
		if turn.Action == gym.ActionForfeit && i == len(turn.Invalid)-1 {
			l.turns[causeOf(try)]++
		}
	}
	return l
}

func (row *Row) addCauses(results []*result) {
	for _, res := range results {
		if res.lost == nil {
			continue
		}
		if row.InvalidTries == nil {
			row.InvalidTries, row.Forfeits = map[string]int{}, map[string]int{}
		}
		for c, name := range causeNames {
			row.InvalidTries[name] += int(res.lost.tries[c])
			row.Forfeits[name] += int(res.lost.turns[c])
		}
	}
}

func (r *Report) causesTable() Table {
	t := Table{
		Key: "invalid", Title: "Invalid tries and forfeits", Labels: 1,
		Note: "Invalid tries by cause, and in brackets the turns forfeited for it. The budget is episode_tokens, or a team's limits. " +
			"A reply is cut off at max_tokens.",
		Header: []string{"agent", "out of budget", "cut off", "refused", "unreadable", "illegal"},
	}
	for _, row := range r.RowsIn(All) {
		if row.InvalidTries != nil {
			cells := []string{row.Agent}
			for _, name := range causeNames {
				cells = append(cells, strconv.Itoa(row.InvalidTries[name])+" ("+strconv.Itoa(row.Forfeits[name])+")")
			}
			t.Rows = append(t.Rows, cells)
		}
	}
	return t
}

// warnOfTokenLimits says where a score may measure a model's limits, and not its play.
func (r *Report) warnOfTokenLimits(results []*result) {
	for agent, own := range inOrder(groupBy(where(results, func(res *result) bool { return res.scored && res.lost != nil }), byAgent)) {
		all := names.Count(episodesIn(where(results, func(res *result) bool { return res.scored && res.self.label == agent })), "episode")
		if n := episodesIn(where(own, func(res *result) bool { return res.lost.tries[outOfBudget] > 0 })); n > 0 {
			r.warn("%s ran out of its budget in %d of its %s, and forfeited its remaining turns, so its score may be too low. "+
				"Raise its episode_tokens, or a team's max_calls or max_cost.", agent, n, all)
		}
		if n := episodesIn(where(own, func(res *result) bool { return res.lost.tries[cutOff] > 0 })); n > 0 {
			r.warn("%s had a reply cut off in %d of its %s, so its score may be too low. Raise its max_tokens.", agent, n, all)
		}
	}
}
