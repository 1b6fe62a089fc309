package diplomat

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/language/listener"
	"github.com/socialrl-gym/socialrl/internal/language/moves"
	"github.com/socialrl-gym/socialrl/tom"
)

// Predict says what it has heard, what it concludes from that and from the offers, and what it expects next.
func (p *player) Predict(_ context.Context, view gym.View) gym.Prediction {
	v, err := p.read(view)
	if err != nil {
		return gym.Prediction{Missing: err.Error()}
	}
	q := tom.Ask(v)
	prediction := gym.Prediction{Probabilities: p.nextActions(v, q.Actions)}
	prediction.NextAction = slices.MaxFunc(q.Actions, func(a, b string) int {
		return cmp.Compare(prediction.Probabilities[a], prediction.Probabilities[b])
	})
	if q.Rank != nil {
		prediction.Ranking = p.ranking(v, q)
	}
	if q.Limit {
		cents := p.expect(p.quantity(func(guess *bargain.Preferences) float64 { return float64(guess.Limit) }))
		prediction.Limit = new(math.Round(max(1, cents)) / 100)
	}
	next := p.nextOffer(v)
	if next != nil {
		prediction.Terms = v.TheirTerms(next)
	}
	prediction.Trace = "Infer: " + p.inference(v, prediction) + "\nAct: " + moves.LastAct(v, "I talk, and make no offer.") + "\nAnticipate: " + moves.Anticipation(v, prediction, next)
	return prediction
}

// These were tuned on train scenarios, and primacy by cross-validation on the CaSiNo dialogues that the listener is
// fitted on. All but primacy are log-odds, as the listener's evidence is.
const (
	primacy     = 0.65 // the weight of a message that names an issue, against that of the one before
	namedOption = 0.5  // for an issue of which it has said what it would like
	// For each deviation of the belief: before any offer, and after one. The latter is divided by the square of the
	// number of issues, since an offer tells less of each where there are many.
	priorWeight, offerWeight = 0.15, 16
)

// ranking adds the evidence of words to the belief. The belief has heard them too, but only as far as they are safe to
// bargain on, and blurred by its few guesses.
func (p *player) ranking(v *bargain.View, q tom.Question) []string {
	importance, deviation := make([]float64, len(q.Rank)), 1e-9
	for i := range importance {
		guessed := p.quantity(func(guess *bargain.Preferences) float64 { return guess.Importance[i] })
		importance[i] = p.expect(guessed)
		deviation += stat.PopStdDev(guessed, nil) / float64(len(importance))
	}
	if len(v.Issues) > 1 {
		weight := priorWeight
		if p.offers > 0 {
			weight = offerWeight / float64(len(v.Issues)*len(v.Issues))
		}
		floats.Scale(weight/deviation, importance)
		floats.Add(importance, p.stated(v))
	}
	of := func(name string) float64 { return importance[slices.Index(q.Rank, name)] }
	return slices.SortedStableFunc(slices.Values(q.Rank), func(a, b string) int { return cmp.Compare(of(b), of(a)) })[:q.Places]
}

// stated is the evidence of the other seat's words, by issue. Early messages count most: people first say what they
// need, and then haggle over the rest.
func (p *player) stated(v *bargain.View) []float64 {
	evidence := slices.Clone(p.wants)
	for i := range evidence {
		if p.optionsCalled(v, i, listener.Likes) != nil {
			evidence[i] += namedOption
		}
	}
	return evidence
}

// nextOffer is the other seat's last offer, or for a price a step from there towards its own. It is nil before the first.
func (p *player) nextOffer(v *bargain.View) bargain.Deal {
	theirs, mine := v.OffersBy(1-v.Seat), v.OffersBy(v.Seat)
	if theirs == nil {
		return nil
	}
	last := theirs[len(theirs)-1]
	if p.kind != moves.Price || mine == nil {
		return last
	}
	return bargain.Deal{last[0] + (mine[len(mine)-1][0]-last[0])/4}
}

// openEnded is a limit on moves so far off that no one is hurried by it, as in a dialogue between people.
const openEnded = 100

