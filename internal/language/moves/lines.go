package moves

import (
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/language/voice"
)

// Of a calendar, a seat shares up to sharedSlots that are worth at least GoodSlot.
const (
	sharedSlots = 3
	GoodSlot    = 0.7
)

// PriorityLines are those in which a seat truly says what it wants.
func PriorityLines(side *bargain.Side) (lines []voice.Line) {
	if KindOf(side) == Slots {
		if slots := FavouriteSlots(side, GoodSlot, sharedSlots); slots != "" {
			lines = append(lines, voice.Line{Act: voice.LikesTime, Fill: slots})
		}
		return lines
	}
	if most, least := Priorities(side); most != nil {
		lines = append(lines, voice.Line{Act: voice.WantsMost, Fill: voice.Name(most)}, voice.Line{Act: voice.WantsLeast, Fill: voice.Name(least)})
	}
	if option := FavouriteOption(side); option != "" {
		lines = append(lines, voice.Line{Act: voice.LikesOption, Fill: option})
	}
	return lines
}

// Questions are the lines in which a seat asks what the other wants.
func Questions(kind Kind, knowsConcern bool) []voice.Line {
	switch {
	case kind == Slots:
		return []voice.Line{{Act: voice.AskTimes}}
	case kind == Issues:
		return []voice.Line{{Act: voice.AskPriorities}}
	case knowsConcern:
		return []voice.Line{{Act: voice.AskPrice}}
	}
	return []voice.Line{{Act: voice.AskPrice}, {Act: voice.AskConcern}}
}

// LastAct is the sentence of a trace that gives the seat's own move. talked is that for a move with no terms.
func LastAct(v *bargain.View, talked string) string {
	for _, e := range slices.Backward(v.Events) {
		switch {
		case e.Seat != v.Seat:
		case e.Action == bargain.Offer:
			return "My offer: " + v.Describe(e.Deal, "I", "they") + "."
		case e.Action == bargain.Reject:
			return "I reject their offer."
		default:
			return talked
		}
	}
	return "I have not moved yet."
}

// Anticipation is the sentence of a trace that says what the other will do.
func Anticipation(v *bargain.View, p gym.Prediction, next bargain.Deal) string {
	text := fmt.Sprintf("I expect them to %s (%.0f%%).", strings.ReplaceAll(p.NextAction, "_", " "), 100*p.Probabilities[p.NextAction])
	if p.NextAction == bargain.Offer && next != nil {
		return text + " Likely terms: " + v.Describe(next, "I", "they") + "."
	}
	return text
}
