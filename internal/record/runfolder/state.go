package runfolder

import (
	"fmt"
	"path/filepath"
	"slices"
)

const stateFile = "state.json"

// State is state.json: how far one seed's run has come. Paths in it are relative to its folder.
type State struct {
	Version int    `json:"version"`
	Seed    uint64 `json:"seed"`
	// Stages are those that have begun, in order.
	Stages []*StageState   `json:"stages"`
	Legs   map[string]*Leg `json:"legs"`
	// Metrics is how many bytes of metrics.jsonl the legs account for.
	Metrics int64 `json:"metrics"`
	// Samples is the same for each stage's file of kept episodes.
	Samples      map[string]int64 `json:"samples,omitempty"`
	Replacements []Replacement    `json:"replacements,omitempty"` // in order
}

// A Replacement is an agent that a resume seated in the place of another.
type Replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
	// Stage and Step are the last that the old one was there for. Stage is empty in a seed that had not begun.
	Stage string `json:"stage"`
	Step  int    `json:"step"`
}

// KeepsName reports whether it is the agent's settings, or its model's version, that changed.
func (r Replacement) KeepsName() bool { return r.Old == r.New }

func (r Replacement) String() string {
	what := fmt.Sprintf("%s took the place of %s", r.New, r.Old)
	if r.KeepsName() {
		what = r.Old + " was changed"
	}
	if r.Stage == "" {
		return what + " before this seed began"
	}
	return fmt.Sprintf("%s after step %d of the stage %s, and all test figures are with the new one", what, r.Step, r.Stage)
}

// Finished reports whether a stage has its results.
func (s State) Finished(stage string) bool {
	return slices.ContainsFunc(s.Stages, func(begun *StageState) bool {
		return begun.Name == stage && (begun.Checkpoints != nil || begun.Matrix != "")
	})
}

// A StageState has the settings that a resume must find unchanged, and the results that other runs can start from.
type StageState struct {
	Name     string            `json:"name"`
	Settings map[string]string `json:"settings"`
	// A cascade's Order and the games that a distillation Dropped stand when an agent is replaced.
	Order   []string `json:"order,omitempty"`
	Dropped []string `json:"dropped,omitempty"`
	// These are set once the stage is finished.
	Checkpoints []Checkpoint `json:"checkpoints,omitempty"`
	Matrix      string       `json:"matrix,omitempty"`
}

// A Checkpoint is a stage's result.
type Checkpoint struct {
	Name  string   `json:"name"`
	Dir   string   `json:"dir"`
	Games []string `json:"games,omitempty"` // that it was trained on
	Tom   bool     `json:"tom,omitempty"`   // it predicts as it plays
}

// A Leg is the progress, as of its last checkpoint, of one training loop: a stage, or one game of a cascade.
type Leg struct {
	Step     int `json:"step"`
	Episodes int `json:"episodes"`
	Errors   int `json:"errors"`
	Samples  int `json:"samples"` // that reached an update
	// Starts counts the groups played so far, by game.
	Starts map[string]int `json:"starts"`
	// Val is the latest validation. Kept is the step whose weights are to be kept, and KeptVal its validation.
	Val     map[string]float64 `json:"val"`
	Kept    int                `json:"kept"`
	KeptVal map[string]float64 `json:"kept_val"`
	// Unvalidated is set if the run stopped during the validation of Step.
	Unvalidated bool `json:"unvalidated,omitempty"`
	// Stale is set while Val and KeptVal are of an opponent that has been replaced.
	Stale bool `json:"stale,omitempty"`
}

// ReadState reads one seed's state.
func ReadState(dir string) (State, error) { return readVersioned[State](filepath.Join(dir, stateFile)) }
