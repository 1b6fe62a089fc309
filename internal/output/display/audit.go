package display

import (
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/run/audit"
)

// Audit shows the ladder by game, then its last column with intervals, then a verdict for each game.
func Audit(r *audit.Result) string {
	last := r.Verdicts[len(r.Verdicts)-1].Game
	header, players := []string{"player"}, []string{}
	byPlayer, ladder := map[string][]string{}, [][]string{}
	for _, rung := range r.Ladder {
		if !slices.Contains(header[1:], rung.Game) {
			header = append(header, rung.Game)
		}
		if byPlayer[rung.Player] == nil {
			players, byPlayer[rung.Player] = append(players, rung.Player), []string{rung.Player}
		}
		byPlayer[rung.Player] = append(byPlayer[rung.Player], fmt.Sprintf("%.3f", rung.Utility))
		if rung.Game == last {
			utility := fmt.Sprintf("%.3f%s", rung.Utility, bracket("%.3f", rung.Low, rung.High))
			ladder = append(ladder, []string{rung.Player, utility, lead(rung.Lead), fmt.Sprint(rung.Episodes)})
		}
	}
	var byGame, verdicts [][]string
	for _, player := range players {
		byGame = append(byGame, byPlayer[player])
	}
	ladder[slices.Index(players, audit.Diplomat)][2] = report.Missing
	var text strings.Builder
	for _, v := range r.Verdicts {
		verdicts = append(verdicts, []string{v.Game, v.Rival, lead(v.Lead), lead(v.Words)})
		text.WriteString(quote.Paragraphs(" ", v.Game+": "+v.Text))
	}
	for _, partial := range r.Partial {
		text.WriteString(quote.Paragraphs(" ", "Partial: "+partial+"."))
	}
	return strings.Join([]string{
		quote.Paragraphs("", fmt.Sprintf("Utility on test scenarios under rules %d, against %s", r.Rules, strings.Join(r.Opponents, ", "))),
		Table(header, byGame, 1),
		Table([]string{"player", "utility in " + last, "diplomat's lead", "episodes"}, ladder, 1),
		quote.Paragraphs(" ", "Intervals are 95%, and leads are paired. The ceiling is "+r.Ceiling+"."),
		"Verdicts\n",
		Table([]string{"game", "best without negotiating", "diplomat's lead", "what its words earn"}, verdicts, 2),
		text.String(),
	}, "\n")
}

func lead(l audit.Lead) string {
	return fmt.Sprintf("%+.3f%s", l.Mean, bracket("%+.3f", l.Low, l.High))
}

func bracket(format string, low, high *float64) string {
	if low == nil {
		return ""
	}
	return fmt.Sprintf(" ["+format+", "+format+"]", *low, *high)
}
