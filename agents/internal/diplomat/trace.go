package diplomat

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/language/listener"
	"github.com/socialrl-gym/socialrl/internal/language/moves"
)

// Played reports whether a recorded seat was the diplomat's, in any revision. A model or a program may have been given
// its name, but they have other settings.
func Played(seat gym.Seat) bool {
	var recorded map[string]json.RawMessage
	return seat.Agent == Name && json.Unmarshal(seat.Settings, &recorded) == nil && len(recorded) == 1 && recorded["revision"] != nil
}

// inference says what it heard, what it saw and what it concludes. It uses nothing of the seat's own latest move,
// since a learner writes it first.
func (p *player) inference(v *bargain.View, prediction gym.Prediction) string {
	heard := p.heard(v)
	sentences := []string{"I have heard nothing yet of what they want."}
	if heard != nil {
		sentences[0] = "I heard that they " + listed(heard) + "."
	}
	if p.warned {
		sentences = append(sentences, "They have warned that they may leave.")
	}
	switch {
	case p.last.AsksPrice && p.kind == moves.Price:
		sentences = append(sentences, "They ask how far I can go.")
	case p.last.AsksPriorities:
		sentences = append(sentences, "They ask what suits me.")
	}
	if p.offers > 0 {
		sentences = append(sentences, theirOffer(v))
	}
	informed := p.offers > 0 || p.hint != nil || heard != nil && p.kind != moves.Price // a concern says nothing of a price
	lead := "I can only guess that"
	if informed {
		lead = "I conclude that"
	}
	var conclusions []string
	if ranking := prediction.Ranking; ranking != nil {
		conclusions = append(conclusions, "they want "+strings.Join(append([]string{ranking[0] + " most"}, ranking[1:]...), ", then "))
	}
	if limit := prediction.Limit; limit != nil {
		conclusions = append(conclusions, "their secret price is about "+bargain.Cents(math.Round(100**limit)).String())
	} else if p.kind == moves.Price {
		conclusions = append(conclusions, "they would now agree to about "+p.agreeable(v).String())
	}
	if conclusions != nil {
		sentences = append(sentences, lead+" "+listed(conclusions)+".")
	}
	return strings.Join(sentences, " ")
}

// agreeable is the price that it expected the other seat to take when it chose its move, to a hundredth of the listed one.
func (p *player) agreeable(v *bargain.View) bargain.Cents {
	before := *v
	for len(before.Events) > 0 && before.Events[len(before.Events)-1].Seat == v.Seat {
		before.Events = before.Events[:len(before.Events)-1]
	}
	needed, _ := p.needed(&before)
	is := v.Issues[0]
	step, best, least := max(1, is.High/100), is.High, math.Inf(1)
	for price := step; price <= min(is.Max, 2*is.High); price += step {
		if miss := math.Abs(p.expect(p.worth(bargain.Deal{price})) - needed); miss < least {
			best, least = price, miss
		}
	}
	return bargain.Cents(best)
}

// heard lists what the other seat has said of itself, each to follow "they".
func (p *player) heard(v *bargain.View) (said []string) {
	var more, less, likes, dislikes, cannot []string
	for i, evidence := range p.wants {
		if evidence > clearEvidence {
			more = append(more, v.Issues[i].Name)
		} else if evidence < -clearEvidence {
			less = append(less, v.Issues[i].Name)
		}
		likes = append(likes, p.optionsCalled(v, i, listener.Likes)...)
		dislikes = append(dislikes, p.optionsCalled(v, i, listener.Dislikes)...)
		cannot = append(cannot, p.optionsCalled(v, i, listener.Cannot)...)
	}
	say := func(verb string, names []string) {
		if names != nil {
			said = append(said, verb+" "+listed(names))
		}
	}
	say("care about", more)
	say("care little for", less)
	say("like", likes)
	say("dislike", dislikes)
	say("rule out", cannot)
	if p.concern != listener.NoTopic {
		said = append(said, concerns[p.concern])
	}
	if p.hint != nil {
		said = append(said, "might agree near "+bargain.Cents(p.hint[0]).String())
	}
	return said
}

var concerns = map[listener.Topic]string{
	listener.Timing: "want it done soon", listener.Payment: "mind how it is paid for",
	listener.Transport: "mind who transports it", listener.Assurance: "fear trouble after the sale",
}

// optionsCalled names the options of an issue of which the other seat has spoken with this attitude.
func (p *player) optionsCalled(v *bargain.View, issue int, attitude listener.Attitude) (names []string) {
	for option, name := range v.Issues[issue].Options {
		if p.liked[[2]int{issue, option}] == attitude {
			names = append(names, name)
		}
	}
	return names
}

// listed gives "a, b and c", with a comma before the last as well if the parts are lists themselves.
func listed(parts []string) string {
	last := len(parts) - 1
	if last == 0 {
		return parts[0]
	}
	if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, " and ") }) {
		return strings.Join(parts[:last], ", ") + ", and " + parts[last]
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}

func theirOffer(v *bargain.View) string {
	theirs := v.OffersBy(1 - v.Seat)
	last := theirs[len(theirs)-1]
	text := "Their last offer: " + v.Describe(last, "I", "they") + "."
	switch {
	case !v.Allows(last):
		return text + " I cannot take that."
	case v.Worth(last) <= 0:
		return text + " I would not gain by that."
	case len(theirs) == 1:
		return text
	case v.Worth(last) > v.Worth(theirs[len(theirs)-2]):
		return text + " That is better for me than the one before."
	}
	return text + " That is no better for me than the one before."
}
