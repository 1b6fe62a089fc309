// Package trained keeps with a checkpoint the conditions that it was trained under, and says how others differ. A small
// model can lose nearly all of its skill to another move limit, and nothing in its episodes shows why.
package trained

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/textfile"
)

const fileName = "trained.json"

// Conditions are those of some episodes.
type Conditions struct {
	Rules    int  `json:"rules,omitempty"`     // 0 if none of the games has a choice
	MaxTurns int  `json:"max_turns,omitempty"` // 0 for each game's default
	Tom      bool `json:"tom"`                 // the seat predicts in the same reply as it moves
}

// Under gives the conditions of some games.
func Under(played []gym.Game, maxTurns int, tom bool) Conditions {
	c := Conditions{MaxTurns: maxTurns, Tom: tom}
	for _, game := range played {
		c.Rules = max(c.Rules, RulesOf(game))
	}
	return c
}

// RulesOf says which of the gym's two rules a game is under, or 0 if it has no such choice, whatever it numbers its own.
func RulesOf(game gym.Game) int {
	switch first, second := games.Under(game, 1).Info().Version, games.Under(game, 2).Info().Version; {
	case first == second:
		return 0
	case game.Info().Version == second:
		return 2
	}
	return 1
}

// Save writes the conditions into a checkpoint's folder.
func (c Conditions) Save(dir string) error {
	text, _ := json.Marshal(c) // numbers always marshal
	return os.WriteFile(filepath.Join(dir, fileName), append(text, '\n'), 0o666)
}

// Read takes a checkpoint's folder, or a file in it. known is false for a model that has no record of its training.
func Read(checkpoint string) (c Conditions, known bool, err error) {
	if info, err := os.Stat(checkpoint); err == nil && !info.IsDir() {
		checkpoint = filepath.Dir(checkpoint)
	}
	path := filepath.Join(checkpoint, fileName)
	if _, err := os.Stat(path); err != nil {
		return c, false, nil //nolint:nilerr // it is a name on the hub, a plain folder, or older than the record
	}
	text, err := textfile.Read(path)
	if err == nil && (json.Unmarshal(text, &c) != nil || c.Rules < 0 || c.Rules > 2 || c.MaxTurns < 0) {
		err = fmt.Errorf("%s is damaged: restore it, or delete it to play unchecked", path)
	}
	return c, err == nil, err
}

// Warning says how the conditions of play differ from these, or is empty. The games are those to be played.
func (c Conditions) Warning(name string, now Conditions, played []gym.Game) string {
	var was, is []string
	differ := func(before, after string) { was, is = append(was, before), append(is, after) }
	if c.Rules != 0 && now.Rules != 0 && c.Rules != now.Rules {
		differ(fmt.Sprint("--rules ", c.Rules), fmt.Sprint("--rules ", now.Rules))
	}
	for _, game := range played {
		usual := game.Info().MaxTurns
		// A game of one move has no more under any limit.
		if before, after := cmp.Or(c.MaxTurns, usual), cmp.Or(now.MaxTurns, usual); before != after && usual > 1 {
			differ(fmt.Sprint("--max-turns ", before), fmt.Sprint("--max-turns ", after))
			break
		}
	}
	if tom := map[bool]string{true: "--tom scaffold", false: "--tom off"}; c.Tom != now.Tom {
		differ(tom[c.Tom], tom[now.Tom])
	}
	if was == nil {
		return ""
	}
	return fmt.Sprintf("%s was trained as with %s, and is played as with %s: it may do far worse than it can",
		name, strings.Join(was, " "), strings.Join(is, " "))
}
