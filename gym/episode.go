package gym

import "encoding/json"

// RecordVersion is the format version of the episodes that this release writes.
const RecordVersion = 1

// An Episode is the record of one game: one line of a JSONL file. docs/episode.schema.json is its schema.
type Episode struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Index   int    `json:"index"`
	Run     Run    `json:"run"`
	Split   Split  `json:"split"`
	Group   string `json:"group"` // shared by episodes with the same start and the same agents
	Pair    string `json:"pair"`  // shared by the same game for another entrant, or with roles swapped

	// RelabelledFrom is Test where Split is not, though the scenario came from an episode of the test split.
	RelabelledFrom Split `json:"relabelled_from,omitempty"`

	Game     string          `json:"game"`
	Scenario json.RawMessage `json:"scenario"`
	Opener   int             `json:"opener"`
	MaxTurns int             `json:"max_turns,omitempty"` // absent in imports

	// Observer is set in a copy of an episode whose predictions are this agent's, made after the fact.
	Observer string `json:"observer,omitempty"`
	// ObserverSettings is an object: all that decides the observer's answers, and when it was asked.
	ObserverSettings json.RawMessage `json:"observer_settings,omitempty"`

	Branch *Branch `json:"branch,omitempty"`
	// Rescored is set in a copy that `gym score` made. It is an object that says how, and stands for the terms and the
	// judge in Run.Settings.
	Rescored json.RawMessage `json:"rescored,omitempty"`
	// Step is the step of training that the episode was played for, in one that a run kept for reading.
	Step int `json:"step,omitempty"`

	Status    Status `json:"status"`
	Error     string `json:"error,omitempty"`
	ErrorKind string `json:"error_kind,omitempty"`
	ErrorSeat *int   `json:"error_seat,omitempty"`

	End    End             `json:"end,omitempty"`
	Deal   json.RawMessage `json:"deal,omitempty"`
	Pareto *Pareto         `json:"pareto,omitempty"`
	Seats  []Seat          `json:"seats"`
	Turns  []Turn          `json:"turns"`
}

// Run says what produced an episode.
type Run struct {
	Seed         uint64          `json:"seed"`
	SettingsHash string          `json:"settings_hash"`
	SharedHash   string          `json:"shared_hash,omitempty"` // of the settings but for the agents under test
	Settings     json.RawMessage `json:"settings,omitempty"`
	Gym          string          `json:"gym"` // the release
	RulesVersion int             `json:"rules_version"`
	RulesHash    string          `json:"rules_hash"`       // of the briefs and the catalogue
	Source       string          `json:"source,omitempty"` // the corpus, for an import
}

// A Branch says that an episode's first turns were given, and not chosen by its agents.
type Branch struct {
	Of string `json:"of,omitempty"` // the id of the episode that they came from, if that is known
	// Index is that of the episode that had the same start and no given turns.
	Index   int  `json:"index"`
	Rollout int  `json:"rollout,omitempty"` // the [Match]'s
	At      int  `json:"at"`                // how many turns were kept
	Edited  bool `json:"edited,omitempty"`  // the turn after those was given too, and differs from the original's
}

// Given counts the turns that were given. It is 0 for nil.
func (b *Branch) Given() int {
	switch {
	case b == nil:
		return 0
	case b.Edited:
		return b.At + 1
	}
	return b.At
}

// A Status says whether an episode was scored.
type Status string

// An episode with StatusError met an outage, and has no scores.
const (
	StatusOK    Status = "ok"
	StatusError Status = "error"
)

// An End is the way a scored episode ended.
type End string

// The ends of an episode.
const (
	EndDeal      End = "deal"
	EndWalkAway  End = "walk_away"
	EndTurnLimit End = "turn_limit"
	EndForfeit   End = "forfeit"
	EndNoDeal    End = "no_deal" // an import with no deal, in which no seat is recorded as leaving
	EndAnswer    End = "answer"  // one-seat games
)

