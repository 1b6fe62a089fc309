package llm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
)

// NotRun answers a call whose move was refused.
const NotRun = "Not run."

// noReply stands for an empty message, which some servers refuse. That would make an outage of a lost try.
const noReply = "(no reply)"

// A Conversation is what one seat was told and what it replied, as a model sees it. It only grows at its end.
// To read a stored one, set Segments. To prompt a seat from its views, use [NewConversation].
type Conversation struct {
	Segments []gym.Segment

	brief       *Template
	seating     gym.Seating
	nativeTools bool // the actions are given as functions, and not listed in the brief
	turnsTold   int
}

// NewConversation starts an empty one for a seat. brief may be nil.
func NewConversation(brief *Template, seating gym.Seating) *Conversation {
	return &Conversation{brief: brief, seating: seating}
}

// Add appends a message of plain text.
func (c *Conversation) Add(role, text string) {
	c.Segments = append(c.Segments, gym.Segment{Role: role, Content: text})
}

// Prompt adds what the seat has not been told: the brief at first, and then the news or why its last try was refused.
// It returns the segments that it added.
func (c *Conversation) Prompt(view gym.View, refused string) ([]gym.Segment, error) {
	before := len(c.Segments)
	if before == 0 {
		parts := view.Brief()
		if c.nativeTools {
			parts.Format = "Act only by calling your tools. You may call several at once, but " + ClosingAction(view) +
				" alone. Its message is your reply, and its other arguments are the facts."
		}
		brief, err := c.brief.render(c.seating, view, parts)
		if err != nil {
			return nil, err
		}
		c.Add("system", brief+c.scaffold(view).instructions)
	}
	var text string
	if refused == "" {
		text = view.Update(c.turnsTold)
		c.turnsTold = view.Turn()
	} else {
		text = c.Refusal(refused, view)
	}
	if calls := c.last().ToolCalls; calls != nil {
		c.answerCalls(calls, text, view, refused == "")
	} else {
		c.Add("user", text)
	}
	return c.Segments[before:], nil
}

func (c *Conversation) last() *gym.Segment { return &c.Segments[len(c.Segments)-1] }

// Refusal is what the seat is told after an invalid try.
func (c *Conversation) Refusal(reason string, view gym.View) string {
	text, actions := "That was not a legal move: "+reason+".", view.Actions()
	switch {
	case c.nativeTools:
		return text + " Call a tool; to finish, call " + ClosingAction(view) + "."
	case actions[0].FreeText:
		return text + " Reply again."
	case actions[0].About != "": // the brief lists them, and they are many
		return text + " Reply again, with one JSON object."
	}
	legal := make([]string, len(actions))
	for i, action := range actions {
		legal[i] = action.Name
	}
	return text + " Only you see this. Your actions: " + strings.Join(legal, ", ") + ". Reply again, with one JSON object."
}

// ClosingAction is that with which a seat ends a game that it plays alone.
func ClosingAction(view gym.View) string {
	if concluder, ok := view.(gym.Concluder); ok {
		return concluder.ClosingAction()
	}
	return string(gym.EndAnswer)
}

// withResults is a view that can give the last turn's results one by one, and the rest of its update.
type withResults interface {
	Results() (results []string, then string)
}

// answerCalls adds a tool message for each native call, as servers demand. The last one also carries the prompt's text.
func (c *Conversation) answerCalls(calls []gym.ToolCall, text string, view gym.View, legal bool) {
	results := slices.Repeat([]string{NotRun}, len(calls))
	if v, ok := view.(withResults); ok && legal {
		if actual, then := v.Results(); len(actual) == len(calls) {
			results, text = actual, then
		}
	}
	results[len(calls)-1] = strings.TrimSpace(results[len(calls)-1] + "\n" + text)
	for i, call := range calls {
		c.Segments = append(c.Segments, gym.Segment{Role: "tool", Content: results[i], ToolCallID: call.ID})
	}
}

// addReply appends what a model wrote, and gives the message before it the token ids that the prompt added.
func (c *Conversation) addReply(answer model.Reply) {
	if answer.PromptIDs != nil && answer.TokenIDs != nil {
		known, prompt := tokenIDs(c.Segments), c.last()
		if len(answer.PromptIDs) >= len(known) && slices.Equal(answer.PromptIDs[:len(known)], known) {
			prompt.TokenIDs = slices.Clone(answer.PromptIDs[len(known):])
		} else {
			prompt.TokenIDs, prompt.Restart = answer.PromptIDs, true
		}
	}
	calls := answer.ToolCalls
	for i, call := range calls {
		if call.ID == "" || slices.ContainsFunc(calls[:i], func(earlier gym.ToolCall) bool { return earlier.ID == call.ID }) {
			calls[i].ID = fmt.Sprintf("c%04dn%03d", len(c.Segments), i) // some chat templates want nine letters or digits
		}
	}
	c.Segments = append(c.Segments, gym.Segment{
		Role: "assistant", Content: answer.Text, Reasoning: answer.Reasoning(), ToolCalls: calls, Echo: answer.Echo,
		TokenIDs: answer.TokenIDs, LogProbs: answer.LogProbs, PolicyVersion: answer.PolicyVersion,
	})
}

// Replies returns the position in Segments of each reply.
func (c *Conversation) Replies() (positions []int) {
	for i := range c.Segments {
		if c.Segments[i].Role == "assistant" {
			positions = append(positions, i)
		}
	}
	return positions
}
