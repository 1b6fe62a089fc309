package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/socialrl-gym/socialrl/agents/internal/command"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/agent/pyservice"
	"github.com/socialrl-gym/socialrl/internal/base/names"
)

const (
	defaultConcurrency = 4
	defaultRetries     = 4
	defaultTimeout     = 5 * time.Minute
)

type modelAgent struct {
	*llm.Agent
	config    *agentConfig
	address   *url.URL
	brief     *llm.Template
	connected bool
	service   *pyservice.Service // of an hf: model, while it runs
	unloaded  bool               // an hf: model that has been checked, and whose service is stopped until it is needed
}

func (r *Roster) newModelAgent(name string, config *agentConfig, underTest *llm.Template) (_ *llm.Agent, err error) {
	m := &modelAgent{config: config}
	client := &model.Client{Settings: config.Settings, Context: config.Context, Retries: *cmp.Or(config.Retries, new(defaultRetries))}
	client.Schema = cmp.Or(r.options.Schema, client.Schema)
	if err := m.locate(client); err != nil {
		return nil, err
	}
	if m.brief, err = r.chooseBrief(name, config, underTest); err != nil {
		return nil, err
	}
	if config.Provider == model.HF {
		trained, err := m.prepareHF(client)
		if err != nil {
			return nil, err
		}
		if r.options.Brief != "" && underTest == nil && config.Brief == "" && trained != nil && trained.Digest() != m.brief.Digest() {
			r.briefReplaced[name] = true
		}
		m.brief = cmp.Or(m.brief, trained)
	}
	if config.Persona != "" {
		m.brief = m.brief.WithPersona(config.Persona, personas[config.Persona])
	}
	if priced, err := names.Match("model", config.Model, slices.Sorted(maps.Keys(r.config.Prices))); err == nil {
		client.Price = r.config.Prices[priced]
	}
	if m.Agent, err = llm.New(name, client, m.brief, config.EpisodeTokens); err != nil {
		return nil, err
	}
	r.models = append(r.models, m)
	if config.Provider == model.HF {
		err = r.noteTraining(m.Agent, config.Model)
	}
	return m.Agent, err
}

// locate finds a model's address and key. A provider's key goes to no other configured server unless the config says so.
func (m *modelAgent) locate(client *model.Client) (err error) {
	address, host := m.config.BaseURL, model.Hosts[m.config.Provider]
	switch {
	case m.config.Provider == model.HF:
		address = "http://unstarted.invalid" // until its service gives one
	case host != nil:
		address = cmp.Or(address, os.Getenv(host.AddressEnv), "https://"+host.Name+host.Path)
	}
	if m.address, err = model.ParseURL(address); err != nil {
		return fmt.Errorf("%s %w", host.AddressEnv, err) // base_url was checked with the config
	}
	if m.config.Provider == model.Anthropic && !strings.HasSuffix(m.address.Path, host.Path) { // as its own clients write it
		m.address.Path += host.Path
	}
	client.KeyEnv = m.config.APIKeyEnv
	if host != nil && client.KeyEnv == "" && (m.config.BaseURL == "" || m.address.Hostname() == host.Name) {
		client.KeyEnv = host.KeyEnvs[max(0, slices.IndexFunc(host.KeyEnvs, func(name string) bool { return os.Getenv(name) != "" }))]
	}
	client.Key = strings.TrimSpace(os.Getenv(client.KeyEnv))
	return nil
}

// needsKey reports whether the model cannot be called without a key.
func (m *modelAgent) needsKey() bool {
	host := model.Hosts[m.config.Provider]
	return m.config.APIKeyEnv != "" || host != nil && m.address.Hostname() == host.Name
}

// A Program describes the episodes that a roster's agents are about to play.
type Program struct {
	Agents []gym.Agent // those that will play; nil for all that the roster has made
	// UnderTest, if set, are the only ones to play the games of one seat, which take a far larger context.
	UnderTest []gym.Agent
	// Later are those of Agents that will not play for a long time. Their models are checked, and not left in memory:
	// pass them as Agents to another Connect before they play.
	Later    []gym.Agent
	Games    []gym.Game
	MaxTurns int // 0 for each game's default
	// ModelsMeet is set if a model may sit opposite another, which takes more context than scripted talk.
	ModelsMeet bool
	Foresight  gym.Foresight // of the agents under test
	// Spent is what an earlier part of the run cost, in dollars. Charge, if set, is told each call's cost.
	Spent  float64
	Charge func(dollars float64)
}

// ErrSettings matches the errors of [Roster.Connect] whose fix lies in the user's settings.
var ErrSettings = errors.New("bad settings")

type settingsError struct{ error }

func (e settingsError) Unwrap() error { return e.error }

