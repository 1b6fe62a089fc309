package curricula

import (
	"context"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/run"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/run/runner"
	"github.com/socialrl-gym/socialrl/internal/score"
)

// A batch is one step's episodes. The loop's state knows nothing of it until its step is taken.
type batch struct {
	step    int
	mix     map[string]float64
	starts  map[string]int // the loop's, with this batch counted
	version int            // of the policy that plays it

	jobs        []plan.Job
	assumedCost float64

	played []Sample // errors included, with those of a group side by side
	err    error    // why it could not be planned or played
	took   time.Duration
}

// A lineup is who plays a loop's episodes.
type lineup struct {
	tested    []seated // the policy, or each teacher as many times as its weight
	opponents []gym.Agent
	version   int // of the policy when they were seated
}

type seated struct {
	agent gym.Agent
	tom   bool
}

// collect returns the episodes of the loop's step, and plays them unless they were played ahead.
func (t *training) collect(ctx context.Context, l *loop, cutoff *runner.Cutoff) (*batch, error) {
	b := l.ahead
	l.ahead = nil
	if b == nil {
		l.lineup = nil
		b = t.planBatch(ctx, l, l.state.Step)
		t.playBatch(ctx, l, b, cutoff)
	}
	return b, b.err
}

func (t *training) seatLineup(ctx context.Context, l *loop) (*lineup, error) {
	newAgent := t.learner.Agent
	if l.overlap > 0 {
		newAgent = t.learner.(Overlapper).FrozenAgent
	}
	lined := &lineup{version: l.version}
	if l.Kind != kindSFT {
		policy, err := t.agent(ctx, newAgent, AgentRequest{Name: l.name, Explore: true})
		if err != nil {
			return nil, err
		}
		lined.tested = []seated{{policy, l.to.tom}}
	}
	teachers, err := t.seatTeachers(ctx, newAgent, l.demos.teachers)
	if err != nil {
		return nil, err
	}
	for i, agent := range teachers {
		lined.tested = append(lined.tested, seated{agent, l.demos.teachers[i].tom}) // it plays as it always does
	}
	opponents, err := t.seatAll(ctx, newAgent, l.opponents, l.dirAt(l.state.Kept))
	if err != nil {
		return nil, err
	}
	// A plan meets its opponents in turn, and a heavy one's turns must not all come together.
	lined.opponents = draw.Sample(draw.Rand(l.seed), opponents, len(opponents))
	return lined, nil
}

// planBatch lists a step's jobs for the loop's lineup, which it seats if there is none.
func (t *training) planBatch(ctx context.Context, l *loop, step int) *batch {
	b := &batch{step: step, mix: l.mix(l.state.Val), starts: maps.Clone(l.state.Starts), version: l.version}
	groups := allocateGroups(draw.Rand(draw.Mix(l.seed, -step)), l.games, b.mix, l.Episodes/l.Group)
	if l.File != "" {
		b.played, b.err = t.readDemos(l, groups, b.starts)
		return b
	}
	if l.lineup == nil {
		if l.lineup, b.err = t.seatLineup(ctx, l); b.err != nil {
			return b
		}
	}
	b.version = l.lineup.version
	for _, game := range l.games {
		if groups[game] == 0 {
			continue
		}
		spec := t.spec(game, gym.Train, l.seed)
		spec.Opponents, spec.Group, spec.Terms, spec.Own = l.lineup.opponents, l.Group, t.terms, t.own
		spec.SkipBehavior, spec.SkipDiligence = false, true // the metrics count leaks
		var plans []*plan.Plan
		for _, tested := range l.lineup.tested {
			spec.Entrants, spec.Tom = plan.Solo(tested.agent), foresight(tested.tom)
			p, err := plan.New(spec)
			if err != nil {
				return &batch{err: err}
			}
			plans, b.assumedCost = append(plans, p), max(b.assumedCost, run.AssumedCost(p))
		}
		for range groups[game] {
			// Seats and opponents come in turn, so teachers that did too would each meet only some of them.
			p := plans[draw.Nth(draw.Seed(l.seed, game, "teacher"), len(plans), b.starts[game])]
			b.jobs = slices.AppendSeq(b.jobs, p.GroupJobs(b.starts[game]))
			b.starts[game]++
		}
	}
	return b
}

func (t *training) playBatch(ctx context.Context, l *loop, b *batch, cutoff *runner.Cutoff) {
	if b.jobs == nil { // it was read from a file, or could not be planned
		return
	}
	defer func(began time.Time) { b.took = time.Since(began) }(time.Now())
	progress, done := l.progress(b.step), 0
	b.played = make([]Sample, len(b.jobs))
	cutoff.BeginBatch(len(b.jobs))
	b.err = t.play(ctx, slices.All(b.jobs), b.assumedCost, cutoff, func(i int, sample Sample) {
		b.played[i], done = sample, done+1
		t.doing("%s, episode %d/%d", progress, done, len(b.played))
	})
}

