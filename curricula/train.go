package curricula

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/run"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

// Options say how to run a recipe. Out and Backends are needed.
type Options struct {
	Out string
	// Resume goes on with the run in Out. Stages that have not begun may have changed, and Seeds may have grown.
	Resume bool
	// Replace, on a resume, seats another agent wherever one played, by their specs. The run records it, and later resumes
	// need not repeat it. An agent in its own place may have other settings, or another version of its model.
	Replace map[string]string
	// Seed, if set, replaces the recipe's. Seeds, if above 0, trains that many from it on, each in a folder of its own.
	Seed  *uint64
	Seeds int
	// Rules, if 1 or 2, replaces the recipe's. Where neither chooses, the games are under rules 1, and if any of them
	// also has rules 2, OnDefaultRules is called once.
	Rules          int
	OnDefaultRules func()
	// Backends has the learners that a recipe can name, by kind. One that names none gets "builtin".
	Backends map[string]Backend
	// Roster makes the agents that the recipe names, and must not have been connected. Nil knows no gym.toml.
	Roster *agents.Roster
	// Games are the caller's own, which the recipe can name. A recipe that names no games and no scenarios plays these.
	// In a game of several seats its opponents must be able to play them: the scripted ones only bargain.
	Games []gym.Game

	Progress func(Progress) // called one at a time
	Warn     func(string)
}

// Progress is where a run has come to.
type Progress struct {
	Seed  uint64
	Stage string
	// Number runs from 1 to Stages, over all seeds.
	Number, Stages int
	// Doing is a few words, such as "step 3/200" or "testing on dond". Done and Total count the stage's steps.
	Doing       string
	Done, Total int
	// Result is set once, when the stage has finished and is in the summary.
	Result string
}

// A training is one seed's curriculum under way.
type training struct {
	*curriculum
	root       string
	learner    Learner
	journal    *runfolder.Journal
	onProgress func(Progress)
	now        Progress
	// lost counts the errors in each file of test scores that this process has tried to fill.
	lost map[string]int
	// snapshots has the version of each model that has played in this process, under any seed.
	snapshots map[string]string
	outages   *model.OutageWait
	later     *laterAgents
	stopwatch *stopwatch
}

// curricula resolves the recipe for each seed, and refuses a folder that it may not write to. It writes nothing.
func (o *Options) curricula(recipe *Recipe) (all []*curriculum, err error) {
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	o.Warn = oneAtATime(o.Warn)
	if o.Roster == nil {
		if o.Roster, err = agents.NewRoster(agents.Options{Warn: o.Warn}); err != nil {
			return nil, err
		}
	}
	if err := o.Roster.AddDefaults(recipe.path, []byte(recipe.text)); err != nil {
		return nil, err
	}
	if len(o.Backends) == 0 {
		return nil, errors.New("Options.Backends names no learner: pass your own, " +
			"since those of the shipped recipes come only with the gym command")
	}
	if err := checkOwnGames(o.Games); err != nil {
		return nil, err
	}
	if o.Rules < 0 || o.Rules > 2 {
		return nil, errors.New("Options.Rules must be 1 or 2, or 0 for the recipe's")
	}
	kind, err := names.Match("learner", recipe.kind, slices.Sorted(maps.Keys(o.Backends)))
	if err != nil {
		return nil, recipe.file.At(err, "learner", "kind")
	}
	root, err := filepath.Abs(o.Out)
	if err != nil {
		return nil, err
	}
	for n := range max(1, o.Seeds) {
		c := &curriculum{recipe: recipe, roster: o.Roster, kind: kind, backend: o.Backends[kind], dir: root, warn: o.Warn}
		c.seed = *cmp.Or(o.Seed, &recipe.top.Seed) + uint64(n)
		c.rules = cmp.Or(o.Rules, recipe.top.Rules, 1)
		c.ownGames, c.catalogue = o.Games, slices.Clone(o.Games)
		if o.Seeds > 0 {
			c.dir = runfolder.SeedDir(root, c.seed)
		}
		if n > 0 {
			c.warn = func(string) {} // the first has said it
			c.replacements = all[0].replacements
		} else if c.replacements, err = o.replacements(c.dir); err != nil {
			return nil, err
		}
		if err := c.resolve(); err != nil {
			return nil, err
		}
		all = append(all, c)
	}
	if err := all[0].checkReplaced(o.Replace); err != nil {
		return nil, err
	}
	if cmp.Or(o.Rules, recipe.top.Rules) == 0 && o.OnDefaultRules != nil && slices.ContainsFunc(all[0].program().Games, plan.HasRules2) {
		o.OnDefaultRules()
	}
	if o.Out == "" {
		return all, nil
	}
	if err := runfolder.CheckRoot(o.Out, o.Resume, all[0].seed, o.Seeds); err != nil {
		return nil, err
	}
	return all, checkUnchanged(all)
}

