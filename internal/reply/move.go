package reply

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/names"
)

// The folded names under which models put an action's terms, and those under which they put whole moves.
var (
	argumentKeys = []string{"terms", "arguments", "parameters", "params", "args", "input", "actioninput"}
	wrapperKeys  = []string{"action", "move", "function", "functioncall", "toolcall", "toolcalls", "response", "reply"}
)

// appendMoves reads an object as a move, a tool call, or a wrapper around either.
func appendMoves(moves []gym.Move, object gjson.Result, actions []gym.Action) ([]gym.Move, error) {
	fields, err := appendFields(make(fields, 0, 4), object)
	if err != nil {
		return nil, err
	}
	r := moveReader{actions: actions, nameKey: nameKey(fields, actions)}
	if name := fields.first(r.nameKey); name.Type == gjson.String {
		move, err := r.read(name.Str, fields)
		return append(moves, move), err
	}
	var wrapped []gym.Move
	for _, inner := range fields.first(wrapperKeys...).Array() {
		if wrapped, err = appendMoves(wrapped, inner, actions); err != nil {
			return nil, err
		}
	}
	if wrapped == nil {
		return moves, nil
	}
	wrapper, err := r.read("", fields)
	if err != nil || wrapper.Terms != nil {
		return nil, errors.New(`write "message", "action" and "terms" side by side in one object`)
	}
	for i := range wrapped {
		wrapped[i].Message = cmp.Or(wrapped[i].Message, wrapper.Message)
	}
	return append(moves, wrapped...), nil
}

// nameKey returns the key that names an object's action: "name" in a tool call, and else "action". The other can be a term.
func nameKey(fields fields, actions []gym.Action) string {
	name, action := fields.first("name"), fields.first("action")
	if !name.Exists() {
		return "action"
	}
	called := actionNamed(name.Str, actions)
	if !action.Exists() && (called != nil || fields.first(argumentKeys...).Exists()) ||
		takes(called, "action") && !takes(actionNamed(action.Str, actions), "name") {
		return "name"
	}
	return "action"
}

// A moveReader reads one object. A key such as "name" or "message" is a term only where the object's own action takes one.
type moveReader struct {
	actions []gym.Action
	nameKey string
	action  *gym.Action // nil if the object names none of actions
	terms   []byte      // the members of a JSON object, each after a comma
}

// read gathers terms from wherever they stand, so that the game sees them all: an acceptance whose
// terms were overlooked would close a deal that the seat did not mean.
func (r *moveReader) read(name string, fields fields) (gym.Move, error) {
	move := gym.Move{Action: strings.ToLower(strings.TrimSpace(name))}
	r.action = actionNamed(name, r.actions)
	if r.action != nil {
		move.Action = r.action.Name
	}
	message := fields.first("message")
	for _, f := range fields {
		switch {
		case f.name == r.nameKey:
		case r.holdsTerms(f):
			arguments, err := asObject(f.value, r.action)
			if err != nil {
				return move, err
			}
			said := r.addArguments(arguments)
			if !message.Exists() || message.Raw == `""` {
				message = said
			}
		case r.isTerm(f, fields):
			r.addTerm(f.key, f.value)
			if f.name == "message" {
				message = gjson.Result{}
			}
		}
	}
	if r.terms != nil {
		r.terms[0] = '{'
		move.Terms = json.RawMessage(append(r.terms, '}'))
	}
	if message.Type == gjson.JSON {
		return move, errors.New(`"message" must be a string`)
	}
	move.Message = withoutTags(message.String())
	return move, nil
}

// holdsTerms reports whether a member is an envelope around terms, and not a term itself.
func (r *moveReader) holdsTerms(f field) bool {
	isCall := r.nameKey == "name"
	switch {
	case !slices.Contains(argumentKeys, f.name):
		return f.value.IsObject() && actionNamed(f.name, r.actions) != nil && !anyTakes(r.actions, f.name)
	case f.name == "terms", isCall && f.name == "arguments", !anyTakes(r.actions, f.name):
		return true
	}
	return f.value.IsObject() && (isCall || !takes(r.action, f.name))
}

