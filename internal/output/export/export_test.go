package export_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/output/export"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/reply"
	"github.com/socialrl-gym/socialrl/internal/run"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/testing/corporatest"
	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
)

func fileOf(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

// play records a run of an agent on train scenarios. The agent "m" is the server's model.
func play(t *testing.T, agent string, server *modeltest.Server, o plan.Flags) string {
	t.Helper()
	var options agents.Options
	if server != nil {
		const config = "[agents.m]\nprovider = \"openai\"\nmodel = \"m\"\nbase_url = \"%s/v1\"\nretries = 0\n"
		options.Config = fileOf(t, fmt.Appendf(nil, config, server.URL))
	}
	roster, err := agents.NewRoster(options)
	require.NoError(t, err)
	o.Entrants, o.Split, o.Group, o.N = []string{agent}, cmp.Or(o.Split, "train"), cmp.Or(o.Group, 1), cmp.Or(o.N, 2)
	if o.Opponents == nil {
		o.Opponents = []string{"default"}
	}
	plan, err := run.New(o, roster, nil)
	require.NoError(t, err)
	require.NoError(t, roster.Connect(t.Context(), agents.Program{Games: plan.Games}))
	var lines bytes.Buffer
	require.NoError(t, plan.Stream(t.Context(), run.Stream{Out: &lines, Workers: 1}))
	return fileOf(t, lines.Bytes())
}

func read(t *testing.T, path string) (episodes []*gym.Episode) {
	t.Helper()
	for line, err := range record.Read(nil, path) {
		require.NoError(t, err)
		episodes = append(episodes, line.Episode)
	}
	return episodes
}

func write(t *testing.T, episodes ...*gym.Episode) string {
	t.Helper()
	var lines []byte
	for _, e := range episodes {
		line, err := record.Encode(e)
		require.NoError(t, err)
		lines = append(lines, line...)
	}
	return fileOf(t, lines)
}

type exported struct {
	rows     []gjson.Result
	manifest gjson.Result
	warnings []string
	err      error
}

func try(t *testing.T, o export.Options, paths ...string) (x exported) {
	t.Helper()
	var rows bytes.Buffer
	manifest, err := export.Run(t.Context(), paths, o, export.Output{Stream: &rows}, func(w string) { x.warnings = append(x.warnings, w) })
	text, _ := json.Marshal(manifest)
	x.manifest, x.err = gjson.ParseBytes(text), err
	for line := range strings.Lines(rows.String()) {
		x.rows = append(x.rows, gjson.Parse(line))
	}
	return x
}

func must(t *testing.T, o export.Options, paths ...string) exported {
	t.Helper()
	x := try(t, o, paths...)
	require.NoError(t, x.err)
	return x
}

func (x exported) column(path string) (values []string) {
	for _, row := range x.rows {
		values = append(values, row.Get(path).String())
	}
	return values
}

func distinct(values []string) []string { return slices.Compact(slices.Sorted(slices.Values(values))) }

var sft = export.Options{Format: export.SFT}

// stumbling writes no move at its first try of an episode.
func stumbling(c modeltest.Call) {
	if len(c.Body.Get("messages").Array()) == 2 {
		c.Say("Hmm <&>.")
		return
	}
	modeltest.Haggle(c)
}

func TestAPromptIsExactlyWhatTheModelWasSent(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, stumbling)
	path := play(t, "m", server, plan.Flags{})
	kto := must(t, export.Options{Format: export.KTO, Threshold: 0.3}, path)
	calls := server.Calls()
	require.Len(t, kto.rows, len(calls))
	var legal []string
	for i, row := range kto.rows {
		assert.JSONEq(t, calls[i].Body.Get("messages").Raw, row.Get("prompt").Raw)
		refused := i+1 < len(calls) && strings.HasPrefix(calls[i+1].Last(), "That was not a legal move")
		if refused {
			assert.False(t, row.Get("label").Bool())
		}
		if !refused && row.Get("completion.0.content").Str != "Hmm <&>." {
			legal = append(legal, row.Get("prompt").Raw)
		}
		if row.Get("label").Bool() {
			assert.GreaterOrEqual(t, row.Get("reward").Num, 0.3)
		}
	}
	assert.Equal(t, []string{"false", "true"}, distinct(kto.column("label")))

	x := must(t, sft, path)
	assert.Subset(t, legal, x.column("prompt"))
	moves, invalid := 0, 0
	for _, e := range read(t, path) {
		for _, turn := range e.Turns {
			if all, bad := turn.Tries(); e.Seats[turn.Seat].Trainee {
				moves, invalid = moves+all-bad, invalid+bad
			}
		}
	}
	assert.Len(t, x.rows, moves)
	assert.EqualValues(t, invalid, x.manifest.Get("invalid_tries_left_out").Int())
	assert.Zero(t, x.manifest.Get("rendered_seats").Int())
	assert.Equal(t, "m-snapshot", x.manifest.Get("agents.0.snapshot").Str)
}

