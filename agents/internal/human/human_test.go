package human

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/calendar"
	"github.com/socialrl-gym/socialrl/games/casino"
	"github.com/socialrl-gym/socialrl/games/job"
	"github.com/socialrl-gym/socialrl/games/marketplace"
	"github.com/socialrl-gym/socialrl/gym"
)

func opening(game gym.Game) *bargain.View {
	state, _ := game.Draw(gym.Train, 0, 0).Start(0, 20)
	return state.View(0).(*bargain.View)
}

func TestCommands(t *testing.T) {
	buyer, camper, worker := opening(marketplace.Game), opening(casino.Game), opening(job.Game)
	day := calendar.Day{Slots: make([]calendar.Slot, 11)}
	table, err := calendar.Game.Table(calendar.Scenario{Public: calendar.Request{Slot: "08:00"}, Secrets: [2]calendar.Day{day, day}})
	require.NoError(t, err)
	state, _ := table.Start(1, 20)
	assistant := state.View(0).(*bargain.View)
	options := fmt.Sprint(strings.ToUpper(worker.Issues[2].Options[1]), " ", worker.Issues[3].Options[2], " ", worker.Issues[4].Options[3])
	for _, c := range []struct {
		view                  *bargain.View
		line, action, message string
		deal                  bargain.Deal
	}{
		{buyer, "offer 40 too steep for me", "offer", "too steep for me", bargain.Deal{4000}},
		{buyer, "  Offer $1,200.50, and no more.", "offer", "and no more.", bargain.Deal{120050}},
		{buyer, "accept, thanks", "accept", "thanks", nil},
		{buyer, "walk away goodbye", "walk_away", "goodbye", nil},
		{buyer, "say 40 is a lot", "talk", "40 is a lot", nil},
		{camper, "offer 2 1 0 I need food", "offer", "I need food", bargain.Deal{2, 1, 0}},
		{camper, "offer 3 firewood, 1 food, 0 water", "offer", "", bargain.Deal{1, 0, 3}},
		{camper, "offer water=2 food 1 firewood=0 ok?", "offer", "ok?", bargain.Deal{1, 2, 0}},
		{worker, "offer 40 4 " + options, "offer", "", bargain.Deal{40, 4, 1, 2, 3}},
		{assistant, "offer 2 pm suits", "offer", "suits", bargain.Deal{6}},
		{assistant, "offer 10:00", "offer", "", bargain.Deal{2}},
	} {
		move, err := parse(c.view, c.line)
		require.NoError(t, err, c.line)
		deal, _ := c.view.Parse(move.Terms)
		assert.Equal(t, []any{c.action, c.message, c.deal}, []any{move.Action, move.Message, deal}, c.line)
	}
	for line, want := range map[string]string{
		"ofer 40":                          `did you mean "offer"`,
		"offer":                            "lacks price",
		"offer cheap":                      `"price" must be`,
		"offer 1 200":                      "200 is no part",
		"accept 40":                        "40 is no part",
		"talk " + strings.Repeat("a", 900): "too long",
	} {
		_, err := parse(buyer, line)
		assert.ErrorContains(t, err, want)
	}
	_, err = parse(camper, "accept")
	assert.ErrorContains(t, err, "no offer of theirs")
}

func TestOptionsOfSeveralWordsAndNamesWithUnderscores(t *testing.T) {
	issues := []bargain.Issue{{Name: "lead_weeks", Kind: bargain.Number}, bargain.ChoiceOf("day", []string{"friday", "friday week"})}
	for _, line := range []string{"4 friday week ok?", `4 "friday week" ok?`, "day=friday week, lead_weeks=4 ok?"} {
		terms, rest, err := readTerms(issues, strings.Fields(line))
		require.NoError(t, err)
		assert.JSONEq(t, `{"lead_weeks": "4", "day": "friday week"}`, string(terms), line)
		assert.Equal(t, []string{"ok?"}, rest)
	}
}

func TestSlipsCostNoTryAndTheEndOfInputIsNoScore(t *testing.T) {
	play := func(input string) (*gym.Episode, string) {
		var screen strings.Builder
		person := New(strings.NewReader(input), &screen)
		e, err := gym.Play(t.Context(), gym.Match{Game: marketplace.Game, Scenario: marketplace.Game.Draw(gym.Train, 0, 0), Agents: []gym.Agent{person, person}})
		require.NoError(t, err)
		return e, screen.String()
	}
	e, screen := play("what\n\noffer\noffer -1\nhelp\noffer 5\r\naccept\n")
	assert.Equal(t, gym.EndDeal, e.End)
	assert.Empty(t, e.Turns[1].Invalid)
	assert.Equal(t, 3, strings.Count(screen, "Not played"))
	assert.NotContains(t, screen, "JSON")

	e, _ = play("offer 5\n")
	assert.Equal(t, gym.StatusError, e.Status)
}
