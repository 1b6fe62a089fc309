package llm

import (
	"fmt"

	"github.com/socialrl-gym/socialrl/games/bargain"
)

// What a conversation takes besides the model's own replies, in tokens.
const (
	briefTokens           = 1000
	updateTokens          = 90
	scriptedMessageTokens = 30
	plainMessageTokens    = bargain.MaxMessage / 4 // the longest message, in ordinary English
	worstMessageTokens    = bargain.MaxMessage     // the longest message, at a token a byte
)

// The default episode budget, in tokens for each of the seat's turns: the most, unless the context is small.
const minTurnBudget, maxTurnBudget = 100, 600

// What a scaffold adds to the brief, and to each reply, in tokens.
const scaffoldBriefTokens, scaffoldReplyTokens = 250, 150

// Demand describes the episodes that a model is about to play.
type Demand struct {
	MaxTurns int
	// FreeTalk is set if the other seat may write what it likes, as a model does.
	FreeTalk bool
	// Scaffold is set if a reply may also have to infer and anticipate.
	Scaffold bool
}

// fit settles the episode budget, and checks that the context holds it, so that no seat can end an episode
// in an error by filling one. It returns the context that is enough whatever either seat writes.
func (a *Agent) fit(demand Demand, context int, warn func(string)) (int, error) {
	turns := (demand.MaxTurns + 1) / 2
	brief, leastBudget := briefTokens, turns*minTurnBudget
	if demand.Scaffold {
		brief, leastBudget = brief+scaffoldBriefTokens, leastBudget+turns*scaffoldReplyTokens
	}
	// The last reply may start just within the budget, so the cap comes on top of it.
	fixed := func(messageTokens int) int { return brief + turns*(updateTokens+messageTokens) + a.client.Cap() }
	if a.episodeTokens == 0 {
		a.episodeTokens = max(turns, 5) * maxTurnBudget
		if context > 0 {
			a.episodeTokens = min(a.episodeTokens, max(leastBudget, context-fixed(plainMessageTokens)))
		}
	}
	usual, worst := fixed(scriptedMessageTokens), fixed(worstMessageTokens)
	if demand.FreeTalk {
		usual = fixed(plainMessageTokens)
	}
	switch {
	case context == 0:
	case context < usual+a.episodeTokens:
		return 0, fmt.Errorf("%s has a context of %d tokens, and an episode of %d moves can take %d, of which %d are its episode_tokens. "+
			"Fix: give it a larger context, or lower --max-turns or its episode_tokens or max_tokens in gym.toml",
			a.client.Model, context, demand.MaxTurns, usual+a.episodeTokens, a.episodeTokens)
	case demand.FreeTalk && context < worst+a.episodeTokens:
		warn(fmt.Sprintf("%s has a context of %d tokens. That holds ordinary talk, but an opponent that fills every message with rare "+
			"symbols could take it to %d and end the episode in an error", a.client.Model, context, worst+a.episodeTokens))
	}
	return (worst + a.episodeTokens + 1023) / 1024 * 1024, nil
}
