package curricula

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/games/dond"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/testing/modeltest"
)

func oneIn(n uint64) func(gym.Seating) bool {
	return func(s gym.Seating) bool { return draw.Mix(s.Seed, 0)%n == 0 }
}

func TestAnErrorNeverReachesAnUpdateOrAGroupsMean(t *testing.T) {
	b := newBench(t, &fake{outage: oneIn(5)})
	stages := b.train("max_error_share = 0.5\n" + header + stageText("g", "grpo", "steps = 3", "episodes = 48", "group = 4"))
	reached := 0
	for _, u := range b.updates {
		groups := map[string][]Sample{}
		for _, sample := range u.Samples {
			require.Equal(t, gym.StatusOK, sample.Episode.Status)
			require.Equal(t, gym.Train, sample.Episode.Split)
			require.True(t, sample.Episode.Seats[sample.Seat].Trainee)
			groups[sample.Episode.Group], reached = append(groups[sample.Episode.Group], sample), reached+1
		}
		for _, group := range groups {
			sum := 0.0
			for _, sample := range group {
				require.Equal(t, group[0].Scenario.ID(), sample.Scenario.ID())
				sum += sample.Advantage
			}
			require.InDelta(t, 0, sum, 1e-9)
			require.Greater(t, len(group), 1)
		}
	}
	run := stages["g"].Runs[0]
	assert.Greater(t, run.Errors, 10)
	assert.LessOrEqual(t, reached, run.Episodes-run.Errors)
	assert.Greater(t, *b.metrics("g", runfolder.Trained)[0].Reward, 0.0)
}

func TestAnOpponentsOutageIsNoRewardOfZero(t *testing.T) {
	// The opponent takes any offer, so every scored episode has a reward above 0. Every third call is a 500.
	server := modeltest.Start(t, func(c modeltest.Call) {
		switch {
		case c.Number%3 == 0:
			c.Send(500, "overloaded")
		case strings.Contains(c.Last(), "offer, accept,"):
			c.Say(`{"action": "accept"}`)
		default:
			c.Say(`{"action": "talk"}`)
		}
	})
	b := newBench(t, &fake{})
	config := filepath.Join(b.dir, "gym.toml")
	require.NoError(t, os.WriteFile(config, []byte("[agents.flaky]\nprovider = 'openai'\nmodel = 'm'\nretries = 0\nbase_url = '"+server.URL+"/v1'"), 0o600))
	var err error
	b.options.Roster, err = agents.NewRoster(agents.Options{Config: config})
	require.NoError(t, err)
	stages := b.train("max_error_share = 0.9\n" + header + stageText("g", "grpo", `games = "casino"`, `opponents = "flaky"`, "steps = 1", "episodes = 32"))

	require.Greater(t, stages["g"].Runs[0].Errors, 5)
	groups := map[string][]float64{}
	for _, sample := range b.updates[0].Samples {
		groups[sample.Episode.Group] = append(groups[sample.Episode.Group], sample.Reward())
	}
	for _, sample := range b.updates[0].Samples {
		mean, deviation := stat.PopMeanStdDev(groups[sample.Episode.Group], nil)
		require.Positive(t, sample.Reward())
		require.InDelta(t, sample.Reward()-mean, sample.Advantage*deviation, 1e-9)
	}
}

func TestTooManyErrorsStopTraining(t *testing.T) {
	b := newBench(t, &fake{outage: oneIn(5)})
	err := b.try(header + stageText("p", "ppo", "steps = 50", "episodes = 10"))
	assert.ErrorContains(t, err, "6 of 100 episodes ended in an error, more than max_error_share = 0.05")
	assert.ErrorContains(t, err, "the server is down")
	assert.Less(t, len(b.updates), 10)

	b = newBench(t, &fake{outage: oneIn(1)})
	assert.ErrorContains(t, b.try("max_error_share = 1\n"+header+stageText("p", "ppo", "episodes = 3")), "all 3 episodes of a batch")
	assert.Empty(t, b.updates)
}

