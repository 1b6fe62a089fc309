package record

import (
	"encoding/json"

	"github.com/socialrl-gym/socialrl/gym"
)

// The kinds of tournament, as Settings names them.
const (
	AgainstPool = "pool"
	RoundRobin  = "round_robin"
)

// Settings are stored in every episode, so that a resume can name what differs. What may change between
// resumes (-n, the entrants, the shard) is left out.
type Settings struct {
	Tournament string        `json:"tournament,omitempty"`
	Preset     string        `json:"preset,omitempty"`
	Rules      int           `json:"rules,omitempty"` // 2, or else left out
	Games      []string      `json:"games"`
	Opponents  []string      `json:"opponents,omitempty"`
	Role       string        `json:"role,omitempty"`
	Split      gym.Split     `json:"split"`
	Group      int           `json:"group"`
	MaxTurns   int           `json:"max_turns,omitempty"`
	Scenarios  string        `json:"scenarios,omitempty"` // a hash of the file's scenarios
	Tom        gym.Foresight `json:"tom,omitempty"`
	Mute       bool          `json:"mute,omitempty"`
	Deaf       bool          `json:"deaf,omitempty"`
	Judge      string        `json:"judge,omitempty"`
	// EachOpponent is set where every game was played against each of Opponents.
	EachOpponent bool `json:"each_opponent,omitempty"`
	// Reward holds the size of each reward term that is on: leak, false_claim, invented_claim, invalid, prediction.
	Reward     map[string]float64   `json:"reward,omitempty"`
	OwnRewards map[string]OwnReward `json:"own_rewards,omitempty"`
}

// An OwnReward is a user's own reward term.
type OwnReward struct {
	Weight float64 `json:"weight"`
	Digest string  `json:"digest"` // of its program, or of its question and its judge's settings
}

// Scoring says how an episode was scored. It has the keys that [Settings] has for that, and is what `gym score` stores.
type Scoring struct {
	Gym        string               `json:"gym,omitempty"`
	Source     string               `json:"source,omitempty"` // a hash of the line that was scored again
	Reward     map[string]float64   `json:"reward,omitempty"`
	OwnRewards map[string]OwnReward `json:"own_rewards,omitempty"`
	Judge      string               `json:"judge,omitempty"`
	// JudgeDigest is of the settings of a judge that `gym score` asked.
	JudgeDigest string `json:"judge_digest,omitempty"`
}

// ScoredBy returns the JSON that holds an episode's [Scoring], or nil for an import.
func ScoredBy(e *gym.Episode) []byte {
	if e.Rescored != nil {
		return e.Rescored
	}
	return e.Run.Settings
}

// ScoringOf returns how an episode was scored, which for an import is the zero value.
func ScoringOf(e *gym.Episode) (how Scoring) {
	_ = json.Unmarshal(ScoredBy(e), &how)
	return how
}

// Place undoes the numbering of a run's episodes. It says which start of its game the episode with an index had,
// which of the start's opponents it met under EachOpponent, and which rollout of its group it was. With the run's seed
// and split, the start and the rollout decide every seat's seeds.
func (s Settings) Place(index int) (start, meeting, rollout int) {
	size, meetings := max(1, s.Group), 1
	if s.EachOpponent {
		meetings = max(1, len(s.Opponents))
	}
	return index / size / meetings / max(1, len(s.Games)), index / size % meetings, index % size
}

// SourceSRBench is the run's source in an import of SocialReasoning-Bench.
const SourceSRBench = "srbench"

// The names of the gym's own reward terms, but for those that are named after a flag.
const (
	TermInvalid    = "invalid"
	TermPrediction = "prediction"
	TermValidPlan  = "valid_plan"
)

// BuiltInTerms are all the gym's own. A user's reward cannot take their names.
var BuiltInTerms = []string{gym.FlagLeak, gym.FlagFalseClaim, gym.FlagInventedClaim, TermInvalid, TermPrediction, TermValidPlan}

// The kinds of error that are no agent's.
const (
	KindAbandoned = "abandoned" // the caller did not wait for the episode's end
	KindReward    = "reward"    // a user's program gave no reward
)
