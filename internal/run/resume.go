package run

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/run/runner"
)

// idSet holds ids as the numbers that they spell, a third of the memory of strings.
type idSet map[uint64]struct{}

func idKey(id string) uint64 {
	key, _ := strconv.ParseUint(id, 16, 64) // an id that is not ours gives a key that no plan has
	return key
}

func (s idSet) has(id string) bool {
	_, ok := s[idKey(id)]
	return ok
}

// A history is what a file that is to be resumed holds. The zero value is that of a new file.
type history struct {
	done      idSet
	failed    map[string]int // the last line of each episode that ended in an error
	untidy    bool           // it holds more than one whole line an episode
	cost      float64
	maxCost   float64              // of one episode
	credit    workload             // the finished episodes, counted negatively
	usage     map[string]*tokenUse // by agent, over the finished episodes
	versions  map[version]string   // where each was first seen
	snapshots map[string]string    // the version of each model that has played, by agent
	otherHash string               // where the first episode stands whose settings hash is not the plan's
}

// A version is an agent as it once played.
type version struct {
	agent              gym.Agent
	settings, snapshot string
}

func cannotResume(where, difference string) error {
	return badinput.Errorf("cannot resume %s: %s. Restore that, or choose a new --out", where, difference)
}

// readHistory reads a file without changing it, and passes each finished episode to seen. It refuses a file of
// other flags or rules; whether its agents are the same is for [history.checkAgents].
func (r *Run) readHistory(ctx context.Context, path string, seen func(*gym.Episode), warn func(string)) (history, error) {
	h := history{done: idSet{}, failed: map[string]int{}, usage: map[string]*tokenUse{}}
	h.versions, h.snapshots = map[version]string{}, map[string]string{}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return h, nil
	}
	var tidySize int64
	for line, err := range record.Read(warn, path) {
		if err != nil {
			return h, badinput.Mark(err)
		}
		if ctx.Err() != nil {
			return h, context.Cause(ctx)
		}
		if difference := cmp.Or(r.difference(line.Episode), r.noteAgents(&h, line)); difference != "" {
			return h, cannotResume(line.Where(), difference)
		}
		cost := runner.CostOf(line.Episode)
		h.cost, h.maxCost = h.cost+cost, max(h.maxCost, cost)
		tidySize += int64(len(line.Text)) + 1
		h.untidy = h.untidy || h.failed[line.ID] > 0
		if line.Status != gym.StatusOK {
			h.failed[line.ID], h.untidy = line.Number, h.untidy || h.done.has(line.ID)
			continue
		}
		if h.done.has(line.ID) {
			const format = "cannot resume %s: episode %s was finished twice, differently; delete one of its lines"
			return h, badinput.Errorf(format, line.Where(), line.ID)
		}
		h.done[idKey(line.ID)] = struct{}{}
		if job, planned := r.JobOf(line.Episode); planned {
			h.credit.add(job, -1, r.Roster)
		}
		h.noteUsage(line.Episode)
		seen(line.Episode)
	}
	h.untidy = h.untidy || info.Size() != tidySize || strings.HasSuffix(path, ".gz")
	if extra := len(h.done) + h.credit.episodes; extra > 0 && h.otherHash == "" {
		return h, cannotResume(path, fmt.Sprintf("it holds %d episodes outside this run, so it had a larger -n or another --shard", extra))
	}
	return h, nil
}

// tidy leaves in the file only each episode's latest line. An error stays until it has been played again, so
// that a resume that is stopped early does not hide an outage.
func (h *history) tidy(file *record.File) error {
	if !h.untidy {
		return nil
	}
	return file.Keep(func(string) {}, func(line record.Line) (bool, error) {
		return line.Status == gym.StatusOK || h.failed[line.ID] == line.Number && !h.done.has(line.ID), nil
	})
}

func (h *history) noteUsage(e *gym.Episode) {
	for _, seat := range e.Seats {
		if u := seat.Usage; u != nil && u.Unmetered == 0 {
			was := cmp.Or(h.usage[seat.Agent], &tokenUse{})
			h.usage[seat.Agent] = &tokenUse{
				was.seats + 1, was.calls + u.Calls, was.input + u.InputTokens, was.cached + u.CachedTokens, was.output + u.OutputTokens,
			}
		}
	}
}

// difference says how an episode's flags or rules differ from the plan's, or returns "".
func (r *Run) difference(e *gym.Episode) (first string) {
	for _, p := range r.Runs() {
		difference := differenceFrom(p, e)
		if difference == "" {
			return ""
		}
		first = cmp.Or(first, difference)
	}
	return first
}

func differenceFrom(p *plan.Plan, e *gym.Episode) string {
	if e.Run.Settings == nil {
		return "its episodes were imported or made by another program, not played by a run"
	}
	if e.Rescored != nil {
		return "its episodes are copies that `gym score` made"
	}
	if e.Run.Seed != p.Seed {
		return fmt.Sprintf("--seed was %d and is now %d", e.Run.Seed, p.Seed)
	}
	if kind := gjson.GetBytes(e.Run.Settings, "tournament").Str; (kind == "") != !p.Tournament {
		return "one of the two is `gym run` and the other `gym tournament`"
	}
	if was := max(1, int(gjson.GetBytes(e.Run.Settings, "rules").Int())); was != p.Rules { // which the default opponents follow
		return fmt.Sprintf("--rules was %d and is now %d", was, p.Rules)
	}
	if key, was, now := firstDifference(e.Run.Settings, p.Settings); key != "" {
		if key == "scenarios" && e.Game == "questions" {
			now += " (if the file is the same, a column such as context was not read then: add --columns ignore=NAME)"
		}
		key = cmp.Or(map[string]string{"reward": "penalty or --bonus", "own_rewards": "reward, with the digest of its program or question,"}[key], key)
		return fmt.Sprintf("--%s was %s and is now %s", strings.ReplaceAll(key, "_", "-"), was, now)
	}
	for _, game := range p.Games {
		switch info := game.Info(); {
		case info.Name != e.Game:
		case info.Version != e.Run.RulesVersion:
			const format = "the rules of %s were version %d (gym %s) and are now version %d"
			return fmt.Sprintf(format, e.Game, e.Run.RulesVersion, e.Run.Gym, info.Version)
		case info.Digest != e.Run.RulesHash:
			return fmt.Sprintf("the briefs or the catalogue of %s have changed since gym %s wrote it", e.Game, e.Run.Gym)
		}
	}
	return ""
}

