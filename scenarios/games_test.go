package scenarios_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/gametest"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/custom"
	"github.com/socialrl-gym/socialrl/scenarios"
)

func example(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("examples", name+".toml"))
	require.NoError(t, err)
	return string(text)
}

func mustGame(t *testing.T, text string) gym.Game {
	t.Helper()
	game, err := scenarios.Game(write(t, text))
	require.NoError(t, err)
	return game
}

func TestTheExampleGamesConform(t *testing.T) {
	for _, name := range []string{"lease", "supplier"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			gametest.Run(t, mustGame(t, example(t, name)))
		})
	}
}

const fixedGame = `name = "van"
[[role]]
name = "buyer"
no_deal = 0.2
[[role]]
name = "seller"
no_deal = 0.1
[[issue]]
name = "price"
kind = "price"
min = 10
max = 11
step = 0.25
buyer = { weight = 4, wants = "low" }
seller = { weight = 1, wants = "high" }
[[issue]]
name = "colour"
kind = "choice"
options = ["red", "blue"]
buyer = { weight = 2, values = [0.5, 0] }
seller = { weight = 2, values = [0, 1] }
[[issue]]
name = "tyres"
kind = "items"
count = 4
buyer = { weight = 5 }
seller = { weight = 1 }
`

func TestAGameFromAFileIsScoredAsTheDocsSay(t *testing.T) {
	table := mustGame(t, fixedGame).Draw(gym.Test, 0, 0).(*bargain.Table)
	deal, err := table.Side(1).Parse(json.RawMessage(`{"price": "$10.25", "colour": "RED", "tyres": 1}`))
	require.NoError(t, err)
	utility := table.Utility(deal)
	assert.InDelta(t, (4*0.75+2*0.5+5*0.75)/(4+2*0.5+5), utility[0], 1e-9)
	assert.InDelta(t, (0.25+0+0.25)/4, utility[1], 1e-9)
	assert.Equal(t, [2]float64{0.2, 0.1}, table.Utility(nil))
	assert.JSONEq(t, `{"price": 10.25, "colour": "red", "tyres": {"buyer": 3, "seller": 1}}`, string(table.Score(deal).Deal))

	_, err = table.Side(0).Parse(json.RawMessage(`{"price": 10.3, "colour": "red", "tyres": 1}`))
	assert.EqualError(t, err, `"price" must be a number of dollars from $10 to $11, in steps of $0.25`)
}

func TestASignTellsOptionsApart(t *testing.T) {
	side := mustGame(t, edit(t, fixedGame, `"red", "blue"`, `"-5", "1-2"`)).Draw(gym.Test, 0, 0).(*bargain.Table).Side(0)
	for colour, legal := range map[string]bool{"-5": true, `"1-2"`: true, "5": false, "12": false} {
		_, err := side.Parse(json.RawMessage(`{"price": 10, "tyres": 1, "colour": ` + colour + "}"))
		assert.Equal(t, legal, err == nil, colour)
	}
}

func TestAWideIssueHasItsWholeFrontier(t *testing.T) {
	priceAlone, _, _ := strings.Cut(fixedGame, "[[issue]]\nname = \"colour")
	table := mustGame(t, edit(t, priceAlone, "max = 11", "max = 25009.75")).Draw(gym.Test, 0, 0).(*bargain.Table)
	assert.Len(t, table.Frontier(), custom.MaxDeals)
	assert.InDelta(t, 0.5, *table.Score(nil).Scores[0].Reference, 1e-9)
}

func TestASurveyMeasuresAGame(t *testing.T) {
	survey := custom.Take(mustGame(t, fixedGame))
	assert.Equal(t, []int{5 * 2 * 5, 1}, []int{survey.Deals, survey.Distinct})
	assert.InDelta(t, 1, survey.Feasible, 0)
	// Each issue to whoever weighs it more gives 0.9 + 0.5, and a coin tossed on each 0.5 + 0.5.
	assert.InDelta(t, 0.4, survey.Gain, 1e-9)
	assert.Zero(t, custom.Take(mustGame(t, edit(t, fixedGame, "0.2\n", "0.95\n", "0.1\n", "0.95\n"))).Feasible)
}

