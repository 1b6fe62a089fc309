// Package interpreter gives a counterpart a language model for ears (ears.go) and voice (voice.go).
//
// The script still decides. Each call stands alone, and holds one message and no secret: the ears are shown only the
// other seat's words, and the voice only the script's. So whatever a message talks the model into, the ears can report
// no more than some plain message could have said, and nothing of it reaches the voice.
package interpreter

import (
	"encoding/json"

	"github.com/socialrl-gym/socialrl/agents/internal/social"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
)

// Provider is such an agent's in gym.toml, and in its settings.
const Provider = "social"

// revision is in every record. Raise it with any change of the prompts or the checks.
const revision = 1

// An Agent is a counterpart with a model, which must be connected before it plays.
type Agent struct {
	Label  string
	Script *social.Agent
	Model  *llm.Agent
}

// Name implements [gym.Agent].
func (a *Agent) Name() string { return a.Label }

// Plays implements [gym.Specialist].
func (a *Agent) Plays(game gym.Game) bool { return a.Script.Plays(game) }

// Members lists the models that it calls.
func (a *Agent) Members() []*llm.Agent { return []*llm.Agent{a.Model} }

// PerMove is about the most that one move takes, for an estimate of cost.
func (a *Agent) PerMove() (calls, inputTokens int) { return 2, 700 }

// Identity implements [gym.Identifier], with the script's settings and the model's.
func (a *Agent) Identity() (configured string, resolved json.RawMessage, snapshot string) {
	given, settled, snapshot := a.Model.Identity()
	if settled != nil {
		resolved = a.settings(settled)
	}
	return string(a.settings(json.RawMessage(given))), resolved, snapshot
}

func (a *Agent) settings(model json.RawMessage) json.RawMessage {
	_, script, _ := a.Script.Identity()
	text, _ := json.Marshal(struct { // strings, numbers and JSON
		Provider    string          `json:"provider"`
		Revision    int             `json:"revision"`
		Counterpart string          `json:"counterpart"`
		Script      json.RawMessage `json:"script"`
		Model       json.RawMessage `json:"model"`
	}{Provider, revision, a.Script.Name(), script, model})
	return text
}

// Join implements [gym.Agent]. Like the script, the model is seeded by the group and the turn.
func (a *Agent) Join(seating gym.Seating) gym.Player {
	p := &player{agent: a, model: a.Model.Questioner(), seed: seating.GroupSeed}
	p.Player = a.Script.JoinWith(seating, p)
	return p
}

// A player is its script's [social.Interpreter], and leaves the moves and the predictions to it.
type player struct {
	social.Player // the script
	agent         *Agent
	model         *llm.Questioner
	seed          uint64
	tally         gym.Interpreting
}

func (p *player) Leave(seat *gym.Seat) {
	p.model.Leave(seat)
	_, seat.Settings, _ = p.agent.Identity()
	seat.Interpreting = &p.tally
}
