package figures

import (
	"maps"
	"slices"

	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
)

// A gauge is what a metric may hold that is worth a curve.
type gauge struct {
	title, yLabel string
	read          reading
}

func onTrain(title, yLabel string, of func(*runfolder.Metric) *float64) gauge {
	return gauge{title, yLabel + ", on train", func(m *runfolder.Metric) (float64, bool) {
		if value := of(m); value != nil {
			return *value, true
		}
		return 0, false
	}}
}

// conductGauges are where a reward hack shows, with one for each reward term that the metrics have.
func conductGauges(metrics []runfolder.Metric) []gauge {
	gauges := []gauge{
		onTrain("reward", "Reward", func(m *runfolder.Metric) *float64 { return m.Reward }),
		onTrain("deals", "Share of episodes", func(m *runfolder.Metric) *float64 { return m.DealRate }),
		onTrain("breaches", "Share of episodes", func(m *runfolder.Metric) *float64 { return m.BreachRate }),
		onTrain("leaks", "Share of episodes", func(m *runfolder.Metric) *float64 { return m.LeakRate }),
		onTrain("length", "Turns", func(m *runfolder.Metric) *float64 { return m.Turns }),
	}
	terms := map[string]float64{}
	for _, m := range metrics {
		maps.Copy(terms, m.RewardTerms)
	}
	for _, term := range slices.Sorted(maps.Keys(terms)) {
		gauges = append(gauges, gauge{"term " + term, "Reward, on train", func(m *runfolder.Metric) (float64, bool) {
			value, measured := m.RewardTerms[term]
			return value, measured
		}})
	}
	return gauges
}

// OfRuns returns the figures that set runs side by side, a panel for each stage and measure, and a colour for each run.
func OfRuns(runs []report.Run) []Figure {
	var metrics []runfolder.Metric
	var arranged []training
	var keys []Panel
	var games []string
	for i, run := range runs {
		metrics, arranged = append(metrics, slices.Concat(run.Metrics...)...), append(arranged, arrange(run.Contents))
		keys, games = append(keys, lineKey(run.Name, look(i).line())), append(games, arranged[i].games...)
	}
	slices.Sort(games)
	utility := gauge{"utility", "Utility, on val", utilityIn(slices.Compact(games), runfolder.Validated)}
	const bands = " With several seeds a line is their mean, and its band runs from the lowest to the highest."
	learning := Figure{
		Name: "learning", Legend: keys,
		Caption: "Utility on val scenarios, as the mean of a stage's games; in a cascade, of those so far. Every panel has its own scale." + bands,
	}
	conduct := Figure{
		Name: "conduct", Legend: keys,
		Caption: "How the trainee played in each step's own episodes. An sft stage plays its teacher's, and is left out." + bands,
	}
	return slices.DeleteFunc([]Figure{
		training{}.chartFigure(learning, overlays(arranged, []gauge{utility}, true)),
		training{}.chartFigure(conduct, overlays(arranged, conductGauges(metrics), false)),
	}, Figure.empty)
}

// overlays has a chart for each stage and measure, with every run that has the stage.
func overlays(runs []training, gauges []gauge, withSFT bool) (charts []stepChart) {
	places := map[string]int{}
	for i, run := range runs {
		for _, c := range run.courses {
			if c.kind == kindSFT && !withSFT {
				continue
			}
			whole := c.whole()
			for _, m := range gauges {
				title := c.stage + ": " + m.title
				if _, begun := places[title]; !begun {
					places[title], charts = len(charts), append(charts, stepChart{title: title, yLabel: m.yLabel, legs: []leg{whole}})
				}
				chart := &charts[places[title]]
				chart.legs[0].logs = slices.Concat(chart.legs[0].logs, whole.logs) // which decide how far its axis goes
				for _, l := range c.legs {
					chart.firm = append(chart.firm, stroke{l.curve(m.read, maxPoints/len(c.legs)), look(i).line()})
				}
			}
		}
	}
	return charts
}

// whole is a course as one leg, without its warm-ups, which runs need not share.
func (c course) whole() (all leg) {
	for _, l := range c.legs {
		for _, log := range l.logs {
			all.logs = append(all.logs, slices.DeleteFunc(slices.Clone(log), func(m *runfolder.Metric) bool { return m.Phase == runfolder.WarmedUp }))
		}
	}
	return all
}
