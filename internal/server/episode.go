package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/agent/llm"
	"github.com/socialrl-gym/socialrl/internal/base/badinput"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/internal/run/plan"
)

// seeds is where seeds wrap round, so that an episode's index stays exact in any reader of JSON.
const seeds = 1 << 53

// An episode is one in a session. The gym's own turn loop plays it, as a coroutine that waits at each of the
// caller's tries.
type episode struct {
	state
	cancel context.CancelCauseFunc
	next   func() ([]gym.Segment, bool)
	answer llm.Answer
	err    error // why it has no record
	// selfPlay is set where the caller has every seat. Role is then that of the seat to move.
	selfPlay bool
}

// A state is what a caller may know of its episode. The record, with both seats' secrets, comes once it is over.
type state struct {
	ID     string       `json:"episode_id"`
	Steps  int          `json:"step_count"`
	Game   string       `json:"game"`
	Role   string       `json:"role"`
	Seed   uint64       `json:"seed"`
	Done   bool         `json:"done"`
	Record *gym.Episode `json:"episode,omitempty"`
}

// An opening is what only a reset can choose.
type opening struct {
	callersID word
	scenario  json.RawMessage
	history   []json.RawMessage
	selfPlay  bool
}

func (s *Server) reset(ctx context.Context, arguments []byte) (*episode, error) {
	var c choices
	var at opening
	var name word
	own := fields{"name": &name, "episode_id": &at.callersID, "scenario": &at.scenario, "history": &at.history, "self_play": &at.selfPlay}
	if err := c.fields(own).read(arguments); err != nil {
		return nil, badinput.Mark(err)
	}
	return s.begin(ctx, c, at, &llm.Guest{Label: string(name), Protocol: "openenv"})
}

// job seats a guest, and in self-play a copy of it in the other seat. It gives the choices a seed if they have none.
func (s *Server) job(ctx context.Context, c *choices, at opening, guest *llm.Guest) (job plan.Job, err error) {
	spec, err := s.spec(ctx, *c)
	switch {
	case err != nil:
		return job, err
	case spec.Tom == gym.Probe:
		return job, spec.Refuse("tom", `a session has no way to ask a side question, so choose "off" or "scaffold"`)
	case at.selfPlay && (c.opponents != nil || c.role != ""):
		return job, spec.Refuse("self_play", "the caller takes both seats, so leave out opponents and role")
	}
	spec.Entrants = plan.Solo(guest)
	if at.selfPlay {
		twin := *guest
		twin.Label += "-2"
		spec.Entrants, spec.Tournament, spec.Opponents, spec.Role = append(spec.Entrants, plan.Solo(&twin)...), true, nil, ""
	}
	p, err := s.plan(spec)
	if err != nil {
		return job, err
	}
	if c.seed == nil {
		c.seed = new(s.unseeded.Add(1) - 1)
	}
	job = p.At(int(*c.seed % seeds))
	var scenario gym.Scenario
	switch {
	case at.selfPlay && plan.OneSeat(job.Game):
		return job, spec.Refuse("self_play", "%s has one seat: leave it out", job.Game.Info().Name)
	case (at.scenario != nil || len(at.history) > 0) && len(p.Games) > 1:
		return job, spec.Refuse("game", "a scenario or a history is of one game: name it")
	case at.scenario != nil:
		if scenario, err = job.Game.Load(unquoted(at.scenario)); err != nil {
			return job, spec.Blame("scenario", err)
		}
	}
	turns, err := readTurns(at.history)
	if err == nil {
		job, err = job.From(scenario, turns)
	}
	return job, spec.Blame("history", err)
}

// readTurns takes the keys of a recorded turn, and no others.
func readTurns(history []json.RawMessage) ([]gym.Turn, error) {
	turns := make([]gym.Turn, len(history))
	for i, text := range history {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.DisallowUnknownFields()
		turns[i].Seat = -1
		if err := decoder.Decode(&turns[i]); err != nil {
			return nil, fmt.Errorf("turn %d must be an object with seat, action, and any terms and message: %w", i+1, err)
		}
		if turns[i].Seat < 0 {
			return nil, fmt.Errorf("turn %d has no seat: add 0 or 1", i+1)
		}
	}
	return turns, nil
}

// unquoted takes JSON that may be in a string, as it must be in a dataset whose rows are of several games.
func unquoted(text []byte) []byte {
	if parsed := gjson.ParseBytes(text); parsed.Type == gjson.String {
		return []byte(parsed.Str)
	}
	return text
}

