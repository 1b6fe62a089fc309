// Package transcript lays an episode out for a reader: each seat's secrets, and what each offer was worth.
package transcript

import (
	"slices"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// A Transcript adds to an episode what takes its game's rules to know. Nothing in it is escaped.
type Transcript struct {
	*gym.Episode
	Situations []string // what each seat was told; nil if this gym cannot load the scenario
	Offers     []Offer  // one for each turn
	Frontier   [][2]float64
}

// An Offer is a turn's terms.
type Offer struct {
	Text      string    // in the mover's words; empty if the turn has no terms
	Utilities []float64 // each seat's, were the offer accepted, before any discount; nil if not known
}

// Calls returns all of a turn's calls of tools.
func Calls(turn gym.Turn) []gym.Call {
	if turn.Result == nil {
		return nil
	}
	return append([]gym.Call{{Action: turn.Action, Terms: turn.Terms, Result: turn.Result}}, turn.Then...)
}

// Workflows returns those behind a turn.
func Workflows(e *gym.Episode, turn int) (behind []gym.Workflow) {
	for _, w := range e.Seats[e.Turns[turn].Seat].Workflows {
		if w.Turn == turn {
			behind = append(behind, w)
		}
	}
	return behind
}

// Reasoning has for each turn the private thinking behind its tries, and for a team its planner's.
func Reasoning(e *gym.Episode) [][]string {
	byTurn := make([][]string, len(e.Turns))
	for i, seat := range e.Seats {
		var turns []int // of each reply
		for _, w := range seat.Workflows {
			turns = append(turns, w.Turn)
		}
		for at, turn := range e.Turns {
			if turn.Seat == i && seat.Workflows == nil {
				turns = append(turns, slices.Repeat([]int{at}, len(llm.RepliesIn(turn)))...)
			}
		}
		for n, at := range (&llm.Conversation{Segments: seat.Conversation}).Replies() {
			if _, thought := reply.Parts(seat.Conversation[at]); thought != "" && n < len(turns) && uint(turns[n]) < uint(len(byTurn)) {
				byTurn[turns[n]] = append(byTurn[turns[n]], thought)
			}
		}
	}
	return byTurn
}

// Of lays out an episode. One of an unknown game or other rules keeps its raw terms.
func Of(e *gym.Episode) Transcript {
	t := Transcript{Episode: e, Offers: make([]Offer, len(e.Turns))}
	for i, turn := range e.Turns {
		if turn.Result == nil { // a call's terms are shown with its result
			t.Offers[i].Text = string(turn.Terms)
		}
	}
	scenario := games.ScenarioOf(e)
	if scenario == nil {
		return t
	}
	state, _ := scenario.Start(e.Opener, e.MaxTurns)
	for seat := range e.Seats {
		t.Situations = append(t.Situations, state.View(seat).Brief().Situation)
	}
	table, ok := bargain.TableOf(scenario)
	if !ok {
		if len(e.Seats) == 1 { // its task is in its first update
			t.Situations[0] += "\n\n" + state.View(0).Update(0)
		}
		return t
	}
	t.Frontier = table.Frontier()
	for i, turn := range e.Turns {
		side := table.Side(turn.Seat)
		if deal, err := side.Parse(turn.Terms); err == nil {
			utilities := table.Utility(deal)
			t.Offers[i] = Offer{side.Describe(deal, "I", "you"), utilities[:]}
		}
	}
	return t
}
