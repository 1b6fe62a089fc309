package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/referee"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// A history is the turns that an episode begins with, in place of its agents' choices.
type history struct {
	gym.Branch
	turns []gym.Turn
	seats []gym.Seat // as they were recorded, if they were
}

// From returns the job on another scenario, unless that is nil, and with some turns already made. Of those it reads only
// the moves. They may leave out any that the game itself opens with.
func (j Job) From(scenario gym.Scenario, turns []gym.Turn) (Job, error) {
	if scenario == nil {
		scenario = j.Scenario()
	}
	j.scenario = func() gym.Scenario { return scenario }
	if len(turns) == 0 {
		return j, nil
	}
	info, moves := j.Game.Info(), []gym.Turn{}
	if slices.Contains(info.Openers, turns[0].Seat) {
		j.Opener = turns[0].Seat
	}
	maxTurns := cmp.Or(j.maxTurns, info.MaxTurns)
	if !turns[0].Auto {
		_, moves = scenario.Start(j.Opener, maxTurns)
	}
	for _, t := range turns {
		moves = append(moves, gym.Turn{Seat: t.Seat, Action: t.Action, Terms: t.Terms, Message: t.Message, Auto: t.Auto, Then: t.Then})
	}
	j.history = &history{Branch: gym.Branch{Index: j.index, At: len(moves)}, turns: moves}
	_, err := record.Replay(scenario, j.Opener, maxTurns, moves)
	return j, err
}

// seat returns agents that make the history's moves, and then play as these do.
func (h *history) seat(agents []gym.Agent) []gym.Agent {
	if h == nil {
		return agents
	}
	seated := make([]gym.Agent, len(agents))
	for i, agent := range agents {
		following := follower{Agent: agent, history: h}
		if h.seats != nil && promptedAlike(agent, h.seats[i]) {
			following.conversation.Segments = h.seats[i].Conversation
		}
		seated[i] = following
	}
	return seated
}

// promptedAlike reports whether a recorded conversation is one that an agent could have had.
func promptedAlike(agent gym.Agent, was gym.Seat) bool {
	known, ok := agent.(gym.Identifier)
	if !ok || agent.Name() != was.Agent {
		return false
	}
	const prompting = "[brief,persona,tools]"
	_, settings, _ := known.Identity()
	return gjson.GetBytes(settings, prompting).Raw == gjson.GetBytes(was.Settings, prompting).Raw
}

// A follower is an agent that follows a history, and once it has joined, its player.
type follower struct {
	gym.Agent
	history      *history
	conversation llm.Conversation // its own at the time, if any

	player         gym.Player
	tries, replies int // at this turn, and in all
}

func (f follower) Join(seating gym.Seating) gym.Player {
	f.player = f.Agent.Join(seating)
	return &f
}

// Move goes through a given turn's invalid tries too, so that the record and the conversation stay as they were.
func (f *follower) Move(ctx context.Context, view gym.View, refused string) (gym.Move, error) {
	if view.Turn() >= len(f.history.turns) {
		return f.player.Move(ctx, view, refused)
	}
	if refused == "" {
		f.tries = 0
	}
	try := llm.PastTry{Refused: refused, Turn: f.history.turns[view.Turn()]}
	if f.tries < len(try.Turn.Invalid) {
		try.Invalid = &try.Turn.Invalid[f.tries]
	} else if try.Turn.Action == gym.ActionForfeit {
		try.Invalid = &gym.Invalid{Reason: "the turn was forfeited", Final: true}
	}
	f.tries++
	if err := f.catchUp(ctx, view, try); err != nil {
		return gym.Move{}, err
	}
	if try.Invalid != nil {
		return gym.Move{}, try.Invalid
	}
	return try.Turn.Move(), nil
}

// catchUp has a script choose again, since its later choices depend on what it has drawn and said.
func (f *follower) catchUp(ctx context.Context, view gym.View, try llm.PastTry) error {
	rememberer, ok := f.player.(llm.Rememberer)
	switch {
	case !ok:
		if _, err := f.player.Move(ctx, view, try.Refused); isOutage(err) {
			return err
		}
		return nil
	case try.Invalid != nil && try.Invalid.Final: // for which no model was asked, though a team counts it
		if counter, ok := rememberer.(interface{ SkipTry() }); ok {
			counter.SkipTry()
		}
		return nil
	}
	if replies := f.conversation.Replies(); view.Turn() < f.history.At && f.replies < len(replies) {
		try.Conversation = f.conversation.Segments[:replies[f.replies]+1]
	}
	f.replies++
	return rememberer.Remember(view, try)
}

func isOutage(err error) bool {
	_, invalid := errors.AsType[*gym.Invalid](err)
	return err != nil && !invalid
}

// Predict keeps what was predicted after a given turn, without its scores: the next move may now be another.
func (f *follower) Predict(ctx context.Context, view gym.View) gym.Prediction {
	var was *gym.Prediction
	if last := view.Turn() - 1; last < len(f.history.turns) {
		was = f.history.turns[last].Prediction
	}
	now := gym.Prediction{Missing: referee.NoPredictions}
	_, costs := f.player.(llm.Rememberer)
	if predictor, ok := f.player.(gym.Predictor); ok && (was == nil || !costs) {
		now = predictor.Predict(ctx, view)
	}
	if was == nil {
		return now
	}
	return gym.Prediction{
		Missing: was.Missing, Outage: was.Outage, NextAction: was.NextAction, Probabilities: was.Probabilities, Terms: was.Terms,
		Ranking: was.Ranking, Limit: was.Limit, Trace: was.Trace,
	}
}

func (f *follower) Leave(seat *gym.Seat) {
	if leaver, ok := f.player.(gym.Leaver); ok {
		leaver.Leave(seat)
	}
}