// oneAtATime is for warnings, which episodes in play give too.
func oneAtATime(warn func(string)) func(string) {
	var mu sync.Mutex
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		warn(message)
	}
}

// Train runs a recipe. A kill at any moment loses only the steps since the last checkpoint, and with a learner
// and agents that follow their seeds, a resumed run ends exactly as one that was never stopped. With overlap
// that holds only for a kill: after an error in play it saves at once, and its next step is then not stale.
func Train(ctx context.Context, recipe *Recipe, o Options) (err error) {
	if o.Out == "" {
		return badinput.Errorf("training needs a folder to write to")
	}
	curricula, err := o.curricula(recipe)
	if err != nil {
		return badinput.Mark(err)
	}
	if preflighter, ok := curricula[0].backend.(Preflighter); ok {
		if err := preflighter.Preflight(ctx, curricula[0].setup(), curricula[0].budgets()); err != nil {
			return err
		}
	}
	unlock, err := runfolder.Lock(o.Out)
	if err != nil {
		return badinput.Mark(err)
	}
	defer func() { err = errors.Join(err, unlock()) }()
	program := curricula[0].firstCheck()
	chargeErr, err := run.Connect(ctx, o.Roster, program, filepath.Join(o.Out, "calls"))
	defer func() { err = errors.Join(err, chargeErr()) }()
	if failure, ok := errors.AsType[*model.Failure](err); ok && failure.NoSuchModel() && o.Resume {
		return fmt.Errorf("%w\n%s", err, howToReplace)
	}
	if err != nil {
		return err
	}
	if err := checkUnchanged(curricula); err != nil { // again, now that the models' versions are known
		return badinput.Mark(err)
	}

	var bySeed [][]*outcome
	lost, snapshots := map[string]int{}, map[string]string{}
	stopwatch := newStopwatch(o.Out)
	outages, later := model.NewOutageWait(recipe.outageWait, o.Warn), &laterAgents{waiting: program.Later}
	for n, c := range curricula {
		t := &training{curriculum: c, root: o.Out, onProgress: o.Progress, lost: lost, snapshots: snapshots}
		t.outages, t.later, t.stopwatch = outages, later, stopwatch
		t.now = Progress{Seed: c.seed, Number: n * len(c.stages), Stages: len(curricula) * len(c.stages)}
		outcomes, err := t.run(ctx)
		if err != nil {
			return err
		}
		bySeed = append(bySeed, outcomes)
		if o.Seeds > 0 {
			if err := summariseSeeds(o.Out, curricula, bySeed); err != nil {
				return err
			}
		}
	}
	return reportLost(lost)
}

// program describes the games that the roster's agents will play, and who is under test in them.
func (c *curriculum) program() agents.Program {
	program := agents.Program{MaxTurns: c.recipe.top.MaxTurns, ModelsMeet: true, UnderTest: []gym.Agent{}}
	if c.team != nil {
		program.UnderTest = append(program.UnderTest, c.team)
	}
	for _, s := range c.stages {
		for _, teacher := range s.demos.teachers {
			program.UnderTest = append(program.UnderTest, teacher.agent)
		}
		for _, e := range s.comparison.entrants {
			program.UnderTest = append(program.UnderTest, e.byGame[s.games[0]].agent)
		}
		for _, name := range s.games {
			if !slices.Contains(plan.GameNames(program.Games), name) {
				program.Games = append(program.Games, c.game(name))
			}
		}
	}
	return program
}

