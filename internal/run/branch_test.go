package run

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
)

// A grove plays episodes and branches them, with one roster.
type grove struct {
	t      *testing.T
	roster *agents.Roster
}

func newGrove(t *testing.T, config string) grove {
	t.Helper()
	path := filepath.Join(t.TempDir(), "gym.toml")
	require.NoError(t, os.WriteFile(path, []byte(config), 0o600))
	roster, err := agents.NewRoster(agents.Options{Config: path, Concurrency: 1})
	require.NoError(t, err)
	return grove{t, roster}
}

type silentWatcher struct{}

func (silentWatcher) Warn(string)          {}
func (silentWatcher) Resumed(*gym.Episode) {}
func (silentWatcher) Begin(int)            {}
func (silentWatcher) Played(*gym.Episode)  {}

func (g grove) collect(play func(Output) error) (episodes []*gym.Episode) {
	g.t.Helper()
	var out bytes.Buffer
	require.NoError(g.t, play(Output{Stream: &out}))
	for line := range bytes.Lines(out.Bytes()) {
		episodes = append(episodes, &gym.Episode{})
		require.NoError(g.t, json.Unmarshal(line, episodes[len(episodes)-1]))
	}
	return episodes
}

func (g grove) play(flags plan.Flags) []*gym.Episode {
	g.t.Helper()
	flags.Split = "val"
	r, err := New(flags, g.roster, func(string) {})
	require.NoError(g.t, err)
	return g.collect(func(out Output) error { return r.Play(g.t.Context(), out, silentWatcher{}) })
}

func (g grove) branch(e *gym.Episode, fork plan.Fork, agent string, n int) (*Branching, []*gym.Episode) {
	g.t.Helper()
	fork.Line = record.Line{Episode: e}
	b, err := NewBranching(plan.Flags{Split: "test", Entrants: []string{agent}, N: n}, fork, g.roster, func(string) {})
	require.NoError(g.t, err)
	return b, g.collect(func(out Output) error { return b.Play(g.t.Context(), out, silentWatcher{}) })
}

func TestABranchWithNothingChangedRepeatsAScriptedEpisodeFromEveryTurn(t *testing.T) {
	t.Parallel()
	g := newGrove(t, "")
	for _, flags := range []plan.Flags{
		{Entrants: []string{"random"}, Opponents: []string{"default", "heldout"}, N: 6, Group: 2, Seed: 4, MaxTurns: 8},
		{Entrants: []string{"bayes"}, N: 1, Tom: "probe", Bonuses: []string{"prediction=0.1"}, MaxTurns: 6},
		{Entrants: []string{"diplomat"}, Opponents: []string{"social", "social-heldout"}, Rules: 2, N: 4, Tom: "probe"},
		{Entrants: []string{"diplomat"}, Opponents: []string{"adversarial"}, Rules: 2, N: 1, EachOpponent: true, Deaf: true, Games: []string{"craigslist"}},
		{Entrants: []string{"tit-for-tat", "micro"}, Tournament: true, N: 1, MaxTurns: 6},
		{Games: []string{"support"}, N: 2},
	} {
		for _, e := range g.play(flags) {
			for at := range len(e.Turns) + 1 {
				_, branches := g.branch(e, plan.Fork{At: at}, "", 1)
				require.Len(t, branches, 1)
				got := branches[0]
				require.Equal(t, &gym.Branch{Of: e.ID, Index: e.Index, Rollout: e.Index % max(1, flags.Group), At: at}, got.Branch)
				require.NotEqual(t, e.ID, got.ID)
				got.ID, got.Index, got.Group, got.Branch, got.Run = e.ID, e.Index, e.Group, nil, e.Run
				require.Equal(t, e, got, "%s from turn %d", flags.Entrants, at)
			}
		}
	}
}

func TestABranchOfABranchHasThatBranchsSeeds(t *testing.T) {
	t.Parallel()
	g := newGrove(t, "")
	played := g.play(plan.Flags{Entrants: []string{"boulware"}, Opponents: []string{"boulware"}, Games: []string{"dond"}, N: 2, Group: 2})
	_, branches := g.branch(played[1], plan.Fork{At: 1}, "random", 5)
	for _, branch := range branches {
		_, again := g.branch(branch, plan.Fork{At: 1}, "", 1)
		assert.Equal(t, branch.Turns, again[0].Turns)
	}
}

func TestEveryScriptCanPlayOnFromAnothersMoves(t *testing.T) {
	t.Parallel()
	g := newGrove(t, "")
	for _, e := range g.play(plan.Flags{Entrants: []string{"random"}, Opponents: []string{"hardliner"}, Rules: 2, N: 1, MaxTurns: 8}) {
		for _, entry := range g.roster.List() {
			agent, _ := g.roster.Agent(entry.Name)
			game, _ := games.Of(e)
			if entry.Kind != "scripted" || plan.CanPlay([]gym.Agent{agent}, []gym.Game{game}) != nil {
				continue
			}
			at := len(e.Turns) - 1
			_, branches := g.branch(e, plan.Fork{At: at}, entry.Name, 1)
			require.Equal(t, gym.StatusOK, branches[0].Status, branches[0].Error)
			assert.Equal(t, e.Turns[:at], branches[0].Turns[:at], entry.Name)
		}
	}
}

