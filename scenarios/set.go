package scenarios

import (
	"bytes"
	"fmt"
	"maps"
	"os"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/questions"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// A Set is the scenarios of one file. It never changes, and is safe for concurrent use.
type Set struct {
	byGame map[string]*gameScenarios // by the game's name
	digest string
	rules  int             // 1 or 2
	tests  map[string]bool // by id
}

// A gameScenarios is a set's scenarios of one game. It holds them as JSON, since a scenario that has been played
// keeps its analysis, which can be hundreds of times larger.
type gameScenarios struct {
	game              gym.Game
	distinct, repeats [][]byte
	byID              map[string][]byte
}

// Load reads the scenarios of a corpus, an episode file or a TOML file.
//
// A corpus gives one for each entry, repeats included, and an episode file each distinct scenario once.
// Entries that the game cannot score are skipped with one call of warn, which may be nil.
// The scenarios are played under rules 1.
func Load(path string, warn func(string)) (*Set, error) { return LoadUnder(1, path, warn) }

// LoadUnder is [Load] for the games under rules 1 or 2. Rules 2 can score a marketplace in which the limits do not overlap.
func LoadUnder(rules int, path string, warn func(string)) (*Set, error) {
	return LoadColumns(rules, path, nil, warn)
}

// LoadColumns is [LoadUnder] where the columns of a file of questions may have other names, each given as in "answer=Result".
// warn is told how such a file was read.
func LoadColumns(rules int, path string, columns []string, warn func(string)) (*Set, error) {
	set := &Set{byGame: map[string]*gameScenarios{}, rules: max(1, rules)}
	err := abort.Catch(func() {
		var asked questionTally
		switch c := readCorpus(path, parseColumns(columns)); {
		case c == nil:
			set.addEpisodes(path, warn)
		case c.title == writtenTitle:
			set.addWritten(path, c.text)
		default:
			c.each(warn, func(_ int, e entry) {
				e.putUnder(rules)
				if set.add(e.game, e.scenario); e.game == questions.Game {
					asked.add(e)
				}
			})
		}
		abort.If(len(columns) > 0 && asked.kinds == nil, "%s is no table of questions, so it has no columns to name", path)
		if asked.kinds != nil && warn != nil {
			warn(fmt.Sprintf("%s: %s", path, &asked))
		}
	})
	if err != nil {
		return nil, err
	}
	return set, nil
}

func (s *Set) add(game gym.Game, scenario gym.Scenario) {
	name, id := game.Info().Name, scenario.ID()
	d := s.byGame[name]
	if d == nil {
		d = &gameScenarios{game: game, byID: map[string][]byte{}}
		s.byGame[name] = d
	}
	abort.If(d.game != game, "the episodes hold two definitions of %s: keep those of one", name)
	s.digest = draw.ID(s.digest, id)
	if data, seen := d.byID[id]; seen {
		d.repeats = append(d.repeats, data)
		return
	}
	d.byID[id] = abort.Must(scenario.MarshalJSON())
	d.distinct = append(d.distinct, d.byID[id])
}

// Games lists the games that the set has scenarios of, in the order of [games.Sorted].
func (s *Set) Games() (list []gym.Game) {
	for _, name := range games.Sorted(maps.Keys(s.byGame)) {
		if s.Len(name) > 0 {
			list = append(list, s.byGame[name].game)
		}
	}
	return list
}

// Len counts the scenarios of a game, repeats included.
func (s *Set) Len(game string) int {
	d := s.byGame[game]
	if d == nil {
		return 0
	}
	return len(d.distinct) + len(d.repeats)
}

// Draw returns scenario i, from 0, of the sequence that seed names. It panics if the set has none of the game.
//
// Each pass of [Set.Len] draws uses every scenario once: the distinct ones first, shuffled, and then the
// repeats. So a short run meets no scenario twice, and a whole pass keeps the corpus's own weighting.
func (s *Set) Draw(game string, seed uint64, i int) gym.Scenario {
	n := s.Len(game)
	if n == 0 {
		panic(fmt.Sprintf("scenarios: the set has no scenario of the game %q", game))
	}
	d, pass, place := s.byGame[game], i/n, i%n
	part := d.distinct
	if place >= len(d.distinct) {
		part, place, seed = d.repeats, place-len(d.distinct), draw.Mix(seed, -1)
	}
	scenario, err := d.game.Load(part[draw.Nth(seed, len(part), pass*len(part)+place)])
	if err != nil {
		panic(fmt.Sprintf("scenarios: %s cannot load a scenario that it wrote: %v", game, err))
	}
	return scenario
}

// Digest is a hash of the scenarios' ids in file order, whatever the file's name or encoding.
func (s *Set) Digest() string { return s.digest }

// IsTest reports whether the file recorded a scenario as one of the test split, in any of its episodes.
func (s *Set) IsTest(id string) bool { return s.tests[id] }

// Where returns the distinct scenarios whose ids keep accepts.
func (s *Set) Where(keep func(id string) bool) *Set {
	part := &Set{byGame: map[string]*gameScenarios{}, rules: s.rules, tests: s.tests}
	for _, game := range s.Games() {
		name := game.Info().Name
		kept := &gameScenarios{game: game}
		for _, data := range s.byGame[name].distinct {
			if id := gjson.GetBytes(data, "id").Str; keep(id) {
				kept.distinct, part.digest = append(kept.distinct, data), draw.ID(part.digest, id)
			}
		}
		part.byGame[name] = kept
	}
	return part
}

// addEpisodes adds each distinct scenario of an episode file.
func (s *Set) addEpisodes(path string, warn func(string)) {
	// Recognising the file has read its start, which a pipe cannot give again.
	info, err := os.Stat(path)
	abort.If(err == nil && !info.Mode().IsRegular(), "%s is not a plain file: save the episodes to one, and name that", path)
	if warn == nil {
		warn = func(string) {}
	}
	s.tests = map[string]bool{}
	seen, skipped := map[[2]string]bool{}, 0
	for line, err := range record.Read(warn, path) {
		abort.On(err)
		var e entry
		err = abort.Catch(func() {
			e.game = abort.Must(games.Of(line.Episode))
			e.scenario = loadStrictly(e.game, line.Scenario)
		})
		abort.If(err != nil, "%s: %w; correct or remove the line", line.Where(), err)
		key := [2]string{e.game.Info().Name, e.scenario.ID()}
		if record.ScenarioSplit(line.Episode) == gym.Test {
			s.tests[e.scenario.ID()] = true
		}
		if seen[key] {
			continue
		}
		seen[key] = true
		if abort.Catch(func() { e.putUnder(s.rules) }) != nil {
			skipped++
			continue
		}
		s.add(e.game, e.scenario)
	}
	abort.If(len(seen) == 0, "%s holds no whole episode: give a file with at least one", path)
	abort.If(skipped == len(seen), "%s holds no scenario that rules 1 can score: play it under rules 2", path)
	if skipped > 0 {
		warn(fmt.Sprintf("%s: skipped %d of %d scenarios, which only rules 2 can score", path, skipped, len(seen)))
	}
}

// loadStrictly is a game's Load, which also refuses a scenario that leaves a number out.
func loadStrictly(game gym.Game, given []byte) gym.Scenario {
	scenario := abort.Must(game.Load(given))
	if loaded := abort.Must(scenario.MarshalJSON()); !bytes.Equal(loaded, given) {
		checkNumbersGiven(gjson.ParseBytes(loaded), gjson.ParseBytes(given), "scenario")
	}
	return scenario
}

// checkNumbersGiven refuses a loaded scenario with a number that the file did not give: decoding made it 0.
func checkNumbersGiven(loaded, given gjson.Result, field string) {
	need(field, loaded.Type != gjson.Number || given.Type == gjson.Number)
	if loaded.Type == gjson.JSON {
		for key, value := range loaded.ForEach {
			checkNumbersGiven(value, given.Get(gjson.Escape(key.String())), field+"."+key.String())
		}
	}
}
