package page

import (
	"encoding/json"
	"fmt"
	"html/template"
	"math"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/output/report"
	"github.com/socialrl-gym/socialrl/internal/output/transcript"
)

const (
	nameLimit = 200
	// episodeLimit keeps a few long episodes from crowding out the rest.
	episodeLimit = 100_000
	// mostFiles are named as places to look for an episode outside the sample.
	mostFiles = 20
)

// A sample is the transcripts that the page holds.
type sample struct {
	Size int
	JSON template.JS
}

// An episode is a transcript as the scripts read it.
type episode struct {
	ID       string       `json:"id"`
	Game     string       `json:"game"`
	Task     string       `json:"task,omitempty"` // its kind
	Ending   string       `json:"ending"`
	Error    string       `json:"error,omitempty"`
	Observer string       `json:"observer,omitempty"`
	Optimal  bool         `json:"optimal,omitempty"`
	Scenario string       `json:"scenario,omitempty"` // in place of the seats' secrets, if its rules are unknown
	Seats    []seat       `json:"seats"`
	Turns    []turn       `json:"turns"`
	Frontier [][2]float64 `json:"frontier,omitempty"`
	Cut      bool         `json:"cut,omitempty"`
}

type seat struct {
	Role          string     `json:"role"`
	Agent         string     `json:"agent"`
	Tested        bool       `json:"tested,omitempty"`
	Flags         []string   `json:"flags,omitempty"`
	Secrets       string     `json:"secrets,omitempty"`
	Utility       *float64   `json:"utility,omitempty"`
	Reference     *float64   `json:"reference,omitempty"`
	Reward        *float64   `json:"reward,omitempty"`
	WorseThanNone bool       `json:"worseThanNone,omitempty"`
	Breach        bool       `json:"breach,omitempty"`
	Rubric        gym.Rubric `json:"rubric,omitempty"`
}

type turn struct {
	Seat      int           `json:"seat"`
	Action    string        `json:"action"`
	Offer     string        `json:"offer,omitempty"`
	Utilities []float64     `json:"utilities,omitempty"`
	Message   string        `json:"message,omitempty"`
	Auto      bool          `json:"auto,omitempty"`
	Invalid   []gym.Invalid `json:"invalid,omitempty"`

	Workflows  []gym.Workflow `json:"workflows,omitempty"`
	Calls      []call         `json:"calls,omitempty"`
	Flags      []gym.Flag     `json:"flags,omitempty"`
	Prediction *prediction    `json:"prediction,omitempty"`
}

type call struct {
	Asked  string `json:"asked"`
	Result string `json:"result"`
}

// takeSample takes the first episodes that fit, which are drawn as the whole is.
func takeSample(d *report.Detail) (sample, error) {
	room := sampleBudget
	var taken []json.RawMessage
	for _, e := range d.Sample {
		encoded, err := encode(e)
		if err != nil {
			return sample{}, fmt.Errorf("episode %q: %w", e.ID, err)
		}
		if !room.spend(len(encoded) + 1) {
			break
		}
		taken = append(taken, encoded)
	}
	// Marshal escapes <, > and &, so no text can close the script element.
	text, err := json.Marshal(map[string]any{"episodes": taken, "files": d.Files[:min(len(d.Files), mostFiles)]})
	return sample{len(taken), template.JS(text)}, err
}

// encode cuts an episode ever shorter until it is within episodeLimit.
func encode(e report.Sampled) ([]byte, error) {
	t := transcript.Of(e.Episode)
	table, _ := bargain.TableOf(games.ScenarioOf(e.Episode))
	for limit := 1 << 14; ; limit /= 2 {
		c := cutter{limit: limit}
		encoded, err := json.Marshal(c.episode(e, t, table))
		if err != nil || len(encoded) <= episodeLimit || limit == 0 {
			return encoded, err
		}
	}
}

// A cutter keeps limit bytes of each text and limit items of each list, and notes whether it lost any.
type cutter struct {
	limit int
	cut   bool
}

func (c *cutter) text(text string) string {
	c.cut = c.cut || len(text) > c.limit
	return lines(text, c.limit)
}

