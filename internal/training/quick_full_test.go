//go:build long && full

package training

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/socialrl-gym/socialrl/curricula"
)

func TestQuickReallyTrains(t *testing.T) {
	recipe, err := curricula.ReadRecipe("quick")
	require.NoError(t, err)
	utility := finalUtilities(t, recipe)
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
