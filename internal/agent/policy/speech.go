package policy

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/internal/language/listener"
	"github.com/socialrl-gym/socialrl/internal/language/moves"
	"github.com/socialrl-gym/socialrl/internal/language/voice"
)

// A Speech is the set of speech acts that go with a move. The empty set is no message at all.
type Speech uint8

// The speech acts.
const (
	Ask     Speech = 1 << iota // what the other wants
	Share                      // the seat's true priorities
	Promise                    // what answers the other's concern

	speechActs = iota
	// Speeches counts the sets.
	Speeches = 1 << speechActs
)

const (
	// clearEvidence is the log-odds at which a message counts as naming a priority.
	clearEvidence = 1
)

func (s Speech) has(act int) bool { return s&(1<<act) != 0 }

// sayable has the acts that are true now and not yet made. Rules 1 count priorities as secrets, and allow no promise.
func (c *conversation) sayable() Speech {
	if c == nil {
		return 0
	}
	acts := Ask
	if c.side.Rules() > 1 && c.shareable {
		acts |= Share
	}
	if c.side.Rules() > 1 && c.concern != listener.NoTopic {
		acts |= Promise
	}
	return acts &^ c.said
}

func hasPrioritiesToShare(side *bargain.Side) bool {
	if moves.KindOf(side) == moves.Slots {
		return floats.Max(side.Worths()) >= moves.GoodSlot
	}
	most, _ := moves.Priorities(side)
	return most != nil
}

// message words a speech that is sayable.
func (c *conversation) message(rng *rand.Rand, speech Speech) string {
	var lines []voice.Line
	if speech&Promise != 0 {
		lines = append(lines, voice.Line{Act: voice.Promise(c.concern.String(), moves.Sells(c.side))})
	}
	if speech&Share != 0 {
		lines = append(lines, moves.PriorityLines(c.side)...)
	}
	if speech&Ask != 0 {
		lines = append(lines, moves.Questions(moves.KindOf(c.side), c.concern != listener.NoTopic)...)
	}
	return voice.Diplomat().Say(rng, lines...)
}

// speechIn is what the other seat would hear in a message of the seat's own, whoever worded it.
func speechIn(side *bargain.Side, e bargain.Event) (speech Speech) {
	if e.Message == "" {
		return 0
	}
	// Of its hearer, the listener needs only the issues and which way it leans.
	hearer := &bargain.Side{Seat: 1 - side.Seat, Issues: side.Issues}
	hearer.Value, hearer.One = func(deal bargain.Deal) float64 { return -side.Worth(deal) }, 1
	heard := listener.Hear(hearer, e.Message, e.Deal)
	if heard.AsksPriorities || heard.AsksPrice {
		speech |= Ask
	}
	if tellsPriorities(side, heard, e.Deal) {
		speech |= Share
	}
	if heard.Promise != listener.NoTopic {
		speech |= Promise
	}
	return speech
}

// tellsPriorities reports whether a message truly names the issue that matters most, or a good slot besides the one offered.
func tellsPriorities(side *bargain.Side, heard listener.Heard, offered bargain.Deal) bool {
	if moves.KindOf(side) == moves.Slots && heard.Options != nil {
		for n, attitude := range heard.Options[0] {
			if slot := (bargain.Deal{int64(n)}); attitude == listener.Likes && side.Worths()[n] >= moves.GoodSlot && !slices.Equal(slot, offered) {
				return true
			}
		}
	}
	if most, _ := moves.Priorities(side); most == nil || heard.Wants == nil {
		return false
	}
	named := floats.MaxIdx(heard.Wants)
	return heard.Wants[named] > clearEvidence && side.Importance[named] == floats.Max(side.Importance)
}
