package runfolder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// A Journal is one seed's state and logs, open for writing. What was logged after the last Commit is
// dropped on a resume, and logged again as it is played again.
type Journal struct {
	State
	dir              string
	metrics, timings *os.File
	samples          map[string]*os.File // by stage
	board            board
}

// OpenJournal resumes from a folder's state, or starts a new one.
func OpenJournal(dir string, seed uint64) (j *Journal, err error) {
	j = &Journal{dir: dir, samples: map[string]*os.File{}, board: board{dir: filepath.Join(dir, "tensorboard"), files: map[string]*os.File{}}}
	j.State, err = ReadState(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if hasCheckpoints(dir) {
			return nil, fmt.Errorf("%s has checkpoints but no %s to say how they were made: "+
				"restore that, or delete the folder", dir, stateFile)
		}
		j.State = State{Version: version, Seed: seed, Legs: map[string]*Leg{}}
		err = WriteJSON(filepath.Join(dir, stateFile), j.State)
	}
	if err != nil {
		return nil, err
	}
	if j.Samples == nil {
		j.Samples = map[string]int64{}
	}
	if err := abort.Catch(j.openLogs); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// openCut opens a log to add to, and cuts it to at most size bytes, which it may lack if it was deleted.
func openCut(path string, size int64) (_ *os.File, kept int64, cut bool) {
	abort.On(os.MkdirAll(filepath.Dir(path), 0o777))
	file := abort.Must(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666))
	found := abort.Must(file.Stat()).Size()
	abort.On(os.Truncate(path, min(size, found))) // by path, since Windows cannot cut a file through a handle that appends
	return file, min(size, found), found > size
}

// openLogs makes the timings and TensorBoard's files agree with the metrics. Their own sizes depend on the clock, and so
// cannot be in the state.
func (j *Journal) openLogs() {
	var cut bool
	j.metrics, j.Metrics, cut = openCut(filepath.Join(j.dir, metricsFile), j.Metrics)
	type step struct {
		stage string
		step  int
	}
	metrics, _ := ReadMetrics(j.dir) // training can go on without those that are damaged
	timings, _ := readLines[Timing](filepath.Join(j.dir, timingsFile))
	taken, ended := map[step]bool{}, map[step]time.Time{}
	for _, m := range metrics {
		taken[step{m.Stage, m.Step}] = true
	}
	timings = slices.DeleteFunc(timings, func(t Timing) bool { return !taken[step{t.Stage, t.Step}] })
	var lines []byte
	for _, t := range timings {
		lines, ended[step{t.Stage, t.Step}] = append(append(lines, abort.Must(json.Marshal(t))...), '\n'), t.Time
	}
	abort.On(WriteFile(filepath.Join(j.dir, timingsFile), lines))
	j.timings, _, _ = openCut(filepath.Join(j.dir, timingsFile), int64(len(lines)))
	if !cut && Exists(j.board.dir) {
		return
	}
	abort.On(j.board.clear())
	for _, m := range metrics {
		at := ended[step{m.Stage, m.Step}]
		if at.IsZero() { // as at a stage's start
			at = ended[step{m.Stage, m.Step + 1}]
		}
		abort.On(j.board.addMetric(m, at))
	}
	for _, t := range timings {
		abort.On(j.board.addTiming(t))
	}
}

func addLine(file *os.File, value any) (written int64, err error) {
	line, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(append(line, '\n'))
	return int64(n), err
}

// Log adds a line to the metrics.
func (j *Journal) Log(metric Metric) error {
	n, err := addLine(j.metrics, metric)
	if j.Metrics += n; err != nil {
		return err
	}
	return j.board.addMetric(metric, time.Now())
}

// LogTiming adds a line to the timings.
func (j *Journal) LogTiming(timing Timing) error {
	if _, err := addLine(j.timings, timing); err != nil {
		return err
	}
	return j.board.addTiming(timing)
}

// AddSamples adds to the episodes that are kept of a stage.
func (j *Journal) AddSamples(stage string, episodes []*gym.Episode) error {
	return abort.Catch(func() {
		for _, e := range episodes {
			if j.samples[stage] == nil {
				j.samples[stage], j.Samples[stage], _ = openCut(filepath.Join(j.dir, "samples", stage+".jsonl"), j.Samples[stage])
			}
			j.Samples[stage] += int64(abort.Must(j.samples[stage].Write(abort.Must(record.Encode(e)))))
		}
	})
}

// Commit makes the state, and the logs so far, what a resume starts from.
func (j *Journal) Commit() error {
	err := j.metrics.Sync()
	for _, file := range j.samples {
		err = errors.Join(err, file.Sync())
	}
	if err != nil {
		return err
	}
	return WriteJSON(filepath.Join(j.dir, stateFile), j.State)
}

// Close does not commit.
func (j *Journal) Close() (err error) {
	open := []*os.File{j.metrics, j.timings}
	for _, file := range slices.AppendSeq(slices.AppendSeq(open, maps.Values(j.samples)), maps.Values(j.board.files)) {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return err
}
