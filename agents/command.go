package agents

import (
	"cmp"
	"errors"
	"reflect"
	"runtime"
	"strings"

	"github.com/socialrl-gym/socialrl/agents/internal/command"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
)

func (a *agentConfig) checkCommand() (key string, err error) {
	allowed := agentConfig{Command: a.Command, Brief: a.Brief, Timeout: a.Timeout, Concurrency: a.Concurrency}
	allowed.Provider = a.Provider
	switch {
	case !reflect.DeepEqual(*a, allowed):
		return "provider", errors.New("a command takes only command, timeout, concurrency and brief")
	case len(a.Command) == 0 || strings.TrimSpace(a.Command[0]) == "":
		return "command", errors.New(`is missing: add a line such as command = ["python3", "agent.py"]`)
	case a.Concurrency < 0:
		return "concurrency", errors.New("must not be negative")
	}
	a.timeout, err = duration(a.Timeout)
	return "timeout", err
}

func (r *Roster) newCommand(name string, config *agentConfig, underTest *llm.Template) (*command.Agent, error) {
	brief, err := r.chooseBrief(name, config, underTest)
	if err != nil {
		return nil, err
	}
	return r.newProgram("agent", name, config, brief)
}

func (r *Roster) newProgram(noun, name string, config *agentConfig, brief *llm.Template) (*command.Agent, error) {
	agent, err := command.New(name, command.Options{
		Noun: noun, Command: config.Command, Dir: config.dir, Timeout: cmp.Or(config.timeout, defaultTimeout), Brief: brief,
		Most: cmp.Or(config.Concurrency, r.options.Concurrency, max(defaultConcurrency, runtime.GOMAXPROCS(0))),
	})
	if err == nil {
		r.programs = append(r.programs, agent)
	}
	return agent, err
}
