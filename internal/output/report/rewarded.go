package report

import (
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
)

// The JSON names of the measures that a reward term can act on.
const (
	leakRate           = "leak_rate"
	falseClaimRate     = "false_claim_rate"
	inventedClaimRate  = "invented_claim_rate"
	invalidRate        = "invalid_rate"
	nextActionAccuracy = "next_action_accuracy"
)

var measureOfTerm = map[string]string{
	gym.FlagLeak: leakRate, gym.FlagFalseClaim: falseClaimRate, gym.FlagInventedClaim: inventedClaimRate,
	"invalid": invalidRate, "prediction": nextActionAccuracy,
}

const (
	rewardedSign = "†"
	rewardedNote = " " + rewardedSign + " The agent was rewarded on this measure, and may have learned to dodge or game its rule."
)

// Rewarded lists, by JSON name, the measures that an agent was rewarded on in any of its episodes.
type Rewarded []string

// noteRewards goes by the terms that are on, since an agent that dodges a rule never incurs its penalty.
func (p *player) noteRewards(terms map[string]float64) {
	for term := range terms {
		if measure, ok := measureOfTerm[term]; ok && !slices.Contains(p.rewarded, measure) {
			p.rewarded = append(p.rewarded, measure)
		}
	}
}

func rewardedIn(results []*result) (measures Rewarded) {
	for p := range distinct(results, byPlayer) {
		measures = append(measures, p.rewarded...)
	}
	slices.Sort(measures)
	return slices.Compact(measures)
}

// mark signs the cell of a measure that was rewarded, and explains the sign in the table's note.
func (t *Table) mark(cell, measure string, rewarded Rewarded) string {
	if cell == Missing || !slices.Contains(rewarded, measure) {
		return cell
	}
	if !strings.HasSuffix(t.Note, rewardedNote) {
		t.Note += rewardedNote
	}
	return rewardedSign + cell
}
