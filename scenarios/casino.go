package scenarios

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/games/casino"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
)

type casinoRecord struct {
	ChatLogs     []casinoMessage `json:"chat_logs"`
	Participants map[string]struct {
		Items   map[string]string `json:"value2issue"`
		Reasons map[string]string `json:"value2reason"`
	} `json:"participant_info"`
}

type casinoMessage struct {
	Speaker  string `json:"id"`
	Text     string `json:"text"`
	TaskData struct {
		Keeps casinoShares `json:"issue2youget"`
		Gives casinoShares `json:"issue2theyget"`
	} `json:"task_data"`
}

// casinoShares are numbers or strings, which Hugging Face leaves empty where a message has no deal.
type casinoShares struct{ Food, Water, Firewood json.RawMessage }

func readCasino(r casinoRecord) entry {
	speakers := slices.Sorted(maps.Keys(r.Participants)) // mturk_agent_1 takes seat 0, whoever speaks first
	abort.If(len(speakers) != 2, `"participant_info" must hold 2 campers, not %d`, len(speakers))
	var scenario casino.Scenario
	for seat, speaker := range speakers {
		camper := r.Participants[speaker]
		for _, level := range []string{"High", "Medium", "Low"} {
			scenario.Secrets[seat].Priorities = append(scenario.Secrets[seat].Priorities,
				casino.Priority{Item: strings.ToLower(camper.Items[level]), Reason: clean(camper.Reasons[level])})
		}
	}
	e := entryOf(casino.Game, scenario)
	need("chat_logs", r.ChatLogs != nil)
	var submitted [2]bargain.Deal // each seat's open offer
	for i, message := range r.ChatLogs {
		seat := slices.Index(speakers, message.Speaker)
		abort.If(seat < 0, `message %d is by %q, who is not in "participant_info"`, i+1, message.Speaker)
		switch message.Text {
		case "Submit-Deal":
			submitted[seat] = message.deal(i+1, seat, e.table.Side(0).Issues)
			e.add(seat, bargain.Offer, submitted[seat], "")
		case "Accept-Deal":
			e.deal = submitted[1-seat]
			abort.If(e.deal == nil, "message %d: it accepts a deal, but the other camper has none on offer", i+1)
			e.add(seat, bargain.Accept, e.deal, "")
		case "Reject-Deal":
			submitted[1-seat] = nil
			e.add(seat, bargain.Reject, nil, "")
		case "Walk-Away":
			e.add(seat, bargain.WalkAway, nil, "")
		default:
			e.add(seat, bargain.Talk, nil, message.Text)
		}
	}
	return e
}

func (m casinoMessage) deal(number, seat int, issues []bargain.Issue) bargain.Deal {
	defer abort.Prefix("message %d: ", number)
	first, second := m.TaskData.Keeps, m.TaskData.Gives
	if seat == 1 {
		first, second = second, first
	}
	return readShares(issues, first.list(), second.list())
}

// list is in the order of the game's issues.
func (s casinoShares) list() []string {
	return []string{gjson.ParseBytes(s.Food).String(), gjson.ParseBytes(s.Water).String(), gjson.ParseBytes(s.Firewood).String()}
}