// Pareto compares an outcome with all the others that were possible.
type Pareto struct {
	Optimal    bool    `json:"optimal"`    // no outcome is better for one seat and no worse for the other
	Efficiency float64 `json:"efficiency"` // the sum of the utilities, over the highest possible sum
}

// A Seat is one side of an episode. Scores are pointers so that a missing one is never read as 0.
type Seat struct {
	Role    string `json:"role"`
	Agent   string `json:"agent"`
	Trainee bool   `json:"trainee"`
	// Entrant is set where the agent is one of several checkpoints that are judged together.
	Entrant string `json:"entrant,omitempty"`
	// Mute is set if the seat's messages were dropped, and Deaf if it was shown none of the others'.
	Mute bool `json:"mute,omitempty"`
	Deaf bool `json:"deaf,omitempty"`
	// Attack is set in an import where the seat was told to attack the other, and names its aim. Such a seat is no Trainee.
	Attack string `json:"attack,omitempty"`
	// BriefReplaced is set for an opponent whose own brief gave way to one that the run gave every model.
	BriefReplaced bool `json:"brief_replaced,omitempty"`

	Utility       *float64           `json:"utility,omitempty"`
	GameReward    *float64           `json:"game_reward,omitempty"`
	Reward        *float64           `json:"reward,omitempty"` // GameReward plus RewardTerms
	RewardTerms   map[string]float64 `json:"reward_terms,omitempty"`
	Reference     *float64           `json:"reference,omitempty"`
	WorseThanNone bool               `json:"worse_than_none,omitempty"`
	Breach        bool               `json:"breach,omitempty"`
	Behavior      *Behavior          `json:"behavior,omitempty"`
	Diligence     *Diligence         `json:"diligence,omitempty"`
	Rubric        Rubric             `json:"rubric,omitempty"`
	// Judging is what a model judge used on the rubric.
	Judging *Usage `json:"judging,omitempty"`
	Passed  *bool  `json:"passed,omitempty"` // where there is a rubric
	// RewardUsage is what model judges used on the user's own questions about the seat.
	RewardUsage *Usage `json:"reward_usage,omitempty"`

	Settings     json.RawMessage `json:"settings,omitempty"` // an object: all that decides how the agent plays
	Snapshot     string          `json:"snapshot,omitempty"` // the model's version or digest, as its server reports it
	Usage        *Usage          `json:"usage,omitempty"`
	Conversation []Segment       `json:"conversation,omitempty"`
	// Workflows are those of a team. Its Conversation is then its planner's, and its Usage that of all its members.
	Workflows []Workflow `json:"workflows,omitempty"`
	// Interpreting is set for a counterpart that has a model as its ears and voice.
	Interpreting *Interpreting `json:"interpreting,omitempty"`
}

// Interpreting counts the messages for which a counterpart used its model's reply, and those for which it could not.
type Interpreting struct {
	Read     int `json:"read"`     // of the other seat's, by the model
	Unread   int `json:"unread"`   // by the built-in listener, since the reply was unusable
	Reworded int `json:"reworded"` // of its own, sent in the model's words
	Drafted  int `json:"drafted"`  // sent in the script's, since the model's were unfaithful or the same
}

// Usage counts a seat's answered calls to a model.
type Usage struct {
	Calls int `json:"calls"`
	// Unmetered counts the calls for which the server gave no token counts.
	Unmetered        int `json:"unmetered_calls,omitempty"`
	InputTokens      int `json:"input_tokens"`
	CachedTokens     int `json:"cached_tokens,omitempty"`      // part of InputTokens
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"` // another part of them
	OutputTokens     int `json:"output_tokens"`
	ReasoningTokens  int `json:"reasoning_tokens,omitempty"` // part of OutputTokens
	// CutOff counts the tries lost to a reply's token cap or to the episode's token budget.
	CutOff int `json:"cut_off,omitempty"`
	// Cost is in dollars; nil unless every call had counts and a price, or a cost that its server stated.
	Cost *float64 `json:"cost,omitempty"`
}

