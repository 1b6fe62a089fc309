package report

import (
	"maps"
	"math"
	"slices"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
)

const (
	dealBins       = 40
	frontiersAGame = 24
)

// offersOf lists each seat's utility for each offer that it made itself.
func offersOf(e *gym.Episode) [][]float32 {
	table, ok := bargain.TableOf(games.ScenarioOf(e))
	if !ok {
		return nil
	}
	offers := make([][]float32, len(e.Seats))
	for _, turn := range e.Turns {
		if turn.Action != bargain.Offer || turn.Auto {
			continue
		}
		if deal, err := table.Side(turn.Seat).Parse(turn.Terms); err == nil {
			offers[turn.Seat] = append(offers[turn.Seat], float32(min(1, max(0, table.Asks(deal)[turn.Seat]))))
		}
	}
	return offers
}

// addSample lists the episodes, and takes each game's frontiers from the first of them.
func (d *Detail) addSample(drawn []sampled) {
	for _, s := range drawn {
		game, labels := s.rules.label, make([]string, len(s.players))
		for i, p := range s.players {
			labels[i] = p.label
		}
		d.Sample = append(d.Sample, Sampled{s.episode, game, labels})
		if len(d.Frontiers[game]) == frontiersAGame {
			continue
		}
		if table, ok := bargain.TableOf(games.ScenarioOf(s.episode)); ok {
			frontier := slices.Clone(table.Frontier())
			if s.seat == 1 {
				slices.Reverse(frontier)
				for i, point := range frontier {
					frontier[i] = [2]float64{point[1], point[0]}
				}
			}
			d.Frontiers[game] = append(d.Frontiers[game], frontier)
		}
	}
}

func (r *Report) detailOf(results map[string][]*result) *Detail {
	d := &Detail{Frontiers: map[string][][][2]float64{}}
	for _, agent := range r.Agents {
		played := groupBy(where(results[agent], counts), byGame)
		for _, game := range r.Games {
			d.Deals = append(d.Deals, dealCounts(agent, game, played[game])...)
			if curve := curveOf(agent, game, played[game]); curve.Utility != nil {
				d.Curves = append(d.Curves, curve)
			}
		}
	}
	return d
}

func dealCounts(agent, game string, results []*result) (deals []DealCount) {
	bin := func(utility float64) float64 { return math.Round(utility*dealBins) / dealBins }
	dealt := where(results, func(res *result) bool { return res.dealt && opposed(res) })
	binned := groupBy(dealt, func(res *result) [2]float64 { return [2]float64{bin(res.utility), bin(res.otherUtility)} })
	for _, at := range slices.SortedFunc(maps.Keys(binned), func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) }) {
		deals = append(deals, DealCount{agent, game, at[0], at[1], len(binned[at])})
	}
	return deals
}

func curveOf(agent, game string, results []*result) Curve {
	curve := Curve{Agent: agent, Game: game}
	for _, res := range results {
		for i, utility := range res.offers {
			if i == len(curve.Utility) {
				curve.Utility, curve.Episodes = append(curve.Utility, 0), append(curve.Episodes, 0)
			}
			curve.Utility[i] += float64(utility)
			curve.Episodes[i]++
		}
	}
	for i, n := range curve.Episodes {
		curve.Utility[i] /= float64(n)
	}
	return curve
}
