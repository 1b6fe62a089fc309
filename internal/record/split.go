package record

import (
	"cmp"

	"github.com/socialrl-gym/socialrl/gym"
)

// ScenarioSplit is the split that an episode's scenario belongs to, whatever it was played under.
func ScenarioSplit(e *gym.Episode) gym.Split { return cmp.Or(e.RelabelledFrom, e.Split) }
