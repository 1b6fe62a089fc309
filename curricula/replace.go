package curricula

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// A resume may replace an agent, as it must when a provider retires a model. The new one then plays wherever the recipe
// names the old one, in this resume and all later ones. Whatever was measured against the old one is measured again, so
// that no figure compares two pools. The weights that were kept, and the choices that they follow from, stand.

// howToReplace ends the errors that a replacement would mend.
const howToReplace = "To go on with one agent in the place of another, add --replace OLD=NEW"

// replacements are those that the run in dir has recorded, and then those that the options add.
func (o *Options) replacements(dir string) (all []runfolder.Replacement, err error) {
	state, err := runfolder.ReadState(dir)
	if errors.Is(err, fs.ErrNotExist) || o.Out == "" || !o.Resume {
		state, err = runfolder.State{}, nil
	}
	if err != nil {
		return nil, err
	}
	// One that keeps its name leaves nothing to carry on.
	all = slices.DeleteFunc(state.Replacements, runfolder.Replacement.KeepsName)
	if len(o.Replace) > 0 && len(state.Stages) == 0 {
		return nil, errors.New("--replace is for a --resume of a run that has a checkpoint: until then, change the recipe")
	}
	defer abort.To(&err)
	defer abort.Prefix("--replace: ")
	for _, given := range slices.Sorted(maps.Keys(o.Replace)) {
		old, successor := strings.TrimSpace(given), abort.Must(o.Roster.Agent(o.Replace[given])).Name()
		if now := replaced(all, old); now != old {
			abort.If(now != successor, "%s has been replaced by %s already: write %[2]s=%s", old, now, successor)
			continue
		}
		if spelled, err := names.Match("agent", old, agentsOf(state)); err == nil {
			old = spelled
		}
		all = append(all, runfolder.Replacement{Old: old, New: successor})
	}
	return all, nil
}

// agentsOf names all who play in the stages that have begun.
func agentsOf(state runfolder.State) []string {
	known := map[string]bool{}
	for _, begun := range state.Stages {
		for key := range begun.Settings {
			if name, ok := strings.CutPrefix(key, theAgent); ok && name != self && name != best {
				known[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(known))
}

// replaced gives the name that now stands for one.
func replaced(replacements []runfolder.Replacement, name string) string {
	for _, r := range replacements {
		if names.Fold(name) == names.Fold(r.Old) {
			name = r.New
		}
	}
	return name
}

// standIn is [replaced] for a name in the recipe.
func (c *curriculum) standIn(name string) string {
	c.named = append(c.named, name)
	return replaced(c.replacements, name)
}

// checkReplaced refuses to replace an agent that neither has played nor is going to.
func (c *curriculum) checkReplaced(requested map[string]string) error {
	state, _ := runfolder.ReadState(c.dir) // it has been read before
	known := slices.Concat(agentsOf(state), c.named)
	for _, r := range state.Replacements {
		known = append(known, r.Old, r.New)
	}
	known = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(known))), func(name string) bool { return name == "" })
	for _, old := range slices.Sorted(maps.Keys(requested)) {
		if _, err := names.Match("agent", strings.TrimSpace(old), known); err != nil {
			return fmt.Errorf("--replace: among those of this run: %w", err)
		}
	}
	return nil
}

// inPlaceOf returns the agent that plays for a member of a pool.
func (c *curriculum) inPlaceOf(agent gym.Agent) gym.Agent {
	if name := c.standIn(agent.Name()); name != agent.Name() {
		return abort.Must(c.roster.Agent(name))
	}
	return agent
}

// unrecorded are the replacements that one seed's state does not have yet.
func (c *curriculum) unrecorded(state runfolder.State) []runfolder.Replacement {
	recorded := slices.DeleteFunc(slices.Clone(state.Replacements), runfolder.Replacement.KeepsName)
	return c.replacements[min(len(recorded), len(c.replacements)):]
}

