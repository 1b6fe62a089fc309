package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

// What an estimate assumes of a model that has not played yet, in tokens. The docs repeat these.
const (
	briefBytesPerToken = 4
	updateTokens       = 90
	replyTokens        = 80
	judgeTokens        = 2000
	reasoningTokens    = 600
)

// An Estimate is what a plan has left to play, and what that may cost.
type Estimate struct {
	Episodes, Finished int
	Spent              float64
	Models             []ModelEstimate
}

// A ModelEstimate is one model's part of an estimate.
type ModelEstimate struct {
	Agent                     string
	Episodes, Calls           int
	InputTokens, OutputTokens int
	Cost                      *float64 // nil without a price
	// Hosted is set if its server may be one that charges, and Uncapped if its settings do not limit a reply.
	Hosted, Uncapped bool
	// Measured is the number of its finished episodes that the numbers come from. If it is 0 they assume
	// that every episode runs to its last move, with no invalid try and nothing cached.
	Measured int
}

// tokenUse sums the calls and tokens of some seats.
type tokenUse struct{ seats, calls, input, cached, output int }

// A billed agent is a model, which may have a price.
type billed interface{ Client() *model.Client }

// An interpreted agent is a script that makes a few short calls to one model for each move.
type interpreted interface {
	Members() []*llm.Agent
	PerMove() (calls, inputTokens int)
}

// clientOf returns the model that all of an agent's calls go to, or nil.
func clientOf(agent gym.Agent) *model.Client {
	switch a := agent.(type) {
	case billed:
		return a.Client()
	case interpreted:
		return a.Members()[0].Client()
	}
	return nil
}

// membersOf lists a team's calls for one move: a fixed workflow's, or else one of each member.
func membersOf(agent gym.Agent) (members []*llm.Agent) {
	team, ok := agent.(*conductor.Agent)
	if !ok {
		return nil
	}
	for _, step := range team.Fixed {
		members = append(members, team.Models[step.Worker])
	}
	if members == nil {
		return team.Members()
	}
	return members
}

// Estimate calls no model and writes nothing.
func (r *Run) Estimate(ctx context.Context, out Output, warn func(string)) (estimate Estimate, err error) {
	var past history
	if _, statErr := os.Stat(out.Path); statErr == nil && !out.Resume {
		return estimate, needsResume(out.Path)
	}
	if err := r.checkRecalled(warn); err != nil {
		return estimate, err
	}
	if out.Resume {
		if past, err = r.readHistory(ctx, out.Path, func(*gym.Episode) {}, warn); err != nil {
			return estimate, err
		}
		spent, err := Spent(out.Path)
		if err := errors.Join(err, past.checkAgents()); err != nil {
			return estimate, err
		}
		estimate.Spent = max(spent, past.cost)
	}
	left := r.workLeft(past)
	estimate.Episodes, estimate.Finished = left.episodes, len(past.done)
	for _, agent := range slices.SortedFunc(maps.Keys(left.seats), plan.ByName) {
		estimate.Models = append(estimate.Models, estimateAgent(r.Plan, agent, left.seats[agent], past.usage[agent.Name()])...)
	}
	estimate.Models = append(estimate.Models, AssumedJudging(r.Plan, r.Judges(), left.episodes*len(r.Lineups[0].Contestants))...)
	return estimate, nil
}

// AssumedUse estimates each of an agent's models over some episodes of the plan's first game.
func AssumedUse(p *plan.Plan, agent gym.Agent, episodes int) []ModelEstimate {
	return estimateAgent(p, agent, map[string]int{p.Games[0].Info().Name: episodes}, nil)
}

// AssumedJudging estimates some judges over some seats, each of which they are asked about once.
func AssumedJudging(p *plan.Plan, judges []gym.Agent, seats int) (models []ModelEstimate) {
	asked := map[gym.Agent]int{}
	for _, judge := range judges {
		asked[judge]++
	}
	for _, judge := range slices.SortedFunc(maps.Keys(asked), plan.ByName) {
		if n := asked[judge]; clientOf(judge) != nil {
			use := &tokenUse{seats: 1, calls: n, input: n * judgeTokens, output: n * replyTokens}
			use.output += n * clientOf(judge).ThinkingTokens(reasoningTokens)
			judged := estimateModel(p, judge.Name()+" (judge)", judge, map[string]int{p.Games[0].Info().Name: seats}, use)
			judged.Measured = 0
			models = append(models, judged)
		}
	}
	return models
}

