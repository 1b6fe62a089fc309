package scenarios

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/socialrl-gym/socialrl/internal/base/abort"
)

// These are the forms that Hugging Face's `datasets` gives two corpora. Each is turned back into its authors'.

type hubItems struct{ Count, Value []int }

func (items hubItems) text(field string) (text string) {
	abort.If(len(items.Count) != 3 || len(items.Value) != 3, `%q must have a "count" and a "value" of 3 numbers each`, field)
	for i := range items.Count {
		text += fmt.Sprintf(" %d %d", items.Count[i], items.Value[i])
	}
	return text
}

type hubDond struct {
	Input    hubItems `json:"input"`
	Partner  hubItems `json:"partner_input"`
	Dialogue string   `json:"dialogue"`
	Output   string   `json:"output"`
}

func readHubDond(r hubDond) entry {
	return readDondParts(r.Input.text("input"), r.Dialogue, r.Output, r.Partner.text("partner_input"))
}

// A hubCraigslist has a list for each field, by agent or by event. A missing price is -1.
type hubCraigslist struct {
	Agents struct {
		Role   []string
		Target []float64
	} `json:"agent_info"`
	Items struct {
		Title, Category, Description []string
		Price                        []float64
	} `json:"items"`
	Speakers   []int    `json:"agent_turn"`
	Utterances []string `json:"utterance"`
	Acts       struct {
		Intent []string  `json:"intent"`
		Price  []float64 `json:"price"`
	} `json:"dialogue_acts"`
}

func readHubCraigslist(h hubCraigslist) entry {
	r := craigslistRecord{Events: []craigslistEvent{}}
	r.Scenario.KBs, r.Outcome.Reward = h.shown(), new(0.0)
	n := len(h.Speakers)
	abort.If(len(h.Utterances) != n || len(h.Acts.Intent) != n || len(h.Acts.Price) != n,
		`"agent_turn", "utterance" and the lists of "dialogue_acts" must be equally long`)
	var offers [2]*float64 // by agent
	for i, agent := range h.Speakers {
		event := craigslistEvent{Agent: &agent, Action: h.Acts.Intent[i]}
		switch {
		case h.Utterances[i] != "":
			event.Action, event.Data = "message", abort.Must(json.Marshal(h.Utterances[i]))
		case agent < 0 || agent > 1 || !slices.Contains([]string{"offer", "accept", "reject", "quit"}, event.Action):
			continue
		case event.Action == "offer":
			offers[agent], event.Data = &h.Acts.Price[i], fmt.Appendf(nil, `{"price": %g}`, h.Acts.Price[i])
		case event.Action == "accept":
			r.Outcome.Reward, r.Outcome.Offer.Price = new(1.0), offers[1-agent]
		}
		r.Events = append(r.Events, event)
	}
	e := readCraigslist(r)
	if n > 0 && strings.Join(h.Acts.Intent, "") == "" {
		e.unscorable = "no dialogue acts say what was offered or accepted, as in all of the test split"
	}
	return e
}

// shown splits the seller's description where the buyer's ends: the lines of each were joined with commas.
func (h hubCraigslist) shown() []craigslistKB {
	items, kbs := h.Items, make([]craigslistKB, 2)
	for _, length := range []int{len(h.Agents.Role), len(h.Agents.Target), len(items.Title), len(items.Price), len(items.Description)} {
		abort.If(length != 2, `"agent_info" must have two of Role and Target, and "items" two of Title, Price and Description`)
	}
	for i := range kbs {
		kb := &kbs[i]
		kb.Personal.Role, kb.Personal.Target = h.Agents.Role[i], &h.Agents.Target[i]
		kb.Item.Title, kb.Item.Price, kb.Item.Description = items.Title[i], &items.Price[i], items.Description[i:i+1]
		if len(items.Category) == 2 {
			kb.Item.Category = items.Category[i]
		}
		if more, found := strings.CutPrefix(items.Description[i], items.Description[1-i]+","); found {
			kb.Item.Description = []string{items.Description[1-i], more}
		}
	}
	return kbs
}