func withRewards(rewards ...float64) (group []Sample) {
	for i, reward := range rewards {
		group = append(group, Sample{Episode: &gym.Episode{Seats: []gym.Seat{{Reward: &reward}}, Turns: make([]gym.Turn, 1+8*i)}})
	}
	return withAdvantages(group)
}

func TestGroupAdvantages(t *testing.T) {
	for _, sample := range withRewards(0.35, 0.35, 0.35, math.Nextafter(0.35, 1)) {
		assert.Zero(t, sample.Advantage, "rounding is no advantage")
	}
	group := withRewards(1, 0)
	assert.Equal(t, []float64{1, -1}, []float64{group[0].Advantage, group[1].Advantage}, "a short win and a long loss have a mean of 0.5")
	assert.Empty(t, withRewards(1))
}

func TestALossThatIsNotFiniteLeavesTheLastGoodCheckpoint(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		b := newBench(t, &fake{planted: selfish(0.1), loss: func(u Update) float64 { return map[int]float64{4: bad}[u.Step] }})
		err := b.try(header + stageText("p", "ppo", `games = "dond"`, "steps = 6", "episodes = 4", "validate_every = 2"))
		assert.ErrorContains(t, err, "step 4: the learner's loss is not finite")
		assert.ErrorContains(t, err, filepath.Join("checkpoints", "p.step-2"))
		assert.InDelta(t, 0.5, b.skillsOf("p.step-2")["dond"], 1e-9)
		assert.NoDirExists(t, filepath.Join(b.options.Out, "checkpoints", "p.step-4"))
	}
}

func TestWarmUpSettingsAndOpponents(t *testing.T) {
	b := newBench(t, &fake{})
	b.train(header + "[learner]\nrate = 1\nclip = 2\n[reward]\ninvalid = 0.5\n" + stageText("first", "ppo", "steps = 1", "episodes = 3") +
		stageText("p", "ppo", `games = "dond"`, "critic_warmup = 2", "steps = 2", "episodes = 28", "learner = { Rate = 3 }",
			`opponents = { pushover = 4, "@first" = 1, "@self" = 1, "@best" = 1 }`))
	met, scenarios := map[string]int{}, map[string]bool{}
	for i, u := range b.updates[1:] {
		assert.Equal(t, i < 2, u.CriticOnly)
		assert.Equal(t, Settings{"rate": int64(3), "clip": int64(2)}, u.Settings)
		for _, sample := range u.Samples {
			met[sample.Episode.Seats[1-sample.Seat].Agent]++
			scenarios[sample.Scenario.ID()] = true
			require.Contains(t, sample.Episode.Seats[sample.Seat].RewardTerms, "invalid")
		}
	}
	assert.Equal(t, map[string]int{"pushover": 64, "first": 16, "self": 16, "best": 16}, met)
	assert.Len(t, scenarios, 4*28, "no step repeats a scenario")
}

// tracedShare is the share that have a trace, of the taught moves.
func tracedShare(u Update) float64 {
	var moves, traces float64
	for _, sample := range u.Samples {
		for _, turn := range sample.Episode.Turns {
			if turn.Seat != sample.Seat {
				continue
			}
			if moves++; turn.Prediction != nil && strings.HasPrefix(turn.Prediction.Trace, "Infer:") {
				traces++
			}
		}
	}
	return traces / moves
}

func TestTheDiplomatTeachesWithItsOwnTraces(t *testing.T) {
	b := newBench(t, &fake{})
	sft := func(teacher string) string {
		return stageText(teacher, "sft", `teacher = "`+teacher+`"`, `opponents = "social"`, "tom = true", `from = "start"`, "steps = 1", "episodes = 6")
	}
	b.train("rules = 2\n" + header + sft("diplomat") + sft("bayes"))
	for i, hears := range []bool{true, false} {
		require.Equal(t, 1.0, tracedShare(b.updates[i]))
		for _, sample := range b.updates[i].Samples {
			for _, turn := range sample.Episode.Turns {
				if turn.Seat == sample.Seat {
					assert.Equal(t, hears, strings.Contains(turn.Prediction.Trace, " heard "), turn.Prediction.Trace)
				}
			}
		}
	}
}

