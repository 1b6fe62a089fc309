package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

const (
	stateFile = "state.json"
	lockFile  = ".lock"
)

// State is state.json: how far one seed's run has come. Paths in it are relative to its folder.
type State struct {
	Version int    `json:"version"`
	Seed    uint64 `json:"seed"`
	// Stages are those that have begun, in order.
	Stages []*StageState   `json:"stages"`
	Legs   map[string]*Leg `json:"legs"`
	// Metrics is how many bytes of metrics.jsonl the legs account for.
	Metrics int64 `json:"metrics"`
}

// A StageState is what a resume must find unchanged, and what other runs can start from.
type StageState struct {
	Name     string            `json:"name"`
	Settings map[string]string `json:"settings"`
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

// A Leg is one run of steps, as of its last saved weights.
type Leg struct {
	Step     int `json:"step"`
	Episodes int `json:"episodes"`
	Errors   int `json:"errors"`
	Samples  int `json:"samples"` // that reached an update
	// Starts counts the groups that each game has had.
	Starts map[string]int `json:"starts"`
	// Val is the latest validation, and KeptVal that of the step whose weights are to be kept.
	Val     map[string]float64 `json:"val"`
	Kept    int                `json:"kept"`
	KeptVal map[string]float64 `json:"kept_val"`
}

// ReadState reads one seed's state.
func ReadState(dir string) (state State, err error) {
	return state, readVersioned(filepath.Join(dir, stateFile), &state)
}

// HasSeeds reports whether a folder holds a run of several seeds.
func HasSeeds(root string) bool {
	entries, _ := os.ReadDir(root)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && strings.HasPrefix(e.Name(), "seed-") })
}

// CheckRoot refuses a folder that a run may not write to. count is above 0 for a run with a folder for each
// seed, from first on.
func CheckRoot(root string, resume bool, first uint64, count int) error {
	entries, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("%w: --out must name a folder", err)
	}
	if resume = resume || isBlank(root); count > 0 && len(entries) > 0 {
		resume = resume || !slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
			return !strings.HasPrefix(e.Name(), ".") && !isBlank(filepath.Join(root, e.Name()))
		})
	}
	// A run that was killed before its first state leaves only these.
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return strings.HasPrefix(e.Name(), ".") || e.Name() == stateFile+unfinished
	})
	single, seeds, several := Exists(filepath.Join(root, stateFile)), HasSeeds(root), count > 0
	switch {
	case len(entries) == 0:
		return nil
	case !single && !seeds:
		return fmt.Errorf("%s holds files that are no training run: choose a new or empty --out", root)
	case !resume:
		return fmt.Errorf("%s already holds a run: add --resume to go on with it, or choose another --out", root)
	case single && several:
		return fmt.Errorf("%s was trained without --seeds: leave it out, or choose another --out", root)
	case seeds && !several:
		return fmt.Errorf("%s was trained with --seeds: give it again, or choose another --out", root)
	}
	for _, entry := range entries {
		number, isSeed := strings.CutPrefix(entry.Name(), "seed-")
		if seed, err := strconv.ParseUint(number, 10, 64); isSeed && err == nil && seed-first >= uint64(count) {
			return fmt.Errorf("%s has seed %d, which this run would leave out of its summary: keep --seed as it was, and do not lower --seeds", root, seed)
		}
	}
	return nil
}

// isBlank reports whether a run stopped before it had any weights, as it does for a model that cannot be opened.
// It has nothing to lose, so the corrected command needs no --resume.
func isBlank(dir string) bool {
	return Exists(filepath.Join(dir, stateFile)) && !Exists(filepath.Join(dir, "checkpoints")) && !Exists(filepath.Join(dir, summaryFile))
}

// CheckCheckpoint refuses what cannot be one checkpoint, whatever its learner: a whole run, or a folder of folders.
func CheckCheckpoint(dir string) error {
	entries, err := os.ReadDir(dir)
	switch {
	case err != nil:
		return fmt.Errorf("%w: a checkpoint is a folder, such as RUN/checkpoints/STAGE", err)
	case Exists(filepath.Join(dir, stateFile)) || HasSeeds(dir) || !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() }):
		return fmt.Errorf("%s is not one checkpoint: name a run's stage as RUN#STAGE", dir)
	}
	return nil
}

// Lock creates a run's folder and keeps other runs out of it.
func Lock(root string) (unlock func() error, err error) {
	if err := os.MkdirAll(root, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(root, lockFile))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another run is writing %s: wait for it, or choose another --out", root)
	}
	return lock.Unlock, err
}

// A Journal is one seed's state and metrics, open for writing. What was logged after the last Commit is
// dropped on a resume, and logged again as it is played again.
type Journal struct {
	State
	dir     string
	metrics *os.File
}

// OpenJournal goes on from a folder's state, or starts one.
func OpenJournal(dir string, seed uint64) (j *Journal, err error) {
	j = &Journal{dir: dir}
	if j.State, err = ReadState(dir); errors.Is(err, fs.ErrNotExist) {
		if Exists(filepath.Join(dir, "checkpoints")) {
			return nil, fmt.Errorf("%s has checkpoints but no %s to say how they were made: restore that, or delete the folder", dir, stateFile)
		}
		j.State = State{Version: version, Seed: seed, Legs: map[string]*Leg{}}
		err = WriteJSON(filepath.Join(dir, stateFile), j.State)
	}
	if err != nil {
		return nil, err
	}
	if j.metrics, err = os.OpenFile(filepath.Join(dir, metricsFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return nil, err
	}
	info, err := j.metrics.Stat()
	if err == nil {
		j.Metrics = min(j.Metrics, info.Size()) // the file may have been deleted
		err = j.metrics.Truncate(j.Metrics)
	}
	if err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// Log adds a line to the metrics.
func (j *Journal) Log(metric Metric) error {
	line, err := json.Marshal(metric)
	if err != nil {
		return err
	}
	n, err := j.metrics.Write(append(line, '\n'))
	j.Metrics += int64(n)
	return err
}

// Commit makes the state, and the metrics so far, what a resume starts from.
func (j *Journal) Commit() error {
	if err := j.metrics.Sync(); err != nil {
		return err
	}
	return WriteJSON(filepath.Join(j.dir, stateFile), j.State)
}

// Close commits nothing.
func (j *Journal) Close() error { return j.metrics.Close() }
