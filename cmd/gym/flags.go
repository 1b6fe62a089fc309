package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
)

// positive is a flag that counts from 1. It stays 0 if it is not given.
type positive struct{ value *int }

func (p positive) String() string { return strconv.Itoa(*p.value) }
func (positive) Type() string     { return "int" }

func (p positive) Set(text string) (err error) {
	*p.value, err = strconv.Atoi(text)
	if errors.Is(err, strconv.ErrRange) && *p.value > 0 {
		return errors.New("is far too large")
	}
	if err != nil || *p.value < 1 {
		return errors.New("must be a whole number from 1 up")
	}
	return nil
}

// seed is a flag read in base 10, so that a padded 010 is not taken for 8.
type seed struct{ value *uint64 }

func (s seed) String() string { return strconv.FormatUint(*s.value, 10) }
func (seed) Type() string     { return "int" }

func (s seed) Set(text string) (err error) {
	if *s.value, err = strconv.ParseUint(text, 10, 64); err != nil {
		return errors.New("must be a whole number from 0 up")
	}
	return nil
}

// refuseEmpty catches a flag whose value was a shell variable that is not set.
func refuseEmpty(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if value := strings.TrimSpace(f.Value.String()); value == "" || value == "[]" {
			err = fmt.Errorf("--%s is empty: give it a value, or leave it out", f.Name)
		}
	})
	return err
}

// dollars is a flag for an amount above 0.
type dollars struct{ value *float64 }

func (d dollars) String() string { return strconv.FormatFloat(*d.value, 'g', -1, 64) }
func (dollars) Type() string     { return "dollars" }

func (d dollars) Set(text string) (err error) {
	*d.value, err = strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(text), "$"), 64)
	if err != nil || !(*d.value > 0) {
		return errors.New("must be an amount of dollars above 0")
	}
	return nil
}

// number is a flag for a finite number. It stays nil if it is not given.
type number struct{ value **float64 }

func (number) Type() string { return "number" }

func (n number) String() string {
	if *n.value == nil {
		return ""
	}
	return strconv.FormatFloat(**n.value, 'g', -1, 64)
}

func (n number) Set(text string) error {
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return errors.New("must be a number, such as 0.5")
	}
	*n.value = &value
	return nil
}

// choice is a flag with a few named values.
type choice struct {
	value *string
	valid []string
}

func (c choice) String() string { return *c.value }
func (choice) Type() string     { return "string" }

func (c choice) Set(text string) (err error) {
	*c.value, err = names.Match("value", text, c.valid)
	return err
}

// rosterFlags are the flags of every command that makes agents.
type rosterFlags struct {
	agents.Options
	schema string
}

func (f *rosterFlags) addConfig(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Config, "config", "", "the `file` that defines agents, pools, rewards and prices (default gym.toml, if there is one)")
	cmd.Flags().StringVar(&f.MoreConfig, "more-config", "", "a `file` of further agents and rewards, as the Python package writes one")
	cmd.Flags().Lookup("more-config").Hidden = true
}

func (f *rosterFlags) addCap(cmd *cobra.Command) {
	cmd.Flags().Var(dollars{&f.MaxCost}, "max-cost", "stop before the models have cost this much, over all resumes")
}

func (f *rosterFlags) addConcurrency(cmd *cobra.Command) {
	const usage = "episodes at once, and each server's limit unless configured (default with models: from 4, rising until a provider pushes back)"
	cmd.Flags().Var(positive{&f.Concurrency}, "concurrency", usage)
}

func (f *rosterFlags) addAll(cmd *cobra.Command) {
	f.addConfig(cmd)
	cmd.Flags().Var(choice{&f.schema, []string{"on", "off"}}, "schema",
		"constrain models' replies to a JSON schema, `on|off` (default: on where the server can)")
	f.addCap(cmd)
	cmd.Flags().StringVar(&f.Brief, "brief", "", "a template `file` that replaces every model's brief, an opponent's too")
}

// addAgentBrief is for the commands in which a model can be under test.
func (f *rosterFlags) addAgentBrief(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.AgentBrief, "agent-brief", "", "a template `file` that replaces only the brief of the agent under test")
}

func (f *rosterFlags) roster(warn func(string)) (*agents.Roster, error) {
	const defaultConfig = "gym.toml"
	if _, err := os.Stat(defaultConfig); f.Config == "" && err == nil {
		f.Config = defaultConfig
	}
	if f.schema != "" {
		f.Schema = new(f.schema == "on")
	}
	f.Warn = warn
	roster, err := agents.NewRoster(f.Options)
	if errors.Is(err, os.ErrNotExist) {
		err = fmt.Errorf("--config: %w", err)
	}
	return roster, badinput.Mark(err)
}
