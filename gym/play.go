package gym

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/base/quote"
	"github.com/socialrl-gym/socialrl/internal/base/referee"
)

// Release is the version of the gym, recorded in every episode.
const Release = "0.1.0"

// A Match is all that decides one episode.
type Match struct {
	Game     Game
	Scenario Scenario
	Agents   []Agent // in seat order
	Opener   int     // ignored where the game fixes who opens
	MaxTurns int     // 0 for the game's default
	Seed     uint64
	// Rollout numbers the episodes of a group: matches that differ only in it share their GroupSeeds.
	Rollout int
	// Foresight, if set, says for each seat whether and how it predicts the other.
	Foresight []Foresight
	// Mute lists the seats whose messages are dropped, and Deaf those that are shown none. A deaf seat's views must be [Muffler]s.
	Mute, Deaf []int
	Split      Split // of the scenario, if known
}

func (m Match) foresight(seat int) Foresight {
	if seat < len(m.Foresight) {
		return m.Foresight[seat]
	}
	return ""
}

// Play runs one episode.
//
// An illegal or unreadable move is refused privately. After three tries the turn is forfeited, and a
// seat's third forfeit ends the episode. An outage gives an episode with [StatusError] and no scores.
// The error is not nil only if the match is malformed, or if ctx ends: then the turns so far come with it, unscored.
//
// The fields that place an episode in a run (Index, Trainee) are left to the caller, and so is scoring
// predictions, which takes a game's own knowledge.
func Play(ctx context.Context, m Match) (*Episode, error) {
	info := m.Game.Info()
	episode, err := m.begin(info)
	if err != nil {
		return nil, err
	}
	players := make([]Player, len(m.Agents))
	for seat, agent := range m.Agents {
		groupSeed := draw.Mix(m.Seed, seat)
		players[seat] = agent.Join(Seating{
			Game: info.Name, Role: info.Roles[seat], GroupSeed: groupSeed, Seed: draw.Mix(groupSeed, m.Rollout),
			Foresight: m.foresight(seat), Split: m.Split,
		})
		if leaver, ok := players[seat].(Leaver); ok {
			defer leaver.Leave(&episode.Seats[seat])
		}
	}

	state, opening := m.Scenario.Start(episode.Opener, episode.MaxTurns)
	episode.Turns = append(episode.Turns, opening...)
	for _, seat := range m.Deaf {
		if _, ok := state.View(seat).(Muffler); !ok {
			return nil, fmt.Errorf("a seat of %s cannot be deaf: its views are no gym.Muffler", info.Name)
		}
	}
	forfeits := make([]int, len(players))
	for seat, ok := state.Next(); ok; seat, ok = state.Next() {
		turn, err := takeTurn(ctx, state, seat, players[seat], &episode.Seats[seat])
		if _, open := state.Next(); err == nil && open && m.foresight(seat) != "" && turn.Action != ActionForfeit {
			turn.Prediction = predict(ctx, players[seat], episode.Seats[seat].shown(state.View(seat)))
			err = ctx.Err()
		}
		if err != nil && ctx.Err() != nil {
			episode.SetOutage(seat, "stopped", context.Cause(ctx).Error())
			return episode, context.Cause(ctx)
		}
		if err != nil {
			episode.SetOutage(seat, referee.KindOf(err, "agent"), err.Error())
			return episode, nil
		}
		episode.Turns = append(episode.Turns, turn)
		if turn.Action == ActionForfeit {
			forfeits[seat]++
			if forfeits[seat] == referee.ForfeitsPerSeat {
				outcome := state.Outcome()
				outcome.End = EndForfeit
				episode.SetOutcome(outcome)
				return episode, nil
			}
		}
	}
	episode.SetOutcome(state.Outcome())
	return episode, nil
}

// begin checks the match and returns its record before the first move.
func (m Match) begin(info Info) (*Episode, error) {
	if len(m.Agents) != len(info.Roles) {
		return nil, fmt.Errorf("%s has %d seats, but the match has %d agents", info.Name, len(info.Roles), len(m.Agents))
	}
	if m.Opener < 0 || m.Opener >= len(info.Roles) || m.MaxTurns < 0 {
		return nil, fmt.Errorf("the opener must be a seat of %s, and MaxTurns must not be negative", info.Name)
	}
	scenario, err := m.Scenario.MarshalJSON()
	if err != nil {
		return nil, fmt.Errorf("recording the scenario: %w", err)
	}
	e := &Episode{
		Version: RecordVersion, Game: info.Name, Scenario: scenario, Split: m.Split,
		Opener: m.Opener, MaxTurns: cmp.Or(m.MaxTurns, info.MaxTurns),
		Run:   Run{Seed: m.Seed, Gym: Release, RulesVersion: info.Version, RulesHash: info.Digest},
		Seats: make([]Seat, len(m.Agents)),
	}
	e.Turns = make([]Turn, 0, min(e.MaxTurns, info.MaxTurns))
	if len(info.Openers) > 0 && !slices.Contains(info.Openers, e.Opener) {
		e.Opener = info.Openers[0]
	}
	e.Pair = draw.ID(m.Scenario.ID(), e.Opener, e.MaxTurns, m.Seed)
	e.Group = e.Pair
	for seat, agent := range m.Agents {
		e.Seats[seat] = Seat{Role: info.Roles[seat], Agent: agent.Name()}
		e.Seats[seat].Mute, e.Seats[seat].Deaf = slices.Contains(m.Mute, seat), slices.Contains(m.Deaf, seat)
		e.Group = draw.ID(e.Group, agent.Name())
	}
	e.ID = draw.ID(e.Group, m.Rollout)
	return e, nil
}

// takeTurn gives the player its tries. An error is an outage.
func takeTurn(ctx context.Context, state State, seat int, player Player, record *Seat) (Turn, error) {
	view := record.shown(state.View(seat))
	var failed []Invalid
	refused := ""
	for range referee.TriesPerTurn {
		if err := ctx.Err(); err != nil {
			return Turn{}, err
		}
		move, err := player.Move(ctx, view, refused)
		if err == nil {
			if record.Mute {
				move.Message = ""
			}
			turn, illegal := state.Apply(move)
			if illegal == nil {
				turn.Invalid = failed
				return turn, nil
			}
			tried := cmp.Or(move.Reply, strings.TrimSpace(move.Action+" "+string(move.Terms)))
			err = &Invalid{Reason: illegal.Error(), Reply: tried}
		}
		invalid, ok := errors.AsType[*Invalid](err)
		if !ok {
			return Turn{}, err
		}
		try := *invalid
		try.Reply = quote.Clip(try.Reply, referee.RecordedReply)
		failed = append(failed, try)
		if try.Final {
			break
		}
		refused = cmp.Or(try.Reason, "the move was invalid")
	}
	if err := ctx.Err(); err != nil { // a try cut short by the end of the run is not the player's doing
		return Turn{}, err
	}
	state.Pass()
	return Turn{Seat: seat, Action: ActionForfeit, Invalid: failed}, nil
}

func predict(ctx context.Context, player Player, view View) *Prediction {
	if predictor, ok := player.(Predictor); ok {
		return new(predictor.Predict(ctx, view))
	}
	return &Prediction{Missing: referee.NoPredictions}
}
