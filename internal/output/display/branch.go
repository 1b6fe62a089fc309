package display

import (
	"fmt"
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/internal/base/names"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/base/stats"
	"github.com/socialrl-gym/socialrl/internal/run"
)

// Branching sets a seat's scores in the branches beside those without the change, and those of the recorded episode.
func Branching(b *run.Branching) string {
	if len(b.WithChange) == 0 {
		return ""
	}
	recorded, wasScored := run.OutcomeOf(b.Episode, b.Seat())
	without, note := b.Without, "The difference is paired by seeds. Its 95% interval is over ways to go on from this one position."
	if b.Control == nil {
		without = map[int]run.Outcome{}
		for i := range b.WithChange {
			if wasScored {
				without[i] = recorded
			}
		}
		note = "The difference is from the recorded episode, whose own luck is not in the 95% interval."
	}
	var rows [][]string
	varies := false
	for _, measure := range branchMeasures {
		row := []string{measure.name, "-", "-", fmt.Sprintf("%.3f", meanOf(b.WithChange, measure.of)), "-"}
		if wasScored {
			row[1] = fmt.Sprintf("%.3f", measure.of(recorded))
		}
		if len(b.Without) > 0 {
			row[2] = fmt.Sprintf("%.3f", meanOf(b.Without, measure.of))
		}
		var differences []stats.Value
		for i, outcome := range b.WithChange {
			if other, paired := without[i]; paired {
				differences = append(differences, stats.Value{Scenario: uint64(i), X: measure.of(outcome) - measure.of(other)})
			}
		}
		if differences != nil {
			estimate := stats.Mean(differences)
			row[4] = fmt.Sprintf("%+.3f", estimate.Mean)
			differs := slices.ContainsFunc(differences, func(v stats.Value) bool { return v.X != differences[0].X })
			if low, high, ok := estimate.Interval(0.05); ok && differs {
				row[4], varies = row[4]+fmt.Sprintf(" [%+.3f, %+.3f]", low, high), true
			}
		}
		rows = append(rows, row)
	}
	switch {
	case varies:
	case len(b.WithChange) > 1:
		note = "Every branch gave the same difference, so there is no interval. Scripts and greedy models play one way from one position."
	default:
		note = "One branch gives no interval: with an agent that samples, raise -n."
	}
	title := fmt.Sprintf("The seat %s, in %s from turn %d", b.Seats[b.Seat()].Role, names.Count(len(b.WithChange), "episode"), b.At+1)
	header := []string{"", "recorded", "control", "branches", "difference"}
	return quote.Terminal(title) + "\n\n" + Table(header, rows, 1) + "\n" + quote.Paragraphs(" ", note)
}

var branchMeasures = []struct {
	name string
	of   func(run.Outcome) float64
}{
	{"utility", func(o run.Outcome) float64 { return o.Utility }},
	{"reward", func(o run.Outcome) float64 { return o.Reward }},
	{"deal rate", func(o run.Outcome) float64 { return map[bool]float64{true: 1}[o.Deal] }},
}

func meanOf(outcomes map[int]run.Outcome, measure func(run.Outcome) float64) (mean float64) {
	for _, i := range slices.Sorted(maps.Keys(outcomes)) {
		mean += measure(outcomes[i]) / float64(len(outcomes))
	}
	return mean
}
