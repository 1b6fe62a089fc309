package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/score"
)

// A Rematch is the jobs that play a file's games again.
//
// Each run in the file gets a plan of its own with that run's settings, and each job keeps its episode's index. So a
// rematch's episodes are those that the run itself would have made with the same agents, down to their ids, and
// can be resumed, reported on and played again like any others.
type Rematch struct {
	Recalled []Recalled
	// RecalledJudge is set where the judge is the file's.
	RecalledJudge bool
	// Unpaired counts the jobs that should have the pair of their recorded episode, and do not.
	Unpaired int

	runs     []*Plan
	jobs     []Job
	byID     map[string]int // in jobs
	examples map[string]Job // the first of each game, from any shard
}

// each is a sample in which every job stands for itself.
func (r *Rematch) each(yield func(Job, int) bool) {
	for _, job := range r.jobs {
		if !yield(job, 1) {
			return
		}
	}
}

// A rematcher makes the jobs of a rematch.
type rematcher struct {
	Flags
	recaller
	given       Spec         // the flags, parsed
	contestants []Contestant // named by the flags; none for the file's own
	jobs        []Job
	taken       map[string]*recordedScenario // by the job's id
	unpaired    map[string]bool
}

func (f Flags) rematch(roster *agents.Roster, warn func(string)) (*Plan, error) {
	runs, err := f.chosenRuns(warn)
	if err != nil {
		return nil, err
	}
	r, err := f.newRematcher(roster, runs, warn)
	if err != nil {
		return nil, err
	}
	var plans []*Plan
	for _, run := range runs {
		p, err := r.planOf(run)
		if err != nil {
			return nil, err
		}
		for i := range run.episodes {
			if err := r.addJobs(p, run, &run.episodes[i]); err != nil {
				return nil, r.given.Blame("rematch", err)
			}
		}
		plans = append(plans, p)
	}
	return r.whole(plans, warn)
}

func (f Flags) newRematcher(roster *agents.Roster, runs []*recordedRun, warn func(string)) (r *rematcher, err error) {
	r = &rematcher{Flags: f, taken: map[string]*recordedScenario{}, unpaired: map[string]bool{}}
	r.recaller = recaller{roster: roster, agentFlag: "--agent", bySeat: map[*recordedSeat]gym.Agent{}}
	if f.Tournament {
		r.agentFlag = "--agents"
	}
	f.Games = nil // which have been chosen, and may be games that only the file defines
	if names.Fold(f.Judge) == off {
		f.Judge = ""
	}
	if r.given, err = f.Spec(roster, warn); err != nil {
		return nil, err
	}
	r.contestants = contestantsOf(r.given.Entrants)
	return r, r.recallJudge(runs)
}

// whole returns the plan of all the jobs, which came from these.
func (r *rematcher) whole(runs []*Plan, warn func(string)) (*Plan, error) {
	whole := &Plan{Spec: Spec{Scorer: r.given.Scorer, Tournament: r.Tournament, briefReplaced: r.given.briefReplaced}}
	whole.Rematch = &Rematch{runs: runs, Recalled: r.recalled, Unpaired: len(r.unpaired)}
	whole.Own = score.OwnTerms{}
	for _, p := range runs {
		maps.Copy(whole.Own, p.Own)
	}
	whole.Rematch.RecalledJudge = whole.Judge != nil && r.Judge == ""
	if err := whole.takeJobs(r.jobs, r.given.Shard); err != nil {
		return nil, err
	}
	whole.MaxTurns, whole.Tom = demandOn(r.roster.IsModel, r.jobs)
	if len(r.Opponents) == 0 { // those that are named have been warned of
		whole.WarnOfReplacedBriefs(warn)
	}
	return whole, nil
}

// recallJudge takes the file's judge, unless the flags name one.
func (r *rematcher) recallJudge(runs []*recordedRun) (err error) {
	if r.Judge != "" {
		return nil
	}
	name := ""
	for _, run := range runs {
		if name = cmp.Or(name, run.Judge); run.Judge != "" && run.Judge != name {
			return r.given.Refuse("judge", "the file had both %s and %s: name one, or %s", name, run.Judge, off)
		}
	}
	if r.given.Judge, err = JudgeNamed(r.roster, name); err != nil {
		return r.given.Refuse("judge", "the file's was %s, which cannot be made here. Name another, or %s (%w)", name, off, err)
	}
	return nil
}

