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
	thinks := make([]bool, len(e.Seats))
	drop := func(seat int, text, reasoning *string) {
		said, tagged := reply.Split(*text) // an older record has it only there
		if tagged != "" {
			*text = said
		}
		thinks[seat], *reasoning = thinks[seat] || tagged != "", ""
	}
	for i := range copied.Seats {
		seat := &copied.Seats[i]
		seat.Conversation, seat.Workflows = slices.Clone(seat.Conversation), slices.Clone(seat.Workflows)
		for n := range seat.Conversation {
			if segment := &seat.Conversation[n]; segment.Role == "assistant" {
				drop(i, &segment.Content, &segment.Reasoning)
			}
		}
		for round, w := range seat.Workflows {
			steps := slices.Clone(w.Steps)
			for n := range steps {
				drop(i, &steps[n].Reply, &steps[n].Reasoning)
			}
			seat.Workflows[round].Steps = steps
		}
	}
	for i := range copied.Turns {
		turn := &copied.Turns[i]
		turn.Invalid = slices.Clone(turn.Invalid)
		for n := range turn.Invalid {
			try := &turn.Invalid[n]
			drop(turn.Seat, &try.Reply, new(""))
			if thinks[turn.Seat] && len(e.Turns[i].Invalid[n].Reply) > clippedReply { // the tag that closes it may be lost
				try.Reply = ""
			}
		}
	}
	return &copied
}

// clippedReply is about the length to which [gym.Play] cuts an invalid try.
const clippedReply = 1990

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
