package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
	"github.com/socialrl-gym/socialrl/internal/record"
	"github.com/socialrl-gym/socialrl/tom"
)

// Transcribe returns the conversation of a model that had made a seat's legal moves, each at its first try,
// whoever really made them. With scaffold set its replies also hold the turns' predictions. brief may be nil.
func Transcribe(e *gym.Episode, scenario gym.Scenario, seat int, brief *Template, scaffold bool) ([]gym.Segment, error) {
	views, err := gym.Views(e, scenario, seat)
	if err != nil {
		return nil, err
	}
	c := NewConversation(brief, gym.Seating{Game: e.Game, Role: e.Seats[seat].Role})
	if _, bargains := bargain.TableOf(scenario); bargains && scaffold {
		c.seating.Foresight = gym.Scaffold
	}
	for i, turn := range e.Turns {
		if !MadeMove(turn, seat) {
			continue
		}
		if _, err := c.Prompt(views[i], ""); err != nil {
			return nil, err
		}
		c.addTurn(views[i], turn)
	}
	return c.Segments, nil
}

// MadeMove reports whether a turn is a move that the seat itself made: neither the game's, nor a forfeit.
func MadeMove(turn gym.Turn, seat int) bool {
	return turn.Seat == seat && !turn.Auto && turn.Action != gym.ActionForfeit
}

// RepliesIn says for each reply that a model wrote in a turn whether it was legal.
func RepliesIn(turn gym.Turn) (legal []bool) {
	for _, invalid := range turn.Invalid {
		if !invalid.Final { // which forfeits a turn without asking the model
			legal = append(legal, false)
		}
	}
	if MadeMove(turn, turn.Seat) {
		legal = append(legal, true)
	}
	return legal
}

// A writtenMove has its members in the order of the brief's examples.
type writtenMove struct {
	Infer      *inference      `json:"infer,omitzero"`
	Message    string          `json:"message"`
	Action     string          `json:"action"`
	Terms      json.RawMessage `json:"terms"`
	Anticipate any             `json:"anticipate,omitzero"` // an *anticipation, which is nil for a move that ends the episode
}

type inference struct {
	Why     string   `json:"why"`
	Ranking []string `json:"ranking,omitzero"`
	Limit   *float64 `json:"limit,omitzero"`
}

type anticipation struct {
	NextAction    string          `json:"next_action"`
	Probabilities json.RawMessage `json:"probabilities,omitzero"`
	Terms         json.RawMessage `json:"terms"`
}

// AddMove appends a move as a reply in the brief's format, with a line for each action. prediction may be nil.
func (c *Conversation) AddMove(move gym.Move, prediction *gym.Prediction) {
	first := writtenMove{Message: move.Message, Action: move.Action, Terms: move.Terms}
	if prediction != nil {
		// Of the trace only the inference is kept: the move and the anticipation have members of their own.
		why, _, _ := strings.Cut(strings.TrimPrefix(prediction.Trace, "Infer: "), "\nAct: ")
		first.Infer, first.Anticipate = &inference{why, prediction.Ranking, prediction.Limit}, anticipationOf(prediction)
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(first) // its terms were read as JSON
	for _, then := range move.Then {
		_ = encoder.Encode(writtenMove{Action: then.Action, Terms: then.Terms})
	}
	c.Add("assistant", withSpaces(bytes.TrimSpace(lines.Bytes())))
}

func anticipationOf(p *gym.Prediction) *anticipation {
	if p.NextAction == "" {
		return nil
	}
	var members []string
	for _, action := range tom.Actions() { // a map would be written in another order
		if chance, ok := p.Probabilities[action]; ok {
			members = append(members, fmt.Sprintf("%q:%.2f", action, chance))
		}
	}
	written := &anticipation{NextAction: p.NextAction, Terms: p.Terms}
	if members != nil {
		written.Probabilities = json.RawMessage("{" + strings.Join(members, ",") + "}")
	}
	return written
}

// withSpaces puts a space after each colon and comma of compact JSON, outside its strings.
func withSpaces(compact []byte) string {
	text, inString, escaped := make([]byte, 0, 2*len(compact)), false, false
	for _, c := range compact {
		text = append(text, c)
		if c == '"' && !escaped {
			inString = !inString
		} else if !inString && (c == ':' || c == ',') {
			text = append(text, ' ')
		}
		escaped = c == '\\' && !escaped
	}
	return string(text)
}

// Untraced returns a copy of an episode without its predictions.
func Untraced(e *gym.Episode) *gym.Episode {
	copied := *e
	copied.Turns = slices.Clone(e.Turns)
	for i := range copied.Turns {
		copied.Turns[i].Prediction = nil
	}
	return &copied
}

// AddTraces gives each of the seat's moves a trace, from that seat's view alone: the tracer's, whose players must be
// predictors, or the Bayesian observer's if it is nil. A move that ends the episode has an inference too, and in the
// same voice. The predictions made in play never cover that move, so with them a learner would find that whoever
// stops to infer does not accept.
func AddTraces(e *gym.Episode, scenario gym.Scenario, seat int, tracer gym.Agent) {
	table, ok := bargain.TableOf(scenario)
	if !ok {
		return
	}
	seed := draw.Seed(table.ID(), seat) // so that the same view has the same trace in any episode
	predict := observing(seed)
	if tracer != nil {
		predict = replaying(tracer.Join(gym.Seating{Game: e.Game, Role: e.Seats[seat].Role, Seed: seed, GroupSeed: seed, Foresight: gym.Probe}))
	}
	views := table.RecallViews(seat, record.Heard(e, seat), e.MaxTurns)
	for i, turn := range e.Turns {
		if !MadeMove(turn, seat) {
			continue
		}
		last := len(e.Turns) - 1
		p := predict(views[i], views[min(i+1, last)]) // after the move, or before it if it ends the episode
		if i == last {
			inference, _, _ := strings.Cut(p.Trace, "\n")
			p = gym.Prediction{Trace: inference, Ranking: p.Ranking, Limit: p.Limit}
		}
		e.Turns[i].Prediction = &p
	}
}

// A predictor is given a seat's views before and after each of its moves.
type predictor func(before, after gym.View) gym.Prediction

func observing(seed uint64) predictor {
	observer := tom.NewObserver(seed)
	return func(_, after gym.View) gym.Prediction {
		view, _ := bargain.ViewOf(after)
		return observer.Predict(view)
	}
}

// replaying has the player move again, since what it expects depends on what it remembers having said.
func replaying(player gym.Player) predictor {
	ctx := context.Background() // it only computes
	return func(before, after gym.View) gym.Prediction {
		_, _ = player.Move(ctx, before, "")
		return player.(gym.Predictor).Predict(ctx, after)
	}
}
