package curricula

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

const maxWeight = 100

// A player is whoever a recipe seats: an agent of the roster, a checkpoint, or weights that are still in training.
type player struct {
	agent      gym.Agent
	checkpoint *checkpoint
	moving     string // self or best
	tom        bool   // it makes predictions as it plays
}

func (c checkpoint) player() player { return player{checkpoint: &c, tom: c.tom} }

// A pool has each opponent as many times as its weight.
type pool []player

func (p player) name() string {
	switch {
	case p.agent != nil:
		return p.agent.Name()
	case p.checkpoint != nil:
		return p.checkpoint.name
	}
	return p.moving
}

// identity differs for players that play differently. A model's version is known once it is connected.
func (p player) identity() (settings, snapshot string) {
	switch {
	case p.agent != nil:
		return plan.Identify(p.agent)
	case p.checkpoint != nil:
		return fmt.Sprint(p.checkpoint.identity, " ", p.checkpoint.tom), ""
	}
	return p.moving, ""
}

// players resolves a spec, a pool's name, or "@" and a reference to checkpoints.
func (c *curriculum) players(name string) (players []player) {
	reference, isStage := strings.CutPrefix(strings.TrimSpace(name), "@")
	if c.team != nil && names.Fold(name) == c.team.Name() {
		return []player{{agent: c.team}}
	}
	if !isStage {
		spec := c.standIn(c.beside(name))
		agents, err := c.roster.Pool(spec)
		namesStage := abort.Catch(func() { c.checkpoints(name) }) == nil
		abort.If(err != nil && namesStage, `%s is a stage: among agents, write "@%[1]s"`, name)
		for _, agent := range abort.Must(agents, err) {
			if len(agents) > 1 || spec == c.beside(name) { // or else it has been replaced already
				agent = c.inPlaceOf(agent)
			}
			players = append(players, player{agent: agent})
		}
		return players
	}
	if moving, err := names.Match("opponent", reference, []string{self, best}); err == nil {
		return []player{{moving: moving}}
	}
	for _, one := range c.checkpoints(reference) {
		players = append(players, one.player())
	}
	return players
}

// pool resolves a name, a list of names, or a table of their weights. Each agent of a named pool has that weight.
// Nil is the default pool of the rules.
func (c *curriculum) pool(value any) (opponents pool) {
	const form = `write a list such as ["linear", "@base"], or weights such as {linear = 2, "@base" = 5}`
	weights := map[string]int64{}
	switch v := value.(type) {
	case nil:
		for _, agent := range slices.SortedFunc(slices.Values(c.roster.BuiltIn(plan.DefaultPool(c.rules))), plan.ByName) {
			opponents = append(opponents, player{agent: c.inPlaceOf(agent)})
		}
		return opponents.sorted()
	case string:
		weights[v]++
	case []any:
		for _, item := range v {
			name, ok := item.(string)
			abort.If(!ok, "%v is no name: %s", item, form)
			weights[name]++
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			weights[name], _ = v[name].(int64)
			abort.If(weights[name] < 1 || weights[name] > maxWeight, "the weight of %s must be a whole number from 1 to %d", name, maxWeight)
		}
	}
	abort.If(len(weights) == 0, form)
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		opponents = append(opponents, slices.Repeat(c.players(name), int(weights[name]))...)
	}
	return opponents.sorted()
}

func (p pool) sorted() pool {
	slices.SortStableFunc(p, func(a, b player) int { return strings.Compare(a.name(), b.name()) })
	return p
}

// inLowestTerms divides the weights by their common factor, so that {default = 2} meets its opponents in the
// order of `gym run --opponents default`.
func inLowestTerms[Player any](p []Player, name func(Player) string) (reduced []Player) {
	weights, factor := map[string]int{}, 0
	for _, opponent := range p {
		weights[name(opponent)]++
	}
	for _, weight := range weights {
		for weight != 0 {
			factor, weight = weight, factor%weight
		}
	}
	for same := range slices.Chunk(p, factor) {
		reduced = append(reduced, same[0])
	}
	return reduced
}

// beside resolves the path in a policy: or an hf: spec against the recipe, as every other path in it is.
func (c *curriculum) beside(spec string) string {
	provider, path, _ := strings.Cut(spec, ":")
	provider, path = names.Fold(provider), c.recipe.file.Beside(strings.TrimSpace(path))
	if path != "" && (provider == "policy" || provider == "hf" && runfolder.Exists(path)) {
		return provider + ":" + path
	}
	return spec
}

func isMoving(p player) bool { return p.moving != "" }

var errMoving = errors.New(`"@self" and "@best" change as training goes on, so they can only be opponents in training`)

// An agentMaker is [Learner.Agent] or [Overlapper.FrozenAgent].
type agentMaker func(context.Context, AgentRequest) (gym.Agent, error)

// seat returns a player's agent. kept is the folder that "@best" stands for.
func (t *training) seat(ctx context.Context, newAgent agentMaker, p player, kept string) (gym.Agent, error) {
	request := AgentRequest{Name: p.name()}
	switch {
	case p.agent != nil:
		return p.agent, t.load(ctx, p.agent)
	case p.checkpoint != nil:
		request.Checkpoint = p.checkpoint.dir
	case p.moving == best:
		request.Checkpoint = kept
	}
	return t.agent(ctx, newAgent, request)
}

func (t *training) seatAll(ctx context.Context, newAgent agentMaker, opponents pool, kept string) (agents []gym.Agent, err error) {
	newOpponent := func(ctx context.Context, request AgentRequest) (gym.Agent, error) {
		request.Opponent = true
		return newAgent(ctx, request)
	}
	for i, p := range opponents {
		if i > 0 && p == opponents[i-1] {
			agents = append(agents, agents[i-1])
			continue
		}
		agent, err := t.seat(ctx, newOpponent, p, kept)
		if err != nil {
			return nil, err
		}
		agents = append(agents, agent)
	}
	return agents, nil
}

// seatTeachers seats several as it does opponents, since a sampler that holds one set of weights cannot take them in turn.
func (t *training) seatTeachers(ctx context.Context, newAgent agentMaker, teachers pool) ([]gym.Agent, error) {
	if len(teachers) != 1 {
		return t.seatAll(ctx, newAgent, teachers, "")
	}
	agent, err := t.seat(ctx, newAgent, teachers[0], "")
	return []gym.Agent{agent}, err
}
