package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/output/display"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/run"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

// runFlags are the flags of every command that plays a plan.
type runFlags struct {
	rosterFlags
	plan   plan.Flags
	out    run.Output
	dryRun bool
	ranks  bool // the plan has several agents under test
}

// addPlayers adds the flags for one agent and its opponents.
func (f *runFlags) addPlayers(cmd *cobra.Command, agentUsage string) {
	flags := cmd.Flags()
	f.plan.Entrants = []string{""}
	flags.StringVar(&f.plan.Entrants[0], "agent", "", agentUsage+" (default boulware, or oracle in support)")
	flags.StringSliceVar(&f.plan.Opponents, "opponents", nil,
		"`specs` or pools to play against, with commas between (default: the pool default, or social under rules 2)")
}

// addGame adds the flags that say what one episode is.
func (f *runFlags) addGame(cmd *cobra.Command, split gym.Split) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.plan.Games, "games", nil, "the `games` to play, by name or file, with commas between (default: the six)")
	addRules(cmd, &f.plan.Rules, " (default 1)")
	flags.StringVar(&f.plan.Role, "role", "", "the `role` of the agent under test (default: both in turn, or the game's usual one)")
	flags.StringVar(&f.plan.Scenarios, "scenarios", "", "play the scenarios of a `file`: a corpus, episodes, questions or TOML")
	flags.StringSliceVar(&f.plan.Columns, "columns", nil, "the columns of a file of questions, each `field=name`, as in body=Story,answer=Result")
	flags.StringVar(&f.plan.Split, "split", string(split), "the `split` of generated scenarios: train, val or test")
	flags.Var(seed{&f.plan.Seed}, "seed", "the seed of all randomness")
	f.plan.Group, f.plan.Tom = 1, "off"
	flags.Var(choice{&f.plan.Tom, []string{"off", "probe", "scaffold"}}, "tom",
		"have the agent under test predict the other seat: `off|probe|scaffold`")
	f.addScoring(cmd)
	flags.Var(positive{&f.plan.MaxTurns}, "max-turns", "moves in an episode, both seats together (default 20; 30 in support)")
}

// addScoring adds the flags that say what is done with an episode after play.
func (f *runFlags) addScoring(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.plan.Judge, "judge", "", "the `spec` of a model that judges behaviour beside the rules, and tone in support")
	flags.StringSliceVar(&f.plan.Penalties, "penalty", nil,
		"take `name=size` from the reward, for leak, false_claim, invented_claim or invalid")
	flags.StringSliceVar(&f.plan.Bonuses, "bonus", nil, "add `prediction=size` to the reward, times the balanced accuracy of its predictions")
	flags.StringSliceVar(&f.plan.Rewards, "reward", nil, "add a reward of your own from gym.toml, as `name` or name=weight")
	flags.BoolVar(&f.plan.NoReasoning, "no-reasoning", false, "leave models' private thinking out of the episodes")
}

func (f *runFlags) add(cmd *cobra.Command) {
	f.addGame(cmd, gym.Test)
	flags := cmd.Flags()
	flags.VarP(positive{&f.plan.N}, "episodes", "n", "episodes a game (default 20; with --scenarios, one a scenario)")
	flags.Var(positive{&f.plan.Group}, "group", "play in groups of `K` that share scenario, role, opener and opponent")
	flags.BoolVar(&f.plan.EachOpponent, "each-opponent", false, "play each of the -n games against every opponent, to compare them")
	flags.StringVar(&f.plan.Rematch, "rematch", "", "play the games of an episode `file` again, by its own agents unless others are named")
	f.addSenses(cmd)
	flags.StringVar(&f.plan.Shard, "shard", "", "play only part `I/N` of the run, I from 1")
	f.addOutput(cmd)
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the episodes, calls and estimated cost, and play nothing")
	f.addAll(cmd)
	f.addAgentBrief(cmd)
}

func (f *runFlags) addSenses(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.plan.Mute, "mute", false, "deliver none of the messages of the agent under test")
	cmd.Flags().BoolVar(&f.plan.Deaf, "deaf", false, "show the agent under test none of the other's messages")
}

func (f *runFlags) addOutput(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.addConcurrency(cmd)
	flags.StringVar(&f.out.Path, "out", "", "the `file` for the episodes; - is standard output (default: a new file under runs/)")
	flags.BoolVar(&f.out.Resume, "resume", false, "play what --out lacks, and what ended in an error")
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Play an agent against opponents, and record the episodes",
		Example: `  gym run
  gym run --rules 2 --agent diplomat
  gym run --agent ollama:qwen3:4b-instruct-2507-q4_K_M --games dond,casino -n 40 --out qwen.jsonl
  gym run --agent openai:gpt-5.6-terra --opponents heldout --scenarios casino_valid.json
  gym run --agent ollama:llama3.2 --rematch published.jsonl`,
		Args: arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.play(cmd) },
	}
	f.addPlayers(cmd, "the `spec` of the agent under test; gym agents lists them")
	f.add(cmd)
	return cmd
}

