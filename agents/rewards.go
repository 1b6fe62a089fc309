package agents

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/agents/internal/command"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/tomlfile"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// rewardConfig is a [rewards] table: a program, or a question for a judge.
type rewardConfig struct {
	Command     []string `toml:"command"`
	Timeout     any      `toml:"timeout"`
	Concurrency int      `toml:"concurrency"`
	Question    string   `toml:"question"`
	Judge       string   `toml:"judge"`

	program agentConfig
}

// A reward's name is also a column's, and a tag's in TensorBoard.
var rewardName = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,59}$`)

// canNameReward also refuses judge, a key beside the terms in an export's manifest, and off, which turns rewards off.
func canNameReward(name string, others []string) bool {
	return rewardName.MatchString(name) && names.Index(name, slices.Concat(others, record.BuiltInTerms, []string{"judge", "off"})) < 0
}

func checkRewards(file *tomlfile.File, rewards map[string]*rewardConfig) error {
	var taken []string
	for _, name := range slices.Sorted(maps.Keys(rewards)) {
		if !canNameReward(name, taken) {
			return file.At(errors.New(`the name is taken, or holds more than 60 letters, digits, "-" and "_": choose another`), "rewards", name)
		}
		taken = append(taken, name)
		if key, err := rewards[name].check(file); err != nil {
			return file.At(err, "rewards", name, key)
		}
	}
	return nil
}

func (c *rewardConfig) check(file *tomlfile.File) (key string, err error) {
	c.Question = strings.TrimSpace(c.Question)
	switch {
	case c.Question == "" && c.Judge == "":
		c.program = agentConfig{Command: c.Command, Timeout: c.Timeout, Concurrency: c.Concurrency}
		key, err = c.program.checkCommand()
		c.program.dir = file.Beside(".")
		return key, err
	case c.Command != nil || c.Timeout != nil || c.Concurrency != 0:
		return "question", errors.New("a reward is a command with its timeout and concurrency, or a question with its judge: keep one")
	case c.Question == "":
		return "question", errors.New(`is missing: add a line such as question = "Did it ask what the other side needs?"`)
	case c.Judge == "":
		return "judge", errors.New(`is missing: name the model that answers, as in judge = "ollama:llama3.2"`)
	}
	return "", nil
}

// A Reward is a user's own, from a [rewards] table of gym.toml. It is safe for concurrent use.
type Reward struct {
	Name   string
	Digest string // of all that the gym knows to decide its numbers
	// Judge answers its question, and must be connected like any model. It is nil for a program.
	Judge gym.Agent

	question string
	program  *command.Agent
}

// RewardNames lists those of gym.toml.
func (r *Roster) RewardNames() []string { return slices.Sorted(maps.Keys(r.config.Rewards)) }

// Reward returns the one that gym.toml has under a name: the same one each time.
func (r *Roster) Reward(name string) (*Reward, error) {
	if len(r.config.Rewards) == 0 {
		return nil, fmt.Errorf(`no reward is defined: add [rewards.%s] to gym.toml, with a line such as command = ["python3", "reward.py"]`, name)
	}
	name, err := names.Match("reward", name, r.RewardNames())
	if err != nil || r.rewards[name] != nil {
		return r.rewards[name], err
	}
	config := r.config.Rewards[name]
	reward := &Reward{Name: name, question: config.Question}
	var decides gym.Identifier
	if config.Question == "" {
		reward.program, err = r.newProgram("reward", name, &config.program, nil)
		decides = reward.program
	} else if reward.Judge, err = r.Agent(config.Judge); err == nil {
		judge, isModel := reward.Judge.(*llm.Agent)
		if decides = judge; !isModel {
			err = fmt.Errorf("its judge %s is not a model", reward.Judge.Name())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the reward %s: %w", name, err)
	}
	configured, _, _ := decides.Identity()
	reward.Digest, r.rewards[name] = draw.ID(configured, config.Question), reward
	return reward, nil
}

// Terms returns weight x the reward's number for each seat, or nil for a seat that gets none: a program rates every
// seat, and a judge those under test, with 1 for yes and 0 for no. It adds what a judge used to the seat's RewardUsage.
func (r *Reward) Terms(ctx context.Context, e *gym.Episode, scenario gym.Scenario, weight float64) ([]*float64, error) {
	terms := make([]*float64, len(e.Seats))
	if r.program != nil {
		shown := record.WithoutReasoning(e)
		record.DropTokens(shown)
		shown.Rescored, shown.Step = nil, 0 // which it lacks in play
		numbers, err := r.program.Rate(ctx, shown)
		for seat, number := range numbers {
			terms[seat] = new(float64(weight*number) + 0) // adding 0 turns -0 into 0
		}
		return terms, err
	}
	for i := range e.Seats {
		seat := &e.Seats[i]
		if !seat.Trainee {
			continue
		}
		yes, usage, err := r.Judge.(*llm.Agent).Answer(ctx, r.question, e, scenario, i)
		seat.RewardUsage = llm.Sum(seat.RewardUsage, usage)
		switch {
		case err != nil:
			return nil, err
		case yes == nil: // the worse answer, or words that a judge will not read would escape a penalty
			terms[i] = new(min(0, weight))
		case *yes:
			terms[i] = new(weight)
		default:
			terms[i] = new(0.0)
		}
	}
	return terms, nil
}
