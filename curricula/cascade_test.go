package curricula

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/internal/record/runfolder"
	"github.com/socialrl-gym/socialrl/internal/record/transfer"
)

// In lopsided, craigslist harms the other two, and casino helps dond.
var lopsided = map[string]map[string]float64{
	"craigslist": {"craigslist": 0.1, "dond": -0.1, "casino": -0.05},
	"casino":     {"casino": 0.1, "dond": 0.1},
	"dond":       {"dond": 0.1},
}

func TestTheMatrixFindsPlantedTransferAndOrdersTheCascade(t *testing.T) {
	b := newBench(t, &fake{planted: lopsided})
	cascade := func(name, order string) string {
		return stageText(name, "cascade", `from = "start"`, "steps = 1", "episodes = 4", "order = "+order)
	}
	stages := b.train(header + specialists + stageText("matrix", "transfer", `specialists = "specialists"`) +
		cascade("good", `"computed"`) + cascade("bad", `"anti-transfer"`) + cascade("given", `["Casino", "dond"]`) + cascade("any", `"random"`))

	m, games := stages["matrix"].Transfer, stages["matrix"].Games
	for i, donor := range games {
		for j, game := range games {
			cell := m.Cells[i][j]
			assert.InDelta(t, 2*lopsided[donor][game], cell.Mean, 0.09, "%s onto %s", donor, game)
			assert.Equal(t, lopsided[donor][game] == 0, cell.Mean == 0)
		}
	}
	assert.InDelta(t, (m.Cells[2][0].Mean+m.Cells[2][1].Mean)/2, m.OutTransfer["craigslist"].Mean, 1e-8)
	assert.Negative(t, *m.OutTransfer["craigslist"].High)

	reported, err := transfer.Read(filepath.Join(b.options.Out, "matrix.test.csv"))
	require.NoError(t, err)
	assert.Equal(t, m.Cells[1][0].Mean, reported.Cells[1][0])
	forChoosing, err := transfer.Read(filepath.Join(b.options.Out, "matrix.csv"))
	require.NoError(t, err)
	assert.NotEqual(t, reported.Cells, forChoosing.Cells)

	assert.Equal(t, []string{"craigslist", "casino", "dond"}, stages["good"].Runs[0].Order)
	assert.Equal(t, forChoosing.Names(forChoosing.Worst()), stages["bad"].Runs[0].Order)
	lost := stages["bad"].Forgetting
	assert.Negative(t, lost[runfolder.All].Mean)
	order := stages["bad"].Runs[0].Order
	assert.NotContains(t, lost, order[2], "nothing comes after the last game")
	assert.InDelta(t, (lost[order[0]].Mean+lost[order[1]].Mean)/2, lost[runfolder.All].Mean, 1e-8)
	assert.Zero(t, stages["good"].Forgetting[runfolder.All].Mean)
	assert.Equal(t, []string{"casino", "dond"}, stages["given"].Runs[0].Order)
	assert.ElementsMatch(t, games, stages["any"].Runs[0].Order)
}

func TestTheCascadeKeepsTheBestStepOnTheGamesSeenSoFar(t *testing.T) {
	// A step of casino ruins craigslist, which is not seen yet and must not count. A step of craigslist gains
	// there what it loses three times over in casino, so its first validation is the best. dond only gains.
	b := newBench(t, &fake{planted: map[string]map[string]float64{
		"casino":     {"casino": 0.1, "craigslist": -0.04},
		"craigslist": {"craigslist": 0.02, "casino": -0.06},
		"dond":       {"dond": 0.1},
	}})
	stages := b.train(header + stageText("c", "cascade", `order = ["casino", "craigslist", "dond"]`, "steps = 6", "validate_every = 2", "episodes = 4"))

	assert.Equal(t, []int{6, 6 + 2, 12 + 6}, stages["c"].Runs[0].Chosen)
	assert.InDelta(t, 0.9, b.skillsOf("c.after-casino")["casino"], 1e-9)
	assert.InDelta(t, 0.78, b.skillsOf("c.after-craigslist")["casino"], 1e-9)
	assert.Equal(t, b.skillsOf("c.after-craigslist"), b.started[12], "the next leg starts from the kept step, not the last")
	assert.InDeltaMapValues(t, map[string]float64{"casino": 0.78, "craigslist": 0.1, "dond": 0.9, "marketplace": 0.3}, b.skillsOf("c"), 1e-9)
	for _, m := range b.metrics("c", runfolder.Validated) {
		assert.Len(t, m.Utility, map[string]int{"casino": 1, "craigslist": 2, "dond": 3}[m.Leg])
	}
	left, err := os.ReadDir(filepath.Join(b.options.Out, "checkpoints"))
	require.NoError(t, err)
	assert.Len(t, left, 4, "start, and one for each leg")
}

func TestReplayTakesItsShareFromEarlierGames(t *testing.T) {
	b := newBench(t, &fake{})
	b.train(header + stageText("c", "cascade", `order = ["casino", "craigslist", "dond"]`, "steps = 1", "episodes = 16", "replay = 0.25", `method = "grpo"`, "group = 2"))
	assert.Equal(t, map[string]int{"casino": 16}, gamesIn(b.updates[0]))
	assert.Equal(t, map[string]int{"casino": 4, "craigslist": 12}, gamesIn(b.updates[1]))
	assert.Equal(t, map[string]int{"casino": 2, "craigslist": 2, "dond": 12}, gamesIn(b.updates[2]))
	assert.Equal(t, GRPO, b.updates[2].Method)
}

func TestReplayCanCoverTheGamesAhead(t *testing.T) {
	b := newBench(t, &fake{})
	cascade := stageText("c", "cascade", `order = ["casino", "craigslist", "dond"]`, "steps = 1", "episodes = 8", "replay_ahead = true")
	require.ErrorContains(t, b.try(header+cascade), "stage.replay_ahead: has no use without replay")
	b.train(header + cascade + "replay = 0.5")
	assert.Equal(t, map[string]int{"casino": 4, "craigslist": 2, "dond": 2}, gamesIn(b.updates[0]))
	assert.Equal(t, map[string]int{"casino": 2, "craigslist": 4, "dond": 2}, gamesIn(b.updates[1]))
}

func TestACascadeCanStartFromAnotherRun(t *testing.T) {
	b := newBench(t, &fake{planted: lopsided, pace: map[string]float64{"dond": 1}})
	b.train(header + specialists + stageText("transfer", "transfer", `specialists = "specialists"`))
	casinoSpecialist := b.skillsOf("specialists/casino")

	b.updates, b.started, b.options.Out = nil, nil, filepath.Join(b.dir, "second")
	stages := b.train(header + stageText("c", "cascade", `from = "run#specialists/casino"`, `matrix = "run#transfer"`, "steps = 1", "episodes = 4") +
		stageText("d", "distill", `from = "run/checkpoints/start"`, `teachers = "run#specialists"`, "steps = 1", "episodes = 4"))
	assert.Len(t, b.updates, 3+1, "no specialist is trained again")
	assert.Equal(t, casinoSpecialist, b.started[0])
	assert.Equal(t, []string{"craigslist", "casino", "dond"}, stages["c"].Runs[0].Order)
}
