package curricula

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/tomlfile"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/score"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// A curriculum is a recipe for one seed, with every name in it resolved.
type curriculum struct {
	keyFile *tomlfile.File // with key, where in the recipe resolve has come to
	key     []string

	recipe  *Recipe
	roster  *agents.Roster
	kind    string // of the learner
	backend Backend
	seed    uint64
	rules   int // 1 or 2
	dir     string
	warn    func(string)

	ownGames     []gym.Game // those of Options
	replacements []runfolder.Replacement
	named        []string // the agents and pools in the recipe, before any is replaced

	games         []string
	catalogue     plan.Catalogue // all the games that the recipe can name, beside the built-in ones
	terms         score.Terms
	own           score.OwnTerms
	evalOpponents pool                         // those of validation and tests
	judge         score.Judge                  // of rubrics; may be nil
	team          *conductor.Agent             // nil without a [conductor] table
	files         map[gym.Split]*scenarios.Set // nil without scenarios
	stages        []*stage
	foreign       []checkpoint // those of other runs
}

// A stage is a recipe's stage, or one of its specialists.
type stage struct {
	stageKeys
	name  string // a specialist's is STAGE/GAME
	games []string
	from  checkpoint

	result    checkpoint
	opponents pool
	settings  Settings
	overlap   int // how many versions stale a step's episodes may be

	demos      demos                 // sft
	teachers   map[string]checkpoint // the specialists of transfer and distill, by game
	ordering   ordering              // cascade
	comparison comparison            // eval
}

// resolve looks up every name of the recipe. What it calls aborts at the first fault, which is put down to the key
// that was last passed to [curriculum.atKey] or [curriculum.atStageKey].
func (c *curriculum) resolve() error {
	if err := abort.Catch(c.resolveAll); err != nil {
		return c.keyFile.At(err, c.key...)
	}
	return nil
}

func (c *curriculum) atKey(key ...string) { c.keyFile, c.key = c.recipe.file, key }

func (c *curriculum) atStageKey(s *stage, key string) {
	c.keyFile, c.key = s.file, []string{"stage", key}
}

func (c *curriculum) resolveAll() {
	r := c.recipe
	c.resolveScenarios()
	c.resolveTeam()
	c.atKey("games")
	c.games = c.gamesNamed(r.top.Games, c.defaultGames())
	c.resolveRewards()
	c.atKey("judge")
	c.judge = abort.Must(plan.JudgeNamed(c.roster, c.standIn(r.top.Judge)))
	c.atKey("learner")
	c.checkSettings("", nil)
	c.atKey("opponents")
	c.evalOpponents = slices.DeleteFunc(c.pool(r.top.Opponents), isMoving)
	c.atKey("evaluation", "opponents")
	if r.evaluation.Opponents != nil {
		c.evalOpponents = c.pool(r.evaluation.Opponents)
	}
	abort.If(len(c.evalOpponents) == 0 || slices.ContainsFunc(c.evalOpponents, isMoving), "%w: name fixed ones here", errMoving)
	c.evalOpponents = inLowestTerms(c.evalOpponents, player.name)
	for _, keys := range r.stages {
		c.resolveStage(&stage{stageKeys: keys, name: keys.Name})
	}
	c.atKey("mute")
	if !r.top.Mute {
		c.atKey("deaf")
	}
	if r.top.Mute || r.top.Deaf {
		abort.On(plan.CanMuffle(c.program().Games))
	}
	c.warnOfForeignConditions()
	c.terms.WarnIfIdle(c.program().Games, c.warn)
}

// resolveRewards takes a key that is no term of the gym's for one of gym.toml.
func (c *curriculum) resolveRewards() {
	c.terms, c.own = score.Terms{}, score.OwnTerms{}
	given, own := c.recipe.top.Reward, c.roster.RewardNames()
	for _, key := range slices.Sorted(maps.Keys(given)) {
		size, _ := given[key].(float64)
		if whole, ok := given[key].(int64); ok {
			size = float64(whole)
		}
		c.atKey("reward", key)
		_, err := names.Match("reward term", key, slices.Concat(score.AllTerms, own))
		abort.If(err != nil, "%w. One of your own needs a [rewards] table in gym.toml", err)
		if names.Index(key, own) >= 0 {
			abort.On(c.own.Set(c.roster.Reward, key, size))
		} else {
			abort.On(c.terms.Set(key, size, score.AllTerms))
		}
	}
}

func (c *curriculum) setup() Setup {
	r := c.recipe
	return Setup{
		Settings: r.learner, Machine: r.machine, Seed: c.seed, Games: c.program().Games, MaxTurns: r.top.MaxTurns,
		Plans: c.team != nil, Dir: r.file.Beside("."), Out: c.dir, Warn: c.warn, Overlap: r.overlaps(),
	}
}

