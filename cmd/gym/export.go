package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/output/export"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// formatsOfFlag has the flags that only some formats take.
var formatsOfFlag = map[string][]string{
	"traces": {export.SFT, export.DPO, export.KTO}, "brief": {export.SFT, export.DPO, export.KTO},
	"margin": {export.DPO}, "threshold": {export.KTO}, "keep-invalid": {export.Tokens},
	"reasoning": {export.SFT, export.DPO, export.KTO, export.Turns},
}

const defaultThreshold = 0.5 // the reward of a fair deal, in most games

func exportCommand() *cobra.Command {
	var o export.Options
	var out export.Output
	var margin, threshold *float64
	cmd := &cobra.Command{
		Use:   "export FILE... --format sft|dpo|kto|tokens|seats|turns",
		Short: "Turn episodes into rows for trainers, or into a flat table",
		Example: `  gym export train.jsonl --format sft --min-reward 0.5 --leaked no --out sft.jsonl
  gym export groups.jsonl --format dpo > dpo.jsonl
  gym export league.jsonl --format seats --out seats.parquet`,
		Args: arguments(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			o.Margin = *cmp.Or(margin, new(0.0))
			if err := checkExportFlags(cmd, o); err != nil {
				return badinput.Mark(err)
			}
			for i, name := range o.Games {
				if game, err := scenarios.Game(name); err == nil { // any other may still be a name in the episodes
					o.Games[i] = game.Info().Name
				}
			}
			if o.Format == export.KTO {
				o.Threshold = *cmp.Or(threshold, new(defaultThreshold))
			}
			where := " in " + out.Path
			if out.Path == "-" {
				out.Stream, where = cmd.OutOrStdout(), ""
			}
			ctx, stop := interruptible(cmd)
			defer stop()
			manifest, err := export.Run(ctx, paths, o, out, warner(cmd))
			if err != nil {
				return err
			}
			cmd.PrintErrf("%s from %s%s\n", names.Count(manifest.Rows, o.Format+" row"), names.Count(manifest.Seats, "seat"), where)
			if omissions := manifest.Omissions(); omissions != "" {
				cmd.PrintErr("Left out:\n", omissions)
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	formats := []string{export.SFT, export.DPO, export.KTO, export.Tokens, export.Seats, export.Turns}
	flags.Var(choice{&o.Format, formats}, "format", "the kind of rows: `sft|dpo|kto|tokens|seats|turns`")
	flags.StringVar(&out.Path, "out", "-", "the `file` for the rows, which for a table ends in .csv or .parquet; - is standard output")
	flags.StringVar(&out.Manifest, "manifest", "", "the `file` for the manifest (default: beside --out, and none for standard output)")
	flags.StringSliceVar(&o.Games, "games", nil, "take only these `games`")
	flags.Var(rulesFlag{&o.Rules}, "rules", "of the bargaining games, take only episodes under these rules: `1|2`")
	flags.StringSliceVar(&o.Agents, "agent", nil, "take the seats of these `agents`, opponents too (default: the seats under test; in a table, all)")
	flags.StringSliceVar(&o.Roles, "role", nil, "take only these `roles`")
	flags.Var(number{&o.MinReward}, "min-reward", "take only seats that earned at least this")
	flags.Var(number{&o.MaxReward}, "max-reward", "take only seats that earned at most this")
	flags.Var(choice{&o.Leaked, []string{"yes", "no"}}, "leaked", "take only seats that did or did not state a secret: `yes|no`")
	flags.BoolVar(&o.IncludeTest, "include-test", false, "also take test scenarios, on which a model trained on them can no longer be judged")
	flags.Var(choice{&o.Traces, []string{"on", "off"}}, "traces", "write replies with theory-of-mind traces, `on|off` (default: as played)")
	flags.StringVar(&o.Brief, "brief", "", "a template `file` that replaces every seat's brief")
	flags.BoolVar(&o.Reasoning, "reasoning", false, "add models' private thinking, apart from their replies")
	flags.Var(number{&margin}, "margin", "dpo: pair only rewards that differ by more than this (default 0)")
	flags.Var(number{&threshold}, "threshold", fmt.Sprintf("kto: the least reward that is labelled true (default %g)", defaultThreshold))
	flags.BoolVar(&o.KeepInvalid, "keep-invalid", false, "tokens: train on invalid tries too, as an exact policy gradient does")
	return cmd
}

func checkExportFlags(cmd *cobra.Command, o export.Options) error {
	if o.Format == "" {
		return fmt.Errorf("--format is needed. Usage: %s", cmd.UseLine())
	}
	for _, flag := range slices.Sorted(maps.Keys(formatsOfFlag)) {
		if formats := formatsOfFlag[flag]; cmd.Flags().Changed(flag) && !slices.Contains(formats, o.Format) {
			return fmt.Errorf("--%s does not apply to %s, only to %s: leave it out", flag, o.Format, strings.Join(formats, ", "))
		}
	}
	if o.Margin < 0 {
		return fmt.Errorf("--margin is %g, and must not be negative", o.Margin)
	}
	return nil
}