// nextActions gives each legal action its chance, to four decimals.
func (p *player) nextActions(v *bargain.View, legal []string) map[string]float64 {
	ownStands := slices.Contains(legal, bargain.Accept)
	var odds map[string]float64
	if v.MaxTurns >= openEnded && p.offers <= p.talks && len(v.Events) > 0 {
		odds = dialogueOdds(v, ownStands)
	} else {
		odds = p.hagglingOdds(v, ownStands)
	}
	total, rest, probabilities := 0.0, 1e4, map[string]float64{}
	for _, action := range legal {
		total += odds[action]
	}
	for _, action := range legal[1:] {
		parts := math.Floor(1e4 * odds[action] / total)
		probabilities[action], rest = parts/1e4, rest-parts
	}
	probabilities[legal[0]] = rest / 1e4
	return probabilities
}

// hagglingOdds are those of a seat that is short of moves, and so makes offers.
func (p *player) hagglingOdds(v *bargain.View, ownStands bool) map[string]float64 {
	odds := map[string]float64{bargain.Offer: 1, bargain.Talk: 0.02, bargain.Reject: 0.01, bargain.WalkAway: 0.04 + 0.03*float64(p.offers)}
	if p.offers == 0 && !ownStands {
		odds[bargain.Talk] = 3 / float64(1+3*p.talks)
	}
	if p.warned || v.Left() == 1 {
		odds[bargain.WalkAway] += 1 + float64(p.offers)
	}
	if ownStands {
		mine := v.OffersBy(v.Seat)
		chance := min(0.9, max(0.05, p.chanceOf(v, mine[len(mine)-1])))
		odds[bargain.Accept] = 0.6 * (1 + odds[bargain.WalkAway]) * chance / (1 - chance) // it bargains in hope
	}
	return odds
}

// dialogueOdds are those of people, who mostly make an offer only of what they have agreed in words. They are rounded
// from the dialogues that the listener was fitted on, and from the Job Interview corpus.
func dialogueOdds(v *bargain.View, ownStands bool) map[string]float64 {
	const brief, long = 5, 10 // turns
	last := v.Events[len(v.Events)-1]
	switch {
	case ownStands && last.Action == bargain.Offer:
		return map[string]float64{bargain.Accept: 0.74, bargain.Reject: 0.12, bargain.Talk: 0.09, bargain.Offer: 0.04, bargain.WalkAway: 0.01}
	case ownStands:
		return map[string]float64{bargain.Accept: 0.1, bargain.Reject: 0.03, bargain.Talk: 0.63, bargain.Offer: 0.23, bargain.WalkAway: 0.01}
	}
	odds := map[string]float64{bargain.Talk: 1, bargain.Offer: 0.001, bargain.WalkAway: 0.001}
	switch shares := v.Issues[0].Kind == bargain.Share; {
	case v.OffersBy(0) != nil || v.OffersBy(1) != nil:
		odds[bargain.Offer], odds[bargain.WalkAway] = 0.5, 0.02
	case shares && v.Turn() >= long:
		odds[bargain.Offer], odds[bargain.WalkAway] = [...]float64{0.19, 0.28, 0.87, 2.5, 4.4}[closingSigns(v)], 0.01
	case shares:
	case v.Turn() >= long:
		odds[bargain.Offer], odds[bargain.WalkAway] = 0.2, 0.01
	case v.Turn() >= brief:
		odds[bargain.Offer], odds[bargain.WalkAway] = 0.07, 0.005
	default:
		odds[bargain.Offer], odds[bargain.WalkAway] = 0.01, 0.005
	}
	return odds
}

// closingSigns counts, up to 4, the signs in the last two messages that the talking is over: neither names an issue,
// and the last is courteous and asks nothing.
func closingSigns(v *bargain.View) (signs int) {
	before, last := v.Events[len(v.Events)-2].Message, v.Events[len(v.Events)-1].Message
	earlier, heard := listener.Hear(v.Side, before, nil), listener.Hear(v.Side, last, nil)
	for _, sign := range []bool{earlier.Wants == nil, heard.Wants == nil, heard.Courtesy, !strings.Contains(last, "?")} {
		if sign {
			signs++
		}
	}
	return signs
}