// planOf returns a plan that has a run's settings, with what the flags change, and as yet no lineup.
func (r *rematcher) planOf(run *recordedRun) (*Plan, error) {
	settings, err := r.settingsFor(run, &r.given)
	if err != nil {
		return nil, err
	}
	p := &Plan{Spec: Spec{
		Rules: max(1, run.Rules), Split: run.Split, Seed: run.seed, Group: run.Group, Tournament: settings.Tournament != "",
		Tom: settings.Tom, Mute: settings.Mute, Deaf: settings.Deaf, EachOpponent: run.EachOpponent, briefReplaced: r.given.briefReplaced,
	}}
	if p.Own = r.given.Own; r.Rewards == nil {
		if p.Own, err = recallRewards(r.roster, run.OwnRewards); err != nil {
			return nil, r.given.Blame("reward", err)
		}
	}
	p.Terms, p.NoReasoning, settings.OwnRewards, settings.Judge = settings.Reward, r.NoReasoning, p.Own.Settings(), ""
	if r.given.Judge != nil && (run.Judge != "" || r.Judge != "") {
		p.Judge, settings.Judge = r.given.Judge, r.given.Judge.Name()
	}
	for _, name := range run.Games {
		if game := run.games[name]; game != nil {
			p.Games = append(p.Games, game)
		} else if game, err := games.Named(name); err == nil { // which only goes into the hash
			p.Games = append(p.Games, games.Under(game, p.Rules))
		}
	}
	if !r.replacesOpponents(run) {
		p.Opponents, err = r.pool(run)
		p.hash(settings)
		return p, r.given.Blame("rematch", err)
	}
	p.Opponents = slices.SortedStableFunc(slices.Values(r.given.Opponents), ByName)
	if r.gave("each-opponent") {
		p.EachOpponent = r.EachOpponent
	}
	if p.EachOpponent {
		p.Opponents = distinctAgents(p.Opponents)
	}
	settings.EachOpponent, settings.Opponents = p.EachOpponent, nil
	for _, opponent := range p.Opponents {
		settings.Opponents = append(settings.Opponents, opponent.Name())
	}
	p.hash(settings)
	return p, nil
}

func (r *rematcher) replacesOpponents(run *recordedRun) bool {
	return len(r.given.Opponents) > 0 && len(run.Opponents) > 0
}

// addJobs adds those that play one recorded episode again, but for any that another has added.
func (r *rematcher) addJobs(p *Plan, run *recordedRun, e *recordedEpisode) error {
	seated, err := r.lineupsFor(e, run.Tournament == record.RoundRobin)
	if err != nil {
		return err
	}
	meetings, width, err := r.meetingsFor(p, run, e)
	if err != nil {
		return err
	}
	group := e.start*len(run.Games) + slices.Index(run.Games, e.game.Info().Name)
	for _, contestants := range seated {
		lineup := p.lineupOf(contestants...)
		for nth, opponent := range meetings {
			j := Job{
				Game: e.game, Opener: e.opener, Mute: p.Mute, Deaf: p.Deaf, plan: p, lineup: &lineup,
				index: (group*width+nth)*run.Group + e.rollout, group: group, start: e.start, nth: nth,
				rollout: e.rollout, scenario: e.load, maxTurns: e.maxTurns, relabelled: e.relabelled,
			}
			for i, seat := range e.seats {
				j.Agents = append(j.Agents, opponent)
				if seat.tested {
					j.Agents[i], j.Tested = contestants[len(j.Tested)].Agent, append(j.Tested, i)
				}
			}
			id := j.ID()
			switch earlier := r.taken[id]; {
			case earlier == nil:
				r.taken[id], r.jobs = e.scenario, append(r.jobs, j)
			case earlier.id != e.scenario.id:
				return errTwoScenarios
			}
			sameOthers := !r.replacesOpponents(run) && (len(contestants) == 1 || r.contestants == nil)
			ofMatch := draw.ID(e.scenario.id, e.opener, e.maxTurns, j.seed()) // as gym.Play will make it
			if sameOthers && j.pair(ofMatch) != e.pair {
				r.unpaired[id] = true
			}
		}
	}
	return nil
}