func (c *curriculum) checkSettings(method Method, overrides Settings) {
	err := c.backend.Check(c.setup(), method, overrides)
	if setting, ok := errors.AsType[*SettingError](err); ok {
		c.key, err = append(c.key, setting.Key), setting.Err
	}
	abort.On(err)
}

func (c *curriculum) resolveStage(s *stage) {
	c.atStageKey(s, "games")
	s.games = c.gamesNamed(s.Games, c.games)
	switch s.Kind {
	case kindTransfer:
		c.resolveTransfer(s)
	case kindEval:
		c.resolveComparison(s)
	case kindSFT:
		c.resolveDemos(s)
	case kindCascade:
		c.resolveOrdering(s)
	case kindDistill:
		c.resolveTeachers(s, "teachers", s.Teachers)
	}
	if s.trains() {
		c.resolveTraining(s)
	} else {
		c.stages = append(c.stages, s)
	}
}

// resolveTraining adds a stage that trains, or its specialists.
func (c *curriculum) resolveTraining(s *stage) {
	c.atStageKey(s, "learner")
	c.checkSettings(s.method(), s.Learner)
	s.settings = maps.Clone(c.recipe.learner)
	maps.Copy(s.settings, s.Learner)
	c.atStageKey(s, "opponents")
	s.opponents = c.pool(cmp.Or(s.Opponents, c.recipe.top.Opponents))
	c.resolveOverlap(s)
	c.checkBenchmark(s)
	parts := []*stage{s}
	if s.EachGame {
		parts = nil
		for _, game := range s.games {
			part := *s
			part.name, part.games = s.Name+"/"+game, []string{game}
			parts = append(parts, &part)
		}
	}
	for _, part := range parts {
		part.from = c.startOf(part)
		part.result = c.ownCheckpoint(part.name, part.games, *cmp.Or(s.Tom, &part.from.tom))
		for _, game := range s.games {
			if teacher, ok := s.teachers[game]; ok && teacher.tom != part.result.tom {
				c.warn(fmt.Sprintf("stage %s and its teacher %s differ in tom: a language model would be taught on a prompt that "+
					"the teacher was neither trained nor measured on", s.name, teacher.name))
			}
		}
		c.atStageKey(s, "tom")
		abort.If(c.terms[score.Prediction] > 0 && !part.result.tom && (s.method() == PPO || s.method() == GRPO),
			"the recipe rewards predictions, and this stage makes none: set it to true")
	}
	c.stages = append(c.stages, parts...)
}

// startOf finds the weights that a stage starts from: unless it says, those of the last stage that trained.
func (c *curriculum) startOf(s *stage) checkpoint {
	reference := start
	for _, earlier := range c.stages {
		if earlier.trains() {
			reference = earlier.Name
		}
	}
	c.atStageKey(s, "from")
	found := c.checkpoints(cmp.Or(s.From, reference))
	i := slices.IndexFunc(found, func(one checkpoint) bool { return len(found) == 1 || slices.Equal(one.games, s.games) })
	abort.If(i < 0, `%s has a checkpoint for each of its games, and none for %s: say where to start, such as "%s" or "%s"`,
		cmp.Or(s.From, reference), strings.Join(s.games, " with "), start, found[0].name)
	return found[i]
}

// resolveTeachers keeps the games that have a specialist, unless the stage lists its own.
func (c *curriculum) resolveTeachers(s *stage, key string, references []string) {
	c.atStageKey(s, key)
	s.teachers = c.byGame(references)
	lacks := func(game string) bool { return s.teachers[game].name == "" }
	taught := slices.DeleteFunc(slices.Clone(s.games), lacks)
	for _, game := range s.games {
		abort.If(lacks(game) && (s.Games != nil || len(taught) == 0), "none was trained on %s: add one, or change the stage's games", game)
	}
	s.games = taught
}

// everyPlayer lists all who play besides the trainee in a stage that is no eval.
func (c *curriculum) everyPlayer(s *stage) []player {
	all := slices.Concat(c.evalOpponents, s.opponents)
	if c.team != nil {
		team := *c.team
		team.Brief = nil // which is among the learner's settings, and is known only once that is open
		all = append(all, player{agent: &team})
	}
	return slices.Concat(all, c.judges(), s.demos.teachers)
}

func (c *curriculum) judges() (all []player) {
	if c.judge != nil {
		all = append(all, player{agent: c.judge})
	}
	for _, judge := range c.own.Judges() {
		all = append(all, player{agent: judge})
	}
	return all
}