// isTerm reports whether a member that stands beside the action's name is a term.
func (r *moveReader) isTerm(f field, all fields) bool {
	switch {
	case f.name == "message": // the move's own, unless the action has none and its terms have no envelope
		return r.action != nil && r.action.Several && takes(r.action, f.name) && !slices.ContainsFunc(all, r.holdsTerms)
	case r.action != nil && (f.name == "name" || f.name == "action"):
		return takes(r.action, f.name)
	}
	return anyTakes(r.actions, f.name)
}

// addArguments adds to the terms. A tool call has its message, and sometimes a whole object of terms, among its arguments.
func (r *moveReader) addArguments(arguments gjson.Result) (message gjson.Result) {
	for key, value := range arguments.ForEach {
		switch folded := names.Fold(key.Str); {
		case folded == "message" && !takes(r.action, folded):
			message = value
		case folded != "terms" || takes(r.action, folded):
			r.addTerm(key.Raw, value)
		case value.IsObject():
			for key, value := range value.ForEach {
				r.addTerm(key.Raw, value)
			}
		case value.Type != gjson.Null:
			r.addTerm(key.Raw, value)
		}
	}
	return message
}

func (r *moveReader) addTerm(key string, value gjson.Result) {
	if r.terms == nil {
		r.terms = make([]byte, 0, 64)
	}
	r.terms = append(append(r.terms, ','), key...)
	r.terms = append(append(r.terms, ':'), value.Raw...)
}

// asObject unwraps arguments that were encoded twice, and names the bare value of an action's only term.
func asObject(arguments gjson.Result, action *gym.Action) (gjson.Result, error) {
	if text := strings.TrimSpace(arguments.Str); strings.HasPrefix(text, "{") {
		if object, taken, ok := repairObject(text); ok && taken == len(text) {
			return gjson.Parse(object), nil
		}
	}
	if arguments.IsObject() {
		return arguments, nil
	}
	if word := strings.ToLower(strings.TrimSpace(arguments.String())); word == "" || word == "null" || word == "none" || word == "[]" {
		return gjson.Parse("{}"), nil
	}
	if action != nil && !arguments.IsArray() {
		if terms := gjson.GetBytes(action.Terms, "properties.@keys").Array(); len(terms) == 1 {
			return gjson.Parse(fmt.Sprintf("{%s:%s}", terms[0].Raw, arguments.Raw)), nil
		}
	}
	return arguments, errors.New(`"terms" must be a JSON object, or null`)
}

func actionNamed(name string, actions []gym.Action) *gym.Action {
	folded := names.Fold(name)
	for i := range actions {
		if names.Fold(actions[i].Name) == folded {
			return &actions[i]
		}
	}
	return nil
}

// takes reports whether an action, which may be nil, has a term of this folded name.
func takes(action *gym.Action, folded string) bool {
	if action == nil {
		return false
	}
	for key := range gjson.GetBytes(action.Terms, "properties").ForEach {
		if names.Fold(key.Str) == folded {
			return true
		}
	}
	return false
}

// anyTakes reports whether any of the actions has a term of this folded name, in the singular or the plural.
func anyTakes(actions []gym.Action, folded string) bool {
	singular := strings.TrimSuffix(folded, "s")
	return slices.ContainsFunc(actions, func(a gym.Action) bool { return takes(&a, singular) || takes(&a, singular+"s") })
}

// maxFields keeps the search for a key given twice short. A move has three, and a few more with its terms beside them.
const maxFields = 256

// fields are an object's members, in order.
type fields []field

type field struct {
	name  string // folded
	key   string // as written, with its quotes
	value gjson.Result
}

// appendFields adds an object's members to all, which the caller can keep on its stack.
func appendFields(all fields, object gjson.Result) (fields, error) {
	if !object.IsObject() {
		return nil, nil
	}
	for key, value := range object.ForEach {
		name := names.Fold(key.Str)
		if earlier := all.first(name); earlier.Exists() && !sameJSON(earlier.Raw, value.Raw) {
			return nil, errors.New("the JSON gives one key twice, with different values")
		}
		if len(all) == maxFields {
			return nil, errors.New("the JSON has far too many keys")
		}
		all = append(all, field{name, key.Raw, value})
	}
	return all, nil
}

// first returns the value of the first of the names that is there, and is not null.
func (f fields) first(wanted ...string) gjson.Result {
	for _, name := range wanted {
		for i := range f {
			if f[i].name == name && f[i].value.Type != gjson.Null {
				return f[i].value
			}
		}
	}
	return gjson.Result{}
}
