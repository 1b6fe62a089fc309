package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/output/display"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/train"
)

type trainFlags struct {
	rosterFlags
	run           curricula.Options
	seed          uint64
	dryRun, print bool
	replace       []string
}

func trainCommand() *cobra.Command {
	var f trainFlags
	cmd := &cobra.Command{
		Use:   "train RECIPE --out DIR",
		Short: "Run a curriculum: a TOML file, or one of " + strings.Join(curricula.Shipped(), ", "),
		Example: `  gym train quick --out runs/quick
  gym train quick --print > mine.toml
  gym train mine.toml --seeds 5 --out runs/mine`,
		Args: arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error { return f.train(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.run.Out, "out", "", "the `folder` for checkpoints, metrics, the summary and the report")
	flags.BoolVar(&f.run.Resume, "resume", false, "go on with the run in --out from its last checkpoint")
	flags.StringArrayVar(&f.replace, "replace", nil, "on a resume, seat one agent in the place of another, as `OLD=NEW`; a lone name has changed itself")
	flags.Var(seed{&f.seed}, "seed", "the seed of training, in place of the recipe's")
	addRules(cmd, &f.run.Rules, ", in place of the recipe's")
	flags.Var(positive{&f.run.Seeds}, "seeds", "train `N` times, from that seed on, and give intervals across them")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check the recipe and print its budget, and train nothing")
	flags.BoolVar(&f.print, "print", false, "print the recipe, to edit")
	f.addConcurrency(cmd)
	f.addConfig(cmd)
	f.addCap(cmd)
	return cmd
}

func replacements(given []string) (map[string]string, error) {
	byOld := map[string]string{}
	for _, pair := range given {
		old, successor, found := strings.Cut(pair, "=")
		if !found {
			successor = old
		}
		if strings.TrimSpace(old) == "" || strings.TrimSpace(successor) == "" || byOld[old] != "" {
			return nil, badinput.Errorf("--replace %s: write OLD=NEW, once for each agent", pair)
		}
		byOld[old] = successor
	}
	return byOld, nil
}

func (f *trainFlags) train(cmd *cobra.Command, name string) (err error) {
	recipe, err := curricula.ReadRecipe(name)
	switch {
	case err != nil:
		return badinput.Mark(err)
	case f.print:
		return printOut(cmd, recipe.String())
	case f.run.Out == "-" || f.run.Out == "" && !f.dryRun:
		return badinput.Errorf("name a folder for the run, as in --out runs/first")
	case cmd.Flags().Changed("seed"):
		f.run.Seed = &f.seed
	}
	if f.run.Replace, err = replacements(f.replace); err != nil {
		return err
	}
	progress := display.NewTrainingProgress(cmd.ErrOrStderr(), f.run.Seeds > 0)
	f.run.Backends, f.run.Progress, f.run.Warn = train.Backends(), progress.Show, progress.Warn
	f.run.OnDefaultRules = func() { cmd.PrintErrln(rulesNote) }
	if f.run.Roster, err = f.roster(progress.Warn); err != nil {
		return err
	}
	if f.dryRun {
		budgets, notes, err := curricula.Check(recipe, f.run)
		if err != nil {
			return err
		}
		return printOut(cmd, display.Budgets(budgets, notes, f.run.Seeds))
	}

	ctx, stop := interruptible(cmd)
	defer stop()
	err = errors.Join(train.Run(ctx, recipe, f.run), f.run.Roster.Close())
	progress.End()
	printSpending(cmd, f.run.Roster)
	err = orInterrupted(ctx, err)
	if err != nil && progress.Begun {
		return fmt.Errorf("%w\nTo go on from the last checkpoint:\n  %s", err, resumeCommand(cmd, f.run.Out))
	}
	if err != nil {
		return err
	}
	summary, err := runfolder.ReadSummary(f.run.Out)
	if err != nil {
		return err
	}
	defer cmd.PrintErrf("\nThe report is %s\n", filepath.Join(f.run.Out, train.ReportFile))
	if err := printOut(cmd, display.Training(summary)); err != nil {
		return err
	}
	return f.playBenchmarks(cmd, summary)
}

// playBenchmarks comes after training, so that the learner has given back its memory.
func (f *trainFlags) playBenchmarks(cmd *cobra.Command, summary runfolder.Summary) error {
	for _, stage := range summary.Stages {
		if !stage.Benchmark {
			continue
		}
		for _, run := range stage.Runs {
			dir := f.run.Out
			if f.run.Seeds > 0 {
				dir = runfolder.SeedDir(dir, run.Seed)
			}
			eval := evalFlags{rosterFlags: f.rosterFlags, agent: run.Checkpoint}
			eval.benchmark.Dir, eval.benchmark.Games = filepath.Join(dir, "benchmarks", stage.Name), stage.Games
			eval.benchmark.Resume = runfolder.Exists(eval.benchmark.Dir)
			cmd.PrintErrln("\nPlaying the benchmark into", eval.benchmark.Dir)
			if err := eval.play(cmd); err != nil {
				return fmt.Errorf("training is done, but the benchmark of %s is not: %w", stage.Name, err)
			}
		}
	}
	return nil
}