// afterReplacing gives a stage's stored settings as the replacements leave them. now are its settings by the recipe.
func afterReplacing(stored, now map[string]string, replacements []runfolder.Replacement) map[string]string {
	settings := maps.Clone(stored)
	for _, r := range replacements {
		if _, plays := settings[theAgent+r.Old]; !plays {
			continue
		}
		for _, prefix := range []string{theAgent, versionOf} {
			delete(settings, prefix+r.Old)
			if value, ok := now[prefix+r.New]; ok || prefix == theAgent {
				settings[prefix+r.New] = value
			}
		}
		for _, key := range []string{"teacher", "judge"} {
			if names.Fold(settings[key]) == names.Fold(asJSON(r.Old)) {
				settings[key] = asJSON(r.New)
			}
		}
		for _, key := range []string{"opponents", "evaluation.opponents", "teacher"} {
			var list []string
			if json.Unmarshal([]byte(settings[key]), &list) != nil {
				continue
			}
			for i := range list {
				list[i] = replaced([]runfolder.Replacement{r}, list[i])
			}
			if slices.Sort(list); key != "opponents" {
				list = inLowestTerms(list, func(name string) string { return name })
			}
			if settings[key] = asJSON(list); key == "teacher" && len(list) == 1 {
				settings[key] = asJSON(list[0])
			}
		}
	}
	return settings
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // a recipe's values have passed their checks
	return string(text)
}

// recordReplacements brings the state up to date with them, before anything is played.
func (t *training) recordReplacements() error {
	for _, r := range t.unrecorded(t.journal.State) {
		if r.KeepsName() && !t.hasChanged(r.Old) {
			continue
		}
		inValidation := slices.Contains(t.evalOpponents.names(), replaced(t.replacements, r.Old)) || t.judge != nil && t.judge.Name() == r.New
		for _, begun := range t.journal.Stages {
			s := t.stageNamed(begun.Name)
			if s.Kind == kindCascade && begun.Order == nil { // the matrix that it came from is about to be measured again
				var err error
				if begun.Order, err = s.ordering.order(s.games); err != nil {
					return err
				}
			}
			r.Stage, r.Step = s.name, 0
			for name, leg := range t.journal.Legs {
				if name == s.name || strings.HasPrefix(name, s.name+".after-") {
					r.Step += leg.Step
					leg.Stale = leg.Stale || inValidation && (leg.Step < s.loopSteps() || leg.Unvalidated)
				}
			}
		}
		t.journal.Replacements = append(t.journal.Replacements, r)
	}
	for _, r := range t.journal.Replacements {
		t.warn(r.String())
	}
	if len(t.replacements) == 0 {
		return nil
	}
	for _, begun := range t.journal.Stages {
		begun.Settings = t.fingerprint(t.stageNamed(begun.Name))
	}
	return t.journal.Commit()
}

// hasChanged reports whether an agent has other settings, or another version, than a stage was begun with.
func (t *training) hasChanged(name string) bool {
	return slices.ContainsFunc(t.journal.Stages, func(begun *runfolder.StageState) bool {
		was, is := begun.Settings, t.fingerprint(t.stageNamed(begun.Name))
		return was[theAgent+name] != is[theAgent+name] || was[versionOf+name] != cmp.Or(is[versionOf+name], was[versionOf+name])
	})
}

// revalidate measures the loop's latest weights, and those that it would keep, against the opponents of now.
func (t *training) revalidate(ctx context.Context, l *loop) (err error) {
	at := func(step int) (map[string]float64, error) {
		weights := t.ownCheckpoint(fmt.Sprint(l.to.name, ".step-", step), l.watched, l.to.tom)
		val, err := t.scoreGames(ctx, weights, l.watched, gym.Val)
		return means(val), err
	}
	if l.state.Val, err = at(l.state.Step); err == nil && l.state.Kept > 0 {
		l.state.KeptVal, err = at(l.state.Kept)
	}
	l.state.Stale = err != nil
	return err
}
