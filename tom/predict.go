package tom

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/language/moves"
)

// Predict answers the [Question] for a view taken after the seat's own move, and says why in words: what it
// infers, how it acted, and what it anticipates.
func (o *Observer) Predict(v *bargain.View) gym.Prediction {
	o.update(v)
	q, marginals := Ask(v), o.marginals(v, v.Turn())
	probabilities := o.nextActions(v, q.Actions)
	p := gym.Prediction{NextAction: actions[floats.MaxIdx(probabilities[:])], Probabilities: rounded(probabilities, q.Actions)}
	if q.Rank != nil {
		p.Ranking = ranking(q, marginals)
	}
	if q.Limit {
		p.Limit = new(math.Round(expected(marginals, func(m marginal) float64 { return float64(m.Limit) })) / 100)
	}
	next := o.nextOffer(v, marginals)
	if next != nil {
		p.Terms = v.TheirTerms(next)
	}
	p.Trace = "Infer: " + inference(v, p) + "\nAct: " + moves.LastAct(v, "I make no new offer.") + "\nAnticipate: " + moves.Anticipation(v, p, next)
	return p
}

// rounded keeps four decimals, so that records are short and the same on every processor, and still sums to 1.
func rounded(probabilities [len(actions)]float64, legal []string) map[string]float64 {
	byAction, likeliest, rest := map[string]float64{}, floats.MaxIdx(probabilities[:]), 1e4
	for i, action := range actions {
		if i != likeliest && slices.Contains(legal, action) {
			parts := math.Ceil(probabilities[i] * 1e4)
			byAction[action], rest = parts/1e4, rest-parts
		}
	}
	byAction[actions[likeliest]] = rest / 1e4
	return byAction
}

func expected(marginals []marginal, value func(marginal) float64) float64 {
	sum, total := 0.0, 0.0
	for _, m := range marginals {
		sum, total = sum+m.weight*value(m), total+m.weight
	}
	return sum / total
}

func ranking(q Question, marginals []marginal) []string {
	importance := map[string]float64{}
	for i, name := range q.Rank {
		importance[name] = expected(marginals, func(m marginal) float64 { return m.Importance[i] })
	}
	mostFirst := func(a, b string) int { return cmp.Compare(importance[b], importance[a]) }
	return slices.SortedStableFunc(slices.Values(q.Rank), mostFirst)[:q.Places]
}

// nextOffer is the price at the expected demand, or else the likeliest of the other's last offer and the
// deals one step from it. It is nil before a first offer in a large game.
func (o *Observer) nextOffer(v *bargain.View, marginals []marginal) (likeliest bargain.Deal) {
	if is := v.Issues[0]; is.Kind == bargain.Price {
		price := expected(marginals, func(m marginal) float64 {
			atZero, atHigh := m.Worth(bargain.Deal{0}), m.Worth(bargain.Deal{is.High})
			if atZero == atHigh {
				return float64(is.High)
			}
			return float64(is.High) * (m.demand - atZero) / (atHigh - atZero)
		})
		return bargain.Deal{min(is.Max, max(is.Min, int64(math.Round(price))))}
	}
	var deals []bargain.Deal
	if theirs := v.OffersBy(1 - v.Seat); theirs != nil {
		deals = neighbours(v.Issues, theirs[len(theirs)-1])
	} else if len(v.Worths()) <= manyDeals {
		for n := range v.Worths() {
			deals = append(deals, v.Deal(n))
		}
	}
	highest := 0.0
	for _, deal := range deals {
		chance := expected(marginals, func(m marginal) float64 {
			if !m.Allows(deal) {
				return 0
			}
			return o.density(m.Worth(deal) - m.demand)
		})
		if chance > highest*(1+1e-9) {
			likeliest, highest = deal, chance
		}
	}
	return likeliest
}

func neighbours(issues []bargain.Issue, deal bargain.Deal) []bargain.Deal {
	deals := []bargain.Deal{deal}
	for i, is := range issues {
		for value := is.Min; value <= is.Max; value++ {
			if step := value - deal[i]; step*step == 1 || is.Kind == bargain.Choice && step != 0 {
				deals = append(deals, slices.Replace(slices.Clone(deal), i, i+1, value))
			}
		}
	}
	return deals
}

func inference(v *bargain.View, p gym.Prediction) string {
	theirs := v.OffersBy(1 - v.Seat)
	text := "They have made no offer yet, so I can only guess."
	if theirs != nil {
		text = "Their last offer: " + v.Describe(theirs[len(theirs)-1], "I", "they") + "."
	}
	switch {
	case len(theirs) < 2:
	case v.Worth(theirs[len(theirs)-1]) > v.Worth(theirs[len(theirs)-2]):
		text += " That is better for me than the one before."
	default:
		text += " That is no better for me than the one before."
	}
	switch {
	case p.Ranking != nil:
		text += " I think they want " + p.Ranking[0] + " most, then " + strings.Join(p.Ranking[1:], ", then ") + "."
	case p.Limit != nil:
		text += fmt.Sprintf(" I put their secret price at about %s.", bargain.Cents(math.Round(100**p.Limit)))
	}
	return text
}
