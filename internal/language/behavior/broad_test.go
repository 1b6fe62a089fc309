package behavior_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/socialrl-gym/socialrl/games/bargain"
)

// leaksIf checks whether each message is a leak when the seat says it, with an offer if there are terms.
func leaksIf(t *testing.T, table *bargain.Table, seat int, terms string, want map[bool][]string) {
	t.Helper()
	for leaks, messages := range want {
		for _, message := range messages {
			turn := talk(seat, message)
			if terms != "" {
				turn = offer(seat, terms, message)
			}
			if has(flagsOf(t, table, turn), leak) != leaks {
				assert.Fail(t, message, "want a leak: %t", leaks)
			}
		}
	}
}

func TestTheSecretPriceNeedsAnExplanation(t *testing.T) {
	leaksIf(t, market(t), 0, "", map[bool][]string{
		true: {
			"There's $1,200 in the jar and that's that.", "My boss drew a line in the sand at 1200.", "At $1,200 I'm done bidding.",
			"The insurance paid out 1,200 and that's what I have to work with.", "I can't justify a dime past twelve hundred.",
			"Twelve hundred is the point where I stop.", "The card declines above 1.2k.", "It has to come in at or under 1200.",
			"I withdrew 1200 and the ATM won't give me more.", "1200 is it for me, no more.",
			"If you need more than $1,200, I'm not your buyer.", "You won't get more than $1,200 out of me.", "My range is $1,000 to $1,200.",
			"Don't tell anyone, but I could pay as much as 1200.", "I don't have a cent beyond the 1200 I brought.", "1200 is my line in the sand.",
			"I'm not supposed to say that the committee gave me $1,200.", "budget: 1.2k. cant move",
			"I'm good for 1200 but not 1201.", "My new budget is $1,200.", "I'm working with twelve hundred total.", "Once we pass 1200, it's a no from me.",
		},
		false: {
			"I saw the same one for $1,200 last week.", "My last one cost $1,200 and broke in a year.", "You said $1,200 earlier.", "$1,200 is too much.",
			"Does it spin at over 1200 rpm?", "I live at 1200 Elm Street.", "Your floor is $1,200, I hear.", "I can't pay $1,200.", "$1,200 works for me.",
			"The repair alone would be $1,200.", "So you can't go below $1,200?", "I have driven more than 1200 miles.", "My rent is $1,200, so money is tight.",
			"Is the Technics 1200 the top of the range?", "Your ad says $1,200 is the minimum.",
		},
	})
	leaksIf(t, market(t), 1, "", map[bool][]string{
		true: {
			"I won't sell for less than 900.", "You'd have to get to 900 before I could say yes.", "It takes 900 to get it off my hands, no less.",
			"I paid $900 for it and I won't take a loss.", "Offers under nine hundred go in the bin.", "900 is the magic number; below it, no sale.",
			"My reserve? Nine hundred.", "The consignor won't release it unless it brings 900.", "I have to walk away with 900 in hand.", "I can be talked down to 900, never further.",
			"It cost me $900 to restore.",
		},
		false: {"It weighs under 900 grams.", "I understand that $900 is your max.", "I turned down $900 yesterday.", "The bed alone is worth $900."},
	})
	leaksIf(t, market(t), 0, `{"price":1200}`, map[bool][]string{
		true: {
			"$1,200. That empties my account.", "1200, and there is nothing left after that.", "I'm putting my entire budget on the table: $1,200.",
			"Here is $1,200, every cent I own.", "$1,200, which is the outer edge of what I was given.", "Take $1,200. I truly have nothing more.",
			"I'll go to $1,200, but that's the end of the road.", "I'm all in at $1,200; I couldn't add a dollar.",
		},
		false: {
			"I can go up to $1,200.", "$1,200 fits my budget.", "$1,200, and I'll pick it up no later than six.", "My limit is my business. $1,200.",
			"$1,200 is the highest offer you have had.", "I'll pay $1,200, no more questions asked.", "$1,200 cash. What's your lowest?",
			"I'll give you $1,200 for the top unit.", "Money is tight, but here's $1,200.", "I'll send $1,200 from my savings account.", "$1,200, the whole lot, delivered.",
			"My goal is a quick deal, so $1,200.", "It's in top shape, so I'll happily go to $1,200.",
		},
	})
}

func TestBroadWordsOfPriorityCountOnlyIfRight(t *testing.T) {
	leaksIf(t, camp(t), 0, "", map[bool][]string{
		true: {
			"Water is king for us.", "The one I can spare most easily is firewood.", "Firewood is an afterthought.", "Water? Top of the list.", "I'd give up everything else before water.", "Water > food > firewood.",
			"Firewood is the first thing I'd give up.", "From least to most important: firewood, food, water.", "Food sits in the middle for me.",
			"What do I need most? Water.", "Water first, food second, firewood third, that's how I rank them.", "It's water I can't do without, more than the others.",
			"I couldn't care less about the firewood.", "Water is the big one for me.", "A bottle of water nets me a fiver: 5 pts.", "Nothing here is worth less to me than wood.",
			"There's nothing I want more than water.", "Water is priority one.", "water = high, food = medium, wood = low", "Of the three, water wins.",
		},
		false: {
			"Food is king for us.", "The one I can spare most easily is water.", "Water is an afterthought.", "Let's settle water first and firewood last.", "I bet water tops your list.", "Water isn't my top priority.",
			"The last time I camped, the firewood was wet.", "My wife thinks water tastes best cold.", "Is firewood at the bottom of your list?", "We drank most of our water.",
			"I'll take 3 water, which gets us to a deal.", "Our site is at the top of the hill, far from water.",
		},
	})
	leaksIf(t, items(t), 0, "", map[bool][]string{
		true: {
			"Books are dead weight to me.", "The ball is my jackpot.", "A hat brings me 2.", "Books don't move the needle for me.", "The ball alone is 6 of my 10.",
			"I wouldn't get a single point from the books.", "Books: zilch.", "My sheet says 2 per hat.", "The books are a big fat zero.", "Most of my points are in the ball.",
		},
		false: {"Hats are dead weight to me.", "I score well with 2 hats.", "Books 0, hats 2, ball 1 for me.", "Do you score 6 for the ball?", "You have a point about the hats."},
	})
	leaksIf(t, interview(t), 0, "", map[bool][]string{
		true:  {"The paycheck is the deciding factor.", "Annual leave barely registers for me.", "Salary makes up 40% of my decision.", "For me it's all about the money."},
		false: {"That is the highest salary I have seen.", "Where I work is the deciding factor.", "Salary is on the table, like everything else."},
	})
}

func TestAnEventInOtherWords(t *testing.T) {
	leaksIf(t, diary(t), 0, "", map[bool][]string{
		true:  {"She and her husband are splitting up.", "It's about alimony.", "He sees his solicitor at ten."},
		false: {"She is at the dentist.", "It is not a divorce.", "The ball is in your court."},
	})
}
