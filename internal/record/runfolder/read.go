package runfolder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// The phases of a metric.
const (
	Trained   = "train"  // one step's episodes and update
	WarmedUp  = "warmup" // the same, where only the critic learnt
	Validated = "val"    // the weights after a step, on val scenarios; step 0 is the start
	Chosen    = "chosen" // repeats the validation of the weights that were kept
)

// A Metric is one line of metrics.jsonl. It holds no clock reading, so the same seed gives the same file.
type Metric struct {
	Stage string `json:"stage"`
	Kind  string `json:"kind"`
	// Leg is the game that a cascade is on. Step does not restart with each game.
	Leg      string             `json:"leg,omitempty"`
	Step     int                `json:"step"`
	Phase    string             `json:"phase"`
	Utility  map[string]float64 `json:"utility,omitempty"` // by game
	Reward   *float64           `json:"reward,omitempty"`
	Episodes int                `json:"episodes,omitempty"`
	Errors   int                `json:"errors,omitempty"`
	Mix      map[string]float64 `json:"mix,omitempty"` // each game's target share of the episodes, where there are several
	Learner  map[string]float64 `json:"learner,omitempty"`
	// Staleness, in a stage with overlap, is how many updates had changed the policy since it played the episodes.
	Staleness *int `json:"staleness,omitempty"`

	// The rest is of a step's own episodes: means over the trainee's seats in which each was measured.
	UtilityByOpponent map[string]float64 `json:"utility_by_opponent,omitempty"`
	RewardTerms       map[string]float64 `json:"reward_terms,omitempty"`
	DealRate          *float64           `json:"deal_rate,omitempty"`
	BreachRate        *float64           `json:"breach_rate,omitempty"`
	LeakRate          *float64           `json:"leak_rate,omitempty"`
	InvalidRate       *float64           `json:"invalid_rate,omitempty"`
	Turns             *float64           `json:"turns,omitempty"` // of all seats together
	OutputTokens      *float64           `json:"output_tokens,omitempty"`
}

// A Timing is one line of timings.jsonl: how long a step took, without any validation or save after it.
type Timing struct {
	Stage string    `json:"stage"`
	Step  int       `json:"step"`
	Time  time.Time `json:"time"` // when it ended
	// With overlap, Seconds can be less than the sum of the other two.
	Seconds       float64 `json:"seconds"`
	PlaySeconds   float64 `json:"play_seconds"`
	UpdateSeconds float64 `json:"update_seconds"`

	EpisodesPerSecond     *float64 `json:"episodes_per_second,omitempty"`
	TokensPerSecond       *float64 `json:"tokens_per_second,omitempty"` // that the trainee wrote, in play
	UpdateTokensPerSecond *float64 `json:"update_tokens_per_second,omitempty"`
}

const metricsFile, timingsFile = "metrics.jsonl", "timings.jsonl"

// ReadMetrics reads the whole lines of one seed's metrics.
func ReadMetrics(dir string) ([]Metric, error) {
	return readLines[Metric](filepath.Join(dir, metricsFile))
}

func readLines[T any](path string) (values []T, err error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(values)+1, err)
		}
		values = append(values, value)
	}
	return values, err
}

// Contents are what a report is made of.
type Contents struct {
	Summary Summary
	// Metrics has those of each of the summary's seeds. They may run on into a stage that has not finished.
	Metrics [][]Metric
	Recipe  string   // its TOML
	Dirs    []string // of the seeds
	// HasSeeds is set if those are folders within the run's.
	HasSeeds bool
}

// Read reads a run's folder. Of several seeds it covers those that have finished, or the first if none has.
func Read(root string) (c Contents, err error) {
	hasSeeds := HasSeeds(root)
	if hasSeeds && !Exists(filepath.Join(root, summaryFile)) {
		begun, _ := filepath.Glob(filepath.Join(root, "seed-*"))
		if len(begun) > 0 {
			c, err = Read(begun[0])
			c.Summary.Complete, c.HasSeeds = false, true
			return c, err
		}
	}
	if c.Summary, err = ReadSummary(root); err != nil {
		return c, err
	}
	c.HasSeeds = hasSeeds
	for _, seed := range c.Summary.Seeds {
		dir := root
		if hasSeeds {
			dir = SeedDir(root, seed)
		}
		metrics, err := ReadMetrics(dir)
		if err != nil {
			return c, err
		}
		recipe, _ := os.ReadFile(filepath.Join(dir, RecipeFile)) // a report can do without it
		c.Metrics, c.Recipe, c.Dirs = append(c.Metrics, metrics), string(recipe), append(c.Dirs, dir)
	}
	return c, nil
}

// RecipeFile is the copy of the recipe that a seed was last run by.
const RecipeFile = "recipe.toml"
