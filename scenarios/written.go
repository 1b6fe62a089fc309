package scenarios

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/tomlfile"
)

var (
	scenarioHeader = regexp.MustCompile(`(?im)^\s*\[\[\s*scenario\s*\]\]`)
	issueHeader    = regexp.MustCompile(`(?im)^\s*\[\[\s*issue\s*\]\]`)
)

const writtenTitle = "scenarios written in TOML, each under [[scenario]]"

// A place is a table or a key of a TOML file. Its methods abort with the line of the fault.
type place struct {
	file  *tomlfile.File
	array string // such as "scenario", or empty outside any
	index int    // in the array
	key   []string
}

func (p place) nth(array string, index int) place {
	return place{p.file, array, index, []string{array}}
}

func (p place) at(key ...string) place {
	return place{p.file, p.array, p.index, slices.Concat(p.key, key)}
}

func (p place) check(err error) {
	if err == nil {
		return
	}
	if p.array != "" {
		p.file = p.file.Nth(p.array, p.index)
	}
	abort.On(p.file.At(err, p.key...))
}

func (p place) refuseIf(bad bool, format string, args ...any) {
	if bad {
		p.check(fmt.Errorf(format, args...))
	}
}

func (p place) fill(into any, table map[string]any) {
	key, err := tomlfile.Fill(into, table, nil)
	p.at(key).check(err)
}

// addWritten takes scenarios with the fields that an episode's have.
func (s *Set) addWritten(path string, text []byte) {
	var whole map[string]any
	top := place{file: abort.Must(tomlfile.Parse(path, bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), &whole))}
	var keys struct {
		Scenario []map[string]any `json:"scenario"`
	}
	top.fill(&keys, whole)
	for n, table := range keys.Scenario {
		s.add(scenarioIn(top.nth("scenario", n), table, s.rules))
	}
}

func scenarioIn(p place, table map[string]any, rules int) (game gym.Game, scenario gym.Scenario) {
	var keys struct {
		Game    string         `json:"game"`
		Public  map[string]any `json:"public"`
		Secrets any            `json:"secrets"`
	}
	p.fill(&keys, table)
	game, err := games.Named(keys.Game)
	if err != nil && strings.ContainsAny(keys.Game, `./\`) {
		p.at("public").refuseIf(keys.Public != nil, "comes from the game's file: remove it")
		return scenarioOfAFile(p, p.file.Beside(strings.TrimSpace(keys.Game)), keys.Secrets, rules)
	}
	if err != nil {
		p.at("game").check(fmt.Errorf("%w, or give the path of a game's TOML file", err))
	}
	game = games.Under(game, rules)
	p.at("game").refuseIf(len(game.Info().Roles) != 2, "only the scenarios of bargaining games can be written so")
	given, err := json.Marshal(respell(p, map[string]any{"public": keys.Public, "secrets": keys.Secrets}, fieldsOf(game)))
	p.refuseIf(err != nil, "it holds a number that is not finite")
	err = abort.Catch(func() { scenario = loadStrictly(game, given) })
	if err != nil && abort.Catch(func() { loadStrictly(games.Under(game, 2), given) }) == nil {
		err = fmt.Errorf("%w, except under rules 2: add --rules 2", err)
	}
	p.check(err)
	return game, scenario
}

// fieldsOf lists the keys that a game's scenarios have, at any depth.
func fieldsOf(game gym.Game) []string {
	const enough = 20 // scenarios, to meet the keys that only some have
	found := map[string]bool{}
	var walk func(gjson.Result)
	walk = func(node gjson.Result) {
		for key, value := range node.ForEach {
			if node.IsObject() {
				found[key.Str] = true
			}
			if value.Type == gjson.JSON {
				walk(value)
			}
		}
	}
	for i := range enough {
		data, _ := game.Draw(gym.Train, 0, i).MarshalJSON() // it only copies
		walk(gjson.ParseBytes(data))
	}
	delete(found, "id")
	return slices.Sorted(maps.Keys(found))
}

// respell gives each key the game's own spelling, and a time of day its text.
func respell(p place, value any, known []string) any {
	switch v := value.(type) {
	case time.Time:
		return v.Format("15:04")
	case []map[string]any:
		list := make([]any, len(v))
		for i, table := range v {
			list[i] = respell(p, table, known)
		}
		return list
	case []any:
		for i := range v {
			v[i] = respell(p, v[i], known)
		}
	case map[string]any:
		table := map[string]any{}
		for _, given := range slices.Sorted(maps.Keys(v)) {
			key, err := names.Match("key", given, known)
			p.at(given).check(err)
			p.at(given).refuseIf(table[key] != nil, "gives %s a second time", key)
			table[key] = respell(p.at(given), v[given], known)
		}
		return table
	}
	return value
}
