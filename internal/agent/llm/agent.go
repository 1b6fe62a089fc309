// Package llm seats a language model: it keeps the conversation, reads the replies and counts the cost.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
)

// An Agent is a model with its settings. It must be connected before it plays.
type Agent struct {
	name          string
	client        *model.Client
	brief         *Template
	givenTokens   int // the episode budget that the user gave, if any
	episodeTokens int // the budget in games of two seats
	// soloBudgets has the budget in each game of one seat, and loweredBudgets those that a small context took below the default.
	soloBudgets, loweredBudgets map[string]int

	configured string          // the settings as the user gave them, secrets included: only its hash may be stored
	settings   json.RawMessage // as Connect settled them
}

// New makes an agent. brief may be nil, and episodeTokens 0 for the default.
func New(name string, client *model.Client, brief *Template, episodeTokens int) (*Agent, error) {
	a := &Agent{name: name, client: client, brief: brief, givenTokens: episodeTokens, episodeTokens: episodeTokens}
	configured, err := a.marshal(client.Settings)
	a.configured = string(configured)
	return a, err
}

func (a *Agent) marshal(settings model.Settings) (json.RawMessage, error) {
	return json.Marshal(struct {
		model.Settings
		EpisodeTokens int            `json:"episode_tokens,omitempty"`
		Lowered       map[string]int `json:"episode_tokens_in,omitempty"`
		Brief         string         `json:"brief,omitempty"`
		Persona       string         `json:"persona,omitempty"`
	}{settings, a.episodeTokens, a.loweredBudgets, a.brief.Digest(), a.brief.personaName()})
}

// Name implements [gym.Agent].
func (a *Agent) Name() string { return a.name }

// Brief returns the agent's template, or nil.
func (a *Agent) Brief() *Template { return a.brief }

// Client returns the agent's client, whose endpoint must be set before Connect.
func (a *Agent) Client() *model.Client { return a.client }

// Identity implements [gym.Identifier]. Before Connect only the configured settings are known.
func (a *Agent) Identity() (configured string, resolved json.RawMessage, snapshot string) {
	return a.configured, a.settings, a.client.Snapshot
}

// Connect checks the server and settles the settings.
func (a *Agent) Connect(ctx context.Context, demand Demand, warn func(string)) (err error) {
	fit := func(context int) (int, error) { return a.fit(demand, context, warn) }
	var tools json.RawMessage
	if a.client.Tools && demand.Alone != nil {
		tools = demand.tools()
	}
	if err := a.client.Connect(ctx, tools, fit, warn); err != nil {
		return fmt.Errorf("agent %s: %w", a.name, err)
	}
	a.settings, err = a.marshal(a.client.Recorded())
	return err
}

// Settle is Connect without a request, for a server that is known to work. The client's Context must be set.
func (a *Agent) Settle(demand Demand, warn func(string)) (err error) {
	if _, err := a.fit(demand, a.client.Context, warn); err != nil {
		return err
	}
	a.settings, err = a.marshal(a.client.Recorded())
	return err
}

// countCall adds a call and its tokens to u.
func countCall(u *gym.Usage, answer model.Reply) {
	if answer.Cost == nil || u.Cost == nil && u.Calls > 0 {
		u.Cost = nil
	} else {
		u.Cost = new(*cmp.Or(u.Cost, new(0.0)) + *answer.Cost)
	}
	u.Calls++
	u.CacheWriteTokens += answer.CacheWriteTokens
	u.InputTokens += answer.InputTokens
	u.CachedTokens += answer.CachedTokens
	u.OutputTokens += answer.OutputTokens
	u.ReasoningTokens += answer.ReasoningTokens
	if !answer.Metered {
		u.Unmetered++
	}
}

// countTry is [countCall] for a reply that loses a try if it is cut off.
func countTry(u *gym.Usage, answer model.Reply) {
	countCall(u, answer)
	if answer.CutOff {
		u.CutOff++
	}
}

// priceIdle gives a cost of 0 to a priced model's usage with no call.
func (a *Agent) priceIdle(u *gym.Usage) {
	if u.Calls == 0 && (a.client.Price != nil || a.client.Provider == model.OpenRouter) {
		u.Cost = new(0.0)
	}
}

// usageOf is the priced usage of one try.
func usageOf(answer model.Reply) *gym.Usage {
	usage := &gym.Usage{}
	countTry(usage, answer)
	return usage
}

// A UsageSum adds usages up. It leaves Cost alone: Spent is the cost of those that had one.
type UsageSum struct {
	gym.Usage
	Spent    float64
	Unpriced bool // one had no cost
}

// Add counts a usage, unless it is nil.
func (s *UsageSum) Add(u *gym.Usage) {
	if u == nil {
		return
	}
	s.Calls += u.Calls
	s.Unmetered += u.Unmetered
	s.CutOff += u.CutOff
	s.InputTokens += u.InputTokens
	s.CachedTokens += u.CachedTokens
	s.CacheWriteTokens += u.CacheWriteTokens
	s.OutputTokens += u.OutputTokens
	s.ReasoningTokens += u.ReasoningTokens
	s.Spent += *cmp.Or(u.Cost, new(0.0))
	s.Unpriced = s.Unpriced || u.Cost == nil
}

// Total has a cost only if every usage had one.
func (s *UsageSum) Total() *gym.Usage {
	total := s.Usage
	if !s.Unpriced {
		total.Cost = new(s.Spent)
	}
	return &total
}

// Sum adds two usages, either of which may be nil.
func Sum(a, b *gym.Usage) *gym.Usage {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	var sum UsageSum
	sum.Add(a)
	sum.Add(b)
	return sum.Total()
}