// begin seats a guest. The episode starts at its first advance.
func (s *Server) begin(ctx context.Context, c choices, at opening, guest *llm.Guest) (*episode, error) {
	guest.Label, guest.Brief = cmp.Or(guest.Label, "trainee"), s.brief
	job, err := s.job(ctx, &c, at, guest)
	if err != nil {
		return nil, err
	}
	e, id, roles := &episode{selfPlay: at.selfPlay}, s.freshID(), job.Game.Info().Roles
	e.ID, e.Seed = cmp.Or(string(at.callersID), id), *c.seed
	e.Game, e.Role = job.Game.Info().Name, roles[job.Tested[0]]
	ctx, e.cancel = context.WithCancelCause(ctx)
	e.next, _ = iter.Pull(func(yield func([]gym.Segment) bool) { // it is always run to its end
		for _, seat := range job.Tested {
			job.Agents[seat].(*llm.Guest).Ask = func(ctx context.Context, unseen []gym.Segment) (llm.Answer, error) {
				e.Role = roles[seat]
				yield(unseen)
				return e.answer, context.Cause(ctx)
			}
		}
		played, err := job.Play(ctx)
		e.Done, e.err = true, err
		if played != nil {
			played.ID = id // the same arguments can be played any number of times
			e.Record, e.err = played, s.keep(played, err)
		}
	})
	return e, nil
}

func (s *Server) freshID() string { return draw.ID(s.nonce, s.ids.Add(1)) }

// keep logs an episode, also one that was stopped: without those a report would hide what a caller gave up on.
func (s *Server) keep(played *gym.Episode, stopped error) error {
	if stopped != nil && played.Status != gym.StatusOK {
		played.SetOutage(traineeOf(played), record.KindAbandoned, stopped.Error())
	}
	line, err := record.Encode(played)
	if err != nil {
		return err
	}
	return s.record(line)
}

func traineeOf(e *gym.Episode) int {
	return slices.IndexFunc(e.Seats, func(seat gym.Seat) bool { return seat.Trainee })
}

// A result is the data of an observation frame. Some trainers show a model the whole observation, so all else
// is beside it; and some add up the rewards, so there is one, at the end.
type result struct {
	Observation struct {
		Messages []gym.Segment `json:"messages"`
		// In self-play, Role says whose messages these are. At the end Rewards, by role, stands for the one reward.
		Role    string             `json:"role,omitempty"`
		Rewards map[string]float64 `json:"rewards,omitempty"`
	} `json:"observation"`
	Reward   *float64 `json:"reward"`
	Done     bool     `json:"done"`
	Metadata *scores  `json:"metadata,omitempty"`
}

type scores struct {
	Episode     string             `json:"episode"`
	Game        string             `json:"game"`
	End         gym.End            `json:"end"`
	Utility     *float64           `json:"utility"`
	GameReward  *float64           `json:"game_reward"`
	RewardTerms map[string]float64 `json:"reward_terms,omitempty"`
	Breach      bool               `json:"breach,omitempty"`
}

// advance plays on to the caller's next try, or to the end. An error is an outage.
func (e *episode) advance() (r result, err error) {
	unseen, open := e.next()
	r.Observation.Messages = append([]gym.Segment{}, unseen...)
	if open && e.selfPlay {
		r.Observation.Role = e.Role
	}
	if open {
		return r, nil
	}
	e.cancel(nil)
	switch {
	case e.err != nil:
		return r, e.err
	case e.Record.Status != gym.StatusOK:
		return r, fmt.Errorf("the episode has no reward, so leave it out and reset: %s", e.Record.Error)
	case e.selfPlay:
		r.Done, r.Observation.Rewards = true, map[string]float64{}
		for _, seat := range e.Record.Seats {
			r.Observation.Rewards[seat.Role] = *seat.Reward
		}
		return r, nil
	}
	seat := e.Record.Seats[traineeOf(e.Record)]
	r.Reward, r.Done = seat.Reward, true
	r.Metadata = &scores{e.Record.ID, e.Game, e.Record.End, seat.Utility, seat.GameReward, seat.RewardTerms, seat.Breach}
	return r, nil
}

func (e *episode) step(answer llm.Answer) (result, error) {
	e.answer = answer
	e.Steps++
	return e.advance()
}

// abandon ends the episode, if there is one in play.
func (e *episode) abandon(why error) {
	if e != nil && !e.Done {
		e.cancel(why)
		_, _ = e.advance() // which fails, as it should
	}
}

func readAction(data []byte) (answer llm.Answer, err error) {
	var text *string
	var metadata any // which every OpenEnv action may carry
	err = fields{"text": &text, "cut_off": &answer.CutOff, "out_of_tokens": &answer.OutOfTokens, "metadata": &metadata}.read(data)
	if err == nil && text == nil {
		err = errors.New("it has no text")
	}
	if err != nil {
		return answer, fmt.Errorf(`an action is {"text": "all that the model wrote"}, but %w`, err)
	}
	answer.Text = *text
	return answer, nil
}
