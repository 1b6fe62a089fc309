package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

var errNotConnected = errors.New("the agent has not been connected: call Roster.Connect before playing")

// A Session is an agent's model writing the replies of one conversation, within the episode's token budget.
// The replies are a seat's moves, or a planner's free text.
type Session struct {
	agent        *Agent
	conversation *Conversation
	tools        json.RawMessage // set if it makes native calls
	usage        gym.Usage
	snapshot     string

	budget      int
	spent       int // of the budget
	provisional int // the part of spent that may have been reasoning
	lastInput   int // the tokens of the last prompt
}

// Session starts one. The conversation's seating chooses the budget and the seeds.
func (a *Agent) Session(c *Conversation) *Session {
	budget := cmp.Or(a.soloBudgets[c.seating.Game], a.episodeTokens)
	return &Session{agent: a, conversation: c, snapshot: a.client.Snapshot, budget: budget}
}

// Join implements [gym.Agent].
func (a *Agent) Join(seating gym.Seating) gym.Player {
	return a.Session(NewConversation(a.brief, seating))
}

// Move implements [gym.Player].
func (s *Session) Move(ctx context.Context, view gym.View, refused string) (gym.Move, error) {
	if s.agent.settings == nil {
		return gym.Move{}, errNotConnected
	}
	if err := s.checkBudget(); err != nil {
		return gym.Move{}, err
	}
	c, actions := s.conversation, view.Actions()
	s.offerTools(actions)
	if _, err := c.Prompt(view, refused); err != nil {
		return gym.Move{}, err
	}
	if refused != "" {
		s.spent += len(c.Refusal(refused, view)) / model.BytesPerToken
	}
	scaffold, request := c.scaffold(view), model.Request{Tools: s.tools}
	request.StrictSchema, request.ExactSchema = reply.SchemasWith(actions, scaffold.before, scaffold.after)
	answer, err := s.complete(ctx, request)
	echoes := func(segment gym.Segment) bool { return segment.Echo != nil }
	failure, failed := errors.AsType[*model.Failure](err)
	if failed && failure.Kind() == model.KindContext && s.agent.client.Context > 0 && slices.ContainsFunc(c.Segments, echoes) {
		// The context was checked to hold all else, so a model could otherwise void an episode by thinking.
		s.usage.CutOff, s.spent = s.usage.CutOff+1, s.budget
		return gym.Move{}, &gym.Invalid{Final: true, Reason: "the reasoning that goes back with its calls has filled the context"}
	}
	if err != nil {
		return gym.Move{}, err
	}
	return moveIn(answer, actions)
}

// offerTools settles before the first prompt whether calls are native. The tools then stay, so that a server can cache it.
func (s *Session) offerTools(actions []gym.Action) {
	if c := s.conversation; c.Segments == nil && s.agent.client.Tools {
		if tools := reply.Tools(actions); tools != nil {
			s.tools, c.nativeTools = model.Functions(tools), true
		}
	}
}

// Remember implements [Rememberer].
func (s *Session) Remember(view gym.View, try PastTry) error {
	s.offerTools(view.Actions())
	err := s.conversation.remember(view, try)
	if err == nil {
		s.spent += len(reply.WithoutThinking(s.conversation.last().Content)) / model.BytesPerToken
	}
	return err
}

func moveIn(answer model.Reply, actions []gym.Action) (gym.Move, error) {
	switch {
	case answer.Unusable != "":
		return gym.Move{}, &gym.Invalid{Reason: answer.Unusable, Reply: answer.Text}
	case answer.ToolCalls != nil:
		return reply.ParseCalls(answer.Text, answer.ToolCalls, actions)
	}
	return reply.Parse(answer.Text, actions)
}

// Leave implements [gym.Leaver].
func (s *Session) Leave(seat *gym.Seat) {
	s.agent.priceIdle(&s.usage)
	seat.Settings, seat.Snapshot, seat.Usage, seat.Conversation = s.agent.settings, s.snapshot, &s.usage, s.conversation.Segments
}

// Ask adds a message and the model's reply in free text. It returns a final [*gym.Invalid] once the budget is used up.
// Any other error is an outage.
func (s *Session) Ask(ctx context.Context, text string) (model.Reply, *gym.Usage, error) {
	if err := s.checkBudget(); err != nil {
		return model.Reply{}, nil, err
	}
	s.conversation.Add("user", text)
	answer, err := s.complete(ctx, model.Request{})
	return answer, usageOf(answer), err
}

func (s *Session) checkBudget() error {
	if s.spent < s.budget {
		return nil
	}
	s.usage.CutOff++
	return &gym.Invalid{Final: true, Reason: fmt.Sprintf("the episode's budget of %d tokens is used up", s.budget)}
}

// complete sends the conversation, with the request's tools and schemas, and adds the reply to it.
func (s *Session) complete(ctx context.Context, request model.Request) (model.Reply, error) {
	c := s.conversation
	request.Messages = c.Segments
	request.Seed = draw.Mix(c.seating.Seed, len(c.Replies())) // not by the calls so far, which probes add to
	answer, err := s.agent.client.Chat(ctx, request)
	if err != nil {
		return answer, err
	}
	c.addReply(answer)
	if strings.TrimSpace(answer.Text) == "" && answer.TokenIDs == nil && answer.ToolCalls == nil {
		c.last().Content = noReply
	}
	s.charge(answer)
	countTry(&s.usage, answer)
	s.snapshot = cmp.Or(answer.Snapshot, s.snapshot)
	return answer, nil
}

// charge takes from the budget what a reply adds to the conversation. Reasoning that the server returns separately
// adds nothing, but some servers do not say how much of the output it was. Then the reply is charged the most
// that it can be, and the excess is refunded once the next prompt's size shows what it was.
func (s *Session) charge(answer model.Reply) {
	if !answer.Metered {
		s.spent += answer.Size() / model.BytesPerToken
		s.provisional = 0
		return
	}
	confirmed := min(s.provisional, max(s.provisional/5, answer.InputTokens-s.lastInput))
	added := min(answer.Size(), max(answer.OutputTokens-answer.ReasoningTokens, answer.Size()/6))
	s.spent += added - (s.provisional - confirmed)
	s.provisional, s.lastInput = 0, answer.InputTokens
	if answer.Thought != "" && answer.ReasoningTokens == 0 {
		s.provisional = added
	}
}

// Consult makes one call on a conversation, with more text at the end of its last message, and leaves it unchanged, so
// that several can run at once. If actions are given, the reply is held to their schema where the model takes one.
func (a *Agent) Consult(
	ctx context.Context, c *Conversation, more string, actions []gym.Action, seed uint64,
) (model.Reply, *gym.Usage, error) {
	request := model.Request{Messages: slices.Clone(c.Segments), Seed: seed}
	request.Messages[len(request.Messages)-1].Content += "\n\n" + more
	if actions != nil {
		request.StrictSchema, request.ExactSchema = reply.Schemas(actions)
	}
	answer, err := a.client.Chat(ctx, request)
	answer.Snapshot = cmp.Or(answer.Snapshot, a.client.Snapshot)
	return answer, usageOf(answer), err
}
