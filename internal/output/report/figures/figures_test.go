package figures

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/socialrl-gym/socialrl/internal/output/report"
)

// roundRobin makes up a report in which every agent has every figure.
func roundRobin(agents ...string) *report.Report {
	r := &report.Report{Agents: agents, Games: []string{"dond", "job"}, Detail: &report.Detail{
		Frontiers: map[string][][][2]float64{"dond": {{{0, 1}, {0.7, 0.7}, {1, 0}}}},
	}}
	for i, agent := range agents {
		u := 0.8 - 0.6*float64(i)/float64(len(agents))
		for _, game := range []string{report.All, "dond", "job"} {
			r.Standings = append(r.Standings, report.Row{Agent: agent, Game: game, Episodes: 1234, Utility: &u, Low: new(u - 0.05), High: new(u + 0.05)})
		}
		for _, game := range r.Games {
			r.Detail.Deals = append(r.Detail.Deals, report.DealCount{Agent: agent, Game: game, Own: u, Other: 1 - u, Count: 10})
			r.Detail.Curves = append(r.Detail.Curves, report.Curve{Agent: agent, Game: game, Utility: []float64{1, u, u / 2}, Episodes: []int{100, 50, 2}})
		}
		for _, opponent := range agents {
			r.HeadToHead = append(r.HeadToHead, report.Matchup{Agent: agent, Opponent: opponent, Episodes: 40, Utility: u, Pairs: 20, WinRate: &u})
		}
	}
	return r
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

// parse requires an SVG to be well formed, and returns its lines of text and the names of its elements.
func parse(t *testing.T, svg string) (texts, elements []string) {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts, elements
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.StartElement:
			elements = append(elements, token.Name.Local)
		case xml.CharData:
			if text := strings.TrimSpace(string(token)); text != "" {
				texts = append(texts, text)
			}
		}
	}
}

// fills lists the shapes that a panel fills in an agent's colour.
func fills(p Panel, l look) (paths []vg.Path) {
	var canvas recorder.Canvas
	p.draw(draw.NewCanvas(&canvas, p.Width, p.Height))
	inColour := false
	for _, action := range canvas.Actions {
		switch action := action.(type) {
		case *recorder.SetColor:
			inColour = action.Color == l.color()
		case *recorder.Fill:
			if inColour {
				paths = append(paths, action.Path)
			}
		}
	}
	return paths
}

func TestWriteSavesEveryFigureInBothFormats(t *testing.T) {
	for _, agents := range []int{1, 12, 100} {
		dir := filepath.Join(t.TempDir(), "new")
		paths, err := Write(dir, Of(roundRobin(numbered("agent-", agents)...)))
		require.NoError(t, err)
		require.Len(t, paths, 8)
		for i, name := range []string{"standings", "head-to-head", "pareto", "concessions"} {
			require.Equal(t, []string{filepath.Join(dir, name+".svg"), filepath.Join(dir, name+".pdf")}, paths[2*i:2*i+2])
			svg, err := os.ReadFile(paths[2*i])
			require.NoError(t, err)
			texts, _ := parse(t, string(svg))
			assert.Contains(t, texts, "agent-0", name)
			assert.NotRegexp(t, "NaN|Inf", string(svg), name)
			pdf, err := os.ReadFile(paths[2*i+1])
			require.NoError(t, err)
			assert.Equal(t, 1, strings.Count(string(pdf), "/Type /Page\n"), "pages of %s", name)
		}
	}
}

func TestWriteReportsADirectoryThatCannotBeMade(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o666))
	_, err := Write(file, Of(roundRobin("a")))
	assert.ErrorContains(t, err, file)
}

func TestAFigureWithoutDataIsLeftOut(t *testing.T) {
	r := &report.Report{
		Agents: []string{"a"}, Games: []string{"dond"}, Standings: []report.Row{{Agent: "a", Game: "dond", Errors: 3}},
		Detail: &report.Detail{Frontiers: roundRobin().Detail.Frontiers, Curves: []report.Curve{{Agent: "a", Game: "dond"}}},
	}
	assert.Empty(t, Of(r))

	r.Standings[0].Utility, r.Detail = new(0.0), nil
	drawn := Of(r)
	require.Len(t, drawn, 1)
	assert.Equal(t, "dond", drawn[0].Lead.Title, "one game stands for the mean")
	assert.Len(t, fills(*drawn[0].Lead, 0), 1, "a measured 0 is drawn")
}

func TestAMissingFigureIsNotDrawn(t *testing.T) {
	r := roundRobin("a", "b")
	r.Standings[4].Utility = nil // b in dond
	dond := standings(r).Panels[0]
	assert.Len(t, fills(dond, 0), 1)
	assert.Empty(t, fills(dond, 1))
	assert.Contains(t, dond.SVG(1), "not measured")

	r.Standings = slices.Delete(r.Standings, 1, 2) // a in dond
	assert.NotContains(t, standings(r).sheet().SVG(1), "dond", "nobody has a figure in it")

	r.HeadToHead = []report.Matchup{{Agent: "a", Opponent: "pool", Episodes: 7, Utility: 0.25}, {Agent: "b", Opponent: "a", Episodes: 9, Utility: 0.5}}
	grids := headToHead(r).Panels
	require.Len(t, grids, 1, "no pairs, so no grid of wins")
	texts, _ := parse(t, grids[0].SVG(1))
	assert.Equal(t, []string{"Utility", "a", "pool", "a", "0.25", "7", "b", "0.50", "9"}, texts)
}