func (settingsError) Is(target error) bool { return target == ErrSettings }

// Connect readies the models among the agents, and must be called before they play. It makes one small call
// to each, and its error names the cause and the fix. A later call may add other agents while these play; the
// first call's Spent and Charge stay in force.
func (r *Roster) Connect(ctx context.Context, program Program) error {
	r.warnOfOtherConditions(program)
	demand := llm.DemandOf(program.Games, program.MaxTurns)
	demand.FreeTalk, demand.Scaffold = program.ModelsMeet, program.Foresight == gym.Scaffold
	seated, tested := withMembers(program.Agents), withMembers(program.UnderTest)
	playing := slices.DeleteFunc(slices.Clone(r.models), func(m *modelAgent) bool {
		return m.connected && !m.unloaded || seated != nil && !slices.Contains(seated, gym.Agent(m.Agent))
	})
	soon := withMembers(slices.DeleteFunc(slices.Clone(program.Agents), func(a gym.Agent) bool { return slices.Contains(program.Later, a) }))
	teams := slices.Concat(r.teams, program.UnderTest)
	for _, agent := range teams {
		if team, ok := agent.(*conductor.Agent); ok && (seated == nil || slices.Contains(seated, agent)) {
			if err := team.Brief.Try(program.Games); err != nil {
				return settingsError{fmt.Errorf("agent %s: %w", team.Name(), err)}
			}
		}
	}
	for _, m := range playing {
		if err := m.checkOffline(program.Games, r.options.MaxCost > 0); err != nil {
			return settingsError{fmt.Errorf("agent %s: %w", m.Name(), err)}
		}
	}
	if r.meter == nil {
		r.meter, r.endpoints = model.NewMeter(r.options.MaxCost, program.Spent, program.Charge), map[string]*model.Endpoint{}
	}
	for _, m := range playing {
		if m.config.Provider == model.HF && m.service == nil {
			if err := r.serve(ctx, m); err != nil {
				return err
			}
		}
		address := m.address.String()
		if r.endpoints[address] == nil {
			r.endpoints[address] = r.newEndpoint(m.address)
		}
		client := m.Client()
		client.Endpoint, client.Meter, client.Timeout = r.endpoints[address], r.meter, cmp.Or(m.config.timeout, defaultTimeout)
		if client.Provider == model.HF {
			client.Timeout = cmp.Or(m.config.timeout, pyservice.CallTimeout)
		}
		if client.Provider == model.Ollama && m.config.timeout == 0 {
			client.Timeout *= time.Duration(client.Endpoint.Concurrency()) // it may serve one call at a time, and queue the rest
		}
		if m.unloaded {
			m.unloaded = false
			continue
		}
		client.UnloadAfterProbe = slices.Contains(withMembers(program.Later), gym.Agent(m.Agent)) && !slices.Contains(soon, gym.Agent(m.Agent))
		own := demand
		own.Room = roomFor(m.Agent, teams)
		if tested != nil && !slices.Contains(tested, gym.Agent(m.Agent)) {
			own.Alone = nil
		}
		err := m.Connect(ctx, own, r.options.Warn)
		if failure, ok := errors.AsType[*model.Failure](err); ok && failure.Misconfigured() {
			return settingsError{err}
		}
		if err != nil {
			return err
		}
		m.connected = true
		r.letRise(m)
		if client.UnloadAfterProbe && m.service != nil {
			if err := r.unload(m); err != nil {
				return err
			}
		}
	}
	return nil
}

// Spending returns the dollars that the run has spent on priced models, and its cap, which is 0 for none.
// It is safe for concurrent use.
func (r *Roster) Spending() (spent, limit float64) {
	if r.meter != nil {
		spent = r.meter.Spent()
	}
	return spent, r.options.MaxCost
}

// checkOffline finds what needs no server: a missing key or price, and a brief that fails in some game or role.
func (m *modelAgent) checkOffline(games []gym.Game, capped bool) error {
	client := m.Client()
	statesCosts := client.Provider == model.OpenRouter
	if capped && client.Price == nil && !statesCosts && (client.Key != "" || m.needsKey()) {
		return fmt.Errorf("%s takes a key and has no price, so --max-cost cannot hold. "+
			"Fix: add [prices.%[1]q] to gym.toml, with input and output (0 if it is free)", client.Model)
	}
	if client.Key == "" && m.needsKey() {
		return fmt.Errorf("%s is not set. Fix: export %[1]s with the key for %s", client.KeyEnv, m.address.Host)
	}
	return m.brief.Try(games)
}

