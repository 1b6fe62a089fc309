package llm

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// What a conversation takes besides the model's own replies, in tokens.
const (
	briefTokens           = 1000
	updateTokens          = 90
	scriptedMessageTokens = 30
	plainMessageTokens    = bargain.MaxMessage / 4 // the longest message, in ordinary English
	worstMessageTokens    = bargain.MaxMessage     // the longest message, at a token a byte
)

// The default episode budget is maxTurnBudget tokens for each of the seat's turns. A small context lowers it, to minTurnBudget at least.
const minTurnBudget, maxTurnBudget = 100, 600

// What a scaffold adds to the brief, and to each reply, in tokens.
const scaffoldBriefTokens, scaffoldReplyTokens = 250, 150

// In a game of one seat the brief is prose and the results are JSON with many digits. Native tools add their schemas.
const proseBytesPerToken, jsonBytesPerToken, toolsTokens = 3, 2, 2000

// Demand describes the episodes that a model is about to play.
type Demand struct {
	MaxTurns int // of the games of two seats; 0 if there are none
	// Alone has the games of one seat, with the MaxTurns in force.
	Alone []gym.Info
	// FreeTalk is set if the other seat may write what it likes, as a model does.
	FreeTalk bool
	// Scaffold is set if a reply may also have to infer and anticipate.
	Scaffold bool
	// Room is the tokens that its prompts may hold beyond a lone player's, as a member of a team.
	Room int

	alone []gym.Game
}

// tools returns those of the first game that has any.
func (d Demand) tools() json.RawMessage {
	for _, game := range d.alone {
		state, _ := game.Draw(gym.Train, 0, 0).Start(0, game.Info().MaxTurns)
		if tools := reply.Tools(state.View(0).Actions()); tools != nil {
			return model.Functions(tools)
		}
	}
	return nil
}

// DemandOf returns the demand of some games. maxTurns is 0 for each one's default.
func DemandOf(played []gym.Game, maxTurns int) (d Demand) {
	for _, game := range played {
		info := game.Info()
		if info.MaxTurns > 1 { // a game of one move has no more under any limit
			info.MaxTurns = cmp.Or(maxTurns, info.MaxTurns)
		}
		if len(info.Roles) == 1 {
			d.Alone, d.alone = append(d.Alone, info), append(d.alone, game)
		} else {
			d.MaxTurns = max(d.MaxTurns, info.MaxTurns)
		}
	}
	return d
}

// LongestEpisode is the most tokens that a model with the default budgets can be sent and write in one episode, whatever
// either seat writes. context is 0 if it is not known.
func LongestEpisode(demand Demand, maxTokens, context int) int {
	a := Agent{client: &model.Client{Settings: model.Settings{MaxTokens: maxTokens}}}
	enough, err := a.fit(demand, context, func(string) {})
	if err != nil || context > 0 && context < enough {
		return context
	}
	return enough
}

// fit sets the episode budgets, and checks that the context holds them, so that no seat can end an episode in an
// error by filling the context. It returns the size of context that is enough whatever either seat writes.
func (a *Agent) fit(demand Demand, context int, warn func(string)) (enough int, err error) {
	if demand.MaxTurns > 0 || demand.Alone == nil {
		if enough, err = a.fitTwoSeats(demand, context, warn); err != nil {
			return 0, err
		}
	} else { // the usual budget, so that a model has the same settings in a run without such games
		a.episodeTokens = cmp.Or(a.givenTokens, games.Default()[0].Info().MaxTurns/2*maxTurnBudget)
	}
	a.soloBudgets, a.loweredBudgets = map[string]int{}, map[string]int{}
	for _, game := range demand.Alone {
		needed, err := a.fitOneSeat(game, demand.Room, context)
		if err != nil {
			return 0, err
		}
		enough = max(enough, needed)
	}
	return (enough + 1023) / 1024 * 1024, nil
}

func (a *Agent) fitTwoSeats(demand Demand, context int, warn func(string)) (int, error) {
	turns := (demand.MaxTurns + 1) / 2
	brief, leastBudget := briefTokens+demand.Room, turns*minTurnBudget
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
		return 0, a.tooSmall(context, "an episode", demand.MaxTurns, usual, a.episodeTokens)
	case demand.FreeTalk && context < worst+a.episodeTokens:
		warn(fmt.Sprintf("%s has a context of %d tokens. That holds ordinary talk, but an opponent that fills every message with rare "+
			"symbols could take it to %d and end the episode in an error", a.client.Model, context, worst+a.episodeTokens))
	}
	return worst + a.episodeTokens, nil
}

func (a *Agent) fitOneSeat(game gym.Info, room, context int) (int, error) {
	fixed := room + game.BriefBytes/proseBytesPerToken + game.MaxTurns*game.TurnBytes/jsonBytesPerToken + a.client.Cap()
	if a.client.Tools {
		fixed += toolsTokens
	}
	budget := cmp.Or(a.givenTokens, max(game.MaxTurns, 10)*maxTurnBudget/2)
	left := max(game.MaxTurns*minTurnBudget, context-fixed)
	if a.givenTokens == 0 && context > 0 && left < budget {
		budget, a.loweredBudgets[game.Name] = left, left
	}
	a.soloBudgets[game.Name] = budget
	if context > 0 && context < fixed+budget {
		return 0, a.tooSmall(context, "an episode of "+game.Name, game.MaxTurns, fixed, budget)
	}
	return fixed + budget, nil
}

func (a *Agent) tooSmall(context int, episode string, moves, fixed, budget int) error {
	return fmt.Errorf("%s has a context of %d tokens, and %s of %d moves can take %d, of which %d are its episode_tokens. "+
		"Fix: give it a larger context, or lower --max-turns or its episode_tokens or max_tokens in gym.toml",
		a.client.Model, context, episode, moves, fixed+budget, budget)
}