// lineupsFor lists who takes an episode's seats under test. A contestant joins a round-robin as a further entrant.
func (r *rematcher) lineupsFor(e *recordedEpisode, roundRobin bool) (lineups [][]Contestant, err error) {
	if r.contestants != nil && !roundRobin {
		for _, c := range r.contestants {
			lineups = append(lineups, []Contestant{c})
		}
		return lineups, nil
	}
	var own []Contestant
	for _, seat := range e.seats {
		isNamed := func(c Contestant) bool { return c.name() == cmp.Or(seat.entrant, seat.agent) }
		if !seat.tested || slices.ContainsFunc(r.contestants, isNamed) {
			continue
		}
		agent, err := r.agentIn(seat, roundRobin)
		if err != nil {
			return nil, err
		}
		own = append(own, Contestant{agent, seat.entrant})
	}
	if r.contestants == nil {
		return [][]Contestant{own}, nil
	}
	for _, c := range r.contestants {
		for _, other := range slices.Concat(own, r.contestants) {
			if other.name() != c.name() {
				lineups = append(lineups, []Contestant{c, other}, []Contestant{other, c})
			}
		}
	}
	return lineups, nil
}

// meetingsFor gives the opponents of an episode's game, each by its place among the width that a game can have.
// New opponents get the games that a run would have dealt them.
func (r *rematcher) meetingsFor(p *Plan, run *recordedRun, e *recordedEpisode) (meetings map[int]gym.Agent, width int, err error) {
	width = p.width()
	if !r.replacesOpponents(run) && run.EachOpponent {
		width = max(1, len(run.Opponents))
	}
	other := slices.IndexFunc(e.seats, func(seat *recordedSeat) bool { return !seat.tested })
	switch {
	case other < 0:
		return map[int]gym.Agent{0: nil}, width, nil
	case !r.replacesOpponents(run):
		opponent, err := r.agentIn(e.seats[other], false)
		return map[int]gym.Agent{e.meeting: opponent}, width, err
	case p.EachOpponent:
		return maps.Collect(slices.All(p.Opponents)), width, nil
	}
	info := e.game.Info()
	roles := len(OrFirstSeat(info.Trainees))
	if run.Role != "" {
		roles = 1
	}
	_, _, dealt := cross(e.start, roles, len(OrFirstSeat(info.Openers)), len(p.Opponents))
	return map[int]gym.Agent{0: p.Opponents[dealt]}, width, nil
}

// takeJobs keeps those of a shard. The plan's own fields then say who and what is in any of them, for its accounts.
func (p *Plan) takeJobs(jobs []Job, shard Shard) error {
	slices.SortFunc(jobs, func(a, b Job) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.index, b.index), cmp.Compare(a.lineup.Hash, b.lineup.Hash))
	})
	p.Rematch.byID, p.Rematch.examples = map[string]int{}, map[string]Job{}
	lineups, groups := map[string]bool{}, -1
	for i, j := range jobs {
		if i == 0 || j.group != jobs[i-1].group {
			groups++
		}
		if err := CanPlay(j.Agents, []gym.Game{j.Game}); err != nil {
			return p.Blame("rematch", err)
		}
		if name := j.Game.Info().Name; p.Rematch.examples[name].Game == nil {
			p.Rematch.examples[name] = j
		}
		if !lineups[j.lineup.Hash] {
			lineups[j.lineup.Hash], p.Lineups = true, append(p.Lineups, *j.lineup)
		}
		p.Games, p.Contestants = appendNew(p.Games, j.Game), appendNew(p.Contestants, j.lineup.Contestants...)
		for seat, agent := range j.Agents {
			if !slices.Contains(j.Tested, seat) {
				p.Opponents = appendNew(p.Opponents, agent)
			}
		}
		if shard.Of < 2 || draw.Nth(0, shard.Of, groups) == shard.Index {
			p.Rematch.byID[j.ID()], p.Rematch.jobs = len(p.Rematch.jobs), append(p.Rematch.jobs, j)
		}
	}
	p.Games = sortGames(p.Games)
	return nil
}

// demandOn gives the move limit and foresight that models must be ready for. A model's token budget follows from them,
// so they are those of its own episodes, and not of the scripted runs beside them in a file.
func demandOn(isModel func(gym.Agent) bool, jobs []Job) (maxTurns int, tom gym.Foresight) {
	limits, longer, usual := map[int]bool{}, false, true
	for _, j := range jobs {
		if j.plan.Judges() == nil && !slices.ContainsFunc(j.Agents, isModel) {
			continue
		}
		byDefault := j.Game.Info().MaxTurns
		limits[j.maxTurns], maxTurns = true, max(maxTurns, j.maxTurns)
		longer, usual = longer || j.maxTurns > byDefault, usual && j.maxTurns == byDefault
		if tom != gym.Scaffold { // which asks the most
			tom = cmp.Or(j.plan.Tom, tom)
		}
	}
	if usual || len(limits) > 1 && !longer {
		return 0, tom
	}
	return maxTurns, tom
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
