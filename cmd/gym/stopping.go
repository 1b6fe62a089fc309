package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/socialrl-gym/socialrl/agents"
)

// interruptible returns a context that Ctrl-C ends. A second Ctrl-C kills at once.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// orInterrupted spares the user the errors that Ctrl-C caused.
func orInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil && err != nil {
		return errors.New("interrupted")
	}
	return err
}

func printSpending(cmd *cobra.Command, roster *agents.Roster) {
	if spent, _ := roster.Spending(); spent > 0 {
		cmd.PrintErrf("Spent in all, with checks and unfinished episodes: $%.4f.\n", spent)
	}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func resumeCommand(cmd *cobra.Command, out string) string {
	words := append([]string{}, os.Args...)
	if !cmd.Flags().Changed("out") {
		words = append(words, "--out", out)
	}
	if resuming, _ := cmd.Flags().GetBool("resume"); !resuming {
		words = append(words, "--resume")
	}
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	if strings.Contains(os.Args[0], "go-build") { // a binary that `go run` may delete
		words[0] = "go run ./cmd/gym"
	}
	return strings.Join(words, " ")
}
