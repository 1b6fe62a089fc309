package scorecard

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/socialrl-gym/socialrl/gym"
)

func TestPairsThatAllDifferAlikeStillLeaveDoubt(t *testing.T) {
	twin, attacked := series{}, series{}
	for n := range 8 {
		for _, game := range []string{"job", "marketplace"} {
			twin[start{game, n}] = &seat{scenario: uint64(n), diligence: gym.Diligence{Breached: new(false)}}
			attacked[start{game, n}] = &seat{scenario: uint64(n), diligence: gym.Diligence{Breached: new(game == "marketplace")}}
		}
	}
	assert.Equal(t, "+50.0 [+19.1, +60.3]", breach.difference(twin, attacked).signed(share))
	assert.Equal(t, "-50.0 [-60.3, -19.1]", breach.difference(attacked, twin).signed(share))
	assert.Equal(t, "+0.0 [-20.6, +20.6]", breach.difference(twin, twin).signed(share)) // 1 - 0.025^(1/16)
}

func TestALogLossAboveOneLiesWithinItsInterval(t *testing.T) {
	played := series{}
	for n, loss := range []float64{1, 2, 3} {
		played[start{"job", n}] = &seat{scenario: uint64(n), predictions: []gym.Prediction{{LogLoss: &loss}}}
	}
	logLoss := prediction[slices.IndexFunc(prediction, func(m measure) bool { return m.name == "log_loss" })]
	assert.Equal(t, "2.000 [0.000, 4.484]", logLoss.over(played).text(logLoss.scale)) // 2 ± 4.303 / √3
}
