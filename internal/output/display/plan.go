package display

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/record/transfer"
)

// Plan shows an order of games, and why it scores as it does.
func Plan(plan transfer.Plan) string {
	signed := func(x float64) string { return fmt.Sprintf("%+.3f", x) }
	listed := func(byGame map[string]float64) string {
		var list []string
		for _, game := range plan.Order {
			if cell, ok := byGame[game]; ok {
				list = append(list, game+" "+signed(cell))
			}
		}
		return cmp.Or(strings.Join(list, ", "), report.Missing)
	}
	var rows [][]string
	for place, step := range plan.Steps {
		next, spared := report.Formatted("%+.3f", step.OntoNext), 0.0
		for _, game := range plan.Order {
			spared += step.Spared[game]
		}
		rows = append(rows, cells(place+1, step.Game, listed(step.Harms), next, signed(spared), signed(plan.OutTransfer[step.Game])))
	}
	line := func(label string, s transfer.Scored) string {
		text := fmt.Sprintf("%s: %s (score %.3f", label, quote.Terminal(strings.Join(s.Order, ", ")), s.Score)
		switch {
		case s.Ties > 0:
			text += fmt.Sprintf(", tied for ranks %d to %d of %d", s.Rank, s.Rank+s.Ties, plan.Orders)
		case s.Rank > 0:
			text += fmt.Sprintf(", rank %d of %d", s.Rank, plan.Orders)
		}
		return text + ")\n"
	}
	text := line("Order", plan.Scored) + "\n" +
		Table([]string{"", "game", "harm to earlier games", "onto next", "harm spared", "out-transfer"}, rows, 3) + "\n" +
		quote.Paragraphs(" ", "The score is all the harm to earlier games, which is not trained away again, "+
			"plus each game's transfer onto the next. So harmful donors go first, where their harm is spared, "+
			"and helpful pairs go side by side. Out-transfer is the mean effect on the other games.") + "\n"
	if !slices.Equal(plan.Order, plan.Best.Order) {
		text += line("Best", plan.Best)
	}
	return text + line("Worst", plan.Worst)
}
