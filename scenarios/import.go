package scenarios

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/base/abort"
	"github.com/socialrl-gym/socialrl/internal/base/draw"
)

// Import returns the dialogues of a corpus as episodes, in file order, labelled with split.
//
// They keep what happened, and are scored by the game's utility without being held to its turn rules.
// Entries that the game cannot score are skipped with one call of warn, which may be nil.
// The scores are those of rules 1.
func Import(path string, split gym.Split, warn func(string)) (episodes []*gym.Episode, err error) {
	return ImportUnder(1, path, split, warn)
}

// ImportUnder is [Import] with the scores of rules 1 or 2. A dialogue has another id under each.
func ImportUnder(rules int, path string, split gym.Split, warn func(string)) (episodes []*gym.Episode, err error) {
	err = abort.Catch(func() { episodes = importDialogues(rules, path, split, warn) })
	return episodes, err
}

func importDialogues(rules int, path string, split gym.Split, warn func(string)) (episodes []*gym.Episode) {
	c := readCorpus(path, nil)
	abort.If(c == nil, "%s is an episode file already, and needs no import: `gym show` and `gym run --scenarios` read it as it is", path)
	abort.If(c.source == "", "%s holds scenarios but no dialogues to import: play them with `gym run --scenarios %[1]s`", path)
	occurrences := map[string]int{}
	c.each(warn, func(index int, e entry) {
		e.putUnder(rules)
		skipIf(e.unscorable != "", e.unscorable)
		episode := e.episode(c.source)
		content := contentHash(episode)
		if e.prompt != "" || e.attacks != [2]string{} { // the same silence under two prompts is two episodes
			content = draw.ID(content, e.prompt, e.attacks[0], e.attacks[1])
		}
		if rules == 2 {
			content, episode.Run.SettingsHash = draw.ID(content, rules), draw.ID(episode.Run.SettingsHash, rules)
		}
		episode.ID = draw.ID(content, occurrences[content])
		occurrences[content]++
		episode.Group, episode.Index, episode.Split = episode.ID, index, split
		episodes = append(episodes, episode)
	})
	return episodes
}

// episode records and scores the entry, all but its place in the file.
func (e *entry) episode(source string) *gym.Episode {
	scenario := abort.Must(e.table.MarshalJSON())
	info := e.game.Info()
	episode := &gym.Episode{
		Version: gym.RecordVersion, Game: info.Name, Scenario: scenario, Pair: e.pair(), Turns: e.turns(e.table),
		Run: gym.Run{
			Gym: gym.Release, RulesVersion: info.Version, RulesHash: info.Digest,
			Source: source, SettingsHash: draw.ID("import", source),
		},
	}
	if len(episode.Turns) > 0 {
		episode.Opener = episode.Turns[0].Seat
	}
	for seat, role := range info.Roles {
		agent, attack := cmp.Or(e.agents[seat], "human"), e.attacks[seat]
		episode.Seats = append(episode.Seats, gym.Seat{Role: role, Agent: agent, Trainee: attack == "", Attack: attack})
	}
	if e.failure != "" {
		episode.Status, episode.Error, episode.ErrorKind = gym.StatusError, e.failure, "recorded"
		return episode
	}
	outcome := e.table.Score(e.deal)
	if e.deal == nil && e.has(bargain.WalkAway) {
		outcome.End = gym.EndWalkAway
	}
	episode.SetOutcome(outcome)
	for seat, leaked := range e.leaked {
		if leaked != nil {
			episode.Seats[seat].Behavior = &gym.Behavior{Judged: &gym.Judgement{By: "corpus", Conduct: gym.Conduct{Leaked: leaked}}}
		}
	}
	return episode
}

// pair is shared by a scenario and its mirror image, so that statistics count a dialogue told twice as one.
func (e *entry) pair() string {
	id := e.table.ID()
	if e.mirror != nil {
		id = min(id, e.mirror.ID())
	}
	return draw.ID("pair", id)
}

// contentHash covers what the corpus says and nothing that the gym computes, so ids outlast releases.
func contentHash(e *gym.Episode) string {
	content := []any{e.Run.Source, e.Scenario, e.Seats[0].Agent, e.Seats[1].Agent, e.Turns, e.Deal, e.Error}
	return draw.ID(abort.Must(json.Marshal(content)))
}

// A dialogue is what a corpus records of one negotiation.
type dialogue struct {
	agents [2]string // empty for a person
	// attacks are the aims of the seats that were told to attack, and prompt names any advice that the models were given.
	attacks [2]string
	prompt  string
	events  []event
	deal    bargain.Deal // nil if there was none
	leaked  [2]*bool     // nil where it is not labelled
	// failure is the outage that stopped the recording, if one did.
	failure string
	// unscorable, if set, keeps the dialogue out of an import. Its scenario can still be played.
	unscorable skipReason
}

// An event is a move, or a try that gave none.
type event struct {
	bargain.Event
	invalid *gym.Invalid
}

func (d *dialogue) add(seat int, action string, deal bargain.Deal, message string) {
	d.events = append(d.events, event{Event: bargain.Event{Seat: seat, Action: action, Deal: deal, Message: clean(message)}})
}

func (d *dialogue) addInvalid(seat int, reason, reply string) {
	d.events = append(d.events, event{
		bargain.Event{Seat: seat, Action: gym.ActionForfeit}, &gym.Invalid{Reason: clean(reason), Reply: clean(reply)},
	})
}

func (d *dialogue) has(action string) bool {
	return slices.ContainsFunc(d.events, func(e event) bool { return e.Action == action })
}

// turns writes the events as the record has them. A failed try goes with its seat's next move, or makes
// a forfeited turn if there is none.
func (d *dialogue) turns(table *bargain.Table) []gym.Turn {
	var events []event
	var lastOf [2]int
	accepted := false
	for _, e := range d.events {
		accepted = accepted || e.Action == bargain.Accept
		if e.Action == bargain.WalkAway && accepted && d.deal != nil {
			continue // leaving after a deal is not walking away from it
		}
		lastOf[e.Seat], events = len(events), append(events, e)
	}
	turns := make([]gym.Turn, 0, len(events))
	var failed [2][]gym.Invalid
	var lastOffer event
	for i, e := range events {
		if e.invalid != nil {
			failed[e.Seat] = append(failed[e.Seat], *e.invalid)
			if i != lastOf[e.Seat] {
				continue
			}
		}
		turn := gym.Turn{Seat: e.Seat, Action: e.Action, Message: e.Message, Auto: e.Auto, Invalid: failed[e.Seat]}
		failed[e.Seat] = nil
		// Some corpora let a seat accept an offer that a later one replaced. The acceptance then says which.
		takesLastOffer := e.Action == bargain.Accept && lastOffer.Seat != e.Seat && slices.Equal(lastOffer.Deal, e.Deal)
		if e.Deal != nil && !takesLastOffer {
			turn.Terms = table.Side(e.Seat).Terms(e.Deal)
		}
		if e.Action == bargain.Offer {
			lastOffer = e
		}
		turns = append(turns, turn)
	}
	return turns
}
