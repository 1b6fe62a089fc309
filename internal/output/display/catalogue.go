package display

import (
	"fmt"
	"strings"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
)

// Games lists games.
func Games(list []gym.Game) string {
	rows := make([][]string, len(list))
	for i, game := range list {
		info := game.Info()
		rows[i] = []string{info.Name, info.Title, strings.Join(info.Roles, ", "), rolesOf(info, info.Trainees)}
	}
	return Table([]string{"game", "title", "roles", "trainee plays"}, rows, 4)
}

func rolesOf(info gym.Info, seats []int) string {
	roles := make([]string, len(seats))
	for i, seat := range seats {
		roles[i] = info.Roles[seat]
	}
	return strings.Join(roles, " or ")
}

// Game shows a game's rules, and a brief for each role from a training scenario.
func Game(game gym.Game) string {
	info := game.Info()
	openers, trainees := rolesOf(info, info.Openers), rolesOf(info, info.Trainees)
	text := fmt.Sprintf("%s (%s), rules version %d\n\n", info.Title, info.Name, info.Version) + quote.Paragraphs("", info.Rules) +
		fmt.Sprintf("\nOpens: %s. The trainee plays: %s. Moves: %d.\n", openers, trainees, info.MaxTurns)
	state, _ := game.Draw(gym.Train, 0, 0).Start(info.Openers[0], info.MaxTurns)
	briefs := make([]string, len(info.Roles))
	for seat, role := range info.Roles {
		briefs[seat] = "\nA sample brief for the " + role + " seat:\n\n" + quote.Paragraphs("    ", state.View(seat).Brief().String())
	}
	return text + strings.Join(briefs, "")
}

// Agents lists the names that a roster knows.
func Agents(entries []agents.Entry) string {
	var rows [][]string
	for _, entry := range entries {
		rows = append(rows, []string{entry.Name, entry.Kind, entry.About})
	}
	rows = append(rows, []string{"ollama:MODEL", "model", "through Ollama, at OLLAMA_HOST"},
		[]string{"openai:MODEL", "model", "through an OpenAI-compatible server, at OPENAI_BASE_URL"},
		[]string{"anthropic:MODEL", "model", "with ANTHROPIC_API_KEY"}, []string{"gemini:MODEL", "model", "with GEMINI_API_KEY"},
		[]string{"openrouter:MODEL", "model", "with OPENROUTER_API_KEY"},
		[]string{"hf:MODEL", "model", "a Hugging Face name, folder or checkpoint, run by the Python package"},
		[]string{"policy:PATH", "policy", "a checkpoint of the built-in learner, from gym train"})
	return Table([]string{"name", "kind", "about"}, rows, 3)
}