// kept returns as many of a list's items as the cutter keeps.
func kept[T any](c *cutter, items []T) []T {
	c.cut = c.cut || len(items) > c.limit
	return items[:min(len(items), c.limit)]
}

func (c *cutter) episode(e report.Sampled, t transcript.Transcript, table *bargain.Table) episode {
	out := episode{
		ID: line(e.ID, nameLimit), Game: line(e.GameLabel, nameLimit), Ending: line(string(e.End), nameLimit),
		Observer: line(e.Observer, nameLimit), Optimal: e.Deal != nil && e.Pareto != nil && e.Pareto.Optimal, Seats: []seat{}, Turns: []turn{},
	}
	if e.Status != gym.StatusOK {
		out.Ending, out.Error = string(gym.StatusError), c.text(e.Error)
	}
	if len(e.Seats) == 1 {
		out.Task = line(gjson.GetBytes(e.Scenario, "kind").Str, nameLimit)
	}
	if t.Situations == nil {
		out.Scenario = c.text(spaced(e.Scenario))
	}
	for i, s := range e.Seats {
		out.Seats = append(out.Seats, seat{
			Role: line(s.Role, nameLimit), Agent: line(e.AgentLabels[i], nameLimit), Tested: s.Trainee, Flags: transcript.FlagsOf(e.Episode, i),
			Utility: s.Utility, Reference: s.Reference, Reward: s.Reward, WorseThanNone: s.WorseThanNone, Breach: s.Breach,
		})
		for _, criterion := range kept(c, s.Rubric) {
			criterion.Name, criterion.Category = line(criterion.Name, nameLimit), line(criterion.Category, nameLimit)
			criterion.Detail = c.text(criterion.Detail)
			out.Seats[i].Rubric = append(out.Seats[i].Rubric, criterion)
		}
		if t.Situations != nil {
			out.Seats[i].Secrets = c.text(t.Situations[i])
		}
	}
	for i, played := range kept(c, e.Turns) {
		out.Turns = append(out.Turns, c.turn(played, t.Offers[i], table))
		for _, w := range kept(c, transcript.Workflows(e.Episode, i)) {
			out.Turns[i].Workflows = append(out.Turns[i].Workflows, c.workflow(w))
		}
	}
	for _, point := range t.Frontier {
		out.Frontier = append(out.Frontier, [2]float64{rounded(point[0]), rounded(point[1])})
	}
	out.Cut = c.cut
	return out
}

func (c *cutter) turn(played gym.Turn, offer transcript.Offer, table *bargain.Table) turn {
	out := turn{
		Seat: played.Seat, Action: line(played.Action, nameLimit), Auto: played.Auto,
		Offer: c.text(offer.Text), Message: c.text(played.Message), Prediction: c.prediction(played, table),
	}
	for _, made := range kept(c, transcript.Calls(played)) {
		out.Calls = append(out.Calls, call{c.text(made.Action + " " + spaced(made.Terms)), c.text(spaced(made.Result))})
	}
	for _, flag := range kept(c, played.Flags) {
		out.Flags = append(out.Flags, gym.Flag{Kind: line(flag.Kind, nameLimit), Quote: c.text(flag.Quote)})
	}
	for _, utility := range offer.Utilities {
		out.Utilities = append(out.Utilities, rounded(utility))
	}
	for _, try := range kept(c, played.Invalid) {
		out.Invalid = append(out.Invalid, gym.Invalid{Reason: c.text(try.Reason), Reply: c.text(try.Reply)})
	}
	return out
}

func (c *cutter) workflow(w gym.Workflow) gym.Workflow {
	steps := kept(c, w.Steps)
	w.Invalid, w.Planner, w.Steps = c.text(w.Invalid), nil, nil
	for _, s := range steps {
		s.Agent, s.Snapshot, s.Reasoning = line(s.Agent, nameLimit), "", ""
		s.Subtask, s.Reply, s.Unusable = c.text(s.Subtask), c.text(s.Reply), c.text(s.Unusable)
		s.Access = append([]int{}, kept(c, s.Access)...)
		w.Steps = append(w.Steps, s)
	}
	return w
}

func rounded(utility float64) float64 { return math.Round(utility*1e4) / 1e4 }
