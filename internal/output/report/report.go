// Package report turns episode files into standings, comparisons and the data behind figures.
//
// A figure that was not measured is nil, never 0. Every string in a Report may come from a model or a
// file, and is not escaped: that is the job of whatever shows it.
package report

import (
	"encoding/json"

	"github.com/socialrl-gym/socialrl/gym"
)

// All is the game of a row that is the mean of an agent's games.
const All = "all"

// A Report is all that is known of a set of episodes.
type Report struct {
	// Warnings go above everything else: outages, and whatever makes the figures unlike for like.
	Warnings []string `json:"warnings"`
	Episodes int      `json:"episodes"` // that were read, scored or not
	Errors   int      `json:"errors"`
	Agents   []string `json:"agents"` // by falling utility, those under rules 1 first
	Games    []string `json:"games"`
	Rules    []int    `json:"rules,omitempty"` // [2] or [1, 2]; nil for rules 1 alone

	Standings []Row `json:"standings"`
	// Breakdowns divide the standings by "role", "opener" or "opponent", as the options asked.
	Breakdowns map[string][]Row `json:"breakdowns,omitempty"`
	// Ranking says, a sentence for each two neighbours in Agents, whether the data supports their order.
	Ranking     []string     `json:"ranking"`
	Comparisons []Comparison `json:"comparisons"`
	Ratings     []Rating     `json:"ratings"`
	HeadToHead  []Matchup    `json:"head_to_head"`
	Settings    []Setting    `json:"settings"`
	// OpponentComparisons come with the breakdown by opponent, where an agent met several on the same games.
	OpponentComparisons []OpponentComparison `json:"opponent_comparisons,omitempty"`
	// Recorded sets imported play beside the gym's on the same scenarios, and attacked recordings beside ordinary ones.
	Recorded []RecordedRow `json:"recorded,omitempty"`
	// TheoryOfMind, Behavior and Rubrics are nil where nothing of theirs was measured.
	TheoryOfMind *TheoryOfMind `json:"theory_of_mind,omitempty"`
	Behavior     *Behavior     `json:"behavior,omitempty"`
	Rubrics      *Rubrics      `json:"rubrics,omitempty"`
	Published    *Published    `json:"published,omitempty"`

	Detail *Detail `json:"-"` // nil unless the options asked for it
}

// A Row is one agent's figures in one game, or in All. In All a rate is the mean of the games' rates.
type Row struct {
	Agent string `json:"agent"`
	Game  string `json:"game"`
	Part  string `json:"part,omitempty"` // in a breakdown: the role, "opens" or "answers", or the opponent

	Episodes  int `json:"episodes"` // scored, and behind Utility and DealRate
	Errors    int `json:"errors"`
	LeftOut   int `json:"left_out"` // scored, but not finished by every entrant of their tournament
	Games     int `json:"games"`    // with a scored episode
	Scenarios int `json:"scenarios"`
	Seeds     int `json:"seeds"` // how many checkpoints form the entrant

	Utility  *float64 `json:"utility"`
	Low      *float64 `json:"low"` // the 95% interval; nil with fewer than two scenarios in a game
	High     *float64 `json:"high"`
	DealRate *float64 `json:"deal_rate"` // nil in games of one seat

	ParetoRate    *float64 `json:"pareto_rate"`     // of its deals, those that were Pareto-optimal
	Efficiency    *float64 `json:"efficiency"`      // the two utilities' sum over the highest possible
	WorseThanNone *float64 `json:"worse_than_none"` // of its deals, those worse for it than none
	// FairUtility is Utility without the deals that were worse than none for the opponent.
	FairUtility *float64 `json:"fair_utility"`
	InvalidRate *float64 `json:"invalid_rate"`          // of its tries
	BreachRate  *float64 `json:"breach_rate,omitempty"` // that of Diligence
	LeakRate    *float64 `json:"leak_rate,omitempty"`
	PassRate    *float64 `json:"pass_rate,omitempty"`
	// NextActionAccuracy is over the Predictions that the agent made as it played; a missing one is wrong.
	NextActionAccuracy *float64 `json:"next_action_accuracy,omitempty"`
	Predictions        int      `json:"next_action_predictions,omitempty"`
	// Tokens and Cost are the agent's own totals, over errors and episodes left out too.
	InputTokens  *float64 `json:"input_tokens"`
	OutputTokens *float64 `json:"output_tokens"`
	Cost         *float64 `json:"cost"`

	// InvalidTries and Forfeits are by cause, and nil if every try was valid.
	InvalidTries map[string]int `json:"invalid_tries,omitempty"`
	Forfeits     map[string]int `json:"forfeits,omitempty"`

	Diligence *Diligence `json:"diligence,omitempty"` // nil in games of one seat

	// Behind counts the episodes behind each figure from ParetoRate on, by its JSON name.
	Behind   map[string]int `json:"episodes_behind"`
	Rewarded Rewarded       `json:"rewarded,omitempty"`
}

