package main

import (
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/socialrl-gym/socialrl/internal/output/display"
	"github.com/socialrl-gym/socialrl/internal/run/audit"
)

func auditCommand() *cobra.Command {
	var f runFlags
	var o audit.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Find out whether a pool of opponents pays for negotiating",
		Long: "Find out whether a pool of opponents pays for negotiating. It searches on train scenarios for the best players that " +
			"read no words, and sets them beside diplomat on test scenarios.",
		Example: "  gym audit\n  gym audit --rules 1 --opponents default\n" +
			"  gym audit --games lease.toml --opponents openai:gpt-5.6-terra --max-cost 20",
		Args: arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.audit(cmd, o, asJSON) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.plan.Opponents, "opponents", nil,
		"`specs` or pools to audit, with commas between (default: the pool social, or default under rules 1)")
	f.plan.Rules = 2
	addRules(cmd, &f.plan.Rules, "")
	flags.StringSliceVar(&f.plan.Games, "games", nil, "the `games` to play, by name or file, with commas between (default: the six)")
	flags.StringVar(&f.plan.Role, "role", "", "the `role` of the players (default: both in turn, or the game's usual one)")
	flags.VarP(positive{&f.plan.N}, "episodes", "n", "test episodes a game for each player (default 2000; 20 against models)")
	flags.Var(positive{&o.Search}, "search", "train episodes a game for each candidate of the search (default 1200; 8 against models)")
	flags.Var(positive{&o.Candidates}, "candidates", "the most schedules to try for a player (default: no limit; 12 against models)")
	flags.Var(positive{&f.plan.MaxTurns}, "max-turns", "moves in an episode, both seats together (default 20)")
	flags.Var(seed{&f.plan.Seed}, "seed", "the seed of all randomness")
	flags.Var(positive{&f.Concurrency}, "concurrency", "episodes at once (default 4 with models, else one a core)")
	flags.BoolVar(&asJSON, "json", false, "print JSON, with the schedules that the search found")
	f.addAll(cmd)
	flags.Lookup("max-cost").Usage = "the most that the models may cost, which is shared among the games"
	return cmd
}

func (f *runFlags) audit(cmd *cobra.Command, o audit.Options, asJSON bool) (err error) {
	o.Warn, o.Progress = warner(cmd), func(doing string) { cmd.PrintErrln(doing) }
	if o.Roster, err = f.roster(o.Warn); err != nil {
		return err
	}
	f.plan.Split = "test"
	if o.Spec, err = f.plan.Spec(o.Roster, o.Warn); err != nil {
		return err
	}
	o.Parrot, o.Diplomat = o.Roster.BuiltIn(audit.Parrot)[0], o.Roster.BuiltIn(audit.Diplomat)[0]
	ctx, stop := interruptible(cmd)
	defer stop()
	result, err := audit.Run(ctx, o)
	err = orInterrupted(ctx, err)
	err = errors.Join(err, o.Roster.Close())
	printSpending(cmd, o.Roster)
	switch {
	case result == nil:
		return err
	case asJSON:
		return errors.Join(err, json.NewEncoder(cmd.OutOrStdout()).Encode(result))
	}
	return errors.Join(err, printOut(cmd, display.Audit(result)))
}
