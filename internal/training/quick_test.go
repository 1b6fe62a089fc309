//go:build long

package training

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/curricula"
	"github.com/socialrl-gym/socialrl/internal/runfolder"
)

func TestQuickReallyTrains(t *testing.T) {
	recipe, err := curricula.ReadRecipe("quick")
	require.NoError(t, err)
	out := t.TempDir()
	require.NoError(t, curricula.Train(t.Context(), recipe, curricula.Options{Out: out, Backends: Backends()}))
	summary, err := runfolder.ReadSummary(out)
	require.NoError(t, err)

	utility := map[string]map[string]float64{"default": {}, "heldout": {}}
	for _, row := range summary.Stages[len(summary.Stages)-1].Standings {
		if row.Game == runfolder.All {
			utility[row.Against][row.Agent] = row.Utility.Mean
		}
	}
	for pool, margin := range map[string]float64{"default": 0.04, "heldout": 0.03} {
		against := utility[pool]
		require.Len(t, against, 4+7)
		assert.GreaterOrEqual(t, against["@specialists"]-against["boulware"], margin, pool)
		for agent, scripted := range against {
			if !strings.HasPrefix(agent, "@") {
				assert.Greater(t, against["@specialists"], scripted, "%s against %s", agent, pool)
			}
		}
	}
	assert.Less(t, utility["default"]["@specialists"]-utility["default"]["@distill"], 0.02)
	assert.Greater(t, utility["default"]["@cascade"], utility["default"]["boulware"])
}
