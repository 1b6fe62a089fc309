package curricula

import (
	"context"
	"slices"
	"sync"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// firstCheck has every model checked before any work is done. Only those of the stage that the run begins with stay in
// memory, since the learner may need all the rest of it.
func (c *curriculum) firstCheck() agents.Program {
	program := c.program()
	program.Agents = c.agentsIn(c.stages...)
	state, _ := runfolder.ReadState(c.dir) // a new run has none
	first := c.stages[len(c.stages)-1]
	if i := slices.IndexFunc(c.stages, func(s *stage) bool { return s.Kind != kindEval && !state.Finished(s.name) }); i >= 0 {
		first = c.stages[i]
	}
	soon := c.agentsIn(first)
	program.Later = slices.DeleteFunc(slices.Clone(program.Agents), func(agent gym.Agent) bool { return slices.Contains(soon, agent) })
	return program
}

// agentsIn lists, once each, the agents of the roster that some stages call.
func (c *curriculum) agentsIn(stages ...*stage) []gym.Agent {
	all := []gym.Agent{}
	add := func(players ...player) {
		for _, p := range players {
			if p.agent != nil && !slices.Contains(all, p.agent) {
				all = append(all, p.agent)
			}
		}
	}
	if c.team != nil {
		add(player{agent: c.team})
	}
	add(c.judges()...)
	for _, s := range stages {
		if s.Kind != kindEval {
			add(slices.Concat(c.evalOpponents, s.opponents)...)
		}
		add(s.demos.teachers...)
		for _, e := range s.comparison.entrants {
			add(e.byGame[s.games[0]])
		}
		for _, against := range s.comparison.pools {
			add(against.pool...)
		}
	}
	return all
}

// laterAgents are those that the first check did not leave in memory, and that have not played since.
type laterAgents struct {
	mu      sync.Mutex
	waiting []gym.Agent
}

// load readies an agent that is about to play.
func (t *training) load(ctx context.Context, agent gym.Agent) error {
	t.later.mu.Lock()
	defer t.later.mu.Unlock()
	i := slices.Index(t.later.waiting, agent)
	if i < 0 {
		return nil
	}
	t.later.waiting = slices.Delete(t.later.waiting, i, i+1)
	program := t.program()
	program.Agents = []gym.Agent{agent}
	return t.roster.Connect(ctx, program)
}
