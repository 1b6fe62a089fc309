package export_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/output/export"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

// talk makes an episode of a model that wrote the replies. One that starts with "!" was invalid, and one with "^"
// followed a rewritten history. Reply i has the ids 10i+1 and 10i+2, and the prompt before it adds 10i.
func talk(id string, reward float64, replies ...string) *gym.Episode {
	seat := gym.Seat{Role: "buyer", Agent: "m", Trainee: true, Utility: new(0.0), GameReward: &reward, Reward: &reward}
	seat.Conversation = []gym.Segment{{Role: "system", Content: "brief"}}
	other := gym.Seat{Role: "seller", Agent: "linear", Utility: new(0.0), GameReward: new(0.0), Reward: new(0.0)}
	e := &gym.Episode{Version: 1, ID: id, Game: "marketplace", Split: gym.Train, Status: gym.StatusOK, Scenario: json.RawMessage(`{"id":"s"}`)}
	turn := gym.Turn{Action: "talk"}
	for i, text := range replies {
		seat.Conversation = append(seat.Conversation,
			gym.Segment{Role: "user", Content: fmt.Sprint("update ", i), TokenIDs: []int{10 * i}, Restart: strings.Contains(text, "^")},
			gym.Segment{Role: "assistant", Content: text, TokenIDs: []int{10*i + 1, 10*i + 2}, LogProbs: []float64{-1, -0.5}})
		if strings.HasPrefix(text, "!") {
			turn.Invalid = append(turn.Invalid, gym.Invalid{Reason: "no move"})
		} else {
			e.Turns, turn = append(e.Turns, turn), gym.Turn{Action: "talk"}
		}
	}
	turn.Action, turn.Invalid = gym.ActionForfeit, append(turn.Invalid, gym.Invalid{Reason: "budget", Final: true})
	e.Turns, e.Seats = append(e.Turns, turn), []gym.Seat{seat, other}
	return e
}

func TestTokensTrainOnLegalRepliesAndEndOnOne(t *testing.T) {
	t.Parallel()
	path := write(t, talk("a", 1, "one", "!two", "three", "!four", "^five", "!^six"))
	const columns = "[prompt_ids,response_ids,response_mask,response_logprobs,reward_score]"
	x := must(t, export.Options{Format: export.Tokens}, path)
	assert.Equal(t, []string{
		"[[0],[1,2,10,11,12,20,21,22],[1,1,0,0,0,0,1,1],[-1.0,-0.5,0.0,0.0,0.0,0.0,-1.0,-0.5],1.0]",
		"[[40],[41,42],[1,1],[-1.0,-0.5],1.0]",
	}, x.column(columns))
	assert.EqualValues(t, 3, x.manifest.Get("invalid_tries_left_out").Int())

	x = must(t, export.Options{Format: export.Tokens, KeepInvalid: true}, path)
	assert.Equal(t, []string{"[1,1,0,1,1,0,1,1,0,1,1]", "[1,1]", "[1,1]"}, x.column("response_mask"))

	partial := talk("b", 1, "one", "two")
	partial.Seats[0].Conversation[4].LogProbs = nil
	assert.ErrorContains(t, try(t, export.Options{Format: export.Tokens}, write(t, partial)).err, "without recorded token ids")
}

func TestAPairIsAtItsFirstDifferingReply(t *testing.T) {
	t.Parallel()
	dpo := export.Options{Format: export.DPO}
	const columns = "[prompt.#,chosen.0.content,rejected.0.content,chosen_reward,rejected_reward]"
	first, second := write(t, talk("a", 0.1, "hi", "bad"), talk("b", 0.5, "fair")), write(t, talk("c", 0.9, "hi", "good"), talk("d", 0.4, "!oops", "ok"))
	assert.Equal(t, []string{`[4,"good","bad",0.9,0.1]`, `[2,"fair","!oops",0.5,0.4]`}, must(t, dpo, first, second).column(columns))
	assert.Len(t, must(t, export.Options{Format: export.DPO, Margin: 0.1}, first, second).rows, 1)

	for cause, change := range map[string]func(better *gym.Episode){
		"within --margin": func(e *gym.Episode) { e.Seats[0].Reward = new(0.1 + 1e-12) },
		"invalid try":     func(e *gym.Episode) { *e = *talk("b", 1, "hi", "!lucky", "good") },
		"they were told":  func(e *gym.Episode) { e.Seats[0].Conversation[3].Content = "another offer" },
		"2 seats with no": func(e *gym.Episode) { e.Seats[1].Agent = "conceder" },
		"no other seat":   func(e *gym.Episode) { e.Scenario = json.RawMessage(`{"id":"other secrets"}`) },
		"to pair with":    func(e *gym.Episode) { e.Run.Settings = json.RawMessage(`{"reward":{"leak":1}}`) },
		"in an error":     func(e *gym.Episode) { e.SetOutage(1, "server", "down") },
	} {
		better := talk("b", 1, "hi", "good")
		change(better)
		assert.ErrorContains(t, try(t, dpo, write(t, talk("a", 0.1, "hi", "bad"), better)).err, cause)
	}
}

func TestUnderRules2APairMetTheSameHiddenOpponent(t *testing.T) {
	t.Parallel()
	worse, better := talk("a", 0.1, "bad"), talk("b", 1, "good")
	worse.Run.RulesVersion, better.Run.RulesVersion = 2, 2
	assert.Len(t, must(t, export.Options{Format: export.DPO}, write(t, worse, better)).rows, 1)
	better.Run.Seed++
	assert.ErrorContains(t, try(t, export.Options{Format: export.DPO}, write(t, worse, better)).err, "to pair with")
}

func TestTwoAgentsOnOneStartArePairedAtAMoveAndNotAtATrace(t *testing.T) {
	t.Parallel()
	paths := []string{play(t, "boulware", nil, plan.Flags{N: 4}), play(t, "conceder", nil, plan.Flags{N: 4})}
	x := must(t, export.Options{Format: export.DPO}, paths...)
	assert.Equal(t, x.column("prompt.#"), must(t, export.Options{Format: export.DPO, Traces: "on"}, paths...).column("prompt.#"))
	require.Greater(t, len(x.rows), 12)
	for _, row := range x.rows {
		assert.Greater(t, row.Get("chosen_reward").Num, row.Get("rejected_reward").Num)
		assert.NotEqual(t, row.Get("chosen").Raw, row.Get("rejected").Raw)
		assert.Equal(t, "user", row.Get("prompt.@reverse.0.role").Str)
	}
}
