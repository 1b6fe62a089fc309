package curricula

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/scenarios"
)

// defaultGames are those of a recipe that lists none: its file's, or else the caller's own, or else the six.
func (c *curriculum) defaultGames() []string {
	if c.files == nil && len(c.ownGames) > 0 {
		return games.Sorted(slices.Values(plan.GameNames(c.ownGames)))
	}
	return plan.GameNames(plan.DefaultGames(c.files[gym.Train]))
}

// game returns a game whose name has been checked, under the curriculum's rules.
func (c *curriculum) game(name string) gym.Game {
	game, _ := c.catalogue.Find(name)
	return games.Under(game, c.rules)
}

// gamesNamed takes names, or the paths of games' files beside the recipe.
func (c *curriculum) gamesNamed(wanted, otherwise []string) []string {
	if len(wanted) == 0 {
		return otherwise
	}
	wanted = slices.Clone(wanted)
	for i, name := range wanted {
		if strings.ContainsAny(name, `./\`) {
			wanted[i] = c.recipe.file.Beside(strings.TrimSpace(name))
		}
	}
	return plan.GameNames(abort.Must(c.catalogue.Choose(wanted)))
}

// scenarioOf loads a recorded episode's scenario, or returns nil if this gym does not have the rules that it was played by.
func (c *curriculum) scenarioOf(e *gym.Episode) gym.Scenario {
	for _, game := range c.ownGames {
		game = games.Under(game, e.Run.RulesVersion)
		if info := game.Info(); info.Name == e.Game && info.Version == e.Run.RulesVersion {
			if scenario, err := game.Load(e.Scenario); err == nil {
				return scenario
			}
		}
	}
	return games.ScenarioOf(e)
}

// checkCanPlay refuses an agent that cannot play one of the games.
func (c *curriculum) checkCanPlay(p player, names []string) {
	for _, name := range names {
		abort.On(plan.CanPlay([]gym.Agent{p.agent}, []gym.Game{c.game(name)}))
	}
}

// checkOwnGames refuses games that a recipe could not name, or whose episodes would be read as another game's.
func checkOwnGames(list []gym.Game) error {
	var seen []string
	for _, game := range list {
		if game == nil || game.Info().Name == "" || len(game.Info().Roles) == 0 {
			return errors.New("each of Options.Games needs a Name and Roles in its Info")
		}
		info := game.Info()
		builtIn, unknown := games.Named(info.Name)
		if names.Index(info.Name, seen) >= 0 || unknown == nil && builtIn != game {
			return fmt.Errorf("the name of the game %s in Options.Games is taken: give it another in its Info", info.Name)
		}
		seen = append(seen, info.Name)
	}
	return nil
}

// splitShares is how a file's scenarios are divided among the splits, by a hash of their ids.
var splitShares = slices.Concat(slices.Repeat([]gym.Split{gym.Train}, 6), []gym.Split{gym.Val}, slices.Repeat([]gym.Split{gym.Test}, 3))

// resolveScenarios divides the recipe's file among the splits. A file of its own for the test takes that share's place.
func (c *curriculum) resolveScenarios() {
	r := c.recipe
	c.atKey("evaluation", "scenarios")
	if r.top.Scenarios == "" {
		abort.If(r.evaluation.Scenarios != "", "name the file to train on too, as scenarios at the top")
		return
	}
	c.atKey("scenarios")
	whole := abort.Must(scenarios.LoadColumns(c.rules, r.file.Beside(r.top.Scenarios), r.top.Columns, c.warn))
	c.catalogue = append(c.catalogue, whole.Games()...)
	splitOf := func(id string) gym.Split { return splitShares[draw.Seed("split", id)%uint64(len(splitShares))] }
	c.files = map[gym.Split]*scenarios.Set{gym.Test: whole.Where(func(id string) bool { return splitOf(id) == gym.Test })}
	if r.evaluation.Scenarios != "" {
		c.atKey("evaluation", "scenarios")
		c.files[gym.Test] = abort.Must(scenarios.LoadColumns(c.rules, r.file.Beside(r.evaluation.Scenarios), r.top.Columns, c.warn))
	}
	tested := map[string]bool{}
	c.files[gym.Test].Where(func(id string) bool { tested[id] = true; return false })
	c.files[gym.Val] = whole.Where(func(id string) bool { return !tested[id] && splitOf(id) == gym.Val })
	c.files[gym.Train] = whole.Where(func(id string) bool { return !tested[id] && splitOf(id) != gym.Val })
	c.atKey("scenarios")
	if n := plan.CountTests(c.files[gym.Train], whole.Games()); n > 0 {
		c.warn(fmt.Sprintf("the recipe trains on %s that %s recorded as test: do not judge the result on the test split, "+
			"or give a file that was recorded with --split train", names.Count(n, "scenario"), r.top.Scenarios))
	}
	for _, game := range whole.Games() {
		name := game.Info().Name
		for _, split := range []gym.Split{gym.Train, gym.Val, gym.Test} {
			abort.If(c.files[split].Len(name) == 0,
				"the %s split gets none of the %d scenarios of %s: give a larger file", split, whole.Len(name), name)
		}
	}
}

// fileDigests says what the recipe's files hold, or is nil without any.
func (c *curriculum) fileDigests() (digests []string) {
	for _, split := range []gym.Split{gym.Train, gym.Val, gym.Test} {
		if c.files != nil {
			digests = append(digests, c.files[split].Digest())
		}
	}
	return digests
}