// run goes through every stage. What an earlier run finished is read from the folder, and not played again.
func (t *training) run(ctx context.Context) (outcomes []*outcome, err error) {
	if t.journal, err = runfolder.OpenJournal(t.dir, t.seed); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.journal.Close()) }()
	if t.learner, err = t.backend.Open(ctx, t.setup()); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.learner.Close()) }()
	if err := t.checkCanOverlap(); err != nil {
		return nil, err
	}
	if t.team != nil { // which settles the team's brief, before anything is keyed by it
		if _, err := t.agent(ctx, t.learner.Agent, AgentRequest{Name: start}); err != nil {
			return nil, badinput.Mark(err)
		}
	}
	if err := t.recordReplacements(); err != nil {
		return nil, err
	}
	for _, foreign := range t.foreign { // now, and not hours in
		if _, err := t.seat(ctx, t.learner.Agent, foreign.player(), ""); err != nil {
			return nil, badinput.Errorf("the checkpoint %s: %w", foreign.name, err)
		}
	}
	if err := runfolder.WriteFile(filepath.Join(t.dir, runfolder.RecipeFile), []byte(t.recipe.text)); err != nil {
		return nil, err
	}
	if first := t.ownCheckpoint(start, nil, false).dir; len(t.journal.Stages) == 0 || !runfolder.Exists(first) {
		if err := runfolder.WriteDir(first, func(dir string) error { return t.learner.Save(ctx, dir) }); err != nil {
			return nil, err
		}
	}

	summary := t.emptySummary()
	summary.Replaced = t.journal.Replacements
	if err := runfolder.WriteSummary(t.dir, summary); err != nil {
		return nil, err
	}
	for _, s := range t.stages {
		t.now.Stage, t.now.Number, t.now.Done, t.now.Total = s.name, t.now.Number+1, 0, s.steps()
		outcome, err := t.runStage(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("stage %s: %w", s.name, err)
		}
		outcomes = append(outcomes, outcome)
		stage := summarise(s, outcomes[len(outcomes)-1:])
		summary.Stages, summary.Complete = append(summary.Stages, stage), len(outcomes) == len(t.stages)
		if err := runfolder.WriteSummary(t.dir, summary); err != nil {
			return nil, err
		}
		t.now.Result = oneLine(stage)
		t.doing("")
		t.now.Result = ""
	}
	return outcomes, nil
}

func (t *training) doing(format string, args ...any) {
	t.now.Doing = fmt.Sprintf(format, args...)
	if t.onProgress != nil {
		t.onProgress(t.now)
	}
}

// save writes the weights of a loop, with the conditions that it trains under.
func (t *training) save(ctx context.Context, l *loop, dir string) error {
	return runfolder.WriteDir(dir, func(dir string) error {
		if err := t.learner.Save(ctx, dir); err != nil {
			return err
		}
		return t.conditions(l.games, l.to.tom).Save(dir)
	})
}

func (t *training) runStage(ctx context.Context, s *stage) (o *outcome, err error) {
	o = &outcome{run: runfolder.Run{Seed: t.seed}, rows: map[row]map[string]scores{}}
	if s.Kind == kindEval { // nothing depends on it, so it may change between resumes
		return o, t.evaluate(ctx, s, o)
	}
	state := t.begin(s)
	switch s.Kind {
	case kindTransfer:
		if err := t.measureTransfer(ctx, s, o); err != nil {
			return nil, err
		}
		state.Matrix = s.matrixFile()
		return o, t.journal.Commit()
	case kindCascade:
		err = t.cascade(ctx, s, o)
	case kindDistill:
		err = t.distill(ctx, s, o)
	default:
		err = t.train(ctx, newLoop(s), o)
	}
	if err != nil {
		return nil, err
	}
	stored := runfolder.Checkpoint{Name: s.name, Dir: "checkpoints/" + s.name, Games: s.games, Tom: s.result.tom}
	state.Checkpoints = []runfolder.Checkpoint{stored}
	if err := t.journal.Commit(); err != nil {
		return nil, err
	}
	o.run.Checkpoint = t.learner.Spec(s.result.dir)
	if o.before, err = t.scoreGames(ctx, s.from, s.games, gym.Test); err != nil {
		return nil, err
	}
	if o.after, err = t.scoreGames(ctx, s.result, s.games, gym.Test); err != nil {
		return nil, err
	}
	return o, t.writeResult(s, o.after)
}
