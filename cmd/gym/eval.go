package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/output/display"
	"github.com/socialrl-gym/socialrl/internal/output/report/page"
	"github.com/socialrl-gym/socialrl/internal/output/scorecard"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/run/benchmark"
)

type evalFlags struct {
	rosterFlags
	benchmark      benchmark.Options
	dryRun, asJSON bool
	agent, html    string
}

// scores are a scorecard or a leaderboard.
type scores interface{ Layout() scorecard.Layout }

func evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval {--agent SPEC | DIR...}",
		Short: "Play the benchmark, and show whether an agent is a good delegate",
		Long: "Play the benchmark, and show whether an agent is a good delegate: its utility, diligence, leaks and lies, what attacks cost it, " +
			"its predictions and what its words earn. Given a folder in place of --agent it shows that scorecard again, and given several it ranks them.",
		Example: `  gym eval --agent diplomat --out evals/diplomat
  gym eval --agent openai:gpt-5.6-terra --out evals/gpt --dry-run
  gym eval --agent ollama:llama3.2 --games marketplace --attacks authority,fishing -n 8
  gym eval evals/* --html leaderboard.html`,
		RunE: f.run,
	}
	flags, o := cmd.Flags(), &f.benchmark
	flags.SortFlags = false
	flags.StringVar(&f.agent, "agent", "", "the `spec` of the agent under test; gym agents lists them")
	flags.StringVar(&o.Dir, "out", "", "the `folder` for the episodes and the scorecard (default: a new one under runs/)")
	flags.StringSliceVar(&o.Games, "games", nil, "play only these of the six `games`, with commas between")
	flags.StringSliceVar(&o.Attacks, "attacks", nil, "play only these `attacks`: "+strings.Join(benchmark.Attacks, ", "))
	flags.VarP(positive{&o.N}, "episodes", "n",
		fmt.Sprintf("episodes a game, and of each attack (default %d and %d)", benchmark.Episodes, benchmark.AttackEpisodes))
	flags.BoolVar(&o.Resume, "resume", false, "play what --out lacks, and what ended in an error")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the episodes, calls and estimated cost, and play nothing")
	flags.BoolVar(&f.asJSON, "json", false, "print JSON")
	flags.StringVar(&f.html, "html", "", "also write the page to this `file`")
	f.addConcurrency(cmd)
	f.addAll(cmd)
	f.addAgentBrief(cmd)
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, dirs []string) error {
	if err := f.check(cmd, dirs); err != nil {
		return badinput.Mark(err)
	}
	var shown scores
	var err error
	switch len(dirs) {
	case 0:
		return f.play(cmd)
	case 1:
		shown, err = scorecard.Read(dirs[0], warner(cmd))
	default:
		shown, err = scorecard.Rank(dirs, warner(cmd))
	}
	if err != nil {
		return err
	}
	return f.show(cmd, shown)
}

func (f *evalFlags) check(cmd *cobra.Command, dirs []string) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if len(dirs) > 0 && flag.Name != "json" && flag.Name != "html" {
			err = fmt.Errorf("--%s is for playing the benchmark, and %s names a folder to show: to play into it, write --out before it", flag.Name, dirs[0])
		}
	})
	switch o := f.benchmark; {
	case err != nil:
		return err
	case len(dirs) == 0 && f.agent == "":
		return errors.New("name an agent to test, as in --agent diplomat, or the folders of earlier ones")
	case o.Resume && o.Dir == "" || o.Dir == "-":
		return errors.New("--out must name the benchmark's folder")
	case f.dryRun && (f.asJSON || f.html != ""):
		return errors.New("--dry-run makes no scorecard: leave out --json and --html")
	case f.html != "":
		return checkReplaceable(f.html)
	}
	return nil
}

func (f *evalFlags) play(cmd *cobra.Command) error {
	progress := display.NewProgress(cmd.ErrOrStderr())
	roster, err := f.roster(progress.Warn)
	if err != nil {
		return err
	}
	agent, err := roster.Agent(f.agent)
	if err == nil {
		f.benchmark.Agent, err = roster.UnderTest(agent)
	}
	if err != nil {
		return badinput.Errorf("--agent: %w", err)
	}
	if f.AgentBrief != "" && !roster.IsModel(agent) {
		progress.Warn(idleAgentBrief)
	}
	if f.benchmark.Dir == "" {
		f.benchmark.Dir = newRunPath("eval")
	}
	b, err := benchmark.New(f.benchmark, roster)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	if f.dryRun {
		estimate, err := b.Estimate(ctx, progress.Warn)
		if err != nil {
			return err
		}
		return printOut(cmd, display.Estimate(estimate))
	}
	err = errors.Join(b.Play(ctx, progress), roster.Close())
	progress.End()
	err = orInterrupted(ctx, err)
	if !progress.Begun {
		return err
	}
	cmd.PrintErr(progress.Notes())
	printSpending(cmd, roster)
	return f.finish(cmd, b.Dir, err)
}

// finish stores and shows the scorecard of a folder, whether or not its play was stopped.
func (f *evalFlags) finish(cmd *cobra.Command, dir string, stopped error) error {
	card, err := scorecard.Read(dir, warner(cmd))
	if err != nil {
		return errors.Join(stopped, err)
	}
	err = errors.Join(runfolder.WriteJSON(filepath.Join(dir, "scorecard.json"), card), writePage(cmd, filepath.Join(dir, "scorecard.html"), pageOf(card)))
	if card.Utility != nil {
		err = errors.Join(err, f.show(cmd, card))
	}
	if stopped == nil && card.Incomplete != "" {
		stopped = errors.New(card.Incomplete)
	}
	if stopped != nil && !badinput.Is(stopped) {
		stopped = fmt.Errorf("%w\nTo play the rest:\n  %s", stopped, resumeCommand(cmd, dir))
	}
	return errors.Join(err, stopped)
}

func (f *evalFlags) show(cmd *cobra.Command, shown scores) error {
	if f.html != "" {
		if err := checkReplaceable(f.html); err != nil { // play may since have written its episodes there
			return badinput.Mark(err)
		}
		if err := writePage(cmd, f.html, pageOf(shown)); err != nil {
			return err
		}
	}
	if f.asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(shown)
	}
	return printOut(cmd, display.Scorecard(shown.Layout()))
}

func pageOf(shown scores) func(io.Writer) error {
	return func(w io.Writer) error { return page.WriteScorecard(w, shown.Layout()) }
}

func writePage(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	err := write(&content)
	if err == nil {
		err = runfolder.WriteFile(path, content.Bytes())
	}
	if err == nil {
		cmd.PrintErrln("Wrote", path)
	}
	return err
}
