package export

import (
	"slices"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
)

type sequenceRow struct {
	PromptIDs   []int     `json:"prompt_ids"`
	ResponseIDs []int     `json:"response_ids"`
	Mask        []int     `json:"response_mask"`
	LogProbs    []decimal `json:"response_logprobs"`
	Reward      decimal   `json:"reward_score"`
	about
}

func lacksIDs(segment gym.Segment) bool {
	return segment.Role == "assistant" && !llm.HasTokens(segment)
}

// addSequences is the tokens format: a row for each stretch of a conversation that its chat template did not rewrite.
func (x *export) addSequences(s *seat) error {
	if s.Conversation == nil || slices.ContainsFunc(s.Conversation, lacksIDs) {
		x.leaveOut(noTokenIDs)
		return nil
	}
	if ok, err := x.read(s); !ok {
		return err
	}
	trained := func(reply int) bool { return !s.tries[reply].Given && (s.tries[reply].Legal || x.KeepInvalid) }
	all, ok := (&llm.Conversation{Segments: s.Conversation}).Sequences(trained)
	switch {
	case !ok:
		x.leaveOut(noTokenIDs)
		return nil
	case len(all) == 0:
		x.leaveOut(noLegalMove)
		return nil
	}
	for reply, t := range s.tries {
		if !t.Given && !trained(reply) {
			x.InvalidTries++
		}
	}
	x.use(s.origin())
	for _, sequence := range all {
		row := sequenceRow{sequence.PromptIDs, sequence.ResponseIDs, sequence.Mask, nil, decimal(*s.Reward), s.about()}
		for _, logProb := range sequence.LogProbs {
			row.LogProbs = append(row.LogProbs, decimal(logProb))
		}
		x.rows = append(x.rows, row)
	}
	return nil
}