func estimateAgent(p *plan.Plan, agent gym.Agent, seats map[string]int, measured *tokenUse) (models []ModelEstimate) {
	if clientOf(agent) != nil {
		models = append(models, estimateModel(p, agent.Name(), agent, seats, measured))
	}
	for _, member := range membersOf(agent) {
		models = append(models, estimateModel(p, agent.Name()+": "+member.Name(), member, seats, nil))
	}
	return models
}

func estimateModel(p *plan.Plan, name string, agent gym.Agent, seats map[string]int, measured *tokenUse) ModelEstimate {
	m, client := ModelEstimate{Agent: name}, clientOf(agent)
	m.Hosted, m.Uncapped = model.Hosts[client.Provider] != nil, client.Cap() == 0
	cached := 0
	for _, game := range p.Games {
		n, use := seats[game.Info().Name], measured
		if use == nil {
			use = assumedUse(p, game, agent)
		}
		m.Episodes += n
		m.Calls += n * use.calls / use.seats
		m.InputTokens += n * use.input / use.seats
		m.OutputTokens += n * use.output / use.seats
		cached += n * use.cached / use.seats
	}
	if measured != nil {
		m.Measured = measured.seats
	}
	if client.Price != nil {
		m.Cost = new(client.Price.Cost(m.InputTokens, cached, m.OutputTokens))
	}
	return m
}

// AssumedCost is what the plan's costliest episode would cost if it ran to its last move.
func AssumedCost(p *plan.Plan) float64 {
	var maxCost func(gym.Agent) float64
	maxCost = func(agent gym.Agent) (dollars float64) {
		for _, member := range membersOf(agent) {
			dollars += maxCost(member)
		}
		if client := clientOf(agent); client != nil && client.Price != nil {
			for _, game := range p.Games {
				use := assumedUse(p, game, agent)
				dollars = max(dollars, client.Price.Cost(use.input, 0, use.output))
			}
		}
		return dollars
	}
	tested, other := 0.0, 0.0
	for _, c := range p.Contestants {
		tested = max(tested, maxCost(c.Agent))
	}
	for _, opponent := range p.Opponents {
		other = max(other, maxCost(opponent))
	}
	if len(p.Lineups[0].Contestants) > 1 {
		other = tested
	}
	return tested + other
}

func assumedUse(p *plan.Plan, game gym.Game, agent gym.Agent) *tokenUse {
	info, client := game.Info(), clientOf(agent)
	maxTurns := cmp.Or(p.MaxTurns, info.MaxTurns)
	state, _ := p.Example(game).Start(plan.OrFirstSeat(info.Openers)[0], maxTurns)
	view := state.View(plan.OrFirstSeat(info.Trainees)[0])
	schemas, _ := json.Marshal(view.Actions()) // an estimate can do without
	brief := (len(view.Brief().String()) + len(schemas)) / briefBytesPerToken

	output := replyTokens + client.ThinkingTokens(reasoningTokens)
	if client.ThinkingTokens(0) < client.Cap() { // a larger budget can only be meant to come on top
		output = min(output, client.Cap())
	}
	calls := (maxTurns + 1) / 2
	if script, ok := agent.(interpreted); ok {
		perMove, input := script.PerMove()
		return &tokenUse{seats: 1, calls: calls * perMove, input: calls * input, output: calls * perMove * output}
	}
	// Each call is sent the brief and all that came before it.
	history := calls*(calls+1)/2*(updateTokens+replyTokens) - calls*replyTokens
	if plan.OneSeat(game) { // it takes a third of its moves, and each brings a full share of results
		calls = max(1, min(maxTurns, info.MaxTurns)/3)
		history = calls * (calls - 1) / 2 * (info.TurnBytes/briefBytesPerToken + replyTokens)
	}
	use := tokenUse{seats: 1, calls: calls, input: calls*brief + history, output: calls * output}
	tested := slices.ContainsFunc(p.Contestants, func(c plan.Contestant) bool {
		paid, ok := c.Agent.(billed)
		return ok && paid.Client() == client
	})
	switch {
	case tested && p.Tom == gym.Probe:
		use.calls, use.input, use.output = 2*use.calls, 2*use.input, 2*use.output
	case tested && p.Tom == gym.Scaffold:
		use.input, use.output = use.input*3/2, use.output+calls*replyTokens
	}
	return &use
}