func TestAModelThatCopiesTheRowsIsSentTheirPromptsAndPlaysTheSameGame(t *testing.T) {
	t.Parallel()
	for _, tom := range []string{"off", "scaffold"} {
		taught := play(t, "linear", nil, plan.Flags{N: 4, Tom: "off"})
		x := must(t, export.Options{Format: export.SFT, Traces: map[string]string{"off": "off", "scaffold": "on"}[tom]}, taught)
		pupil := modeltest.Start(t, func(c modeltest.Call) {
			assert.JSONEq(t, x.rows[c.Number].Get("prompt").Raw, c.Body.Get("messages").Raw)
			c.Say(x.rows[c.Number].Get("completion.0.content").Str)
		})
		copied := play(t, "m", pupil, plan.Flags{N: 4, Tom: tom})
		require.Len(t, pupil.Calls(), len(x.rows))
		for i, e := range read(t, copied) {
			assert.Equal(t, read(t, taught)[i].Deal, e.Deal)
		}
		assert.Equal(t, tom == "scaffold", strings.Contains(x.rows[0].Get("completion").Raw, "anticipate"))
		assert.Equal(t, x.column("completion"), must(t, sft, copied).column("completion"), "by default, as played")
		rebriefed := must(t, export.Options{Format: export.SFT, Brief: fileOf(t, []byte("Win."))}, copied)
		assert.Equal(t, x.column("completion"), rebriefed.column("completion"))
		assert.True(t, strings.HasPrefix(rebriefed.rows[0].Get("prompt.0.content").Str, "Win."))
		assert.NotContains(t, fmt.Sprint(must(t, export.Options{Format: export.SFT, Traces: "off"}, copied).rows), "anticipate")
	}
}

func TestTheDiplomatsRowsSayWhatItHeard(t *testing.T) {
	t.Parallel()
	whys := func(flags plan.Flags) (all string) {
		flags.N, flags.Rules, flags.Opponents = 4, 2, []string{"social-cooperative"}
		for _, row := range must(t, export.Options{Format: export.SFT, Traces: "on"}, play(t, "diplomat", nil, flags)).rows {
			why := gjson.Get(row.Get("completion.0.content").Str, "infer.why").Str
			assert.Regexp(t, "^I (have )?heard [^\n]+$", why)
			all += why
		}
		return all
	}
	assert.Contains(t, whys(plan.Flags{}), "I heard that they care about")
	assert.NotContains(t, whys(plan.Flags{Deaf: true}), "I heard that")
}

func TestPeopleAreRenderedWithoutTheMovesThatOurRulesRefuse(t *testing.T) {
	t.Parallel()
	for _, corpus := range []string{"casino/casino_valid.json", "craigslist/dev-first-300.json", "job/test-first-60.json"} {
		var lines bytes.Buffer
		require.NoError(t, run.Import([]string{corporatest.Path(t, corpus)}, 1, "train", run.Output{Stream: &lines}, func(*gym.Episode) {}, func(string) {}))
		path := write(t, read(t, fileOf(t, lines.Bytes()))[:25]...)
		x := must(t, sft, path)
		require.Greater(t, len(x.rows), 100, corpus)
		for _, row := range x.rows {
			move, err := reply.Parse(row.Get("completion.0.content").Str, nil)
			require.NoError(t, err)
			_, actions, _ := strings.Cut(row.Get("prompt.@reverse.0.content").Str, "Your actions: ")
			require.Contains(t, actions, move.Action, corpus)
		}
		assert.ErrorContains(t, try(t, export.Options{Format: export.DPO}, path).err, "no other seat on the same prompt")
	}
}

