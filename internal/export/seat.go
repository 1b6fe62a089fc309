package export

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/llm"
	"github.com/socialrl-gym/socialrl/internal/rollout"
)

// A seat is one that the filter chose, in a scored episode.
type seat struct {
	gym.Seat
	episode *gym.Episode
	index   int

	tries    []try // set, with Conversation, by [export.read]
	rendered bool
}

// A try is one reply of a conversation.
type try struct {
	At    int // the segment
	Legal bool
}

// read gives the seat its conversation and tries, or leaves it out and returns false. A model's own conversation
// is used unless the options ask for other prompts than it was sent.
func (x *export) read(s *seat) (ok bool, err error) {
	scaffold := s.Trainee && gjson.GetBytes(s.episode.Run.Settings, "tom").Str == string(gym.Scaffold)
	traces := x.Traces == "on" || x.Traces == "" && scaffold
	legal := s.recordedTries()
	if s.rendered = s.Conversation == nil || x.brief != nil || traces != scaffold; s.rendered {
		scenario := games.ScenarioOf(s.episode)
		if scenario == nil {
			x.leaveOut(otherRules)
			return false, nil
		}
		e := llm.Untraced(s.episode)
		if traces {
			llm.AddTraces(e, scenario, s.index)
		}
		if s.Conversation, err = llm.Transcribe(e, scenario, s.index, x.brief, traces); err != nil {
			return false, rollout.BadInput(fmt.Errorf("rendering the %s in %s: %w", s.Role, e.Game, err))
		}
		legal = s.renderedTries(scenario)
	}
	for at, segment := range s.Conversation {
		if n := len(s.tries); segment.Role == "assistant" {
			s.tries = append(s.tries, try{at, n < len(legal) && legal[n]})
		}
	}
	switch {
	case len(s.tries) != len(legal):
		x.leaveOut(mismatched)
	case len(s.tries) == 0:
		x.leaveOut(noLegalMove)
	default:
		return true, nil
	}
	return false, nil
}

// recordedTries says for each reply that a model wrote whether it was legal.
func (s *seat) recordedTries() (legal []bool) {
	for _, turn := range s.episode.Turns {
		if turn.Seat != s.index || turn.Auto {
			continue
		}
		for _, invalid := range turn.Invalid {
			if !invalid.Final { // which forfeits a turn without asking the model
				legal = append(legal, false)
			}
		}
		if turn.Action != gym.ActionForfeit {
			legal = append(legal, true)
		}
	}
	return legal
}

// renderedTries does so for the moves that were played. The people of a corpus kept to other rules than ours.
func (s *seat) renderedTries(scenario gym.Scenario) (legal []bool) {
	e := s.episode
	table, bargains := scenario.(*bargain.Table)
	for i, turn := range e.Turns {
		if turn.Seat == s.index && !turn.Auto && turn.Action != gym.ActionForfeit {
			move := gym.Move{Action: turn.Action, Terms: turn.Terms, Message: turn.Message}
			legal = append(legal, !bargains || e.Run.Source == "" || table.Recall(s.index, e.Turns[:i], e.MaxTurns).Check(move) == nil)
		}
	}
	return legal
}
