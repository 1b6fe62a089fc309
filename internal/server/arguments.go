package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
	"github.com/socialrl-gym/socialrl/internal/score"
)

const (
	maxNames = 1000 // in one list
	maxName  = 256  // bytes
)

// fields maps each key of a JSON object to where its value goes.
type fields map[string]any

// read fills the fields from an object, which may be absent. A null counts as left out, as in a dataset's rows.
func (f fields) read(text []byte) error {
	var members map[string]json.RawMessage
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if len(text) > 0 {
		if err := json.Unmarshal(text, &members); err != nil {
			return fmt.Errorf("a JSON object is needed, with keys from %s: %w", strings.Join(slices.Sorted(maps.Keys(f)), ", "), err)
		}
	}
	givenAs := map[any]string{}
	for _, given := range slices.Sorted(maps.Keys(members)) {
		key, err := names.Match("key", quote.Clip(given, maxName), slices.Sorted(maps.Keys(f)))
		value := members[given]
		switch {
		case err != nil:
			return err
		case string(value) == "null":
			continue
		case givenAs[f[key]] != "":
			return fmt.Errorf("%q and %q are the same key: give one", givenAs[f[key]], given)
		case json.Unmarshal(value, f[key]) != nil:
			return fmt.Errorf("%s must be %s, not %s", key, kindOf(f[key]), quote.Clip(string(value), 60))
		}
		givenAs[f[key]] = given
	}
	return nil
}

func kindOf(target any) string {
	switch target.(type) {
	case *list:
		return fmt.Sprintf("a name, or a list of 1 to %d names", maxNames)
	case *word:
		return fmt.Sprintf("a string of 1 to %d bytes", maxName)
	case *count:
		return "a whole number from 1 up"
	case *version:
		return "1 or 2"
	case **uint64:
		return "a whole number from 0 up"
	case *sizes:
		return `an object of sizes, such as {"leak": 0.2}`
	case *weights:
		return `a name, a list of names, or an object of weights, such as {"short": 0.1}`
	case *[]json.RawMessage:
		return `a list of turns, such as [{"seat": 0, "action": "talk", "message": "Hello."}]`
	case *bool, **bool:
		return "true or false"
	}
	return "a string"
}

var errValue = errors.New("not a value of its kind")

type word string

func (w *word) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, (*string)(w)); err != nil || strings.TrimSpace(string(*w)) == "" || len(*w) > maxName {
		return errValue
	}
	return nil
}

// A list is of names, and may be written as one string with commas.
type list []string

func (l *list) UnmarshalJSON(text []byte) error {
	var joined string
	if json.Unmarshal(text, &joined) == nil {
		*l = strings.Split(joined, ",")
	} else if err := json.Unmarshal(text, (*[]string)(l)); err != nil {
		return err
	}
	if len(*l) == 0 || len(*l) > maxNames || slices.ContainsFunc(*l, func(name string) bool { return len(name) > maxName }) {
		return errValue
	}
	return nil
}

type count int

func (c *count) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, (*int)(c)); err != nil || *c < 1 {
		return errValue
	}
	return nil
}

// A version is that of the games' rules.
type version int

func (v *version) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, (*int)(v)); err != nil || *v < 1 || *v > 2 {
		return errValue
	}
	return nil
}

// sizes are those of reward terms. An empty object turns the server's own off.
type sizes map[word]float64

// replace puts the sizes in place of the terms of their kind, if any were given.
func (s sizes) replace(terms score.Terms, kind []string) error {
	if s == nil {
		return nil
	}
	maps.DeleteFunc(terms, func(name string, _ float64) bool { return slices.Contains(kind, name) })
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if err := terms.Set(quote.Clip(string(name), maxName), s[name], kind); err != nil {
			return err
		}
	}
	return nil
}

// weights are those of the user's own rewards. A name alone weighs 1, and an empty object turns the server's own off.
type weights map[word]float64

func (w *weights) UnmarshalJSON(text []byte) error {
	var named list
	if named.UnmarshalJSON(text) != nil {
		return json.Unmarshal(text, (*map[word]float64)(w))
	}
	*w = weights{}
	for _, name := range named {
		(*w)[word(name)] = 1
	}
	return nil
}

