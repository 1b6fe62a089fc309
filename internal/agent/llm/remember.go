package llm

import (
	"cmp"
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// A Rememberer is a player that must not be asked for a move that has already been made for it, since asking costs
// money or would leave it remembering another. It is told of each try in place of that.
type Rememberer interface {
	Remember(view gym.View, try PastTry) error
}

// A PastTry is one of a seat's tries at a turn that was given.
type PastTry struct {
	Refused string // why the try before it was invalid, if one was
	// Invalid is set if this try was. Otherwise it made Turn.
	Invalid *gym.Invalid
	Turn    gym.Turn
	// Conversation, if the same model played then, is the one that it had, up to its reply.
	Conversation []gym.Segment
}

func (c *Conversation) remember(view gym.View, try PastTry) error {
	if _, err := c.Prompt(view, try.Refused); err != nil {
		return err
	}
	switch {
	case try.Conversation != nil:
		c.Segments = slices.Clone(try.Conversation)
	case try.Invalid != nil:
		c.Add("assistant", cmp.Or(reply.SaidIn(*try.Invalid), noReply))
	default:
		c.addTurn(view, try.Turn)
	}
	return nil
}

// addTurn appends the reply that would have made a turn.
func (c *Conversation) addTurn(view gym.View, turn gym.Turn) {
	switch actions, move := view.Actions(), turn.Move(); {
	case len(actions) == 1 && actions[0].FreeText:
		c.Add("assistant", turn.Message)
	case c.nativeTools:
		var answer model.Reply
		for _, call := range append([]gym.Move{move}, move.Then...) {
			answer.ToolCalls = append(answer.ToolCalls, gym.ToolCall{Name: call.Action, Arguments: cmp.Or(string(call.Terms), "{}")})
		}
		c.addReply(answer)
	case c.seating.Foresight == gym.Scaffold:
		c.AddMove(move, turn.Prediction)
	default:
		c.AddMove(move, nil)
	}
}
