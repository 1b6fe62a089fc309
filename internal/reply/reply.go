// Package reply reads a move out of what a model wrote, and builds the schema that asks for one.
//
// It forgives form and never guesses meaning: a reply with no move, two different moves or a broken one
// is invalid. Nothing but the move's own message is kept, so thinking and prose stay private.
package reply

import (
	"cmp"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
)

// Parse reads the move in text. An action that is not among actions is passed on for the game to refuse,
// since the game can say why. An error is a [*gym.Invalid].
func Parse(text string, actions []gym.Action) (gym.Move, error) {
	if len(actions) == 1 && actions[0].FreeText {
		return gym.Move{Action: actions[0].Name, Message: WithoutThinking(text), Reply: text}, nil
	}
	move, err := onlyMove(text, actions)
	if err != nil {
		return gym.Move{}, &gym.Invalid{Reason: err.Error(), Reply: text}
	}
	move.Reply = text
	return move, nil
}

func onlyMove(text string, actions []gym.Action) (gym.Move, error) {
	objects, err := objectsIn(text, actions)
	if err != nil {
		return gym.Move{}, err
	}
	moves := make([]gym.Move, 0, 1)
	for _, object := range objects {
		if moves, err = appendMoves(moves, gjson.Parse(object), actions); err != nil {
			return gym.Move{}, err
		}
	}
	if len(moves) == 0 {
		return gym.Move{}, errors.New(`the reply holds no JSON object with an "action"`)
	}
	move := join(moves, actions)
	// Where some actions can share a move, the game says which.
	if move.Then != nil && !slices.ContainsFunc(actions, func(a gym.Action) bool { return a.Several }) {
		return gym.Move{}, errors.New("the reply holds two different moves; make one")
	}
	return move, nil
}

// join makes one move of a reply's. A tool that is called twice is run twice, and any other move that is repeated counts once.
func join(moves []gym.Move, actions []gym.Action) gym.Move {
	move := moves[0]
	for i, next := range moves[1:] {
		repeated := next.Action == moves[i].Action && sameJSON(string(next.Terms), string(moves[i].Terms))
		if action := actionNamed(next.Action, actions); repeated && (action == nil || !action.Several) {
			move.Message = cmp.Or(next.Message, move.Message)
		} else {
			move.Then = append(move.Then, next)
		}
	}
	return move
}

// Objects returns the outermost JSON objects of a reply that is no move, or none if any is broken.
func Objects(text string) []string {
	objects, _ := objectsIn(text, nil) // the caller says what is missing
	return objects
}

// meantAsJSON tells a broken object from a brace in prose.
var meantAsJSON = regexp.MustCompile(`(?i)^\{\s*(?:["'“]|(?:action|message|terms|name)\s*:)`)

// objectsIn returns the outermost objects that stand outside thinking, as strict JSON.
func objectsIn(text string, actions []gym.Action) (objects []string, err error) {
	if strings.Contains(text, "[ARGS]") { // a server may drop the token before Mistral's calls
		text = mistralCall.ReplaceAllString(text, "[TOOL_CALLS]$1")
	}
	for text = withChannels(text); text != ""; {
		object, length := callAt(text, actions)
		switch t := tagAt(text); {
		case t.opens:
			_, rest, closed := cutThinking(text)
			if !closed {
				return nil, errors.New("the reply ended while still thinking")
			}
			text = rest
		case t.length > 0: // a lone closing tag: all before it was thinking
			objects, text = nil, text[t.length:]
		case (text[0] == '<' || text[0] == '[') && usersTurn.MatchString(text[:min(len(text), 40)]):
			if _, _, afterLone := splitThinking(text); afterLone > 0 {
				objects, text = nil, text[afterLone:]
			} else {
				return objects, nil
			}
		case text[0] != '{' && length == 0:
			text = text[1:]
		default:
			whole := object != ""
			if length == 0 {
				object, length, whole = repairObject(text)
			}
			switch {
			case whole:
				objects, text = append(objects, object), text[length:]
			case text[0] == '{' && isProse(text, length):
				text = text[length:]
			default: // nothing after a broken object can be trusted, unless a closing tag shows that it was thinking
				_, _, afterLone := splitThinking(text)
				if afterLone == 0 {
					return nil, errors.New("the JSON is broken or cut off")
				}
				objects, text = nil, text[afterLone:]
			}
		}
	}
	return objects, nil
}

// isProse reports whether the first bytes of text, which failed as an object, can safely be skipped.
func isProse(text string, length int) bool {
	return !meantAsJSON.MatchString(text[:min(len(text), 200)]) && !strings.ContainsAny(text[1:length], "{"+tagStarts)
}

func sameJSON(a, b string) bool {
	return a == b || reflect.DeepEqual(gjson.Parse(a).Value(), gjson.Parse(b).Value())
}
