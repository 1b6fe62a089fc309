package server

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
)

func TestAResetCanStartFromAScenarioAndAHistory(t *testing.T) {
	t.Parallel()
	server := start(t, "")
	c := server.dial(t)
	for _, game := range []string{"dond", "marketplace"} {
		c.haggle(c.ask("reset", object{"game": game, "seed": 5, "opponent": "hardliner"}))
		was := c.ask("state", nil)
		turns := was.Get("episode.turns").Array()
		history := []json.RawMessage{json.RawMessage(turns[0].Raw), json.RawMessage(turns[1].Raw), json.RawMessage(turns[2].Raw)}
		from := object{"game": game, "role": was.Get("role").Str, "seed": 8, "scenario": was.Get("episode.scenario").Raw, "history": history}
		opened := c.ask("reset", from)
		require.Equal(t, `["system","user","assistant","user"]`, opened.Get("observation.messages.#.role|@ugly").Raw[:35]+"]", opened.Raw)
		require.True(t, c.say(`{"action": "walk_away"}`).Get("done").Bool())
		now := c.ask("state", nil).Get("episode")
		assert.Equal(t, was.Get("episode.scenario").Raw, now.Get("scenario").Raw)
		assert.Equal(t, turns[2].Raw, now.Get("turns.2").Raw)
		assert.EqualValues(t, 3, now.Get("branch.at").Int())
	}
	for message, arguments := range map[string]object{
		"name it":                          {"history": []object{{"action": "talk"}}},
		"scenario: ":                       {"game": "dond", "scenario": object{"id": "x"}},
		"history: turn 1 cannot be played": {"game": "dond", "history": []object{{"seat": 0, "action": "accept"}}},
		"it is the move of seat":           {"game": "dond", "history": []object{{"seat": 7, "action": "talk"}}},
		"history must be a list of turns":  {"game": "dond", "history": 3},
		`unknown field "mesage"`:           {"game": "dond", "history": []object{{"seat": 0, "action": "talk", "mesage": "Hello."}}},
		"turn 1 has no seat":               {"game": "dond", "history": []object{{"action": "talk"}}},
		"leave out opponents and role":     {"self_play": true, "opponent": "linear"},
		"support has one seat":             {"self_play": true, "game": "support"},
	} {
		assert.Contains(t, c.ask("reset", arguments).Get("message").Str, message)
	}
}

func TestACallerCanTakeBothSeats(t *testing.T) {
	t.Parallel()
	server := start(t, "[rewards.fixed]\ncommand = ['sh', '-c', 'while read -r e; do echo [1,2]; done']")
	c := server.dial(t)
	first := c.ask("reset", object{"game": "casino", "self_play": true, "seed": 0, "reward": "fixed"})
	second := c.say(`<think>Mine alone.</think>{"action": "offer", "terms": {"food": 3, "water": 3, "firewood": 3}, "message": "All mine."}`)
	assert.Equal(t, []string{"first", "second"}, []string{first.Get("observation.role").Str, second.Get("observation.role").Str})
	assert.Equal(t, "system", second.Get("observation.messages.0.role").Str)
	assert.Contains(t, second.Raw, "All mine.")
	assert.NotContains(t, second.Raw, "Mine alone")
	assert.Equal(t, "second", c.say("no move").Get("observation.role").Str)
	end := c.say(`{"action": "accept"}`)
	assert.Equal(t, gjson.Null, end.Get("reward").Type, "one number would be taken for both seats'")
	assert.Contains(t, c.ask("reset", object{"reward": object{"fixd": 1}}).Get("message").Str, `did you mean "fixed"`)

	e := server.logged(t)[0]
	assert.Equal(t, gym.EndDeal, e.End)
	assert.Equal(t, object{"first": *e.Seats[0].GameReward + 1, "second": *e.Seats[1].GameReward + 2}, end.Get("observation.rewards").Value())
	assert.True(t, e.Seats[0].Trainee && e.Seats[1].Trainee)
	assert.Equal(t, "Mine alone.", e.Seats[0].Conversation[2].Reasoning)
}