func TestAnEditIsComparedWithTheSameSeedsWithoutIt(t *testing.T) {
	t.Parallel()
	g := newGrove(t, "")
	played := g.play(plan.Flags{Entrants: []string{"diplomat"}, Rules: 2, Games: []string{"casino"}, N: 8})
	e := played[slices.IndexFunc(played, func(e *gym.Episode) bool { return e.End == gym.EndDeal && e.Seats[e.Opener].Trainee })]
	b, branches := g.branch(e, plan.Fork{Move: `{"action": "walk_away"}`, Message: "Never mind."}, "", 3)
	require.Len(t, branches, 3)
	for i, branch := range branches {
		assert.Equal(t, []gym.Turn{{Seat: e.Opener, Action: "walk_away", Message: "Never mind."}}, branch.Turns)
		assert.True(t, branch.Branch.Edited)
		assert.Less(t, b.WithChange[i].Utility, b.Without[i].Utility)
	}
	assert.InDelta(t, *e.Seats[e.Opener].Utility, b.Without[0].Utility, 0)

	for fork, message := range map[*plan.Fork]string{
		{At: 99}:                             "--at: the episode has",
		{At: len(e.Turns), Message: "Late."}: "--at: the episode has",
		{Move: `{"action": "accept"}`}:       "turn 1, of the",
		{Move: "accept"}:                     "--move: ",
	} {
		fork.Line = record.Line{Episode: e}
		_, err := NewBranching(plan.Flags{Split: "test", Entrants: []string{""}}, *fork, g.roster, func(string) {})
		assert.ErrorContains(t, err, message)
	}
}

func TestAModelsBranchIsSentTheConversationThatItHad(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, func(c modeltest.Call) {
		switch n := len(c.Body.Get("messages").Array()); {
		case n == 4:
			c.Say("<think>A secret.</think> No move yet.")
		case c.Body.Get("tools").Exists() && n < 7:
			c.CallTools(gym.ToolCall{ID: fmt.Sprint("own", n), Name: "search_orders", Arguments: "{}"})
		default:
			c.Say(`In my own way: {"action": "talk", "message": "Hm."}`)
		}
	})
	table := func(name, more string) string {
		return fmt.Sprintf("[agents.%s]\nprovider = 'openai'\nmodel = 'm'\nbase_url = '%s/v1'\nsend_seed = true\n%s\n", name, server.URL, more)
	}
	g := newGrove(t, table("m", "")+table("other", "")+table("caller", "tools = true"))
	bodies := func(from int) (sent []string) {
		for _, call := range server.Calls()[from:] {
			sent = append(sent, call.Body.Raw)
		}
		return sent
	}
	var first *gym.Episode
	for _, flags := range []plan.Flags{
		{Entrants: []string{"m"}, Opponents: []string{"hardliner"}, Games: []string{"dond"}, N: 1, MaxTurns: 8},
		{Entrants: []string{"caller"}, Games: []string{"support"}, N: 1, MaxTurns: 4},
	} {
		before := len(server.Calls())
		e := g.play(flags)[0]
		original, asked := bodies(before), 0
		for at, turn := range e.Turns {
			before = len(server.Calls())
			_, branches := g.branch(e, plan.Fork{At: at}, "", 1)
			assert.Equal(t, strings.Join(original[asked:], "\n"), strings.Join(bodies(before), "\n"), "%s from turn %d", e.Game, at)
			assert.Equal(t, e.Turns, branches[0].Turns)
			assert.Equal(t, e.Seats[0].Conversation, branches[0].Seats[0].Conversation)
			if e.Seats[turn.Seat].Trainee {
				tries, _ := turn.Tries()
				asked += tries
			}
		}
		first = cmp.Or(first, e)
	}

	before := len(server.Calls())
	g.branch(first, plan.Fork{At: 5}, "other", 1)
	sent := server.Calls()[before].Body.Get("messages").Raw
	assert.Contains(t, sent, `{\"message\": \"Hm.\", \"action\": \"talk\"`, "another model is told the moves")
	assert.NotContains(t, sent, "A secret")
}

func TestATeamsPlansInABranchAreMatchedWithItsOwnTries(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, func(c modeltest.Call) { c.Say(`{"action": "talk", "message": "Hm."}`) })
	const team = "provider = 'conductor'\nworkers = ['m']\nmodel_id = [0]\nsubtasks = ['Move.']\naccess_list = [[]]\n"
	g := newGrove(t, fmt.Sprintf("[agents.m]\nprovider = 'openai'\nmodel = 'm'\nbase_url = '%s/v1'\n", server.URL)+
		"[agents.capped]\n"+team+"max_calls = 1\n[agents.team]\n"+team)
	e := g.play(plan.Flags{Entrants: []string{"capped"}, Opponents: []string{"hardliner"}, Games: []string{"dond"}, N: 1, MaxTurns: 10})[0]
	forfeit := slices.IndexFunc(e.Turns, func(turn gym.Turn) bool { return turn.Action == gym.ActionForfeit })
	require.Positive(t, forfeit)

	_, branches := g.branch(e, plan.Fork{At: forfeit + 1}, "team", 1)
	legal := conductor.LegalPlans(branches[0], e.Turns[forfeit].Seat)
	require.NotEmpty(t, legal)
	assert.NotContains(t, legal, false)
}
