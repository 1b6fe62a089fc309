package plan

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"sync"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// defaultStarts crosses two roles, two openers and the five opponents of the default pool once.
const defaultStarts = 20

// A Plan is every episode of a spec. Each follows from the spec, its lineup and its index alone, so no work on a plan
// grows with its size but playing it. It never changes.
//
// Its episodes come in groups, which are numbered across the games: start 0 of each game, then start 1, and so on.
// A larger N therefore only adds to the end, and a run that is stopped early has covered the games evenly.
// With EachOpponent a group is played against one opponent after another, before the next begins and in one shard.
type Plan struct {
	Spec
	Contestants []Contestant
	Lineups     []Lineup
	// Settings is the [record.Settings] that every episode stores.
	Settings json.RawMessage
	// Rematch is set where the jobs are listed by a file. The fields above then only sum them up.
	Rematch *Rematch

	sharedHash string
	starts     []int // how many each game has
}

// A Contestant is an agent under test.
type Contestant struct {
	Agent   gym.Agent
	Entrant string // set if it is one of several checkpoints that form an entrant
}

// A Lineup is who is under test in a series of episodes: one contestant, or in a round-robin one a seat.
type Lineup struct {
	Contestants []Contestant
	Hash        string // of all that decides its episodes
}

// New checks a spec. It calls no model.
func New(s Spec) (*Plan, error) {
	if err := s.resolve(); err != nil {
		return nil, err
	}
	if s.Preset == presetPaper && s.Opponents != nil && len(s.Opponents) != paperOpponents {
		return nil, s.Refuse("opponents", "--preset paper takes %d opponents, not %d", paperOpponents, len(s.Opponents))
	}
	if !slices.ContainsFunc(s.Games, func(game gym.Game) bool { return game.Info().MaxTurns != s.MaxTurns }) {
		s.MaxTurns = 0 // so that naming the default changes no id
	}
	p := &Plan{Spec: s}
	for _, game := range s.Games {
		starts := s.N / s.Group
		if s.N == 0 && s.Scenarios != nil {
			starts = s.Scenarios.Len(game.Info().Name)
		} else if s.N == 0 {
			starts = (defaultStarts + s.Group - 1) / s.Group
		}
		p.starts = append(p.starts, starts)
	}
	p.Contestants = contestantsOf(s.Entrants)
	p.hash(p.settings())
	p.formLineups()
	return p, nil
}

func contestantsOf(entrants []agents.Entrant) (contestants []Contestant) {
	for _, entrant := range entrants {
		for _, member := range entrant.Members {
			c := Contestant{Agent: member}
			if member.Name() != entrant.Name {
				c.Entrant = entrant.Name
			}
			contestants = append(contestants, c)
		}
	}
	return contestants
}

func (c Contestant) name() string { return cmp.Or(c.Entrant, c.Agent.Name()) }

// Identify says what decides an agent's play, and gives its model's version if that is known.
func Identify(agent gym.Agent) (fingerprint, snapshot string) {
	if identifier, ok := agent.(gym.Identifier); ok {
		fingerprint, _, snapshot = identifier.Identity()
	}
	return agent.Name() + fingerprint, snapshot
}

func fingerprint(agent gym.Agent) string {
	fingerprint, _ := Identify(agent)
	return fingerprint
}

func (c Contestant) fingerprint() string { return c.Entrant + "/" + fingerprint(c.Agent) }

func (p *Plan) settings() record.Settings {
	settings := record.Settings{
		Tournament: p.kind(), Preset: p.Preset, Games: GameNames(p.Games), Role: p.Role, Split: p.Split, Group: p.Group,
		MaxTurns: p.MaxTurns, Tom: p.Tom, Mute: p.Mute, Deaf: p.Deaf, Reward: p.Terms, EachOpponent: p.EachOpponent,
		OwnRewards: p.Own.Settings(),
	}
	if p.Rules == 2 { // rules 1 keep the hashes that they had before there was a choice
		settings.Rules = 2
	}
	if p.Scenarios != nil && p.Source != FromRecipe {
		settings.Scenarios = p.Scenarios.Digest()
	}
	for _, opponent := range p.Opponents {
		settings.Opponents = append(settings.Opponents, opponent.Name())
	}
	if p.Judge != nil {
		settings.Judge = p.Judge.Name()
	}
	return settings
}

// hash fixes the settings that the plan's episodes store, and the hash of all that its lineups share.
func (p *Plan) hash(settings record.Settings) {
	shared := []any{p.Seed}
	for _, opponent := range p.Opponents {
		shared = append(shared, fingerprint(opponent))
	}
	if p.Judge != nil {
		shared = append(shared, fingerprint(p.Judge))
	}
	for _, game := range p.Games {
		shared = append(shared, game.Info().Version, game.Info().Digest)
	}
	p.Settings, _ = json.Marshal(settings) // strings and numbers always marshal
	p.sharedHash = draw.ID(append(shared, []byte(p.Settings))...)
}

func (p *Plan) formLineups() {
	for i, a := range p.Contestants {
		if p.kind() != record.RoundRobin {
			p.Lineups = append(p.Lineups, p.lineupOf(a))
			continue
		}
		for j, b := range p.Contestants {
			if i != j && (a.Entrant == "" || a.Entrant != b.Entrant) {
				p.Lineups = append(p.Lineups, p.lineupOf(a, b))
			}
		}
	}
}