func TestAMeanWithoutAnIntervalIsHollow(t *testing.T) {
	r := roundRobin("a")
	assert.NotContains(t, standings(r).Lead.SVG(1), `fill="#FFFFFF"`)
	r.Standings[0].Low, r.Standings[0].High = nil, nil
	assert.Contains(t, standings(r).Lead.SVG(1), `fill="#FFFFFF"`)
}

func TestAnAgentKeepsItsLookWhereOthersAreMissing(t *testing.T) {
	r := roundRobin("a", "b")
	r.Detail.Deals, r.Detail.Curves = r.Detail.Deals[2:], r.Detail.Curves[2:]
	r.Standings = r.Standings[3:]
	for _, figure := range []Figure{standings(r), pareto(r), concessions(r)} {
		require.Len(t, figure.Panels, 2)
		for _, panel := range append(figure.Panels, figure.Legend...) {
			assert.Empty(t, fills(panel, 0), figure.Name)
			assert.NotEmpty(t, fills(panel, 1), figure.Name)
		}
	}
}

func TestACurveHasNoMarkWhereFewEpisodesRemain(t *testing.T) {
	assert.Len(t, fills(concessions(roundRobin("a")).Panels[0], 0), 2)
}

func TestNamesStayText(t *testing.T) {
	r := roundRobin(`<script>&`, `" style="a:b`, "\x00\x1b\n", "\uffff\xff", "β=0.1 模型", `é)\(`)
	for _, figure := range Of(r) {
		texts, elements := parse(t, figure.sheet().SVG(1))
		assert.Subset(t, texts, []string{`<script>&`, `" style="a:b`, `\u0000\u001b\n`, "β=0.1 模型"}, figure.Name)
		assert.Subset(t, []string{"svg", "g", "path", "text"}, elements, figure.Name)
	}
	_, err := Write(t.TempDir(), Of(r))
	assert.NoError(t, err)
}

func TestAnOutlineFillsTheRoomOfItsText(t *testing.T) {
	face := font.DefaultCache.Lookup(body.Font, body.Font.Size)
	var xs, ys []vg.Length
	for _, part := range outline(face, vg.Point{X: 10, Y: 20}, "ΔΩ") {
		xs, ys = append(xs, part.Pos.X), append(ys, part.Pos.Y)
	}
	assert.InDelta(t, float64(10+face.Width("ΔΩ")), float64(slices.Max(xs)), 1)
	assert.InDelta(t, 20, float64(slices.Min(ys)), 0.2)
	assert.InDelta(t, 25.5, float64(slices.Max(ys)), 0.5)
}

func TestLongNamesFitAndStayApart(t *testing.T) {
	long := strings.Repeat("checkpoint-", 1000)
	fitted := fitAll([]string{"short", long + "100", long + "200", long + "a" + long, long + "b" + long}, 72)
	assert.LessOrEqual(t, widest(body, fitted), vg.Length(72))
	assert.Regexp(t, `^short\|check\S*….*100\|check\S*….*200\|.*\|.*$`, strings.Join(fitted, "|"))
	assert.NotEqual(t, fitted[3], fitted[4])
	assert.Regexp(t, `^openrouter.*\|ollama`, strings.Join(fitAll([]string{"openrouter:" + long, "ollama:" + long}, 72), "|"))
	assert.Equal(t, []string{"…3.1-8B-…", "…3.1-70B-…"},
		fitAll([]string{"openrouter:meta-llama/Llama-3.1-8B-Instruct-Turbo", "openrouter:meta-llama/Llama-3.1-70B-Instruct-Turbo"}, 72))
	assert.Regexp(t, `^x+…x+ #1\|x+…x+ #2$`, strings.Join(fitAll([]string{strings.Repeat("x", 90), strings.Repeat("x", 91)}, 72), "|"))
	assert.Equal(t, []string{"openai:gpt-5", "gpt-4.1-2025-04-14"}, fitAll([]string{"openai:gpt-5", "openai:gpt-4.1-2025-04-14"}, 72))
}

func TestScatteredDealsAreBinnedWithoutLosingAny(t *testing.T) {
	byGame := map[string][]report.DealCount{}
	for _, game := range numbered("game", 6) {
		for i := range 41 * 41 {
			byGame[game] = append(byGame[game], report.DealCount{Own: float64(i/41) / 40, Other: float64(i%41) / 40, Count: 2})
		}
	}
	discs, step := binAll(byGame)
	assert.Equal(t, 0.05, step)
	assert.Len(t, discs["game0"], 21*21)
	total := 0
	for _, d := range discs["game0"] {
		total += d.count
	}
	assert.Equal(t, 2*41*41, total)
}

func TestAMeanDealWeighsItsCounts(t *testing.T) {
	deals := []report.DealCount{{Agent: "b", Own: 1, Count: 3}, {Agent: "b", Other: 1, Count: 1}}
	assert.Equal(t, []disc{{}, {0.75, 0.25, 4}}, meanDeals([]string{"a", "b"}, deals))
}

func TestAnAxisEndsOnRoundTicks(t *testing.T) {
	for limits, want := range map[[2]float64]string{
		{0, 1}:       "0.0 0.2 0.4 0.6 0.8 1.0",
		{0.31, 0.52}: "0.30 0.35 0.40 0.45 0.50 0.55",
		{0.3, 0.7}:   "0.3 0.4 0.5 0.6 0.7",
	} {
		var axis plot.Axis
		span(&axis, limits[0], limits[1], 5)
		var labels []string
		for _, tick := range ticksOf(axis) {
			labels = append(labels, tick.Label)
		}
		assert.Equal(t, want, strings.Join(labels, " "))
	}
}
