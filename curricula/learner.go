// Package curricula trains negotiators: it chooses games, collects episodes with the current policy, hands them
// to a [Learner], validates, and keeps checkpoints.
//
// A [Recipe] lists the stages, and [Train] runs it into a folder. Training uses train scenarios, every choice
// uses val, and test is only reported. docs/recipes.md describes recipes, and docs/training.md the folder.
package curricula

import (
	"context"

	"github.com/socialrl-gym/socialrl/gym"
)

// A Learner is a policy that can be changed. Its methods are called one at a time, and no agent of its plays
// during an Update or a Load. It may also be a [Batcher], a [Trimmer] and an [Overlapper].
type Learner interface {
	// Agent returns an agent that is good until the next Update or Load.
	Agent(ctx context.Context, request AgentRequest) (gym.Agent, error)
	// Update takes one step. It returns metrics for the log, "loss" among them; one that is not finite stops the run.
	Update(ctx context.Context, update Update) (map[string]float64, error)
	// Save writes into an empty folder all that Load needs to go on exactly from here. The folder may then be renamed.
	Save(ctx context.Context, dir string) error
	Load(ctx context.Context, dir string) error
	// Spec is the agent spec that plays a saved folder.
	Spec(dir string) string
	Close() error
}

// A Batcher is a [Learner] that samples best with many episodes in play.
type Batcher interface {
	// Concurrency is how many to play at once. The roster's own number holds if that is higher.
	Concurrency() int
}

// A Trimmer is a [Learner] whose checkpoints can shrink once their stage is over.
type Trimmer interface {
	// Trim deletes from a saved folder what only a resume needs. It may be called again on the same folder.
	Trim(dir string) error
}

// An Overlapper is a [Learner] that also has agents which can play during an Update. A recipe's overlap needs one.
type Overlapper interface {
	// FrozenAgent is Agent for an agent that may play during Updates, and keeps the weights that it was made with. It is
	// good until the next Load, or until an agent of either kind is asked for after an Update. While it plays, a
	// [Batcher] may be asked its Concurrency.
	FrozenAgent(ctx context.Context, request AgentRequest) (gym.Agent, error)
}

// An AgentRequest says which of a learner's agents is wanted.
type AgentRequest struct {
	Name string
	// Checkpoint is a saved folder, or empty for the current weights.
	Checkpoint string
	// Explore is set if the agent's episodes are for the next update. Otherwise it must play as its spec would.
	Explore bool
	// Opponent is set if it is to play against the agent that is being trained or scored.
	Opponent bool
}

// A Method is a kind of update.
type Method string

// The methods. For all but SFT the episodes were played by the learner's exploring agent.
const (
	SFT     Method = "sft"     // imitate the seats' moves, and their predictions if they have any
	PPO     Method = "ppo"     // raise the seats' rewards, with a critic
	GRPO    Method = "grpo"    // follow each sample's Advantage
	Distill Method = "distill" // move toward each sample's Teacher, by reverse KL
)

// An Update is one step of training.
type Update struct {
	Method  Method
	Samples []Sample // at least one
	// Settings are the recipe's [learner] table, with the stage's own on top.
	Settings Settings
	// Step runs from 1 to Steps, for schedules. At 1 the optimiser should start afresh.
	Step, Steps int
	// CriticOnly marks PPO's first CriticWarmup steps, in which the policy must not change.
	CriticOnly   bool
	CriticWarmup int
	// Traces, for SFT, is set if the learner is to make the turns' predictions as it plays.
	Traces bool
	// Start is the folder that step 1 began from.
	Start string
	// Seed is for all of the update's randomness.
	Seed uint64
	// Staleness is how many updates have changed the policy since the samples' agent was made. It is above 0 only for an
	// [Overlapper], which should then correct for the difference between the two policies.
	Staleness int
}

func (u Update) changesPolicy() bool { return len(u.Samples) > 0 && !u.CriticOnly }

// A Sample is one seat of a scored episode. An episode that ended in an error is never one.
type Sample struct {
	Episode  *gym.Episode
	Scenario gym.Scenario
	Seat     int
	// Advantage, for GRPO, is (reward - the group's mean) / the group's deviation.
	Advantage float64
	// Teacher, for distillation, is a folder that this kind of learner saved.
	Teacher string
}

// Reward is what training maximises.
func (s Sample) Reward() float64 { return *s.Episode.Seats[s.Seat].Reward }

// Settings are a recipe's [learner] table without its kind and machine, as TOML decodes it, with keys in lower case.
type Settings map[string]any

// A Backend makes one kind of learner. It may also be an [Estimator] and a [Preflighter].
type Backend interface {
	// Check refuses bad settings before any work is done, if it can with a [*SettingError]. It is called
	// with no method for the run, and then with each stage's method and overrides.
	Check(setup Setup, method Method, stage Settings) error
	// Open returns a learner whose weights follow from the setup.
	Open(ctx context.Context, setup Setup) (Learner, error)
}

// An Estimator is a [Backend] that has something to add to a dry run.
type Estimator interface {
	// Estimate says in words what the work would take, such as memory. An error refuses the recipe.
	Estimate(Setup, []Budget) (string, error)
}

// A Preflighter is a [Backend] that can tell beforehand whether the machine will bear the work.
type Preflighter interface {
	// Preflight is called once by [Train], before any model is. The budgets have no dollars or hours. An error refuses the run.
	Preflight(context.Context, Setup, []Budget) error
}

// A Setup is what a learner is told of one seed's run.
type Setup struct {
	Settings Settings
	// Machine is the table [learner.machine]: where and how the learner runs, which may change on a resume.
	Machine  Settings
	Seed     uint64
	Games    []gym.Game // all that it will play; not yet known to Check
	MaxTurns int        // 0 for each game's default
	Plans    bool       // its agents are to be a team's planner
	// Dir is what the recipe's paths are relative to, and Out the run's folder, which may not exist yet.
	Dir, Out string
	Warn     func(string)
	// Overlap is set if some stage will ask for an [Overlapper]'s agents.
	Overlap bool
}

// A SettingError is a fault in one key, so that the recipe's line can be named.
type SettingError struct {
	Key string
	Err error
}

func (e *SettingError) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }
