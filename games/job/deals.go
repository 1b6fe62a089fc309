package job

import (
	"iter"
	"slices"

	"github.com/socialrl-gym/socialrl/games/bargain"
)

// The game has 9,920 deals, and valuing them one by one would be most of an episode's work.

// everyValue lists a seat's points for every deal. It adds in the order of [Values.utility], so they are the same to the bit.
func (v *Values) everyValue(seat int) []float64 {
	var money []float64
	for holiday := int64(minHoliday); holiday <= maxHoliday; holiday++ {
		for salary := int64(minSalary); salary <= maxSalary; salary++ {
			money = append(money, v.money(seat, salary, holiday))
		}
	}
	points, w := make([]float64, optionCount*optionCount*optionCount*len(money)), &v.Weights
	for n, run := range slices.Collect(slices.Chunk(points, len(money))) {
		workplace, company, position := optionsAt(n)
		a, b, c := float64(w.Workplace*v.Workplace[workplace]), float64(w.Company*v.Company[company]), float64(w.Position*v.Position[company][position])
		for i, m := range money {
			run[i] = 100 * (m + a + b + c)
		}
	}
	return points
}

func optionsAt(n int) (workplace, company, position int64) {
	return int64(n % optionCount), int64(n / optionCount % optionCount), int64(n / optionCount / optionCount)
}

// candidates leaves out the deals whose options are worse for both seats than some others, whatever the money.
func candidates(s Scenario) iter.Seq[bargain.Deal] {
	return func(yield func(bargain.Deal) bool) {
		var deals [optionCount * optionCount * optionCount][5]int64
		var utilities [len(deals)][2]float64
		for n := range deals {
			workplace, company, position := optionsAt(n)
			deals[n] = [5]int64{minSalary, minHoliday, workplace, company, position}
			utilities[n] = [2]float64{s.Secrets[0].utility(0, deals[n][:]), s.Secrets[1].utility(1, deals[n][:])}
		}
		for n, u := range utilities {
			if slices.ContainsFunc(utilities[:], func(other [2]float64) bool { return other[0] >= u[0] && other[1] >= u[1] && other != u }) {
				continue
			}
			deal := deals[n][:]
			for deal[1] = minHoliday; deal[1] <= maxHoliday; deal[1]++ {
				for deal[0] = minSalary; deal[0] <= maxSalary; deal[0]++ {
					if !yield(deal) {
						return
					}
				}
			}
		}
	}
}
