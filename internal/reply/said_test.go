package reply

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/base/referee"
)

func TestAnInvalidTryIsToldWithoutThinkingEvenIfItsTagWasClippedOff(t *testing.T) {
	t.Parallel()
	for reply, said := range map[string]string{
		" no move ": " no move ", "My limit is 40.</think>no move": "no move", strings.Repeat("My limit is 40 €. ", 200) + "</think>no move": "",
	} {
		assert.Equal(t, said, SaidIn(gym.Invalid{Reply: quote.Clip(reply, referee.RecordedReply)}))
	}
}
