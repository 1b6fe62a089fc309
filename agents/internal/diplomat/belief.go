package diplomat

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/language/moves"
)

// guesses is enough to span the preferences of a game such as job, whose values have some thirty dimensions.
const guesses = 80

// A belief is a posterior over the other seat's preferences, as an ensemble Kalman filter keeps one.
//
// It is not a choice among the guesses, of which none would be near the truth in a large game, but a weighted sum of
// them with weights of either sign. So what is learnt of one issue and of another add up, as in a factored model.
type belief struct {
	guesses []bargain.Preferences
	// mean has the weights of the posterior mean. Their covariance is I/n less the outer product of each gain.
	mean  []float64
	gains [][]float64
	// even and spread put worths on one scale in all games. It takes the other seat's to be like its own.
	even, spread float64
	slots        []quantity // the worth of each option, in a game of slots
	goods        []good
}

// A good is an issue to divide. People mind how much they get of the one that they need most by more than its points say.
type good struct {
	issue  int
	kept   func(value int64) float64 // the share of it that this seat keeps
	stress quantity                  // what having all of it adds to a deal's worth for the other seat, beyond its points
}

// A quantity has its value under each guess, such as the worth of one deal.
type quantity []float64

func newBelief(side *bargain.Side, seed uint64, stress float64) *belief {
	b, rng := &belief{}, draw.Rand(seed)
	b.even, b.spread = moves.Stakes(side)
	for range guesses {
		b.guesses, b.mean = append(b.guesses, side.GuessOther(rng)), append(b.mean, 1.0/guesses)
	}
	for i, is := range side.Issues {
		if is.Kind == bargain.Share && len(b.guesses[0].Importance) == len(side.Issues) {
			needs := b.quantity(func(guess *bargain.Preferences) float64 { return stress * standing(guess, i) })
			b.goods = append(b.goods, good{i, moves.OwnShare(side, i), needs})
		}
	}
	for option := range side.Issues[0].Options {
		if moves.KindOf(side) == moves.Slots {
			b.slots = append(b.slots, b.worth(bargain.Deal{int64(option)}))
		}
	}
	return b
}

// standing is how many deviations an issue's importance is above the mean of the issues'.
func standing(guess *bargain.Preferences, issue int) float64 {
	mean, deviation := stat.PopMeanStdDev(guess.Importance, nil)
	return (guess.Importance[issue] - mean) / (deviation + 1e-9)
}

func (b *belief) quantity(of func(*bargain.Preferences) float64) quantity {
	q := make(quantity, len(b.guesses))
	for i := range b.guesses {
		q[i] = of(&b.guesses[i])
	}
	return q
}

// worth is 0.5 for a typical deal. It counts one that the other seat cannot make as worth nothing to it.
func (b *belief) worth(deal bargain.Deal) quantity {
	if deal[0] >= 0 && deal[0] < int64(len(b.slots)) {
		return b.slots[deal[0]]
	}
	q := b.quantity(func(guess *bargain.Preferences) float64 {
		if !guess.Allows(deal) {
			return 0
		}
		return 0.5 + (guess.Worth(deal)-b.even)/b.spread
	})
	for _, g := range b.goods {
		floats.AddScaled(q, 0.5-g.kept(deal[g.issue]), g.stress)
	}
	return q
}

func (b *belief) expect(q quantity) float64 { return floats.Dot(b.mean, q) }

// covariance returns that of the weights with a quantity, and the quantity's own variance.
func (b *belief) covariance(q quantity) (withWeights []float64, variance float64) {
	centred := slices.Clone(q)
	floats.AddConst(-stat.Mean(q, nil), centred)
	withWeights = floats.ScaleTo(make([]float64, len(q)), 1.0/guesses, centred)
	for _, gain := range b.gains {
		floats.AddScaled(withWeights, -floats.Dot(gain, centred), gain)
	}
	return withWeights, max(0, floats.Dot(withWeights, centred))
}

// observe is Bayes's rule for a reading of a quantity, with a normal error of the given deviation.
func (b *belief) observe(q quantity, reading, deviation float64) {
	gain, variance := b.covariance(q)
	total := variance + deviation*deviation
	floats.AddScaled(b.mean, (reading-b.expect(q))/total, gain)
	floats.Scale(1/math.Sqrt(total), gain)
	b.gains = append(b.gains, gain)
}

// tilt is Bayes's rule for evidence whose log-likelihood is a quantity.
func (b *belief) tilt(logLikelihood quantity) {
	shift, _ := b.covariance(logLikelihood)
	floats.Add(b.mean, shift)
}

// promising returns, for each level of the seat's own worth, the deal that it expects the other seat to like best. It
// adds up what each issue alone would change from a base deal, which is exact unless issues interact.
func (b *belief) promising(side *bargain.Side, base bargain.Deal) (deals []bargain.Deal) {
	const levels = 25
	theirs := append(make([]float64, 0, len(side.Worths())), 0) // in the order of Worths: the first issue varies fastest
	for i, is := range side.Issues {
		parts, deal, size := make([]float64, is.Max-is.Min+1), slices.Clone(base), len(theirs)
		for n := range parts {
			if deal[i] = is.Min + int64(n); is.Kind == bargain.Choice || n == 0 || n == len(parts)-1 {
				parts[n] = b.expect(b.worth(deal))
			}
		}
		if is.Kind != bargain.Choice && len(parts) > 2 {
			floats.Span(parts, parts[0], parts[len(parts)-1])
		}
		theirs = theirs[:size*len(parts)]
		for n, part := range slices.Backward(parts) {
			block := theirs[n*size : (n+1)*size]
			copy(block, theirs[:size])
			floats.AddConst(part, block)
		}
	}
	var best [levels + 1]int // a position in Worths, plus 1
	for n, worth := range side.Worths() {
		if level := int(min(1, worth) * levels); worth > 0 && (best[level] == 0 || theirs[n] > theirs[best[level]-1]) {
			best[level] = n + 1
		}
	}
	for _, n := range best {
		if n > 0 {
			deals = append(deals, side.Deal(n-1))
		}
	}
	return deals
}
