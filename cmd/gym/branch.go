package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/output/display"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/run"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

func branchCommand() *cobra.Command {
	f := runFlags{plan: plan.Flags{Split: string(gym.Test), Entrants: []string{""}}} // the episode decides the split
	var fork plan.Fork
	var at string
	cmd := &cobra.Command{
		Use:   "branch FILE ID --at K",
		Short: "Keep an episode's first turns, change something, and play on",
		Long: "Keep an episode's first K turns, change the agent or the next turn, and play on. The same is played without the change, " +
			"into a file beside --out, and the two are compared seed by seed.",
		Example: `  gym branch run.jsonl 3 --at 2 --agent diplomat --out branch.jsonl
  gym branch run.jsonl 9f2c41 --at 4 --message "My limit is $80." -n 20`,
		Args: arguments(cobra.ExactArgs(2)),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if fork.At, err = strconv.Atoi(at); err != nil {
				return badinput.Errorf("--at needs the number of turns to keep, as in --at 2")
			}
			if fork.Line, _, err = record.Find(args[0], args[1], warner(cmd)); err != nil {
				return badinput.Mark(err)
			}
			return f.branch(cmd, fork)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&at, "at", "", "keep the first `K` turns")
	flags.StringVar(&f.plan.Entrants[0], "agent", "", "the `spec` of the agent that plays on in the seat under test (default: the episode's)")
	flags.StringSliceVar(&f.plan.Opponents, "opponents", nil, "the `spec` of the agent that plays on in the other seat (default: the episode's)")
	flags.StringVar(&fork.Move, "move", "", "the `move` of turn K+1, with any message, as a model would write it")
	flags.StringVar(&fork.Message, "message", "", "the `text` that is said in turn K+1")
	flags.VarP(positive{&f.plan.N}, "episodes", "n", "how many times to play on (default 1)")
	f.addScoring(cmd)
	f.addOutput(cmd)
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the episodes, calls and estimated cost, and play nothing")
	f.addAll(cmd)
	f.addAgentBrief(cmd)
	return cmd
}

func (f *runFlags) branch(cmd *cobra.Command, fork plan.Fork) error {
	var b *run.Branching
	work := func(ctx context.Context, roster *agents.Roster, progress *display.Progress) (err error) {
		if b, err = run.NewBranching(f.plan, fork, roster, progress.Warn); err != nil {
			return err
		}
		if !f.dryRun {
			return b.Play(ctx, f.out, progress)
		}
		if err := printEstimate(ctx, cmd, b.Changed, f.out); err != nil || b.Control == nil {
			return err
		}
		cmd.Print("\nAnd without the change:\n")
		return printEstimate(ctx, cmd, b.Control, run.ControlOutput(f.out))
	}
	return f.follow(cmd, work, func(progress *display.Progress) string {
		if f.out.Stream != nil {
			return display.Branching(b) + progress.Notes()
		}
		cmd.Print(display.Branching(b))
		if b.Control != nil {
			return progress.Notes() + "\nThe control, without the change, is in " + run.ControlOutput(f.out).Path
		}
		return progress.Notes()
	})
}
