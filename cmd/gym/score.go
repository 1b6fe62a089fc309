package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/output/display"
	"github.com/socialrl-gym/socialrl/internal/run"
)

func scoreCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "score FILE... --out FILE",
		Short: "Score stored episodes again, with other terms, a judge or today's behaviour rules",
		Long: "Score stored episodes again, into a new file. Each of --penalty, --bonus and --reward replaces the episodes' terms of " +
			"its kind, and `off` drops them. An episode keeps its other terms and its judgements.",
		Example: "  gym score run.jsonl --penalty leak=0.2 --reward short=0.1 --out scored.jsonl",
		Args:    arguments(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			r := run.Rescoring{Flags: f.plan, Paths: paths}
			work := func(ctx context.Context, roster *agents.Roster, progress *display.Progress) error {
				r.Roster = roster
				return r.Run(ctx, f.out, progress)
			}
			return f.follow(cmd, work, func(progress *display.Progress) string {
				text := progress.Table() + progress.Failures() + fmt.Sprintf("A reward changed in %s.\n", names.Count(r.Changed, "episode"))
				if n := float64(r.Seats); r.Changed > 0 && n > 0 {
					text += fmt.Sprintf("The mean of the seats under test went from %.3f to %.3f.\n", r.Before/n, r.After/n)
				}
				if r.Recovered > 0 {
					text += fmt.Sprintf("%s whose reward or judge had failed can now be used.\n", names.Count(r.Recovered, "episode"))
				}
				return text
			})
		},
	}
	cmd.Flags().SortFlags = false
	f.addScoring(cmd)
	f.addOutput(cmd)
	cmd.Flags().Lookup("resume").Usage = "score what --out lacks, and what ended in an error"
	f.addConfig(cmd)
	f.addCap(cmd)
	return cmd
}