func (p *Plan) lineupOf(contestants ...Contestant) Lineup {
	parts := []any{p.sharedHash}
	for _, c := range contestants {
		parts = append(parts, c.fingerprint())
	}
	return Lineup{contestants, draw.ID(parts...)}
}

// Runs returns the plans whose settings the episodes store: this one, or in a rematch one for each run in its file.
func (p *Plan) Runs() []*Plan {
	if p.Rematch != nil {
		return p.Rematch.runs
	}
	return []*Plan{p}
}

// Example returns a scenario of one of the plan's games.
func (p *Plan) Example(game gym.Game) gym.Scenario {
	if p.Rematch != nil {
		return p.Rematch.examples[game.Info().Name].Scenario()
	}
	return p.Draw(game, 0)
}

// Jobs yields the episodes of the plan's shard, in order.
func (p *Plan) Jobs() iter.Seq[Job] {
	if p.Rematch != nil {
		return slices.Values(p.Rematch.jobs)
	}
	return func(yield func(Job) bool) {
		for round := range p.wholeRounds() + 1 {
			if group, ok := p.groupIn(round); ok && !p.eachJob(group, yield) {
				return
			}
		}
	}
}

// GroupJobs yields the episodes of one group for every lineup, however few the spec asks for. They share one scenario,
// which can be costly to lay out.
func (p *Plan) GroupJobs(group int) iter.Seq[Job] {
	return func(yield func(Job) bool) { p.eachJob(group, yield) }
}

func (p *Plan) eachJob(group int, yield func(Job) bool) bool {
	scenario := sync.OnceValue(func() gym.Scenario { return p.scenarioOf(group) })
	for place := range p.meetings(group) * p.Group {
		for i := range p.Lineups {
			job := p.job(&p.Lineups[i], p.firstIndex(group)+place)
			job.scenario = scenario
			if !yield(job) {
				return false
			}
		}
	}
	return true
}

// width is how many times a group is played at most.
func (p *Plan) width() int {
	if p.EachOpponent {
		return len(p.Opponents)
	}
	return 1
}

// meetings is how many times a group is played. A game of one seat leaves the rest of its indexes unused.
func (p *Plan) meetings(group int) int {
	if p.EachOpponent && OneSeat(p.Games[group%len(p.Games)]) {
		return 1
	}
	return p.width()
}

func (p *Plan) firstIndex(group int) int { return group * p.width() * p.Group }

// Groups are dealt to shards in rounds, one each and in no fixed order, or a shard would get one role or opponent.
// The last round may be short.
func (p *Plan) wholeRounds() int { return slices.Max(p.starts) * len(p.Games) / p.Shard.Of }

// groupIn returns the group that a round deals to the plan's shard, if the plan has that group.
func (p *Plan) groupIn(round int) (group int, ok bool) {
	group = round
	if p.Shard.Of > 1 {
		group = draw.Position(p.Seed, p.Shard.Of, round, p.Shard.Index)
	}
	return group, group >= 0 && group/len(p.Games) < p.starts[group%len(p.Games)] // among over 2^62 shards it can overflow
}

// At returns the first lineup's episode with an index, however large.
func (p *Plan) At(index int) Job { return p.job(&p.Lineups[0], index) }

// JobOf returns the job that played an episode, if it is one of the plan's shard.
func (p *Plan) JobOf(e *gym.Episode) (Job, bool) {
	if p.Rematch != nil {
		if i, ok := p.Rematch.byID[e.ID]; ok {
			return p.Rematch.jobs[i], true
		}
		return Job{}, false
	}
	i := slices.IndexFunc(p.Lineups, func(l Lineup) bool { return l.Hash == e.Run.SettingsHash })
	if i < 0 || e.Index < 0 {
		return Job{}, false
	}
	job := p.job(&p.Lineups[i], e.Index)
	dealt, ok := p.groupIn(job.group / p.Shard.Of)
	return job, ok && dealt == job.group && job.nth < p.meetings(dealt) && job.ID() == e.ID
}

// Sample yields jobs, each with the number of the shard's episodes that it stands for. The numbers sum to just that
// of its episodes. They are exact for each game and seating too, except in a shard of more than 720 groups for each
// game and opponent, and of more than atLeast groups: there the first stand for the rest.
func (p *Plan) Sample(atLeast int) iter.Seq2[Job, int] {
	if p.Rematch != nil {
		return p.Rematch.each
	}
	// The seating repeats after roles x openers x opponents starts, and up to four seats the first two divide 720.
	cycle := len(p.Games) * max(1, len(p.Opponents)/p.width()) * 720
	rounds := p.wholeRounds()
	sampled := min(rounds, (atLeast/cycle+1)*cycle)
	if p.N == 0 { // the games may differ in size, and none is larger than its file
		sampled = rounds
	}
	return func(yield func(Job, int) bool) {
		for i := range sampled + 1 {
			round, standsFor := rounds, 1
			if i < sampled {
				round, standsFor = i, (rounds-i+sampled-1)/sampled
			}
			group, ok := p.groupIn(round)
			if !ok {
				continue
			}
			for nth := range p.meetings(group) {
				for l := range p.Lineups {
					if !yield(p.job(&p.Lineups[l], p.firstIndex(group)+nth*p.Group), standsFor*p.Group) {
						return
					}
				}
			}
		}
	}
}
