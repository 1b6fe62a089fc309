// Package builtin trains the small neural policy, with no model and no Python.
package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/neural"
	"github.com/socialrl-gym/socialrl/internal/agent/policy"
	"github.com/socialrl-gym/socialrl/internal/agent/trained"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/train/learner"
)

// settings are the keys of [learner]. docs/learner.md explains them.
type settings struct {
	Hidden           int     `json:"hidden" range:"1,1024" run:"only"`
	LearningRate     float64 `json:"learning_rate" range:"0,"`
	CriticRate       float64 `json:"critic_rate" range:"0," for:"ppo"`
	Schedule         string  `json:"schedule" choose:"linear,constant"`
	Epochs           int     `json:"epochs" range:"1,1000"`
	Minibatch        int     `json:"minibatch" range:"1,1000000"`
	MaxGradNorm      float64 `json:"max_grad_norm" range:"1e-9,"`
	ClipLow          float64 `json:"clip_low" range:"0,1" for:"ppo,grpo"`
	ClipHigh         float64 `json:"clip_high" range:"0," for:"ppo,grpo"`
	ImportanceCap    float64 `json:"importance_cap" range:"1," for:"ppo,grpo"`
	Lambda           float64 `json:"lambda" range:"0,1" for:"ppo"`
	Entropy          float64 `json:"entropy" range:"0," for:"ppo,grpo"`
	PredictionWeight float64 `json:"prediction_weight" range:"0,"`
	Smoothing        float64 `json:"smoothing" range:"0,1" for:"sft,distill"`
	SpeechSmoothing  float64 `json:"speech_smoothing" range:"0,1" for:"sft"`
}

func defaults(method curricula.Method) settings {
	s := settings{
		Hidden: 48, LearningRate: 0.003, CriticRate: 0.003, Schedule: "linear", Epochs: 2, Minibatch: 256, MaxGradNorm: 1,
		ClipLow: 0.2, ClipHigh: 0.2, ImportanceCap: 2, Lambda: 0.9, Entropy: 0.02,
		PredictionWeight: 0.2, Smoothing: 0.05, SpeechSmoothing: 0.5,
	}
	if method == curricula.GRPO {
		s.ClipHigh = 0.28
	}
	return s
}

// Backend makes built-in learners.
type Backend struct{}

// Check implements [curricula.Backend].
func (Backend) Check(setup curricula.Setup, method curricula.Method, stage curricula.Settings) error {
	if setup.Plans {
		return &curricula.SettingError{Key: "kind", Err: errors.New(`a conductor's planner must be a language model: set it to "hf"`)}
	}
	if setup.Machine != nil {
		return &curricula.SettingError{Key: "machine", Err: errors.New("is not for the built-in learner: remove it")}
	}
	return learner.Decode(new(defaults(method)), method, setup.Settings, stage)
}

// Open implements [curricula.Backend].
func (Backend) Open(_ context.Context, setup curricula.Setup) (curricula.Learner, error) {
	if i := slices.IndexFunc(setup.Games, plan.OneSeat); i >= 0 {
		game := setup.Games[i].Info().Name
		return nil, badinput.Mark(fmt.Errorf(`the built-in learner only bargains, and cannot play %s: set kind = "hf" in [learner]`, game))
	}
	s := defaults("")
	if err := learner.Decode(&s, "", setup.Settings, nil); err != nil {
		return nil, err
	}
	speaks := trained.Under(setup.Games, 0, false).Rules == 2
	return &trainer{network: policy.New(s.Hidden, speaks, setup.Seed), speaks: speaks, teachers: map[string]*policy.Network{}}, nil
}

type trainer struct {
	speaks     bool // it trains networks of version 2 only
	network    *policy.Network
	optimisers optimisers
	teachers   map[string]*policy.Network // by folder
	shards     [shardCount]shard

	version int // counts the updates that changed the actor
	// played has a rollout for each *gym.Seat that may yet reach an update, so that the update need not recompute
	// its decisions, and cannot be given episodes of older weights than it is told.
	played sync.Map
}

// A rollout is what an exploring agent did in one episode.
type rollout struct {
	decisions []*policy.Decision
	network   *policy.Network // that made them
	version   int
}

type optimisers struct {
	Actor  neural.Adam `json:"actor"`
	Critic neural.Adam `json:"critic"`
}

const optimisersFile = "optimiser.json"

func (t *trainer) Agent(_ context.Context, request curricula.AgentRequest) (gym.Agent, error) {
	return t.agentWith(t.network, request)
}

// FrozenAgent implements [curricula.Overlapper].
func (t *trainer) FrozenAgent(_ context.Context, request curricula.AgentRequest) (gym.Agent, error) {
	frozen := *t.network
	frozen.Weights = slices.Clone(frozen.Weights)
	return t.agentWith(&frozen, request)
}

func (t *trainer) agentWith(network *policy.Network, request curricula.AgentRequest) (_ gym.Agent, err error) {
	if request.Checkpoint != "" {
		if network, err = policy.Load(request.Checkpoint); err != nil {
			return nil, err
		}
	}
	if !request.Explore {
		return policy.NewAgent(request.Name, network, 0), nil
	}
	agent, version := policy.NewAgent(request.Name, network, 1), t.version
	agent.Witness = func(seat *gym.Seat, decisions []*policy.Decision) {
		t.played.Store(seat, rollout{decisions, network, version})
	}
	return agent, nil
}

// forget drops an update's rollouts, and those that no later one can have. The next step's may be arriving meanwhile.
func (t *trainer) forget(u curricula.Update, sampledBy int) {
	for _, sample := range u.Samples {
		t.played.Delete(&sample.Episode.Seats[sample.Seat])
	}
	for seat, stored := range t.played.Range {
		if r := stored.(rollout); r.network == t.network || r.version < sampledBy {
			t.played.Delete(seat)
		}
	}
}

func (t *trainer) Save(_ context.Context, dir string) error {
	if err := t.network.Save(dir); err != nil {
		return err
	}
	text, err := json.Marshal(t.optimisers)
	if err != nil {
		return fmt.Errorf("saving the optimiser: %w", err)
	}
	return os.WriteFile(filepath.Join(dir, optimisersFile), text, 0o666)
}

// Load starts a fresh optimiser if the checkpoint has none: only a resume needs it. Under rules 2 it widens
// a checkpoint of version 1.
func (t *trainer) Load(_ context.Context, dir string) error {
	network, err := policy.Load(dir)
	if err != nil {
		return err
	}
	t.network, t.optimisers = network, optimisers{}
	t.played.Clear()
	if t.speaks && !network.Speaks {
		t.network = network.Widened()
		return nil
	}
	path := filepath.Join(dir, optimisersFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	fits := func(a neural.Adam, size int) bool {
		return a.Mean == nil || len(a.Mean) == size && len(a.Square) == size
	}
	if json.Unmarshal(text, &t.optimisers) != nil || !fits(t.optimisers.Actor, network.ActorSize) ||
		!fits(t.optimisers.Critic, len(network.Weights)-network.ActorSize) {
		return fmt.Errorf("%s is damaged: delete it to go on with a fresh optimiser", path)
	}
	return nil
}

func (*trainer) Spec(dir string) string { return "policy:" + dir }
func (*trainer) Close() error           { return nil }