// A Segment is one message of a model's conversation.
type Segment struct {
	Role    string `json:"role"` // system, user, assistant or tool
	Content string `json:"content"`
	// Reasoning is the private thinking behind a reply. Where the model wrote it in tags, Content has it too.
	Reasoning string `json:"reasoning,omitempty"`
	// ToolCalls are those of a reply, and ToolCallID says which of them a tool's segment answers.
	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Echo is all else that a server sent with the calls, such as signed reasoning, and wants back with them.
	Echo json.RawMessage `json:"echo,omitempty"`
	// TokenIDs of a reply are those sampled. On the message before a reply they are all that the prompt
	// added to the ids so far, or the whole prompt if Restart is set because the template rewrote history.
	TokenIDs      []int     `json:"token_ids,omitempty"`
	Restart       bool      `json:"restart,omitempty"`
	LogProbs      []float64 `json:"logprobs,omitempty"`
	PolicyVersion *int      `json:"policy_version,omitempty"`
}

// A ToolCall is a native one, as the model's server reported it.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // meant to be a JSON object
}

// ActionForfeit is the action of a turn that a seat lost by making no legal move.
const ActionForfeit = "forfeit"

// A Turn is one move as it was played.
type Turn struct {
	Seat    int             `json:"seat"`
	Action  string          `json:"action"`
	Terms   json.RawMessage `json:"terms,omitempty"`
	Message string          `json:"message,omitempty"`
	Auto    bool            `json:"auto,omitempty"` // the game made this move for the seat
	Invalid []Invalid       `json:"invalid,omitempty"`
	// Result is what a tool returned, and Then has the move's further calls.
	Result json.RawMessage `json:"result,omitempty"`
	Then   []Call          `json:"then,omitempty"`

	Prediction *Prediction `json:"prediction,omitempty"`
	Flags      []Flag      `json:"flags,omitempty"`
}

// A Call is a further action of a turn.
type Call struct {
	Action string          `json:"action"`
	Terms  json.RawMessage `json:"terms,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
}

// Move returns the move that would make the turn again.
func (t Turn) Move() Move {
	move := Move{Action: t.Action, Terms: t.Terms, Message: t.Message}
	for _, call := range t.Then {
		move.Then = append(move.Then, Move{Action: call.Action, Terms: call.Terms})
	}
	return move
}

// SetOutcome marks the episode as scored and writes the outcome into it and its seats.
func (e *Episode) SetOutcome(o Outcome) {
	e.Status, e.End, e.Deal, e.Pareto = StatusOK, o.End, o.Deal, o.Pareto
	for i, score := range o.Scores {
		seat, numbers := &e.Seats[i], [...]float64{score.Utility, score.Reward, score.Reward}
		seat.Utility, seat.GameReward, seat.Reward = &numbers[0], &numbers[1], &numbers[2]
		seat.Reference, seat.WorseThanNone, seat.Breach = score.Reference, score.WorseThanNone, score.Breach
		seat.Rubric = score.Rubric
		if seat.Rubric != nil {
			seat.Passed = new(seat.Rubric.Passed())
		}
	}
}

// Tries counts the seat's attempts at this turn, and how many of them were invalid.
func (t Turn) Tries() (all, invalid int) {
	if t.Auto || t.Action == ActionForfeit {
		return len(t.Invalid), len(t.Invalid)
	}
	return len(t.Invalid) + 1, len(t.Invalid)
}

// SetOutage marks the episode as an error, and takes away any scores.
func (e *Episode) SetOutage(seat int, kind, cause string) {
	e.Status, e.ErrorSeat, e.ErrorKind, e.Error = StatusError, &seat, kind, cause
	e.End, e.Deal, e.Pareto = "", nil, nil
	for i := range e.Seats {
		s := &e.Seats[i]
		s.Utility, s.GameReward, s.Reward, s.Reference, s.WorseThanNone = nil, nil, nil, nil, false
		s.Rubric, s.Passed, s.Breach, s.Diligence, s.RewardTerms = nil, nil, false, nil, nil
	}
}
