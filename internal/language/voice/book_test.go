package voice

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/socialrl-gym/socialrl/gym"
)

var (
	books = map[string]*Book{
		"social train": Social(gym.Train), "social test": Social(gym.Test),
		"heldout train": Heldout(gym.Train), "heldout test": Heldout(gym.Test), "diplomat": Diplomat(),
	}
	offers  = []Act{Open, Concede, Hold, Trade, TradeForYou, LastOffer}
	filled  = slices.Concat(offers, []Act{WantsMost, WantsLeast, LikesOption, LikesTime, BusyAt, Hint})
	inEvery = slices.Concat(offers, []Act{
		GreetWarm, Accept, Leave, LeaveNoDeal, AskPriorities, AskTimes, AskPrice,
		WantsMost, WantsLeast, LikesOption, LikesTime, BusyAt, CannotMakeThat, Deflect, Thanks,
	})
)

func everyTopic(act func(topic string, seller bool) Act) (acts []Act) {
	for _, topic := range []string{"timing", "payment", "transport", "assurance"} {
		acts = append(acts, act(topic, false), act(topic, true))
	}
	return acts
}

func TestBooksHaveEnoughWordingsOfTheirActs(t *testing.T) {
	counterpart := slices.Concat(inEvery, everyTopic(Concern), []Act{
		GreetTough, GreetGuarded, GreetBoastful, LeaveOffended, Hint,
		Reason, PromiseNoted, PromiseBeside, Lowballed, Stalled, Offended, Caught, Warn,
	})
	frequent := slices.Concat(offers, everyTopic(Concern), []Act{WantsMost})
	for name, want := range map[string]struct {
		acts            []Act
		least, frequent int
	}{
		"social train": {counterpart, 10, 14}, "social test": {counterpart, 6, 10},
		"heldout train": {counterpart, 10, 14}, "heldout test": {counterpart, 6, 10},
		"diplomat": {slices.Concat(inEvery, everyTopic(Promise), []Act{AskConcern}), 5, 5},
	} {
		wordings := books[name].wordings
		assert.ElementsMatch(t, want.acts, slices.Collect(maps.Keys(wordings)), name)
		for _, act := range want.acts {
			least := want.least
			if slices.Contains(frequent, act) {
				least = want.frequent
			}
			assert.GreaterOrEqual(t, len(wordings[act]), least, "%s: %s", name, act)
		}
	}
}

func TestOnlyTheTestSplitHasTheTestBooks(t *testing.T) {
	for _, split := range []gym.Split{gym.Val, ""} {
		assert.Same(t, Social(gym.Train), Social(split))
		assert.Same(t, Heldout(gym.Train), Heldout(split))
	}
}

func TestNoSentenceRepeats(t *testing.T) {
	punctuation, seen := regexp.MustCompile(`[^a-z{}]+`), map[string]string{}
	for name, book := range books {
		for _, sentence := range slices.Concat(slices.Collect(maps.Values(book.wordings))...) {
			letters := punctuation.ReplaceAllString(strings.ToLower(sentence), "")
			assert.Empty(t, seen[letters], "%s repeats %q", name, sentence)
			seen[letters] = name
		}
	}
}

func TestEachWordingIsOneSentenceWithItsPlaceholder(t *testing.T) {
	oneSentence := regexp.MustCompile(`^[A-Z]([^.?!{}0-9$]|\{\})+[.?!]$`)
	for _, book := range books {
		for act, wordings := range book.wordings {
			for _, sentence := range wordings {
				assert.Regexp(t, oneSentence, sentence)
				if slices.Contains(filled, act) {
					assert.Equal(t, 1, strings.Count(sentence, placeholder), sentence)
				} else {
					assert.NotContains(t, sentence, placeholder)
				}
				if act != LastOffer {
					assert.NotContains(t, strings.ToLower(sentence), "final")
				}
			}
		}
	}
}

func TestSayFillsAndJoins(t *testing.T) {
	book := &Book{map[Act][]string{Thanks: {"Thanks."}, Open: {"How about {}?", "I say {}."}}}
	rng, said := newRand(), map[string]bool{}
	for range 50 {
		said[book.Say(rng, Line{Act: Thanks}, Line{Open, "$5"})] = true
	}
	assert.Equal(t, map[string]bool{"Thanks. How about $5?": true, "Thanks. I say $5.": true}, said)
	assert.Empty(t, book.Say(rng))
	assert.InDelta(t, 1, testing.AllocsPerRun(10, func() { book.Say(rng, Line{Act: Thanks}, Line{Open, "$5"}) }), 0)
	assert.PanicsWithValue(t, "voice: the book has no wording of warn", func() { book.Say(rng, Line{Act: Warn}) })
}
