package export

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/names"
)

// A reason is why a seat gave no row. Its key stands in the manifest, so it never changes.
type reason struct{ key, explanation string }

func (r *reason) MarshalText() ([]byte, error) { return []byte(r.key), nil }

var (
	otherGame      = &reason{"game", "in games that --games does not name"}
	unwantedRules  = &reason{"rules_not_chosen", "under other rules than --rules"}
	otherAgent     = &reason{"agent", "of agents that --agent does not name"}
	otherRole      = &reason{"role", "in roles that --role does not name"}
	otherReward    = &reason{"reward", "with a reward outside --min-reward or --max-reward"}
	otherLeak      = &reason{"leak", "that --leaked excludes"}
	leakUnmeasured = &reason{"leak_not_measured", "whose leaks were not measured, which --leaked needs"}
	errorEpisode   = &reason{"error", "in episodes that ended in an error"}
	testSplit      = &reason{"test", "on test scenarios: record with --split train, or add --include-test"}
	relabelledTest = &reason{"relabelled_test", "on test scenarios that --split relabelled: record on other scenarios, or add --include-test"}
	observedCopy   = &reason{"observer", "in copies made by `gym tom`: export the file that it read"}
	otherRules     = &reason{"rules", "played by rules that this gym does not have, so their prompts cannot be rendered"}
	mismatched     = &reason{"conversation", "whose recorded conversation does not match their turns"}
	noLegalMove    = &reason{"no_legal_move", "that made no legal move"}
	onlyGiven      = &reason{"given", "in branches where all their moves were given"}
	noTokenIDs     = &reason{"no_token_ids", "without recorded token ids and log-probs: only a model with token_ids = true in gym.toml has them, " +
		"on vLLM or as hf:; Ollama and OpenAI give none"}
	alone  = &reason{"no_partner", "with no other seat on the same prompt to pair with: record with --group 2 or more, or in a tournament"}
	tied   = &reason{"tie", "whose reward is within --margin of their partner's: a group needs an agent that samples, as at a temperature above 0"}
	noFork = &reason{"no_differing_reply", "that first differed from their partner in what they were told, " +
		"as after a forfeit or another answer of the opponent's, and not in a reply"}
	invalidBetter = &reason{"better_try_invalid", "where the better seat's differing reply was an invalid try"}
)

// Omissions lists what was left out and why, a line each, the commonest first.
func (m *Manifest) Omissions() string {
	var text strings.Builder
	commonest := func(a, b *reason) int { return cmp.Or(m.LeftOut[b]-m.LeftOut[a], cmp.Compare(a.key, b.key)) }
	for _, why := range slices.SortedFunc(maps.Keys(m.LeftOut), commonest) {
		fmt.Fprintf(&text, "  %s %s\n", names.Count(m.LeftOut[why], "seat"), why.explanation)
	}
	if m.InvalidTries > 0 {
		fmt.Fprintf(&text, "  %d of the tries in the other seats, which were invalid\n", m.InvalidTries)
	}
	return text.String()
}

func (m *Manifest) whyEmpty() error {
	switch {
	case len(m.Sources) == 0:
		return errors.New("there is nothing to export: the files hold no episodes")
	case len(m.LeftOut) == 0:
		return errors.New("there is nothing to export: no seat is under test, so name one with --agent")
	}
	return fmt.Errorf("there is nothing to export. Left out:\n%s", strings.TrimSuffix(m.Omissions(), "\n"))
}