// allocateGroups shares n groups among games. Each gets its share rounded down or up, and on average exactly its share.
func allocateGroups(rng *rand.Rand, games []string, mix map[string]float64, n int) map[string]int {
	games = slices.DeleteFunc(slices.Clone(games), func(game string) bool { return mix[game] == 0 })
	counts, reach, allocated := map[string]int{}, rng.Float64(), 0
	for i, game := range games {
		reach += mix[game] * float64(n)
		upTo := min(n, int(math.Floor(reach)))
		if i == len(games)-1 {
			upTo = n
		}
		counts[game], allocated = upTo-allocated, upTo
	}
	return counts
}

// prepare turns a step's episodes into its update's samples. It is the one way to a learner, and no error passes it.
func (l *loop) prepare(played []Sample) (samples []Sample) {
	for group := range slices.Chunk(played, l.Group) {
		group = slices.DeleteFunc(slices.Clone(group), func(s Sample) bool { return !s.scored() })
		switch l.method() {
		case SFT:
			group = l.filterDemos(group)
		case GRPO:
			rounds := byRound(group)
			group = nil
			for _, round := range rounds {
				group = append(group, withAdvantages(round)...)
			}
		case Distill:
			for i := range group {
				group[i].Teacher = l.teachers[group[i].Episode.Game].dir
			}
		}
		samples = append(samples, group...)
	}
	return samples
}

// equalRewards is the spread below which a group's rewards differ only by rounding, which dividing by their
// deviation would blow up.
const equalRewards = 1e-6

// withAdvantages is GRPO's baseline: (reward - mean) / deviation over a group, in which each episode counts once
// however long it is. A group that errors have left with one episode has nothing to compare.
func withAdvantages(group []Sample) []Sample {
	if len(group) < 2 {
		return nil
	}
	rewards := make([]float64, len(group))
	for i, sample := range group {
		rewards[i] = sample.Reward()
	}
	if floats.Max(rewards)-floats.Min(rewards) < equalRewards {
		return group
	}
	mean, deviation := stat.PopMeanStdDev(rewards, nil)
	for i := range group {
		group[i].Advantage = (rewards[i] - mean) / deviation
	}
	return group
}

// spec is what every episode of a game on a split has in common, with no one seated yet.
func (c *curriculum) spec(game string, split gym.Split, seed uint64) plan.Spec {
	spec := plan.Spec{Source: plan.FromRecipe, Games: []gym.Game{c.game(game)}, Split: split, Seed: seed, MaxTurns: c.recipe.top.MaxTurns}
	spec.Rules, spec.Mute, spec.Deaf = c.rules, c.recipe.top.Mute, c.recipe.top.Deaf
	spec.Scorer = score.Scorer{Judge: c.judge, RubricsOnly: true, SkipBehavior: true}
	if c.files != nil && c.files[gym.Train].Len(game) > 0 { // or else they are generated
		spec.Scenarios = c.files[split]
	}
	return spec
}

// play passes each job's episode to take, one at a time, with the job's position. assumedCost is that of a long episode.
func (t *training) play(
	ctx context.Context, jobs iter.Seq2[int, plan.Job], assumedCost float64, cutoff *runner.Cutoff, take func(int, Sample),
) error {
	workers := runner.Runner{Roster: t.roster, Cutoff: cutoff, Warn: t.warn, Snapshots: t.snapshots, AssumedCost: assumedCost}
	if batcher, ok := t.learner.(Batcher); ok {
		workers.Workers = batcher.Concurrency()
	}
	began, waited, byModels := time.Now(), t.outages.Waited(), 0
	err := workers.Run(t.outages.Attach(ctx), func(yield func(runner.Task) bool) {
		for i, job := range jobs {
			keep := func(e *gym.Episode) error {
				if t.playedByModel(job, e) {
					byModels++
				}
				take(i, Sample{Episode: e, Scenario: job.Scenario(), Seat: job.Tested[0]})
				return nil
			}
			if !yield(runner.Task{Agents: job.Agents, Play: job.Play, Keep: keep}) {
				return
			}
		}
	})
	if err != nil {
		return playError{err}
	}
	if t.outages.Waited() == waited {
		t.stopwatch.add(playRate, byModels, time.Since(began))
	}
	return nil
}

func (s Sample) scored() bool { return s.Episode.Status == gym.StatusOK }

func (s Sample) utility() float64 { return *s.Episode.Seats[s.Seat].Utility }

// foresight is how a trainee that makes predictions makes them: in the same reply as its move.
func foresight(tom bool) gym.Foresight {
	if tom {
		return gym.Scaffold
	}
	return ""
}
