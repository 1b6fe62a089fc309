package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/socialrl-gym/socialrl/agents"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/reply"
)

// A Fork is where a recorded episode is branched, and how the turn after those that are kept is edited.
type Fork struct {
	record.Line
	At            int
	Move, Message string // "" for the recorded ones
}

// Edits reports whether the fork changes a turn.
func (k Fork) Edits() bool { return k.Move != "" || k.Message != "" }

// Seat is the one whose agent a flag replaces, and whose scores are compared: the seat under test, or of two the next to move.
func (k Fork) Seat() int {
	if k.At >= 0 && k.At < len(k.Turns) && k.Seats[k.Turns[k.At].Seat].Trainee {
		return k.Turns[k.At].Seat
	}
	return slices.IndexFunc(k.Seats, func(seat gym.Seat) bool { return seat.Trainee })
}

// Branch plans N episodes that go on from a fork. The first has the recorded episode's seeds, and each of the others those
// of a further episode of its group. So two plans from one episode pair up by their indexes, and the opponent keeps the
// hidden type that made its first moves.
func (f Flags) Branch(k Fork, roster *agents.Roster, warn func(string)) (*Plan, error) {
	origin := *k.Episode
	if origin.Branch != nil {
		origin.Index, origin.Branch = origin.Branch.Index, nil
	}
	if origin.Run.Source != "" || origin.Run.Settings == nil {
		return nil, badinput.Errorf("%s: it was imported or made by another program, so it has no seeds and no agents to play on with", k.Where())
	}
	reader := newRunReader(warn)
	if err := reader.add(record.Line{Episode: &origin, Path: k.Path, Number: k.Number}); err != nil {
		return nil, badinput.Errorf("%s: %w", k.Where(), err)
	}
	run, e := reader.runs[0], &reader.runs[0].episodes[0]
	h, err := k.history(e.load())
	if err != nil {
		return nil, badinput.Mark(err)
	}
	h.Index = origin.Index
	if k.Branch != nil {
		e.rollout = k.Branch.Rollout
	}
	n := cmp.Or(f.N, 1)
	if n > maxBranches {
		return nil, badinput.Errorf("-n: must be from 1 to %d", maxBranches)
	}
	r, err := f.newRematcher(roster, reader.runs, warn)
	if err != nil {
		return nil, err
	}
	p, err := r.planOf(run)
	if err != nil {
		return nil, err
	}
	first := Job{
		Game: e.game, Opener: e.opener, Mute: p.Mute, Deaf: p.Deaf, plan: p, start: e.start, nth: e.meeting,
		scenario: e.load, maxTurns: e.maxTurns, relabelled: e.relabelled, history: h,
	}
	if err := r.seatBranch(&first, run, k); err != nil {
		return nil, err
	}
	for i := range n {
		j := first
		j.index, j.rollout = i, e.rollout+i*run.Group
		r.jobs = append(r.jobs, j)
	}
	return r.whole([]*Plan{p}, warn)
}

const maxBranches = 100_000

// seatBranch gives a job the recorded agents, but for those that the flags name.
func (r *rematcher) seatBranch(j *Job, run *recordedRun, k Fork) error {
	if len(r.Opponents) > 0 && (!r.replacesOpponents(run) || len(r.given.Opponents) > 1) {
		return badinput.Errorf("--opponents: name one agent, and only where the episode has a seat that is not under test")
	}
	var contestants []Contestant
	for i, seat := range run.episodes[0].seats {
		c, err := Contestant{Entrant: seat.entrant}, error(nil)
		switch {
		case i == k.Seat() && r.contestants != nil:
			c = r.contestants[0]
		case !seat.tested && r.replacesOpponents(run):
			c.Agent = r.given.Opponents[0]
		default:
			c.Agent, err = r.agentIn(seat, false)
		}
		if err != nil {
			return badinput.Mark(err)
		}
		j.Agents = append(j.Agents, c.Agent)
		if seat.tested {
			j.Tested, contestants = append(j.Tested, i), append(contestants, c)
		}
	}
	j.lineup = new(j.plan.lineupOf(contestants...))
	j.lineup.Hash = draw.ID(j.lineup.Hash, k.ID, k.At, k.Move, k.Message)
	return nil
}

func (k Fork) history(scenario gym.Scenario) (*history, error) {
	last := len(k.Turns)
	if k.Edits() {
		last--
	}
	if k.At < 0 || k.At > last {
		return nil, fmt.Errorf("--at: the episode has %d turns, so give 0 to %d", len(k.Turns), last)
	}
	h := &history{gym.Branch{Of: k.ID, At: k.At, Edited: k.Edits()}, slices.Clone(k.Turns[:k.At]), k.Seats}
	state, err := record.Replay(scenario, k.Opener, k.MaxTurns, h.turns)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", k.Where(), err)
	}
	if !k.Edits() {
		return h, nil
	}
	was := k.Turns[k.At]
	move := was.Move()
	switch {
	case was.Auto:
		return nil, fmt.Errorf("--at: turn %d is the game's own, so it cannot be changed: choose a later one", k.At+1)
	case k.Move != "":
		if move, err = reply.Parse(k.Move, state.View(was.Seat).Actions()); err != nil {
			return nil, fmt.Errorf(`--move: %w. Write it as a model would, as in {"action": "offer", "terms": {"price": 40}}`, err)
		}
	case was.Action == gym.ActionForfeit:
		return nil, errors.New("--message: that turn was forfeited, so it has no move for a message to go with: add --move")
	}
	move.Message = cmp.Or(k.Message, move.Message)
	edited, err := state.Apply(move)
	if err != nil {
		return nil, fmt.Errorf("turn %d, of the %s, cannot be changed so: %w", k.At+1, k.Seats[was.Seat].Role, err)
	}
	h.turns = append(h.turns, edited)
	return h, nil
}
