// Package agents turns specs into agents.
//
// A spec is a scripted name such as "boulware", a provider and a model such as "ollama:MODEL", "policy:PATH", "human", or a name
// that gym.toml defines. Ask a [Roster] for the agents of a run, connect it, play, and close it.
package agents

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/socialrl-gym/socialrl/agents/internal/command"
	"github.com/socialrl-gym/socialrl/agents/internal/human"
	"github.com/socialrl-gym/socialrl/agents/internal/interpreter"
	"github.com/socialrl-gym/socialrl/agents/internal/scripted"
	"github.com/socialrl-gym/socialrl/games/support"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/agent/policy"
	"github.com/socialrl-gym/socialrl/internal/agent/pyservice"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/tomlfile"
)

// Options apply to every agent of a roster. The zero value works.
type Options struct {
	Config      string  // the path of a gym.toml, if any
	MoreConfig  string  // the path of further [agents] and [rewards] tables, whose names Config must not have
	Concurrency int     // each endpoint's limit, unless configured
	Schema      *bool   // if set, overrides every model's schema setting
	Brief       string  // if set, the path of a template that overrides every model's brief
	AgentBrief  string  // likewise, but only for [Roster.UnderTest], and ahead of Brief
	MaxCost     float64 // in dollars, for all models together; 0 for no cap
	// Screen is where the agent "human", who types on standard input, reads the game: by default standard error.
	Screen io.Writer
	Warn   func(string)
}

// A Roster makes the agents of one run, so that those on one server share its limits. It is not safe for
// concurrent use; its agents are.
type Roster struct {
	options      Options
	config       config
	builtIn      map[string][]gym.Agent // the agents and pools that need no config
	listed       []Entry                // the agents among them that the config does not shadow
	builtInPools map[string][]string    // the pools among them likewise, with their members' names
	names        []string               // all that a spec can be without a provider
	made         map[string]gym.Agent
	models       []*modelAgent
	teams        []gym.Agent
	programs     []*command.Agent
	rewards      map[string]*Reward
	services     []*pyservice.Service
	meter        *model.Meter
	endpoints    map[string]*model.Endpoint // by address
	rising       sync.Map                   // the set of those whose concurrency rises, which is read in play
	checkpoints  []checkpoint
	warned       map[string]bool
	seatsPerson  bool

	tested        map[string]gym.Agent // made with Options.AgentBrief
	briefReplaced map[string]bool      // of those in made
}

// NewRoster reads and checks the config.
func NewRoster(options Options) (r *Roster, err error) {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	r = &Roster{options: options, made: map[string]gym.Agent{}, warned: map[string]bool{}, rewards: map[string]*Reward{}}
	r.config.Agents, r.config.Prices = map[string]*agentConfig{}, map[string]*model.Price{}
	r.config.Rewards = map[string]*rewardConfig{}
	r.tested, r.briefReplaced = map[string]gym.Agent{}, map[string]bool{}
	r.builtIn, r.builtInPools = map[string][]gym.Agent{}, map[string][]string{}
	for _, agent := range scripted.All() {
		r.addBuiltIn(agent, "scripted", agent.About())
	}
	r.addBuiltIn(support.Oracle, "scripted", "for support: each task's reference solution, through the tools")
	r.addBuiltIn(idle{}, "scripted", "control, for games of one seat: answers at once, with nothing")
	r.addBuiltIn(human.New(os.Stdin, cmp.Or[io.Writer](options.Screen, os.Stderr)), "person", "you, in the terminal")
	for _, name := range slices.Sorted(maps.Keys(reservedPools)) {
		r.addBuiltInPool(name, reservedPools[name])
	}
	var file *tomlfile.File
	if options.Config != "" {
		if file, err = tomlfile.Read(options.Config, &r.config); err != nil {
			return nil, err
		}
	}
	r.addShadowable()
	if err := r.checkConfig(file); err != nil {
		return nil, err
	}
	if err := r.addMoreConfig(); err != nil {
		return nil, err
	}
	return r, nil
}

// Agent returns the agent that a spec names: the same one each time.
func (r *Roster) Agent(spec string) (gym.Agent, error) {
	name, settings, err := r.resolve(spec)
	if err != nil {
		return nil, err
	}
	if r.members(name) != nil {
		return nil, fmt.Errorf("%q is a pool, and one agent is needed here: choose from %s", name, strings.Join(r.members(name), ", "))
	}
	if r.config.Entrants[name] != nil {
		return nil, fmt.Errorf("%q is an entrant of several agents, which only `gym tournament --agents` takes", name)
	}
	if r.made[name] == nil {
		agent, err := r.newAgent(name, settings, nil)
		if err != nil {
			return nil, fmt.Errorf("agent %s: %w", name, err)
		}
		r.made[name] = agent
	}
	r.seatsPerson = r.seatsPerson || name == human.Name
	return r.made[name], nil
}

// newAgent takes the brief for an agent under test, or nil.
func (r *Roster) newAgent(name string, config *agentConfig, underTest *llm.Template) (gym.Agent, error) {
	switch config.Provider {
	case conductor.Provider:
		return r.newTeam(name, config, underTest)
	case command.Provider:
		return r.newCommand(name, config, underTest)
	case interpreter.Provider:
		return r.newSocial(name, config)
	case policyProvider:
		network, err := policy.Load(config.Model)
		if err != nil {
			return nil, err
		}
		agent := policy.NewAgent(name, network, *cmp.Or(config.Temperature, new(0.0)))
		return agent, r.noteTraining(agent, config.Model)
	}
	return r.newModelAgent(name, config, underTest)
}