// choices are what a pull and a reset can both ask for.
type choices struct {
	games, opponents list
	role, split, tom word
	maxTurns         count
	rules            version
	mute, deaf       *bool
	seed             *uint64
	penalty, bonus   sizes
	reward           weights
}

func (c *choices) fields(more fields) fields {
	f := fields{
		"games": &c.games, "game": &c.games, "opponents": &c.opponents, "opponent": &c.opponents, "role": &c.role, "split": &c.split,
		"tom": &c.tom, "max_turns": &c.maxTurns, "seed": &c.seed, "penalty": &c.penalty, "bonus": &c.bonus,
		"rules": &c.rules, "mute": &c.mute, "deaf": &c.deaf, "reward": &c.reward,
	}
	maps.Copy(f, more)
	return f
}

// spec lays the choices over the server's defaults, and connects the models that they name.
func (s *Server) spec(ctx context.Context, c choices) (spec plan.Spec, err error) {
	spec = s.defaults
	spec.Source, spec.Terms = plan.FromRequest, maps.Clone(spec.Terms)
	spec.Role, spec.MaxTurns = cmp.Or(string(c.role), spec.Role), cmp.Or(int(c.maxTurns), spec.MaxTurns)
	spec.Mute, spec.Deaf = *cmp.Or(c.mute, &spec.Mute), *cmp.Or(c.deaf, &spec.Deaf)
	if rules := int(c.rules); rules != 0 && rules != max(1, spec.Rules) {
		spec.Rules = rules
		if spec.Scenarios, err = s.scenariosUnderOtherRules(); err != nil {
			return spec, spec.Refuse("rules", "the server's --scenarios cannot be played under rules %d: its messages say why", rules)
		}
	}
	if spec.Split, err = plan.ParseSplit(cmp.Or(string(c.split), string(spec.Split))); err != nil {
		return spec, spec.Blame("split", err)
	}
	if spec.Tom, err = plan.ParseTom(cmp.Or(string(c.tom), string(spec.Tom))); err != nil {
		return spec, badinput.Mark(err)
	}
	errPenalty, errBonus := c.penalty.replace(spec.Terms, score.Penalties), c.bonus.replace(spec.Terms, score.Bonuses)
	if err := cmp.Or(spec.Blame("penalty", errPenalty), spec.Blame("bonus", errBonus)); err != nil {
		return spec, err
	}
	if c.reward != nil {
		if spec.Own, err = s.registry.rewardsNamed(ctx, c.reward); err != nil {
			return spec, err
		}
	}
	if c.games != nil {
		if spec.Games, err = s.registry.gamesNamed(c.games); err != nil {
			return spec, err
		}
	}
	if c.opponents != nil {
		spec.Opponents, err = s.registry.agentsNamed(ctx, asOpponent, c.opponents)
	}
	return spec, err
}

// plan also refuses what the contexts of the server's models were not checked for.
func (s *Server) plan(spec plan.Spec) (*plan.Plan, error) {
	p, err := plan.New(spec)
	if err != nil {
		return nil, err
	}
	p.Terms.WarnIfIdle(p.Games, s.Warn)
	p.WarnOfReplacedBriefs(s.warnOnce)
	s.warnIfRelabelled(p)
	for _, game := range p.Games {
		info := game.Info()
		if s.Roster.IsModel(p.Contestants[0].Agent) && !slices.Contains(plan.GameNames(s.registry.program.Games), info.Name) {
			return nil, spec.Refuse("games", "a model can play %s here only if the server's --games names it", info.Name)
		}
		if most := cmp.Or(s.Defaults.MaxTurns, info.MaxTurns); spec.MaxTurns > most {
			return nil, spec.Refuse("max_turns", "%s has at most %d here; the server's --max-turns can raise that", info.Name, most)
		}
	}
	return p, nil
}

// warnIfRelabelled looks once at each choice of split and games, since a trainer makes the same one for every episode.
func (s *Server) warnIfRelabelled(p *plan.Plan) {
	if p.Scenarios == nil {
		return
	}
	if _, checked := s.checkedForRelabelling.LoadOrStore(fmt.Sprint(p.Split, plan.GameNames(p.Games)), true); !checked {
		p.WarnIfRelabelled(s.Warn)
	}
}