func TestAnEpisodeHoldsItsGameAndNoViewDoes(t *testing.T) {
	game := mustGame(t, example(t, "lease"))
	scenario := game.Draw(gym.Test, 0, 0)
	data, err := scenario.MarshalJSON()
	require.NoError(t, err)
	restored := games.ScenarioOf(&gym.Episode{Game: "lease", Scenario: data, Run: gym.Run{RulesVersion: 1}, Seats: make([]gym.Seat, 2)})
	require.NotNil(t, restored)
	assert.Equal(t, scenario.ID(), restored.ID())
	state, _ := scenario.Start(0, 20)
	view, err := state.View(0).MarshalJSON()
	require.NoError(t, err)
	assert.NotContains(t, string(view), "interests")
}

func TestOtherSpellingsOfAFileAreTheSameGame(t *testing.T) {
	lease := example(t, "lease")
	for name, text := range map[string]string{
		"mark and CRLF": "\uFEFF" + strings.ReplaceAll(lease, "\n", "\r\n\r\n"),
		"letter case":   edit(t, lease, `name = "lease"`, `NAME = " Lease"`, `"price"`, `"Price"`, "tenant = { weight", "Tenant = { Weight", `"low"`, `"LOW"`),
	} {
		assert.Same(t, mustGame(t, lease), mustGame(t, text), name)
	}
}

func TestABadGameIsRefusedWithItsLineAndCause(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"no_deal = 0.1", "no_del = 0.1", `:7: role.no_del: unknown key "no_del": did you mean "no_deal"?`},
		{"seller = { weight = 2,", "seler = { weight = 2,", `:21: issue.seler: unknown role "seler": did you mean "seller"?`},
		{"weight = 5", "wieght = 5", `:26: issue.buyer.wieght: unknown key`},
		{"weight = 5", "weight = [5, 2]", `:26: issue.buyer.weight: the range from 5 to 2 is impossible`},
		{"weight = 5", "weight = nan", `:26: issue.buyer.weight: must be from 0`},
		{"max = 11", "max = 9", `:12: issue.max: the range from 10 to 9 is impossible`},
		{"max = 11", "max = 11.1", `:12: issue.max: must be a multiple of the step`},
		{"max = 11", "max = 999999999", `:9: issue.name: the game has 39999999570 deals, and the limit is 100000`},
		{"count = 4", "count = 99999", `:23: issue.name: the game has 1000000 deals, and the limit is 100000. With its 100000 values tyres is the widest`},
		{"[0.5, 0]", "[0.5]", `:20: issue.buyer.values: needs one for each of the 2 options`},
		{"[0.5, 0]", "[50, 0]", `:20: issue.buyer.values: must be from 0 to 1`},
		{`"red", "blue"`, `"red", "Red"`, `:19: issue.options:`},
		{`, wants = "low"`, ``, `:14: issue.buyer.wants: must be "low" or "high"`},
		{"seller = { weight = 1 }\n", "", `:22: issue.seller: is missing`},
		{`name = "tyres"`, `name = "action"`, `:23: issue.name: "action" has a meaning of its own`},
		{`name = "seller"`, `name = "buyer"`, `:6: role.name: "buyer" is taken`},
		{`"van"`, `"casino"`, `:1: name: "casino" is one of the gym's own games`},
		{"no_deal = 0.2", "no_deal = 20", `:4: role.no_deal: must be from 0 to 0.99`},
	} {
		_, err := scenarios.Game(write(t, edit(t, fixedGame, c.old, c.now)))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestWrittenScenarios(t *testing.T) {
	six := example(t, "six")
	set := mustLoad(t, write(t, six))
	assert.Equal(t, games.Default(), set.Games())
	respelt := "\uFEFF" + strings.ReplaceAll(edit(t, six, "books = 1", "Books = 1", `"dond"`, `"DonD"`), "\n", "\r\n")
	assert.Equal(t, set.Digest(), mustLoad(t, write(t, respelt)).Digest())
	for _, c := range []struct{ old, now, want string }{
		{"listed_price = 900", "listed_prise = 900", `:64: scenario.public.listed_prise: unknown key "listed_prise": did you mean "listed_price"?`},
		{"{ limit = 450 }", "{ limit = 850 }", `:62: scenario: bad marketplace scenario`},
		{"{ books = 0, hats", "{ hats", `:4: scenario: `},
		{`game = "job"`, `game = "jbo"`, `:30: scenario.game: unknown game "jbo"`},
	} {
		_, err := scenarios.Load(write(t, edit(t, six, c.old, c.now)), nil)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestAFileGivenToTheWrongFlagNamesTheRightOne(t *testing.T) {
	_, err := scenarios.Load("examples/lease.toml", nil)
	assert.ErrorContains(t, err, "give it to --games")
	_, err = scenarios.Game("examples/six.toml")
	assert.ErrorContains(t, err, "give it to --scenarios")
}