func TestEachTeacherHasItsShareAndMeetsEveryOpponentInBothSeats(t *testing.T) {
	b := newBench(t, &fake{})
	sft := func(teachers string) string {
		return header + stageText("base", "sft", "teacher = "+teachers, `opponents = ["conceder", "micro"]`, `games = "dond"`, "steps = 1", "episodes = 200")
	}
	b.train(sft("{linear = 3, boulware = 1}"))
	episodes, meetings := map[string]int{}, map[string]bool{}
	for _, sample := range b.updates[0].Samples {
		seats := sample.Episode.Seats
		episodes[seats[sample.Seat].Agent]++
		meetings[fmt.Sprint(seats[sample.Seat].Agent, sample.Seat, seats[1-sample.Seat].Agent)] = true
	}
	assert.Equal(t, map[string]int{"linear": 150, "boulware": 50}, episodes)
	assert.Len(t, meetings, 8)

	b.options.Resume = true
	require.NoError(t, b.try(sft("{boulware = 2, linear = 6}")))
	assert.ErrorContains(t, b.try(sft(`["linear", "boulware"]`)), "teacher")
}

func TestFineTuningOnATeacherOrAFile(t *testing.T) {
	b := newBench(t, &fake{})
	sft := func(name string, lines ...string) string {
		return stageText(name, "sft", append(lines, `from = "start"`, "steps = 1", "episodes = 6")...)
	}
	b.train(header + sft("plain", `teacher = "linear"`) + sft("traced", `teacher = "linear"`, `opponents = "conceder"`, "tom = true") + sft("picky", `teacher = "linear"`, "min_reward = 0.9"))
	plain, traced := b.updates[0], b.updates[1]
	assert.Equal(t, "linear", plain.Samples[0].Episode.Seats[plain.Samples[0].Seat].Agent)
	assert.Zero(t, tracedShare(plain))
	assert.Equal(t, 1.0, tracedShare(traced))
	for _, sample := range b.updates[2].Samples {
		assert.GreaterOrEqual(t, sample.Reward(), 0.9)
	}

	var file bytes.Buffer
	for i, sample := range append(plain.Samples, traced.Samples...) {
		switch e := sample.Episode; {
		case e.Game == "casino":
			e.Split = gym.Test
		case i == 1:
			e.Scenario, _ = (&plan.Spec{Split: gym.Test}).Draw(dond.Game, 2).MarshalJSON()
		case i == 0:
			e.SetOutage(0, "server", "down")
		}
		line, err := record.Encode(sample.Episode)
		require.NoError(t, err)
		file.Write(line)
	}
	require.NoError(t, os.WriteFile(filepath.Join(b.dir, "lessons.jsonl"), file.Bytes(), 0o600))
	b.updates, b.options.Out = nil, filepath.Join(b.dir, "second")
	stages := b.train(header + sft("plain", `file = "lessons.jsonl"`) + sft("traced", `file = "lessons.jsonl"`, "tom = true"))
	assert.Equal(t, []string{"dond", "craigslist"}, stages["plain"].Games)
	assert.Contains(t, b.warnings[0], "left out: 1 on scenarios that this run validates or tests on, 4 on test scenarios (record or import them with --split train), 1 that ended in an error")
	assert.Equal(t, map[string]int{"dond": 3, "craigslist": 3}, gamesIn(b.updates[0]))
	assert.Zero(t, tracedShare(b.updates[0]))
	assert.Equal(t, 1.0, tracedShare(b.updates[1]))

	b.options.Out = filepath.Join(b.dir, "third")
	assert.ErrorContains(t, b.try(header+sft("s", `file = "lessons.jsonl"`, `teacher = "bayes"`)), "in which the teacher has no seat")
	assert.ErrorContains(t, b.try(header+sft("s", `teacher = "linear"`, "min_reward = 5")), "none of 6 episodes was fit to learn from")
}

