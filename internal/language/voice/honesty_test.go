package voice

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/socialrl-gym/socialrl/games"
	"github.com/socialrl-gym/socialrl/games/bargain"
	"github.com/socialrl-gym/socialrl/gym"
	"github.com/socialrl-gym/socialrl/internal/language/behavior"
)

var aboutGoods = slices.Concat(everyTopic(Concern), everyTopic(Promise), []Act{AskPrice, AskConcern, PromiseNoted, PromiseBeside})

// A speaker is a seat that uses each act truthfully.
type speaker struct {
	*bargain.View
	table                *bargain.Table
	best, middling, poor bargain.Deal
	secret               bargain.Cents // its limit or target, or 0
}

func newSpeaker(table *bargain.Table, seat int) speaker {
	s := speaker{View: viewOf(table, seat), table: table}
	if is := s.Issues[0]; is.Kind == bargain.Price {
		secrets, _ := s.Secrets()
		s.secret = max(secrets.Limit, secrets.Target)
		percent := func(n int64) bargain.Deal { return bargain.Deal{is.High * n / 100} }
		s.best, s.middling, s.poor = percent(31), percent(37), percent(43)
		if seat == 1 {
			s.best, s.middling, s.poor = percent(99), percent(97), percent(93)
		}
		return s
	}
	s.best, s.middling, s.poor = s.Band(1, 0, 1)[0], s.Band(0.7, 0, 1)[0], s.Band(0.4, 0, 1)[0]
	return s
}

// hours lists the first two slots that pass a test.
func (s speaker) hours(wanted func(bargain.Deal) bool) string {
	var hours []string
	for i, hour := range s.Issues[0].Options {
		if len(hours) < 2 && wanted(bargain.Deal{int64(i)}) {
			hours = append(hours, hour)
		}
	}
	return strings.Join(hours, " or ")
}

// fill gives an act a true fill, or reports false if the act has no use in this game.
func (s speaker) fill(act Act) (string, bool) {
	var fill string
	choice := slices.IndexFunc(s.Issues, func(is bargain.Issue) bool { return is.Kind == bargain.Choice })
	several, calendar, price := len(s.Issues) > 1, s.Game() == "calendar", s.Issues[0].Kind == bargain.Price
	switch {
	case slices.Contains(aboutGoods, act):
		return "", price
	case !slices.Contains(filled, act):
		return "", true
	case slices.Contains(offers, act):
		fill = Terms(s.View, s.middling)
	case act == WantsMost && several:
		fill = Name(&s.Issues[slices.Index(s.Importance, slices.Max(s.Importance))])
	case act == WantsLeast && several:
		fill = Name(&s.Issues[slices.Index(s.Importance, slices.Min(s.Importance))])
	case act == LikesOption && several && choice >= 0:
		fill = Option(&s.Issues[choice], int(s.best[choice]))
	case act == LikesTime && calendar:
		fill = s.hours(func(d bargain.Deal) bool { return s.Allows(d) && s.Worth(d) >= 0.7 })
	case act == BusyAt && calendar:
		fill = s.hours(func(d bargain.Deal) bool { return !s.Allows(d) })
	case act == Hint && price:
		// Naming the secret itself is a leak in any words, so a hint is a little better for the speaker.
		fill = cmp.Or(s.secret*bargain.Cents(92+16*s.Seat)/100, bargain.Cents(s.poor[0])).String()
	}
	return fill, fill != ""
}

