package llm

import (
	"context"
	"encoding/json"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// A Guest is a model that someone else samples. It gets the same prompts and rules as an [Agent].
type Guest struct {
	Label, Protocol string
	// TakeTools, if set, is given the game's actions before the first Ask, and the guest then makes native calls.
	TakeTools func([]reply.Tool)
	Brief     *Template // may be nil
	// Ask is given the messages that the model has not seen. An error is an outage.
	Ask func(ctx context.Context, unseen []gym.Segment) (Answer, error)
}

// An Answer is what a guest wrote.
type Answer struct {
	Text   string
	Calls  []gym.ToolCall
	CutOff bool // by the sampler's cap on one reply
	// OutOfTokens stands for no reply, because the conversation is full. It forfeits every turn that is left, so
	// that a model cannot escape a bad score by rambling.
	OutOfTokens bool
}

// Name implements [gym.Agent].
func (g *Guest) Name() string { return g.Label }

// Identity says what the gym knows of how the guest plays.
func (g *Guest) Identity() (configured string, resolved json.RawMessage, snapshot string) {
	resolved, _ = json.Marshal(struct { // strings always marshal
		Provider string `json:"provider"`
		Tools    bool   `json:"tools,omitempty"`
		Brief    string `json:"brief,omitempty"`
	}{g.Protocol, g.TakeTools != nil, g.Brief.Digest()})
	return string(resolved), resolved, ""
}

// Join implements [gym.Agent]. The seating must not ask for a probe, which is a call of its own.
func (g *Guest) Join(seating gym.Seating) gym.Player {
	return &guestPlayer{guest: g, conversation: NewConversation(g.Brief, seating)}
}

type guestPlayer struct {
	guest        *Guest
	conversation *Conversation
	usage        gym.Usage
	seen         int // of its segments
	outOfTokens  bool
}

func (p *guestPlayer) Move(ctx context.Context, view gym.View, refused string) (gym.Move, error) {
	if p.outOfTokens {
		p.usage.CutOff++
		return gym.Move{}, &gym.Invalid{Final: true, Reason: "the trainer's budget of tokens is used up"}
	}
	c := p.conversation
	if c.Segments == nil && p.guest.TakeTools != nil {
		c.nativeTools = true
		p.guest.TakeTools(reply.Tools(view.Actions()))
	}
	if _, err := c.Prompt(view, refused); err != nil {
		return gym.Move{}, err
	}
	written, err := p.guest.Ask(ctx, c.Segments[p.seen:])
	if err != nil {
		return gym.Move{}, err
	}
	if written.OutOfTokens {
		p.outOfTokens = true
		c.Segments = c.Segments[:len(c.Segments)-1] // the prompt that did not fit
		return p.Move(ctx, view, refused)
	}
	answer := model.Reply{Text: written.Text, ToolCalls: written.Calls, CutOff: written.CutOff}
	if answer.CutOff {
		answer.Unusable = model.WasCutOff
	}
	c.addReply(answer)
	p.seen = len(c.Segments)
	countTry(&p.usage, answer)
	return moveIn(answer, view.Actions())
}

// Remember implements [Rememberer]. The guest is sent all of that with its first prompt.
func (p *guestPlayer) Remember(view gym.View, try PastTry) error {
	return p.conversation.remember(view, try)
}

// Predict implements [gym.Predictor], for a scaffold only.
func (p *guestPlayer) Predict(_ context.Context, view gym.View) gym.Prediction {
	v, ok := bargain.ViewOf(view)
	if !ok {
		return gym.Prediction{Missing: notBargaining}
	}
	return readPrediction(p.conversation.last().Content, v)
}

func (p *guestPlayer) Leave(seat *gym.Seat) {
	_, seat.Settings, _ = p.guest.Identity()
	seat.Usage, seat.Conversation = &p.usage, p.conversation.Segments
}