func TestDealGivesEachGameItsShareOnAverage(t *testing.T) {
	games, mix, total := []string{"a", "b", "c", "d"}, map[string]float64{"a": 0.1, "b": 0.55, "c": 0.35}, map[string]float64{"d": 0}
	for seed := range uint64(4000) {
		for game, n := range allocateGroups(draw.Rand(seed), games, mix, 3) {
			require.InDelta(t, 3*mix[game], n, 1)
			total[game] += float64(n) / 12000
		}
	}
	assert.InDeltaMapValues(t, map[string]float64{"a": 0.1, "b": 0.55, "c": 0.35, "d": 0}, total, 0.01)
}

func TestEachRoundOfRecursionIsAGroupOfItsOwn(t *testing.T) {
	segments := []gym.Segment{
		{Role: "system"}, {Role: "user", TokenIDs: []int{1, 2}}, {Role: "assistant", TokenIDs: []int{3}},
		{Role: "user", TokenIDs: []int{4}}, {Role: "assistant", TokenIDs: []int{5}},
	}
	sample := func(rewards ...float64) Sample {
		last := &rewards[len(rewards)-1]
		seat := gym.Seat{Reward: last, GameReward: last, Conversation: segments[:1+2*len(rewards)]}
		for _, reward := range rewards {
			seat.Workflows = append(seat.Workflows, gym.Workflow{Reward: &reward})
		}
		return Sample{Episode: &gym.Episode{Seats: []gym.Seat{seat}}}
	}
	rounds := byRound([]Sample{sample(0.625, 1), sample(0)})
	require.Len(t, rounds, 2)
	assert.Equal(t, []float64{0.625, 0, 1}, []float64{rounds[0][0].Reward(), rounds[0][1].Reward(), rounds[1][0].Reward()})
	assert.Equal(t, []gym.Segment{{Role: "user", Restart: true, TokenIDs: []int{1, 2, 3, 4}}, segments[4]}, rounds[1][0].Episode.Seats[0].Conversation,
		"the first plan is only context for the second")
}

func TestGRPOWithNothingToLearnFromSaysSo(t *testing.T) {
	b := newBench(t, &fake{})
	b.train("max_turns = 2\n" + header + stageText("g", "grpo", `games = "marketplace"`, `opponents = "hardliner"`, "steps = 4", "episodes = 4", "group = 2"))
	assert.Contains(t, strings.Join(b.warnings, "\n"), "stage g: for 3 steps no group's rewards have differed")
}

func TestAnOpponentsModelSwappedInMidTrainingStopsIt(t *testing.T) {
	server := modeltest.Start(t, func(c modeltest.Call) {
		c.Send(200, fmt.Sprintf(`{"model":"v%d","choices":[{"message":{"content":"{\"action\":\"walk_away\"}"}}]}`, c.Number/10))
	})
	b := newBench(t, &fake{})
	config := filepath.Join(b.dir, "gym.toml")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil, "[agents.m]\nprovider = 'openai'\nmodel = 'm'\nbase_url = '%s/v1'", server.URL), 0o600))
	var err error
	b.options.Roster, err = agents.NewRoster(agents.Options{Config: config, Concurrency: 1})
	require.NoError(t, err)
	err = b.try(header + stageText("p", "ppo", `opponents = "m"`, "steps = 5", "episodes = 4"))
	require.ErrorContains(t, err, "the model of agent m was v0, and its server now reports v1")
	assert.Len(t, b.updates, 2)
}
