package export

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/conductor"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/agent/model"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// A seat is one that the filter chose, in a scored episode.
type seat struct {
	gym.Seat
	episode *gym.Episode
	index   int

	tries    []try // set, with Conversation, by [export.read]
	rendered bool
	tools    string // those that a model was given as functions
}

// A try is one reply of a conversation.
type try struct {
	At    int // the segment
	Legal bool
	Given bool // by a branch, and so no choice of the seat's
}

// read gives the seat its conversation and tries, or leaves it out and returns false. A model keeps its own
// replies unless the options add or remove traces.
func (x *export) read(s *seat) (ok bool, err error) {
	scaffold := s.Trainee && gjson.GetBytes(s.episode.Run.Settings, "tom").Str == string(gym.Scaffold)
	traces := x.Traces == "on" || x.Traces == "" && scaffold
	legal, given := s.recordedTries()
	if conductor.IsTeam(s.Seat) && s.Conversation != nil { // the rows are its planner's, who has neither traces nor a brief
		return x.matchTries(s, conductor.LegalPlans(s.episode, s.index), 0), nil
	}
	if len(s.episode.Seats) == 1 { // there is no one to predict
		traces, scaffold = false, false
	}
	ownReplies := s.Conversation != nil && traces == scaffold
	if ownReplies && gjson.GetBytes(s.Settings, "tools").Bool() {
		ownReplies = x.brief == nil
		if ownReplies && !s.findTools() {
			x.leaveOut(otherRules)
			return false, nil
		}
	}
	s.rendered = !ownReplies || x.brief != nil
	if s.rendered {
		scenario := games.ScenarioOf(s.episode)
		if scenario == nil {
			x.leaveOut(otherRules)
			return false, nil
		}
		e := s.episode
		if traces && !ownReplies {
			e = llm.Untraced(e)
			llm.AddTraces(e, scenario, s.index, agents.Tracer(s.Seat))
		}
		rendered, err := llm.Transcribe(e, scenario, s.index, x.brief, traces)
		switch {
		case err != nil:
			return false, badinput.Mark(fmt.Errorf("rendering the %s in %s: %w", s.Role, e.Game, err))
		case ownReplies && rendered != nil:
			s.Conversation = append(rendered[:1], s.Conversation[1:]...)
		default:
			s.Conversation = rendered
			legal, given = s.renderedTries(scenario)
		}
	}
	return x.matchTries(s, legal, given), nil
}

func (x *export) matchTries(s *seat, legal []bool, given int) bool {
	for n, at := range (&llm.Conversation{Segments: s.Conversation}).Replies() {
		s.tries = append(s.tries, try{at, n < len(legal) && legal[n], n < given})
	}
	switch {
	case len(s.tries) != len(legal):
		x.leaveOut(mismatched)
	case len(s.tries) == 0:
		x.leaveOut(noLegalMove)
	case len(s.tries) == given:
		x.leaveOut(onlyGiven)
	default:
		return true
	}
	return false
}

// findTools gives the seat the functions that its game had, unless the gym lacks its rules.
func (s *seat) findTools() bool {
	scenario := games.ScenarioOf(s.episode)
	if scenario == nil {
		return false
	}
	state, _ := scenario.Start(s.episode.Opener, s.episode.MaxTurns)
	if tools := reply.Tools(state.View(s.index).Actions()); tools != nil {
		s.tools = string(model.Functions(tools))
	}
	return true
}

// recordedTries says for each reply that a model wrote whether it was legal, and how many of the first were given.
func (s *seat) recordedTries() (legal []bool, given int) {
	for i, turn := range s.episode.Turns {
		if turn.Seat == s.index {
			legal = append(legal, llm.RepliesIn(turn)...)
		}
		if i < s.episode.Branch.Given() {
			given = len(legal)
		}
	}
	return legal, given
}

// renderedTries says for each move that was played whether it is legal. Only an import's can be illegal, since the
// people of a corpus kept to other rules than ours.
func (s *seat) renderedTries(scenario gym.Scenario) (legal []bool, given int) {
	e := s.episode
	var views []gym.View
	if table, ok := bargain.TableOf(scenario); ok && e.Run.Source != "" {
		views = table.RecallViews(s.index, e.Turns, e.MaxTurns)
	}
	for i, turn := range e.Turns {
		switch {
		case !llm.MadeMove(turn, s.index):
		case views == nil:
			legal = append(legal, true)
		default:
			view, _ := bargain.ViewOf(views[i])
			legal = append(legal, view.Check(turn.Move()) == nil)
		}
		if i < e.Branch.Given() {
			given = len(legal)
		}
	}
	return legal, given
}
