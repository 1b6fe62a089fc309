package export

import (
	"slices"

	"github.com/socialrl-gym/socialrl/internal/score"
)

type replyRow struct {
	Prompt     []message `json:"prompt"`
	Completion []message `json:"completion"`
	Label      *bool     `json:"label,omitempty"`
	Reward     decimal   `json:"reward"`
	about
}

func isLegal(t try) bool { return t.Legal && !t.Given }

// addReplies is SFT, a row for each legal move, and KTO, a labelled row for each try.
func (x *export) addReplies(s *seat) error {
	if ok, err := x.read(s); !ok {
		return err
	}
	labelled := x.Format == KTO
	if !labelled && !slices.ContainsFunc(s.tries, isLegal) {
		x.leaveOut(noLegalMove)
		return nil
	}
	messages := messagesOf(s.Conversation, x.Reasoning)
	for i, t := range s.tries {
		reward := score.RoundReward(s.Seat, i)
		row := replyRow{Prompt: messages[:t.At], Completion: messages[t.At : t.At+1], Reward: decimal(reward), about: s.about()}
		switch {
		case t.Given || x.excludes(reward):
			continue
		case labelled && t.Legal && score.Merit(s.Seat, reward) >= x.Threshold:
			row.Label, x.good = new(true), x.good+1
		case labelled:
			row.Label, x.bad = new(false), x.bad+1
		case !t.Legal:
			x.InvalidTries++
			continue
		}
		x.rows = append(x.rows, row)
	}
	x.use(s.origin())
	return nil
}
