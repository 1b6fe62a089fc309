package record

import (
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// WithoutReasoning returns a copy of an episode without its models' thinking, but for any token ids that spell it.
func WithoutReasoning(e *gym.Episode) *gym.Episode {
	copied := *e
	copied.Seats, copied.Turns = slices.Clone(e.Seats), slices.Clone(e.Turns)
	for i := range copied.Seats {
		seat := &copied.Seats[i]
		seat.Conversation, seat.Workflows = slices.Clone(seat.Conversation), slices.Clone(seat.Workflows)
		for n := range seat.Conversation {
			segment := &seat.Conversation[n]
			segment.Content, _ = reply.Parts(*segment)
			segment.Reasoning, segment.Echo = "", nil
		}
		for round, w := range seat.Workflows {
			steps := slices.Clone(w.Steps)
			for n := range steps {
				steps[n].Reply, _ = reply.Parts(gym.Segment{Role: "assistant", Content: steps[n].Reply})
				steps[n].Reasoning = ""
			}
			seat.Workflows[round].Steps = steps
		}
	}
	for i := range copied.Turns {
		turn := &copied.Turns[i]
		turn.Invalid = slices.Clone(turn.Invalid)
		for n, try := range turn.Invalid {
			turn.Invalid[n].Reply = reply.SaidIn(try)
		}
	}
	return &copied
}

// DropTokens takes the token ids and log-probs out of an episode. It changes no conversation that another episode shares.
func DropTokens(e *gym.Episode) {
	for i := range e.Seats {
		segments := slices.Clone(e.Seats[i].Conversation)
		for n := range segments {
			segments[n].TokenIDs, segments[n].LogProbs, segments[n].Restart = nil, nil, false
		}
		e.Seats[i].Conversation = segments
	}
}