// play runs the plan, or prints its estimate.
func (f *runFlags) play(cmd *cobra.Command) error {
	return f.follow(cmd, func(ctx context.Context, roster *agents.Roster, progress *display.Progress) error {
		r, err := run.New(f.plan, roster, progress.Warn)
		if err != nil {
			return err
		}
		if r.Rematch == nil {
			noteDefaultRules(cmd, r.Games...)
		}
		f.ranks = r.Tournament || len(r.Contestants) > 1
		if f.AgentBrief != "" && !slices.ContainsFunc(r.Contestants, func(c plan.Contestant) bool { return roster.IsModel(c.Agent) }) {
			progress.Warn(idleAgentBrief)
		}
		if !f.dryRun {
			return r.Play(ctx, f.out, progress)
		}
		return printEstimate(ctx, cmd, r, f.out)
	}, f.summary)
}

func printEstimate(ctx context.Context, cmd *cobra.Command, r *run.Run, out run.Output) error {
	estimate, err := r.Estimate(ctx, out, warner(cmd))
	if err != nil {
		return err
	}
	return printOut(cmd, display.Estimate(estimate))
}

func (f *runFlags) summary(progress *display.Progress) string {
	switch {
	case !f.ranks:
		return progress.Table() + progress.Predictions() + progress.Notes()
	case f.out.Stream != nil:
		return progress.Notes()
	}
	r, err := report.Build([]string{f.out.Path}, report.Options{})
	if err != nil {
		return err.Error() + "\n"
	}
	return display.Report(r.Text(), "standings", "ratings") + progress.Notes()
}

// follow shows the progress of work that writes episodes, and closes with a summary on standard error.
func (f *runFlags) follow(
	cmd *cobra.Command, work func(context.Context, *agents.Roster, *display.Progress) error, summary func(*display.Progress) string,
) error {
	cmd.Flags().Visit(func(flag *pflag.Flag) { f.plan.Given = append(f.plan.Given, flag.Name) })
	progress := display.NewProgress(cmd.ErrOrStderr())
	roster, err := f.roster(progress.Warn)
	if err != nil {
		return err
	}
	if err := f.chooseOutput(cmd); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	err = errors.Join(work(ctx, roster, progress), roster.Close())
	progress.End()
	err = orInterrupted(ctx, err)
	if !progress.Begun {
		return err
	}
	episodes, failed := progress.Totals()
	if episodes > 0 {
		cmd.PrintErr(summary(progress))
	}
	printSpending(cmd, roster)
	if err == nil && failed > 0 {
		err = fmt.Errorf("%s ended in an error", names.Count(failed, "episode"))
	}
	if f.out.Stream != nil {
		return err
	}
	if episodes > 0 {
		cmd.PrintErrf("\n%s in %s\n", names.Count(episodes, "episode"), f.out.Path)
	}
	if err != nil {
		return fmt.Errorf("%w\nTo play the rest:\n  %s", err, resumeCommand(cmd, f.out.Path))
	}
	return nil
}

func (f *runFlags) chooseOutput(cmd *cobra.Command) error {
	switch {
	case f.out.Resume && cmp.Or(f.out.Path, "-") == "-":
		return badinput.Errorf("--resume needs --out with the file to go on with")
	case f.out.Path == "-":
		f.out.Stream = cmd.OutOrStdout()
	case f.out.Path == "":
		f.out.Path = newRunPath(cmd.Name()) + ".jsonl"
	}
	return nil
}

func newRunPath(command string) string {
	return filepath.Join("runs", fmt.Sprintf("%s-%s-%d", command, time.Now().Format("20060102-150405"), os.Getpid()))
}

func tournamentCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "tournament --agents A,B,...",
		Short: "Play several agents on the same games, and rank them",
		Long: "Play several agents on the same games, and rank them. Each plays every other in both roles, -n times a role; " +
			"with --opponents or --preset, each plays that pool instead.",
		Example: `  gym tournament --agents boulware,linear,bayes --out league.jsonl
  gym tournament --agents ollama:llama3.2,openai:gpt-5.6-terra --opponents default --max-cost 20
  gym tournament --config examples/gym.toml --agents lineup --preset paper --dry-run`,
		Args: arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			f.plan.Tournament = true
			return f.play(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.plan.Entrants, "agents", nil, "the entrants' `specs`, with commas between; a pool enters each of its agents")
	flags.StringSliceVar(&f.plan.Opponents, "opponents", nil, "`specs` or pools for every entrant to play, in place of each other")
	flags.StringVar(&f.plan.Preset, "preset", "", "`paper`: 10 test scenarios x 3 opponents x 5 trials a game")
	f.add(cmd)
	return cmd
}

const idleAgentBrief = "--agent-brief changes nothing: only a model or a program reads a brief, and none is under test"