// newEndpoint takes the strictest limits that any agent on the server is given.
func (r *Roster) newEndpoint(address *url.URL) *model.Endpoint {
	concurrency, perMinute, fallback := 0, 0.0, defaultConcurrency
	for _, m := range r.models {
		if m.address.String() == address.String() {
			concurrency, perMinute = stricter(concurrency, m.config.Concurrency), stricter(perMinute, m.config.RequestsPerMinute)
			fallback = m.defaultConcurrency()
		}
	}
	return model.NewEndpoint(address, cmp.Or(concurrency, r.options.Concurrency, fallback), perMinute)
}

// letRise has the calls to a provider rise until it pushes back, unless the user has given a number.
func (r *Roster) letRise(m *modelAgent) {
	given := func(other *modelAgent) bool {
		return other.address.String() == m.address.String() && other.config.Concurrency > 0
	}
	if client := m.Client(); !client.Queues && r.options.Concurrency == 0 && !slices.ContainsFunc(r.models, given) {
		client.Endpoint.LetRise()
		r.rising.Store(client.Endpoint, true)
	}
}

func (m *modelAgent) defaultConcurrency() int {
	if m.config.Provider == model.HF {
		return hfConcurrency
	}
	return defaultConcurrency
}

// stricter returns the lower of two limits, where 0 is none.
func stricter[T int | float64](a, b T) T { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// Concurrency is how many episodes to play at once: one with a person, else what the options ask for, else
// enough to keep the models' servers busy, or the processors. In play it follows what the providers will take.
func (r *Roster) Concurrency() int {
	if r.seatsPerson {
		return 1
	}
	most := 0
	for _, m := range r.models {
		most = max(most, cmp.Or(m.config.Concurrency, m.defaultConcurrency()))
	}
	for endpoint := range r.rising.Range {
		most = max(most, endpoint.(*model.Endpoint).Concurrency())
	}
	for _, program := range r.programs {
		most = max(most, program.Most)
	}
	return cmp.Or(r.options.Concurrency, most, runtime.GOMAXPROCS(0))
}

// IsModel reports whether an agent of this roster may say anything, and play differently each time: a model, a
// team of them, a counterpart that speaks through one, or a program.
func (r *Roster) IsModel(agent gym.Agent) bool {
	_, isProgram := agent.(*command.Agent)
	_, borrows := agent.(borrower)
	isSingle := slices.ContainsFunc(r.models, func(m *modelAgent) bool { return gym.Agent(m.Agent) == agent })
	return isProgram || isSingle || borrows && (r.made[agent.Name()] == agent || r.tested[agent.Name()] == agent)
}

// hfConcurrency is how many episodes an hf: model plays at once unless told: it is faster in batches.
const hfConcurrency = 16

// prepareHF gives a checkpoint the cap that it was judged with, unless it has another, and returns the brief likewise.
func (m *modelAgent) prepareHF(client *model.Client) (*llm.Template, error) {
	config, err := pyservice.ReadGenerationConfig(client.Model)
	if err != nil {
		return nil, err
	}
	if client.Schema != nil && *client.Schema {
		return nil, errors.New("an hf: model cannot be held to a schema: turn schema off, or serve the model with Ollama or vLLM")
	}
	client.ForService(pyservice.Current)
	if client.Cap() == 0 {
		client.MaxTokens = config.MaxTokens
	}
	return llm.ParseTemplate(client.Model, config.Brief)
}

// serve starts a service for an hf: model, which lasts until the roster is closed.
func (r *Roster) serve(ctx context.Context, m *modelAgent) error {
	service, err := pyservice.Start(ctx, pyservice.Launch{})
	if err == nil {
		batch := cmp.Or(m.config.Concurrency, r.options.Concurrency, hfConcurrency)
		settings := pyservice.Object{"model": m.config.Model, "sample_batch": batch}
		_, err = service.Command(ctx, "open", pyservice.Object{"settings": settings})
		if err != nil {
			_ = service.Close() // err already says how it ended
		}
	}
	if err != nil {
		err = fmt.Errorf("agent %s: %w", m.Name(), err)
		if pyservice.IsUsersFault(err) {
			return settingsError{err}
		}
		return err
	}
	r.services = append(r.services, service)
	m.address, m.Client().Key, m.service = service.ChatURL(), service.Token, service
	return nil
}

// unload stops the service of an hf: model.
func (r *Roster) unload(m *modelAgent) error {
	service := m.service
	r.services = slices.DeleteFunc(r.services, func(s *pyservice.Service) bool { return s == service })
	delete(r.endpoints, m.address.String())
	m.service, m.unloaded = nil, true
	return service.Close()
}

// Close stops the agents' programs, and the services that Connect started for hf: models. It reports a service
// that had died, and a program that was out of step.
func (r *Roster) Close() (err error) {
	for _, program := range r.programs {
		err = errors.Join(err, program.Close())
	}
	for _, service := range r.services {
		err = errors.Join(err, service.Close())
	}
	return err
}