// noteAgents keeps the versions of an episode's agents, or says which of them the plan lacks.
func (r *Run) noteAgents(h *history, line record.Line) string {
	for _, seat := range line.Seats {
		var agent gym.Agent
		for _, c := range r.Contestants {
			if seat.Trainee && c.Agent.Name() == seat.Agent && c.Entrant == seat.Entrant {
				agent = c.Agent
			}
		}
		for _, opponent := range r.Opponents {
			if !seat.Trainee && opponent.Name() == seat.Agent {
				agent = opponent
			}
		}
		if agent == nil {
			name := strings.TrimPrefix(seat.Entrant+"/"+seat.Agent, "/")
			return fmt.Sprintf("it was played with the agent %s, which this run does not name", name)
		}
		h.snapshots[seat.Agent] = cmp.Or(seat.Snapshot, h.snapshots[seat.Agent])
		if v := (version{agent, string(seat.Settings), seat.Snapshot}); h.versions[v] == "" {
			h.versions[v] = line.Where()
		}
	}
	if h.otherHash == "" && !slices.ContainsFunc(r.Lineups, func(l plan.Lineup) bool { return l.Hash == line.Run.SettingsHash }) {
		if line.Branch != nil {
			return "it is a branch with another episode, --at, change or agent"
		}
		h.otherHash = line.Where()
	}
	return ""
}

// checkAgents refuses agents that have changed. Only those that are connected can be told from their models.
func (h *history) checkAgents() error {
	byPlace := func(a, b version) int {
		return cmp.Or(cmp.Compare(h.versions[a], h.versions[b]), cmp.Compare(a.difference(), b.difference()))
	}
	for _, v := range slices.SortedFunc(maps.Keys(h.versions), byPlace) {
		if difference := v.difference(); difference != "" {
			return cannotResume(h.versions[v], difference)
		}
	}
	if h.otherHash != "" {
		return cannotResume(h.otherHash, "one of its agents is configured otherwise now, in gym.toml or by --schema, --brief or --agent-brief")
	}
	return nil
}

func (v version) difference() string {
	known, ok := v.agent.(gym.Identifier)
	if !ok {
		return ""
	}
	_, settings, snapshot := known.Identity()
	if key, was, now := firstDifference([]byte(v.settings), settings); key != "" && settings != nil {
		return fmt.Sprintf("the %s of agent %s was %s and is now %s", key, v.agent.Name(), was, now)
	}
	if v.snapshot != snapshot && v.snapshot != "" && snapshot != "" {
		return fmt.Sprintf("the model of agent %s was %s, and its server now reports %s", v.agent.Name(), v.snapshot, snapshot)
	}
	return ""
}

// firstDifference compares two JSON objects.
func firstDifference(before, after json.RawMessage) (key, was, now string) {
	if bytes.Equal(before, after) {
		return "", "", ""
	}
	var a, b map[string]any
	_, _ = json.Unmarshal(before, &a), json.Unmarshal(after, &b) // what is no object differs in every key
	model.Comparable([]any{a, b})
	show := func(value any) string {
		if value == nil {
			return "unset"
		}
		return fmt.Sprint(value)
	}
	for _, key := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))) {
		if !reflect.DeepEqual(a[key], b[key]) {
			return key, show(a[key]), show(b[key])
		}
	}
	return "", "", ""
}

// A workload counts episodes, and who plays them.
type workload struct {
	episodes      int
	betweenModels int
	seats         map[gym.Agent]map[string]int // how often each agent sits in each game
}

// add counts n episodes like a job's, or takes them away if n is negative.
func (w *workload) add(job plan.Job, n int, roster *agents.Roster) {
	if w.seats == nil {
		w.seats = map[gym.Agent]map[string]int{}
	}
	models := 0
	for _, agent := range job.Agents {
		if w.seats[agent] == nil {
			w.seats[agent] = map[string]int{}
		}
		w.seats[agent][job.Game.Info().Name] += n
		if roster.IsModel(agent) {
			models++
		}
	}
	w.episodes += n
	if models > 1 {
		w.betweenModels += n
	}
}

// workLeft takes time by the size of the history, and not by that of the plan.
func (r *Run) workLeft(past history) workload {
	left := past.credit
	// Where the sample only estimates, most of the plan is still to play, so no agent can wrongly seem to be done.
	for job, n := range r.Sample(2 * len(past.done)) {
		left.add(job, n, r.Roster)
	}
	maps.DeleteFunc(left.seats, func(_ gym.Agent, byGame map[string]int) bool {
		maps.DeleteFunc(byGame, func(_ string, n int) bool { return n <= 0 })
		return len(byGame) == 0
	})
	return left
}