func TestFiltersChooseSeatsAndCountTheRest(t *testing.T) {
	t.Parallel()
	episodes := read(t, play(t, "linear", nil, plan.Flags{N: 10}))
	episodes[0].SetOutage(0, "server", "down")
	episodes[1].Split = gym.Test
	episodes[2].Seats[0].Behavior.Leaked = new(true)
	episodes[3].Seats[0].Behavior = nil
	path := write(t, episodes...)
	filtered := func(f export.Filter) exported { return must(t, export.Options{Format: export.SFT, Filter: f}, path) }

	all := filtered(export.Filter{})
	assert.JSONEq(t, `{"error": 1, "test": 1}`, all.manifest.Get("left_out").Raw)
	assert.Equal(t, []string{"linear"}, distinct(all.column("agent")))
	assert.Len(t, distinct(all.column("episode")), 58)
	assert.NotContains(t, all.column("episode"), episodes[1].ID)
	assert.Contains(t, filtered(export.Filter{IncludeTest: true}).column("episode"), episodes[1].ID)

	assert.Equal(t, []string{"casino", "job"}, distinct(filtered(export.Filter{Games: []string{"JOB", " casino"}}).column("game")))
	assert.Equal(t, []string{"buyer"}, distinct(filtered(export.Filter{Roles: []string{"buyer"}}).column("role")))
	assert.Equal(t, []string{"shark"}, distinct(filtered(export.Filter{Agents: []string{"shark"}}).column("agent")))
	assert.Equal(t, []string{episodes[2].ID}, distinct(filtered(export.Filter{Leaked: "yes"}).column("episode")))
	assert.JSONEq(t, `{"error": 1, "test": 1, "leak": 1, "leak_not_measured": 1}`, filtered(export.Filter{Leaked: "no"}).manifest.Get("left_out").Raw)
	for _, row := range filtered(export.Filter{MinReward: new(0.4), MaxReward: new(0.6)}).rows {
		assert.InDelta(t, 0.5, row.Get("reward").Num, 0.1)
	}
	assert.Contains(t, filtered(export.Filter{Games: []string{"job", "casnio"}}).warnings[0], `did you mean "casino"`)
}

func TestAnEmptyExportSaysWhyAndLeavesNoFile(t *testing.T) {
	t.Parallel()
	train := play(t, "linear", nil, plan.Flags{})
	future := read(t, train)[0]
	future.Run.RulesVersion = 3
	for cause, c := range map[string]struct {
		export.Options
		path string
	}{
		"--include-test":           {sft, play(t, "linear", nil, plan.Flags{Split: "test"})},
		"token_ids = true":         {export.Options{Format: export.Tokens}, train},
		"--group 2":                {export.Options{Format: export.DPO}, train},
		`did you mean "linear"`:    {export.Options{Format: export.SFT, Filter: export.Filter{Agents: []string{"liner"}}}, train},
		"no episodes":              {sft, fileOf(t, nil)},
		"rules that this gym does": {sft, write(t, future)},
		"made no legal move":       {sft, play(t, "m", modeltest.Start(t, func(c modeltest.Call) { c.Say("no") }), plan.Flags{})},
	} {
		dir := t.TempDir()
		_, err := export.Run(t.Context(), []string{c.path}, c.Options, export.Output{Path: filepath.Join(dir, "rows.jsonl")}, nil)
		assert.ErrorContains(t, err, cause)
		left, _ := os.ReadDir(dir)
		assert.Empty(t, left, cause)
	}
}

func TestTheManifestGivesSourcesAndRewardOptions(t *testing.T) {
	t.Parallel()
	plain, shaped := play(t, "linear", nil, plan.Flags{}), play(t, "linear", nil, plan.Flags{Penalties: []string{"leak=0.2"}})
	x := must(t, sft, plain, shaped)
	content, err := os.ReadFile(shaped)
	require.NoError(t, err)
	assert.JSONEq(t, fmt.Sprintf(`{"path": %q, "sha256": "%x", "episodes": 12}`, shaped, sha256.Sum256(content)), x.manifest.Get("sources.1").Raw)
	assert.JSONEq(t, `[{}, {"leak": 0.2}]`, x.manifest.Get("reward_options").Raw)
	assert.Len(t, x.manifest.Get("rules").Array(), len(games.Default()))
	assert.Contains(t, x.warnings[0], "not on one scale")
}

func TestTheManifestListsOnlyTheRewardsThatASeatGot(t *testing.T) {
	t.Parallel()
	e := read(t, play(t, "linear", nil, plan.Flags{}))[0]
	e.Rescored = json.RawMessage(`{"own_rewards": {"short": {"weight": 2}, "polite": {"weight": 1}}}`)
	for i := range e.Seats {
		e.Seats[i].RewardTerms = map[string]float64{"short": -0.5}
	}
	assert.JSONEq(t, `[{"short": {"weight": 2}}]`, must(t, sft, write(t, e)).manifest.Get("reward_options").Raw)
}
