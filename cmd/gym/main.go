// Command gym plays, records and judges negotiations between language models.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/display"
)

const (
	exitFailed     = 1
	exitBadInput   = 2
	exitClosedPipe = 141 // as a shell reports SIGPIPE
)

// ballast is never touched, and so takes no memory. The collector counts it, and runs a fifth as often on a run's small heap.
var ballast = make([]byte, 16<<20)

func main() {
	runtime.KeepAlive(ballast) // or the linker drops it
	root := &cobra.Command{
		Use:   "gym",
		Short: "Train and judge language-model negotiators",
		Example: `  gym run --out first.jsonl
  gym show first.jsonl
  gym play craigslist
  gym train quick --out runs/quick
  source <(gym completion bash)`,
		Version:       gym.Release,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if strings.HasPrefix(filepath.Base(os.Args[0]), "socialrl") { // as the wheel calls it, since another tool's command is gym
		root.Use = "socialrl"
	}
	// Whatever fails before a command starts is a mistake in the command line.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		started = true
		return badinput.Mark(refuseEmpty(cmd))
	}
	out := &output{}
	root.SetOut(out)
	root.SetFlagErrorFunc(suggestFlag)
	root.SetGlobalNormalizationFunc(foldFlag)
	cobra.EnableCaseInsensitive = true
	play, show := playCommand(), showCommand()
	root.AddCommand(runCommand(), tournamentCommand(), reportCommand(), play, tomCommand(), trainCommand(), planCommand(), mergeCommand())
	root.AddCommand(evalCommand(), auditCommand(), scoreCommand(), branchCommand())
	root.AddCommand(exportCommand(), serveCommand(), mcpCommand(), gamesCommand(), agentsCommand(), importCommand(), show)
	play.Flags().SetNormalizeFunc(otherNames) // after AddCommand, which sets the root's
	show.Flags().SetNormalizeFunc(singularFlags)
	addCompletions(root)

	// A closed pipe is then an error like any other, so files are closed and programs stopped.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	err := root.Execute()
	if err = cmp.Or(err, out.err); err != nil {
		if errors.Is(out.err, syscall.EPIPE) { // its reader has left, as head does, which needs no message
			os.Exit(exitClosedPipe)
		}
		prefix := "gym: "
		for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
			fmt.Fprintln(os.Stderr, prefix+quote.Terminal(line))
			prefix = ""
		}
		if badinput.Is(err) || !started && out.err == nil {
			os.Exit(exitBadInput)
		}
		os.Exit(exitFailed)
	}
}

// output is standard output, which keeps its error, since cobra drops that of writing the help.
type output struct{ err error }

func (o *output) Write(text []byte) (int, error) {
	n, err := os.Stdout.Write(text)
	if err != nil {
		o.err = err
	}
	return n, err
}

func foldFlag(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	return pflag.NormalizedName(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
}

func suggestFlag(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var flags []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { flags = append(flags, f.Name) })
		typed := unknown.GetSpecifiedName() + strings.TrimPrefix(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName())
		if nearest, ok := names.Nearest(typed, flags); ok {
			return fmt.Errorf("%w: did you mean --%s?", err, nearest)
		}
	}
	return fmt.Errorf("%w (see `%s --help`)", err, cmd.CommandPath())
}

// arguments checks the number of a command's arguments, and shows its usage if that is wrong.
func arguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return fmt.Errorf("cannot use the arguments %q. Usage: %s", args, cmd.UseLine())
		}
		return nil
	}
}

func warner(cmd *cobra.Command) func(string) {
	return func(message string) { display.Warn(cmd.ErrOrStderr(), message) }
}

func printOut(cmd *cobra.Command, text string) error {
	_, err := fmt.Fprint(cmd.OutOrStdout(), text)
	return err
}
