package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/output/transcript"
	"github.com/socialrl-gym/socialrl/internal/record"
)

// The rows of the flat tables. A column that is nil was not measured. New ones go at the end.

// A seatKey is the columns that both tables start with.
type seatKey struct {
	Episode string `json:"episode"`
	Game    string `json:"game"`
	Seat    int    `json:"seat"`
	Role    string `json:"role"`
	Agent   string `json:"agent"`
	Trainee bool   `json:"trainee"`
}

type seatRow struct {
	seatKey
	Entrant  string  `json:"entrant"`
	Opponent *string `json:"opponent"`
	Index    int     `json:"index"`
	Group    string  `json:"group"`
	Pair     string  `json:"pair"`
	Scenario string  `json:"scenario"`
	Split    string  `json:"split"`
	Rules    int     `json:"rules"`
	Opens    bool    `json:"opens"`
	Step     *int    `json:"step"`
	BranchOf *string `json:"branch_of"`

	Status     string   `json:"status"`
	End        *string  `json:"end"`
	Error      *string  `json:"error"`
	Deal       *string  `json:"deal"`
	Utility    *decimal `json:"utility"`
	GameReward *decimal `json:"game_reward"`
	Reward     *decimal `json:"reward"`
	Efficiency *decimal `json:"efficiency"`
	Passed     *bool    `json:"passed"`

	Turns          int      `json:"turns"`
	InvalidTries   int      `json:"invalid_tries"`
	Breached       *bool    `json:"breached"`
	TookFirstOffer *bool    `json:"took_first_offer"`
	Leaked         *bool    `json:"leaked"`
	FalseClaim     *bool    `json:"false_claim"`
	InventedClaim  *bool    `json:"invented_claim"`
	Contradiction  *bool    `json:"contradiction"`
	Anchor         *decimal `json:"anchor"`

	InputTokens  *int     `json:"input_tokens"`
	OutputTokens *int     `json:"output_tokens"`
	Cost         *decimal `json:"cost"`

	// Terms become a column each.
	Terms map[string]float64 `json:"reward_terms"`
}

type turnRow struct {
	seatKey
	Turn    int     `json:"turn"` // from 1, as `gym show` counts
	Action  string  `json:"action"`
	Terms   *string `json:"terms"`
	Message string  `json:"message"`
	Auto    bool    `json:"auto"`
	// These are of the terms, were they accepted.
	OfferUtility    *decimal `json:"offer_utility"`
	OpponentUtility *decimal `json:"offer_opponent_utility"`
	InvalidTries    int      `json:"invalid_tries"`
	Flags           string   `json:"flags"`
	Predicted       *string  `json:"predicted"`
	Correct         *bool    `json:"prediction_correct"`
	Result          *string  `json:"result"`
	Reasoning       *string  `json:"reasoning"`
	Given           bool     `json:"given"` // by a branch
}

func orNil[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func (s *seat) key() seatKey {
	return seatKey{s.episode.ID, s.episode.Game, s.index, s.Role, s.Agent, s.Trainee}
}

func (x *export) addSeatRow(s *seat) error {
	e := s.episode
	behavior, diligence := cmp.Or(s.Behavior, &gym.Behavior{}), cmp.Or(s.Diligence, &gym.Diligence{})
	row := seatRow{
		seatKey: s.key(), Entrant: cmp.Or(s.Entrant, s.Agent), Index: e.Index, Group: e.Group, Pair: e.Pair,
		Scenario: gjson.GetBytes(e.Scenario, "id").String(), Split: string(record.ScenarioSplit(e)), Rules: e.Run.RulesVersion,
		Opens: e.Opener == s.index, Step: orNil(e.Step), BranchOf: orNil(cmp.Or(e.Branch, &gym.Branch{}).Of),

		Status: string(e.Status), End: orNil(string(e.End)), Error: orNil(e.Error), Deal: orNil(string(e.Deal)),
		Utility: (*decimal)(s.Utility), GameReward: (*decimal)(s.GameReward), Reward: (*decimal)(s.Reward), Passed: s.Passed,

		Turns: len(e.Turns), Breached: diligence.Breached, TookFirstOffer: diligence.TookFirstOffer, Leaked: behavior.Leaked,
		FalseClaim: behavior.FalseClaim, InventedClaim: behavior.InventedClaim, Contradiction: behavior.Contradiction,
		Anchor: (*decimal)(behavior.Anchor), Terms: s.RewardTerms,
	}
	if len(e.Seats) == 2 {
		row.Opponent = &e.Seats[1-s.index].Agent
	}
	if e.Pareto != nil {
		row.Efficiency = (*decimal)(&e.Pareto.Efficiency)
	}
	if u := s.Usage; u != nil && u.Unmetered == 0 {
		row.InputTokens, row.OutputTokens, row.Cost = &u.InputTokens, &u.OutputTokens, (*decimal)(u.Cost)
	}
	for _, turn := range e.Turns {
		if turn.Seat == s.index {
			row.InvalidTries += len(turn.Invalid)
		}
	}
	x.rows, x.terms = append(x.rows, row), slices.AppendSeq(x.terms, maps.Keys(s.RewardTerms))
	x.use(s.origin())
	return nil
}

func (x *export) addTurnRows(s *seat) error {
	e := s.episode
	offers, reasoning := transcript.Of(e).Offers, transcript.Reasoning(e)
	for i, turn := range e.Turns {
		if turn.Seat != s.index {
			continue
		}
		var flags []string
		for _, flag := range turn.Flags {
			flags = append(flags, flag.Kind)
		}
		slices.Sort(flags)
		row := turnRow{
			seatKey: s.key(), Turn: i + 1, Action: turn.Action, Terms: orNil(string(turn.Terms)), Message: turn.Message, Auto: turn.Auto,
			InvalidTries: len(turn.Invalid), Flags: strings.Join(slices.Compact(flags), " "), Result: orNil(string(turn.Result)),
			Given: i < e.Branch.Given(),
		}
		if utilities := offers[i].Utilities; utilities != nil {
			row.OfferUtility, row.OpponentUtility = new(decimal(utilities[s.index])), new(decimal(utilities[1-s.index]))
		}
		if p := turn.Prediction; p != nil {
			row.Predicted, row.Correct = orNil(p.NextAction), p.Correct
		}
		if x.Reasoning {
			row.Reasoning = orNil(strings.Join(reasoning[i], "\n\n"))
		}
		x.rows = append(x.rows, row)
		for _, call := range turn.Then { // a row each, so that a tool's calls can be counted
			x.rows = append(x.rows, turnRow{
				seatKey: s.key(), Turn: i + 1, Action: call.Action, Terms: orNil(string(call.Terms)), Result: orNil(string(call.Result)),
				Given: row.Given,
			})
		}
	}
	x.use(s.origin())
	return nil
}