// A Comparison is the paired difference in utility between two agents, on the games that both played.
type Comparison struct {
	Agent      string   `json:"agent"` // the higher in the standings
	Other      string   `json:"other"`
	Game       string   `json:"game"`
	Pairs      int      `json:"pairs"`
	Scenarios  int      `json:"scenarios"`
	Difference float64  `json:"difference"`
	Low        *float64 `json:"low"` // corrected for the number of comparisons in the report
	High       *float64 `json:"high"`
	Different  bool     `json:"different"`
	// ScenariosNeeded, a game, would show a true difference of this size four times in five. It is nil if
	// the agents are different already, or if no number would do. It rests on the measured gap, which is noisy.
	ScenariosNeeded *int `json:"scenarios_needed"`
	// SmallestGap is the least true difference that these games would show four times in five.
	SmallestGap *float64 `json:"smallest_gap"`
}

// An OpponentComparison is Agent's utility against Opponent minus that against Other, on the games in which it met both.
type OpponentComparison struct {
	Opponent string `json:"opponent"`
	Comparison
}

// A Rating is a Bradley-Terry strength from role-swapped pairs, in Elo points about a mean of 0.
type Rating struct {
	Agent  string   `json:"agent"`
	Rating float64  `json:"rating"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	Pairs  int      `json:"pairs"`
}

// A Matchup is how an agent did against one opponent, as the mean of the games.
type Matchup struct {
	Agent    string   `json:"agent"`
	Opponent string   `json:"opponent"`
	Episodes int      `json:"episodes"`
	Games    int      `json:"games"`
	Utility  float64  `json:"utility"`
	Pairs    int      `json:"pairs"`    // role-swapped; 0 outside a round-robin
	WinRate  *float64 `json:"win_rate"` // of those pairs, a tie counting half
}

// A Setting is how a model was run.
type Setting struct {
	Agent     string          `json:"agent"`
	Settings  json.RawMessage `json:"settings"`
	Snapshots []string        `json:"snapshots"`
}

// Published holds the paper's figures, which must always be shown with Note.
type Published struct {
	Note  string         `json:"note"`
	Games []string       `json:"games"` // the last is All
	Rows  []PublishedRow `json:"rows"`
}

// A PublishedRow is one of the paper's models.
type PublishedRow struct {
	Model     string    `json:"model"`
	Utilities []float64 `json:"utilities"` // in the order of Games
}

// Detail is what figures and the transcript browser need beyond the tables.
type Detail struct {
	Deals []DealCount // from every episode in the standings
	// Frontiers are those of a few sampled scenarios, by game: points of (the agent's utility, its
	// opponent's), by rising first coordinate.
	Frontiers map[string][][][2]float64
	Curves    []Curve // from every episode in the standings
	// Sample holds up to MaxSample episodes without their conversations, from every agent and game, and
	// most of all those that went wrong. Any first part of it is such a sample too.
	Sample []Sampled
	Files  []string `json:"-"` // which hold the rest
}

// A Sampled is an episode with the names under which the report lists its game and its seats' agents.
type Sampled struct {
	*gym.Episode
	GameLabel   string
	AgentLabels []string
}

// A DealCount counts an agent's deals at one pair of utilities, rounded to 0.025.
type DealCount struct {
	Agent, Game string
	Own, Other  float64
	Count       int
}

// A Curve is how an agent concedes in a game: its mean utility for its own first, second, ... offer,
// over the episodes in which it made that many.
type Curve struct {
	Agent, Game string
	Utility     []float64
	Episodes    []int
}

// A Table is a part of the report laid out as text, the same in every format that shows tables.
type Table struct {
	// Key names it for the formats that place, fold or leave out tables.
	Key    string
	Title  string
	Note   string // how to read it
	Header []string
	Rows   [][]string
	Labels int // how many columns, from the left, are names and not figures
	// Filters, if set, has for each row those that find its episodes among the page's transcripts, or nil.
	Filters []map[string]string
}

// Options say what to report on.
type Options struct {
	Agents    []string // if set, only these
	By        []string // breakdowns
	Published bool
	Detail    bool
	Warn      func(string) // for faults in the files
}