// Pool returns the agents of specs that may also name pools. One that is named twice plays twice as often.
func (r *Roster) Pool(specs ...string) ([]gym.Agent, error) {
	var pool []gym.Agent
	for _, spec := range specs {
		name, _, _ := r.resolve(spec) // a bad spec is no pool, and Agent refuses it
		if r.builtInPools[name] != nil {
			pool = append(pool, r.builtIn[name]...)
			continue
		}
		if members := r.members(name); members != nil {
			agents, err := r.Pool(members...)
			if err != nil {
				return nil, err
			}
			pool = append(pool, agents...)
			continue
		}
		agent, err := r.Agent(spec)
		if err != nil {
			return nil, err
		}
		pool = append(pool, agent)
	}
	return pool, nil
}

// An Entrant is what a tournament ranks: one agent, or the checkpoints of several training seeds.
type Entrant struct {
	Name    string
	Members []gym.Agent
}

// Entrants returns the entrants that specs name. Each agent of a pool is an entrant of its own.
func (r *Roster) Entrants(specs ...string) ([]Entrant, error) {
	var entrants []Entrant
	for _, spec := range specs {
		name, _, _ := r.resolve(spec) // a bad spec is no entrant, and Pool refuses it
		checkpoints, together := r.config.Entrants[name]
		if !together {
			checkpoints = []string{spec}
		}
		members, err := r.Pool(checkpoints...)
		if err != nil {
			return nil, err
		}
		if together {
			for i, member := range members {
				if slices.Index(members, member) < i {
					return nil, fmt.Errorf("the entrant %s lists %s twice", name, member.Name())
				}
			}
			entrants = append(entrants, Entrant{name, members})
			continue
		}
		for _, member := range members {
			entrants = append(entrants, Entrant{member.Name(), []gym.Agent{member}})
		}
	}
	return entrants, nil
}

func (r *Roster) members(pool string) []string {
	if members, ok := r.builtInPools[pool]; ok {
		return members
	}
	if table := r.config.Agents[pool]; table != nil {
		return table.members
	}
	return r.config.Pools[pool]
}

// resolve gives a spec's one spelling, and its settings if it is a model.
func (r *Roster) resolve(spec string) (name string, settings *agentConfig, err error) {
	provider, modelName, isModel := strings.Cut(spec, ":")
	if !isModel {
		if name, err = names.Match("agent", strings.TrimSpace(spec), r.names); err != nil {
			return "", nil, fmt.Errorf("%w; a model is %s:MODEL, policy:PATH or a name from gym.toml", err, strings.Join(languageProviders, ":MODEL, "))
		}
		return name, r.config.Agents[name], nil
	}
	if provider, err = names.Match("provider", strings.TrimSpace(provider), providers); err != nil {
		return "", nil, fmt.Errorf("%w; for a model of that name write ollama:%s", err, strings.TrimSpace(spec))
	}
	modelName = strings.TrimSpace(modelName)
	switch {
	case modelName == "" && provider == policyProvider:
		return "", nil, fmt.Errorf("%q names no checkpoint: write policy:PATH", spec)
	case modelName == "":
		return "", nil, fmt.Errorf("%q names no model: write %s:MODEL", spec, provider)
	}
	return provider + ":" + modelName, &agentConfig{Settings: model.Settings{Provider: provider, Model: modelName}}, nil
}

// An Entry describes a name that a roster knows.
type Entry struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"` // scripted, person, model, policy, conductor, command, social, pool or entrant
	About string `json:"about"`
}

// List describes the scripted agents, the configured ones and the pools.
func (r *Roster) List() []Entry {
	entries := slices.Clone(r.listed)
	for _, name := range slices.Sorted(maps.Keys(r.config.Agents)) {
		config := r.config.Agents[name]
		kind, about := config.Provider, config.Provider+":"+config.Model
		switch config.Provider {
		case conductor.Provider:
			about = cmp.Or(config.Planner, "a fixed workflow") + ", over " + strings.Join(config.Workers, ", ")
		case command.Provider:
			about = strings.Join(config.Command, " ")
		case interpreter.Provider:
			about = config.Counterpart + ", hearing and speaking through " + config.Model
			if config.members != nil {
				kind, about = "pool", strings.Join(config.members, ", ")
			}
		}
		if slices.Contains(languageProviders, config.Provider) {
			kind = "model"
			if config.Persona != "" {
				about += ", with the persona " + config.Persona
			}
		}
		entries = append(entries, Entry{name, kind, about})
	}
	for _, pools := range []map[string][]string{r.builtInPools, r.config.Pools} {
		for _, name := range slices.Sorted(maps.Keys(pools)) {
			entries = append(entries, Entry{name, "pool", strings.Join(pools[name], ", ")})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.config.Entrants)) {
		entries = append(entries, Entry{name, "entrant", strings.Join(r.config.Entrants[name], ", ")})
	}
	return entries
}
