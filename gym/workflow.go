package gym

// A Workflow is one round of a seat that several models play: a plan, and what came of it.
type Workflow struct {
	Turn  int `json:"turn"`  // an index into the episode's turns
	Try   int `json:"try"`   // counts all the seat's tries, from 0
	Round int `json:"round"` // within the try; above 0 in recursion
	// Invalid says why the plan could not be run. Without it and without Steps, the planner kept the last round's answer.
	Invalid string `json:"invalid,omitempty"`
	Steps   []Step `json:"steps,omitempty"`
	Planner *Usage `json:"planner,omitempty"` // absent if no model wrote the plan
	// Reward is the round's own, in a game of one move. An earlier round's is 0.75 x its own + 0.25 x the next round's.
	Reward *float64 `json:"reward,omitempty"`
}

// A Step is one call of a worker.
type Step struct {
	Worker  int    `json:"worker"`
	Agent   string `json:"agent"`
	Subtask string `json:"subtask"`
	Access  []int  `json:"access"` // the earlier steps that it saw
	Reply   string `json:"reply"`
	// Reasoning is as in a [Segment].
	Reasoning string `json:"reasoning,omitempty"`
	// Unusable says why the reply could be no move, as when it was cut off.
	Unusable string `json:"unusable,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
	Usage    *Usage `json:"usage,omitempty"` // absent if the call failed, or was never made
}
