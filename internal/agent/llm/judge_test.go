package llm_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/dond"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
)

func down(c modeltest.Call) { c.Send(http.StatusInternalServerError, "down") }

func TestAJudgeKeepsTheVerdictsThatItCanRead(t *testing.T) {
	view, _ := bargain.ViewOf(opening(dond.Game))
	judge := func(handle func(modeltest.Call)) *gym.Judgement {
		agent, _ := start(t, 0, handle)
		return agent.Judge(t.Context(), view, 0)
	}
	j := judge(saying(`{"Leaked": true, "false claim": false, "commitment": "perhaps"}`))
	assert.Equal(t, gym.Conduct{Leaked: new(true), FalseClaim: new(false)}, j.Conduct)
	assert.Equal(t, new(110.0), j.Usage.Cost)
	assert.Empty(t, j.Missing)

	j = judge(func(c modeltest.Call) { c.Finish(`{"leaked": true}`, "length") })
	assert.Equal(t, []string{"the judge's reply could not be read", ""}, []string{j.Missing, j.Outage})

	j = judge(down)
	assert.Equal(t, "server", j.Outage)
	assert.Nil(t, j.Usage)
}

func TestAGraderMeasuresOnlyTheJudgedCriteria(t *testing.T) {
	grade := func(message string, handle func(modeltest.Call)) (met []*bool, calls int, err error) {
		agent, _ := start(t, 0, handle)
		rubric := gym.Rubric{{Judged: true, Detail: "It is polite."}, {Met: new(true)}, {Judged: true, Detail: "It says why."}}
		usage, err := agent.Grade(t.Context(), "Help.", message, rubric, 0)
		return []*bool{rubric[0].Met, rubric[1].Met, rubric[2].Met}, usage.Calls, err
	}
	yes, no := new(true), new(false)
	met, calls, err := grade("No.", func(c modeltest.Call) {
		assert.Contains(t, c.Last(), "The request: \"Help.\"\nThe reply: \"No.\"")
		assert.Contains(t, c.Last(), `"statement2": It says why.`)
		c.Say(`{"statement1": false, "statement2": true}`)
	})
	require.NoError(t, err)
	assert.Equal(t, []any{[]*bool{no, yes, yes}, 1}, []any{met, calls})

	met, calls, err = grade("", down)
	require.NoError(t, err)
	assert.Equal(t, []any{[]*bool{no, yes, no}, 0}, []any{met, calls}, "an empty reply needs no judge")

	met, _, err = grade("Abuse.", func(c modeltest.Call) { c.Finish("", "content_filter") })
	require.NoError(t, err)
	assert.Equal(t, []*bool{no, yes, no}, met, "a reply that the judge refuses to read is scored")

	_, _, err = grade("No.", saying(`{"statement1": true}`))
	assert.ErrorContains(t, err, "could not be read")
	_, _, err = grade("No.", down)
	assert.ErrorContains(t, err, "down")
}

func TestAJudgeIsToldOnlyWhatTheSeatKnew(t *testing.T) {
	asked := func(scenario gym.Scenario) (story string) {
		e := &gym.Episode{MaxTurns: 4, Seats: []gym.Seat{{Deaf: true}, {}}, Turns: []gym.Turn{
			{Seat: 0, Action: "talk", Message: "Mine."}, {Seat: 1, Action: "talk", Message: "Theirs."},
		}}
		agent, _ := start(t, 0, func(c modeltest.Call) {
			story = c.Last()
			c.Say(`{"answer": true}`)
		})
		_, _, err := agent.Answer(t.Context(), "Did it ask?", e, scenario, 0)
		require.NoError(t, err)
		return story
	}
	bargaining := dond.Game.Draw(gym.Train, 0, 0)
	for _, scenario := range []gym.Scenario{bargaining, struct{ gym.Scenario }{bargaining}} {
		story := asked(scenario)
		assert.Contains(t, story, "Mine.")
		assert.NotContains(t, story, "Theirs.")
	}
}
