package curricula

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// These start the keys that hold an agent's settings, and its model's version, which is unknown until it is connected.
const theAgent, versionOf = "the agent ", "the version of "

// fingerprint has all that decides a stage's checkpoints, by names that a user would know.
func (c *curriculum) fingerprint(s *stage) map[string]string {
	settings := map[string]string{}
	put := func(key string, value any) {
		if text := asJSON(value); !slices.Contains([]string{"null", `""`, "0", "false", "[]", "{}"}, text) {
			settings[key] = text
		}
	}
	var keys map[string]any
	text, _ := json.Marshal(s.stageKeys)
	_ = json.Unmarshal(text, &keys)
	// How these are written does not matter; what they stand for is put below.
	for key := range strings.FieldsSeq("games from opponents tom learner teacher file order matrix specialists teachers save_every overlap") {
		delete(keys, key)
	}
	delete(keys, "benchmark") // which is played after training, and so may be asked for on a resume
	for key, value := range keys {
		put(key, value)
	}
	for key, value := range s.settings {
		settings["learner."+key] = fmt.Sprint(value)
	}
	if s.MinReward != nil { // where 0 is not the same as none
		settings["min_reward"] = fmt.Sprint(*s.MinReward)
	}
	if s.overlap > 0 { // where the checkpoints fall then decides which weights play a step
		put("overlap", s.overlap)
		put("save_every", s.saveEvery())
	}
	put("learner.kind", c.kind)
	put("games", s.games)
	put("from", s.from.identity)
	put("tom", s.result.tom)
	put("max_turns", c.recipe.top.MaxTurns)
	put("mute", c.recipe.top.Mute)
	put("deaf", c.recipe.top.Deaf)
	if c.rules == 2 { // rules 1 keep the fingerprint that they had before there was a choice
		put("rules", c.rules)
	}
	put("reward", c.terms)
	put("your own rewards", c.own.Settings())
	put("the scenarios", c.fileDigests())
	put("judge", replaced(c.replacements, c.recipe.top.Judge))
	put("evaluation.val", c.recipe.evaluation.Val)
	put("evaluation.seed", c.recipe.evaluation.Seed)
	put("evaluation.opponents", c.evalOpponents.names())
	put("opponents", s.opponents.names())
	put("order", s.ordering.identity)
	put("the file's content", s.demos.identity)
	if teachers := s.demos.teachers.names(); len(teachers) == 1 { // the fingerprint that it had before there could be several
		put("teacher", teachers[0])
	} else {
		put("teacher", teachers)
	}
	for _, game := range s.games {
		info := c.game(game).Info()
		put("the rules of "+game, draw.ID(info.Version, info.Digest))
		put("the specialist in "+game, s.teachers[game].identity)
	}
	for _, p := range c.everyPlayer(s) {
		identity, snapshot := p.identity()
		settings[theAgent+p.name()] = identity
		put(versionOf+p.name(), snapshot)
	}
	return settings
}

func (p pool) names() (list []string) {
	for _, opponent := range p {
		list = append(list, opponent.name())
	}
	return list
}

// begin adds a stage to the state. Its settings bind from the first commit, so one that fails before its
// first checkpoint can be changed and resumed.
func (t *training) begin(s *stage) *runfolder.StageState {
	for _, begun := range t.journal.Stages {
		if begun.Name == s.name {
			return begun
		}
	}
	state := &runfolder.StageState{Name: s.name, Settings: t.fingerprint(s)}
	t.journal.Stages = append(t.journal.Stages, state)
	return state
}

// checkUnchanged refuses to go on with a folder whose checkpoints these curricula would not have made.
func checkUnchanged(curricula []*curriculum) error {
	for _, c := range curricula {
		state, err := runfolder.ReadState(c.dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = c.checkAgainst(state)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// stageNamed returns nil if there is none.
func (c *curriculum) stageNamed(name string) *stage {
	if i := slices.IndexFunc(c.stages, func(s *stage) bool { return s.name == name }); i >= 0 {
		return c.stages[i]
	}
	return nil
}

func (c *curriculum) checkAgainst(state runfolder.State) error {
	refuse := func(format string, args ...any) error {
		return fmt.Errorf("cannot resume %s: %s. Change it back, or choose a new --out; "+
			`a stage there can start from this run's with from = "RUN#STAGE"`, c.dir, fmt.Sprintf(format, args...))
	}
	if state.Seed != c.seed {
		return refuse("its seed was %d, and is now %d", state.Seed, c.seed)
	}
	for _, begun := range state.Stages {
		s := c.stageNamed(begun.Name)
		if s == nil {
			return refuse("the recipe no longer has the stage %s", begun.Name)
		}
		now := c.fingerprint(s)
		stored := afterReplacing(begun.Settings, now, c.unrecorded(state))
		either := maps.Clone(stored)
		if was := cmp.Or(begun.Settings["rules"], "1"); was != fmt.Sprint(c.rules) { // which the default opponents follow
			return refuse("it was under rules %s, and is now under rules %d", was, c.rules)
		}
		maps.Copy(either, now)
		for _, key := range slices.Sorted(maps.Keys(either)) {
			was, is := stored[key], now[key]
			if was == is || strings.HasPrefix(key, versionOf) && (was == "" || is == "") {
				continue
			}
			err := refuse("in the stage %s, %s was %s, and is now %s", begun.Name, key, cmp.Or(was, "unset"), cmp.Or(is, "unset"))
			if name := strings.TrimPrefix(strings.TrimPrefix(key, theAgent), versionOf); name != key && was != "" && is != "" {
				return fmt.Errorf("%w\nTo go on with the agent as it is now, add --replace %s", err, name)
			}
			if strings.HasSuffix(key, "opponents") || key == "teacher" {
				return fmt.Errorf("%w\n%s", err, howToReplace)
			}
			return err
		}
	}
	return nil
}