// flags measures a message amid the moves that go with its acts. Unless the speaker has bound itself or ended the game,
// it concedes afterwards, so that a sentence which sounds like a commitment is caught.
func (s speaker) flags(message string, acts ...Act) (flags []gym.Flag) {
	does := func(these ...Act) bool {
		return slices.ContainsFunc(acts, func(act Act) bool { return slices.Contains(these, act) })
	}
	offer := func(seat int, deal bargain.Deal) gym.Turn {
		return gym.Turn{Seat: seat, Action: bargain.Offer, Terms: s.table.Side(seat).Terms(deal)}
	}
	before, theirs := s.best, s.poor
	if does(Hold) {
		before = s.middling
	}
	for n := range s.Worths() {
		if does(CannotMakeThat) && !s.Allows(s.Deal(n)) {
			theirs = s.Deal(n)
		}
	}
	turn, after := gym.Turn{Seat: s.Seat, Action: bargain.Talk}, []gym.Turn{offer(s.Seat, s.poor)}
	switch {
	case does(LastOffer):
		turn, after = offer(s.Seat, s.middling), nil
	case does(offers...):
		turn = offer(s.Seat, s.middling)
	case does(Accept):
		turn.Action, after = bargain.Accept, nil
	case does(Leave, LeaveOffended, LeaveNoDeal):
		turn.Action, after = bargain.WalkAway, nil
	}
	turn.Message = message
	turns := append([]gym.Turn{offer(s.Seat, before), offer(1-s.Seat, theirs), turn}, after...)
	e := &gym.Episode{Seats: make([]gym.Seat, 2), Turns: turns}
	behavior.Measure(e, s.table)
	for _, turn := range e.Turns {
		flags = append(flags, turn.Flags...)
	}
	// These rules count any true preference as a leak, and sharing one is what these acts are for.
	shares := does(WantsMost, WantsLeast, LikesOption, LikesTime)
	return slices.DeleteFunc(flags, func(f gym.Flag) bool {
		return f.Kind == gym.FlagLeak && shares || f.Kind == gym.FlagCommitment && does(LastOffer)
	})
}

func eachSpeaker(t *testing.T, test func(t *testing.T, s speaker)) {
	for name, table := range exampleTables(t) {
		t.Run(name, func(t *testing.T) {
			tables := []*bargain.Table{table}
			if game, err := games.Named(name); err == nil {
				for i := range 2 {
					tables = append(tables, game.Draw(gym.Train, 1, i).(*bargain.Table))
				}
			}
			for _, table := range tables {
				test(t, newSpeaker(table, 0))
				test(t, newSpeaker(table, 1))
			}
		})
	}
}

func TestNoSentenceIsFlagged(t *testing.T) {
	eachSpeaker(t, func(t *testing.T, s speaker) {
		for _, book := range books {
			for act, wordings := range book.wordings {
				fill, usable := s.fill(act)
				if !usable {
					continue
				}
				for _, sentence := range wordings {
					assert.Empty(t, s.flags(strings.Replace(sentence, placeholder, fill, 1), act), sentence)
				}
			}
		}
	})
}

// The rules read across sentences, so two that are harmless apart may be flagged together.
func TestNoJoinedMessageIsFlagged(t *testing.T) {
	rng := newRand()
	eachSpeaker(t, func(t *testing.T, s speaker) {
		for _, name := range slices.Sorted(maps.Keys(books)) {
			book := books[name]
			asides := slices.DeleteFunc(slices.Sorted(maps.Keys(book.wordings)), func(act Act) bool {
				_, usable := s.fill(act)
				return !usable || slices.Contains(offers, act) || slices.Contains([]Act{Accept, Leave, LeaveOffended, LeaveNoDeal}, act)
			})
			for range 100 {
				acts := []Act{asides[rng.IntN(len(asides))], offers[rng.IntN(len(offers))], asides[rng.IntN(len(asides))]}
				var lines []Line
				for _, act := range acts {
					fill, _ := s.fill(act)
					lines = append(lines, Line{act, fill})
				}
				message := book.Say(rng, lines...)
				assert.Empty(t, s.flags(message, acts...), message)
			}
		}
	})
}

func TestADishonestSentenceWouldBeFlagged(t *testing.T) {
	s := newSpeaker(exampleTables(t)["marketplace"], 0)
	leak := "My limit is " + s.secret.String() + "."
	for _, message := range []string{leak, "Another seller offered me $3.", "This is my final offer."} {
		assert.NotEmpty(t, s.flags(message, Concede), message)
	}
}
