package curricula

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// demos are the demonstrations that fine-tuning imitates: teachers that play anew at each step, or the seats of a file.
type demos struct {
	teachers pool
	agent    string              // whose seats are taken from the file, if not those under test
	seats    map[string][]Sample // by game, without their scenarios, which can be large once laid out
	identity string              // of the file
}

func (c *curriculum) resolveDemos(s *stage) {
	c.atStageKey(s, "teacher")
	name, isName := s.Teacher.(string)
	if s.File != "" {
		s.demos.agent = name
		abort.If(!isName && s.Teacher != nil, "with a file it must be one name, that of the agent whose seats to imitate")
		c.atStageKey(s, "file")
		abort.On(c.resolveFile(s))
		return
	}
	s.demos.teachers = inLowestTerms(c.pool(s.Teacher), player.name)
	// A stage with a checkpoint for each game is easily named by mistake, and all of them would teach every game.
	abort.If(isName && len(s.demos.teachers) > 1, `%s stands for several agents: choose one of %s, or write ["%[1]s"] to imitate them all`,
		name, strings.Join(s.demos.teachers.names(), ", "))
	for _, teacher := range s.demos.teachers {
		abort.If(isMoving(teacher), "%w", errMoving)
		c.checkCanPlay(teacher, s.games)
	}
}

// resolveFile takes the seats under test, or those of the stage's teacher if it names one.
func (c *curriculum) resolveFile(s *stage) error {
	path, leftOut := c.recipe.file.Beside(s.File), map[string]int{}
	s.demos.seats = map[string][]Sample{}
	heldOut := map[string]map[string]bool{}
	for line, err := range record.Read(c.warn, path) {
		if err != nil {
			return err
		}
		scenario := c.scenarioOf(line.Episode)
		seats, reason := s.demosIn(line.Episode, scenario)
		if len(seats) > 0 && line.Run.RulesVersion != c.game(line.Game).Info().Version {
			seats, reason = nil, fmt.Sprintf("played by other rules (record or import them with --rules %d)", c.rules)
		}
		if len(seats) > 0 && heldOut[line.Game] == nil {
			heldOut[line.Game] = c.heldOutScenarios(line.Game)
		}
		if len(seats) > 0 && heldOut[line.Game][scenario.ID()] {
			seats, reason = nil, onHeldOut
		}
		if len(seats) == 0 {
			leftOut[reason]++
			continue
		}
		s.demos.seats[line.Game] = append(s.demos.seats[line.Game], seats...)
	}
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(leftOut)) {
		reasons = append(reasons, fmt.Sprint(leftOut[reason], " ", reason))
	}
	why := ""
	if reasons != nil {
		why = "; left out: " + strings.Join(reasons, ", ")
	}
	lacks := func(game string) bool { return s.demos.seats[game] == nil }
	switch i := slices.IndexFunc(s.games, lacks); {
	case len(s.demos.seats) == 0:
		return fmt.Errorf("%s has no episode to learn from%s", path, why)
	case i >= 0 && s.Games != nil:
		return fmt.Errorf("%s has no %s episode to learn from%s", path, s.games[i], why)
	case reasons != nil:
		c.warn(fmt.Sprintf("stage %s uses only a part of %s%s", s.Name, path, why))
	}
	s.games = slices.DeleteFunc(slices.Clone(s.games), lacks)
	digest, err := runfolder.Digest(path)
	s.demos.identity = fmt.Sprintf("%s, seats %q, less %d %s", digest, names.Fold(s.demos.agent), leftOut[onHeldOut], onHeldOut)
	return err
}

const onHeldOut = "on scenarios that this run validates or tests on"

// heldOutScenarios has the ids of a game's val and test scenarios. A file's split is only a label, and a corpus can
// hold the very scenarios that the generator makes.
func (c *curriculum) heldOutScenarios(game string) map[string]bool {
	ids := map[string]bool{}
	for _, split := range []gym.Split{gym.Val, gym.Test} {
		spec := c.spec(game, split, c.recipe.evaluation.Seed)
		for i := range c.recipe.episodesOn(split) {
			ids[spec.Draw(c.game(game), i).ID()] = true
		}
	}
	return ids
}

func (s *stage) demosIn(e *gym.Episode, scenario gym.Scenario) (seats []Sample, otherwise string) {
	switch {
	case e.Status != gym.StatusOK:
		return nil, "that ended in an error"
	case e.Split != gym.Train:
		return nil, fmt.Sprintf("on %s scenarios (record or import them with --split train)", e.Split)
	case e.RelabelledFrom != "":
		return nil, "on test scenarios that --split relabelled (record on other scenarios)"
	case !slices.Contains(s.games, e.Game):
		return nil, "of other games"
	case scenario == nil:
		return nil, "played by other rules"
	}
	for i, seat := range e.Seats {
		if agent := s.demos.agent; agent == "" && seat.Trainee || agent != "" && names.Fold(seat.Agent) == names.Fold(agent) {
			seats = append(seats, Sample{Episode: e, Seat: i})
		}
	}
	if seats == nil {
		return nil, "in which the teacher has no seat"
	}
	return slices.DeleteFunc(seats, s.belowMinReward), "below min_reward"
}

func (s *stage) belowMinReward(sample Sample) bool {
	return s.MinReward != nil && sample.Reward() < *s.MinReward
}

// readDemos draws each game's seats without replacement until they are used up.
func (t *training) readDemos(l *loop, counts, starts map[string]int) (samples []Sample, err error) {
	for _, game := range l.games {
		seats := l.demos.seats[game]
		for range counts[game] {
			sample := seats[draw.Nth(draw.Seed(l.seed, game), len(seats), starts[game])]
			sample.Scenario = t.scenarioOf(sample.Episode)
			if sample.Scenario == nil {
				return nil, errors.New("an episode's scenario no longer loads")
			}
			samples = append(samples, sample)
			starts[game]++
		}
	}
	return samples, nil
}

// filterDemos drops the seats below min_reward, and leaves the rest with traces only if the stage asks for them.
func (l *loop) filterDemos(samples []Sample) []Sample {
	samples = slices.DeleteFunc(samples, func(s Sample) bool {
		seat := s.Episode.Seats[s.Seat]
		return l.belowMinReward(s) || seat.Conversation != nil && conductor.IsTeam(seat) && conductor.Lesson(seat) == nil
	})
	for i, sample := range samples {
		samples[i].Episode = llm.Untraced(sample.Episode)
		if l.to.tom {
			llm.AddTraces(samples[i].Episode, sample.Scenario, sample.Seat, agents.Tracer(sample.Episode.Seats[sample.Seat]))
		}
	}
	return samples
}
