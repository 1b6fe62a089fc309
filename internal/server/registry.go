package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/score"
)

const person = "human"

// A registry is the agents and games that callers may name: the built-in ones, and those of the server's own config
// and flags. A caller's words are only ever looked up here, and never read as a spec.
type registry struct {
	roster  *agents.Roster
	games   []gym.Game
	entries map[string]entry
	names   []string
	rewards map[string]func() (*agents.Reward, error)
	program agents.Program
	workers int // of one stream
	warn    func(string)

	// A model is connected when it is first asked for, so that one which is down keeps no other from playing.
	lifetime   context.Context
	connecting *semaphore.Weighted
	connected  sync.Map // by gym.Agent
}

type entry struct {
	agents map[purpose][]gym.Agent
	err    error // why it cannot play
}

// A purpose is what an agent is wanted for, as errors name it. One that is under test may have another brief.
type purpose string

const (
	underTest  purpose = "agent"
	asOpponent purpose = "opponent"
)

func newRegistry(ctx context.Context, o Options, defaults *plan.Plan) (*registry, error) {
	r := &registry{
		roster: o.Roster, games: games.All(), entries: map[string]entry{}, program: o.Log.Accounts, warn: o.Warn,
		lifetime: ctx, connecting: semaphore.NewWeighted(1),
	}
	r.program.Games = games.Default()
	for _, game := range defaults.Games {
		if !slices.Contains(r.games, game) {
			r.games = append(r.games, game)
		}
		if !slices.Contains(r.program.Games, game) {
			r.program.Games = append(r.program.Games, game)
		}
	}
	r.program.MaxTurns, r.program.ModelsMeet = o.Defaults.MaxTurns, true
	if o.Defaults.Tom == string(gym.Scaffold) {
		r.program.Foresight = gym.Scaffold
	}
	for _, listed := range r.roster.List() {
		if !r.seatsPerson(listed.Name) && listed.Kind != "entrant" {
			r.add(listed.Name)
		}
	}
	isEmpty := func(spec string) bool { return spec == "" }
	tested := slices.DeleteFunc(slices.Clone(o.Defaults.Entrants), isEmpty)
	others := slices.DeleteFunc(slices.Concat(o.Defaults.Opponents, []string{o.Defaults.Judge}), isEmpty)
	for _, spec := range slices.Concat(tested, others) {
		if r.seatsPerson(spec) {
			return nil, badinput.Errorf("a person cannot play in `gym serve`: use `gym play`")
		}
		if names.Index(spec, slices.Collect(maps.Keys(r.entries))) < 0 {
			r.add(spec)
		}
	}
	r.rewards = map[string]func() (*agents.Reward, error){}
	for _, name := range r.roster.RewardNames() { // now, since the roster is not for several goroutines
		reward, err := r.roster.Reward(name)
		r.rewards[name] = func() (*agents.Reward, error) { return reward, err }
	}
	r.names, r.workers = slices.Sorted(maps.Keys(r.entries)), r.roster.Concurrency()
	if err := r.connect(ctx, nil); err != nil { // opens the accounts before any caller can read them
		return nil, err
	}
	_, err := r.agentsNamed(ctx, underTest, tested)
	if err == nil {
		_, err = r.agentsNamed(ctx, asOpponent, others)
	}
	if err == nil {
		err = r.connect(ctx, defaults.Own.Judges())
	}
	if errors.Is(err, agents.ErrSettings) {
		return nil, badinput.Mark(err)
	}
	return r, err
}

func (r *registry) add(spec string) {
	pool, err := r.roster.Pool(spec)
	tested := slices.Clone(pool)
	for i := 0; i < len(pool) && err == nil; i++ {
		tested[i], err = r.roster.UnderTest(pool[i])
	}
	r.entries[spec] = entry{map[purpose][]gym.Agent{asOpponent: pool, underTest: tested}, err}
	if err != nil {
		r.warn(fmt.Sprintf("callers cannot use %s: %v", spec, err))
	}
}

// seatsPerson asks the roster's list, since making that agent would have it play one episode at a time.
func (r *registry) seatsPerson(spec string) bool {
	return names.Fold(spec) == person || slices.ContainsFunc(r.roster.List(), func(e agents.Entry) bool {
		isNamedPool := e.Kind == "pool" && names.Fold(e.Name) == names.Fold(spec)
		return isNamedPool && slices.ContainsFunc(strings.Split(e.About, ", "), r.seatsPerson)
	})
}

// agentsNamed returns the agents of names and pools, once their models can play.
func (r *registry) agentsNamed(ctx context.Context, as purpose, given []string) (found []gym.Agent, err error) {
	for _, name := range given {
		spec, err := names.Match(string(as), name, r.names)
		if err != nil {
			return nil, badinput.Errorf("%w. Any other must be defined in the server's gym.toml", err)
		}
		if err := r.entries[spec].err; err != nil {
			return nil, err
		}
		found = append(found, r.entries[spec].agents[as]...)
	}
	return found, r.connectNew(ctx, found)
}

// rewardsNamed returns the rewards of the server's gym.toml, once their judges can answer.
func (r *registry) rewardsNamed(ctx context.Context, given weights) (score.OwnTerms, error) {
	own := score.OwnTerms{}
	find := func(name string) (*agents.Reward, error) {
		known, err := names.Match("reward", name, slices.Sorted(maps.Keys(r.rewards)))
		if err != nil {
			return nil, fmt.Errorf("%w. Any other must be defined in the server's gym.toml", err)
		}
		return r.rewards[known]()
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := own.Set(find, quote.Clip(string(name), maxName), given[name]); err != nil {
			return nil, badinput.Errorf("reward: %w", err)
		}
	}
	return own, r.connectNew(ctx, own.Judges())
}

// connectNew waits for no other caller's model if these are all connected.
func (r *registry) connectNew(ctx context.Context, models []gym.Agent) error {
	if len(r.unconnected(models)) == 0 {
		return nil
	}
	return r.connect(ctx, models)
}

func (r *registry) unconnected(agents []gym.Agent) []gym.Agent {
	return slices.DeleteFunc(slices.Clone(agents), func(agent gym.Agent) bool {
		_, done := r.connected.Load(agent)
		return done || !r.roster.IsModel(agent)
	})
}

func (r *registry) connect(ctx context.Context, models []gym.Agent) error {
	if err := r.connecting.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.connecting.Release(1)
	program := r.program
	program.Agents = append([]gym.Agent{}, r.unconnected(models)...)
	if err := r.roster.Connect(r.lifetime, program); err != nil {
		return err
	}
	for _, agent := range program.Agents {
		r.connected.Store(agent, true)
	}
	return nil
}

func (r *registry) gamesNamed(given []string) (found []gym.Game, err error) {
	known := plan.GameNames(r.games)
	for _, name := range given {
		i := names.Index(name, known)
		if i < 0 {
			return nil, badinput.Mark(names.Unknown("game", name, known))
		}
		found = append(found, r.games[i])
	}
	return found, nil
}
