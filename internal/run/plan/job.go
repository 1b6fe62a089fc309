package plan

import (
	"context"
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// A Job is one planned episode.
type Job struct {
	Game       gym.Game
	Agents     []gym.Agent // one for each role
	Tested     []int       // the seats of the lineup's contestants
	Opener     int
	Mute, Deaf bool // of the seats under test

	plan         *Plan
	lineup       *Lineup
	index, group int
	start        int                 // counts the groups of its game that come before its own
	rollout      int                 // which of its group it is
	history      *history            // nil unless its first turns are given
	maxTurns     int                 // 0 for the game's default
	relabelled   bool                // in the episode that it plays again
	nth          int                 // which opponent of its group it has, where the group meets each
	scenario     func() gym.Scenario // set where jobs share one
}

func (p *Plan) job(lineup *Lineup, index int) Job {
	j := Job{plan: p, lineup: lineup, index: index, rollout: index % p.Group, maxTurns: p.MaxTurns, Mute: p.Mute, Deaf: p.Deaf}
	j.group, j.nth = index/p.Group/p.width(), index/p.Group%p.width()
	j.Game, j.start = p.Games[j.group%len(p.Games)], j.group/len(p.Games)
	info := j.Game.Info()
	openers, seats := OrFirstSeat(info.Openers), OrFirstSeat(info.Trainees)
	if len(lineup.Contestants) == len(info.Roles) {
		for seat, c := range lineup.Contestants {
			j.Agents, j.Tested = append(j.Agents, c.Agent), append(j.Tested, seat)
		}
		j.Opener = openers[j.start%len(openers)]
		return j
	}
	if p.Role != "" {
		seats = []int{slices.Index(info.Roles, p.Role)}
	}
	role, opener, opponent := cross(j.start, len(seats), len(openers), len(p.Opponents))
	if p.EachOpponent {
		opponent = j.nth
	}
	j.Agents, j.Tested = slices.Repeat([]gym.Agent{p.Opponents[opponent]}, len(info.Roles)), seats[role:role+1]
	j.Agents[seats[role]] = lineup.Contestants[0].Agent
	j.Opener = openers[(opener+seats[role])%len(openers)] // what must be even is whether the trainee opens
	return j
}

// OrFirstSeat returns a game's openers or trainees, or seat 0 if it lists none.
func OrFirstSeat(seats []int) []int {
	if len(seats) == 0 {
		return []int{0}
	}
	return seats
}

// cross picks a role, an opener and an opponent for a start. Every run of roles x openers x opponents starts
// holds each combination once, and in a shorter run each of the three is as even as it can be.
func cross(start, roles, openers, opponents int) (role, opener, opponent int) {
	return start % roles, against(start, roles, openers), against(start, roles*openers, opponents)
}

// against cycles through n values so that each meets every value of another cycle. Two cycles whose lengths
// share a factor would repeat before that, so this one slips a step each time they would.
func against(start, other, n int) int {
	period := other
	for period%n != 0 {
		period += other
	}
	return (start + start%(other*n)/period) % n
}

func (j Job) seed() uint64 {
	return draw.Seed(j.plan.Seed, j.Game.Info().Name, string(j.plan.Split), j.start)
}

// ID is that of the job's episode.
func (j Job) ID() string { return draw.ID(j.lineup.Hash, j.index) }

// Scenario is that of the job's group.
func (j Job) Scenario() gym.Scenario {
	if j.scenario != nil {
		return j.scenario()
	}
	return j.plan.scenarioOf(j.group)
}

func (p *Plan) scenarioOf(group int) gym.Scenario {
	start := group / len(p.Games)
	if p.Preset == presetPaper {
		start /= paperOpponents * paperTrials
	}
	return p.Draw(p.Games[group%len(p.Games)], start)
}

// Draw returns scenario i of a game.
func (s *Spec) Draw(game gym.Game, i int) gym.Scenario {
	name := game.Info().Name
	seed := draw.Seed(s.Seed, name, string(s.Split))
	if s.Scenarios != nil {
		return s.Scenarios.Draw(name, seed, i)
	}
	return game.Draw(s.Split, seed, i)
}

// Play plays and scores the episode. If ctx ends, the episode so far comes with the error.
func (j Job) Play(ctx context.Context) (*gym.Episode, error) {
	p, name, scenario := j.plan, j.Game.Info().Name, j.Scenario()
	foresight := make([]gym.Foresight, len(j.Agents))
	for _, seat := range j.Tested {
		if len(j.Agents) > 1 { // there must be someone to predict
			foresight[seat] = p.Tom
		}
	}
	match := gym.Match{
		Game: j.Game, Scenario: scenario, Foresight: foresight, Agents: j.history.seat(j.Agents), Opener: j.Opener,
		MaxTurns: j.maxTurns, Seed: j.seed(), Rollout: j.rollout, Split: p.Split,
	}
	if j.Mute {
		match.Mute = j.Tested
	}
	if j.Deaf {
		match.Deaf = j.Tested
	}
	e, err := gym.Play(ctx, match)
	if e == nil {
		return nil, err
	}
	e.ID, e.Index, e.Group = j.ID(), j.index, draw.ID(j.lineup.Hash, name, j.start)
	if p.EachOpponent {
		e.Group = draw.ID(e.Group, j.nth)
	}
	if j.relabelled || p.relabels(scenario) {
		e.RelabelledFrom = gym.Test
	}
	e.Run.Seed, e.Run.SettingsHash, e.Run.SharedHash, e.Run.Settings = p.Seed, j.lineup.Hash, p.sharedHash, p.Settings
	for i, seat := range j.Tested {
		e.Seats[seat].Trainee, e.Seats[seat].Entrant = true, j.lineup.Contestants[i].Entrant
	}
	for seat, agent := range j.Agents {
		e.Seats[seat].BriefReplaced = !e.Seats[seat].Trainee && p.lostBrief(agent)
	}
	e.Pair = j.pair(e.Pair)
	if j.history != nil {
		e.Branch = new(j.history.Branch)
		e.Branch.Rollout = j.rollout
	}
	p.Score(ctx, e, scenario)
	if p.NoReasoning {
		e = record.WithoutReasoning(e)
	}
	return e, context.Cause(ctx)
}

// pair adds to the pair that [gym.Play] gives: it is the same start against the same opponent, or between the same two
// in either order.
func (j Job) pair(ofMatch string) string {
	var others []string
	if len(j.Tested) > 1 {
		for _, c := range j.lineup.Contestants {
			others = append(others, c.fingerprint())
		}
	}
	slices.Sort(others)
	info := j.Game.Info()
	for seat, agent := range j.Agents {
		if !slices.Contains(j.Tested, seat) {
			others = append(others, info.Roles[seat], fingerprint(agent))
		}
	}
	if info.Version == 2 && j.plan.Rules == 2 { // some scenarios are the same under both rules
		others = append(others, "rules 2")
	}
	return draw.ID(ofMatch, j.rollout, others)
}
