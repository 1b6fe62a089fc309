package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/output/display"
	"github.com/socialrl-gym/socialrl/internal/output/transcript"
	"github.com/socialrl-gym/socialrl/internal/record"
)

type showFlags struct {
	transcript.Search
	list, conversation bool
	most               int
}

func showCommand() *cobra.Command {
	var f showFlags
	filters := pflag.NewFlagSet("", pflag.ContinueOnError)
	cmd := &cobra.Command{
		Use:   "show FILE [ID]",
		Short: "Print an episode's transcript, or those that match some filters",
		Long: "Print an episode's transcript. ID is its id, the start of its id, or its index. Without one, all that match the filters " +
			"are shown, or with no filter the first. Filters on a seat are of the one under test, or of --agent's.",
		Example: `  gym show run.jsonl --list
  gym show run.jsonl 3
  gym show run.jsonl 9f2c41 --conversation
  gym show run.jsonl --flag leak --max-utility 0.2 --text "my budget" -n 5`,
		Args: arguments(cobra.RangeArgs(1, 2)),
		RunE: func(cmd *cobra.Command, args []string) error {
			filtered := false
			filters.VisitAll(func(flag *pflag.Flag) { filtered = filtered || flag.Changed })
			switch {
			case filtered && len(args) == 2:
				return badinput.Errorf("give an ID or filters, and not both")
			case filtered || f.list:
				return f.showMatches(cmd, args[0], filtered)
			}
			line, total, err := record.Find(args[0], append(args, "")[1], warner(cmd))
			if err != nil {
				return badinput.Mark(err)
			}
			if len(args) == 1 && total > 1 {
				defer cmd.PrintErrf("\nThis is the first of %d episodes; --list shows the ids of all.\n", total)
			}
			return printOut(cmd, f.text(line.Episode))
		},
	}
	flags := cmd.Flags()
	flags.SortFlags, filters.SortFlags = false, false
	flags.BoolVar(&f.list, "list", false, "list the episodes, one a line")
	flags.BoolVar(&f.conversation, "conversation", false, "add exactly what each model was sent and wrote")
	filters.StringSliceVar(&f.Games, "games", nil, "only episodes of these `games`")
	filters.StringSliceVar(&f.Agents, "agent", nil, "only seats of these `agents`, opponents too")
	filters.StringSliceVar(&f.Opponents, "opponents", nil, "only seats that played against these `agents`")
	filters.StringSliceVar(&f.Ends, "end", nil, "only episodes with these `ends`: "+strings.Join(transcript.Ends, ", "))
	filters.StringSliceVar(&f.Flags, "flag", nil, "only seats with one of these `flags`: "+strings.Join(transcript.Flags, ", "))
	filters.Var(number{&f.MinUtility}, "min-utility", "only seats with at least this utility")
	filters.Var(number{&f.MaxUtility}, "max-utility", "only seats with at most this utility")
	filters.StringVar(&f.Text, "text", "", "only episodes in which a message holds this `text`, in any letter case")
	filters.Var(positive{&f.MinStep}, "min-step", "of a training run's samples, only those from this step on")
	filters.VarP(positive{&f.most}, "episodes", "n", "show at most this many, and count the rest")
	flags.AddFlagSet(filters)
	return cmd
}

// singularFlags lets a filter on one game or opponent be typed as such.
func singularFlags(set *pflag.FlagSet, name string) pflag.NormalizedName {
	folded := foldFlag(set, name)
	if folded == "game" || folded == "opponent" {
		return folded + "s"
	}
	return folded
}

func (f *showFlags) text(e *gym.Episode) string {
	switch {
	case f.list:
		return display.Summary(e)
	case f.conversation:
		return display.Transcript(e) + display.Conversations(e)
	}
	return display.Transcript(e)
}

func (f *showFlags) showMatches(cmd *cobra.Command, path string, filtered bool) error {
	if err := f.Check(); err != nil {
		return badinput.Mark(err)
	}
	met, found, total := record.NamesMet{}, 0, 0
	for line, err := range record.Read(warner(cmd), path) {
		if err != nil {
			return badinput.Mark(err)
		}
		met.Note(line.Episode)
		if total++; !f.Finds(line.Episode) {
			continue
		}
		if found++; f.most > 0 && found > f.most {
			continue
		}
		text := f.text(line.Episode)
		if found > 1 && !f.list {
			text = "\n" + text
		}
		if err := printOut(cmd, text); err != nil {
			return err
		}
	}
	if filtered {
		cmd.PrintErrf("%d of %d episodes match.\n", found, total)
	}
	return badinput.Mark(f.Unmet(met))
}
